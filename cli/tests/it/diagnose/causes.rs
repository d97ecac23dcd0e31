//! The text report for each way in which a program can fail.

use algal_contract::{Map, Value, value};

use super::without_trailing_spaces;
use crate::sandbox::Sandbox;

const HEAD: &str = r#"import child from "./child.algal"
closed record Reply { title: text max 5, tags: [slug] }
record Pick { k: text in ["a", "b", "c"] }
"#;

const CHILD: &str = "program child(row: json) -> json {
  budget { max_agent_calls: 0 }
  let twice = row * 2
  return twice + 1
}
";

struct Case {
    signature: &'static str,
    budget: &'static str,
    result: &'static str,
    args: Value,
    answers: Value,
}

fn pure(result: &'static str, x: Value) -> Case {
    let (signature, budget) = ("(x: json) -> json", "max_agent_calls: 0");
    Case { signature, budget, result, args: value!({ "x": x }), answers: value!({}) }
}

fn asking(result: &'static str, id: &str, answer: Value) -> Case {
    let answers = Map::new().with(id, value!([answer])).into();
    Case { budget: "max_agent_calls: 1", answers, ..pure(result, "hello".into()) }
}

fn writing(result: &'static str, answer: Value) -> Case {
    Case { signature: "(x: json) -> text", ..asking(result, "result", answer) }
}

fn deciding(result: &'static str, answer: Value) -> Case {
    asking(result, "result-decide", value!({ "answers": { "answer": answer } }))
}

impl Case {
    /// A sandbox with the program and its receipt.
    fn run(&self) -> Sandbox {
        let Case { signature, budget, result, .. } = self;
        let sandbox = Sandbox::new();
        let program =
            format!("{HEAD}program p{signature} {{\n  budget {{ {budget} }}\n  return {result}\n}}\n");
        sandbox.write("main.algal", program);
        sandbox.write("child.algal", CHILD);
        sandbox.write("args.json", value!({ "input": &self.args }).canonical());
        sandbox.write("answers.json", self.answers.canonical());
        // A bundle runs even with an argument missing.
        sandbox.write("bundle.json", sandbox.run("algal pack main.algal", 0).stdout);
        let run = sandbox
            .command("algal run bundle.json --args args.json --responses answers.json")
            .output()
            .unwrap();
        assert!(!run.stdout.is_empty(), "{result}\n{}", String::from_utf8_lossy(&run.stderr));
        sandbox.write("run.json", run.stdout);
        sandbox
    }

    fn diagnose(&self, flags: &str) -> String {
        self.run().run(&format!("algal diagnose run.json --source main.algal {flags}"), 0).stdout
    }
}

fn reports(cases: &[Case]) -> String {
    let reports: Vec<_> =
        cases.iter().map(|case| without_trailing_spaces(&case.diagnose("--format text"))).collect();
    reports.join("\n========\n\n")
}

#[test]
fn expressions() {
    insta::assert_snapshot!(reports(&[
        pure("10 % (x.a - x.b)", value!({ "a": 3, "b": 3 })),
        pure("{ z: 1 / x.n, a: [0, x.prise * 2] }", value!({ "n": 0, "price": 4 })),
        pure("x.a - (x.b - 1)", value!({ "a": "left", "b": "right" })),
        pure("x.a.b.c > 1 && x.ok", value!({ "a": 7 })),
        pure("x.skip || !x.flag", value!({ "skip": false, "flag": "yes" })),
        pure("if x == 0 { 2 / x } else { 1 / x }", value!(0)),
        pure("x * x", value!(1e200)),
        Case {
            signature: "(x: Pick, n: json) -> json",
            args: value!({ "x": { "k": "b" }, "n": 0 }),
            ..pure("match x.k { a => 1 / n, b => { v: 2 / n }.v, c => 3 / n }", Value::Null)
        },
    ]));
}

#[test]
fn list_transforms() {
    let rows = value!([{ "parts": [1, 2] }, { "parts": [4, 0] }]);
    insta::assert_snapshot!(reports(&[
        pure(
            "map over row in x using\n    fold over sum, part in row.parts from 0 using sum + 8 / part",
            rows
        ),
        pure("filter over row in x using row.keep", value!([{ "keep": true }, { "keep": 1 }])),
        pure("map over row in x.rows using row", value!({})),
        pure("fold over n, a in x from 0 using fold over m, b in x from n using m + b", (0..200).collect()),
    ]));
}

const CHOICE: &str = r#"decide "Which?" using x as choice { a: "A", b: "B" }"#;
const REPLY: &str = r#"generate "Reply." using x as Reply"#;

#[test]
fn a_score_keyed_by_position_is_shown_the_right_form() {
    let score = r#"decide "How good?" using x as score { "poor", "very good" }"#;
    let case =
        deciding(score, value!({ "score": 2, "confidence": 1, "probabilities": { "0": 0.25, "1": 0.75 } }));
    let form = r#"keyed by position, but must be keyed by label: {"poor": P, "very good": P}"#;
    assert!(case.diagnose("--format text").contains(form));
    let said = case.run().run("algal run main.algal --args args.json --responses answers.json", 1).stderr;
    assert!(said.contains(form), "{said}");
}

#[test]
fn answers() {
    insta::assert_snapshot!(reports(&[
        deciding(CHOICE, value!({ "choice": "a", "confidence": 1, "probabilities": { "a": 1, "b": 1.5 } })),
        deciding(CHOICE, value!({ "choice": "a", "confidence": 90, "probabilities": {} })),
        deciding(CHOICE, value!({ "choice": "a" })),
        asking(CHOICE, "result-decide", "a".into()),
        deciding(r#"decide "Likely?" using x as noul"#, value!({ "noul": -1 })),
        asking(REPLY, "result", value!({ "titel": "Hi", "tags": [] })),
        asking(REPLY, "result", value!({ "title": "Far too long", "tags": [] })),
        asking(REPLY, "result", value!({ "title": "Hi", "tags": ["ok", "Not OK"] })),
        writing(r#"generate "Reply." using x"#, value!({ "text": "Hi" })),
    ]));
}

#[test]
fn budgets() {
    let each =
        |budget| Case { budget, ..pure("each child over row in x using {} max_items 64", (0..64).collect()) };
    let generate = |budget| Case { budget, ..writing(r#"generate "Reply." using x"#, "Good morning".into()) };
    insta::assert_snapshot!(reports(&[
        each("max_agent_calls: 0, max_steps: 100"),
        each("max_agent_calls: 0, max_work: 2000"),
        generate("max_agent_calls: 1, max_context_bytes: 20"),
        generate("max_agent_calls: 1, max_output_bytes: 8"),
    ]));
}

#[test]
fn arguments_and_results() {
    insta::assert_snapshot!(reports(&[
        Case {
            signature: "(go: json, other: json, tip_percent: json) -> json",
            args: value!({ "go": true, "tip_percent": 1 }),
            ..pure("if go { call child using { row: tip_percent } } else { other }", Value::Null)
        },
        Case { signature: "(x: text) -> text", ..pure("x", value!(4)) },
        Case { signature: "(x: json) -> Reply", ..pure("{ title: \"Hi\", tags: [\"ok\", x] }", value!(4)) },
    ]));
}

#[test]
fn no_recorded_value_is_shown_when_asked_not_to() {
    let cases = [
        pure("each child over row in x using {} max_items 2", value!(["secret"])),
        pure("map over row in x using row.secrets + 1", value!([{ "Secrets": "secret" }])),
        writing(r#"generate "Pick." using x as text in ["a", "b"]"#, "secret".into()),
        asking(REPLY, "result", value!({ "title": "Hi", "tags": [], "secret": 1 })),
        deciding(CHOICE, value!({ "choice": "secret", "confidence": 1, "probabilities": {} })),
        Case { signature: "(x: Pick) -> json", ..pure("x", value!({ "k": "secret" })) },
    ];
    for case in &cases {
        assert!(case.diagnose("--format text").contains("\"secret\""), "{}", case.result);
        for flags in ["--format text --no-values", "--no-values"] {
            let report = case.diagnose(flags).replace("secrets", "");
            assert!(!report.contains("ecret"), "{report}");
        }
    }
    insta::assert_snapshot!(without_trailing_spaces(&cases[0].diagnose("--format text --no-values")));
}

#[test]
fn values_are_clipped_and_cannot_control_the_terminal() {
    let report = pure("x - 1", format!("\u{1b}[2J\u{9b}\u{202e}\n{}", "é".repeat(70)).repeat(300).into());
    let report = report.diagnose("--format text");
    assert!(report.contains("é…") && report.len() < 1000, "{report}");
    assert!(!report.contains(['\u{1b}', '\u{9b}', '\u{202e}']), "{report:?}");
}

#[test]
fn a_line_too_long_to_draw_is_named_instead() {
    let sandbox = pure("1 / x", value!(0)).run();
    sandbox.write(
        "main.algal",
        sandbox.read("main.algal").replace("1 / x", &format!("1 / x // {}", "-".repeat(400))),
    );
    let report = sandbox.run("algal diagnose run.json --source main.algal --format text", 0).stdout;
    assert!(report.contains("  at main.algal:6:10\n  main.algal:6:14: this is 0\n"), "{report}");
}
