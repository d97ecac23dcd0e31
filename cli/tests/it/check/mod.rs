//! `algalc check` on whole projects, and `algalc init`.

mod bounds;
mod config;
mod fix;
mod folders;
mod formats;
mod init;
mod watch;

use algal_contract::Value;

use crate::sandbox::{Sandbox, at, list_at, pure, text_at, with_files};

fn clean() -> String {
    pure("() -> json", "1")
}

/// One `unknown-name`, with no fix.
fn broken() -> String {
    pure("() -> json", "nothing")
}

/// One `unused-parameter`.
fn untidy() -> String {
    pure("(spare: json) -> json", "1")
}

/// Calls the program at `path`, which takes no arguments.
fn importer(path: &str) -> String {
    format!("import child from \"{path}\"\n{}", pure("() -> json", "call child using {}"))
}

/// Makes this many model calls.
fn costing(calls: usize) -> String {
    let steps: String =
        (0..calls).map(|n| format!("  let t{} = generate \"Go on.\" using t{n}\n", n + 1)).collect();
    format!(
        "program p(t0: text) -> text {{\n  budget {{ max_agent_calls: {calls} }}\n{steps}  return t{calls}\n}}\n"
    )
}

/// Each diagnostic as `source severity code`.
fn listed(report: &Value) -> Vec<String> {
    let line = |found: &Value| ["source", "severity", "code"].map(|key| text_at(found, key)).join(" ");
    list_at(report, "diagnostics").iter().map(line).collect()
}

#[track_caller]
fn found(sandbox: &Sandbox, arguments: &str, status: i32) -> Vec<String> {
    listed(&sandbox.run(&format!("algalc check {arguments} --format json"), status).json())
}

#[track_caller]
fn cannot_run(sandbox: &Sandbox, arguments: &str, words: &str) {
    let ran = sandbox.run(&format!("algalc check {arguments}"), 2);
    assert!(ran.stdout.is_empty() && ran.stderr.contains(words), "no `{words}` in: {}", ran.stderr);
}
