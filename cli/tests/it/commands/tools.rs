//! Command tools, from a registry and from `algal.toml`.

use algal_contract::{Value, json, value};

use super::{TIDE, effect, error, verifies_offline};
use crate::sandbox::{Ran, Sandbox, at, manifest, text_at};

const RUN: &str = "algal run main.algal --arg port=Oban";
const REGISTRY: &str = "--tools host/tools.json";

fn with_registry(command: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let signature = value!({
        "inputs": { "port": "text" }, "outputs": { "height": "json" }, "effect": "read", "cost": 5, "maxOutputBytes": 64,
    });
    let exec = format!("cmd:touch ../started; {command}");
    sandbox.write("main.algal", TIDE);
    sandbox.write(
        "host/tools.json",
        value!({ "tide.v1": { "signature": signature, "exec": exec } }).canonical(),
    );
    sandbox
}

fn with_config(command: &str, settings: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("main.algal", TIDE);
    sandbox.write(
        "algal.toml",
        format!("[tools.\"tide.v1\"]\ncommand = '''touch started; {command} '''\n{settings}\n"),
    );
    sandbox
}

#[test]
fn a_tool_runs_in_its_registrys_folder() {
    let sandbox = with_registry(r#"cat > request; echo '{"height":4.2}'"#);
    let ran = sandbox.run(&format!("{RUN} {REGISTRY}"), 0);
    let digest = at(&effect(&ran), "requestDigest");
    assert_eq!(
        json::parse(sandbox.read("host/request")).unwrap(),
        value!({ "idempotencyKey": digest.clone(), "inputs": { "port": "Oban" }, "requestDigest": digest.clone() })
    );
    assert_eq!(
        effect(&ran),
        value!({ "executor": "tool:tide.v1", "output": { "height": 4.2 }, "requestDigest": digest })
    );
    verifies_offline(&sandbox, &ran, REGISTRY);
}

#[test]
fn an_agent_is_not_told_a_secret_that_nobody_has_named() {
    let sandbox = with_config(r#"echo "$DATABASE_URL refused $SHOP_TOKEN" >&2; exit 3"#, "effect = 'read'");
    let agent = r#"import tide from "./main.algal"
    program ask() -> text {
      budget { max_agent_calls: 2 }
      return agent "When is high water?" using {} tools [tide] max_turns 2
    }"#;
    sandbox.write("agent.algal", agent);
    sandbox.write("r.json", r#"{"ask": [{"tool": "tide", "inputs": {"port": "Oban"}}, "Unknown."]}"#);
    let secrets = [("DATABASE_URL", "postgres://me:hunter2hunter2@db"), ("SHOP_TOKEN", "shop-0123456789")];
    let ran = Ran::of(sandbox.command("algal run agent.algal --responses r.json").envs(secrets), 0);
    let told = text_at(&ran.json(), "cells.result-turns.outputs.result.0.error");
    assert!(told.ends_with("postgres://me:[redacted]@db refused [redacted]"), "{told}");
}

#[test]
fn an_agent_alone_is_told_the_end_of_what_a_failed_tool_printed() {
    let complain = r#"seq 5000 | tr -d '\n' >&2; echo >&2; echo "no port Oban for $TIDE_KEY" >&2; exit 3"#;
    let sandbox = with_config(complain, "effect = 'read'\ncredential_env = 'TIDE_KEY'");
    let run = |line: &str, status| Ran::of(sandbox.command(line).env("TIDE_KEY", "tide-key-123"), status);
    assert_eq!(error(&run(RUN, 1)), "EFFECT_FAILED: executor exited 3; diagnostics withheld");

    let agent = r#"program ask() -> text {
      budget { max_agent_calls: 2 }
      return agent "When is high water?" using {} tools [tide] max_turns 2
    }"#;
    sandbox.write("r.json", r#"{"ask": [{"tool": "tide", "inputs": {"port": "Oban"}}, "Unknown."]}"#);
    for head in [TIDE.split_once("program").unwrap().0, "import tide from \"./main.algal\"\n"] {
        sandbox.write("agent.algal", format!("{head}{agent}"));
        let ran = run("algal run agent.algal --responses r.json", 0);
        let told = text_at(&ran.json(), "cells.result-turns.outputs.result.0.error");
        assert!(told.starts_with("the tool exited with status 3: ") && told.len() < 1100, "{told}");
        assert!(told.ends_with("5000\nno port Oban for [redacted]"), "{told}");
        assert!(!ran.stdout.contains("tide-key") && !ran.stderr.contains("tide-key"));
        sandbox.write("run.json", ran.stdout);
        sandbox.run("algal verify run.json agent.algal", 0);
    }
}

#[test]
fn only_failures_of_unknown_fate_forbid_a_retry() {
    for (command, recorded, retryable) in [
        ("exit 1", "EFFECT_FAILED: executor exited 1; diagnostics withheld", true),
        ("echo 4.2", "TOOL_FAILED: tide.v1: output must be a JSON object of ports", true),
        ("echo high", "EFFECT_UNPARSEABLE: executor stdout is not JSON", true),
        ("exit 75", "EFFECT_SUSPENDED: executor asked the host to suspend the run", false),
        ("kill $$", "EFFECT_FAILED: executor terminated by signal; external completion uncertain", false),
        (
            "printf %65s",
            "BUDGET_EXHAUSTED: executor response unavailable; external completion uncertain",
            false,
        ),
    ] {
        let sandbox = with_registry(command);
        let ran = sandbox.run(&format!("{RUN} {REGISTRY}"), 1);
        assert_eq!(error(&ran), recorded, "{command}");
        assert_eq!(effect(&ran).get("retryable").is_none(), retryable, "{command}");
        verifies_offline(&sandbox, &ran, REGISTRY);
    }
}

/// A manifest that puts one long text on each of these ports of the tool.
fn with_long_inputs(command: &str, ports: &[&str]) -> Sandbox {
    let inputs: Vec<_> = ports.iter().map(|port| format!("{port} = 'text'")).collect();
    let settings =
        format!("effect = 'read'\ninputs = {{ {} }}\noutputs = {{ height = 'json' }}", inputs.join(", "));
    let sandbox = with_config(command, &settings);
    let edge = |port: &&str| value!({ "from": { "cell": "input", "port": "long" }, "to": { "cell": "tide", "port": *port } });
    let cells = value!([
        { "id": "input", "kind": "input", "outputs": { "long": "text" } },
        { "id": "tide", "kind": "tool", "tool": "tide.v1" },
    ]);
    let edges: Value = ports.iter().map(edge).collect();
    sandbox.write("long.json", manifest(&format!(r#""cells":{cells},"edges":{edges}"#)));
    sandbox.write("args.json", value!({ "input": { "long": "x".repeat(220_000) } }).canonical());
    sandbox
}

#[test]
fn a_long_request_is_delivered_whole_or_reported() {
    let line = "algal run long.json --args args.json";
    // It fills its output pipe before it reads anything.
    let sandbox = with_long_inputs(r#"printf %200000s; cat > request; echo '{"height":1}'"#, &["a"]);
    sandbox.run(line, 0);
    assert!(sandbox.read("request").len() > 220_000);

    let sandbox = with_long_inputs(r#"echo '{"height":1}'"#, &["a"]);
    assert_eq!(error(&sandbox.run(line, 1)), "EFFECT_FAILED: executor closed stdin before request delivery");

    let sandbox = with_long_inputs("true", &["a", "b", "c", "d", "e"]);
    assert_eq!(error(&sandbox.run(line, 1)), "BUDGET_EXHAUSTED: command input exceeds 1048576 bytes");
    assert!(!sandbox.path("started").exists());
}

#[test]
fn only_running_starts_a_projects_tool() {
    let sandbox = with_config(r#"echo '{"height":4.2}'"#, "effect = 'read'");
    sandbox.run("algalc check main.algal", 0);
    sandbox.run("algal check main.algal", 0);
    assert!(!sandbox.path("started").exists());
    let ran = sandbox.run(RUN, 0);
    assert_eq!(at(&effect(&ran), "output.height"), 4.2.into());
    verifies_offline(&sandbox, &ran, "");
}

#[test]
fn a_declaration_that_disagrees_with_the_host_runs_nothing() {
    for (settings, word) in [
        ("effect = 'write'", "write"),
        ("effect = 'read'\ninputs = { port = 'text', day = 'text' }\noutputs = { height = 'json' }", "day"),
        ("effect = 'read'\ninputs = { port = 'text' }\noutputs = { height = 'text' }", "height"),
    ] {
        let sandbox = with_config("true", settings);
        sandbox.refuses(RUN, "INTERFACE_MISMATCH", &["main.algal:2", word]);
        assert!(!sandbox.path("started").exists());
    }
}
