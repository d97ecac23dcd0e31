//! Files of declarations, and those that import from them.

use serde_json::json;

use super::client::{Client, each};

const TYPES: &str = r#"union Action { reply { body: text }, escalate }

fn summary(action: Action) -> text { action?.body ?? "none" }

test "sums up" { expect summary({ kind: "escalate" }) == "none" }
"#;

const MAIN: &str = r#"import { Action, summary } from "./types.algal"

program main(action: Action) -> text {
  budget { max_agent_calls: 0 }

  return match action { reply => action.body, escalate => summary(action) }
}
"#;

const PROJECT: &[(&str, &str)] = &[("main.algal", MAIN), ("types.algal", TYPES)];

#[test]
fn an_edit_to_declarations_reaches_their_importers() {
    let mut client = Client::start(PROJECT);
    client.open("main.algal");
    client.open("types.algal");
    client.replace("types.algal", ", escalate }", ", escalate, close }");
    client.expect("main.algal", &["missing-arm"]);
    client.replace("types.algal", "?? \"none\"", "?? nope");
    client.expect("types.algal", &["unknown-name"]);
    client.replace("types.algal", "?? nope", "?? \"none\"");
    client.expect("types.algal", &[]);
    client.close("types.algal");
    client.expect("main.algal", &[]);
}

#[test]
fn an_unused_function_is_dimmed() {
    let mut client = Client::start(PROJECT);
    client.open("main.algal");
    client.replace("main.algal", "program main", "fn spare() -> number { 1 }\nprogram main");
    assert_eq!(client.expect("main.algal", &["unused-function"])[0]["tags"], json!([1]));
}

#[test]
fn a_file_with_no_program_has_test_lenses_and_symbols() {
    let mut client = Client::start(PROJECT);
    client.open("types.algal");
    let lenses = client.ask("codeLens", "types.algal", "", json!({}));
    assert_eq!(each(&lenses, "/command/arguments/1"), ["sums up"]);
    let symbols = client.request("workspace/symbol", json!({ "query": "escalate" }));
    assert_eq!(symbols[0]["kind"], 22);
}

#[test]
fn a_rename_reaches_importers_that_are_closed() {
    let mut client = Client::start(PROJECT);
    client.open("types.algal");
    for (marked, old, new) in [("union Act|ion", "Action", "Step"), (", esc|alate", "escalate", "pass")] {
        let edit = client.ask("rename", "types.algal", marked, json!({ "newName": new }));
        let changed = client.changed(&edit);
        assert_eq!(changed["main.algal"], MAIN.replace(old, new));
        assert_eq!(changed["types.algal"], TYPES.replace(old, new));
    }
}

#[test]
fn a_missing_import_is_found_in_a_closed_file() {
    let (_, rest) = MAIN.split_once("\n\n").unwrap();
    let mut client = Client::start(&[("main.algal", rest), ("types.algal", TYPES)]);
    client.open("main.algal");
    for marked in ["action: Act|ion", "summ|ary(action"] {
        let place = client.position("main.algal", marked);
        let more = json!({ "range": { "start": place, "end": place }, "context": { "diagnostics": [] } });
        let fixes = client.ask("codeAction", "main.algal", "", more);
        let fixed = client.changed(&fixes[0]["edit"]).remove("main.algal").unwrap();
        client.replace("main.algal", &client.text("main.algal"), &fixed);
    }
    assert_eq!(client.text("main.algal"), MAIN);
}

#[test]
fn a_moved_file_of_declarations_keeps_its_importers() {
    let mut client = Client::start(PROJECT);
    let files = json!([{ "oldUri": client.uri("types.algal"), "newUri": client.uri("lib/shared.algal") }]);
    let edit = client.request("workspace/willRenameFiles", json!({ "files": files }));
    assert_eq!(client.changed(&edit)["main.algal"], MAIN.replace("./types", "./lib/shared"));
}

#[test]
fn an_excluded_import_shows_no_type_error_that_is_only_a_lint() {
    let helper = "record R { a: text }\nprogram helper(r: R, c: boolean) -> json {\n  budget { max_agent_calls: 0 }\n  \
                  let picked = if c { r } else { r }\n  return [picked.b]\n}\n";
    let main = "import helper from \"./helper.algal\"\nprogram main() -> json { budget { max_agent_calls: 0 } return 1 }";
    for (options, codes) in
        [("", &["-", "unused-import"][..]), ("exclude = [\"helper.algal\"]", &["unused-import"])]
    {
        let mut client =
            Client::start(&[("algal.toml", options), ("main.algal", main), ("helper.algal", helper)]);
        client.open("main.algal");
        assert_eq!(client.expect("main.algal", codes).len(), codes.len());
    }
}
