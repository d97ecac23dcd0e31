//! Errors in tests, which `check` reports like any other.

use super::*;

/// Checks that `main` has one diagnostic, with this code and these words in its message or help.
#[track_caller]
fn refused(main: &str, code: &str, words: &str) {
    let report = with_files(&[("main.algal", main), ("title.algal", TITLE)])
        .run("algalc check --format json", 1)
        .json();
    let [found] = &list_at(&report, "diagnostics")[..] else { panic!("{report}") };
    assert_eq!(text_at(found, "code"), code, "{found}");
    assert!(found.canonical().contains(words), "{found}");
}

#[test]
fn arguments_must_fit() {
    let with = |arguments: &str| format!("{TITLE}test \"it\" {arguments} {{ answer draft with \"a\" }}");
    refused(&with(""), "missing-argument", "using { article:");
    refused(&with("using {}"), "missing-argument", "`article`");
    refused(&with("using { articel: \"a\" }"), "unknown-parameter", "did you mean `article`");
    refused(&with("using { article: 1 }"), "type-mismatch", "must be `text`");
    refused(&with("using { article: result }"), "unknown-name", "constants");
    refused(&with("using [1]"), "type-mismatch", "record literal");
}

#[test]
fn targets_must_resolve() {
    refused(&titled("answer darft with \"a\""), "unknown-target", "did you mean `draft`");
    refused(&titled("answer title with \"a\""), "unknown-target", "the only name is `draft`");
    refused(&titled("answer draft.x with \"a\""), "unknown-target", "not an imported program");
    refused(&titled("expect len(calls.darft) == 0"), "unknown-target", "did you mean `draft`");
    refused(&titled("expect calls.draft.context == 0"), "unknown-target", "calls.draft[0]");
    let caller = |statement: &str| {
        format!(
            "import title from \"./title.algal\"
program p() -> text {{ budget {{ max_agent_calls: 2 }} let t = call title using {{ article: \"\" }} return t }}
test \"it\" {{ {statement} }}"
        )
    };
    refused(&caller("answer title with \"a\""), "unknown-target", "`title.draft`");
    refused(&caller("answer t with \"a\""), "unknown-target", "`title.draft`");
    refused(&caller("expect calls.title.darft == []"), "unknown-target", "did you mean `draft`");
}

#[test]
fn expressions_are_checked() {
    refused(&titled("expect result"), "type-mismatch", "`expect` needs a boolean");
    refused(&titled("expect reslut == \"\""), "unknown-name", "did you mean `result`");
    refused(&titled("expect draft == \"\""), "unknown-name", "`calls`");
    refused(&titled("expect outcome != \"faild\""), "unknown-label", "failed");
    refused(&titled("answer draft with [1][2]"), "invalid-constant", "out of range");
    refused(&titled("answer draft with generate \"x\" using 1"), "misplaced-effect", "only pure");
    refused(&format!("{}test \"it\" using {{ article: \"\" }} {{}}", titled("")), "duplicate-name", "title");
}

#[test]
fn a_mistake_in_the_program_has_no_echo_in_its_tests() {
    let source = r#"import gone from "./gone.algal"
program p() -> text { budget { max_agent_calls: 1 } return call gone using {} }
test "it" { answer gone.draft with "a" expect len(calls.gone.draft) == 1 }"#;
    refused(source, "unreadable-file", "gone.algal");
}

#[test]
fn strict_mode_refuses_a_test_once() {
    let source =
        "program p() -> json { budget { max_agent_calls: 0 } return 1 }\ntest \"it\" { expect nothing }";
    let report = with_files(&[("main.algal", source)]).run("algalc check --strict --format json", 1).json();
    assert_eq!(
        list_at(&report, "diagnostics").iter().map(|it| text_at(it, "code")).collect::<Vec<_>>(),
        ["extension"]
    );
}

#[test]
fn tests_change_no_digest_and_no_lint() {
    let program = "program p(unread: text) -> text { budget { max_agent_calls: 1 } \
        let unused = generate \"x\" using 1 return \"\" }\n";
    let test = "test \"it\" using { unread: \"\" } { answer unused with \"\" expect if true { true } else { 1 / 0 > 1 } }";
    let [bare, tested] = [program.to_owned(), format!("{program}{test}")]
        .map(|source| with_files(&[("main.algal", &source)]).run("algalc check --format json", 0).json());
    assert_eq!(list_at(&bare, "diagnostics").len(), 2);
    assert_eq!(bare, tested);
}
