//! Tools of a real MCP server: `examples/tide_server.rs`, which `cargo test` builds.

mod canned;
mod http;
mod images;
mod implied;
mod import;
mod lifetime;
mod results;

use std::path::Path;

use algal_contract::{json, value};

use crate::commands::groups::Grandchild;
use crate::commands::{effect, error, verifies_offline};
use crate::sandbox::{Ran, Sandbox, at, text_at};
use crate::waiting::with_enough_time;

const TIDE: &str = r#"record Tide { height_metres: number }
read tool tide(port_name: text, days_ahead: number) -> Tide from "tide.v1"
program p(port: text) -> Tide {
  budget { max_agent_calls: 0 }
  return call tide using { port_name: port, days_ahead: 1 }
}
"#;

/// `before` runs in the shell that then becomes the server.
fn project(source: &str, remote: &str, before: &str, settings: &str) -> Sandbox {
    let server = Path::new(env!("CARGO_BIN_EXE_algal")).with_file_name("examples/tide_server");
    assert!(server.exists(), "build it with `cargo build --example tide_server`");
    let sandbox = Sandbox::new();
    sandbox.write("main.algal", source);
    sandbox.write("server.sh", format!("touch started; {before} exec '{}'", server.display()));
    let tool = format!("[tools.\"tide.v1\"]\nmcp = 'tides'\nname = '{remote}'\neffect = 'read'");
    sandbox.write("algal.toml", format!("[mcp.tides]\ncommand = 'sh server.sh'\n{settings}\n{tool}\n"));
    sandbox
}

fn run(port: &str) -> String {
    format!("algal run main.algal --arg port={port}")
}

fn echo(fields: &str) -> String {
    TIDE.replace("height_metres: number", fields)
        .replace("port_name: text, days_ahead: number", "text: text")
        .replace("port_name: port, days_ahead: 1", "text: port")
}

#[test]
fn a_structured_result_fills_the_ports_and_the_server_ends_with_the_run() {
    let sandbox = project(TIDE, "high_water", Grandchild::START, "");
    let grandchild = Grandchild::watch(&sandbox);
    let ran = sandbox.run(&run("Oban"), 0);
    assert_eq!(at(&effect(&ran), "output"), value!({ "height-metres": 5.25 }));
    grandchild.starts().ends();
    verifies_offline(&sandbox, &ran, "");
}

#[test]
fn a_text_result_is_read_as_ports_or_fills_the_only_one() {
    let two = "a: number, b: text";
    for (fields, text, output) in [
        ("said: text", "hello", value!({ "said": "hello" })),
        ("said: text", r#"{"a":1}"#, value!({ "said": r#"{"a":1}"# })),
        ("said: json", "[1,2]", value!({ "said": [1, 2] })),
        (two, r#"{"a":1,"b":"x","c":0}"#, value!({ "a": 1, "b": "x" })),
    ] {
        assert_eq!(at(&effect(&project(&echo(fields), "echo", "", "").run(&run(text), 0)), "output"), output);
    }
    let ran = project(&echo(two), "echo", "", "").run(&run("hello"), 1);
    assert_eq!(error(&ran), "TOOL_FAILED: tide.v1: the MCP result lacks the declared outputs");
}

#[test]
fn the_receipt_has_a_tools_reason_but_not_a_servers_diagnostics() {
    let stopped = "the MCP server stopped; external completion uncertain";
    let sandbox = project(TIDE, "high_water", "", "");
    for (port, recorded) in [("Atlantis", "no such port"), ("", "the name is empty"), ("Maelstrom", stopped)]
    {
        let ran = sandbox.run(&run(port), 1);
        assert_eq!(error(&ran), format!("TOOL_FAILED: tide.v1: {recorded}"));
        assert_eq!(effect(&ran).get("retryable").is_some(), recorded == stopped);
        assert_eq!(ran.stderr.contains("all hands"), recorded == stopped, "{}", ran.stderr);
        assert!(!ran.stdout.contains("all hands"));
        verifies_offline(&sandbox, &ran, "");
    }
}

#[test]
fn a_timeout_ends_the_server_and_later_calls_fail_at_once() {
    let call = "call tide using { port_name: port, days_ahead: 1 }";
    let source = TIDE.replace(call, &format!("try {{ {call} }} catch {{ {} }}", call.replace('1', "2")));
    // The limit also holds for the server's start, and a run whose server did not start has no receipt.
    let (receipt, grandchild) = with_enough_time(|limit| {
        let sandbox = project(&source, "high_water", Grandchild::START, &format!("timeout_ms = {limit}"));
        let grandchild = Grandchild::watch(&sandbox);
        let printed = sandbox.command(&run("Doldrums")).output().unwrap().stdout;
        Some((json::parse(printed).ok()?, grandchild))
    });
    assert_eq!(text_at(&receipt, "effects.0.error.message"), "command cancelled or timed out");
    assert_eq!(text_at(&receipt, "effects.1.error.message"), "tide.v1: the MCP server is no longer running");
    grandchild.starts().ends();
}

#[test]
fn a_declaration_that_the_server_contradicts_is_refused() {
    let unnamed = TIDE.replace("port_name: text, ", "").replace("port_name: port, ", "");
    let numbered =
        TIDE.replace("port_name: text", "port_name: number").replace("port_name: port", "port_name: 1");
    for (source, remote, words) in [
        (unnamed, "high_water", "requires `portName`"),
        (numbered, "high_water", "input `port-name` is declared as number"),
        (TIDE.replace("days_ahead", "weeks"), "high_water", "no input `weeks`"),
        (TIDE.replace("height_metres", "depth"), "high_water", "no output `depth`"),
        (TIDE.replace("metres: number", "metres: text"), "high_water", "output `height-metres`"),
        (echo("said: text"), "log", "not read-only"),
    ] {
        project(&source, remote, "", "").refuses(&run("Oban"), "INTERFACE_MISMATCH", &[words]);
    }
    project(TIDE, "low_water", "", "").refuses(
        &run("Oban"),
        "TOOL_UNKNOWN",
        &["`low_water`", "`high_water`"],
    );
}

#[test]
fn a_server_that_does_not_start_is_reported() {
    let sandbox = project(TIDE, "high_water", "echo no licence >&2; exit 1;", "");
    sandbox.refuses(&run("Oban"), "TOOL_FAILED", &["`tides` did not start"]);
    assert!(sandbox.run(&run("Oban"), 2).stderr.contains("no licence"));
    let silent = project(TIDE, "high_water", "sleep 100;", "timeout_ms = 50");
    silent.refuses(&run("Oban"), "TOOL_FAILED", &["no answer in 50 ms"]);
}

#[test]
fn a_server_that_is_not_needed_is_not_started() {
    let sandbox = project(TIDE, "high_water", "", "");
    sandbox.write("plain.algal", crate::sandbox::pure("() -> number", "1"));
    for line in ["algal run plain.algal", "algal check main.algal", "algalc check main.algal"] {
        sandbox.run(line, 0);
    }
    assert!(!sandbox.path("started").exists());
}

#[test]
fn a_long_id_arrives_with_its_digits() {
    for id in ["1790000000000000123", "-9007199254740993", "340282366920938463463374607431768211455"] {
        let ran = project(&echo("id: json, n: number"), "echo", "", "")
            .run(&run(&format!(r#"{{"id":{id},"n":7}}"#)), 0);
        assert_eq!(at(&effect(&ran), "output"), value!({ "id": id, "n": 7 }));

        // The same in structured content, in place of the height.
        let sandbox = project(&TIDE.replace("metres: number", "metres: json"), "high_water", "", "");
        let config = sandbox.read("algal.toml");
        sandbox.write(
            "algal.toml",
            config.replace("sh server.sh", &format!("sh server.sh | sed -u s/5[.]25/{id}/g")),
        );
        assert_eq!(at(&effect(&sandbox.run(&run("Oban"), 0)), "output.height-metres"), id.into());
    }
}

#[test]
fn a_server_gets_a_credential_only_if_it_asks() {
    let model = "[executors.m]\nbase_url = 'http://127.0.0.1:1/v1'\nmodel = 'm'\ncredential_env = 'KEY'\n";
    for (settings, seen) in [("", "\n"), ("credential_env = 'KEY'", "sk-0123456789\n")] {
        let sandbox = project(TIDE, "high_water", "echo $KEY > seen; echo key $KEY >&2;", settings);
        sandbox.write("algal.toml", sandbox.read("algal.toml") + model);
        let said = Ran::of(sandbox.command(&run("Maelstrom")).env("KEY", "sk-0123456789"), 1).stderr;
        assert_eq!(sandbox.read("seen"), seen);
        assert!(said.contains("  key") && !said.contains("sk-01"), "{said}");
    }
}

#[test]
fn a_write_whose_result_is_unusable_stops_the_run() {
    let call = "call tide using { text: port }";
    let source = echo("a: number, b: text").replace("read tool", "write tool");
    let sandbox =
        project(&source.replace(call, &format!("try {{ {call} }} catch {{ {call} }}")), "log", "", "");
    sandbox.write("algal.toml", sandbox.read("algal.toml").replace("'read'", "'write'"));
    assert!(error(&sandbox.run(&run("done"), 1)).starts_with("TOOL_FAILED: uncertain write: tide.v1"));
}

#[test]
fn a_server_that_has_stopped_is_started_again_for_the_next_run() {
    let sandbox = project(TIDE, "high_water", "", "");
    sandbox.write("ports.csv", "port\nOban\nMaelstrom\nOban\n");
    sandbox.run("algal batch main.algal --rows ports.csv --out tides.jsonl --jobs 1", 1);
    let complete = Vec::from_iter(sandbox.read("tides.jsonl").lines().map(|it| it.contains(r#""complete""#)));
    assert_eq!(complete, [true, false, true]);
}

#[test]
fn a_message_without_end_is_refused() {
    let sandbox = project(TIDE, "high_water", "cat /dev/zero;", "");
    let said = sandbox.run(&run("Oban"), 2).stderr;
    assert!(said.contains("larger than the limit of 32 MiB") && said.contains("TOOL_FAILED"), "{said}");
}
