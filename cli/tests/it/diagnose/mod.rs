//! `algal diagnose`: the JSON report and the command. The modules below hold the text reports.

mod assertions;
mod built_ins;
mod causes;
mod dialogues;
mod forms;
mod functions;
mod importer;
mod misfits;
mod records;
mod room;

use std::fs;

use algal_contract::{Receipt, Value, json, value};

use crate::sandbox::{Ran, Sandbox, at, files_under, repository, text_at};

const DIVISION: &str = "examples/failing-division/main.algal";

/// A sandbox whose `run.json` is the failing run of [`DIVISION`].
fn failed_division() -> Sandbox {
    let sandbox = Sandbox::with_examples();
    let run = sandbox.run(&format!("algal run {DIVISION} --args examples/failing-division/args.json"), 1);
    assert_eq!(run.stderr, "");
    sandbox.write("run.json", run.stdout);
    sandbox
}

/// Changes `run.json`, and gives it the digest of its new content.
fn rewrite(sandbox: &Sandbox, change: impl FnOnce(&mut Receipt)) {
    let mut receipt = Receipt::parse(&json::parse(sandbox.read("run.json")).unwrap()).unwrap();
    change(&mut receipt);
    receipt.seal().unwrap();
    sandbox.write("run.json", receipt.to_value().canonical());
}

fn without_trailing_spaces(text: &str) -> String {
    text.lines().map(|line| format!("{}\n", line.trim_end())).collect()
}

#[test]
fn every_recorded_failure_gets_a_location_and_a_cause() {
    let sandbox = Sandbox::new();
    let read = |path| json::parse(fs::read(path).unwrap()).unwrap();
    let mut failures = 0;
    for path in files_under(&repository().join("spec/conformance/source")) {
        if !path.to_str().unwrap().ends_with(".receipt.json") {
            continue;
        }
        let case = path.ancestors().nth(2).unwrap();
        let (receipt, expected) = (read(path.clone()), read(case.join("expected.json")));
        let diagnose = |format: &str| {
            let mut command = sandbox.command(&format!("algal diagnose --format {format}"));
            command.arg(&path).arg("--source").arg(case.join(text_at(&expected, "entry")));
            if let Some(root) = expected.get("sourceRoot") {
                command.arg("--source-root").arg(case.join(root.as_str().unwrap()));
            }
            Ran::of(&mut command, 0)
        };
        let report = diagnose("json").json();
        assert_eq!(at(&report, "sourceDigest"), at(&expected, "sourceDigest"), "{path:?}");
        let Some(failure) = receipt.get("failure") else {
            assert_eq!(at(&report, "issues"), value!([]), "{path:?}");
            continue;
        };
        let issue = at(&report, "issues.0");
        for member in ["code", "message", "path"] {
            assert_eq!(at(&issue, member), at(failure, member), "{path:?}");
        }
        assert_eq!(text_at(failure, "path").rsplit('/').next().unwrap(), text_at(&issue, "location.cellId"));
        let text = diagnose("text").stdout;
        let bare = format!("]: {}\n", text_at(failure, "message"));
        assert!(
            text.contains("╭─[") && !text.contains(&bare) && !text.contains(" failed: "),
            "{path:?}\n{text}"
        );
        failures += 1;
    }
    assert!(failures > 20);
}

#[test]
fn the_report_has_the_members_of_its_format() {
    let report = failed_division().run(&format!("algal diagnose run.json --source {DIVISION}"), 0).json();
    insta::assert_snapshot!(serde_json::to_string_pretty(&report).unwrap());
}

#[test]
fn an_excerpt_is_three_whole_lines_however_the_file_was_saved() {
    let sandbox = Sandbox::new();
    let lines = [
        "program p(n: json) -> json {",
        "budget { max_agent_calls: 0 }",
        "\treturn [\"é\",",
        "1,",
        "2,",
        "1 / n] }",
    ];
    sandbox.write("main.algal", format!("\u{feff}{}", lines.join("\r\n")));
    sandbox.write("run.json", sandbox.run("algal run main.algal --arg-json n=0", 1).stdout);
    let report = sandbox.run("algal diagnose run.json --source main.algal", 0).json();
    assert_eq!(text_at(&report, "issues.0.location.excerpt"), lines[2..5].join("\n"));
    let text = sandbox.run("algal diagnose run.json --source main.algal --format text", 0).stdout;
    assert!(text.contains("main.algal:6:1 "), "{text}");
}

#[test]
fn a_receipt_of_other_source_is_refused_with_both_digests() {
    let sandbox = failed_division();
    let digest = || text_at(&sandbox.run(&format!("algal digest {DIVISION}"), 0).json(), "digest");
    let (before, child) = (digest(), "examples/failing-division/share.algal");
    sandbox.write(child, sandbox.read(child).replace("/ 100", "/ 10"));
    let line = format!("algal diagnose run.json --source {DIVISION}");
    sandbox.refuses(&line, "DIGEST_MISMATCH", &["run.json", &before, &digest()]);
}

#[test]
fn an_edited_receipt_and_a_manifest_are_refused() {
    let sandbox = failed_division();
    sandbox.run(&format!("algal compile {DIVISION} --out main.json"), 0);
    sandbox.refuses("algal diagnose run.json --source main.json", "PARSE_FAILED", &["--source", "main.json"]);
    sandbox.write("run.json", sandbox.read("run.json").replace("120", "121"));
    let line = format!("algal diagnose run.json --source {DIVISION}");
    sandbox.refuses(&line, "DIGEST_MISMATCH", &["run.json", "has been changed"]);
}

#[test]
fn the_report_is_written_to_a_file_but_never_over_an_input() {
    let sandbox = failed_division();
    let line = format!("algal diagnose run.json --source {DIVISION} --format text");
    sandbox.run(&format!("{line} --out report.txt"), 0);
    assert_eq!(sandbox.read("report.txt"), sandbox.run(&line, 0).stdout);
    for input in ["run.json", "examples/failing-division/share.algal"] {
        sandbox.refuses(&format!("{line} --out {input}"), "PARSE_FAILED", &["also an input"]);
    }
}

#[test]
fn a_path_that_does_not_resolve_gets_no_location() {
    let sandbox = failed_division();
    let line = format!("algal diagnose run.json --source {DIVISION}");
    for (path, cut) in [("result-each/i8/b2-per-guest".to_owned(), false), ("x".repeat(1025), true)] {
        rewrite(&sandbox, |receipt| receipt.failure.as_mut().unwrap().path = Some(path.into()));
        let issue = at(&sandbox.run(&line, 0).json(), "issues.0");
        assert!(issue.get("location").is_none() && issue.get("unresolved").is_some(), "{issue}");
        assert_eq!(at(&issue, "callers"), value!([]));
        assert_eq!(issue.get("pathTruncated"), cut.then_some(&Value::Bool(true)));
        assert_eq!(text_at(&issue, "path").ends_with('…'), cut);
    }
}

#[test]
fn a_run_that_fails_explains_itself_to_a_log_that_asks_for_text() {
    let sandbox = failed_division();
    let run = format!("algal run {DIVISION} --args examples/failing-division/args.json");
    let logged = sandbox.run(&format!("{run} --format text"), 1).stderr;
    assert!(logged.contains("error[EXPR_FAILED]: cannot divide by `table.guests`"), "{logged}");
    assert_eq!(sandbox.run(&run, 1).stderr, "");
}

/// `script` runs a command at a terminal of its own.
#[cfg(target_os = "linux")]
#[test]
fn a_run_that_fails_at_a_terminal_explains_itself() {
    let sandbox = failed_division();
    let run = format!(
        "'{}' run {DIVISION} --args examples/failing-division/args.json",
        env!("CARGO_BIN_EXE_algal")
    );
    let mut script = sandbox.spawner("script");
    script.env("NO_COLOR", "1").args(["-qec", &format!("{run} > again.json"), "/dev/null"]);
    let terminal = Ran::of(&mut script, 1).stdout;
    assert!(terminal.contains("error[EXPR_FAILED]: cannot divide by `table.guests`"), "{terminal}");
    assert_eq!(sandbox.read("again.json"), sandbox.read("run.json"));
}
