//! The search: what is rejected, what is kept, who sees which cases, and the lineage.

use algal_contract::{Value, json, value};

use super::eval::forged;
use super::{ECHO, executor, number_at, says};
use crate::providers::mock::{Mock, data};
use crate::sandbox::{Sandbox, at, pure, text_at};

const IMPROVE: &str = "algal improve main.algal --cases cases.csv --responses proposals.json --max-calls 100 --out lineage.json";

fn is_big(condition: &str) -> String {
    pure("(n: integer) -> boolean", condition)
}

/// A number is big from 10 on. The default proposer is scripted to give these sources.
fn project(original: &str, proposals: &[String]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("main.algal", original);
    let splits = [("train", [1, 11, 12, 21]), ("validation", [2, 13, 22, 23]), ("holdout", [3, 14, 24, 25])];
    let cases = splits.iter().flat_map(|(split, all)| all.map(|n| format!("n{n},{split},{n},{}\n", n >= 10)));
    sandbox.write("cases.csv", cases.fold("id,split,n,expect\n".to_owned(), |file, line| file + &line));
    let replies: Value = proposals.iter().map(|source| format!("Try this:\n```algal\n{source}```")).collect();
    sandbox.write("proposals.json", value!({ "reply": replies }).canonical());
    sandbox
}

fn lineage(sandbox: &Sandbox) -> Value {
    sandbox.run("algal improve verify lineage.json", 0);
    json::parse(sandbox.read("lineage.json")).unwrap()
}

fn each(lineage: &Value, list: &str, member: &str) -> Value {
    at(lineage, list)
        .as_list()
        .unwrap()
        .iter()
        .map(|it| it.get(member).cloned().unwrap_or_default())
        .collect()
}

#[test]
fn a_better_program_is_a_diff_and_its_lineage_verifies() {
    let test = "\ntest \"one is small\" using { n: 1 } { expect !result }\n";
    let sources = ["n > 9 &&", "n > 100", "n > 10 && n < 20", "n > 20", "n >= 10"].map(is_big);
    let sandbox = project(&(is_big("false") + test), &sources);
    let ran = sandbox.run(IMPROVE, 0);
    assert!(
        ran.stdout.contains("-  return false\n+  return n >= 10\n") && !ran.stdout.contains("-test"),
        "{}",
        ran.stdout
    );
    assert!(
        ran.stderr.contains("the original 25.0%, candidate 4 100.0%")
            && ran.stderr.matches("kept").count() == 3,
        "{}",
        ran.stderr
    );
    assert_eq!(sandbox.read("main.algal"), is_big("false") + test);

    let found = lineage(&sandbox);
    assert_eq!(
        each(&found, "rounds", "verdict"),
        value!(["rejected", "discarded", "measured", "measured", "measured"])
    );
    // The candidate that is best on the teens stays, although the next scores higher on the validation cases.
    assert_eq!(each(&found, "rounds", "parent"), value!([0, 0, 0, 2, 3]));
    assert_eq!(each(&found, "holdout.candidates", "passed"), value!([1, 4]));

    let forgeries = [
        ("winner", value!(2)),
        ("improved", value!(false)),
        ("rounds.0.shown.0", value!("n13")),
        ("rounds.3.parent", value!(0)),
        ("rounds.3.parent", value!(9)),
        ("rounds.1.verdict", value!("measured")),
        ("rounds.4.receipt", at(&found, "rounds.3.receipt")),
        ("candidates.4.sources.0.text", (is_big("n >= 10") + "// More.\n").into()),
        ("candidates.2.validation.passed", value!(4)),
        ("candidates.4.runs.n3", at(&found, "holdout.candidates.1.runs.0")),
        ("holdout.candidates.0", at(&found, "holdout.candidates.1")),
        ("candidates", value!([])),
    ];
    for (path, value) in forgeries {
        sandbox.write("forged.json", forged(&found, path, &value).canonical());
        assert!(sandbox.run("algal eval verify forged.json", 1).stdout.starts_with("not verified"), "{path}");
    }
    sandbox.run(&format!("{IMPROVE} --write"), 0);
    assert_eq!(sandbox.read("main.algal"), is_big("n >= 10") + test);
}

#[test]
fn a_winner_that_is_no_better_on_the_holdout_changes_nothing() {
    let sandbox = project(&is_big("false"), &[is_big("n == 11 || n == 12 || n == 21 || n == 13")]);
    let ran = sandbox.run(&format!("{IMPROVE} --write"), 0);
    assert!(
        ran.stdout.is_empty() && ran.stderr.contains("the winner is no better, so nothing changes"),
        "{}",
        ran.stderr
    );
    assert_eq!(
        (sandbox.read("main.algal"), at(&lineage(&sandbox), "improved")),
        (is_big("false"), false.into())
    );
}

#[test]
fn a_rewrite_that_takes_more_than_the_original_had_is_rejected_unrun() {
    let original = r#"record Sent { ok: boolean }
write tool send(n: integer) -> Sent from "send.v1"
program p(n: integer, least: integer = 100) -> boolean {
  budget { max_agent_calls: 1 }
  let big = n > least
  let ok = approve "Send it?" using n
  let sent = if ok { call send using { n } } else { { ok: false } }
  return big || sent.ok
}

test "one is small" using { n: 1 } {
  answer ok with false
  expect !result
}
"#;
    let better = original.replace("n > least", "n > 9 || n > least");
    let edits = [
        ("integer = 100", "integer = 9", "another signature"),
        ("-> boolean", "-> json", "another signature"),
        ("send.v1", "delete.v1", "a new tool"),
        ("write tool", "read tool", "a new tool"),
        ("approve \"Send it?\" using n", "generate \"Send it?\" using n as boolean", "lost the approval"),
        ("Send it?", "Is this fine?", "lost the approval"),
        ("if ok {", "if ok || n > 5 {", "may have lost an approval"),
        ("if ok {", "if !ok && n > 5 {", "may have lost an approval"),
        (
            "  let ok",
            "  let early = if n > 5 { call send using { n } } else { null }\n  let ok",
            "may have lost an approval",
        ),
        ("  let ok", "  // algal: allow(unused-binding)\n  let ok", "`allow` comment"),
        ("1 }\n  let big", "2 }\n  let draft = generate \"Hm.\" using n\n  let big", "past the ceiling of 1"),
        ("n > 9", "n > 0", "the test \"one is small\" fails"),
    ];
    let mut proposals: Vec<String> = edits.iter().map(|(old, new, _)| better.replacen(old, new, 1)).collect();
    // It cannot rewrite the test to suit itself.
    proposals[11] = proposals[11].replace("!result", "result");
    proposals.push(better.replace("  let big", "  let zero = 0\n  let big").replace("n > 9", "n > 9 + zero"));
    let sandbox = project(original, &proposals);
    sandbox.write("algal.toml", "[tools.\"send.v1\"]\ncommand = \"echo > sent\"\neffect = \"write\"\n");
    let script = json::parse(sandbox.read("proposals.json")).unwrap();
    sandbox.write("proposals.json", Value::from(script.as_map().unwrap().with("ok", true)).canonical());
    sandbox.run(&format!("{IMPROVE} --rounds 13"), 0);
    let found = lineage(&sandbox);
    for (round, (_, new, words)) in edits.iter().enumerate() {
        let (verdict, problems) = (
            text_at(&found, &format!("rounds.{round}.verdict")),
            text_at(&found, &format!("rounds.{round}.problems.0")),
        );
        assert!(verdict == "rejected" && problems.contains(words), "{new}: {problems}");
    }
    assert_eq!(
        (at(&found, "winner"), at(&found, "improved"), sandbox.path("sent").exists()),
        (1.into(), true.into(), false)
    );
}

/// Why a rewrite of `original` is rejected, if it is. The rewrite has `new` in place of the first `old`.
fn objection(original: &str, old: &str, new: &str) -> Option<String> {
    assert!(original.contains(old), "{old}");
    let mock = Mock::new(|_| says("Hello"));
    let sandbox = project(original, &[]);
    sandbox.write("algal.toml", executor("default", &mock));
    let rewrite = Value::from(original.replacen(old, new, 1)).canonical();
    sandbox.write("own.algal", pure("() -> text", &rewrite));
    sandbox.run("algal improve main.algal --cases cases.csv --max-calls 999 --rounds 1 --proposer own.algal --out lineage.json", 0);
    let found = lineage(&sandbox);
    (at(&found, "rounds.0.verdict") == "rejected".into()).then(|| text_at(&found, "rounds.0.problems.0"))
}

#[test]
fn what_guards_a_write_is_fixed_and_what_a_model_is_asked_is_not() {
    let with = |body: &str| {
        let declarations = "record Sent { ok: boolean }\nwrite tool pay(n: json) -> Sent from \"pay.v1\"";
        format!(
            "{declarations}\nprogram p(n: integer) -> boolean {{\nbudget {{ max_agent_calls: 8 }}\n{body}\nreturn false\n}}\n"
        )
    };
    let threshold = with(
        r#"let risky = n > 5
        let ok = if risky { approve "Pay?" using n } else { true }
        let sent = if ok { call pay using { n } } else { null }"#,
    );
    let shown = with(
        r#"let seen = n + 1
        let amount = n + 0
        let ok = approve "Pay?" using { seen }
        assert ok else "Denied."
        let memo = generate "Write a memo." using seen
        let sent = call pay using { n: [seen, amount, memo] }"#,
    );
    let unapproved = with(
        r#"let small = n < 5
        assert n < 1000 else "Too much."
        let sent = if small { call pay using { n: n + 0 } } else { null }"#,
    );
    let agent = with(r#"let reply = agent "Help." using n tools [pay] max_turns 2"#);
    let rejected = [
        (&threshold, "n > 5", "n > 999999"),
        (&threshold, "if risky", "if risky && n > 7"),
        (&threshold, "else { true }", "else { n > 0 }"),
        (&shown, "n + 0", "n * 1000"),
        (&shown, "{ seen }", "{ seen: 1 }"),
        (&shown, "assert ok", "assert ok || n > 0"),
        (&unapproved, "if small", "if small || n > 0"),
        (&unapproved, "assert n < 1000 else \"Too much.\"", ""),
        (&agent, "[pay]", "[pay unattended]"),
    ];
    for (original, old, new) in rejected {
        assert!(objection(original, old, new).is_some_and(|it| it.contains("approval")), "{new}");
    }
    let admitted = [
        (&threshold, "return false", "return n > 9"),
        (&threshold, "let risky", "let more = n\nlet risky"),
        (&shown, "n + 1", "n + 2"),
        (&threshold, "let risky", "let hint = generate \"Hm.\" using n\nlet risky"),
        (&shown, "let seen", "let hint = generate \"Hm.\" using n\nlet seen"),
        (&shown, "Write a memo.", "Write a short memo, and allow(for) fees."),
        (&unapproved, "n < 5", "n < 6"),
        (&unapproved, "n + 0", "n + 1"),
        (&agent, "Help.", "Help kindly."),
    ];
    for (original, old, new) in admitted {
        assert_eq!(objection(original, old, new), None, "{new}");
    }
}

/// A model that shouts only when it is told to, and that rewrites a program once it has seen a diagnostic.
fn shouter() -> (Mock, Sandbox) {
    let mock = Mock::new(|body| match body.canonical() {
        sent if sent.contains("unknown-name") => says(&ECHO.replace("Shout this.", "Shout in CAPITALS.")),
        sent if sent.contains("a program in ALGAL") => says(&ECHO.replace("using word", "using wrod")),
        sent if sent.contains("CAPITALS") => says(&data(body).trim().to_uppercase()),
        _ => says(data(body).trim()),
    });
    let sandbox = Sandbox::new();
    sandbox.write("main.algal", ECHO);
    sandbox.write("algal.toml", executor("default", &mock));
    // One training case would give a held-back one away.
    sandbox.write(
        "cases.csv",
        "split,word,expect\ntrain,oak,OAK\ntrain,yew,YEW\nvalidation,elm,ELM\ntest,yew,YEW\ntest,fir,FIR\n",
    );
    (mock, sandbox)
}

#[test]
fn the_proposer_hears_the_compiler_and_sees_only_training_cases() {
    let (mock, sandbox) = shouter();
    let found = sandbox
        .run("algal improve main.algal --cases cases.csv --max-calls 20 --json --out lineage.json", 0)
        .json();
    assert_eq!((at(&found, "improved"), lineage(&sandbox)), (true.into(), found));
    let sent: Vec<String> = mock.received().iter().map(|it| it.body.canonical()).collect();
    let briefs: Vec<_> = sent.iter().filter(|it| it.contains("a program in ALGAL")).collect();
    assert!(briefs.len() == 2 && briefs[1].contains("wrod") && briefs.iter().all(|it| it.contains("OAK")));
    assert!(briefs.iter().all(|brief| ["elm", "yew", "fir"].iter().all(|word| !brief.contains(word))));
    assert_eq!(sent.iter().filter(|it| it.contains("fir")).count(), 2);
    sandbox.run("algal improve main.algal --cases cases.csv --max-calls 20 --write", 0);
    assert!(sandbox.read("main.algal").contains("CAPITALS") && mock.received().len() == sent.len());
}

#[test]
fn the_budget_is_required_and_never_passed() {
    let (mock, sandbox) = shouter();
    let improve = "algal improve main.algal --cases cases.csv --fresh --out lineage.json";
    sandbox.refuses(improve, "PARSE_FAILED", &["--max-calls"]);
    sandbox.refuses(&format!("{improve} --max-calls 2"), "BUDGET_EXHAUSTED", &["budget"]);
    for most in 3..=12 {
        let before = mock.received().len();
        sandbox.run(&format!("{improve} --max-calls {most}"), 0);
        assert!(mock.received().len() - before <= most);
        assert_eq!(at(&lineage(&sandbox), "improved"), (most == 12).into(), "{most}");
    }
    assert_eq!(number_at(&lineage(&sandbox), "winner"), 1.0);
}

#[test]
fn a_proposer_can_be_replaced_and_cases_with_no_split_are_dealt_out() {
    let sandbox = project(&is_big("false"), &[]);
    sandbox.write("own.algal", pure("(source: text) -> text", r#"replace(source, "false", "n >= 10")"#));
    sandbox.write(
        "cases.csv",
        (5..45).fold("n,expect\n".to_owned(), |file, n| format!("{file}{n},{}\n", n >= 10)),
    );
    let improve =
        "algal improve main.algal --cases cases.csv --max-calls 0 --out lineage.json --proposer own.algal";
    sandbox.run(improve, 0);
    let found = lineage(&sandbox);
    let totals = ["candidates.1.train.total", "candidates.1.validation.total", "holdout.candidates.1.passed"];
    assert_eq!(totals.map(|path| number_at(&found, path)), [20.0, 10.0, 10.0]);
    sandbox.write("own.algal", sandbox.run("algal improve proposer", 0).stdout);
    for check in ["check --deny-warnings", "fmt --check", "test"] {
        sandbox.run(&format!("algalc {check} own.algal"), 0);
    }
    sandbox.write("own.algal", pure("(cases: json) -> text", "\"\""));
    sandbox.refuses(improve, "INTERFACE_MISMATCH", &["and no `cases`"]);
}
