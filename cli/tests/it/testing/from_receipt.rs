//! `--from-receipt`.

use std::fs;

use algal_contract::json;

use super::*;
use crate::sandbox::{files_under, repository};

/// Appends the test for `run.json` to `file`, runs it, and gives its text.
#[track_caller]
fn reproduce(sandbox: &Sandbox, file: &str, flags: &str) -> String {
    let test = sandbox.run(&format!("algalc test --from-receipt run.json {file} {flags}"), 0).stdout;
    sandbox.write(file, sandbox.read(file) + &test);
    sandbox.run(&format!("algalc test {file} {flags}"), 0);
    test
}

fn record(sandbox: &Sandbox, flags: &str, status: i32) {
    sandbox.write("run.json", sandbox.run(&format!("algal run main.algal {flags}"), status).stdout);
}

#[test]
fn every_recorded_run_becomes_a_test_that_passes() {
    let (mut complete, mut failed) = (0, 0);
    for path in files_under(&repository().join("spec/conformance/source")) {
        if !path.to_str().unwrap().ends_with(".receipt.json") {
            continue;
        }
        let (case, sandbox) = (path.ancestors().nth(2).unwrap(), Sandbox::new());
        for file in files_under(case) {
            sandbox.write(file.strip_prefix(case).unwrap().to_str().unwrap(), fs::read(&file).unwrap());
        }
        sandbox.write("run.json", fs::read(&path).unwrap());
        let [expected, receipt] =
            ["expected.json", "run.json"].map(|name| json::parse(sandbox.read(name)).unwrap());
        let entry = text_at(&expected, "entry");
        let root = expected.get("sourceRoot").map(|root| format!("--source-root {}", root.as_str().unwrap()));
        let flags = root.unwrap_or_default();

        let manifest = sandbox.run(&format!("algalc compile {entry} {flags}"), 0).json();
        let given =
            |port: &str| at(&receipt, "args").get("input").is_some_and(|ports| ports.get(port).is_some());
        if !at(&manifest, "interface.inputs").as_map().unwrap().keys().all(|port| given(port)) {
            let refusal = sandbox.run(&format!("algalc test --from-receipt run.json {entry} {flags}"), 1);
            assert!(refusal.stderr.contains("it had no value for"), "{path:?}");
            continue;
        }
        let test = reproduce(&sandbox, &entry, &flags);
        if receipt.get("failure").is_some() {
            assert!(test.contains(&format!("failure.path == {}", at(&receipt, "failure.path"))), "{path:?}");
            failed += 1;
        } else {
            assert!(test.contains("expect result == "), "{path:?}");
            complete += 1;
        }
    }
    assert!(complete > 0 && failed > 0);
}

#[test]
fn an_error_that_forbade_retries_uses_up_the_attempts() {
    let sandbox = with_files(&[("main.algal", TITLE.trim_end())]);
    sandbox.record_with_no_executor("main.algal", "--arg article=a");
    let test = reproduce(&sandbox, "main.algal", "");
    assert!(
        test.contains("answer draft with fail, fail\n") && test.contains("recorded EFFECT_UNBOUND"),
        "{test}"
    );
    assert!(reproduce(&sandbox, "main.algal", "").contains(" (2)\""));
}

#[test]
fn awkward_values_survive() {
    let source = "record R { a: text }\nprogram p(r: R) -> json { budget { max_agent_calls: 0 } return r }";
    let arguments =
        r#"{"input":{"r":{"a":"\\(x) \"\"\" \u001b\u202e é","from":[-1e21,1e-7],"a b":{},"":null}}}"#;
    let sandbox = with_files(&[("main.algal", source), ("args.json", arguments)]);
    record(&sandbox, "--args args.json", 0);
    assert!(reproduce(&sandbox, "main.algal", "").contains("[\"unchecked\"]"));
}

#[test]
fn it_says_when_no_test_can_make_the_run() {
    let source = r#"program p() -> text {
  budget { max_agent_calls: 1 }
  return try { generate "Speak." using null } catch error { error.code }
}"#;
    let sandbox = with_files(&[("main.algal", source)]);
    sandbox.record_with_no_executor("main.algal", "");
    let ran = sandbox.run("algalc test --from-receipt run.json main.algal", 1);
    assert!(ran.stdout.is_empty() && ran.stderr.contains("`p` failed with EFFECT_UNBOUND"), "{}", ran.stderr);

    sandbox.write("main.algal", TITLE);
    sandbox.refuses(
        "algalc test --from-receipt run.json main.algal --format json",
        "DIGEST_MISMATCH",
        &["run.json"],
    );
    sandbox.refuses(
        "algalc test --from-receipt run.json --format json",
        "PARSE_FAILED",
        &["one .algal file"],
    );

    sandbox.write("answers.json", format!(r#"{{"b1-draft":"{}"}}"#, "a".repeat(40_000)));
    record(&sandbox, "--arg article=a --responses answers.json", 0);
    assert!(
        sandbox
            .run("algalc test --from-receipt run.json main.algal", 1)
            .stderr
            .contains("do not fit in source")
    );
}
