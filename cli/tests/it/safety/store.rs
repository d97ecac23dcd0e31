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

/// Has the disk fill up once the store has been tried, which is two steps, and after so many `commits` more.
fn filling(sandbox: &Sandbox, line: &str, commits: u32, status: i32) -> Ran {
    sandbox.store().check_writable().unwrap();
    Ran::of(sandbox.command(line).env("ALGAL_DISK_FULL_AT", (3 + 2 * commits).to_string()), status)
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
    for command in [
        "run main.algal --arg x=1 --write",
        "call main.algal --arg x=1",
        "run main.algal --arg x=1 --cache-effects",
        "run slot.json",
        "process start a main.algal --arg x=1",
    ] {
        let sandbox = paying(PAID);
        sandbox.store().check_writable().unwrap();
        let refused = Ran::of(sandbox.command(&format!("algal {command}")).env("ALGAL_DISK_FULL_AT", "1"), 2);
        assert!(refused.stderr.contains("cannot write to .algal/sqlite/store.db"), "{}", refused.stderr);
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
        ("process start a main.algal", 2, &on_stderr),
    ];
    for (command, status, receipt) in commands {
        let sandbox = paying(PAID);
        let ran = filling(
            &sandbox,
            &format!("algal {command} --arg x=1"),
            command.starts_with("process").into(),
            status,
        );
        assert!(ran.stderr.contains(".algal/sqlite/store.db"), "{}", ran.stderr);
        assert_eq!(at(&receipt(&ran), "effects.0.output"), value!({ "ok": true }));
        verifies(&sandbox, &receipt(&ran));
    }
    let sandbox = paying(PAID);
    verifies(&sandbox, &on_stderr(&Ran::of(&mut sandbox.command_after("exec > /dev/full", RUN), 2)));
}

#[test]
fn a_cell_that_cannot_write_ends_the_run_with_a_receipt() {
    let sandbox = paying(PAID);
    let ran = filling(&sandbox, "algal run slot.json", 0, 1);
    assert_eq!((text_at(&ran.json(), "failure.code"), payments(&sandbox).len()), ("IO_FAILED".into(), 1));
    sandbox.write("run.json", ran.stdout);
    sandbox.run("algal verify run.json slot.json", 0);
}

#[test]
fn a_cache_that_fails_later_costs_no_answer() {
    let sandbox =
        project(&format!("let _paid = {PAY}\nlet said = generate \"Hi.\" using x\nreturn [said]"), PAID);
    sandbox.write("answers.json", r#"{"b2-said": "Hello"}"#);
    let ran = filling(&sandbox, &format!("{RUN} --responses answers.json --cache-effects"), 0, 0);
    assert!(ran.stderr.contains("was not cached"), "{}", ran.stderr);
}

#[test]
fn it_is_closed_to_others_and_to_git_even_if_it_was_not() {
    let sandbox = paying(PAID);
    Ran::of(&mut sandbox.command_after("umask 0", "algal mailbox create desk"), 0);
    assert_eq!((mode(&sandbox, ".algal"), mode(&sandbox, ".algal/sqlite/store.db")), (0o700, 0o600));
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
    assert!(!sandbox.path("sqlite").exists());
    sandbox.write("manifests/deploy.yaml", "");
    sandbox.run("algal call main.algal --arg x=1 --dir .", 0);
    assert!(!sandbox.path("manifests/.gitignore").exists());
    assert_eq!((mode(&sandbox, ""), sandbox.path(".gitignore").exists()), (0o755, false));
    assert_eq!((mode(&sandbox, "sqlite"), sandbox.read("sqlite/.gitignore")), (0o700, "*\n".into()));
    assert_eq!(at(&sandbox.run("algal runs --dir .", 0).json(), "runs").as_list().unwrap().len(), 1);
}
