//! An application's folder, checked as a whole.

use serde_json::json;

use super::client::Client;

const DEFINITION: &str = "application.toml";
const FILES: &[(&str, &str)] = &[
    (
        DEFINITION,
        r#"name = "harbour"
memory.relations.tide = ["metres"]
probes.gauge = { program = "gauge.algal", scopes = [] }
goals.measured = { when = "measured.dl", probes = ["gauge"] }
"#,
    ),
    ("measured.dl", "?- tide(Metres).\n"),
    (
        "gauge.algal",
        r#"record Facts { tide: [json] }
read tool look() -> Facts from "gauge.v1"
program gauge() -> Facts { budget { max_agent_calls: 0 } return call look using {} }
"#,
    ),
    ("other/application.toml", "[server]\nport = 8080\n"),
];

#[test]
fn an_unsaved_edit_to_any_of_its_files_shows_in_the_definition() {
    let mut client = Client::start(FILES);
    for (file, old, new, marked) in [
        ("gauge.algal", "read tool", "write tool", "\"gauge.algal\""),
        ("measured.dl", "tide", "tides", "\"measured.dl\""),
        (DEFINITION, "[\"gauge\"]", "[\"guage\"]", "\"guage\""),
    ] {
        client.open(file);
        client.replace(file, old, new);
        let found = client.expect(DEFINITION, &["invalid-application"]).remove(0);
        assert_eq!(client.slice(DEFINITION, &found["range"]), marked);
        client.close(file);
        client.expect(DEFINITION, &[]);
    }
}

#[test]
fn a_definition_is_not_taken_for_source_and_another_tools_is_left_alone() {
    let mut client = Client::start(FILES);
    client.open("other/application.toml");
    client.open(DEFINITION);
    let asked = json!({ "textDocument": { "uri": client.uri(DEFINITION) } });
    assert_eq!(client.request("textDocument/semanticTokens/full", asked), json!(null));
    client.replace(DEFINITION, "name", "nmae");
    client.expect(DEFINITION, &["invalid-application"]);
    assert_eq!(client.published("other/application.toml").count(), 0);
}
