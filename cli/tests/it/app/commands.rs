//! What the commands add to the kernel, on the application that `init` writes.

use super::*;

fn tasks() -> App {
    let sandbox = Sandbox::new();
    sandbox.run("algal app init .", 0);
    App(sandbox)
}

#[test]
fn nothing_is_written_over_and_no_script_is_believed() {
    let app = tasks();
    app.0.refuses("algal app init .", "IO_FAILED", &["already exists"]);
    app.0.refuses("algal app step nowhere", "STORE_MISS", &["nowhere has no application.toml"]);
    app.0.refuses("algal app status .", "STORE_MISS", &["has not been started"]);
    assert!(!app.0.path("nowhere").exists() && !app.0.path(".algal").exists());
    app.ask("start");
    for (command, file) in [("report", "tasks.txt"), ("export", "remind.csv"), ("export", "application.toml")]
    {
        app.0.refuses(&format!("algal app {command} . --out {file}"), "PARSE_FAILED", &["also an input"]);
    }
    app.0.write("answers.json", "{}");
    for command in ["run", "propose"] {
        app.0.refuses(
            &format!("algal app {command} . --responses answers.json"),
            "PARSE_FAILED",
            &["no scripted answers"],
        );
    }
}

#[test]
fn what_people_and_tools_say_stays_text() {
    let app = tasks();
    app.edit("remind.algal", "tasks to go", "<script>\\u001b[2J");
    app.ask("start");
    app.ask("run");
    Ran::of(app.command("observe --withdraw count").args(["--reason", "<img src=x>\x1b[2J"]), 0);
    let page = app.0.run("algal app report .", 0).stdout;
    assert!(
        page.contains("&lt;script&gt;")
            && page.contains("&lt;img")
            && !page.contains("<script")
            && !page.contains("<img")
    );
    for command in ["status", "history", "why"] {
        assert!(!app.0.run(&format!("algal app {command} ."), 0).stdout.contains('\x1b'), "{command}");
    }
}

#[test]
fn a_copy_goes_on_with_its_own_tools() {
    let app = tasks();
    app.edit("algal.toml", "'''echo", "'''exit 75; echo");
    app.ask("start");
    app.ask("run");
    assert_eq!(column(&app.ask("status"), "work", "progress"), ["waiting"]);
    let copy = app.copy();
    copy.edit("algal.toml", "exit 75; ", "");
    copy.ask("run");
    assert_eq!(statuses(&copy.ask("status")), ["opposed", "supported"]);
}

#[test]
fn a_scope_that_watches_nothing_is_pointed_out() {
    let app = tasks();
    app.edit("application.toml", "\"tasks.txt\"", "\"task.txt\"");
    assert!(app.0.run("algal app start .", 0).stderr.contains("task.txt, which does not exist"));
}

#[test]
fn a_check_takes_the_folder_as_a_whole_and_passes_over_another_tools_file() {
    let app = tasks();
    app.0.write("service/application.toml", "[server]\nport = 8080\n");
    assert!(app.0.run("algalc check", 0).stdout.ends_with("\napplication.toml: ok\n"));
    app.edit("unfinished.dl", "open_tasks", "opened_tasks");
    assert!(app.0.run("algalc check", 1).stderr.contains("did you mean `open_tasks`?"));
}
