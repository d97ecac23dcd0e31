//! `diagram`, `report`, and where `diff` says that two runs parted. Browsers look at these in `compiler/diagram/browser`.

use algal_contract::{Value, value};

use crate::sandbox::{INBOX, INBOX_RUN, Sandbox, at, manifest, repository, text_at};

const DIVISION: &str = "examples/failing-division/main.algal";

fn with_receipts() -> Sandbox {
    let sandbox = Sandbox::with_examples();
    sandbox.write("inbox.json", sandbox.run(&format!("algal run {INBOX_RUN}"), 0).stdout);
    let failing = format!("algal run {DIVISION} --args examples/failing-division/args.json");
    sandbox.write("failed.json", sandbox.run(&failing, 1).stdout);
    sandbox
}

fn node(diagram: &Value, id: &str) -> Value {
    let nodes = at(diagram, "nodes");
    nodes
        .as_list()
        .unwrap()
        .iter()
        .find(|node| text_at(node, "id") == id)
        .unwrap_or_else(|| panic!("no {id}"))
        .clone()
}

#[test]
fn the_pictures_in_the_manual_are_current() {
    let sandbox = with_receipts();
    for (name, flags) in [
        ("research", "examples/research/main.algal --view source"),
        ("router-exact", "examples/router/main.algal"),
        ("failed-item", &format!("{DIVISION} --view source --receipt failed.json --focus result-each/i1")),
    ] {
        let drawn = sandbox.run(&format!("algalc diagram {flags} --format svg"), 0).stdout;
        let path = repository().join(format!("docs/images/{name}.svg"));
        if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
            std::fs::write(&path, &drawn).unwrap();
        }
        assert!(
            std::fs::read_to_string(path).unwrap() == drawn,
            "{name}.svg is stale: run with INSTA_UPDATE=always"
        );
    }
}

#[test]
fn plumbing_is_folded_away_and_branches_are_grouped() {
    let sandbox = Sandbox::with_examples();
    for name in ["expenses", "polish", "research"] {
        let drawn = sandbox.run(&format!("algal diagram examples/{name}/main.algal --view source"), 0).stdout;
        insta::assert_snapshot!(name, drawn);
    }
}

#[test]
fn a_hand_written_manifest_needs_no_children_or_tools() {
    let sandbox = Sandbox::new();
    let members = r#""cells": [
        {"id": "end", "kind": "tool", "tool": "unknown.v1"},
        {"id": "ask", "kind": "classifier", "prompt": "Which?", "output": {"kind": "choice", "labels": ["a", "b"]}}],
        "edges": [
        {"from": {"cell": "ask", "port": "out"}, "to": {"cell": "end", "port": "x"}, "guard": {"equals": "a"}},
        {"from": {"cell": "ask", "port": "out"}, "to": {"cell": "end", "port": "y"}, "on": "fail"}]"#;
    sandbox.write("m.json", manifest(members));
    let diagram = sandbox.run("algal diagram m.json --format json", 0).json();
    assert_eq!(text_at(&diagram, "nodes.0.category"), "model");
    assert_eq!(at(&diagram, "nodes.1.inputs.0"), value!({ "name": "x", "type": Value::Null }));
    assert_eq!(at(&diagram, "nodes.1.rank"), value!(1));
    assert_eq!(at(&diagram, "edges.0.guard"), value!({ "equals": "a" }));
    assert_eq!(text_at(&diagram, "edges.1.kind"), "failure");
    let chart = sandbox.run("algal diagram m.json", 0).stdout;
    assert!(chart.contains("-.->|\"◆ if a\"|") && chart.contains("-.-x|\"✕ on failure\"|"), "{chart}");
    sandbox.refuses("algal diagram m.json --view source", "MANIFEST_INVALID", &["--source"]);
}

#[test]
fn a_receipt_marks_cells_and_a_focus_stays_bound_to_it() {
    let sandbox = with_receipts();
    let receipt = algal_contract::json::parse(sandbox.read("failed.json")).unwrap();
    let draw = |more: &str| {
        sandbox.run(&format!("algal diagram {DIVISION} --format json --receipt failed.json {more}"), 0).json()
    };
    assert_eq!(text_at(&node(&draw(""), "result-each"), "status"), "failed");
    assert_eq!(text_at(&node(&draw("--focus result-each/i0"), "b2-per-guest"), "status"), "committed");
    let item = draw("--focus result-each/i1");
    assert_eq!(text_at(&node(&item, "b2-per-guest"), "evidence.failure.code"), "EXPR_FAILED");
    assert_eq!(at(&item, "scope.rootReceiptDigest"), at(&receipt, "digest"));
    assert_eq!(at(&item, "scope.frames.0.index"), value!(1));
    assert_eq!(text_at(&item, "scope.source"), "share.algal");

    let inbox = sandbox
        .run(&format!("algalc diagram {INBOX} --format json --view source --receipt inbox.json"), 0)
        .json();
    let each = node(&inbox, "b2-rest-each");
    assert_eq!(
        [at(&each, "attempts"), at(&each, "evidence.items"), at(&each, "maxAgentCalls")],
        [2, 2, 3].map(Value::from)
    );
}

#[test]
fn what_does_not_belong_together_is_refused() {
    let sandbox = with_receipts();
    sandbox.run(&format!("algal compile {INBOX} --out m.json"), 0);
    let labelled = sandbox.run(&format!("algal diagram m.json --source {INBOX}"), 0).stdout;
    assert_eq!(labelled, sandbox.run(&format!("algal diagram {INBOX}"), 0).stdout);
    sandbox.write("edited.json", sandbox.read("inbox.json").replace("sorry", "glad"));
    for (line, words) in [
        (format!("diagram m.json --source {DIVISION}"), "the source compiles to"),
        ("diagram m.json --receipt failed.json".into(), "failed.json: the receipt is a run of"),
        ("diagram m.json --receipt edited.json".into(), "does not match its contents"),
        ("diagram m.json --focus b2-rest-each/i0".into(), "needs the program's source"),
        (format!("diagram {INBOX} --focus b2-rest-each/i3"), "one is `b1-first`"),
        (format!("diagram {INBOX} --focus b2-rest-each/i2 --receipt inbox.json"), "never entered"),
        (format!("report failed.json --source {INBOX}"), "the receipt is a run of"),
        (format!("report edited.json --source {INBOX}"), "does not match its contents"),
    ] {
        sandbox.refuses(&format!("algal {line}"), "MANIFEST_INVALID", &[words]);
    }
    sandbox.refuses(
        &format!("algal report inbox.json --source {INBOX} --out inbox.json"),
        "PARSE_FAILED",
        &["an input"],
    );
}

#[test]
fn a_report_gives_the_verdict_of_a_replay() {
    let sandbox = with_receipts();
    let report = |receipt: &str| sandbox.run(&format!("algal report {receipt} --source {INBOX}"), 0);
    assert!(report("inbox.json").stdout.contains(r#""verdict":"same""#));
    assert_eq!(report("inbox.json").stdout, report("inbox.json").stdout);

    let mut forged =
        algal_contract::Receipt::parse(&algal_contract::json::parse(sandbox.read("inbox.json")).unwrap())
            .unwrap();
    forged.work.units -= 1;
    forged.seal().unwrap();
    sandbox.write("forged.json", forged.to_value().canonical());
    let ran = report("forged.json");
    assert!(ran.stdout.contains(r#""verdict":"different""#) && ran.stderr.contains("does not verify"));
}

#[test]
fn diff_shows_the_line_at_which_two_runs_parted() {
    let sandbox = with_receipts();
    let answers = "examples/inbox/responses.json";
    sandbox.write(answers, sandbox.read(answers).replace("sorry", "glad"));
    sandbox.write("other.json", sandbox.run(&format!("algal run {INBOX_RUN}"), 0).stdout);
    let shown =
        sandbox.run(&format!("algal diff inbox.json other.json --format text --source {INBOX}"), 1).stdout;
    insta::assert_snapshot!(shown);
    sandbox.refuses(
        &format!("algal diff inbox.json other.json --source {DIVISION}"),
        "DIGEST_MISMATCH",
        &["neither"],
    );
}
