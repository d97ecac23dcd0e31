//! The usual commands: `start`, `pending`, `approve` and `deny`.

use std::path::Path;

use super::*;
use crate::providers::mock::{Mock, Response};
use crate::sandbox::{Ran, at};

const EACH: &str = r#"program sign(items: [text]) -> json {
  budget { max_agent_calls: 4 }
  return each item in items max_items 4 { approve "Sign?" using item }
}"#;

#[test]
fn the_printed_commands_work_as_printed_from_any_folder() {
    for (verb, lines) in [("approve", 2), ("deny", 1)] {
        let sandbox = project(NOTICE);
        let store = sandbox.path("the store's folder");
        Ran::of(sandbox.command(START).arg("--dir").arg(&store), 0);
        let text =
            Ran::of(sandbox.command("algal process pending --format text --dir").arg(&store), 0).stdout;
        assert_holds(
            &text,
            &["notice asks: Publish this notice?", "main.algal:8:18", r#""draft": "Pier closed.""#],
        );
        let printed = text.lines().find(|line| line.contains(&format!("algal process {verb}"))).unwrap();
        let binaries = Path::new(env!("CARGO_BIN_EXE_algal")).parent().unwrap().display();
        let elsewhere = Sandbox::new();
        let mut shell = elsewhere.spawner("sh");
        shell.env("PATH", format!("{binaries}:{}", std::env::var("PATH").unwrap())).arg("-c").arg(printed);
        let ended = Ran::of(&mut shell, 0).json();
        assert_eq!(at(&ended, "outputs.result.ok"), (verb == "approve").into());
        assert_eq!((posts(&sandbox).len(), logged(&sandbox, "asks").len()), (lines, 1));
    }
}

#[test]
fn a_decision_is_final_and_needs_no_model_or_source() {
    let sandbox = project(NOTICE);
    let waiting = sandbox.run(START, 0).json();
    assert_eq!(at(&waiting, "process.maxGenerations"), 64.into());
    assert_eq!(at(&sandbox.run("algal process pending", 0).json(), "pending.0"), at(&waiting, "pending"));
    let wrong = format!("algal process approve notice --proposal {} {HOST}", text_at(&waiting, "digest"));
    sandbox.refuses(&wrong, "CAPABILITY_DENIED", &["another proposal"]);
    // Without its tool it could not go on, so this must not count.
    sandbox.write("none.json", "{}");
    sandbox.refuses(
        &answer("deny", &waiting).replace("tools.json", "none.json"),
        "TOOL_UNKNOWN",
        &["post.v1"],
    );

    fs::remove_file(sandbox.path("main.algal")).unwrap();
    let ended = sandbox.run(&answer("approve", &waiting), 0).json();
    assert_eq!(sandbox.run(&answer("approve", &waiting), 0).json(), ended);
    sandbox.refuses(&answer("deny", &waiting), "CAPABILITY_DENIED", &["`approve`", "cannot be changed"]);
    assert_eq!(inspect(&sandbox).get("digest"), ended.get("digest"));
    assert_eq!((posts(&sandbox).len(), logged(&sandbox, "asks").len()), (2, 1));
    assert_eq!(sandbox.run("algal process pending", 0).stdout, "{\"pending\":[]}\n");
}

#[test]
fn identical_items_are_separate_approvals_and_so_are_processes() {
    let sandbox = project(EACH);
    let start = |name| {
        sandbox.run(&format!(r#"algal process start {name} main.algal --arg-json items=["a","a"]"#), 0).json()
    };
    let (first, other) = (start("notice"), start("other"));
    sandbox.refuses(&answer("approve", &other), "CAPABILITY_DENIED", &["another proposal"]);
    let second = sandbox.run(&answer("approve", &first), 0).json();
    assert_eq!(at(&first, "pending.requestDigest"), at(&second, "pending.requestDigest"));
    assert_ne!(at(&first, "pending.proposal"), at(&second, "pending.proposal"));
    assert_eq!(sandbox.run(&answer("approve", &first), 0).json(), second);
    let ended = sandbox.run(&answer("deny", &second), 0).json();
    assert_eq!(at(&ended, "outputs.result").canonical(), "[true,false]");
}

#[test]
fn only_a_person_answers_an_approval_with_no_route() {
    let sandbox = project(EACH);
    sandbox.write("yes.sh", "touch asked; echo '\"approve\"'");
    let start = |name: &str| {
        sandbox.command(&format!(r#"algal process start {name} main.algal --arg-json items=["a"]"#))
    };
    let waiting = Ran::of(start("notice").args(["--executor-cmd", "sh yes.sh"]), 0).json();
    assert_eq!(status(&waiting), "suspended");
    sandbox.write("yes.json", format!(r#"{{"{}": "approve"}}"#, text_at(&waiting, "pending.requestDigest")));
    let plain = sandbox.run(r#"algal run main.algal --arg-json items=["a"] --responses yes.json"#, 0).json();
    assert_eq!(text_at(&plain, "outcome"), "complete");
    assert_eq!(status(&Ran::of(start("scripted").args(["--responses", "yes.json"]), 0).json()), "suspended");
    assert_eq!(status(&sandbox.run("algal process tick notice --responses yes.json", 0).json()), "suspended");
    assert!(!sandbox.path("asked").exists());

    sandbox.write("main.algal", EACH.replace("using item", r#"using item route "clerk""#));
    sandbox.write("executors.json", r#"{"clerk": "sh yes.sh"}"#);
    assert_eq!(
        status(&Ran::of(start("routed").args(["--executors", "executors.json"]), 0).json()),
        "complete"
    );
}

#[test]
fn a_model_that_is_needed_after_a_decision_is_waited_for() {
    let source = NOTICE.replace("calls: 2", "calls: 3").replace("-> json", "-> text").replace(
        r#"call post using { line: "published" } } else { { ok: false }"#,
        r#"generate "Thank them." using topic } else { "No.""#,
    );
    let sandbox = project(&source);
    // A command is not remembered.
    sandbox.write("ask.sh", "cat >> asks; echo >> asks; echo '\"Closed.\"'");
    let start = START.replace("--executors executors.json", "--executor-cmd");
    let waiting = Ran::of(sandbox.command(&start).arg("sh ask.sh"), 0).json();
    let text = sandbox.run(&(answer("approve", &waiting) + " --format text"), 0).stdout;
    assert_holds(&text, &["suspended", "give --executor-cmd again", "algal process tick notice"]);
    assert_eq!(status(&sandbox.run("algal process tick notice --tools tools.json", 0).json()), "suspended");
    assert_eq!(status(&sandbox.run(&format!("algal process tick notice {HOST}"), 0).json()), "complete");
    assert_eq!(logged(&sandbox, "asks").len(), 2);
}

#[test]
fn a_missing_credential_is_waited_for() {
    let sandbox = project(
        r#"program p(topic: text) -> text {
  budget { max_agent_calls: 2 }
  let approved = approve "Go?" using topic
  return if approved { generate "Thank them." using topic } else { "No." }
}"#,
    );
    let mock = Mock::new(|_| Response::answer("Thanks."));
    let endpoint = format!("base_url = \"{}\"\nmodel = \"m\"\ncredential_env = \"PIER_KEY\"", mock.url());
    sandbox.write("algal.toml", format!("[executors.m]\n{endpoint}\n"));
    let waiting = sandbox.run("algal process start notice main.algal --arg topic=pier", 0).json();
    let advice = sandbox.run("algal diagnose notice --format text", 0).stdout;
    assert!(advice.contains("algal process approve notice") && !advice.contains("resume"), "{advice}");
    let text = sandbox.run(&(answer("approve", &waiting) + " --format text"), 0).stdout;
    assert_holds(&text, &["suspended", "PIER_KEY is not set", "algal process tick notice"]);
    let ticked = Ran::of(sandbox.command("algal process tick notice --journal").env("PIER_KEY", "k-123"), 0);
    assert_eq!((status(&ticked.json()), mock.received().len()), ("complete".into(), 1));
    sandbox.run("algal process verify notice", 0);

    sandbox.write(
        "at_once.algal",
        r#"program p() -> text { budget { max_agent_calls: 1 } return generate "Hi." using 1 }"#,
    );
    let started = sandbox.run("algal process start early at_once.algal", 0);
    assert_eq!(status(&started.json()), "suspended");
    assert_holds(&started.stderr, &["PIER_KEY is not set"]);
}

#[test]
fn start_warns_when_the_generations_could_run_out() {
    let sandbox = project(EACH);
    let start =
        |rest: &str| sandbox.run(&format!(r#"algal process start {rest} --arg-json items=["a"]"#), 0).stderr;
    assert_eq!(start("roomy main.algal --max-generations 5"), "");
    assert_holds(&start("tight main.algal --max-generations 4"), &["could need 5 generations"]);
    sandbox.write("many.algal", EACH.replace('4', "64"));
    assert_eq!(start("many many.algal"), "");
}
