//! `algalc init`, and the hooks and workflow that such a project would use.

use std::fs;

use super::*;
use crate::sandbox::{files_under, repository};

#[cfg(unix)]
#[test]
fn the_commands_that_it_suggests_work() {
    let sandbox = Sandbox::new();
    let printed = sandbox.run("algalc init", 0).stdout;
    let next = printed.split_once("Next:\n").unwrap().1;
    let binaries = std::path::Path::new(env!("CARGO_BIN_EXE_algal")).parent().unwrap();
    let ran =
        crate::sandbox::Ran::of(sandbox.spawner("/bin/sh").env("PATH", binaries).args(["-ec", next]), 0);
    assert_eq!(ran.stdout, "2 programs: ok\nWe open at 9.\n");
}

#[test]
fn it_writes_nothing_if_a_file_is_in_the_way() {
    let sandbox = project(&[("app/responses.json", "mine")]);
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
