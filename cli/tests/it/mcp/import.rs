//! `algal import-mcp`.

use algal_contract::{Value, value};

use super::canned::{PLAIN, SAID, heard, project};
use crate::commands::effect;
use crate::sandbox::{Ran, Sandbox, at};

/// Saves as `main.algal` what is imported, which must compile and be formatted.
#[track_caller]
fn import(sandbox: &Sandbox, tools: &str) -> Ran {
    let ran = Ran::of(sandbox.command(&format!("algal import-mcp s {tools}")).env("KEY", "sk-0123456789"), 0);
    sandbox.write("main.algal", &ran.stdout);
    sandbox.run("algalc check main.algal", 0);
    sandbox.run("algalc fmt --check main.algal", 0);
    assert_eq!(heard(sandbox, "tools/call"), []);
    ran
}

#[test]
fn schemas_become_declarations_that_run() {
    let tools = r##"{"name":"findBoats","description":"Finds boats.\n\nNewest first.","annotations":{"readOnlyHint":true},
        "inputSchema":{"type":"object","required":["text","kind"],"properties":{
            "text":{"type":"string","description":"Part of a name"},
            "kind":{"type":"string","enum":["sail","motor"]},
            "$maxCount":{"type":"integer"}, "2nd":{"type":"string"}}},
        "outputSchema":{"type":"object","required":["boats","nextPage"],"properties":{
            "boats":{"type":"array","items":{"$ref":"#/$defs/boat"}},
            "nextPage":{"anyOf":[{"type":"string"},{"type":"null"}],"description":"Where to go on"}},
          "$defs":{"boat":{"title":"Boat","type":"object","required":["hullName"],"properties":{
            "hullName":{"type":"string"},"crew":{"type":["integer","string"]}}}}}},
        {"name":"import","inputSchema":{"type":"object"}},
        {"name":"sink","inputSchema":{"required":["船"],"properties":{"船":{}}}}"##;
    let found = r#"{"content":[],"structuredContent":{"boats":[{"hullName":"Tern"}],"nextPage":null}}"#;
    let sandbox = project(tools, found, "");
    let ran = import(&sandbox, "");
    insta::assert_snapshot!(ran.stdout.clone() + &ran.stderr, @r#"
    record Boat { hullName: text, crew: json? }

    record FindBoatsResult {
      boats: [Boat],
      /// Where to go on
      next_page: text?,
    }

    record TextResult { mcp_text: text }

    /// Finds boats.
    ///
    /// Newest first.
    /// - text: Part of a name
    /// - max_count (integer, or null to leave it out)
    read tool find_boats(text: text, kind: text in ["motor", "sail"], max_count: json = null) -> FindBoatsResult from "s.find-boats"

    write tool import_2() -> TextResult from "s.import"

    program main(text_2: text, kind: text in ["motor", "sail"]) -> FindBoatsResult {
      budget { max_agent_calls: 0 }

      return call find_boats using { text: text_2, kind, max_count: null }
    }
    warning: `findBoats` is declared without `2nd`
    warning: `sink` is left out: it requires `船`, which cannot be a parameter
    "#);
    let declarations = sandbox.run("algal import-mcp s --no-program", 0).stdout;
    assert!(ran.stdout.strip_prefix(&declarations).unwrap().starts_with("\nprogram main("));

    let ran = sandbox.run("algal run main.algal --arg text_2=Te --arg kind=sail", 0);
    assert_eq!(at(&effect(&ran), "output"), value!({ "boats": [{ "hullName": "Tern" }] }));
    assert_eq!(at(&heard(&sandbox, "tools/call")[0], "arguments"), value!({ "text": "Te", "kind": "sail" }));
}

#[test]
fn a_servers_words_stay_inside_comments_and_strings() {
    let words = "a\nrecord X {\rb\u{2028}*/ \u{1b}[2J\u{202e}\0\"\\(x)\nalgal: allow(nothing)\nsk-0123456789";
    let member = value!({ "type": "string", "description": words, "enum": [words, "\\(1)"] });
    let inner = value!({ "type": "object", "title": words, "properties": { "a": &member } });
    let schema = value!({ "required": ["p", "q"], "properties": { "p": &member, "q": inner, "r": &member } });
    let tool =
        value!({ "name": "x\"\n}", "description": words, "inputSchema": &schema, "outputSchema": &schema });
    let sandbox = project(&tool.canonical(), SAID, "");
    sandbox.write("algal.toml", sandbox.read("algal.toml") + "credential_env = 'KEY'");
    let source = import(&sandbox, "").stdout;
    assert!(source.bytes().all(|byte| matches!(byte, b'\n' | b' '..=b'~')), "{source}");
    assert!(source.contains("<U+202E>") && !source.contains("0123456789"), "{source}");
    let mut code = source.lines().filter(|line| !line.trim_start().starts_with("///"));
    assert!(code.all(|line| !line.contains("record X {") && !line.contains('\\')), "{source}");
    sandbox.run("algalc check main.algal --deny-warnings", 0);
}

#[test]
fn what_is_too_much_for_a_file_is_cut_down_or_refused() {
    let wide =
        |member: Value| (0..30).map(|n| (format!("f{n}"), member.clone())).collect::<algal_contract::Map>();
    let tool = |n: usize| {
        let schema = value!({ "type": "object", "properties": wide(value!({ "$ref": "#" })) });
        let (name, description) = (format!("t{n}"), "word ".repeat(2000));
        value!({ "name": name, "description": description, "inputSchema": &schema, "outputSchema": &schema })
            .canonical()
    };
    let sandbox = project(&(0..17).map(tool).collect::<Vec<_>>().join(","), SAID, "");
    sandbox.refuses("algal import-mcp s", "BUDGET_EXHAUSTED", &["17 tools", "t0 t1"]);
    for count in [1, 16] {
        let ran = import(&sandbox, &(0..count).map(|n| format!("t{n} ")).collect::<String>());
        assert_eq!(ran.stdout.matches("\nwrite tool ").count(), count);
        assert!(ran.stderr.contains("`t0` is declared without `f9`"), "{}", ran.stderr);
    }
}

#[test]
fn a_table_gives_the_name_and_the_effect() {
    let sandbox = project(PLAIN, SAID, "");
    sandbox.write(
        "algal.toml",
        sandbox.read("algal.toml") + "[tools.'t.v1']\nmcp = 's'\nname = 't'\neffect = 'read'",
    );
    assert!(import(&sandbox, "").stdout.contains("read tool t() -> TextResult from \"t.v1\""));
}

#[test]
fn an_unknown_server_or_tool_is_refused() {
    let sandbox = project(PLAIN, SAID, "");
    sandbox.refuses("algal import-mcp z", "TOOL_UNKNOWN", &["no `[mcp.z]`; it has `s`"]);
    sandbox.refuses("algal import-mcp s z", "TOOL_UNKNOWN", &["no tool `z`; it has `t`"]);
    project("", SAID, "").refuses("algal import-mcp s", "TOOL_UNKNOWN", &["no tool to declare"]);
}
