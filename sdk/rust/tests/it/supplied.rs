//! A process that was started with an application's functions, and is moved on by a host without them.

use std::path::Path;

use algal::process::{Decision, Process};
use algal::store::Database;
use algal::{Cancel, Effect, Host, HostBuilder, Options, Reply, Request, ToolCall, value};

const OPTIONS: &str = r#"
[executors.cloud]
command = """cat >> calls.log; echo '"from the cloud"'"""

[routes]
careful = "cloud"

[tools."board.post.v1"]
command = """cat >> calls.log; echo '{"said": "from the command"}'"""
effect = "write"
"#;

type Supply = fn(HostBuilder) -> HostBuilder;

fn local(_: &Request) -> Reply {
    Reply::answer("from the function")
}

fn post(_: &ToolCall) -> algal::Result<algal::Value> {
    Ok(value!({ "said": "from the function" }))
}

fn answer(process: &Process) -> String {
    process.run().unwrap().unwrap().output().unwrap()
}

/// Starts a process that does `step` once it is approved, and approves it on a host that has only `algal.toml`.
fn approved_elsewhere(folder: &Path, supply: Supply, step: &str) -> (Host, Process) {
    let source = format!(
        r#"record Posted {{ said: text }}
write tool post(line: text) -> Posted from "board.post.v1"
program p(note: text) -> text {{
  budget {{ max_agent_calls: 2 }}
  let approved = approve "Go on?" using note
  return if approved {{ {step} }} else {{ "denied" }}
}}"#
    );
    std::fs::write(folder.join("algal.toml"), OPTIONS).unwrap();
    std::fs::write(folder.join("p.algal"), source).unwrap();
    let store = Database::in_memory();
    let host = || Host::builder(Options::discover(folder).unwrap()).store(store.clone());
    let (application, plain) = (supply(host()).build().unwrap(), host().build().unwrap().processes());
    let program = application.load(folder.join("p.algal")).unwrap();
    application.processes().start("p", &program, value!({ "note": "private" })).unwrap();
    let (_, question) = plain.pending().unwrap().next().unwrap().unwrap();
    (application, plain.decide("p", question.proposal, Decision::Approve).unwrap().process)
}

const GENERATE: &str = r#"generate "Reply." using note"#;
const ROUTED: &str = r#"generate "Reply." using note route "careful""#;
const POST: &str = "let posted = call post using { line: note }\n yield posted.said";

#[test]
fn nothing_in_the_project_takes_a_functions_place() {
    let cases: [(Supply, &str, &str); 3] = [
        (|host| host.model("local", local), GENERATE, "`local`"),
        (|host| host.model("cloud", local), ROUTED, "`cloud`"),
        (|host| host.tool("board.post.v1", Effect::Write, post), POST, "`board.post.v1`"),
    ];
    for (supply, step, name) in cases {
        let folder = tempfile::tempdir().unwrap();
        let (application, waiting) = approved_elsewhere(folder.path(), supply, step);
        let reason = waiting.standing().reason.clone().unwrap_or_default();
        assert!(!waiting.has_ended() && reason.contains(name), "{step}: {reason}");

        let (processes, stop) = (application.processes(), Cancel::new());
        processes.serve(1, &stop, |_| stop.cancel()).unwrap();
        assert_eq!(answer(&processes.open("p").unwrap()), "from the function");
        assert!(!folder.path().join("calls.log").exists(), "{step}");
        assert_eq!(processes.check().unwrap().problems, []);
    }
}

#[test]
fn calls_that_no_function_would_have_taken_go_on() {
    for (step, expected) in [(ROUTED, "from the cloud"), (POST, "from the command")] {
        let folder = tempfile::tempdir().unwrap();
        let (_, ended) = approved_elsewhere(folder.path(), |host| host.model("local", local), step);
        assert_eq!(answer(&ended), expected);
    }
}
