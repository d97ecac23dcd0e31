//! Each request, once. What the features know is tested in `algal-ide`.

use std::fs;

use serde_json::{Value, json};

use super::client::{Client, each};
use super::{HELPER, MAIN, PROJECT, echo};

const FILE: &str = "main.algal";
const LIB: &str = "lib/helper.algal";

fn editor(capabilities: Value) -> Client {
    let mut client = Client::with(PROJECT, capabilities);
    client.open(FILE);
    client
}

fn plain() -> Client {
    editor(json!({}))
}

#[test]
fn a_diagram_follows_the_unsaved_buffer() {
    let mut client = plain();
    let params = json!({ "uri": client.uri(FILE) });
    assert!(client.request("algal/diagram", params.clone())["svg"].as_str().unwrap().contains("data-span="));
    client.replace(FILE, "return", "return +");
    assert!(client.exchange("algal/diagram", params)["error"]["message"].is_string());
}

#[test]
fn the_revision_changes_with_an_import_or_a_receipt_on_disk() {
    let mut client = plain();
    let files = json!({ "source": client.uri(FILE), "receipt": client.uri("run.json") });
    let mut seen = vec![client.request("algal/revision", files.clone())];
    client.sandbox.write("other.algal", HELPER);
    assert_eq!(client.request("algal/revision", files.clone()), seen[0]);
    let mut change = |client: &mut Client, name: &str, text: &str| {
        client.sandbox.write(name, text);
        let revision = client.request("algal/revision", files.clone());
        assert!(!seen.contains(&revision), "{name}");
        seen.push(revision);
    };
    change(&mut client, LIB, &format!("\n{HELPER}"));
    change(&mut client, "run.json", "{}");
    client.close(FILE);
    change(&mut client, FILE, &format!("\n{MAIN}"));
    change(&mut client, LIB, "");
}

/// The text under the range of each item.
fn covered(client: &Client, items: &Value) -> Vec<String> {
    items.as_array().unwrap().iter().map(|item| client.slice(FILE, &item["range"])).collect()
}

fn actions(client: &mut Client, piece: &str, only: &str) -> Value {
    let range =
        json!({ "start": client.position(FILE, piece), "end": client.position(FILE, &format!("{piece}|")) });
    client.ask(
        "codeAction",
        FILE,
        "",
        json!({ "range": range, "context": { "diagnostics": [], "only": [only] } }),
    )
}

#[test]
fn hover() {
    let mut client = plain();
    let hover = client.ask("hover", FILE, "call hel|per", json!({}));
    assert!(hover["contents"]["value"].as_str().unwrap().contains("Greets someone."), "{hover}");
    assert_eq!(client.slice(FILE, &hover["range"]), "helper");
}

#[test]
fn completion_replaces_the_word_being_typed() {
    let mut client = plain();
    client.replace(FILE, "guest.name", "guest.se");
    let items = client.ask("completion", FILE, "guest.se|", json!({}));
    let seats = items.as_array().unwrap().iter().find(|item| item["label"] == "seats").unwrap();
    assert_eq!(client.applied(FILE, &json!([seats["textEdit"]])), MAIN.replace("guest.name", "guest.seats"));
    assert!(each(&items, "/sortText").is_sorted());
}

#[test]
fn snippets_are_for_editors_that_have_them() {
    for snippets in [false, true] {
        let mut client = editor(
            json!({ "textDocument": { "completion": { "completionItem": { "snippetSupport": snippets } } } }),
        );
        let items = client.ask("completion", FILE, "{ name: |guest", json!({}));
        assert_eq!(each(&items, "/textEdit/newText").iter().any(|text| text.contains('$')), snippets);
    }
}

#[test]
fn a_new_file_can_be_imported_at_once() {
    let mut client = plain();
    let offered =
        |client: &mut Client| each(&client.ask("completion", FILE, "./lib/|", json!({})), "/label").join(" ");
    assert!(!offered(&mut client).contains("fresh.algal"));
    client.sandbox.write("lib/fresh.algal", HELPER);
    assert!(offered(&mut client).contains("fresh.algal"));
}

#[test]
fn signature_help() {
    let help = plain().ask("signatureHelp", FILE, "using { name: |guest", json!({}));
    assert_eq!(each(&help["signatures"][0]["parameters"], "/label"), ["name: text"]);
    assert_eq!(help["activeParameter"], 0);
}

#[test]
fn definition_and_type_definition() {
    let mut client = editor(json!({ "textDocument": { "definition": { "linkSupport": true } } }));
    let link = client.ask("definition", FILE, "call hel|per", json!({}))[0].take();
    assert_eq!(client.slice(FILE, &link["originSelectionRange"]), "helper");
    let target = json!({ "uri": link["targetUri"], "range": link["targetSelectionRange"] });
    assert_eq!(client.show(&target), "lib/helper.algal:2 helper");
    let found = client.ask("typeDefinition", FILE, "gu|est.name", json!({}));
    assert_eq!(client.show(&found[0]), "main.algal:3 Guest");
}

#[test]
fn a_library_program_opens_as_a_read_only_file() {
    let mut client = plain();
    client.replace(FILE, "./lib/helper.algal", "std/text/first_words.algal");
    let found = client.ask("definition", FILE, "call hel|per", json!({}))[0].take();
    let copy = client.name(found["uri"].as_str().unwrap());
    assert!(copy.starts_with(".cache/algal/"), "{copy}");
    assert_eq!(client.slice(&copy, &found["range"]), "first_words");
    assert!(fs::metadata(client.sandbox.path(&copy)).unwrap().permissions().readonly());
    client.open(&copy);
    assert!(client.ask("hover", &copy, "first_words(con|tent", json!({})).is_object());
    let rename = client.at(&copy, "first_words(con|tent", json!({ "newName": "words" }));
    assert_eq!(client.exchange("textDocument/rename", rename)["error"]["code"], -32803);
}

#[test]
fn references_reach_closed_importers() {
    let mut client = Client::start(PROJECT);
    client.open(LIB);
    let found =
        client.ask("references", LIB, "using na|me", json!({ "context": { "includeDeclaration": false } }));
    let mut found: Vec<_> = found.as_array().unwrap().iter().map(|location| client.show(location)).collect();
    found.sort();
    assert_eq!(found, ["lib/helper.algal:5 name", "main.algal:8 name"]);
}

#[test]
fn highlights() {
    let mut client = plain();
    let found = client.ask("documentHighlight", FILE, "Gu|est", json!({}));
    assert_eq!(covered(&client, &found), ["Guest", "Guest"]);
    assert_eq!([&found[0]["kind"], &found[1]["kind"]], [3, 2]);
}

#[test]
fn rename_crosses_files_or_is_refused() {
    let mut client = plain();
    let range = client.ask("prepareRename", FILE, "{ na|me: guest", json!({}));
    assert_eq!(client.slice(FILE, &range), "name");
    let edit = client.ask("rename", FILE, "{ na|me: guest", json!({ "newName": "who" }));
    let changed = client.changed(&edit);
    assert_eq!(changed[FILE], MAIN.replace("{ name: guest", "{ who: guest"));
    assert_eq!(changed[LIB], HELPER.replace("name", "who"));

    let clash = client.at(FILE, "let gree|ting", json!({ "newName": "guest" }));
    let error = client.exchange("textDocument/rename", clash)["error"].take();
    assert!(error["code"] == -32803 && error["message"].as_str().unwrap().contains("`guest`"), "{error}");
}

#[test]
fn edits_carry_versions_if_the_editor_takes_them() {
    let mut client = editor(json!({ "workspace": { "workspaceEdit": { "documentChanges": true } } }));
    let edit = client.ask("rename", FILE, "{ na|me: guest", json!({ "newName": "who" }));
    let files: Vec<_> =
        edit["documentChanges"].as_array().unwrap().iter().map(|file| &file["textDocument"]).collect();
    assert!(files.contains(&&json!({ "uri": client.uri(FILE), "version": 1 })), "{edit}");
    assert!(files.contains(&&json!({ "uri": client.uri(LIB), "version": null })), "{edit}");
}

#[test]
fn quick_fixes() {
    let mut client = plain();
    client.replace(FILE, "trim(greeting)", "trim(greetign)");
    let fixes = actions(&mut client, "greetign", "quickfix");
    assert_eq!(each(&fixes, "/diagnostics/0/code"), ["unknown-name"]);
    assert_eq!(client.changed(&fixes[0]["edit"])[FILE], MAIN);
    assert!(each(&actions(&mut client, "greetign", "source.fixAll"), "/kind").is_empty());
    client.replace(FILE, "trim(greetign)", "trim(greeting)");
    client.replace(FILE, "max_agent_calls", "maxAgentCalls");
    let all = actions(&mut client, "maxAgentCalls", "source.fixAll");
    assert_eq!(each(&all, "/kind"), ["source.fixAll.algal"]);
    assert_eq!(client.changed(&all[0]["edit"])[FILE], MAIN);
}

#[test]
fn extract_to_let() {
    let mut client = plain();
    let found = actions(&mut client, "guest.name", "refactor");
    assert_eq!(each(&found, "/kind"), ["refactor.extract"]);
    assert!(client.changed(&found[0]["edit"])[FILE].contains(" = guest.name\n  let greeting"));
}

#[test]
fn formatting() {
    let mut client = plain();
    let options = json!({ "options": { "tabSize": 8, "insertSpaces": false } });
    client.replace(FILE, "  return trim(greeting)", "return   trim( greeting )");
    let edits = client.ask("formatting", FILE, "", options.clone());
    assert_eq!(client.applied(FILE, &edits), MAIN);
    client.replace(FILE, "greeting )", "greeting");
    assert_eq!(client.ask("formatting", FILE, "", options), json!([]));
}

#[test]
fn inlay_hints_of_the_visible_lines() {
    let mut client = plain();
    let lines = |start, end| json!({ "range": { "start": { "line": start, "character": 0 }, "end": { "line": end, "character": 0 } } });
    let hints = client.ask("inlayHint", FILE, "", lines(7, 8));
    assert_eq!(hints[0]["label"], ": text");
    assert_eq!(hints[0]["position"], client.position(FILE, "let greeting|"));
    assert_eq!(client.ask("inlayHint", FILE, "", lines(0, 3)), json!([]));
}

#[test]
fn a_price_gives_the_lens_and_the_hover_a_cost() {
    let source = "program p() -> text {\n  budget { max_agent_calls: 2 }\n  let one = generate \"A.\" using 1\n  \
        return generate \"B.\" using one\n}\n";
    let options =
        "[executors.m]\nmodel = \"ollama/m\"\nmax_tokens = 10\nprice = { input = 0, output = 10000 }\n";
    let mut client = Client::start(&[(FILE, source), ("algal.toml", options)]);
    client.open(FILE);
    let lenses = client.ask("codeLens", FILE, "", json!({}));
    assert!(lenses[0]["command"]["title"].as_str().unwrap().ends_with(" · $0.20"), "{lenses}");
    let hover = client.ask("hover", FILE, "return gen|erate", json!({})).to_string();
    assert!(hover.contains("Costs at most") && hover.contains("$0.10"), "{hover}");
}

#[test]
fn lenses_name_the_editors_commands() {
    let mut client = plain();
    let lenses = client.ask("codeLens", FILE, "", json!({}));
    assert_eq!(each(&lenses, "/command/command"), ["algal.showBounds", "algal.runTest"]);
    assert_eq!(lenses[0]["command"]["arguments"], json!([client.uri(FILE)]));
    assert_eq!(lenses[1]["command"]["arguments"], json!([client.uri(FILE), "greets"]));
}

#[test]
fn semantic_tokens() {
    let mut client = Client::start(&[(FILE, &echo("/* é\n😀 */ \"😀\" + name"))]);
    let data = client.ask("semanticTokens/full", FILE, "", json!({}))["data"].take();
    let data: Vec<usize> = serde_json::from_value(data).unwrap();
    let legend = each(&client.capabilities["semanticTokensProvider"]["legend"]["tokenTypes"], "");
    let (mut line, mut start, mut tokens) = (0, 0, Vec::new());
    for token in data.chunks(5) {
        (line, start) = (line + token[0], token[1] + if token[0] == 0 { start } else { 0 });
        let range = json!({ "start": { "line": line, "character": start }, "end": { "line": line, "character": start + token[2] } });
        tokens.push(format!("{} {} {}", client.slice(FILE, &range), legend[token[3]], token[4]));
    }
    tokens.retain(|token| token.contains("parameter"));
    assert_eq!(tokens, ["name parameter 1", "name parameter 0"]);
}

#[test]
fn document_symbols_nest_if_the_editor_can_show_that() {
    let mut client = editor(
        json!({ "textDocument": { "documentSymbol": { "hierarchicalDocumentSymbolSupport": true } } }),
    );
    let symbols = client.ask("documentSymbol", FILE, "", json!({}));
    assert_eq!(each(&symbols, "/name"), ["helper", "Guest", "main", "greets"]);
    assert_eq!(each(&symbols[1]["children"], "/name"), ["name", "seats"]);
    let flat = plain().ask("documentSymbol", FILE, "", json!({}));
    assert_eq!(each(&flat, "/containerName")[..4], ["", "", "Guest", "Guest"]);
}

#[test]
fn workspace_symbols_of_every_project() {
    let mut client = Client::start(&[(LIB, HELPER), ("inner/algal.toml", ""), ("inner/a.algal", HELPER)]);
    let symbols = client.request("workspace/symbol", json!({ "query": "help" }));
    let mut found: Vec<_> =
        symbols.as_array().unwrap().iter().map(|one| client.show(&one["location"])).collect();
    found.sort();
    assert_eq!(found, ["inner/a.algal:2 helper", "lib/helper.algal:2 helper"]);
}

#[test]
fn folds_leave_the_closing_line() {
    let folds = plain().ask("foldingRange", FILE, "", json!({}));
    assert_eq!(folds, json!([{ "startLine": 4, "endLine": 8 }, { "startLine": 11, "endLine": 13 }]));
}

#[test]
fn selections_grow_outwards() {
    let mut client = plain();
    let positions = json!({ "positions": [client.position(FILE, "gu|est.name")] });
    let innermost = client.ask("selectionRange", FILE, "", positions)[0].take();
    assert_eq!(covered(&client, &json!([innermost, innermost["parent"]])), ["guest", "guest.name"]);
}

#[test]
fn import_links() {
    let mut client = plain();
    let links = client.ask("documentLink", FILE, "", json!({}));
    assert_eq!(each(&links, "/target"), [client.uri(LIB)]);
    assert_eq!(covered(&client, &links)[0].trim_matches('"'), "./lib/helper.algal");
}

#[test]
fn a_receipt_finds_its_program_and_marks_it() {
    let mut client = Client::start(&[
        (LIB, HELPER),
        ("app/sum.algal", &echo("name + name")),
        ("args.json", r#"{"input":{"name":"a"}}"#),
    ]);
    let receipt = client.sandbox.run("algal run app/sum.algal --args args.json", 0).stdout;
    client.sandbox.write("run.json", receipt);
    let run = client.request("algal/receipt", json!({ "receipt": client.uri("run.json") }));
    assert_eq!(run["source"], client.uri("app/sum.algal"));
    let last = run["marks"].as_array().unwrap().last().unwrap();
    assert!(last["status"] == "ran" && client.show(last).starts_with("app/sum.algal:3"), "{run}");
    let named = json!({ "receipt": client.uri("run.json"), "source": run["source"] });
    assert_eq!(client.request("algal/receipt", named), run);

    client.sandbox.write("app/sum.algal", echo("name"));
    for (file, words) in [
        ("run.json", "no program in the workspace"),
        ("args.json", "not a receipt"),
        ("no.json", "cannot be read"),
    ] {
        let reply = client.exchange("algal/receipt", json!({ "receipt": client.uri(file) }));
        assert!(reply["error"]["message"].as_str().unwrap().contains(words), "{reply}");
    }
}
