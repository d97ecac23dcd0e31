//! Lints, their levels, and the comments that allow them.

use algal_compiler::{Ceilings, Code, Level, Measure, Settings};

use crate::fixture::project;

const ITEM: &str = r#"
//- item.algal
program item(x: json) -> json { budget { max_agent_calls: 0 } let a = x let b = a return b }"#;

fn found_with(text: &str, settings: &Settings) -> Vec<String> {
    let compiler = project(text);
    let show = |found: algal_compiler::Diagnostic| {
        let marked = &compiler.text(&found.location.source).unwrap()[found.location.range];
        format!("{} {} {marked}", found.severity.as_str(), found.code)
    };
    compiler.check("main.algal", settings).diagnostics.into_iter().map(show).collect()
}

fn found(text: &str) -> Vec<String> {
    found_with(text, &Settings::default())
}

fn program(budget: &str, body: &str) -> String {
    let import = if body.contains("item") { "import item from \"./item.algal\"" } else { "" };
    format!("{import}\nprogram p(x: json) -> json {{\nbudget {{ {budget} }}\n{body}\n}}{ITEM}")
}

#[test]
fn each_lint_points_at_its_cause() {
    let cases = [
        (
            "max_agent_calls: 0, max_steps: 2",
            "let a = x let b = a return b",
            "budget-always-spent max_steps: 2",
        ),
        ("max_agent_calls: 0, max_work: 100", "return x", "budget-always-spent max_work: 100"),
        (
            "max_agent_calls: 0",
            "return each item over x in x using {} max_items 64",
            "steps-may-run-out budget { max_agent_calls: 0 }",
        ),
        ("max_agent_calls: 2", "return x", "loose-budget max_agent_calls: 2"),
        ("max_agent_calls: 0", "let a = x return x", "unused-binding a"),
        ("max_agent_calls: 1", "let a = generate \"Go.\" using x return x", "unused-effect a"),
        ("max_agent_calls: 0", "return 1", "unused-parameter x"),
        ("max_agent_calls: 0", "return x // item", "unused-import item"),
        (
            "max_agent_calls: 0",
            "return each item over x in [x, 2, 3] using {} max_items 2",
            "list-too-long [x, 2, 3]",
        ),
        ("max_agent_calls: 0", "return x % -0", "division-by-zero -0"),
        ("max_agent_calls: 0", "return if 1 < 2 { x } else { 0 }", "constant-condition 1 < 2"),
        ("max_agent_calls: 0", "return if x || !false { x } else { 0 }", "constant-condition x || !false"),
        ("max_agent_calls: 0", "return x // algal: allow(unused-bindng)", "unknown-lint unused-bindng"),
    ];
    for (budget, body, expected) in cases {
        assert_eq!(found(&program(budget, body)), [format!("warning {expected}")], "{body}");
    }
    assert_eq!(
        found(&format!("record R {{ a: text }}{}", program("max_agent_calls: 0", "return x"))),
        ["warning unused-record R"]
    );
}

#[test]
fn sound_programs_and_programs_with_errors_have_no_lints() {
    assert_eq!(
        found(&program(
            "max_agent_calls: 0",
            "let _check = x / 2 return each item over x in x using {} max_items 63"
        )),
        ["warning steps-may-run-out budget { max_agent_calls: 0 }"]
    );
    assert_eq!(
        found(&program("max_agent_calls: 0", "return each item over x in x using {} max_items 63")),
        [""; 0]
    );
    assert_eq!(
        found(&program("max_agent_calls: 3", "let total = x return totl")),
        ["error unknown-name totl"]
    );
}

#[test]
fn a_comment_allows_one_lint_at_one_place() {
    let body = "// algal: allow(unused-binding, division-by-zero) kept as a guard\nlet a =\n1 / 0\nlet b = x // algal: allow(unused-binding)\nlet c = x\nreturn x";
    assert_eq!(found(&program("max_agent_calls: 0", body)), ["warning unused-binding c"]);
    assert_eq!(
        found(
            &program("max_agent_calls: 0", body)
                .replace('\n', "\r\n")
                .replace("\r\n//- item.algal\r\n", "\n//- item.algal\n")
        ),
        ["warning unused-binding c"]
    );
}

#[test]
fn levels_and_ceilings_judge_a_program_without_changing_it() {
    let lets: String = (0..8).map(|n| format!("let _g{n} = generate \"Go.\" using x\n")).collect();
    let text = program("max_agent_calls: 9", &format!("{lets} return x"));
    assert_eq!(found(&text), ["warning loose-budget max_agent_calls: 9"]);
    let settings = Settings {
        levels: [(Code::LooseBudget, Level::Allow), (Code::WorkMayRunOut, Level::Deny)].into(),
        ceilings: Ceilings { agent_calls: Some(7), steps: Some(18), ..Ceilings::default() },
        ..Settings::default()
    };
    assert_eq!(
        found_with(&text, &settings),
        ["error work-may-run-out budget { max_agent_calls: 9 }", "error over-ceiling p"]
    );
    let compiler = project(&text);
    let digest = |settings| compiler.check("main.algal", settings).program.unwrap().manifest.digest();
    assert_eq!(digest(&settings), digest(&Settings::default()));
    assert!(compiler.bound_rose("main.algal", Measure::AgentCalls, 8).is_none());
    assert_eq!(
        compiler.bound_rose("main.algal", Measure::AgentCalls, 7).unwrap().message,
        "the worst case rose from 7 to 8 model calls"
    );
}
