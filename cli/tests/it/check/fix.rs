//! `--fix`.

use super::*;

const SIGNATURE: &str = "(approved: boolean, total: number, items: [number]) -> json";

/// A program that compiles once `result` does, with no lint that has a fix.
fn returning(result: &str) -> String {
    pure(SIGNATURE, result)
}

#[test]
fn fixes_repeat_and_reach_a_shared_import_once() {
    let child =
        |ty| format!("import c from \"std/data/count.algal\"\n{}", pure(&format!("(n: {ty}) -> json"), "n"));
    let caller = |path| importer(path).replace("using {}", "using { n: 1 }");
    // The file is read only once the path is right, and is linted only once it compiles.
    let sandbox = with_files(&[
        ("child.algal", &child("int")),
        ("a.algal", &caller("./child")),
        ("b.algal", &caller("./child.algal")),
    ]);
    let ran = sandbox.run("algalc check a.algal b.algal --fix", 0);
    assert_eq!(ran.stderr, "fixed 1 problem in a.algal\nfixed 2 problems in child.algal\n");
    assert_eq!(
        [sandbox.read("a.algal"), sandbox.read("child.algal")],
        [caller("./child.algal"), pure("(n: integer) -> json", "n")]
    );
    assert_eq!(sandbox.run("algalc check --fix", 0).stderr, "");
}

#[test]
fn another_spelling_of_the_same_thing_is_applied() {
    let whole = |old, new| [returning("1").replace(new, old), returning("1")];
    let results = [
        ("total === 1 || total !== 2", "total == 1 || total != 2"),
        ("1_000", "1000"),
        ("['a', “b”]", r#"["a", "b"]"#),
        ("\"a\tb\"", r#""a\tb""#),
        ("{ a: 1 b: 2, c = 3 }", "{ a: 1, b: 2, c : 3 }"),
        ("{ a: 1; c: 3 }", "{ a: 1, c: 3 }"),
        ("if approved { 1; } else { 2 }", "if approved { 1 } else { 2 }"),
        ("1\n# why", "1\n// why"),
    ];
    let files = [
        whole("maxAgentCalls", "max_agent_calls"),
        whole("bool", "boolean"),
        whole("export program", "program"),
        whole(") =>", ") ->"),
    ];
    let lists = results.map(|(old, new)| [old, new].map(|result| returning(&format!("[{result}\n]"))));
    for [old, new] in lists.into_iter().chain(files) {
        let sandbox = with_files(&[("a.algal", &old)]);
        sandbox.run("algalc check --fix", 0);
        assert_eq!(sandbox.read("a.algal"), new);
    }
}

#[test]
fn a_guess_is_offered_but_not_applied() {
    let results = [
        "unapproved",
        "Total",
        "totla",
        "None",
        "{ valid: true }.invalid",
        "mix(1, 2)",
        "not approved == approved",
        "approved & approved",
        "approved | approved",
        "approved or approved",
        "total = 1",
        "010",
        "(total + 1 * 2",
        "[total 1]",
        "[1,, 2]",
        "[0; 5]",
        "{ a: total; items }",
        "[total #items\n]",
        r"['\(total)']",
        "if approved { return 1 } else { 2 }",
        // The string never ends, so the second line is read as code.
        "[\"Write\n# Title\n1_000 'words'\"]",
    ];
    let ticket = "record T { kind: text in [\"safe\", \"other\"], valid: boolean }\n";
    let typed = |signature, result| format!("{ticket}{}", pure(signature, result));
    let files = [
        typed("(t: T) -> json", r#"match t.kind { unsafe => 1, other => 2 }"#),
        typed("() -> T", r#"{ kind: "unsafe", valid: true }"#),
        typed("() -> T", r#"{ kind: "safe", invalid: true }"#),
        pure("(a: Any) -> json", "a"),
        pure("(a: u32) -> json", "a"),
        returning("1").replace("calls: 0", "calls: 0, max_input_bytes: 1, max_word: 9"),
        returning("1").replace("return", "retrun"),
        returning("1").replace("return", "totl = total + 1 return"),
        costing(2).replace("calls: 2", "calls: 1"),
        importer("./unlock.algal"),
        importer("./lock.js"),
        importer("lock.algal"),
        importer("std/data/counts.algal"),
    ];
    for text in results.map(returning).into_iter().chain(files) {
        let sandbox = with_files(&[("a.algal", &text), ("lock.algal", &clean())]);
        let report = sandbox.run("algalc check a.algal --fix --format json", 1).stdout;
        assert_eq!(sandbox.read("a.algal"), text);
        assert!(
            report.contains(r#""certain":false"#) && !report.contains(r#""certain":true"#),
            "{text}{report}"
        );
    }
}

#[test]
fn nothing_that_runs_is_removed_and_no_comment_changes_its_subject() {
    let above = |lines: &str| format!("{lines}\n{}", clean());
    for text in [
        costing(2).replace("return t2", "return t0"),
        returning("1").replace("return", "let unread = 1 / total return"),
        above("/// An order.\nrecord R { a: text }"),
        above("// algal: allow(loose-budget)\nrecord R { a: text }"),
        above("record R { a: text } // algal: allow(loose-budget)"),
    ] {
        let sandbox = with_files(&[("a.algal", &text)]);
        assert!(sandbox.run("algalc check --fix", 0).stderr.contains("never used"));
        assert_eq!(sandbox.read("a.algal"), text);
    }
}

#[test]
fn a_file_keeps_the_form_it_was_saved_in() {
    let saved = |number| {
        let text = pure("() -> json", &format!("[\"é😀\", {number}]"));
        format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"))
    };
    let sandbox = with_files(&[("a.algal", &saved("1_000"))]);
    sandbox.run("algalc check --fix", 0);
    assert_eq!(sandbox.read("a.algal"), saved("1000"));
}
