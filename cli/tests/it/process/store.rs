//! The store at rest: its layout, its version and damage to it.

use super::reference::{deliver, listener};
use super::*;
use crate::sandbox::files_under;

#[test]
fn the_layout_is_the_references() {
    let sandbox = Sandbox::new();
    let mailbox = listener(&sandbox, "notice", "desk", "");
    deliver(&sandbox, &mailbox);
    deliver(&sandbox, &mailbox);
    let head = text_at(&sandbox.run("algal process tick notice --journal", 0).json(), "digest");
    let (root, mut shapes) = (sandbox.path(".algal"), BTreeSet::new());
    for file in files_under(&root).iter().filter(|file| !file.starts_with(root.join("locks"))) {
        let text = fs::read_to_string(file).unwrap();
        assert_eq!(json::parse(&text).unwrap().canonical(), text);
        let path = file.strip_prefix(&root).unwrap().with_extension("");
        let parts = path.to_str().unwrap().split('/').map(|part| if part.len() == 64 { "HEX" } else { part });
        shapes.insert(parts.collect::<Vec<_>>().join("/"));
    }
    let expected = "capabilities/HEX format mailboxes/desk/config mailboxes/desk/consumed/HEX \
        mailboxes/desk/messages/HEX mailboxes/desk/pending/HEX manifests/HEX processes/notice/head \
        processes/notice/journals/HEX/entries/000000 processes/notice/journals/HEX/header processes/notice/notes \
        runs/HEX values/HEX";
    assert_eq!(Vec::from_iter(shapes).join(" "), expected);
    assert_eq!(
        sandbox.read(".algal/processes/notice/head.json"),
        format!(r#"{{"contract":"algal.process-head.v1","name":"notice","record":"{head}"}}"#)
    );
}

#[test]
fn a_store_with_only_the_references_files_is_continued() {
    let sandbox = Sandbox::new();
    let mailbox = listener(&sandbox, "notice", "desk", "");
    sandbox.run("algal process tick notice", 0);
    fs::remove_dir_all(sandbox.path(".algal/locks")).unwrap();
    for own in ["format.json", "processes/notice/notes.json"] {
        fs::remove_file(sandbox.path(".algal").join(own)).unwrap();
    }
    // What the reference leaves when it dies.
    sandbox.write(".algal/mailboxes/desk/.lock", "");
    deliver(&sandbox, &mailbox);
    assert_eq!(status(&sandbox.run("algal process tick notice", 0).json()), "complete");
    assert_eq!(sandbox.read(".algal/format.json"), r#"{"contract":"algal.store.v1"}"#);
}

#[test]
fn a_store_of_a_later_format_is_refused_and_untouched() {
    let sandbox = project(NOTICE);
    sandbox.write(".algal/format.json", r#"{"contract":"algal.store.v2"}"#);
    for line in
        [START, "algal process list", "algal process pending", "algal mailbox create desk", "algal runs"]
    {
        sandbox.refuses(line, "IO_FAILED", &["format.json", "algal.store.v2"]);
    }
    assert_eq!(fs::read_dir(sandbox.path(".algal")).unwrap().count(), 1);
}

#[test]
fn a_corrupt_object_is_named_and_moves_no_head() {
    let sandbox = project(NOTICE);
    let waiting = sandbox.run(START, 0).json();
    sandbox.run(&START.replace("notice", "other").replace("pier", "quay"), 0);
    let places = [("values", "digest"), ("values", "process.previous"), ("runs", "process.receipt")];
    for (shelf, member) in places.into_iter().chain([("manifests", "process.manifestDigest")]) {
        let file = format!(".algal/{shelf}/{}.json", &text_at(&waiting, member)["sha256:".len()..]);
        let sound = sandbox.read(&file);
        sandbox.write(&file, &sound[..sound.len() / 2]);
        sandbox.refuses(&answer("approve", &waiting), "DIGEST_MISMATCH", &[&file, "damaged"]);
        if member == "digest" {
            let pending = sandbox.run("algal process pending", 1);
            assert_holds(&pending.stderr, &[&file]);
            assert_eq!(text_at(&pending.json(), "pending.0.name"), "other");
        }
        sandbox.write(&file, sound);
        assert_eq!(inspect(&sandbox).get("digest"), waiting.get("digest"));
    }
    assert_eq!(status(&sandbox.run(&answer("deny", &waiting), 0).json()), "complete");
}

#[test]
fn an_empty_listing_says_when_there_is_no_store() {
    let sandbox = Sandbox::new();
    for command in ["pending", "list", "schedule"] {
        let said = sandbox.run(&format!("algal process {command} --dir typo --format text"), 0).stdout;
        assert_holds(&said, &["there is no store at typo"]);
    }
}
