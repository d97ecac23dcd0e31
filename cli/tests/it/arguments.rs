//! `--arg`, `--arg-json` and `--args`.

use std::fs::File;

use algal_contract::value;

use crate::sandbox::{Ran, Sandbox, at, manifest, pure};

fn shipping() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(
        "main.algal",
        pure("(Ship_To: text, items: [number]) -> json", "{ to: Ship_To, items: items }"),
    );
    sandbox.write("args.json", r#"{"input": {"ship-to": "a=b", "items": [1, 2]}}"#);
    sandbox
}

#[test]
fn named_arguments_give_the_same_receipt_as_a_file() {
    let sandbox = shipping();
    let named = sandbox.run("algal run main.algal --arg Ship_To=a=b --arg-json items=[1,2]", 0);
    assert_eq!(named.stdout, sandbox.run("algal run main.algal --args args.json", 0).stdout);
    assert_eq!(named.stderr, "");
}

#[test]
fn a_named_argument_replaces_that_of_the_file() {
    let receipt = shipping().run("algal run main.algal --args args.json --arg Ship_To=Oban", 0).json();
    assert_eq!(at(&receipt, "args.input"), value!({ "ship-to": "Oban", "items": [1, 2] }));
}

#[test]
fn mistakes_in_named_arguments_are_refused() {
    let sandbox = shipping();
    for (flags, advice) in [
        ("--arg ship_too=x --arg-json items=[]", "did you mean `Ship_To`?"),
        ("--arg colour=x", "it has `Ship_To`, `items`"),
        ("--arg Ship_To=x", "--arg-json items=JSON"),
        ("--arg Ship_To", "NAME=VALUE"),
        ("--arg Ship_To=x --arg-json items=[1,", "--arg-json items: invalid JSON"),
    ] {
        sandbox.refuses(&format!("algal run main.algal {flags}"), "PARSE_FAILED", &["usage: ", advice]);
    }
}

#[test]
fn a_named_argument_is_read_as_its_parameters_type() {
    let sandbox = Sandbox::new();
    let signature =
        r#"(n: integer min 1, on: boolean, k: text in ["1", "2"], t: text max 4, j: json) -> json"#;
    sandbox.write("main.algal", pure(signature, "[n, on, k, t, j]"));
    let line = |first: &str| format!("algal run main.algal {first} --arg k=1 --arg t=true --arg j=3");
    let ran = sandbox.run(&line("--arg n=3 --arg on=false"), 0);
    assert_eq!(at(&ran.json(), "cells.result.outputs.out"), value!([3, false, "1", "true", "3"]));
    assert_eq!(ran.stderr, "");
    assert_eq!(at(&sandbox.run(&line("--arg n=0 --arg on=true"), 1).json(), "args.input.n"), 0.into());
    for (flags, advice) in [
        ("--arg n=three --arg on=true", "--arg n: expected a number, found `three`"),
        ("--arg n=3 --arg on=yes", "expected `true` or `false`"),
        ("--arg on=true", "add --arg n=NUMBER"),
        ("--arg n=3", "add --arg on=true|false"),
    ] {
        sandbox.refuses(&line(flags), "PARSE_FAILED", &[advice]);
    }
}

#[test]
fn text_for_a_list_points_to_the_other_flag() {
    assert!(
        shipping()
            .run("algal run main.algal --arg Ship_To=x --arg items=[1]", 1)
            .stderr
            .contains("--arg-json")
    );
}

#[test]
fn for_a_manifest_mistakes_in_a_file_are_warnings() {
    let sandbox = shipping();
    sandbox.run("algal compile main.algal --out main.json", 0);
    sandbox.write("args.json", r#"{"input": {"Ship_To": "x", "items": []}, "inptu": {}}"#);
    let ran = sandbox.run("algal run main.json --args args.json", 0);
    assert_eq!(at(&ran.json(), "cells.result.status"), "skipped".into());
    for warning in
        ["did you mean `ship-to`?", "did you mean `input`?", "no value for the parameter `ship-to`"]
    {
        assert!(ran.stderr.contains(warning), "{}", ran.stderr);
    }
}

#[test]
fn a_manifest_without_an_interface_goes_by_its_ports() {
    let sandbox = Sandbox::new();
    let cells = r#""cells":[{"id":"a","kind":"input","outputs":{"x":"text","y":"text"}},
                            {"id":"b","kind":"input","outputs":{"x":"text"}}]"#;
    sandbox.write("m.json", manifest(cells));
    let ran = sandbox.run("algal run m.json --arg a.x=1 --arg b.x=2 --arg y=3 --format text", 0);
    assert_eq!(ran.stdout, "a.x: 1\na.y: 3\nb.x: 2\n");
    sandbox.refuses("algal call m.json --interface", "INTERFACE_MISMATCH", &["m.json"]);
}

#[test]
fn call_by_interface_takes_exactly_the_inputs() {
    let sandbox = shipping();
    sandbox.write("in.json", r#"{"ship-to": "Oban", "items": [3]}"#);
    let mut call = sandbox.command("algal call main.algal --interface --args -");
    let answer = Ran::of(call.stdin(File::open(sandbox.path("in.json")).unwrap()), 0).json();
    assert_eq!(at(&answer, "outputs"), value!({ "result": { "to": "Oban", "items": [3] } }));
    for (inputs, name) in
        [(r#"{"items": []}"#, "`ship-to`"), (r#"{"ship-to": "", "items": [], "z": 1}"#, "`z`")]
    {
        sandbox.write("in.json", inputs);
        sandbox.refuses("algal call main.algal --interface --args in.json", "INTERFACE_MISMATCH", &[name]);
    }
}

#[test]
fn a_tool_definition_describes_the_interface() {
    let sandbox = shipping();
    let openai = at(&sandbox.run("algal tool-def main.algal", 0).json(), "function.parameters");
    assert_eq!(at(&openai, "properties.ship-to"), value!({ "type": "string" }));
    assert_eq!(at(&openai, "properties.items.items.type"), "number".into());
    assert_eq!(
        at(&sandbox.run("algal tool-def main.algal --format anthropic", 0).json(), "input_schema"),
        openai
    );
}

#[test]
fn a_file_names_parameters_as_the_source_does_with_or_without_the_cell() {
    let sandbox = shipping();
    let expected = sandbox.run("algal run main.algal --args args.json", 0).stdout;
    for file in [
        r#"{"Ship_To": "a=b", "items": [1, 2]}"#,
        r#"{"ship-to": "a=b", "items": [1, 2]}"#,
        r#"{"input": {"Ship_To": "a=b", "items": [1, 2]}}"#,
    ] {
        sandbox.write("args.json", file);
        assert_eq!(sandbox.run("algal run main.algal --args args.json", 0).stdout, expected, "{file}");
    }
    sandbox.write("args.json", r#"{"Ship_To": "a=b", "items": []}"#);
    sandbox.run("algal call main.algal --interface --args args.json", 0);
    sandbox.write("cases.json", r#"[{"name": "flat", "args": "args.json"}]"#);
    assert_eq!(sandbox.run("algal lock main.algal --evaluation cases.json", 0).stderr, "");
    sandbox.run("algal compile main.algal --out main.json", 0);
    sandbox.refuses(
        "algal run main.json --args args.json",
        "PARSE_FAILED",
        &["args.json: `", r#"{"input": "#],
    );
}

#[test]
fn a_parameter_may_be_called_input() {
    let sandbox = Sandbox::new();
    sandbox.write("main.algal", pure("(input: json) -> json", "input"));
    for (file, given) in [
        (r#"{"input": {"a": 1}}"#, value!({ "a": 1 })),
        (r#"{"input": {"input": {"a": 1}}}"#, value!({ "a": 1 })),
        (r#"{"input": {}}"#, value!({})),
        (r#"{"input": 7}"#, value!(7)),
    ] {
        sandbox.write("args.json", file);
        assert_eq!(
            at(&sandbox.run("algal run main.algal --args args.json", 0).json(), "args.input.input"),
            given
        );
    }
}

#[test]
fn source_does_not_start_with_an_argument_missing_or_unknown() {
    let sandbox = shipping();
    for (file, words) in [
        (r#"{"items": []}"#, "no value for the parameter `Ship_To`"),
        (r#"{"input": {"items": []}}"#, "no value for the parameter `Ship_To`"),
        (r#"{"ShipTo": "x", "items": []}"#, "no parameter `ShipTo`; did you mean `Ship_To`?"),
        (r#"{"input": {"Ship_To": "x", "items": [], "itmes": []}}"#, "did you mean `items`?"),
        (r#"{"input": {"Ship_To": "x"}, "items": []}"#, "`items` stands beside `input`"),
        (r#"{"Ship_To": "x", "ship-to": "y", "items": []}"#, "`Ship_To` is given twice"),
    ] {
        sandbox.write("args.json", file);
        for command in ["run", "call", "process start one", "process create one"] {
            sandbox.refuses(
                &format!("algal {command} main.algal --args args.json"),
                "PARSE_FAILED",
                &[words],
            );
        }
    }
    sandbox.refuses("algal run main.algal", "PARSE_FAILED", &["add --arg Ship_To=TEXT"]);
    assert!(!sandbox.path(".algal").exists());
}
