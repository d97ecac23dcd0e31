//! `algalc init`, and the hooks and workflow that such a project would use.

use std::fs;

use super::*;
use crate::sandbox::{files_under, repository};

/// The templates that the help lists, each with what it shows.
fn templates() -> Vec<String> {
    let help = Sandbox::new().run("algalc init --help", 0).stdout;
    let listed = help.split_once("Possible values:").unwrap().1.lines().skip(1);
    let names = listed.map_while(|line| Some(line.trim().strip_prefix("- ")?.split_once(": ")?.0.to_owned()));
    let names: Vec<_> = names.collect();
    assert!(names.len() > 10, "{help}");
    names
}

#[cfg(unix)]
#[test]
fn the_commands_that_each_template_suggests_work() {
    let binaries = std::path::Path::new(env!("CARGO_BIN_EXE_algal")).parent().unwrap();
    for name in templates() {
        let sandbox = Sandbox::new();
        let printed = sandbox.run(&format!("algalc init --template {name}"), 0).stdout;
        let next = printed.split_once("Next:\n").unwrap().1;
        let mut shell = sandbox.spawner("/bin/sh");
        let ran = crate::sandbox::Ran::of(shell.env("PATH", binaries).args(["-ec", next]), 0);
        assert!(
            ran.stderr.contains("complete: ") && !ran.stderr.contains("warning"),
            "{name}: {}",
            ran.stderr
        );
        assert!(name != "hello" || ran.stdout.ends_with("We open at 9.\n"), "{}", ran.stdout);
        sandbox.run("algalc check --deny-warnings", 0);
        sandbox.run("algalc fmt --check", 0);
    }
}

#[test]
fn a_template_has_every_file_of_its_example() {
    for name in templates().iter().filter(|name| *name != "hello") {
        let sandbox = Sandbox::new();
        sandbox.run(&format!("algalc init --template {name}"), 0);
        let example = repository().join("examples").join(name);
        for file in files_under(&example) {
            let copy = sandbox.path("").join(file.strip_prefix(&example).unwrap());
            assert!(fs::read(copy).ok() == fs::read(&file).ok(), "{}", file.display());
        }
    }
}

#[test]
fn an_unknown_template_gets_the_list() {
    let sandbox = Sandbox::new();
    let said = sandbox.run("algalc init app --template suport", 2).stderr;
    assert!(said.contains(&templates().join(", ")) && said.contains("'support'"), "{said}");
    assert!(!sandbox.path("app").exists());
}

#[test]
fn it_writes_nothing_if_a_file_is_in_the_way() {
    let sandbox = with_files(&[("app/responses.json", "mine")]);
    assert!(sandbox.run("algalc init app", 2).stderr.contains("responses.json already exists"));
    assert_eq!(files_under(&sandbox.path("app")), [sandbox.path("app/responses.json")]);
    assert_eq!(sandbox.read("app/responses.json"), "mine");
}

#[test]
fn the_hooks_and_the_workflow_pass_a_new_project_and_fail_a_broken_one() {
    let sandbox = Sandbox::new();
    sandbox.run("algalc init", 0);
    sandbox.run("algalc check --baseline algal-baseline.json --update-baseline", 0);
    let files = [".pre-commit-hooks.yaml", "docs/github-actions.yml"];
    let yaml = files.map(|name| fs::read_to_string(repository().join(name)).unwrap()).concat();
    let commands = yaml
        .lines()
        .filter_map(|line| line.trim().strip_prefix("entry: ").or(line.trim().strip_prefix("- run: ")));
    let commands: Vec<_> = commands.collect();
    assert_eq!(commands.len(), 4);
    commands.iter().for_each(|command| _ = sandbox.run(command, 0));
    for command in commands {
        // Only a syntax error stops the formatter.
        sandbox.write("broken.algal", if command == "algalc fmt" { broken() + "@" } else { broken() });
        sandbox.run(command, 1);
    }
}
