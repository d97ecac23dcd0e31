//! Files and `algal.toml`, changing on disk.

use std::fs;

use serde_json::json;

use super::client::{Client, each};
use super::{HELPER, MAIN, PROJECT, echo};

const FILE: &str = "main.algal";
const LIB: &str = "lib/helper.algal";

#[test]
fn files_come_and_go_without_a_word_from_the_editor() {
    let mut client = Client::start(&[(FILE, MAIN)]);
    client.open(FILE);
    client.expect(FILE, &["unreadable-file"]);
    client.sandbox.write(LIB, HELPER);
    client.expect(FILE, &[]);
    fs::rename(client.sandbox.path("lib"), client.sandbox.path("moved")).unwrap();
    client.expect(FILE, &["unreadable-file"]);
    client.replace(FILE, "./lib", "./moved");
    client.expect(FILE, &[]);
    fs::remove_file(client.sandbox.path("moved/helper.algal")).unwrap();
    client.expect(FILE, &["unreadable-file"]);
}

#[test]
fn a_watching_editor_is_heard_at_once() {
    let watching = json!({ "workspace": { "didChangeWatchedFiles": { "dynamicRegistration": true } } });
    let mut client = Client::with(PROJECT, watching);
    let request = client.take(|message| message["method"] == "client/registerCapability");
    let watchers = &request["params"]["registrations"][0]["registerOptions"]["watchers"];
    assert_eq!(each(watchers, "/globPattern"), ["**/*.algal", "**/*.dl", "**/algal.toml"]);
    client.open(FILE);
    client.expect(FILE, &[]);
    client.sandbox.write(LIB, format!("\n\n{HELPER}"));
    client.notify(
        "workspace/didChangeWatchedFiles",
        json!({ "changes": [{ "uri": client.uri(LIB), "type": 2 }] }),
    );
    let found = client.ask("definition", FILE, "{ na|me: guest", json!({}));
    assert_eq!(client.show(&found[0]), "lib/helper.algal:4 name");
}

#[test]
fn settings_apply_as_they_are_saved() {
    let mut client =
        Client::start(&[(FILE, &echo("\"a\"")), (LIB, HELPER), ("trim.algal", &echo("trim(name)"))]);
    [FILE, LIB, "trim.algal"].into_iter().for_each(|name| client.open(name));
    assert_eq!(client.expect(FILE, &["unused-parameter"])[0]["severity"], 2);

    client.sandbox.write("algal.toml", "strict = true\n[lints]\nunused-parameter = \"allow\"\n");
    client.expect(FILE, &[]);
    client.expect("trim.algal", &["extension"]);

    client
        .sandbox
        .write("algal.toml", "[lints]\nunused-parameter = \"deny\"\n[ceilings]\nmax_agent_calls = 0\n");
    assert_eq!(client.expect(FILE, &["unused-parameter"])[0]["severity"], 1);
    client.expect(LIB, &["over-ceiling"]);
    client.expect("trim.algal", &[]);

    fs::remove_file(client.sandbox.path("algal.toml")).unwrap();
    client.expect(LIB, &[]);
}

#[test]
fn an_excluded_file_shows_errors_but_no_lints() {
    let lazy = HELPER.replace("  return", "  let spare = 1\n  return");
    let mut client = Client::start(&[(FILE, MAIN), (LIB, &lazy)]);
    client.open(FILE);
    client.expect(LIB, &["unused-binding"]);
    client.sandbox.write("algal.toml", "exclude = [\"lib\"]\n");
    client.expect(LIB, &[]);
    client.open(LIB);
    client.expect(LIB, &[]);
    client.replace(LIB, "using name", "using nmae");
    client.expect(LIB, &["unknown-name"]);
}

#[test]
fn a_mistake_in_the_settings_is_shown_and_stops_nothing() {
    let mut client = Client::start(&[(FILE, &echo("name")), ("algal.toml", "# é\nstrict = 3\n")]);
    client.open(FILE);
    let mistake = client.expect("algal.toml", &["-"]).remove(0);
    assert_eq!(mistake["message"], "`strict` must be `true` or `false`");
    assert_eq!(client.slice("algal.toml", &mistake["range"]), "3");
    client.replace(FILE, "return name", "return nmae");
    let found = client.expect(FILE, &["-", "unknown-name"]);
    assert_eq!(client.show(&found[0]["relatedInformation"][0]["location"]), "algal.toml:2 3");
    client.sandbox.write("algal.toml", "strict = false\n");
    client.expect("algal.toml", &[]);
    client.expect(FILE, &["unknown-name"]);
}

#[test]
fn the_source_root_is_the_setting_or_the_workspace_folder_or_the_files_own() {
    let main = "app/main.algal";
    let mut client = Client::start(&[(main, &MAIN.replace("./lib", "../lib")), (LIB, HELPER)]);
    client.open(main);
    client.expect(main, &[]);
    let folder = json!({ "uri": client.uri(""), "name": "root" });
    client.notify(
        "workspace/didChangeWorkspaceFolders",
        json!({ "event": { "added": [], "removed": [folder] } }),
    );
    client.expect(main, &["import-path"]);
    client.sandbox.write("algal.toml", "");
    client.expect(main, &[]);
    client.sandbox.write("algal.toml", "source_root = \"lib\"\n");
    let found = client.expect(main, &["-", "import-path"]);
    assert_eq!(found[0]["message"], "this file is outside the source root `lib`");
}

#[cfg(unix)]
#[test]
fn a_workspace_behind_a_link_keeps_its_spelling() {
    let mut client = Client::spawn(&[("real/main.algal", MAIN), ("real/lib/helper.algal", HELPER)]);
    std::os::unix::fs::symlink("real", client.sandbox.path("link")).unwrap();
    client.initialize("link", json!({}));
    client.open("link/main.algal");
    let found = client.ask("definition", "link/main.algal", "{ na|me: guest", json!({}));
    assert_eq!(client.show(&found[0]), "link/lib/helper.algal:2 name");
}

/// Runs `algalc bounds` on a file as a lens does, and gives the arguments.
fn bounds(client: &mut Client, name: &str) -> Vec<String> {
    let arguments = each(&client.request("algal/arguments", json!({ "uri": client.uri(name) })), "");
    let output = client.sandbox.command("algalc bounds").args(&arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    arguments
}

#[test]
fn a_command_gets_the_source_root_of_the_editor() {
    let main = "app/main.algal";
    let mut client = Client::start(&[(main, &MAIN.replace("./lib", "../lib")), (LIB, HELPER)]);
    assert_eq!(bounds(&mut client, main)[1], "--source-root");
    client.sandbox.write("algal.toml", "");
    assert_eq!(bounds(&mut client, main).len(), 1);
    let reply = client.exchange("algal/arguments", json!({ "uri": "untitled:1" }));
    assert_eq!(reply["error"]["message"], "save this file to disk first");
}

#[cfg(unix)]
#[test]
fn a_command_reads_a_file_that_was_opened_through_a_link() {
    let mut client = Client::start(&[("app/main.algal", &MAIN.replace("./lib", "../lib")), (LIB, HELPER)]);
    std::os::unix::fs::symlink("app", client.sandbox.path("link")).unwrap();
    assert!(bounds(&mut client, "link/main.algal")[0].ends_with("app/main.algal"));
}

#[test]
fn a_command_finds_the_imports_of_a_library_program() {
    let mut client = Client::start(&[(FILE, "import vote from \"std/judge/majority_vote.algal\"\n")]);
    let links = client.ask("documentLink", FILE, "", json!({}));
    assert!(bounds(&mut client, &each(&links, "/target")[0])[2].ends_with("std"));
}

#[test]
fn completion_keeps_to_the_dialect_of_the_project() {
    for strict in [false, true] {
        let mut client =
            Client::start(&[(FILE, &echo("name")), ("algal.toml", &format!("strict = {strict}"))]);
        client.open(FILE);
        let labels = each(&client.ask("completion", FILE, "return |name", json!({})), "/label");
        let offers = |word: &str| labels.iter().any(|label| label == word);
        assert_eq!([offers("generate"), offers("try"), offers("trim")], [true, !strict, !strict]);
    }
}
