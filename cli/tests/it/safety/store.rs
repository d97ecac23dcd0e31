//! The store is private, and its faults lose no receipt.

use std::os::unix::fs::PermissionsExt;

use algal_contract::value;

use super::*;
use crate::sandbox::{Ran, at, manifest};

fn mode(sandbox: &Sandbox, path: &str) -> u32 {
    fs::metadata(sandbox.path(path)).unwrap().permissions().mode() & 0o777
}

fn open_up(sandbox: &Sandbox, path: &str) {
    fs::set_permissions(sandbox.path(path), fs::Permissions::from_mode(0o755)).unwrap();
}

/// Not even root can write in a folder that is a file.
fn breaks(folder: &str) -> String {
    format!("rm -rf .algal/{folder}; touch .algal/{folder}; {PAID}")
}

/// Pays, and then fills a slot, with a failure edge that would pay again.
fn remembering() -> String {
    manifest(
        r#""cells": [{"id": "x", "kind": "const", "outputs": {"v": {"type": "json", "value": 1}}},
            {"id": "pay", "kind": "tool", "tool": "pay.v1"},
            {"id": "keep", "kind": "slot", "name": "paid", "mode": "write"},
            {"id": "again", "kind": "tool", "tool": "pay.v1"}],
        "edges": [{"from": {"cell": "x", "port": "v"}, "to": {"cell": "pay", "port": "id"}},
            {"from": {"cell": "pay", "port": "ok"}, "to": {"cell": "keep", "port": "data"}},
            {"from": {"cell": "keep", "port": "data"}, "to": {"cell": "again", "port": "id"}, "on": "fail"}]"#,
    )
}

fn paying(script: &str) -> Sandbox {
    let sandbox = project(&format!("return {PAY}"), script);
    configure(&sandbox, "inputs = { id = 'json' }\noutputs = { ok = 'json' }");
    sandbox.write("slot.json", remembering());
    sandbox
}

#[test]
fn one_that_cannot_be_written_is_found_before_the_first_effect() {
    for (folder, command) in [
        ("runs", "run main.algal --arg x=1 --write"),
        ("manifests", "call main.algal --arg x=1"),
        ("effects", "run main.algal --arg x=1 --cache-effects"),
        ("slots", "run slot.json"),
        ("runs", "process start a main.algal --arg x=1"),
        ("runs", "process start a main.algal --arg x=1 --no-journal"),
    ] {
        let sandbox = paying(PAID);
        sandbox.write(&format!(".algal/{folder}"), "");
        sandbox.refuses(&format!("algal {command}"), "IO_FAILED", &[&format!(".algal/{folder}")]);
        assert!(payments(&sandbox).is_empty(), "{command}");
    }
}

#[test]
fn one_that_fails_later_leaves_the_receipt_printed() {
    let on_stderr = |ran: &Ran| {
        json::parse(ran.stderr.lines().find(|line| line.starts_with("{\"args\"")).unwrap()).unwrap()
    };
    type Printed<'a> = &'a dyn Fn(&Ran) -> Value;
    let commands: [(&str, i32, Printed); 4] = [
        ("run main.algal --write", 1, &Ran::json),
        ("run main.algal --write --format text", 1, &on_stderr),
        ("call main.algal", 1, &|ran| at(&ran.json(), "receipt")),
        ("process start a main.algal --no-journal", 2, &on_stderr),
    ];
    for (command, status, receipt) in commands {
        let sandbox = paying(&breaks("runs"));
        let ran = sandbox.run(&format!("algal {command} --arg x=1"), status);
        assert!(ran.stderr.contains(".algal/runs"), "{}", ran.stderr);
        assert_eq!(at(&receipt(&ran), "effects.0.output"), value!({ "ok": true }));
        verifies(&sandbox, &receipt(&ran));
    }
    let sandbox = paying(PAID);
    verifies(&sandbox, &on_stderr(&Ran::of(&mut sandbox.command_after("exec > /dev/full", RUN), 2)));
}

#[test]
fn a_cell_that_cannot_write_ends_the_run_with_a_receipt() {
    let sandbox = paying(&breaks("slots"));
    let ran = sandbox.run("algal run slot.json", 1);
    assert_eq!((text_at(&ran.json(), "failure.code"), payments(&sandbox).len()), ("IO_FAILED".into(), 1));
    sandbox.write("run.json", ran.stdout);
    sandbox.run("algal verify run.json slot.json", 0);
}

#[test]
fn a_cache_that_fails_later_costs_no_answer() {
    let sandbox = project(
        &format!("let _paid = {PAY}\nlet said = generate \"Hi.\" using x\nreturn [said]"),
        &breaks("effects"),
    );
    sandbox.write("answers.json", r#"{"b2-said": "Hello"}"#);
    let ran = sandbox.run(&format!("{RUN} --responses answers.json --cache-effects"), 0);
    assert!(ran.stderr.contains("was not cached"), "{}", ran.stderr);
}

#[test]
fn it_is_closed_to_others_and_to_git_even_if_it_was_not() {
    let sandbox = paying(PAID);
    Ran::of(&mut sandbox.command_after("umask 0", "algal mailbox create desk"), 0);
    assert_eq!(
        (mode(&sandbox, ".algal"), mode(&sandbox, ".algal/mailboxes/desk/config.json")),
        (0o700, 0o600)
    );
    for reader in ["mailbox list", "process list", "runs", "slots"] {
        assert_eq!((mode(&sandbox, ".algal"), sandbox.read(".algal/.gitignore")), (0o700, "*\n".into()));
        open_up(&sandbox, ".algal");
        fs::remove_file(sandbox.path(".algal/.gitignore")).unwrap();
        sandbox.run(&format!("algal {reader}"), 0);
    }
    assert_eq!(mode(&sandbox, ".algal"), 0o700);
}

#[test]
fn a_folder_that_holds_other_files_keeps_its_mode_and_stays_in_git() {
    let sandbox = paying(PAID);
    open_up(&sandbox, "");
    sandbox.run("algal runs --dir .", 0);
    assert!(!sandbox.path("runs").exists());
    sandbox.write("manifests/deploy.yaml", "");
    sandbox.run("algal call main.algal --arg x=1 --dir .", 0);
    assert!(!sandbox.path("manifests/.gitignore").exists());
    assert_eq!((mode(&sandbox, ""), sandbox.path(".gitignore").exists()), (0o755, false));
    assert_eq!((mode(&sandbox, "runs"), sandbox.read("runs/.gitignore")), (0o700, "*\n".into()));
    assert_eq!(at(&sandbox.run("algal runs --dir .", 0).json(), "runs").as_list().unwrap().len(), 1);
}
