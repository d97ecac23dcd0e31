//! Scores, comparisons, and verifying a report.

use algal_contract::{Value, json, value};

use super::{ECHO, executor, number_at, says};
use crate::providers::mock::{Mock, Response, data};
use crate::sandbox::{Sandbox, at, pure};

/// `a.algal` is right on the first 6 of 20 cases and fails on the last, and `b.algal` on all but the first 2.
fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    let label = r#"(n: integer) -> text in ["low", "high"]"#;
    sandbox.write("a.algal", pure(label, r#"if 20 / (20 - n) > 0 { "low" } else { "high" }"#));
    sandbox.write("b.algal", pure(label, r#"if n > 2 && n <= 6 { "low" } else { "high" }"#));
    let case = |n| {
        format!(
            "c{n};{};{n};{}\n",
            if n % 2 == 0 { "Train" } else { "holdout" },
            if n <= 6 { "Low" } else { "high" }
        )
    };
    sandbox.write(
        "cases.csv",
        (1..=20).map(case).fold("ID;split;N;expect\n".to_owned(), |file, line| file + &line),
    );
    sandbox
}

const EVAL: &str = "algal eval a.algal b.algal --cases cases.csv";

#[test]
fn the_figures_are_those_of_the_textbooks() {
    let sandbox = project();
    let report = sandbox.run(&format!("{EVAL} --format json"), 0).json();
    let first = ["program", "passed", "total", "failed", "splits.train.passed"]
        .map(|it| at(&report, &format!("candidates.0.{it}")));
    assert_eq!(Value::from(first.to_vec()), value!(["a.algal", 6, 20, 1, 3]));
    // Wilson's interval for 6 of 20, and McNemar's exact test of 14 against 2.
    let figures = [
        ("candidates.0.score", 0.3),
        ("candidates.0.interval.0", 0.145_477),
        ("candidates.0.interval.1", 0.518_973),
        ("comparisons.0.difference", 0.6),
        ("comparisons.0.p", 274.0 / 65_536.0),
    ];
    for (path, figure) in figures {
        assert!((number_at(&report, path) - figure).abs() < 1e-6, "{path}: {}", at(&report, path));
    }
    assert_eq!(
        (at(&report, "comparisons.0.lost"), at(&report, "comparisons.0.chanceExplains")),
        (value!(["c1", "c2"]), false.into())
    );
    assert_eq!(
        at(&report, "candidates.0.confusion"),
        value!([{ "labels": ["high", "low"], "counts": [[0, 13, 1], [0, 6, 0]] }])
    );

    let text = sandbox.run(EVAL, 0).stdout;
    assert!(
        text.contains("+60.0 points") && text.contains("a.algal: it failed on 1 case, which scored 0"),
        "{text}"
    );
    assert!(sandbox.run(&format!("{EVAL} --min-score 0.5"), 1).stderr.contains("a.algal scores 0.3000"));
    sandbox.run("algal eval b.algal --cases cases.csv --min-score 0.9 --split holdout", 0);
}

/// The document with another value at a path, and the digest that it then has.
pub(super) fn forged(document: &Value, path: &str, value: &Value) -> Value {
    fn put(whole: &Value, steps: &[&str], value: &Value) -> Value {
        match (whole, steps) {
            (_, []) => value.clone(),
            (Value::List(items), [step, rest @ ..]) => items
                .iter()
                .enumerate()
                .map(|(at, it)| if at.to_string() == *step { put(it, rest, value) } else { it.clone() })
                .collect(),
            (_, [step, rest @ ..]) => whole
                .as_map()
                .unwrap()
                .with(step.to_string(), put(whole.get(step).unwrap_or(&Value::Null), rest, value))
                .into(),
        }
    }
    let body = put(document, &Vec::from_iter(path.split('.')), value).as_map().unwrap().without("digest");
    body.with("digest", Value::from(&body).digest()).into()
}

#[test]
fn a_report_verifies_with_no_source_at_hand_and_no_forgery_does() {
    let sandbox = project();
    sandbox.run(&format!("{EVAL} --out report.json"), 0);
    ["a.algal", "b.algal", "cases.csv"]
        .iter()
        .for_each(|file| std::fs::remove_file(sandbox.path(file)).unwrap());
    assert!(sandbox.run("algal eval verify report.json", 0).stdout.contains("40 runs replayed"));
    let report = json::parse(sandbox.read("report.json")).unwrap();
    let others_receipt = at(&report, "candidates.0.runs.1.receipt");
    let forgeries = [
        ("candidates.0.passed", value!(7)),
        ("candidates.0.interval.0", value!(0)),
        ("candidates.0.runs.9.score", value!(1)),
        ("candidates.0.runs.9.result", value!("high")),
        ("candidates.0.runs.0.receipt", others_receipt),
        ("candidates.0.runs", value!([])),
        ("candidates.0.spent.tokensIn", value!(5)),
        ("candidates.1.sources.0.text", at(&report, "candidates.0.sources.0.text")),
        ("candidates.1.confusion.0.counts.0.0", value!(0)),
        ("comparisons.0.lost", value!([])),
        ("cases.0.expect", value!("high")),
        ("cases.0.args.n", value!(3)),
        ("extra", value!(1)),
    ];
    for (path, value) in forgeries {
        sandbox.write("forged.json", forged(&report, path, &value).canonical());
        assert!(sandbox.run("algal eval verify forged.json", 1).stdout.starts_with("not verified"), "{path}");
    }
    sandbox.write(
        "forged.json",
        sandbox.read("report.json").replace("\"a.algal\",\"runs", "\"z.algal\",\"runs"),
    );
    assert!(sandbox.run("algal eval verify forged.json", 1).stdout.contains("digest"));
    assert!(
        sandbox
            .run("algal eval verify report.json --dir elsewhere", 1)
            .stdout
            .contains("is not in the store")
    );
}

#[test]
fn a_scorer_gives_a_boolean_a_number_or_feedback_and_nothing_else() {
    let sandbox = project();
    let scored = |signature: &str, result: &str| {
        sandbox.write("s.algal", pure(signature, result));
        "algal eval b.algal --cases cases.csv --scorer s.algal --out report.json --json"
    };
    let score = |line| number_at(&sandbox.run(line, 0).json(), "candidates.0.score");
    assert_eq!(score(scored("(args: json) -> boolean", "args.n <= 5")), 0.25);
    assert_eq!(score(scored("(result: text) -> number", r#"if result == "low" { 1 } else { 0.5 }"#)), 0.6);
    let report = sandbox
        .run(
            scored("(args: json, expect: text) -> json", r#"{ score: 1 / (args.n - 1), feedback: expect }"#),
            0,
        )
        .json();
    assert_eq!(
        (at(&report, "candidates.0.runs.1.feedback"), at(&report, "candidates.0.runs.0.scorerFailure.code")),
        ("Low".into(), "EXPR_FAILED".into())
    );
    sandbox.run("algal eval verify report.json", 0);
    for (signature, result, words) in [
        ("(args: json) -> number", "2", "must give a boolean"),
        ("(answer: text) -> number", "1", "and no `answer`"),
        ("(result: number) -> number", "1", "failed on every case"),
    ] {
        sandbox.refuses(scored(signature, result), "SCORER_INVALID", &[words]);
    }
}

#[test]
fn models_are_compared_and_after_an_edit_only_changed_requests_are_paid_for() {
    let mock = Mock::new(|body| match (at(body, "model").as_str(), data(body).trim()) {
        (Some("default"), "b") => Response::status(
            200,
            value!({ "choices": [], "usage": { "prompt_tokens": 1, "completion_tokens": 1 } }),
        ),
        (Some("big"), word) => says(&word.to_uppercase()),
        (_, word) => says(word),
    });
    let sandbox = Sandbox::new();
    sandbox.write("main.algal", ECHO);
    sandbox.write("algal.toml", executor("default", &mock) + &executor("big", &mock));
    sandbox.write(
        "cases.jsonl",
        "{\"args\":{\"word\":\"a\"},\"expect\":\"A\"}\n{\"args\":{\"word\":\"b\"},\"expect\":\"B\"}\n",
    );
    let eval = "algal eval main.algal --cases cases.jsonl --executor default --executor big --json --out report.json";
    let figures = || {
        let report = sandbox.run(eval, 0).json();
        sandbox.run("algal eval verify report.json", 0);
        ["0.score", "0.failed", "1.score", "1.spent.tokensIn"]
            .map(|it| number_at(&report, &format!("candidates.{it}")))
    };
    assert_eq!((figures(), mock.received().len()), ([0.0, 1.0, 1.0, 122.0], 4));
    // The failure is kept too, or each evaluation would give it another chance.
    sandbox.write("main.algal", ECHO.replace("  let reply", "  let unused = 1\n  let reply"));
    assert_eq!((figures(), mock.received().len()), ([0.0, 1.0, 1.0, 122.0], 4));
    sandbox.write(
        "main.algal",
        ECHO.replace(": 1", ": 2").replace("return reply", "return generate \"Again.\" using reply"),
    );
    assert_eq!((figures(), mock.received().len()), ([0.0, 1.0, 1.0, 244.0], 7));
    sandbox.run(&format!("{eval} --fresh"), 0);
    sandbox.run(eval, 0);
    assert_eq!(mock.received().len(), 14);
    sandbox.refuses(
        &format!("{eval} --executor huge"),
        "EFFECT_UNBOUND",
        &["no executor is called `huge`", "`big`"],
    );
    let options = sandbox.read("algal.toml");
    sandbox.write("algal.toml", options.replace("price", "# price"));
    sandbox.refuses(&format!("{eval} --max-cost 1"), "EFFECT_UNBOUND", &["no `price`"]);
    drop(mock);
    sandbox.refuses(&format!("{eval} --fresh"), "EFFECT_FAILED", &["gives no answers"]);
}

#[test]
fn equal_requests_of_one_run_are_each_asked() {
    let mock = Mock::in_turn(vec![says("x"), says("y")]);
    let sandbox = Sandbox::new();
    let program = r#"program vote(word: text) -> json {
      budget { max_agent_calls: 2 }
      return each n in [word, word] max_items 2 { generate "Guess." using n }
    }"#;
    sandbox.write("main.algal", program);
    sandbox.write("algal.toml", executor("default", &mock));
    sandbox.write("cases.jsonl", r#"{"word": "a", "expect": ["x", "y"]}"#);
    (0..2).for_each(|_| _ = sandbox.run("algal eval main.algal --cases cases.jsonl --min-score 1", 0));
    assert_eq!(mock.received().len(), 2);
}

#[test]
fn no_write_is_made_and_no_person_is_asked() {
    let sandbox = Sandbox::new();
    let program = r#"record Sent { id: text min 2, on: date, parts: [integer min 3] min 1, how: text in ["post", "mail"] }
    write tool send(word: text) -> Sent from "send.v1"
    program p(word: text) -> json {
      budget { max_agent_calls: 1 }
      let ok = approve "Send it?" using word
      return if ok { call send using { word } } else { null }
    }"#;
    sandbox.write("main.algal", program);
    sandbox.write(
        "cases.jsonl",
        r#"{"word": "a", "expect": {"id": "xx", "on": "1970-01-01", "parts": [3], "how": "mail"}}"#,
    );
    for options in ["", "[tools.\"send.v1\"]\ncommand = \"echo > sent\"\neffect = \"write\"\ncost = 7\n"] {
        sandbox.write("algal.toml", options);
        sandbox.run("algal eval main.algal --cases cases.jsonl --min-score 1 --out report.json", 0);
        sandbox.run("algal eval verify report.json", 0);
    }
    assert!(!sandbox.path("sent").exists());
}

#[test]
fn an_absent_field_equals_null_and_an_expectation_that_cannot_be_met_is_pointed_out() {
    let sandbox = Sandbox::new();
    let program = pure("(id: text, note: text?) -> R", "{ id, note }");
    sandbox.write("main.algal", format!("record R {{ id: text, note: text? }}\n{program}"));
    let expected = [r#"{"id":"a"}"#, r#"{"id":"a","note":null}"#, r#"{"di":"a"}"#];
    sandbox.write("cases.jsonl", expected.map(|it| format!("{{\"id\":\"a\",\"expect\":{it}}}\n")).concat());
    let ran = sandbox.run("algal eval main.algal --cases cases.jsonl", 0);
    assert!(
        ran.stdout.contains(" 2/3 ") && ran.stderr.contains(r#"1 case, such as {"di":"a"} in case `3`"#),
        "{}",
        ran.stderr
    );
}

#[test]
fn a_bad_case_is_refused_with_its_line() {
    let sandbox = project();
    for (cases, words) in [
        (
            "{\"args\":{\"n\":1},\"expect\":\"low\"}\n\n{\"args\":{\"m\":1},\"expect\":\"low\"}",
            "line 3: the program has no parameter `m`",
        ),
        ("{\"args\":{\"n\":1},\"expect\":\"low\"}\n{\"args\":{\"n\":1}}", "line 2: it has no `expect`"),
        ("id,n,expect\nx,1,low\nx,2,low", "line 3: the case on line 2 has the id `x` too"),
        ("n,expect\n", "it has 0 cases"),
    ] {
        sandbox.write("bad.txt", cases);
        sandbox.refuses("algal eval a.algal --cases bad.txt", "PARSE_FAILED", &["bad.txt", words]);
    }
    sandbox.write("answers.json", "{}");
    let over_the_script = format!("{EVAL} --responses answers.json --out answers.json");
    sandbox.refuses(&over_the_script, "PARSE_FAILED", &["also an input"]);
    sandbox.refuses(&format!("{EVAL} --html b.algal"), "PARSE_FAILED", &["also an input"]);
}

#[test]
fn the_page_has_the_plot_and_each_run_and_takes_no_text_for_markup() {
    let sandbox = Sandbox::new();
    sandbox.write("main.algal", pure("(word: text) -> text", "word"));
    sandbox.write("cases.csv", "id,split,word,expect\n<b>,<u>,<script>,<script>\n2,<u>,<i>,<script>\n");
    let report =
        sandbox.run("algal eval main.algal main.algal --cases cases.csv --html page.html --json", 0).json();
    let (page, receipt) = (sandbox.read("page.html"), at(&report, "candidates.1.runs.1.receipt"));
    assert!(
        page.contains("<svg")
            && page.contains(receipt.as_str().unwrap())
            && page.contains("<b>&lt;b&gt;</b>")
    );
    assert!(["<script", "<i>", "<u>"].iter().all(|markup| !page.contains(markup)));
}
