//! A whole number never changes its digits in silence.

use algal_contract::value;

use super::*;
use crate::providers::mock::{Mock, Response, completion};
use crate::sandbox::{at, pure};

const ID: &str = "1234567890123456789";

#[test]
fn what_a_person_gives_is_refused() {
    let sandbox = project(&format!("return {PAY}"), PAID);
    sandbox.write("number.algal", pure("(n: number) -> number", "n"));
    sandbox.write("args.json", format!("{{\"x\": {{\n  \"ids\": [1, {ID}]}}}}"));
    let send = text_at(&sandbox.run("algal mailbox create desk", 0).json(), "send");
    for line in [
        "algal run main.algal --args args.json",
        "algal call main.algal --interface --args args.json",
        "algal process start a main.algal --args args.json",
        &format!("algal mailbox send {send} args.json"),
        "algal slot set ids args.json",
        "algal demo start demo --evidence args.json",
    ] {
        sandbox.refuses(line, "PARSE_FAILED", &["args.json", ID, "line 2 column 14", "quotes"]);
    }
    sandbox.refuses(&format!("algal run main.algal --arg-json x=[{ID}]"), "PARSE_FAILED", &[ID, "quotes"]);
    sandbox.refuses(&format!("algal run number.algal --arg n={ID}"), "PARSE_FAILED", &[ID, "quotes"]);
    assert!(sandbox.run("algal store put args.json", 0).stderr.contains(ID));
    assert!(payments(&sandbox).is_empty());
    let held = "1234567890123456800";
    assert_eq!(
        sandbox.run(&format!("algal run number.algal --arg n={held} --format text"), 0).stdout.trim(),
        held
    );
}

#[test]
fn source_that_holds_one_compiles_and_does_not_run() {
    let sandbox = Sandbox::new();
    sandbox.write("id.algal", pure("() -> number", &format!("-{ID}")));
    sandbox.write(
        "main.algal",
        format!("import id from \"./id.algal\"\n{}", pure("() -> number", "call id using {}")),
    );
    for command in ["algal compile", "algalc compile", "algal pack"] {
        assert!(
            sandbox
                .run(&format!("{command} main.algal"), 0)
                .stderr
                .contains("id.algal:3:11: this number would")
        );
    }
    sandbox.run("algalc check main.algal", 1);
    for command in ["run", "call", "process start a"] {
        sandbox.refuses(
            &format!("algal {command} main.algal"),
            "PARSE_FAILED",
            &["would become 1234567890123456800"],
        );
    }
    sandbox.write("algal.toml", "[lints]\nrounded-number = 'warn'");
    sandbox.run("algal run main.algal", 0);
    sandbox.write("algal.toml", "");
    sandbox.write("id.algal", pure("() -> number", &format!("{ID} // algal: allow(rounded-number)")));
    sandbox.run("algal run main.algal", 0);
}

#[test]
fn an_answer_arrives_as_text() {
    let found = format!(r#"{{"id": {ID}}}"#);
    let body = "let hit = generate \"Find it.\" using x as Hit\nreturn call pay using { id: hit.id }";
    let sandbox = project(body, PAID);
    sandbox.write("main.algal", format!("record Hit {{ id: json }}\n{}", sandbox.read("main.algal")));
    sandbox.write("found.json", &found);
    sandbox.write("answers.json", format!(r#"{{"b1-hit": {found}}}"#));
    sandbox.write("executors.json", r#"{"model": "cat found.json"}"#);
    // In strict mode a `json` field travels as JSON text.
    let mocks = [found.clone(), value!({ "id": ID }).canonical()].map(|written| {
        Mock::new(move |_| Response::status(200, completion(&format!(r#"{{"value": {written}}}"#))))
    });
    let endpoints = mocks.iter().map(|mock| format!("--base-url {} --model m", mock.url()));
    for flags in
        ["--responses answers.json".into(), "--executors executors.json".into()].into_iter().chain(endpoints)
    {
        verifies(&sandbox, &sandbox.run(&format!("{RUN} {flags}"), 0).json());
        assert_eq!(at(&payments(&sandbox).pop().unwrap(), "inputs.id"), ID.into(), "{flags}");
    }

    let tool = "record Hit { id: json }\nread tool find(q: text) -> Hit from \"find\"";
    sandbox.write("main.algal", format!("{tool}\n{}", pure("() -> Hit", "call find using { q: \"a\" }")));
    sandbox.write("script.json", format!(r#"{{"{{\"q\":\"a\"}}": {found}}}"#));
    for provider in ["command = 'cat found.json'", "scripted = 'script.json'"] {
        sandbox.write("algal.toml", format!("[tools.find]\neffect = 'read'\n{provider}"));
        assert_eq!(at(&sandbox.run("algal run main.algal", 0).json(), "effects.0.output.id"), ID.into());
    }
}

#[test]
fn the_cases_of_a_lock_are_read_as_a_run_reads_them() {
    let sandbox = Sandbox::new();
    let body = "budget { max_agent_calls: 1 }\n  return generate \"Which id?\" using x";
    sandbox.write("main.algal", format!("program main(x: json) -> text {{\n  {body}\n}}\n"));
    sandbox.write("cases.json", r#"[{"name": "a", "args": "args.json", "responses": "answers.json"}]"#);
    sandbox.write("args.json", r#"{"x": 1}"#);
    sandbox.write("answers.json", format!(r#"{{"result": {ID}}}"#));
    let (make, verify) = (
        "algal lock main.algal --evaluation cases.json --out lock.json",
        "algal lock main.algal --verify lock.json --evaluate",
    );
    sandbox.run(make, 0);
    let outputs = at(
        &sandbox.run("algal lock main.algal --evaluation cases.json", 0).json(),
        "evaluation.cases.0.outputs",
    );
    assert_eq!(outputs, value!(value!({ "result": ID }).digest()));
    sandbox.run(verify, 0);
    // As a double, this is the same number.
    sandbox.write("answers.json", r#"{"result": 1234567890123456788}"#);
    sandbox.run(verify, 1);
    sandbox.write("args.json", format!(r#"{{"x": {ID}}}"#));
    for line in [make, verify] {
        sandbox.refuses(line, "PARSE_FAILED", &["case `a`", "args.json", ID, "quotes"]);
    }
}

#[test]
fn an_exponent_hides_nothing() {
    for number in ["1.234567890123456789E+18", "1234567890123456789e0", "0.12345678901234567890e19"] {
        assert!(json::parse_exact(number).is_err(), "{number}");
        assert_eq!(json::parse_keeping_digits(format!("[-{number}]")).unwrap(), value!([format!("-{ID}")]));
    }
    for number in ["6.0221407599999999e23", "1.2345678901234568e+16", "1.2345678901234567891e-5", "1e18"] {
        assert_eq!(json::parse_exact(number).unwrap(), json::parse(number).unwrap());
    }
    let sandbox = Sandbox::new();
    sandbox.write("number.algal", pure("(n: number) -> number", "n"));
    sandbox.refuses("algal run number.algal --arg n=9.007199254740993e15", "PARSE_FAILED", &["quotes"]);
}
