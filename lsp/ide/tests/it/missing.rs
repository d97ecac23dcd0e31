//! The fixes for a program or a bound that is left out.

use algal_compiler::{Dialect, Settings, TextRange, TextSize};
use algal_ide::{Analysis, FileEdit};

use crate::completion::check;
use crate::fixture::Fixture;

const OTHERS: &str = r#"
//- lib/draft.algal
program draft(x: text) -> text { budget { max_agent_calls: 1 } return generate "Go." using x }
//- lib/main.algal
program count(x: text) -> text { budget { max_agent_calls: 0 } return x }
//- short.algal
program a_long_name() -> text { budget { max_agent_calls: 0 } return "" }
//- owners.dl
paged(T) :- down(T).
?- paged(T).
//- tools.algal
record Found { hits: [text] }
read tool search(x: text) -> Found from "search.v1"
//- top.algal
import p from "./main.algal"
program top() -> json { budget { max_agent_calls: 0 } return null }"#;

/// `main` after each fix for its errors, a line for each.
fn fixed(main: &str, dialect: Dialect) -> String {
    let fixture = Fixture::new(&format!("{main}{OTHERS}"));
    let analysis = Analysis { dialect, ..fixture.analysis() };
    let mut errors = analysis.compiler.check("main.algal", &Settings::default()).diagnostics;
    errors.retain(|it| it.is_error());
    let actions = analysis.actions("main.algal", TextRange::up_to(TextSize::of(main)), &errors).into_iter();
    let texts = actions.filter(|action| action.preferred && action.fixes.is_some()).map(|action| {
        fixture.applied(&[FileEdit { source: "main.algal".into(), edits: action.edits }]).replace(OTHERS, "")
    });
    texts.collect::<Vec<_>>().join("\n")
}

fn returning(value: &str) -> String {
    format!("program p(x: text) -> json {{ budget {{ max_agent_calls: 16 }} return {value} }}")
}

#[test]
fn a_program_is_imported_from_the_project_or_else_from_the_library() {
    let import = |value: &str, dialect| {
        fixed(&returning(value), dialect).replace(&returning(value), "").trim().to_owned()
    };
    check(
        |value| import(value, Dialect::Extended),
        &[
            ("call draft using { x }", r#"import draft from "./lib/draft.algal""#),
            ("each draft over x in [] using {} max_items 1", r#"import draft from "./lib/draft.algal""#),
            ("agent \"Go.\" using x tools [draft] max_turns 2", r#"import draft from "./lib/draft.algal""#),
            ("agent \"Go.\" using x tools [search] max_turns 2", r#"import { search } from "./tools.algal""#),
            ("each search over x in [] using {} max_items 1", ""),
            ("call group_by using {}", r#"import group_by from "std/data/group_by.algal""#),
            ("generate \"Go.\" using x as Group", r#"import { Group } from "std/data/group_by.algal""#),
            ("call count using { x }", r#"import count from "./lib/main.algal""#),
            ("call short using {}", r#"import short from "./short.algal""#),
            ("call owners using {}", r#"import owners from "./owners.dl""#),
            ("call paged using {}", r#"import paged from "./owners.dl""#),
            ("call top using {}", ""),
            ("draft(x)", ""),
        ],
    );
    check(
        |value| import(value, Dialect::Strict),
        &[
            ("call draft using { x: x }", r#"import draft from "./lib/draft.algal""#),
            ("call group_by using {}", ""),
            ("call owners using {}", ""),
        ],
    );
    let misused = format!("fn draft() -> text {{ \"\" }}\n{}", returning("call draft using {}"));
    assert_eq!(fixed(&misused, Dialect::Extended), "");
}

#[test]
fn a_budget_is_put_first() {
    const HEAD: &str = "program p() -> json ";
    check(
        |body| {
            fixed(&format!("{HEAD}{body}"), Dialect::Extended)
                .replace(HEAD, "")
                .replace("max_agent_calls", "…")
        },
        &[
            ("{ return 1 }", "{ budget { …: 0 } return 1 }"),
            ("{\n}", "{\n  budget { …: 0 }\n}"),
            (
                "{ // A.\r\n\t// B.\r\n\treturn 1\r\n}",
                "{ // A.\r\n\tbudget { …: 0 }\r\n\t// B.\r\n\treturn 1\r\n}",
            ),
            (
                "{\n  let a = 1\n  budget { max_agent_calls: 0 }\n  return a\n}",
                "{\n  budget { …: 0 }\n  let a = 1\n  return a\n}",
            ),
        ],
    );
}

#[test]
fn a_new_budget_allows_the_calls_that_the_program_can_make() {
    for (value, calls) in [
        ("generate \"Go.\" using x ensure it != x else \"No.\" max_attempts 3", 3),
        ("agent \"Go.\" using x tools [draft] max_turns 3", 5),
        ("each y in [x] max_items 4 { decide \"Go?\" using y as noul }", 4),
        ("repeat y from x as text until false max_rounds 2 { call draft using { x: y } }", 2),
        ("try { approve \"Go?\" using x } catch { false }", 1),
    ] {
        let import = "import draft from \"./lib/draft.algal\"";
        let after = fixed(
            &format!("{import}\nprogram p(x: text) -> json {{ let v = {value} return [v] }}"),
            Dialect::Extended,
        );
        assert!(after.contains(&format!("{{ budget {{ max_agent_calls: {calls} }} let")), "{after}");
        let compiler = Fixture::new(&format!("{after}{OTHERS}")).analysis().compiler;
        assert!(compiler.compile("main.algal", Dialect::Extended).program.is_some(), "{after}");
    }
}

#[test]
fn a_loop_or_an_agent_gets_its_bound() {
    for (value, bound) in [
        ("each y in [x]… { y }", " max_items 8"),
        ("each draft over x in [x] using {}…", " max_items 8"),
        ("repeat y from x as text until y == x… { y }", " max_rounds 3"),
        ("agent \"Go.\" using x tools [draft] as text…", " max_turns 6"),
    ] {
        let main = format!("import draft from \"./lib/draft.algal\"\n{}", returning(value));
        assert_eq!(fixed(&main.replace('…', ""), Dialect::Extended), main.replace('…', bound));
    }
}
