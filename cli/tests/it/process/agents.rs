//! An agent in a process: it waits for a person between turns, and is stopped at every durable step.

use algal_contract::Digest;
use algal_runtime::{Shelf, Store};

use super::*;
use crate::sandbox::{Ran, at};

const AGENT: &str = r#"record Done { ok: boolean }
write tool post(line: text) -> Done from "post.v1"

program publish(topic: text) -> text {
  budget { max_agent_calls: 7 }
  return agent "Post two lines." using topic tools [post] max_turns 4
}
"#;

/// It remembers nothing, and goes by the results that it is shown.
const MODEL: &str = r#"done=$(grep -o '"ok":true' | wc -l)
if [ $done -lt 2 ]; then echo "{\"tool\": \"post\", \"inputs\": {\"line\": \"line $((done + 1))\"}}"; else echo '"Posted."'; fi
"#;

fn started() -> (Sandbox, Value) {
    let sandbox = project(AGENT);
    sandbox.write("model.sh", MODEL);
    sandbox.write("executors.json", r#"{"model": "sh model.sh"}"#);
    let head = sandbox.run(START, 0).json();
    (sandbox, head)
}

/// Takes the process to its end from wherever it is, as a person who approves everything would.
fn finish(sandbox: &Sandbox) {
    for _ in 0..6 {
        let looked = sandbox.run("algal process inspect notice", 0);
        let head = looked.json();
        match status(&head).as_str() {
            "complete" => return,
            "uncertain" if looked.stderr.contains("never sent again") => {
                let journal = sandbox.run("algal process journal notice", 0).json();
                let open = journal.get("effects").and_then(Value::as_list).unwrap().last().unwrap();
                let key = text_at(open, "record.idempotencyKey");
                let was_made = logged(sandbox, "posts").iter().any(|it| text_at(it, "idempotencyKey") == key);
                let outcome = if was_made { vec!["--done", r#"{"ok": true}"#] } else { vec!["--not-done"] };
                Ran::of(sandbox.command("algal process settle notice").args(outcome), 0);
            }
            "uncertain" => _ = sandbox.run(&recover(&head), 0),
            _ => {
                let proposal = text_at(&sandbox.run("algal process pending", 0).json(), "pending.0.proposal");
                sandbox.run(&format!("algal process approve notice --proposal {proposal}"), 0);
            }
        }
    }
    panic!("it never ends: {}", inspect(sandbox));
}

#[test]
fn each_write_waits_for_its_own_approval_of_the_exact_arguments() {
    let (sandbox, first) = started();
    let shown = || sandbox.run("algal process pending --format text", 0).stdout;
    assert_holds(&shown(), &["May the agent call post", "line 1"]);
    assert!(posts(&sandbox).is_empty());

    // The model is told of the denial, and asks for the same again.
    let second = sandbox.run(&answer("deny", &first), 0).json();
    assert_ne!(text_at(&first, "pending.proposal"), text_at(&second, "pending.proposal"));
    assert!(posts(&sandbox).is_empty());
    sandbox.run(&answer("approve", &second), 0);
    assert_holds(&shown(), &["line 2"]);
    assert_eq!(posts(&sandbox), ["line 1"]);
}

#[test]
fn a_kill_at_any_step_between_turns_repeats_no_write() {
    for step in 1.. {
        let (sandbox, head) = started();
        let approve =
            sandbox.command(&answer("approve", &head)).env("ALGAL_CRASH_AT", step.to_string()).output();
        finish(&sandbox);
        assert_eq!(posts(&sandbox), ["line 1", "line 2"], "step {step}");
        sandbox.write("evidence.json", sandbox.run("algal process export notice", 0).stdout);
        sandbox.run("algal process verify-evidence evidence.json", 0);
        if approve.unwrap().status.success() {
            return assert!(step > 4, "only {step} steps");
        }
    }
}

#[test]
fn a_script_stands_in_for_a_tool_and_keeps_its_place_across_waits() {
    let sandbox = project(AGENT);
    let call = r#"{"tool": "post", "inputs": {"line": "a"}}"#;
    let answers =
        format!(r#""publish": [{call}, {call}, "Posted."], "post": [{{"ok": false}}, {{"ok": true}}]"#);
    sandbox.write("r.json", format!(r#"{{{answers}, "approve_post": true}}"#));
    let given = "main.algal --arg topic=pier --responses r.json";
    let results = |receipt: &Value| [2, 5].map(|index| at(receipt, &format!("effects.{index}.output.ok")));
    let ran = sandbox.run(&format!("algal run {given} --tools tools.json"), 0);
    assert_eq!(results(&ran.json()), [false.into(), true.into()]);

    sandbox.run(&format!("algal process start notice {given}"), 0);
    finish(&sandbox);
    let address = Digest::parse(&text_at(&inspect(&sandbox), "process.receipt")).unwrap();
    let receipt = sandbox.store().get(Shelf::Runs, address).unwrap().unwrap();
    assert_eq!(results(&receipt), [false.into(), true.into()]);
    sandbox.run("algal process verify notice", 0);
    assert!(posts(&sandbox).is_empty());
}
