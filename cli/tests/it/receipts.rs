//! `verify`, `diff`, `inspect`, `resume` and `call`.

use algal::store::MemoryStore;
use algal::{Executor, Reply, Request, Runtime};
use algal_contract::{Manifest, json, value};

use crate::sandbox::{INBOX, INBOX_RUN, Sandbox, at, manifest, pure, text_at};

fn recorded() -> Sandbox {
    let sandbox = Sandbox::with_examples();
    sandbox.write("receipt.json", sandbox.run(&format!("algal run {INBOX_RUN}"), 0).stdout);
    sandbox
}

#[test]
fn an_edited_receipt_neither_verifies_nor_resumes() {
    let sandbox = recorded();
    sandbox.write("edited.json", sandbox.read("receipt.json").replacen("We are sorry", "We are happy", 1));
    assert_eq!(at(&sandbox.run(&format!("algal verify edited.json {INBOX}"), 1).json(), "ok"), false.into());
    assert!(
        sandbox
            .run(&format!("algal verify edited.json {INBOX} --format text"), 1)
            .stdout
            .contains("outputs differ")
    );
    sandbox.refuses(&format!("algal resume edited.json {INBOX}"), "DIGEST_MISMATCH", &[]);
    assert_eq!(at(&sandbox.run("algal diff receipt.json edited.json", 1).json(), "same"), false.into());
    assert_eq!(at(&sandbox.run("algal diff receipt.json receipt.json", 0).json(), "mismatches"), value!([]));
}

#[test]
fn verify_needs_the_right_program() {
    let sandbox = recorded();
    sandbox.refuses("algal verify receipt.json", "STORE_MISS", &[]);
    let verdict = sandbox.run("algal verify receipt.json examples/quote/main.algal", 1).json();
    assert!(text_at(&verdict, "mismatches.0").starts_with("manifestDigest: "));
}

#[test]
fn inspect_leaves_out_outputs_and_zero_work() {
    let sandbox = Sandbox::with_examples();
    sandbox.write("bundle.json", sandbox.run(&format!("algal pack {INBOX}"), 0).stdout);
    sandbox.write(
        "receipt.json",
        sandbox.run("algal run bundle.json --responses examples/inbox/responses.json", 0).stdout,
    );
    let summary = sandbox.run("algal inspect receipt.json", 0).json();
    assert_eq!(at(&summary, "cells.input"), value!({ "status": "committed", "work": 100 }));
    assert_eq!(at(&summary, "cells.result"), value!({ "status": "skipped" }));
    assert_eq!((at(&summary, "failure"), at(&summary, "effects")), (value!(null), value!(0)));
}

#[test]
fn a_request_that_nothing_answers_gets_a_hint() {
    let sandbox = Sandbox::with_examples();
    sandbox.write("one.json", r#"{"draft.body": ["only the first"]}"#);
    let short = sandbox.run(&format!("algal run {INBOX_RUN} --responses one.json"), 1);
    assert!(text_at(&short.json(), "failure.path").contains("/i0/"));
    assert!(short.stderr.contains(r#"add an answer under "draft.body" in one.json"#), "{}", short.stderr);
    sandbox.refuses(
        &format!("algal call {INBOX} --args examples/inbox/args.json"),
        "EFFECT_UNBOUND",
        &["--responses"],
    );
}

struct NotYet;

impl Executor for NotYet {
    fn id(&self) -> &str {
        "not-yet"
    }

    fn execute(&self, _: &Request) -> Reply {
        Reply::suspend("ask later")
    }
}

#[test]
fn a_resumed_run_equals_an_uninterrupted_one() {
    let sandbox = Sandbox::new();
    let text = manifest(r#""cells":[{"id":"ask","kind":"agent","prompt":"Well?","output":{"kind":"text"}}]"#);
    let program = Manifest::parse(&json::parse(&text).unwrap()).unwrap();
    let paused =
        Runtime::new().with_executor(NotYet).run(&program, &value!({}), &mut MemoryStore::new()).unwrap();
    sandbox.write("m.json", text);
    sandbox.write("paused.json", paused.to_value().canonical());
    sandbox.write("answers.json", r#"{"ask": "Yes."}"#);
    assert!(sandbox.run("algal inspect paused.json --format text", 0).stdout.contains("at ask: waiting"));
    let resumed = sandbox.run("algal resume paused.json m.json --responses answers.json", 0);
    assert_eq!(resumed.stdout, sandbox.run("algal run m.json --responses answers.json", 0).stdout);
}

#[test]
fn a_folder_of_receipts_is_verified_in_one_call() {
    let sandbox = Sandbox::with_examples();
    let receipt = sandbox.run(&format!("algal run {INBOX_RUN} --write"), 0).stdout;
    (0..70).for_each(|number| sandbox.write(&format!("runs/{}/{number}.json", number % 2), &receipt));
    sandbox.write("runs/args.json", "{}");
    for program in ["", "examples/inbox/main.algal"] {
        assert_eq!(
            sandbox.run(&format!("algal verify runs {program} --format text"), 0).stdout,
            "70 of 70 receipts verified\n"
        );
    }
    sandbox.write("runs/0/0.json", receipt.replace("sorry", "glad"));
    sandbox.write("runs/0/10.json", &receipt[..100]);
    let report = sandbox.run("algal verify runs", 1).json().canonical();
    assert!(
        report.starts_with(r#"{"failed":2,"ok":false,"#) && report.ends_with(r#""verified":68}"#),
        "{report}"
    );
    sandbox.refuses("algal verify examples", "INPUT_MISSING", &["no receipt"]);
}

#[test]
fn moving_the_result_into_another_file_replays_as_the_same() {
    let sandbox = Sandbox::new();
    let caller = pure("() -> json", "call inner using {}");
    sandbox.write("outer.algal", format!("import inner from \"./inner.algal\"\n{caller}"));
    sandbox.write("inner.algal", pure("() -> json", "7"));
    for (before, after) in [("inner", "outer"), ("outer", "inner")] {
        sandbox.write("run.json", sandbox.run(&format!("algal run {before}.algal"), 0).stdout);
        sandbox.run(&format!("algal replay run.json --with {after}.algal"), 0);
    }
    sandbox.write("inner.algal", pure("() -> json", "8"));
    let changed = sandbox.run("algal replay run.json --with inner.algal", 1).json();
    assert_eq!(text_at(&changed, "verdict"), "different");
}
