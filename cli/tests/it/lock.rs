//! `algal lock`.

use algal_contract::{Value, value};

use crate::projects::column;
use crate::sandbox::{INBOX, Sandbox, at, pure, text_at};

const DRAFT: &str = "examples/inbox/draft.algal";
const ANSWERS: &str = "examples/inbox/responses.json";
const CASES: &str = r#"[{"name": "morning", "args": "args.json", "responses": "./responses.json"},
                        {"name": "silent", "args": "args.json", "outcome": "failed"}]"#;

/// The `inbox` example, locked with two cases and a label for its helper.
fn locked() -> Sandbox {
    let sandbox = Sandbox::with_examples();
    let draft = at(&sandbox.run(&format!("algal digest {DRAFT}"), 0).json(), "digest");
    sandbox.write("versions.json", value!({ "draft 1.0": draft }).canonical());
    sandbox.write("cases.json", CASES);
    sandbox.run(
        &format!("algal lock {INBOX} --evaluation cases.json --versions versions.json --out lock.json"),
        0,
    );
    sandbox
}

#[track_caller]
fn edit(sandbox: &Sandbox, name: &str, old: &str, new: &str) {
    assert!(sandbox.read(name).contains(old), "no {old} in {name}");
    sandbox.write(name, sandbox.read(name).replace(old, new));
}

#[track_caller]
fn verify(sandbox: &Sandbox, flags: &str, status: i32) -> Value {
    sandbox.run(&format!("algal lock {INBOX} --verify lock.json {flags}"), status).json()
}

#[track_caller]
fn drift_kinds(sandbox: &Sandbox) -> String {
    let kinds = column(&verify(sandbox, "--evaluate", 1), "drift", "kind");
    let mut kinds: Vec<_> = kinds.as_list().unwrap().iter().filter_map(Value::as_str).collect();
    kinds.dedup();
    kinds.join(" ")
}

#[test]
fn a_lock_verifies_wherever_the_project_moves_and_however_its_json_is_saved() {
    let sandbox = locked();
    let verdict = verify(&sandbox, "--evaluate", 0);
    assert_eq!(at(&verdict, "evaluation"), value!({ "cases": 2, "replayed": true }));
    for name in ["lock.json", ANSWERS] {
        sandbox.write(name, format!("\u{feff}{}", sandbox.read(name).replace("\":", "\":\r\n\t")));
    }
    std::fs::rename(sandbox.path("examples/inbox"), sandbox.path("moved")).unwrap();
    assert_eq!(sandbox.run("algal lock moved/main.algal --verify lock.json --evaluate", 0).json(), verdict);
    assert!(!sandbox.path(".algal").exists());
}

#[test]
fn each_edit_drifts_as_far_as_it_reaches() {
    for (name, old, new, kinds) in [
        (DRAFT, "// Drafts", "// Writes", "source"),
        (DRAFT, "two sentences", "one sentence", "source unit root closure version"),
        (DRAFT, "Re: ", "RE: ", "source unit root closure version evaluation"),
        (INBOX, "urgent", "pressing", "source unit root interface evaluation"),
        (INBOX, "max_items 3", "max_items 2", "source unit root analysis"),
        (ANSWERS, "sorry", "sad", "evaluation"),
        ("lock.json", r#""entry":"main"#, r#""entry":"other"#, "entry"),
        ("lock.json", "1.6.0", "1.5.0", "compiler"),
        ("lock.json", r#""failed""#, r#""complete""#, "evaluation"),
    ] {
        let sandbox = locked();
        edit(&sandbox, name, old, new);
        assert_eq!(drift_kinds(&sandbox), kinds, "{old} to {new}");
    }
}

#[test]
fn cases_run_only_when_asked_and_a_missing_file_is_drift() {
    let sandbox = locked();
    std::fs::remove_file(sandbox.path(ANSWERS)).unwrap();
    assert_eq!(at(&verify(&sandbox, "", 0), "evaluation.replayed"), value!(false));
    let verdict = verify(&sandbox, "--evaluate", 1);
    assert_eq!(column(&verdict, "drift", "subject"), value!(["morning/responses"]));
    assert_eq!(at(&verdict, "drift.0.actual"), Value::Null);
}

#[test]
fn a_damaged_lock_is_refused_with_the_place() {
    let sandbox = locked();
    let sound = sandbox.read("lock.json");
    for (old, new, words) in [
        ("source-lock.v1", "source-lock.v2", "not a lock"),
        (r#""entry""#, r#""entrance""#, "unknown field `entrance`"),
        (r#""entry":"main.algal","#, "", "missing field `entry`"),
        (r#""root":"sha256:"#, r#""root":""#, "root: expected sha256:"),
        (r#"{"maxAgentCalls":4,"requiredDepth":1}"#, "[4,1]", "analysis: "),
        (r#""source":"draft.algal""#, r#""source":"main.algal""#, "`main.algal` is there twice"),
        (r#""path":"args.json""#, r#""path":"../quote/args.json""#, "evaluation.cases[0].args.path"),
        (r#""entry""#, r#""vendored":[],"entry""#, "vendored"),
        ("}\n", "", "invalid JSON"),
    ] {
        sandbox.write("lock.json", &sound);
        edit(&sandbox, "lock.json", old, new);
        sandbox.refuses(
            &format!("algal lock {INBOX} --verify lock.json"),
            "PARSE_FAILED",
            &["lock.json: ", words],
        );
    }
}

#[test]
fn bad_cases_leave_the_old_lock_alone() {
    let sandbox = locked();
    let before = sandbox.read("lock.json");
    let line = format!("algal lock {INBOX} --evaluation cases.json --out lock.json");
    let case = |args: &str| value!({ "name": "a", "args": args });
    let inside = sandbox.path("examples/inbox/args.json");
    for (cases, code, words) in [
        (value!([]), "PARSE_FAILED", "1 to 16 cases"),
        (vec![case("args.json"); 17].into(), "PARSE_FAILED", "not 17"),
        (vec![case("args.json"); 2].into(), "PARSE_FAILED", "`a` is there twice"),
        (value!([case(inside.to_str().unwrap())]), "PARSE_FAILED", "[0].args"),
        (value!([case("../quote/args.json")]), "PARSE_FAILED", "below the source root"),
        (value!([case("absent.json")]), "PARSE_FAILED", "absent.json: cannot be read"),
        (value!([case("args.json")]), "RECEIPT_MISMATCH", "case `a`: expected the outcome `complete`"),
    ] {
        sandbox.write("cases.json", cases.canonical());
        sandbox.refuses(&line, code, &["cases.json: ", words]);
    }
    assert_eq!(sandbox.read("lock.json"), before);
}

#[cfg(unix)]
#[test]
fn a_case_cannot_follow_a_link_out_of_the_project() {
    let sandbox = locked();
    std::os::unix::fs::symlink("../quote", sandbox.path("examples/inbox/linked")).unwrap();
    edit(&sandbox, "lock.json", r#""args.json""#, r#""linked/args.json""#);
    sandbox.refuses(
        &format!("algal lock {INBOX} --verify lock.json --evaluate"),
        "PARSE_FAILED",
        &["symbolic link"],
    );
}

#[test]
fn flags_that_cannot_be_honoured_are_refused() {
    let sandbox = locked();
    sandbox.write("p.algal", pure("() -> text", r#""hi""#));
    let lock = sandbox.run("algal lock p.algal", 0).json();
    assert_eq!(text_at(&lock, "root"), text_at(&sandbox.run("algal digest p.algal", 0).json(), "digest"));
    sandbox.write("p.json", lock.canonical());
    sandbox.refuses("algal lock p.algal --versions versions.json", "DIGEST_MISMATCH", &["draft 1.0"]);
    for flags in [
        "--evaluate",
        "--format text",
        "--verify p.json --evaluate",
        "--verify p.json --evaluation cases.json",
        "--verify p.json --out p.json",
    ] {
        sandbox.refuses(&format!("algal lock p.algal {flags}"), "PARSE_FAILED", &["usage: "]);
    }
    sandbox.refuses(
        &format!("algal lock {INBOX} --evaluation cases.json --out {ANSWERS}"),
        "PARSE_FAILED",
        &["an input"],
    );
}

/// Written by version 0.1.0, which gave the runtime as `{name, version}`.
const NAMED_RUNTIME: &str = include_str!("fixtures/named-runtime.lock.json");

#[test]
fn the_runtime_is_written_as_a_version_and_read_with_a_name_too() {
    let sandbox = Sandbox::new();
    sandbox.write("main.algal", pure("(name: text) -> text", "name"));
    sandbox.write("args.json", r#"{"input": {"name": "Ada"}}"#);
    sandbox.write("cases.json", r#"[{"name": "ada", "args": "args.json"}]"#);
    let written = sandbox.run("algal lock main.algal --evaluation cases.json", 0).stdout;
    assert_eq!(written, NAMED_RUNTIME.replace(r#"{"name":"algal","version":"0.1.0"}"#, r#""0.1.0""#));
    for lock in [&written, NAMED_RUNTIME] {
        let line = "algal lock main.algal --verify lock.json --evaluate";
        sandbox.write("lock.json", lock);
        sandbox.run(line, 0);
        edit(&sandbox, "lock.json", "0.1.0", "0.0.9");
        assert_eq!(column(&sandbox.run(line, 1).json(), "drift", "subject"), value!(["runtime"]));
    }
}

#[test]
fn registries_are_accepted_and_outlive_a_new_lock() {
    for registries in [value!({ "main": { "url": "https://example.com/a.md" } }), value!(["a"])] {
        let sandbox = locked();
        edit(&sandbox, "lock.json", r#""entry""#, &format!(r#""registries":{registries},"entry""#));
        verify(&sandbox, "--evaluate", 0);
        edit(&sandbox, DRAFT, "Re: ", "RE: ");
        sandbox.run(&format!("algal lock {INBOX} --out lock.json"), 0);
        assert_eq!(
            at(&algal_contract::json::parse(sandbox.read("lock.json")).unwrap(), "registries"),
            registries
        );
        verify(&sandbox, "", 0);
    }
}

#[test]
fn a_file_of_declarations_is_locked_by_its_text() {
    let (sandbox, program) = (Sandbox::with_examples(), "examples/invoice/main.algal");
    sandbox.run(&format!("algal lock {program} --out lock.json"), 0);
    let verify = format!("algal lock {program} --verify lock.json");
    sandbox.run(&verify, 0);
    edit(&sandbox, "examples/invoice/types.algal", "// What the", "// All that the");
    assert_eq!(column(&sandbox.run(&verify, 1).json(), "drift", "kind"), value!(["source"]));
    let report = sandbox.run(&format!("algal dependencies {program} --format text"), 0).stdout;
    assert!(report.contains("(declarations)"), "{report}");
}
