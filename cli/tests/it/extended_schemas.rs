//! Schema version 100 and optional inputs, from the command line.

use algal_contract::{Map, Value, value};

use crate::sandbox::{Sandbox, at, manifest, pure, text_at};

/// Every input is optional. `locale` has a default, which also keeps `greet` from being skipped.
pub(crate) const INTAKE: &str = r#"{"contract":"algal.organism.v1","key":"organism:intake","name":"Intake","cells":[
  {"id":"input","kind":"input","outputs":{
    "locale":{"type":"text","optional":true},
    "note":{"type":"json","optional":true,"schema":{"type":["string","null"]}},
    "count":{"type":"json","optional":true,"schema":{"type":["integer","null"]}},
    "due":{"type":"json","optional":true,"schemaVersion":100,"schema":{"type":["string","null"],"format":"date"}},
    "action":{"type":"json","optional":true,"schemaVersion":100,"schema":{"type":["object","null"],"anyOf":[
      {"type":"object","required":["kind","lines"],"properties":{"kind":{"type":"string","enum":["refund"]},
        "lines":{"type":"array","minItems":1,"maxItems":9,"items":{"type":"integer"}}}},
      {"type":"object","required":["kind"],"properties":{"kind":{"type":"string","enum":["escalate"]}}}]}}}},
  {"id":"defaults","kind":"const","outputs":{"locale":{"type":"text","value":"en"}}},
  {"id":"greet","kind":"fn","fn":"coalesce.v1"}],
  "edges":[{"from":{"cell":"input","port":"locale"},"to":{"cell":"greet","port":"a"}},
           {"from":{"cell":"defaults","port":"locale"},"to":{"cell":"greet","port":"b"}}],
  "interface":{"inputs":{"locale":{"cell":"input","port":"locale"},"action":{"cell":"input","port":"action"}},
               "outputs":{"result":{"cell":"greet","port":"value"}}}}"#;

fn intake() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("m.json", INTAKE);
    sandbox
}

#[test]
fn optional_inputs_may_all_be_left_out() {
    let sandbox = intake();
    for line in
        ["run m.json --format text", "call m.json", "call m.json --interface", "process start one m.json"]
    {
        let ran = sandbox.run(&format!("algal {line}"), 0);
        assert!(!ran.stderr.contains("warning"), "{line}: {}", ran.stderr);
        assert!(ran.stdout == "en\n" || ran.stdout.contains(r#""en""#), "{line}: {}", ran.stdout);
    }
    assert_eq!(sandbox.run("algal run m.json --arg locale=de --format text", 0).stdout, "de\n");
    let tool = at(&sandbox.run("algal tool-def m.json", 0).json(), "function.parameters");
    assert_eq!(at(&tool, "required"), value!([]));
    assert_eq!(at(&tool, "properties.action.anyOf.1.properties.kind.enum"), value!(["escalate"]));
}

#[test]
fn a_named_argument_is_read_as_the_type_that_may_be_null() {
    let sandbox = intake();
    for (flag, name, text, given) in [
        ("--arg", "note", "null", value!("null")),
        ("--arg", "note", "7", value!("7")),
        ("--arg-json", "note", "null", Value::Null),
        ("--arg", "count", "7", value!(7)),
        ("--arg", "count", "null", Value::Null),
        ("--arg", "due", "2024-02-29", value!("2024-02-29")),
        ("--arg", "due", "null", Value::Null),
        ("--arg", "action", "escalate", value!({ "kind": "escalate" })),
        ("--arg", "action", "null", Value::Null),
    ] {
        let ran = sandbox.run(&format!("algal run m.json {flag} {name}={text}"), 0);
        assert_eq!((at(&ran.json(), &format!("args.input.{name}")), &*ran.stderr), (given, ""));
    }
    sandbox.refuses("algal run m.json --arg action=wait", "PARSE_FAILED", &["`wait`", "--arg-json action="]);
}

#[test]
fn a_bad_argument_is_named_with_its_place_and_cause() {
    let sandbox = intake();
    for (flags, sentence) in [
        ("--arg due=2023-02-29", "`due` must be a real date as YYYY-MM-DD or null"),
        ("--arg action=refund", "`action.lines` is missing"),
        (r#"--arg-json action={"kind":"refund","lines":[1,"2"]}"#, "`action.lines[1]` must be an integer"),
        (r#"--arg-json action={"kind":"Refund"}"#, r#"`action.kind` must be one of "refund", "escalate""#),
        ("--arg-json locale=null", "`locale`: expected text"),
    ] {
        let ran = sandbox.run(&format!("algal run m.json {flags}"), 1);
        assert_eq!(ran.stderr, format!("warning: bad argument: {sentence}\n"));
        assert_eq!(text_at(&ran.json(), "failure.code"), "TYPE_MISMATCH");
    }
}

#[test]
fn a_script_answers_a_decision_of_256_labels_and_the_receipt_verifies() {
    let sandbox = Sandbox::new();
    let criteria: Map = (0..256).map(|number| (format!("l{number}"), Value::Null)).collect();
    let question = value!({ "type": "choice", "instructions": "Which?", "criteria": criteria });
    let cell =
        value!({ "id": "ask", "kind": "decide", "schemaVersion": 100, "questions": { "q": question } });
    sandbox.write("m.json", manifest(&format!(r#""cells":[{cell}]"#)));
    let answer = value!({ "choice": "l255", "confidence": 1, "probabilities": { "l255": 1 } });
    sandbox.write("answers.json", value!({ "ask": { "answers": { "q": &answer } } }).canonical());
    let ran = sandbox.run("algal run m.json --responses answers.json", 0);
    assert_eq!(at(&ran.json(), "cells.ask.outputs.out.answers.q"), answer);
    sandbox.write("run.json", ran.stdout);
    sandbox.run("algal verify run.json m.json", 0);
}

#[test]
fn check_and_compile_say_what_the_reference_lacks() {
    let sandbox = intake();
    sandbox.write("copy.json", INTAKE);
    sandbox.write("plain.algal", pure("() -> json", "1"));
    let note = |subject| {
        format!("note: the reference implementation cannot run {subject}, as it lacks schema version 100\n")
    };
    for line in ["algal check", "algalc check --deny-warnings", "algalc compile"] {
        assert_eq!(sandbox.run(&format!("{line} m.json"), 0).stderr, note("m.json"), "{line}");
        assert_eq!(sandbox.run(&format!("{line} plain.algal"), 0).stderr, "", "{line}");
    }
    assert_eq!(
        sandbox.run("algalc check plain.algal m.json copy.json", 0).stderr,
        note("m.json and 1 other program")
    );
    let listed = sandbox.run("algalc check plain.algal m.json --format json", 0).json();
    assert_eq!(at(&listed, "programs.0").get("extensions"), None);
    assert_eq!(at(&listed, "programs.1.extensions"), value!(["schema version 100"]));
}

#[test]
fn the_extensions_of_a_child_count() {
    let sandbox = Sandbox::new();
    sandbox.write("modules/intake.algal.json", INTAKE);
    let digest = text_at(&sandbox.run("algal digest modules/intake.algal.json", 0).json(), "digest");
    sandbox.write(
        "m.json",
        manifest(&format!(r#""cells":[{{"id":"a","kind":"organism","manifest":"{digest}"}}]"#)),
    );
    let checked = sandbox.run("algal check m.json --modules modules", 0).json();
    assert_eq!(at(&checked, "extensions"), value!(["schema version 100"]));
}
