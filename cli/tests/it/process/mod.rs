//! Durable processes and mailboxes.

mod agents;
mod approvals;
mod crashes;
mod deadlines;
mod evidence;
mod mailboxes;
mod migration;
mod moves;
mod obstacles;
mod races;
mod recorded;
mod recovery;
mod reference;
mod settling;
mod store;
mod terminal;
mod withheld;
mod worker;

use std::collections::BTreeSet;
use std::fs;

use algal_contract::{Value, json};

use crate::sandbox::{Sandbox, text_at};

/// It generates, writes, waits and writes again.
const NOTICE: &str = r#"record Done { ok: boolean }
write tool post(line: text) -> Done from "post.v1"

program publish(topic: text) -> json {
  budget { max_agent_calls: 2 }
  let draft = generate "Draft a notice." using topic
  let filed = call post using { line: draft }
  let approved = approve "Publish this notice?" using { draft, filed: filed.ok }
  return if approved { call post using { line: "published" } } else { { ok: false } }
}
"#;

const HOST: &str = "--tools tools.json --executors executors.json";
const START: &str =
    "algal process start notice main.algal --arg topic=pier --tools tools.json --executors executors.json";

/// A program with a tool and a model, which log each call in `posts` and in `asks`.
fn project(source: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("main.algal", source);
    sandbox.write("executors.json", r#"{"model": "cat >> asks; echo >> asks; echo '\"Pier closed.\"'"}"#);
    register(&sandbox, if source.contains("read tool") { "read" } else { "write" }, ". ./post.sh");
    tool_then(&sandbox, "");
    sandbox
}

fn register(sandbox: &Sandbox, effect: &str, command: &str) {
    let ports = r#""inputs": {"line": "text"}, "outputs": {"ok": "json"}"#;
    let signature = format!(r#"{{{ports}, "effect": "{effect}", "cost": 1, "maxOutputBytes": 256}}"#);
    sandbox.write(
        "tools.json",
        format!(r#"{{"post.v1": {{"exec": "cmd:{command}", "signature": {signature}}}}}"#),
    );
}

/// Has the tool run `script` after it has acted, and before it answers.
fn tool_then(sandbox: &Sandbox, script: &str) {
    sandbox.write("post.sh", format!("cat >> posts; echo >> posts\n{script}\necho '{{\"ok\": true}}'\n"));
}

fn logged(sandbox: &Sandbox, log: &str) -> Vec<Value> {
    let text = fs::read_to_string(sandbox.path(log)).unwrap_or_default();
    text.lines().filter(|line| !line.is_empty()).map(|line| json::parse(line).unwrap()).collect()
}

/// The lines that the tool was sent, none of them twice under one key.
#[track_caller]
fn posts(sandbox: &Sandbox) -> Vec<String> {
    let calls = logged(sandbox, "posts");
    let keys: BTreeSet<String> = calls.iter().map(|call| text_at(call, "idempotencyKey")).collect();
    assert_eq!(keys.len(), calls.len(), "a write was sent twice: {calls:?}");
    calls.iter().map(|call| text_at(call, "inputs.line")).collect()
}

#[track_caller]
fn inspect(sandbox: &Sandbox) -> Value {
    sandbox.run("algal process inspect notice", 0).json()
}

#[track_caller]
fn status(snapshot: &Value) -> String {
    text_at(snapshot, "process.status")
}

/// The command that answers the question which `start`, `approve` or `deny` stopped at.
#[track_caller]
fn answer(verb: &str, stopped: &Value) -> String {
    format!(
        "algal process {verb} notice --proposal {} --tools tools.json",
        text_at(stopped, "pending.proposal")
    )
}

fn recover(head: &Value) -> String {
    format!("algal process recover notice --expected-intent {} {HOST}", text_at(head, "digest"))
}

/// Runs a command that its tool or its model kills.
#[track_caller]
fn killed(sandbox: &Sandbox, line: &str) {
    use std::os::unix::process::ExitStatusExt;
    let output = sandbox.command(line).output().unwrap();
    assert_eq!(output.status.signal(), Some(9), "{output:?}");
}

/// For a tool's script: its parent is the `algal` that the test started.
const KILL: &str = "kill -9 $PPID";

#[track_caller]
fn assert_holds(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no `{part}` in:\n{text}");
    }
}
