//! `examples/workspace`, on a real git checkout.

use std::os::unix::fs::symlink;

use algal_contract::value;

use super::*;

pub(super) fn workspace() -> App {
    let app = App::of("workspace");
    Ran::of(&mut apart_from_git(&app, "sh", &["setup.sh"]), 0);
    app
}

pub(super) fn move_the_runner(app: &App) {
    let arguments = ["-C", "checkout/greeter", "mv", "bin/test", "bin/run-tests"];
    Ran::of(&mut apart_from_git(app, "git", &arguments), 0);
}

pub(super) fn write_a_better_probe(app: &App) {
    app.0.write("probes/discover.algal", app.0.read("candidates/discover.algal"));
}

/// Under a git hook, these variables would name the repository that is being tested.
fn apart_from_git(app: &App, program: &str, arguments: &[&str]) -> Command {
    let mut command = app.0.spawner(program);
    command.args(arguments).env_remove("GIT_DIR").env_remove("GIT_INDEX_FILE").env_remove("GIT_WORK_TREE");
    command
}

fn diagnosis(account: &Value) -> String {
    text_at(account, "views.diagnosis.result")
}

#[test]
fn it_discovers_runs_notices_restarts_and_improves() {
    // 1. It has a procedure, a goal, their queries and dependencies, and a view.
    let app = workspace();
    app.ask("start");
    let started = app.ask("status");
    assert_eq!(column(&started, "goals", "name"), ["green"]);
    assert_eq!(at(&started, "procedures.0.waitsFor"), value!(["discover"]));
    assert_eq!(at(&started, "capabilities.run_tests.writes"), true.into());
    assert_eq!(at(&started, "capabilities.discover.writes"), false.into());

    // 2. The query is unresolved, and the missing premise has become an intent that names a probe.
    assert_eq!(statuses(&started), ["unknown", "unknown"]);
    assert_eq!(
        diagnosis(&started),
        "runner(Path) is missing: the probe discover is unknown. Next: discover."
    );
    let why = Ran::of(&mut app.command("why run_tests"), 1).json();
    assert_eq!(at(&why, "when.missing"), value!([{ "premise": "runner(Path)", "givenBy": ["discover"] }]));
    assert_eq!(column(&why, "work", "name"), ["discover"]);
    assert!(app.inputs("list_files", "project").is_empty());

    // 3. The probe observes through its tool, and that makes a new memory.
    app.ask("step");
    let observed = app.ask("status");
    assert_eq!(app.inputs("list_files", "project"), ["greeter"]);
    assert_eq!(column(&observed, "records", "kind"), ["observation"]);
    assert_eq!(at(&observed, "records.0.facts"), value!({ "runner": [{ "path": "bin/test" }] }));
    assert_eq!(at(&observed, "records.0.origin.intent.scope.git"), at(&observed, "scopes.git"));
    assert_ne!(at(&observed, "memory"), at(&started, "memory"));

    // 4. The explanation and the intent cite one memory and one proof, and so does the result.
    let (why, premise) = (app.ask("why run_tests"), at(&observed, "work.0.premise"));
    assert_eq!(at(&why, "head"), at(&observed, "head"));
    assert_eq!(at(&why, "memory"), at(&premise, "memory"));
    assert_eq!(at(&why, "rows.0.proof"), at(&premise, "proof"));
    assert_eq!(at(&why, "when.now.proofs.0.sources"), value!([at(&observed, "records.0.digest")]));
    app.ask("step");
    let passed = app.ask("status");
    assert_eq!(app.inputs("execute", "path"), ["bin/test"]);
    assert_eq!(statuses(&passed), ["supported", "supported"]);
    assert_eq!(at(&passed, "records.1.origin.intent.premise"), premise);

    // 5. The script moves. Nothing runs on the old evidence, and the old success can still be read.
    move_the_runner(&app);
    app.ask("step");
    let stale = app.ask("status");
    assert_eq!(statuses(&stale), ["stale", "stale"]);
    assert_eq!(column(&stale, "work", "name"), ["discover"]);
    assert_eq!(app.ask("status --at 2"), passed);
    assert_eq!(at(&app.ask("why green --at 2"), "rows.0.row"), value!({ "path": "bin/test" }));

    // 6. All that it needs is on disk: elsewhere it has the same state and work, and repeats nothing.
    let moved = app.copy();
    drop(app);
    let app = moved;
    assert_eq!(app.ask("status"), stale);
    assert_eq!(at(&app.ask("run"), "changes.0.event.process"), at(&stale, "work.0.process"));
    assert_eq!(at(&app.ask("run"), "changes"), value!([]));
    assert_eq!(app.inputs("list_files", "project"), ["greeter", "greeter"]);
    assert_eq!(app.inputs("execute", "path"), ["bin/test", "bin/run-tests"]);
    assert_eq!(diagnosis(&app.ask("status")), "bin/run-tests passes.");

    // 7. One candidate is turned down and retained. A better one is compared with both, and activated.
    app.edit("probes/discover.algal", "contains(file.path, \"test\")", "contains(file.path, \"check\")");
    let worse = at(&Ran::of(&mut app.command("propose"), 1).json(), "changes.0.evaluation.verdicts.0");
    app.0.run("algal app activate .", 2);
    write_a_better_probe(&app);
    let proposed = app.ask("propose");
    let [better, retained] = &list_at(&proposed, "changes.0.evaluation.verdicts")[..] else {
        panic!("{proposed}")
    };
    assert_eq!((at(better, "problems"), at(better, "holdout")), (value!([]), 1.into()));
    assert_eq!(at(retained, "revision"), at(&worse, "revision"));
    let outdated = format!("algal app activate . --expect-head {}", text_at(&stale, "head"));
    app.0.refuses(&outdated, "DIGEST_MISMATCH", &["stale head"]);
    app.ask(&format!("activate --expect-head {}", text_at(&proposed, "head")));
    app.ask("run");
    let improved = app.ask("status");
    assert_eq!(at(&improved, "records.0.origin.intent.revision"), at(better, "revision"));
    assert_eq!(statuses(&improved), ["supported", "supported"]);
    assert_eq!(app.inputs("execute", "path").len(), 2);

    app.verify_alone();
}

#[test]
fn a_process_that_waits_across_an_activation_keeps_its_revision() {
    let app = workspace();
    let first = at(&app.ask("start"), "changes.0.revision");
    app.0.write("execute.hold", "");
    app.ask("run");
    let waiting = at(&app.ask("status"), "work.0");
    assert_eq!([text_at(&waiting, "name"), text_at(&waiting, "progress")], ["run_tests", "waiting"]);

    write_a_better_probe(&app);
    app.ask("propose");
    assert_ne!(at(&app.ask("activate"), "changes.0.revision"), first);
    fs::remove_file(app.0.path("execute.hold")).unwrap();

    let published = at(&app.ask("run"), "changes.0");
    assert_eq!(at(&published, "event.process"), at(&waiting, "process"));
    let outlived = value!({ "kind": "outlived", "name": "run_tests", "revision": &first });
    assert!(list_at(&published, "consequences").contains(&outlived), "{published}");
    let result = at(&app.ask("status"), "records.1");
    assert_eq!(at(&result, "origin.intent.revision"), first);
    assert_eq!(at(&result, "facts"), value!({ "passed": [{ "path": "bin/test" }] }));
    assert_eq!(app.inputs("execute", "path"), ["bin/test"]);
    app.verify_alone();
}

#[test]
fn failing_tests_oppose_the_goal_until_the_sources_are_mended() {
    let app = workspace();
    app.edit("checkout/greeter/greet", "Hello", "Goodbye");
    app.ask("start");
    app.ask("run");
    let account = app.ask("status");
    assert_eq!(statuses(&account), ["opposed", "supported"]);
    assert_eq!(diagnosis(&account), "bin/test fails, with status 1.");

    app.edit("checkout/greeter/greet", "Goodbye", "Hello");
    app.ask("run");
    assert_eq!(statuses(&app.ask("status")), ["supported", "supported"]);
    assert_eq!(app.inputs("execute", "path"), ["bin/test", "bin/test"]);
}

#[test]
fn a_name_is_never_read_by_a_shell() {
    let (app, name) = (workspace(), "bin/test; touch $(echo spliced)");
    Ran::of(&mut apart_from_git(&app, "git", &["-C", "checkout/greeter", "mv", "bin/test", name]), 0);
    app.ask("start");
    app.ask("run");
    assert_eq!(diagnosis(&app.ask("status")), format!("{name} passes."));
}

#[test]
fn the_read_tool_stays_in_the_checkout() {
    let app = workspace();
    symlink(app.0.path("tools"), app.0.path("checkout/link")).unwrap();
    for project in ["..", "link", app.0.path("tools").to_str().unwrap()] {
        let mut probe = app.0.command("algal run probes/discover.algal --arg");
        let ran = Ran::of(probe.arg(format!("project={project}")), 1);
        assert!(ran.stderr.contains("is outside checkout"), "{}", ran.stderr);
    }
}
