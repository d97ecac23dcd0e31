//! Nothing that a child started outlives a timeout, an overrun, or `algal` itself.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use super::{TIDE, effect, error};
use crate::sandbox::{Ran, Sandbox, at};
use crate::waiting::with_enough_time;

const RUN: &str = "algal run main.algal --arg port=Oban";
/// Only so that a failing test ends.
const PATIENCE: Duration = Duration::from_secs(60);

/// A background job that holds a named pipe open for as long as it lives.
pub(crate) struct Grandchild(Receiver<()>);

impl Grandchild {
    /// The shell text that starts it.
    pub(crate) const START: &str = "exec 3> alive; sleep 100 & echo >&3;";

    pub(crate) fn watch(sandbox: &Sandbox) -> Grandchild {
        Ran::of(sandbox.spawner("mkfifo").arg("alive"), 0);
        let (path, (sender, lines)) = (sandbox.path("alive"), mpsc::channel());
        thread::spawn(move || {
            BufReader::new(File::open(path).unwrap()).lines().for_each(|_| _ = sender.send(()))
        });
        Grandchild(lines)
    }

    #[track_caller]
    pub(crate) fn starts(&self) -> &Grandchild {
        assert_eq!(self.0.recv_timeout(PATIENCE), Ok(()));
        self
    }

    #[track_caller]
    pub(crate) fn ends(&self) {
        assert_eq!(self.0.recv_timeout(PATIENCE), Err(RecvTimeoutError::Disconnected));
    }
}

fn project(then: &str, timeout_ms: u32) -> (Sandbox, Grandchild) {
    let sandbox = Sandbox::new();
    sandbox.write("main.algal", TIDE);
    sandbox.write("tool.sh", format!("{} {then}", Grandchild::START));
    let tool =
        format!("[tools.\"tide.v1\"]\ncommand = 'sh tool.sh'\neffect = 'read'\ntimeout_ms = {timeout_ms}");
    sandbox.write("algal.toml", tool);
    let grandchild = Grandchild::watch(&sandbox);
    (sandbox, grandchild)
}

/// Whatever started the tests may have had signals ignored, which children inherit.
fn with_signals(sandbox: &Sandbox, setting: &str, line: &str) -> Command {
    let (algal, mut env) = (sandbox.command(line), sandbox.spawner("env"));
    env.arg(setting).arg(algal.get_program()).args(algal.get_args());
    env
}

#[test]
fn children_end_with_algal_whatever_ends_it() {
    // The second job leaves the tool's process group, and its parent.
    let jobs = "(timeout 100 sh -c 'echo >&3; sleep 100' &); wait";
    for signal in [Signal::KILL, Signal::TERM, Signal::HUP] {
        let (sandbox, grandchild) = project(jobs, 90_000);
        let mut algal = with_signals(&sandbox, "--default-signal", RUN).spawn().unwrap();
        grandchild.starts().starts();
        kill_process(Pid::from_child(&algal), signal).unwrap();
        assert!(!algal.wait().unwrap().success());
        grandchild.ends();
    }
}

#[test]
fn a_signal_that_the_caller_ignores_ends_nothing() {
    let (sandbox, grandchild) = project(r#"read -r _ < go; echo '{"height":4.2}'"#, 90_000);
    Ran::of(sandbox.spawner("mkfifo").arg("go"), 0);
    let algal =
        with_signals(&sandbox, "--ignore-signal=HUP,INT,TERM", RUN).stdout(Stdio::piped()).spawn().unwrap();
    grandchild.starts();
    for signal in [Signal::HUP, Signal::INT, Signal::TERM] {
        kill_process(Pid::from_child(&algal), signal).unwrap();
    }
    let go = sandbox.path("go");
    thread::spawn(move || std::fs::write(go, "\n"));
    assert!(algal.wait_with_output().unwrap().status.success());
}

#[test]
fn a_job_that_lets_go_of_the_output_is_left_running() {
    let (sandbox, grandchild) = project("", 90_000);
    Ran::of(sandbox.spawner("mkfifo").arg("go"), 0);
    let job = "exec 3> alive; (read -r _ < go; echo >&3) > /dev/null 2>&1 &";
    sandbox.write("tool.sh", format!(r#"{job} echo '{{"height":4.2}}'"#));
    sandbox.run(RUN, 0);
    let go = sandbox.path("go");
    thread::spawn(move || std::fs::write(go, "\n"));
    grandchild.starts().ends();
}

#[test]
fn a_long_log_is_cut_and_one_without_end_meets_the_timeout() {
    let (sandbox, _) = project(r#"seq 200000 >&2; echo '{"height":4.2}'"#, 90_000);
    assert_eq!(at(&effect(&sandbox.run(RUN, 0)), "output.height"), 4.2.into());
    sandbox.write("tool.sh", "seq 200000 >&2; exit 1");
    let said = sandbox.run(RUN, 1).stderr;
    assert!(said.ends_with("  199999\n  200000\n") && said.len() < 400, "{said}");
    let (sandbox, _) = project("yes >&2", 1500);
    assert_eq!(error(&sandbox.run(RUN, 1)), "BUDGET_EXHAUSTED: command cancelled or timed out");
}

#[test]
fn a_timeout_ends_the_whole_group() {
    let grandchild = with_enough_time(|limit| {
        let (sandbox, grandchild) = project("touch begun; wait", limit);
        assert_eq!(error(&sandbox.run(RUN, 1)), "BUDGET_EXHAUSTED: command cancelled or timed out");
        sandbox.path("begun").exists().then_some(grandchild)
    });
    grandchild.starts().ends();
}

#[test]
fn an_overrun_ends_the_whole_group() {
    let (sandbox, grandchild) = project("yes", 90_000);
    assert!(error(&sandbox.run(RUN, 1)).contains("response unavailable"));
    grandchild.starts().ends();
}

#[test]
fn a_job_that_keeps_the_output_open_does_not_hold_up_the_answer() {
    let (sandbox, grandchild) = project(r#"echo '{"height":4.2}'"#, 90_000);
    assert_eq!(at(&effect(&sandbox.run(RUN, 0)), "output.height"), 4.2.into());
    grandchild.starts().ends();
}

#[test]
fn ctrl_c_ends_a_read_and_gives_a_receipt_that_goes_on() {
    let (sandbox, grandchild) = project("wait", 90_000);
    let algal = with_signals(&sandbox, "--default-signal", RUN).stdout(Stdio::piped()).spawn().unwrap();
    grandchild.starts();
    kill_process(Pid::from_child(&algal), Signal::INT).unwrap();
    let output = algal.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(130));
    grandchild.ends();

    sandbox.write("stopped.json", output.stdout);
    sandbox.write("tool.sh", r#"echo '{"height":4.2}'"#);
    sandbox.run("algal resume stopped.json main.algal", 0);
}

/// A coding agent, up to when it has its prompt.
const AGENT_OPENS: &str = r#"hear() { read -r line; id=$(printf '%s' "$line" | sed 's/.*"id":\("[^"]*"\|[0-9]*\).*/\1/'); }
    reply() { printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$id" "$1"; }
    hear; reply '{"protocolVersion":1}'; hear; reply '{"sessionId":"s"}'; hear"#;
const AGENT_ANSWERS: &str = r#"echo '{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"s","update":{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"Done."}}}}'
    reply '{"stopReason":"end_turn"}'"#;
const ACT: &str =
    r#"program p(port: text) -> text { budget { max_agent_calls: 1 } return generate "Act." using port }"#;

#[test]
fn a_request_that_ctrl_c_takes_from_a_command_or_an_agent_is_sent_again_only_when_told() {
    for (key, hears, answers) in
        [("command", "cat > /dev/null", r#"echo '"Done."'"#), ("acp", AGENT_OPENS, AGENT_ANSWERS)]
    {
        let (sandbox, grandchild) = project("", 90_000);
        sandbox.write("main.algal", ACT);
        sandbox.write("algal.toml", format!("[executors.actor]\n{key} = 'sh actor.sh'"));
        sandbox.write("actor.sh", format!("{hears}; echo acted >> acts; {} wait", Grandchild::START));
        let algal = with_signals(&sandbox, "--default-signal", RUN).stdout(Stdio::piped()).spawn().unwrap();
        grandchild.starts();
        kill_process(Pid::from_child(&algal), Signal::INT).unwrap();
        sandbox.write("stopped.json", algal.wait_with_output().unwrap().stdout);
        grandchild.ends();

        sandbox.write("actor.sh", format!("{hears}; echo acted >> acts; {answers}"));
        sandbox.run("algal verify stopped.json main.algal", 0);
        sandbox.refuses("algal resume stopped.json main.algal", "CAPABILITY_DENIED", &["may have acted"]);
        assert_eq!(sandbox.read("acts"), "acted\n");
        sandbox.run("algal resume stopped.json main.algal --resend", 0);
        assert_eq!(sandbox.read("acts"), "acted\nacted\n");
    }
}

#[test]
fn a_batch_that_is_killed_does_not_give_a_coding_agent_its_row_again() {
    const BATCH: &str = "algal batch main.algal --rows rows.csv --out out.jsonl";
    let (sandbox, grandchild) = project("", 90_000);
    sandbox.write("main.algal", ACT);
    sandbox.write("rows.csv", "port\nOban\n");
    sandbox.write("algal.toml", "[executors.actor]\nacp = 'sh actor.sh'");
    sandbox.write("actor.sh", format!("{AGENT_OPENS}; echo acted >> acts; {} wait", Grandchild::START));
    let mut algal = sandbox.command(BATCH).spawn().unwrap();
    grandchild.starts();
    algal.kill().and_then(|()| algal.wait()).unwrap();
    grandchild.ends();

    sandbox.write("actor.sh", format!("{AGENT_OPENS}; echo acted >> acts"));
    sandbox.run(BATCH, 1);
    assert!(sandbox.read("out.jsonl").contains(r#""outcome":"uncertain""#));
    assert_eq!(sandbox.read("acts"), "acted\n");
}

/// A run of two writes, with the first under way until the pipe `go` is written to. It has heard one Ctrl-C.
fn interrupted_in_a_write() -> (Sandbox, Grandchild, std::process::Child) {
    let (sandbox, grandchild) = project(r#"cat >> calls; read -r _ < go; echo '{"ok":true}'"#, 90_000);
    sandbox.write("tool.sh", sandbox.read("tool.sh").replace("sleep 100 &", ""));
    sandbox.write("algal.toml", sandbox.read("algal.toml").replace("'read'", "'write'"));
    let program = r#"record Done { ok: boolean }
    write tool mark(port: text) -> Done from "tide.v1"
    program twice(port: text) -> Done {
      budget { max_agent_calls: 0 }
      let first = call mark using { port }
      return call mark using { port: "after \(first.ok)" }
    }"#;
    sandbox.write("main.algal", program);
    Ran::of(sandbox.spawner("mkfifo").arg("go"), 0);
    let mut command = with_signals(&sandbox, "--default-signal", &format!("{RUN} --format text"));
    let mut algal = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    grandchild.starts();
    kill_process(Pid::from_child(&algal), Signal::INT).unwrap();
    let mut said = BufReader::new(algal.stderr.as_mut().unwrap()).lines();
    assert!(said.any(|line| line.unwrap().starts_with("suspending")));
    (sandbox, grandchild, algal)
}

#[test]
fn ctrl_c_lets_a_write_finish_and_stores_a_receipt_that_is_not_printed() {
    let (sandbox, _grandchild, algal) = interrupted_in_a_write();
    sandbox.write("go", "\n");
    let output = algal.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(130));
    let said = String::from_utf8(output.stderr).unwrap();
    let address = said.lines().find_map(|line| line.strip_prefix("stored receipt ")).expect(&said);
    sandbox.write("tool.sh", r#"cat >> calls; echo '{"ok":true}'"#);
    sandbox.run(&format!("algal resume {address} main.algal"), 0);
    assert_eq!(["Oban", "after true"].map(|port| sandbox.read("calls").matches(port).count()), [1, 1]);
}

#[test]
fn a_second_ctrl_c_ends_even_a_write() {
    let (_sandbox, grandchild, algal) = interrupted_in_a_write();
    kill_process(Pid::from_child(&algal), Signal::INT).unwrap();
    assert_eq!(algal.wait_with_output().unwrap().status.code(), Some(130));
    grandchild.ends();
}
