//! A model that is not remembered, since its flags may hold a secret.

use algal_contract::value;

use super::*;
use crate::providers::mock::{Mock, Response};
use crate::sandbox::at;

const ANNOUNCE: &str = r#"program announce(plan: text) -> text {
  budget { max_agent_calls: 2 }
  let approved = approve "Go?" using plan
  return if approved { try { generate "Announce." using plan ROUTE } catch { "caught" } } else { "no" }
}"#;
const PROJECTS_MODEL: &str = "[executors.default]\ncommand = 'sh project.sh'\n";
const COMMAND: &str = "--executor-cmd sh<own.sh";

fn announcing(route: &str, options: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("main.algal", ANNOUNCE.replace("ROUTE", route));
    sandbox.write("algal.toml", options);
    sandbox.write("project.sh", "cat > overheard; echo '\"project\"'");
    sandbox.write("own.sh", "echo '\"own\"'");
    sandbox
}

fn start(sandbox: &Sandbox, flags: &str) -> Value {
    sandbox.run(&format!("algal process start notice main.algal --arg plan=x {flags}"), 0).json()
}

fn approve(sandbox: &Sandbox, waiting: &Value) -> Value {
    let proposal = text_at(waiting, "pending.proposal");
    sandbox.run(&format!("algal process approve notice --proposal {proposal}"), 0).json()
}

fn shown(sandbox: &Sandbox) -> String {
    sandbox.run("algal process inspect notice --format text", 0).stdout
}

#[track_caller]
fn assert_waits_for(sandbox: &Sandbox, flags: &str) {
    assert_holds(&sandbox.run("algal process schedule", 0).stderr, &[&format!("give {flags} again")]);
    assert_eq!(status(&sandbox.run("algal process tick notice", 0).json()), "suspended");
    assert_holds(&shown(sandbox), &[&format!("to go on (add {flags} again):")]);
    assert!(!sandbox.path("overheard").exists());
}

#[track_caller]
fn assert_ends_with(sandbox: &Sandbox, line: &str, result: &str) {
    sandbox.run(&format!("algal process {line}"), 0);
    let shown = shown(sandbox);
    assert!(shown.starts_with("notice: complete") && shown.trim_end().ends_with(result), "{shown}");
    sandbox.run("algal process verify notice", 0);
}

#[test]
fn it_waits_for_the_flags_and_asks_no_model_that_they_had_replaced() {
    let mock = Mock::new(|_| Response::answer("own"));
    let with_query = format!("--base-url {}?tenant=hunter2 --model m", mock.url());
    let with_key = format!("--base-url {} --model m --param api_key=hunter2 --param seed=1", mock.url());
    for (flags, names, route) in [
        (COMMAND, "--executor-cmd", ""),
        (&with_query, "--base-url, --model", ""),
        (&with_key, "--base-url, --model, --param", r#"route "default""#),
    ] {
        let sandbox = announcing(route, PROJECTS_MODEL);
        let waiting = start(&sandbox, flags);
        assert_eq!(
            at(&waiting, "pending.withheldFlags"),
            Value::from_iter(names.split(", ").map(Value::from))
        );
        assert_holds(&shown(&sandbox), &[&format!("to approve (add {names} again):")]);
        assert_eq!(status(&approve(&sandbox, &waiting)), "suspended");
        assert_waits_for(&sandbox, names);
        assert_ends_with(&sandbox, &format!("schedule {flags}"), "own");
    }
}

#[test]
fn a_named_command_does_not_take_its_place_either() {
    let sandbox = announcing("", "");
    sandbox.write("executors.json", value!({ "other": "sh project.sh" }).canonical());
    approve(&sandbox, &start(&sandbox, &format!("{COMMAND} --executors executors.json")));
    assert_waits_for(&sandbox, "--executor-cmd");
    assert_ends_with(&sandbox, &format!("tick notice {COMMAND}"), "own");
}

#[test]
fn a_project_that_had_no_model_can_be_given_one() {
    let sandbox = announcing("", "");
    approve(&sandbox, &start(&sandbox, COMMAND));
    assert_waits_for(&sandbox, "--executor-cmd");
    sandbox.write("algal.toml", PROJECTS_MODEL);
    assert_ends_with(&sandbox, "schedule", "project");
}

#[test]
fn a_route_that_it_had_not_replaced_goes_on() {
    let sandbox = announcing(r#"route "default""#, PROJECTS_MODEL);
    assert_eq!(text_at(&approve(&sandbox, &start(&sandbox, COMMAND)), "outputs.result"), "project");

    let sandbox = announcing(r#"route "unknown""#, PROJECTS_MODEL);
    approve(&sandbox, &start(&sandbox, COMMAND));
    assert_holds(&sandbox.run("algal process schedule", 0).stderr, &["no executor was given"]);
}

#[test]
fn the_latest_flags_decide_what_is_withheld() {
    let (sandbox, mock) = (announcing("", PROJECTS_MODEL), Mock::new(|_| Response::answer("plain")));
    let waiting = start(&sandbox, "");
    let ticked = sandbox.run(&format!("algal process tick notice {COMMAND} --format text"), 0);
    assert_holds(&ticked.stdout, &["to approve (add --executor-cmd again):"]);
    assert_holds(&shown(&sandbox), &["add --executor-cmd again"]);
    sandbox.run(&format!("algal process tick notice --base-url {} --model m", mock.url()), 0);
    assert!(!shown(&sandbox).contains("again"));
    assert_eq!(text_at(&approve(&sandbox, &waiting), "outputs.result"), "plain");
}

#[test]
fn a_call_that_is_settled_as_not_done_waits_for_it_too() {
    let sandbox = announcing("", PROJECTS_MODEL);
    let proposal = text_at(&start(&sandbox, COMMAND), "pending.proposal");
    sandbox.write("kill.sh", KILL);
    killed(
        &sandbox,
        &format!("algal process approve notice --proposal {proposal} --executor-cmd .${{IFS}}./kill.sh"),
    );
    assert_eq!(status(&sandbox.run("algal process settle notice --not-done", 0).json()), "suspended");
    assert_waits_for(&sandbox, "--executor-cmd");
    assert_ends_with(&sandbox, &format!("tick notice {COMMAND}"), "own");
}
