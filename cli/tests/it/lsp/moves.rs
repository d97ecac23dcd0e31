//! Files and folders that move or go, and projects inside projects.

use std::collections::BTreeMap;
use std::fs;

use serde_json::{Value, json};

use super::client::Client;
use super::{HELPER, MAIN, PROJECT};

const FILE: &str = "main.algal";
const LIB: &str = "lib/helper.algal";

fn importing(path: &str) -> String {
    MAIN.replace("./lib/helper", path)
}

fn ends(client: &Client, old: &str, new: &str) -> Value {
    json!({ "files": [{ "oldUri": client.uri(old), "newUri": client.uri(new) }] })
}

/// Each file that the server would edit before a move, and its new text.
fn rewritten(client: &mut Client, old: &str, new: &str) -> BTreeMap<String, String> {
    let edit = client.request("workspace/willRenameFiles", ends(client, old, new));
    if edit.is_null() { BTreeMap::new() } else { client.changed(&edit) }
}

/// Moves as an editor does, with the server's edits.
fn relocate(client: &mut Client, old: &str, new: &str) {
    for (name, text) in rewritten(client, old, new) {
        client.sandbox.write(&name, text);
    }
    fs::rename(client.sandbox.path(old), client.sandbox.path(new)).unwrap();
    client.notify("workspace/didRenameFiles", ends(client, old, new));
}

fn delete(client: &mut Client, name: &str) {
    let path = client.sandbox.path(name);
    if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }.unwrap();
    client.notify("workspace/didDeleteFiles", json!({ "files": [{ "uri": client.uri(name) }] }));
}

#[test]
fn moving_a_file_or_a_folder_rewrites_imports() {
    let mut client = Client::start(PROJECT);
    for (old, new, import) in [
        (LIB, "new/greet.algal", "./new/greet"),
        ("lib", "parts", "./parts/helper"),
        (FILE, "app/main.algal", "../lib/helper"),
    ] {
        assert_eq!(rewritten(&mut client, old, new), [(FILE.into(), importing(import))].into());
    }
}

#[test]
fn a_move_in_an_inner_project_reaches_the_outer_one() {
    let inner = importing("./helper");
    let mut client =
        Client::start(&[(FILE, MAIN), (LIB, HELPER), ("lib/algal.toml", ""), ("lib/inner.algal", &inner)]);
    assert_eq!(rewritten(&mut client, "lib", "parts"), [(FILE.into(), importing("./parts/helper"))].into());
    assert_eq!(
        rewritten(&mut client, LIB, "lib/greet.algal"),
        [(FILE.into(), importing("./lib/greet")), ("lib/inner.algal".into(), importing("./greet"))].into()
    );
}

#[test]
fn a_rename_in_an_inner_project_reaches_the_outer_one() {
    let inner = importing("./helper");
    let mut client = Client::start(&[
        (FILE, MAIN),
        (LIB, HELPER),
        ("lib/algal.toml", ""),
        ("lib/inner.algal", &inner),
        // The outer project's search does not enter the inner one.
        (".gitignore", "/lib/\n"),
    ]);
    client.open(LIB);
    let edit = client.ask("rename", LIB, "(na|me: text", json!({ "newName": "who" }));
    assert_eq!(client.changed(&edit).into_keys().collect::<Vec<_>>(), [LIB, "lib/inner.algal", FILE]);
    let found =
        client.ask("references", LIB, "(na|me: text", json!({ "context": { "includeDeclaration": false } }));
    assert!(found.as_array().unwrap().iter().any(|one| client.show(one) == "main.algal:8 name"), "{found}");
}

#[test]
fn a_move_reaches_an_ignored_file_that_is_imported() {
    let (main, made) = (importing("./made/middle"), importing("../lib/helper"));
    let mut client = Client::start(&[
        (FILE, &main),
        ("made/middle.algal", &made),
        (LIB, HELPER),
        (".gitignore", "made/\n"),
    ]);
    let expected = [("made/middle.algal".into(), importing("../parts/helper"))];
    assert_eq!(rewritten(&mut client, "lib", "parts"), expected.into());
}

#[test]
fn a_move_reaches_a_project_that_is_wider_than_the_workspace() {
    let mut client = Client::spawn(&[(FILE, MAIN), (LIB, HELPER), ("algal.toml", "")]);
    client.initialize("lib", json!({}));
    assert_eq!(
        rewritten(&mut client, LIB, "lib/greet.algal"),
        [(FILE.into(), importing("./lib/greet"))].into()
    );
}

#[test]
fn an_import_that_leaves_its_project_is_an_error_until_it_comes_back() {
    let (main, helper) = ("shop/main.algal", "shop/lib/helper.algal");
    let mut client = Client::start(&[(main, MAIN), (helper, HELPER), ("shop/algal.toml", "")]);
    relocate(&mut client, helper, "helper.algal");
    assert_eq!(client.text(main), importing("../helper"));
    client.expect(main, &["import-path"]);
    relocate(&mut client, "helper.algal", helper);
    assert_eq!(client.text(main), MAIN);
    client.expect(main, &[]);
}

#[test]
fn a_file_that_enters_another_project_does_not_take_a_namesake_for_its_import() {
    let mut client = Client::start(&[
        ("a/algal.toml", ""),
        ("a/main.algal", MAIN),
        ("a/lib/helper.algal", HELPER),
        ("b/algal.toml", ""),
        ("b/lib/helper.algal", HELPER),
    ]);
    relocate(&mut client, "a/main.algal", "b/main.algal");
    assert_eq!(client.text("b/main.algal"), importing("../a/lib/helper"));
    client.expect("b/main.algal", &["import-path"]);
}

#[test]
fn what_an_edit_cannot_mend_is_shown_in_closed_files() {
    let main = importing("../lib/helper");
    let start = || Client::start(&[("app/main.algal", &main), (LIB, HELPER), ("algal.toml", "")]);
    for (old, new, code) in
        [(LIB, "lib/helper.old", "unreadable-file"), ("algal.toml", "app/algal.toml", "import-path")]
    {
        let mut client = start();
        relocate(&mut client, old, new);
        assert_eq!(client.text("app/main.algal"), main);
        client.expect("app/main.algal", &[code]);
    }
    let mut client = Client::start(&[("src/helper.algal", HELPER), ("algal.toml", "source_root = \"src\"")]);
    relocate(&mut client, "src", "source");
    client.expect("algal.toml", &["-"]);
    client.sandbox.write("algal.toml", "source_root = \"source\"");
    client.expect("algal.toml", &[]);
}

#[test]
fn a_deletion_is_shown_in_a_closed_importer_until_it_is_mended() {
    for name in [LIB, "lib"] {
        let mut client = Client::start(PROJECT);
        delete(&mut client, name);
        client.expect(FILE, &["unreadable-file"]);
        client.open(FILE);
        client.replace(FILE, "./lib/helper.algal", "nowhere");
        client.expect(FILE, &["import-path"]);
        client.close(FILE);
        client.expect(FILE, &["unreadable-file"]);
        client.sandbox.write(LIB, HELPER);
        client.expect(FILE, &[]);
    }
}

#[test]
fn a_deleted_importer_takes_its_problem_with_it() {
    let mut client = Client::start(PROJECT);
    fs::remove_file(client.sandbox.path(LIB)).unwrap();
    client.notify(
        "workspace/didChangeWatchedFiles",
        json!({ "changes": [{ "uri": client.uri(LIB), "type": 3 }] }),
    );
    client.expect(FILE, &["unreadable-file"]);
    delete(&mut client, FILE);
    client.expect(FILE, &[]);
}

#[test]
fn a_deleted_file_is_missed_once_its_buffer_closes() {
    let mut client = Client::start(PROJECT);
    client.open(LIB);
    client.expect(LIB, &[]);
    fs::remove_file(client.sandbox.path(LIB)).unwrap();
    client.close(LIB);
    client.expect(FILE, &["unreadable-file"]);
}
