//! A store of version 1, as the release left it in `released/store.json`.

use std::fs::File;
use std::time::{Duration, UNIX_EPOCH};

use super::*;
use crate::sandbox::{Ran, at, files_under};

fn fixture(part: &str) -> Vec<(String, Value)> {
    let rows = at(&json::parse(include_str!("released/store.json")).unwrap(), part);
    rows.as_list().unwrap().iter().map(|row| (text_at(row, "0"), at(row, "1"))).collect()
}

/// The project and its store, moved to a new folder together. Only the paths that `keep` accepts are there.
fn released(keep: impl Fn(&str) -> bool) -> Sandbox {
    let sandbox = Sandbox::new();
    for (second, (path, text)) in fixture("files").iter().filter(|(path, _)| keep(path)).enumerate() {
        sandbox.write(path, text.as_str().unwrap());
        let file = File::options().write(true).open(sandbox.path(path)).unwrap();
        file.set_modified(UNIX_EPOCH + Duration::from_secs(second as u64)).unwrap();
    }
    sandbox
}

fn status_after(sandbox: &Sandbox, line: &str) -> String {
    status(&sandbox.run(&format!("algal process {line}"), 0).json())
}

fn approve(sandbox: &Sandbox, name: &str) -> String {
    let pending = at(&sandbox.run("algal process pending", 0).json(), "pending");
    let question = pending.as_list().unwrap().iter().find(|it| text_at(it, "name") == name).unwrap();
    status_after(sandbox, &format!("approve {name} --proposal {}", text_at(question, "proposal")))
}

#[test]
fn every_command_says_what_it_said_and_the_old_files_are_set_aside() {
    let sandbox = released(|_| true);
    for (line, said) in fixture("said") {
        assert_eq!(sandbox.run(&format!("algal {line}"), 0).json(), said, "{line}");
    }
    for (name, report) in fixture("evidence") {
        sandbox.run(&format!("algal process export {name} --out evidence.json"), 0);
        assert_eq!(sandbox.run("algal process verify-evidence evidence.json", 0).json(), report, "{name}");
    }
    sandbox.run("algal compile greet.algal --out greet.json", 0);
    let again = sandbox.run("algal run greet.json --responses answers.json --cache-effects", 0).json();
    assert_eq!(at(&again, "effects.0.cached"), true.into());
    sandbox.run("algal store check", 0);

    // The release turns away from any other `contract` here.
    assert_eq!(sandbox.read(".algal/format.json"), r#"{"contract":"algal.store.v2"}"#);
    let is_moved = |path: &&str| !["format.json", ".gitignore"].contains(path);
    for (path, text) in fixture("files") {
        if let Some(path) = path.strip_prefix(".algal/").filter(is_moved) {
            assert_eq!(Value::from(sandbox.read(&format!(".algal/store-v1/{path}"))), text);
            assert!(!sandbox.path(".algal").join(path.split('/').next().unwrap()).exists());
        }
    }
}

#[test]
fn every_process_goes_on_and_no_write_is_repeated() {
    let sandbox = released(|_| true);
    let before = posts(&sandbox).len();
    assert_eq!([approve(&sandbox, "waiting"), approve(&sandbox, "worn-out")], ["complete", "complete"]);
    let pass = sandbox.run("algal process schedule", 0).json();
    assert_eq!(
        [0, 1].map(|it| text_at(&pass, &format!("processes.{it}.process.name"))),
        ["listener", "ready"]
    );
    assert_holds(&sandbox.run("algal process inspect listener --format text", 0).stdout, &["first"]);
    assert_eq!(status_after(&sandbox, r#"settle uncertain --done {"ok":true}"#), "complete");
    sandbox.refuses("algal process tick abandoned", "IO_FAILED", &["abandoned"]);
    sandbox.refuses(
        "algal process start finished notice.algal --arg topic=x",
        "IO_FAILED",
        &["never used twice"],
    );

    // With no journal, a recovery stops before each write.
    let intent = text_at(&sandbox.run("algal process inspect unjournaled", 0).json(), "digest");
    sandbox.refuses(
        &format!("algal process recover unjournaled --expected-intent {intent}"),
        "IO_FAILED",
        &["may already"],
    );
    assert_eq!(status_after(&sandbox, r#"settle unjournaled --done {"ok":true}"#), "complete");
    assert_eq!(posts(&sandbox)[before..], ["publish waiting", "publish worn-out", "draft ready"]);
    for name in ["worn-out", "uncertain", "unjournaled"] {
        sandbox.run(&format!("algal process verify {name}"), 0);
    }
}

#[test]
fn mail_keeps_its_order_its_keys_and_its_revocations() {
    let sandbox = released(|_| true);
    let listed = sandbox.run("algal mailbox list", 0).json();
    let handle = |mailbox: usize, end| text_at(&listed, &format!("mailboxes.{mailbox}.{end}"));
    sandbox.write("read.json", "\"read\"");
    sandbox.run(
        &format!("algal mailbox send {} read.json --idempotency-key sha256:{:064}", handle(1, "send"), 0),
        0,
    );
    sandbox.refuses(
        &format!("algal mailbox send {} read.json", handle(0, "send")),
        "CAPABILITY_DENIED",
        &["not active"],
    );
    let receive = format!("algal mailbox receive {}", handle(1, "receive"));
    for message in ["first", "second", "third"] {
        assert_eq!(text_at(&sandbox.run(&receive, 0).json(), "message"), message);
    }
    sandbox.refuses(&receive, "EFFECT_SUSPENDED", &[]);
}

#[test]
fn a_kill_or_a_full_disk_at_any_step_of_it_loses_nothing() {
    let (list, whole) = fixture("said").swap_remove(0);
    for (variable, code) in [("ALGAL_CRASH_AT", 137), ("ALGAL_DISK_FULL_AT", 2)] {
        let is_stopped = |step: &usize| {
            let sandbox = released(|_| true);
            let ended =
                sandbox.command("algal runs").env(variable, step.to_string()).output().unwrap().status;
            assert!(ended.success() || ended.code() == Some(code));
            assert_eq!(sandbox.run(&format!("algal {list}"), 0).json(), whole, "step {step}");
            sandbox.run("algal store check", 0);
            assert!(!sandbox.path(".algal/values").exists());
            !ended.success()
        };
        // After the first few, each step moves one more file.
        assert!((1..5).chain((5..).step_by(70)).take_while(is_stopped).count() >= 6);
    }
}

#[test]
fn commands_that_race_to_migrate_all_see_the_whole() {
    let (sandbox, (list, whole)) = (released(|_| true), fixture("said").swap_remove(0));
    let run = || assert_eq!(sandbox.run(&format!("algal {list}"), 0).json(), whole);
    std::thread::scope(|scope| (0..6).for_each(|_| _ = scope.spawn(run)));
}

#[test]
fn the_references_store_has_fewer_files_and_others_of_its_own() {
    let ours = ["format.json", ".gitignore", "notes.json", "/locks/", "/decisions/", "abandoned.json"];
    let sandbox = released(|path| !ours.iter().any(|part| path.contains(part)));
    for leftover in
        ["mailboxes/desk/.lock", "processes/listener/.owner.sqlite", ".process-creation/.owner.sqlite"]
    {
        sandbox.write(&format!(".algal/{leftover}"), "");
    }
    assert_eq!(sandbox.run("algal process list", 0).json(), fixture("said").swap_remove(0).1);
    assert_eq!(status_after(&sandbox, "tick listener"), "complete");
    assert_eq!(fs::read_dir(sandbox.path(".algal")).unwrap().count(), 4);
}

#[test]
fn a_damaged_file_is_reported_hides_nothing_else_and_frees_no_name() {
    let sandbox =
        released(|path| !path.contains("processes/finished/") && !path.ends_with("uncertain/head.json"));
    let head = &fixture("said").into_iter().find(|(line, _)| line == "process inspect listener").unwrap().1;
    sandbox.write(&format!(".algal/values/{}.json", &text_at(head, "digest")["sha256:".len()..]), b"\xff{");
    let found = sandbox.run("algal store check --format text", 1).stdout;
    assert_holds(&found, &["`uncertain` has lost its head", "process `listener`", &text_at(head, "digest")]);
    for name in ["finished", "uncertain", "listener"] {
        sandbox.refuses(
            &format!("algal process start {name} notice.algal --arg topic=x"),
            "IO_FAILED",
            &["never used twice"],
        );
    }
    assert_eq!(approve(&sandbox, "waiting"), "complete");
    sandbox.run("algal process abandon uncertain", 0);
    sandbox.run("algal process abandon listener", 0);
    sandbox.run("algal process prune --status abandoned", 0);
    sandbox.run("algal store check", 0);
}

#[test]
fn it_waits_for_an_older_version_that_is_at_work() {
    let sandbox = released(|_| true);
    let (held, before) =
        (File::open(sandbox.path(".algal/locks/process-waiting")).unwrap(), files_under(&sandbox.path("")));
    held.lock().unwrap();
    sandbox.refuses("algal process list", "IO_FAILED", &["an older version", "process-waiting"]);
    assert_eq!(
        (files_under(&sandbox.path("")), sandbox.read(".algal/format.json").contains("v1")),
        (before, true)
    );
    held.unlock().unwrap();
    sandbox.run("algal process list", 0);
}

#[test]
fn a_project_that_shares_the_folder_keeps_its_own_files() {
    let sandbox = released(|_| true);
    for entry in fs::read_dir(sandbox.path(".algal")).unwrap().flatten() {
        fs::rename(entry.path(), sandbox.path("").join(entry.file_name())).unwrap();
    }
    let own = ["runs/notes.json", "manifests/deploy.yaml", "processes/waiting/README.md"];
    own.iter().for_each(|path| sandbox.write(path, "{}"));
    assert_eq!(sandbox.run("algal process list --all --dir .", 0).json(), fixture("said").swap_remove(0).1);
    assert!(own.iter().all(|path| sandbox.path(path).exists()) && !sandbox.path("values").exists());
}

#[test]
fn a_file_too_large_to_be_the_stores_is_not_read() {
    let sandbox = released(|_| true);
    File::create(sandbox.path(".algal/slots/counter.json")).unwrap().set_len(1 << 36).unwrap();
    sandbox.refuses("algal slot get counter", "IO_FAILED", &["damaged", "the slot `counter`"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_read_only_store_is_read_and_a_write_names_the_cause() {
    use std::os::unix::fs::PermissionsExt;
    let (sandbox, (list, whole)) = (released(|_| true), fixture("said").swap_remove(0));
    let set_mode =
        |mode| fs::set_permissions(sandbox.path(".algal"), fs::Permissions::from_mode(mode)).unwrap();
    // Root would write whatever the mode.
    let is_root = rustix::process::geteuid().is_root();
    let setup = if is_root {
        r#"set -- setpriv --bounding-set=-dac_override --inh-caps=-dac_override "$@""#
    } else {
        ":"
    };
    let run =
        |line: &str, status| Ran::of(&mut sandbox.command_after(setup, &format!("algal {line}")), status);
    set_mode(0o555);
    assert_eq!(run(&list, 0).json(), whole);
    for line in
        ["process tick ready", "process abandon ready", "mailbox create new", "store put answers.json"]
    {
        assert_holds(&run(line, 2).stderr, &["cannot write to .algal", "version 1 that is read-only"]);
    }
    set_mode(0o755);
}
