//! The store at rest and in use: its version, damage to it, and checking, copying and shrinking it.

use super::reference::{deliver, listener};
use super::*;
use crate::sandbox::{at, files_under};

const DATABASE: &str = ".algal/sqlite/store.db";

fn start(sandbox: &Sandbox, name: &str) -> Value {
    sandbox.run(&START.replace("start notice", &format!("start {name}")).replace("pier", name), 0).json()
}

fn finish(sandbox: &Sandbox, name: &str) {
    sandbox.run(&answer("approve", &start(sandbox, name)).replace("notice", name), 0);
}

fn names(listed: &Value, member: &str, path: &str) -> Vec<String> {
    at(listed, member).as_list().unwrap().iter().map(|it| text_at(it, path)).collect()
}

#[test]
fn at_rest_it_is_one_database() {
    let sandbox = project(NOTICE);
    finish(&sandbox, "notice");
    deliver(&sandbox, &listener(&sandbox, "listener", "desk", ""));
    assert_eq!(
        files_under(&sandbox.path(".algal")),
        [".algal/format.json", DATABASE].map(|it| sandbox.path(it))
    );
    let setting = |name: &str| {
        sandbox.store().read(|tx| tx.cell::<String>(&format!("SELECT '' || {name} FROM pragma_{name}"), []))
    };
    assert_eq!(["journal_mode", "synchronous"].map(|name| setting(name).unwrap().unwrap()), ["wal", "2"]);
}

#[test]
fn a_store_of_a_later_format_is_refused_and_untouched() {
    let sandbox = project(NOTICE);
    sandbox.write(".algal/format.json", r#"{"contract":"algal.store.v3"}"#);
    for line in [
        START,
        "algal process list",
        "algal process pending",
        "algal mailbox create desk",
        "algal runs",
        "algal worker",
    ] {
        sandbox.refuses(line, "IO_FAILED", &["format.json", "algal.store.v3"]);
    }
    assert_eq!(fs::read_dir(sandbox.path(".algal")).unwrap().count(), 1);
}

#[test]
fn a_corrupt_object_is_named_and_moves_no_head() {
    let sandbox = project(NOTICE);
    let waiting = sandbox.run(START, 0).json();
    start(&sandbox, "other");
    for member in ["digest", "process.previous", "process.receipt", "process.manifestDigest"] {
        let digest = text_at(&waiting, member);
        sandbox.alter(&format!("UPDATE objects SET body = 'x' || body WHERE digest = '{digest}'"));
        sandbox.refuses(&answer("approve", &waiting), "DIGEST_MISMATCH", &[DATABASE, &digest, "damaged"]);
        assert_holds(&sandbox.run("algal store check", 1).stdout, &[&digest]);
        if member == "digest" {
            let pending = sandbox.run("algal process pending", 1);
            assert_holds(&pending.stderr, &["`notice`", &digest]);
            assert_eq!(text_at(&pending.json(), "pending.0.name"), "other");
        }
        sandbox.alter(&format!("UPDATE objects SET body = substr(body, 2) WHERE digest = '{digest}'"));
        assert_eq!(inspect(&sandbox).get("digest"), waiting.get("digest"));
    }
    assert_eq!(status(&sandbox.run(&answer("deny", &waiting), 0).json()), "complete");
}

#[test]
fn no_damage_lets_a_name_start_again() {
    fn edit(sandbox: &Sandbox, change: fn(&mut Vec<u8>)) {
        let mut bytes = fs::read(sandbox.path(DATABASE)).unwrap();
        change(&mut bytes);
        sandbox.write(DATABASE, bytes);
    }
    let damages: [fn(&Sandbox); 8] = [
        |it| fs::remove_file(it.path(DATABASE)).unwrap(),
        |it| fs::remove_dir_all(it.path(".algal/sqlite")).unwrap(),
        |it| edit(it, Vec::clear),
        |it| edit(it, |bytes| bytes.truncate(10_000)),
        |it| edit(it, |bytes| bytes.fill(0)),
        |it| edit(it, |bytes| bytes[12_288..].fill(7)),
        |it| it.alter("DELETE FROM processes"),
        |it| it.alter("DELETE FROM names"),
    ];
    for (number, damage) in damages.into_iter().enumerate() {
        let sandbox = project(NOTICE);
        sandbox.run(START, 0);
        damage(&sandbox);
        assert_holds(&sandbox.run("algal store check --format text", 1).stdout, &[DATABASE, "damaged"]);
        sandbox.refuses(START, "IO_FAILED", &[]);
        assert_eq!(posts(&sandbox).len(), 1, "damage {number}");
    }
}

#[test]
fn a_journal_that_has_lost_a_call_repeats_no_write() {
    for damage in [
        "DELETE FROM journal_entries WHERE ordinal = 1",
        "UPDATE journal_entries SET body = '{'",
        "DELETE FROM journals",
    ] {
        let sandbox = project(NOTICE);
        tool_then(&sandbox, KILL);
        killed(&sandbox, START);
        tool_then(&sandbox, "");
        sandbox.alter(damage);
        assert_holds(&sandbox.run("algal store check", 1).stdout, &["journal", "`notice`"]);
        // Nobody has been shown which call that would be.
        sandbox.refuses("algal process settle notice --not-done", "IO_FAILED", &["may already have made"]);
        sandbox.refuses(&recover(&inspect(&sandbox)), "IO_FAILED", &["may have taken effect"]);
        assert_eq!(posts(&sandbox).len(), 1);
    }
}

#[test]
fn pruning_takes_only_what_has_ended_and_keeps_the_name() {
    let sandbox = project(NOTICE);
    ["done", "old"].iter().for_each(|name| finish(&sandbox, name));
    ["retired", "waiting"].iter().for_each(|name| _ = start(&sandbox, name));
    sandbox.run("algal process abandon retired", 0);
    tool_then(&sandbox, KILL);
    killed(&sandbox, START);
    sandbox.write("value.json", "7");
    let kept = text_at(&sandbox.run("algal store put value.json", 0).json(), "ref");
    sandbox.alter("UPDATE processes SET since = since - 40 * 86400000 WHERE name != 'done'");

    let prune = |flags: &str| {
        names(&sandbox.run(&format!("algal process prune {flags}"), 0).json(), "pruned", "name")
    };
    let listed = || names(&sandbox.run("algal process list --all", 0).json(), "processes", "process.name");
    sandbox.refuses("algal process prune", "PARSE_FAILED", &["--older-than"]);
    sandbox.refuses("algal process prune --status suspended", "PARSE_FAILED", &["--status"]);
    assert_eq!((prune("--dry-run"), listed().len()), (vec!["done".into(), "old".into()], 5));
    assert_eq!(prune("--older-than 30d"), ["old"]);
    assert_eq!(prune("--status complete,failed,abandoned"), ["done", "retired"]);
    assert_eq!(listed(), ["notice", "waiting"]);
    sandbox.refuses(&START.replace("notice", "old"), "IO_FAILED", &["pruned", "never used twice"]);
    sandbox.refuses("algal process inspect old", "STORE_MISS", &["pruned"]);

    sandbox.run("algal store gc --cache", 0);
    assert_eq!(names(&sandbox.run("algal runs", 0).json(), "runs", "outcome"), ["suspended"]);
    for line in
        ["store check", "process verify waiting", "process journal notice", &format!("store get {kept}")]
    {
        sandbox.run(&format!("algal {line}"), 0);
    }
}

#[test]
fn pruning_gives_the_space_back_and_leaves_what_another_shares() {
    let sandbox = project(&crate::sandbox::pure("(note: text) -> text", "note"));
    let size = || fs::metadata(sandbox.path(DATABASE)).unwrap().len();
    for name in ["a", "b", "c", "d"] {
        let text = if name == "d" { "c" } else { name }.repeat(60_000);
        sandbox.run(&format!("algal process start {name} main.algal --arg note={text}"), 0);
    }
    sandbox.run("algal process abandon d", 0);
    let before = size();
    let freed =
        at(&sandbox.run("algal process prune --status complete", 0).json(), "bytes").as_u64().unwrap();
    assert!(freed > before / 2 && size() == before - freed, "{before} {freed}");
    sandbox.run("algal process verify d", 0);
}

#[test]
fn a_backup_is_a_private_store_that_can_go_on() {
    use std::os::unix::fs::PermissionsExt;
    let sandbox = project(NOTICE);
    sandbox.refuses("algal store backup copy", "STORE_MISS", &["no store at .algal"]);
    let waiting = sandbox.run(START, 0).json();
    sandbox.run("algal store backup copy", 0);
    sandbox.refuses("algal store backup copy", "IO_FAILED", &["new folder"]);
    let mode = |path| fs::metadata(sandbox.path(path)).unwrap().permissions().mode() & 0o777;
    assert_eq!([mode("copy"), mode("copy/sqlite/store.db")], [0o700, 0o600]);
    fs::remove_dir_all(sandbox.path(".algal")).unwrap();
    sandbox.run("algal store check --dir copy", 0);
    assert_eq!(status(&sandbox.run(&(answer("approve", &waiting) + " --dir copy"), 0).json()), "complete");
}

#[test]
fn questions_come_a_page_at_a_time() {
    let sandbox = project(NOTICE);
    ["a", "b", "c"].iter().for_each(|name| _ = start(&sandbox, name));
    let page = |flags: &str| sandbox.run(&format!("algal process pending {flags}"), 0);
    let first = page("--limit 2");
    assert_eq!(
        (names(&first.json(), "pending", "name"), text_at(&first.json(), "next")),
        (vec!["a".into(), "b".into()], "b".into())
    );
    assert_holds(&first.stderr, &["--after b"]);
    let last = page("--limit 1 --after b").json();
    assert_eq!((names(&last, "pending", "name"), last.get("next")), (vec!["c".into()], None));
}

#[test]
fn an_empty_listing_says_when_there_is_no_store() {
    let sandbox = Sandbox::new();
    for command in ["pending", "list", "schedule", "prune --dry-run"] {
        let said = sandbox.run(&format!("algal process {command} --dir typo --format text"), 0).stdout;
        assert_holds(&said, &["there is no store at typo"]);
    }
    sandbox.refuses("algal store check --dir typo", "STORE_MISS", &["no store at typo"]);
    sandbox.run("algal store gc --dir typo", 0);
    assert!(!sandbox.path("typo").exists());
}

#[test]
fn damage_never_has_a_waiting_process_pruned_or_collected() {
    for damage in ["UPDATE processes SET status = 'complete'", "DELETE FROM holds"] {
        let sandbox = project(NOTICE);
        start(&sandbox, "notice");
        sandbox.alter(damage);
        sandbox.run("algal process prune --status complete", 0);
        sandbox.run("algal store gc", 0);
        sandbox.run("algal process verify notice", 0);
    }
}

#[test]
fn naming_the_project_gets_past_damaged_notes() {
    let sandbox = project(NOTICE);
    let approve = answer("approve", &start(&sandbox, "notice"));
    sandbox.alter("UPDATE objects SET body = '{' WHERE digest = (SELECT notes FROM processes)");
    sandbox.refuses(&approve, "DIGEST_MISMATCH", &["damaged"]);
    assert_eq!(status(&sandbox.run(&format!("{approve} --project ."), 0).json()), "complete");
}
