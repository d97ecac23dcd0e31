//! Diagnostics, as buffers change.

use serde_json::json;

use super::client::Client;
use super::{HELPER, MAIN, PROJECT, echo};

const LIB: &str = "lib/helper.algal";

#[test]
fn a_diagnostic_has_its_code_help_and_related_places() {
    let mut client = Client::start(&[("a.algal", &echo("name"))]);
    client.open("a.algal");
    client.replace("a.algal", "return name", "return nmae");
    let found = client.expect("a.algal", &["unknown-name"]).remove(0);
    assert_eq!(found["message"], "unknown name `nmae`\nhelp: did you mean `name`?");
    assert_eq!([&found["severity"], &found["source"]], [&json!(1), &json!("algal")]);
    assert_eq!(client.show(&found["relatedInformation"][0]["location"]), "a.algal:1 name");

    let text = echo("\"constant\"");
    let message = client.change("a.algal", json!([{ "text": text }]), &text);
    client.write(message);
    let found = client.expect("a.algal", &["unused-parameter"]).remove(0);
    assert_eq!([&found["severity"], &found["tags"]], [&json!(2), &json!([1])]);
}

#[test]
fn an_unsaved_edit_reaches_importers_until_it_is_discarded() {
    let mut client = Client::start(PROJECT);
    client.open("main.algal");
    client.open(LIB);
    client.replace(LIB, "name: text", "name: text, tone: text");
    client.expect("main.algal", &["missing-argument"]);
    client.expect(LIB, &["unused-parameter"]);
    client.close(LIB);
    client.expect("main.algal", &[]);
    client.expect(LIB, &[]);
}

#[test]
fn an_error_in_a_closed_import_is_shown_there_once() {
    let broken = HELPER.replace("using name", "using nmae");
    let mut client = Client::start(&[("main.algal", MAIN), ("other.algal", MAIN), (LIB, &broken)]);
    for importer in ["main.algal", "other.algal"] {
        client.open(importer);
        let pointer = client.expect(importer, &["-"]).remove(0);
        assert_eq!(pointer["message"], "`lib/helper.algal` has an error: unknown name `nmae`");
        assert_eq!(client.show(&pointer["relatedInformation"][0]["location"]), "lib/helper.algal:5 nmae");
    }
    client.close("main.algal");
    client.expect("main.algal", &[]);
    client.expect(LIB, &["unknown-name"]);
    assert_eq!(client.published(LIB).count(), 1);
    client.replace("other.algal", "./lib/helper", "./lib/absent");
    client.expect(LIB, &[]);
}

#[test]
fn mending_an_import_shows_nothing_stale() {
    let broken = HELPER.replace("using name", "using nmae");
    let mut client = Client::start(&[("main.algal", MAIN), (LIB, &broken)]);
    client.open("main.algal");
    client.open(LIB);
    client.expect("main.algal", &["-"]);
    client.expect(LIB, &["unknown-name"]);
    client.replace(LIB, "nmae", "name");
    client.expect("main.algal", &[]);
    let latest: Vec<_> = client.published(LIB).filter(|params| params["version"] == 2).collect();
    assert_eq!(latest.iter().map(|params| &params["diagnostics"]).collect::<Vec<_>>(), [&json!([])]);
}

#[test]
fn an_edit_to_an_import_refreshes_hints_and_lenses() {
    let refresh = json!({ "refreshSupport": true });
    let mut client =
        Client::with(PROJECT, json!({ "workspace": { "inlayHint": refresh, "codeLens": refresh } }));
    client.open("main.algal");
    client.expect("main.algal", &[]);
    client.sandbox.write(LIB, echo("name"));
    for method in ["workspace/inlayHint/refresh", "workspace/codeLens/refresh"] {
        assert!(client.take(|message| message["method"] == method)["id"].is_number());
    }
}
