//! One turn with agents that misbehave. `hosts/acp/sdk` tests against the protocol's official SDK.

use std::cell::RefCell;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use algal::Cancel;
use algal::acp::{Permission, Said, Stop, Trouble, Turn};

const FUNCTIONS: &str = r#"
hear() { read -r line; id=$(printf '%s' "$line" | sed 's/.*"id":\("[^"]*"\|[0-9]*\).*/\1/'); }
send() { printf '{"jsonrpc":"2.0",%s}\n' "$1"; }
reply() { send "\"id\":$id,\"result\":$1"; }
open() { hear; reply '{"protocolVersion":1}'; hear; reply '{"sessionId":"s"}'; hear; }
say() {
  send '"method":"session/update","params":{"sessionId":"s","update":{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"'"$1"'"}}}'
}
ask() {
  send '"id":7,"method":"session/request_permission","params":{"sessionId":"s","options":[{"optionId":"go","name":"Go","kind":"allow_once"}],"toolCall":{"toolCallId":"c","title":"Edit","kind":"edit","content":[{"type":"diff","path":"/a","newText":""}]}}'
  read -r answer
}
finish() { reply '{"stopReason":"end_turn"}'; }
"#;

fn take_in(
    folder: &Path,
    script: &str,
    cancel: Option<&Cancel>,
    permit: &dyn Fn(&Permission) -> bool,
) -> Result<Said, Trouble> {
    let (command, timeout) = (&format!("{FUNCTIONS}{script}"), Duration::from_secs(60));
    Turn { command, folder, withheld: &[], prompt: "Mend it.", timeout, most_bytes: 100, cancel }.take(permit)
}

fn take(script: &str) -> Result<Said, Trouble> {
    take_in(tempfile::tempdir().unwrap().path(), script, None, &|_| false)
}

#[test]
fn noise_and_unknown_requests_are_passed_over() {
    let script = r#"echo Welcome; open; printf '\377\n'; say One
        send '"id":1,"method":"fs/read_text_file","params":{"sessionId":"s","path":"/a"}'; read -r answer
        case $answer in *-32601*) say ' two';; esac; finish"#;
    let said = take(script).unwrap();
    assert_eq!((&*said.text, said.stop), ("One two", Stop::EndTurn));
}

#[test]
fn messages_are_told_apart_and_those_of_other_sessions_are_left_out() {
    let script = r#"open; chunk() {
        send '"method":"session/update","params":{"sessionId":"'$1'","update":{"sessionUpdate":"agent_message_chunk","messageId":"'$2'","content":{"type":"text","text":"'$3'"}}}'
    }; chunk s m1 One; chunk s m2 Tw; chunk other m3 x; chunk s m2 'o\ud83d'; finish"#;
    let said = take(script).unwrap();
    assert_eq!((&*said.text, said.last_message()), ("One\n\nTwo\u{fffd}", "Two\u{fffd}"));
}

#[test]
fn the_host_sees_what_is_asked_and_the_agent_gets_its_answer() {
    for (is_allowed, word) in [(true, r#""optionId":"go""#), (false, "cancelled")] {
        let (folder, seen) = (tempfile::tempdir().unwrap(), RefCell::new(Vec::new()));
        let permit = |wish: &Permission| {
            seen.borrow_mut().push((wish.title.clone(), wish.kind, wish.paths.clone()));
            is_allowed
        };
        let script = r#"open; say Before; ask; echo "$answer" > answer; say After; finish"#;
        assert_eq!(take_in(folder.path(), script, None, &permit).unwrap().last_message(), "After");
        assert_eq!(seen.into_inner(), [("Edit".into(), "edit", vec![PathBuf::from("/a")])]);
        assert!(fs::read_to_string(folder.path().join("answer")).unwrap().contains(word));
    }
}

#[test]
fn trouble_says_whether_the_agent_had_the_prompt() {
    for (script, had_it, words) in [
        ("no-such-agent", false, "no-such-agent"),
        (r#"hear; reply '{"protocolVersion":9}'; cat"#, false, "version 9"),
        (r#"hear; send "\"id\":$id,\"error\":{\"code\":1,\"message\":\"busy\"}"; cat"#, false, "busy"),
        ("open; echo oops >&2; exit 3", true, "oops"),
        ("open; sleep 600 & exit 0", true, "before its turn was over"),
        ("open; while :; do say more; done", true, "more than 100 bytes"),
        ("open; cat /dev/zero", true, "more than 32 MiB"),
        ("open; reply '{}'; cat", true, "session/prompt"),
    ] {
        let trouble = take(script).unwrap_err();
        let is_expected = match trouble {
            Trouble::NotPrompted(_) => !had_it,
            Trouble::BrokeOff(_) => had_it,
            Trouble::TimedOut | Trouble::Cancelled => false,
        };
        assert!(is_expected && trouble.to_string().contains(words), "{script}: {trouble:?}");
    }
}

#[test]
fn an_agent_that_never_answers_was_not_prompted() {
    let (folder, timeout) = (Path::new("."), Duration::from_millis(50));
    let turn = Turn {
        command: "sleep 600",
        folder,
        withheld: &[],
        prompt: "",
        timeout,
        most_bytes: 1,
        cancel: None,
    };
    assert!(matches!(turn.take(&|_| false), Err(Trouble::NotPrompted(_))));
}

#[test]
fn an_agent_that_has_the_prompt_and_hangs_times_out() {
    let (folder, command) = (Path::new("."), &format!("{FUNCTIONS}open; sleep 600"));
    // On a busy machine the time can run out before it has opened a session.
    let mut endings = (6..16).map(|power| Duration::from_millis(1 << power)).map(|timeout| {
        Turn { command, folder, prompt: "", timeout, most_bytes: 1, withheld: &[], cancel: None }
            .take(&|_| false)
    });
    assert_eq!(endings.find(|it| !matches!(it, Err(Trouble::NotPrompted(_)))), Some(Err(Trouble::TimedOut)));
}

#[test]
fn a_cancelled_turn_allows_nothing_and_leaves_nobody() {
    let (folder, cancel) = (tempfile::tempdir().unwrap(), Cancel::new());
    let script =
        r#"open; sleep 600 & echo $! > job; ask; case $answer in *'"go"'*) touch acted;; esac; wait"#;
    let permit = |_: &Permission| {
        cancel.cancel();
        true
    };
    assert_eq!(take_in(folder.path(), script, Some(&cancel), &permit), Err(Trouble::Cancelled));
    assert!(!folder.path().join("acted").exists());
    // It has had its signal, and is gone or a zombie as soon as it is scheduled.
    let lives = r#"for _ in $(seq 600); do grep -qs '^State:.[^Z]' "/proc/$(cat job)/status" || exit 1; sleep 0.1; done"#;
    assert!(!Command::new("sh").args(["-c", lives]).current_dir(&folder).status().unwrap().success());
}
