//! `process settle`, and who decided what.

use super::*;
use crate::sandbox::{Ran, at};

const CAUGHT: &str = r#"record Done { ok: boolean, line_no: integer }
write tool post(line: text) -> Done from "post.v1"

program publish() -> text {
  budget { max_agent_calls: 0 }
  let first = try { call post using { line: "one" } } catch { { ok: false, line_no: 0 } }
  let _second = call post using { line: "two" }
  return "\(first.ok) \(first.line_no)"
}
"#;
const ANSWER: &str = r#"{"ok":true,"line-no":1}"#;

/// A process whose first write was made and never answered.
fn uncertain() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("main.algal", CAUGHT);
    sandbox.write("algal.toml", "[tools.\"post.v1\"]\ncommand = '. ./post.sh'\neffect = 'write'\n");
    sandbox.write(
        "post.sh",
        format!("cat >> posts; echo >> posts\n[ -f calm ] || kill -9 $$\necho '{ANSWER}'\n"),
    );
    sandbox.run("algal process start notice main.algal", 2);
    sandbox.write("calm", "");
    sandbox
}

#[test]
fn each_settlement_lets_it_finish_and_shows_in_evidence() {
    let done = r#"--done {"ok":true,"line_no":7}"#;
    let cases = [(done, "done", "true 7", 2), ("--done answer.json", "done", "true 1", 2)];
    for (flags, outcome, result, sent) in cases
        .into_iter()
        .chain([("--not-done", "not-done", "true 1", 3), ("--failed", "failed", "false 0", 2)])
    {
        let sandbox = uncertain();
        sandbox.write("answer.json", format!("\u{feff}{ANSWER}\r\n"));
        let ended =
            sandbox.run(&format!("algal process settle notice {flags} --by ops --note ledger"), 0).json();
        assert_eq!(text_at(&ended, "outputs.result"), result);
        let calls = logged(&sandbox, "posts");
        assert_eq!((calls.len(), calls[0] == calls[1]), (sent, sent == 3), "{flags}");

        sandbox.run("algal process export notice --out evidence.json", 0);
        let verdict = sandbox.run("algal process verify-evidence evidence.json --format text", 0).stdout;
        assert_holds(&verdict, &["verified", &format!("settled tool:post.v1 as {outcome} by ops: ledger")]);
        sandbox.write("evidence.json", sandbox.read("evidence.json").replace("ledger", "guess"));
        sandbox.refuses("algal process verify-evidence evidence.json", "DIGEST_MISMATCH", &[]);
        sandbox.refuses("algal process settle notice --failed", "CAPABILITY_DENIED", &["complete"]);
    }
}

#[test]
fn a_slip_settles_nothing() {
    let sandbox = uncertain();
    let before = sandbox.run("algal process journal notice", 0).json();
    for output in ["true", r#"{"ok":true}"#, r#"{"ok":"yes","line_no":1}"#, r#"{"ok":true,"line_no":1.5}"#] {
        sandbox.refuses(
            &format!("algal process settle notice --done {output}"),
            "TYPE_MISMATCH",
            &["nothing was settled"],
        );
    }
    sandbox.refuses("algal process settle notice --done {ok:true}", "PARSE_FAILED", &["--done"]);
    sandbox.refuses("algal process settle notice", "PARSE_FAILED", &["--not-done"]);
    sandbox.refuses("algal process settle notice --failed --not-done", "PARSE_FAILED", &[]);
    sandbox.refuses(
        &format!("algal process settle notice --not-done --key sha256:{:064}", 0),
        "CAPABILITY_DENIED",
        &["key"],
    );
    assert_eq!((sandbox.run("algal process journal notice", 0).json(), posts(&sandbox).len()), (before, 1));
}

#[test]
fn not_done_allows_one_more_send_and_no_more() {
    let sandbox = uncertain();
    fs::remove_file(sandbox.path("calm")).unwrap();
    let key = text_at(&logged(&sandbox, "posts")[0], "idempotencyKey");
    assert_holds(
        &sandbox.run("algal process inspect notice", 0).stderr,
        &[&key, "--done", "--not-done", "--failed"],
    );
    sandbox.run(&format!("algal process settle notice --not-done --key {key}"), 2);
    let intent = text_at(&inspect(&sandbox), "digest");
    sandbox.refuses(
        &format!("algal process recover notice --expected-intent {intent}"),
        "IO_FAILED",
        &["blocked"],
    );
    assert_eq!(logged(&sandbox, "posts").len(), 2);
}

#[test]
fn a_command_that_stood_for_a_model_is_settled_with_an_answer_that_its_cell_takes() {
    let sandbox = project(NOTICE);
    sandbox.write("executors.json", format!(r#"{{"model": "{KILL}"}}"#));
    killed(&sandbox, START);
    sandbox.refuses("algal process settle notice --done 7", "TYPE_MISMATCH", &["nothing was settled"]);
    assert_eq!(
        status(&sandbox.run(r#"algal process settle notice --done "Closed.""#, 0).json()),
        "suspended"
    );
    assert_eq!(posts(&sandbox), ["Closed."]);
}

#[test]
fn a_decision_records_who_when_and_why_and_changes_no_digest() {
    let decide = |verb, flags: &[&str]| {
        let sandbox = project(NOTICE);
        let waiting = sandbox.run(START, 0).json();
        assert_holds(
            &sandbox.run("algal process pending --format text", 0).stdout,
            &[&text_at(&waiting, "pending.since")],
        );
        Ran::of(sandbox.command(&answer(verb, &waiting)).args(flags).env("LOGNAME", "clerk"), 0);
        let events = sandbox.run("algal process tail notice", 0).stdout;
        let decision =
            events.lines().map(|line| json::parse(line).unwrap()).find(|it| it.get("by").is_some()).unwrap();
        let text = sandbox.run("algal process inspect notice --format text", 0).stdout;
        (decision, text, sandbox.run("algal process export notice", 0).stdout)
    };
    let (plain, named) =
        (decide("deny", &[]), decide("deny", &["--by", "ops", "--note", "too\u{1b}[2J late"]));
    assert_eq!(
        [at(&plain.0, "event"), at(&plain.0, "by"), at(&named.0, "by")],
        ["denied", "clerk", "ops"].map(Value::from)
    );
    assert_holds(&named.1, &[&text_at(&named.0, "at"), "denied by ops: too␛[2J late"]);
    assert_eq!(plain.2, named.2);
}
