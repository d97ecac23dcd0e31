//! Buffers of Datalog rules.

use serde_json::json;

use super::client::Client;

const MAIN: &str = r#"import impact from "./impact.dl"
program main(facts: json) -> json {
  budget { max_agent_calls: 0 }
  let found = call impact using { facts }
  return found.rows[0].service
}
"#;
const RULES: &str = "affected(S):-changed(S).\r\n?- affected(Service).\r\n";

#[test]
fn an_unsaved_edit_to_the_rules_is_checked_and_reaches_importers() {
    let mut client = Client::start(&[("main.algal", MAIN), ("impact.dl", RULES)]);
    client.open("main.algal");
    client.open("impact.dl");
    client.replace("impact.dl", "changed(S)", "changed(T)");
    let found = client.expect("impact.dl", &["unsafe-variable"]).remove(0);
    assert_eq!(client.slice("impact.dl", &found["range"]), "S");
    client.expect("main.algal", &["-"]);

    client.replace("impact.dl", "changed(T)", "changed(S)");
    client.replace("impact.dl", "Service", "Name");
    client.expect("impact.dl", &[]);
    client.expect("main.algal", &["unknown-field"]);
}

#[test]
fn rules_are_formatted_and_another_tools_file_is_left_alone() {
    let foreign = ".decl edge(a: symbol, b: symbol)\npath(a,b):-edge(a,b).\n";
    let mut client = Client::start(&[("impact.dl", RULES), ("souffle.dl", foreign)]);
    for (name, expected) in [("impact.dl", RULES.replace(":-", " :- ")), ("souffle.dl", foreign.into())] {
        client.open(name);
        client.expect(name, &[]);
        let options = json!({ "tabSize": 2, "insertSpaces": true });
        let params = json!({ "textDocument": { "uri": client.uri(name) }, "options": options });
        let edits = client.request("textDocument/formatting", params);
        assert_eq!(client.applied(name, &edits), expected);
    }
}
