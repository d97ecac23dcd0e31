//! Source that declares a tool, on a host that may not have it.

use algal_contract::value;

use crate::sandbox::{Sandbox, at};

const SOURCE: &str = r#"record Tide { height: number }
read tool tide(port: text) -> Tide from "tide.v1"
program p(port: text) -> Tide {
  budget { max_agent_calls: 0 }
  return try { call tide using { port } } catch { { height: 0 } }
}
"#;

fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    let signature = value!({
        "inputs": { "port": "text" }, "outputs": { "height": "json" }, "effect": "read", "cost": 5, "maxOutputBytes": 64,
    });
    sandbox.write("main.algal", SOURCE);
    sandbox.write(
        "tools.json",
        value!({ "tide.v1": { "signature": signature, "exec": "scripted:tides.json" } }).canonical(),
    );
    sandbox.write("tides.json", value!({ r#"{"port":"Oban"}"#: { "height": 4.2 } }).canonical());
    sandbox
}

#[test]
fn what_runs_nothing_needs_no_registry() {
    let sandbox = project();
    let algal = [
        "check",
        "explain",
        "dependencies --estimate",
        "dependencies --format text",
        "lock",
        "pack",
        "tool-def",
        "compile",
    ];
    let lines = algal
        .map(|it| format!("algal {it}"))
        .into_iter()
        .chain(["check", "compile", "bounds"].map(|it| format!("algalc {it}")));
    for line in lines {
        let ran = sandbox.run(&format!("{line} main.algal"), 0);
        assert!(!ran.stdout.is_empty() && ran.stderr.is_empty(), "{line}: {}", ran.stderr);
    }
    sandbox.run("algal lock main.algal --out lock.json", 0);
    sandbox.run("algal lock main.algal --verify lock.json", 0);
}

#[test]
fn an_envelope_says_when_it_lacks_the_hosts_cost() {
    let sandbox = project();
    let declared = sandbox.run("algal envelope main.algal", 0);
    assert!(
        declared.stdout.contains("tide.v1") && declared.stderr.contains("--tools"),
        "{}",
        declared.stderr
    );
    let hosted = sandbox.run("algal envelope main.algal --tools tools.json", 0);
    assert_eq!(hosted.stderr, "");
    assert_ne!(hosted.stdout, declared.stdout);
}

#[test]
fn running_and_verifying_need_the_hosts_tool() {
    let sandbox = project();
    let words = ["main.algal:2:11: the host has no tool \"tide.v1\"", "--tools FILE"];
    sandbox.refuses("algal run main.algal --arg port=Oban", "TOOL_UNKNOWN", &words);
    let run = sandbox.run("algal run main.algal --arg port=Oban --tools tools.json", 0);
    assert_eq!(at(&run.json(), "cells.result.outputs.out.height"), 4.2.into());
    sandbox.write("run.json", run.stdout);
    sandbox.refuses("algal verify run.json main.algal", "TOOL_UNKNOWN", &words);
    sandbox.run("algal verify run.json main.algal --tools tools.json", 0);
    sandbox.run("algal dependencies main.algal --receipt run.json", 0);
}

#[test]
fn a_locks_cases_call_only_scripted_tools() {
    let sandbox = project();
    sandbox.write("args.json", r#"{"input": {"port": "Oban"}}"#);
    sandbox.write("cases.json", r#"[{"name": "oban", "args": "args.json"}]"#);
    sandbox.refuses(
        "algal lock main.algal --evaluation cases.json",
        "TOOL_UNKNOWN",
        &["tide.v1", "`responses`"],
    );
    sandbox.write("r.json", r#"{"tide": {"height": 3}}"#);
    sandbox.write("cases.json", r#"[{"name": "oban", "args": "args.json", "responses": "r.json"}]"#);
    sandbox.run("algal lock main.algal --evaluation cases.json", 0);
}

#[test]
fn a_script_answers_a_tool_that_the_host_lacks_and_the_run_verifies() {
    let sandbox = project();
    sandbox.write("r.json", r#"{"tide": {"height": 3}}"#);
    let run = sandbox.run("algal run main.algal --arg port=Oban --responses r.json", 0);
    assert_eq!((at(&run.json(), "cells.result.outputs.out.height"), &*run.stderr), (3.into(), ""));
    sandbox.write("runs/run.json", run.stdout);
    for command in ["verify runs/run.json", "verify runs", "replay runs/run.json --with"] {
        sandbox.run(&format!("algal {command} main.algal"), 0);
    }
}

#[test]
fn a_tool_that_is_scripted_under_one_name_is_not_called_under_another() {
    let sandbox = project();
    let head = sandbox.read("main.algal").split_once("program").unwrap().0.to_owned();
    let body = "budget { max_agent_calls: 0 } let own = call tide using { port } let other = call inner using { port }";
    let source = format!(
        "import inner from \"./main.algal\"\n{head}program both(port: text) -> json {{ {body} return [own, other] }}"
    );
    sandbox.write("both.algal", source);
    let run = "algal run both.algal --arg port=Oban --tools tools.json --responses r.json";
    sandbox.write("r.json", r#"{"tide": {"height": 1}, "inner.tide": [{"height": 2}]}"#);
    assert_eq!(at(&sandbox.run(run, 0).json(), "cells.result.outputs.out.1.height"), 2.into());
    sandbox.write("r.json", r#"{"tide": {"height": 1}}"#);
    let message = at(&sandbox.run(run, 0).json(), "effects.1.error.message");
    assert_eq!(message, "the script has no answer for this call of `inner.tide`".into());
}
