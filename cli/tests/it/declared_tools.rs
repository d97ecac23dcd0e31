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
fn a_locks_cases_cannot_call_tools() {
    let sandbox = project();
    sandbox.write("args.json", r#"{"input": {"port": "Oban"}}"#);
    sandbox.write("cases.json", r#"[{"name": "oban", "args": "args.json"}]"#);
    sandbox.refuses(
        "algal lock main.algal --evaluation cases.json",
        "TOOL_UNKNOWN",
        &["tide.v1", "algalc test"],
    );
}
