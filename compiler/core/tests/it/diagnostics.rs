//! What errors say about common mistakes, that they come without noise, and that their fixes work.

use std::fmt::Write;
use std::ops::Range;

use algal_compiler::{Compiler, Diagnostic, Dialect, Fix};

use crate::fixture::{Folder, entries, errors, project, read_json, repository};
use crate::mistakes;

const TICKET: &str =
    r#"record Ticket { title: text, kind: text in ["bug", "idea"], score: number, note: text? }"#;
const IMPORT: &str = r#"import helper from "./helper.algal""#;
const HELPER: &str = "\n//- helper.algal
program helper(message: text, tone: text) -> text { budget { max_agent_calls: 0 } return message + tone }";
const CALL: &str = r#"return call helper using { message: "a", tone: "b" }"#;

fn file(above: &str, signature: &str, budget: &str, body: &str) -> String {
    format!(
        "{above}\nprogram p{signature} {{\n  budget {{ {budget} }}\n  {}\n}}\n",
        body.replace('\n', "\n  ")
    )
}

fn program(above: &str, signature: &str, body: &str) -> String {
    file(above, signature, "max_agent_calls: 2", body)
}

fn statements(body: &str) -> String {
    program(TICKET, "(email: text, n: json, t: Ticket, xs: [text]) -> json", body)
}

fn all_errors(compiler: &Compiler, entry: &str) -> Vec<Diagnostic> {
    compiler.compile(entry, Dialect::Extended).diagnostics.into_iter().filter(Diagnostic::is_error).collect()
}

fn apply(text: &str, fix: &Fix) -> String {
    let mut edits: Vec<_> = fix.edits.iter().collect();
    edits.sort_by_key(|edit| edit.range.start());
    edits.iter().rev().fold(text.to_owned(), |mut text, edit| {
        text.replace_range(Range::<usize>::from(edit.range), &edit.text);
        text
    })
}

/// Applies each fix alone, checks that its error goes, and counts them.
fn check_fixes(compiler: &Compiler, entry: &str) -> usize {
    let found = all_errors(compiler, entry);
    let fixes = found.iter().flat_map(|error| error.fixes.iter().map(move |fix| (error, fix)));
    let check = |(error, fix): (&Diagnostic, &Fix)| {
        let mend = |key: &str| {
            let text = compiler.text(key)?;
            Some((
                key.to_owned(),
                if key == error.location.source { apply(&text, fix) } else { text.to_string() },
            ))
        };
        let files: Vec<_> = compiler.keys().iter().filter_map(|key| mend(key)).collect();
        let alike =
            |errors: &[Diagnostic]| errors.iter().filter(|other| other.message == error.message).count();
        let left = all_errors(&Compiler::new(files.clone()), entry);
        assert!(alike(&left) < alike(&found), "{}: {files:?}", fix.title);
    };
    fixes.map(check).count()
}

/// Describes the one error of each case.
fn report(cases: &[&str], source: impl Fn(&str) -> String) -> String {
    let mut out = String::new();
    for case in cases {
        let compiler = project(&source(case));
        let found = all_errors(&compiler, "main.algal");
        let [error] = found.as_slice() else { panic!("{case}\n{found:#?}") };
        check_fixes(&compiler, "main.algal");
        let text = compiler.text(&error.location.source).unwrap();
        writeln!(out, "{}", case.replace('\n', " ⏎ ").trim()).unwrap();
        writeln!(out, "  {} at «{}»: {}", error.code, &text[error.location.range], error.message).unwrap();
        error.help.iter().for_each(|help| writeln!(out, "  help: {help}").unwrap());
        for fix in &error.fixes {
            writeln!(out, "  {}: {}", if fix.certain { "fix" } else { "offer" }, fix.title).unwrap();
        }
    }
    out
}

#[test]
fn mistakes_in_statements() {
    insta::assert_snapshot!(report(mistakes::STATEMENTS, statements));
}

#[test]
fn mistakes_in_calls() {
    let source = |body: &str| program(IMPORT, "(email: text, xs: [text]) -> text", body) + HELPER;
    insta::assert_snapshot!(report(mistakes::CALLS, source));
}

#[test]
fn mistakes_in_declarations() {
    let reports = [
        report(mistakes::BUDGETS, |budget| file("", "() -> json", budget, "return 1")),
        report(mistakes::SIGNATURES, |signature| program(TICKET, signature, "return [a]")),
        report(mistakes::IMPORTS, |import| program(import, "() -> text", CALL) + HELPER),
        report(mistakes::RECORDS, |record| program(record, "(t: T) -> json", "return [t.a]")),
        report(mistakes::FILES, str::to_owned),
    ];
    insta::assert_snapshot!(reports.join("\n"));
}

#[test]
fn mistakes_in_extensions() {
    let record = "record R { n: integer, ok: boolean }";
    let above = format!("{record}\nread tool find(q: text) -> R from \"web.find.v1\"");
    let signature = r#"(x: json, t: text, xs: [number], k: text in ["a", "b"]) -> json"#;
    let reports = [
        report(mistakes::FORMS, |body| program(&above, signature, body)),
        report(mistakes::TOOLS, |tool| program(&format!("{record}\n{tool}"), "() -> json", "return 1")),
    ];
    insta::assert_snapshot!(reports.join("\n"));
}

/// Whole files, each with one mistake and no extension.
pub(crate) fn mistakes_without_extensions() -> Vec<String> {
    let each = |cases: &[&str], source: &dyn Fn(&str) -> String| {
        cases.iter().map(|case| source(case)).collect::<Vec<_>>()
    };
    [
        each(mistakes::STATEMENTS, &statements),
        each(mistakes::CALLS, &|body| program(IMPORT, "(email: text, xs: [text]) -> text", body) + HELPER),
        each(mistakes::BUDGETS, &|budget| file("", "() -> json", budget, "return 1")),
        each(mistakes::SIGNATURES, &|signature| program(TICKET, signature, "return [a]")),
        each(mistakes::IMPORTS, &|import| program(import, "() -> text", CALL) + HELPER),
        each(mistakes::RECORDS, &|record| program(record, "(t: T) -> json", "return [t.a]")),
        each(mistakes::FILES, &str::to_owned),
    ]
    .concat()
}

#[test]
fn five_mistakes_give_five_errors() {
    let body = "let a = totl + 1\nlet b = t.scroe\nlet c = !email\nlet d = match t.kind { bug => 1 }\nreturn [a, b,, c, d]";
    assert_eq!(
        errors(&statements(body)),
        [
            "unexpected-syntax ,",
            "unknown-name totl",
            "unknown-field scroe",
            "type-mismatch email",
            "missing-arm t.kind"
        ]
    );
}

#[test]
fn a_syntax_error_hides_no_mistake_beside_it() {
    assert_eq!(errors(&statements("return [1 + * 2, totl]")), ["missing-syntax *", "unknown-name totl"]);
    assert_eq!(
        errors(&statements("let a = totl +\nreturn a")),
        ["missing-syntax return", "unknown-name totl"]
    );
    assert_eq!(errors(&statements("return emial ? 1 : 2")), ["unexpected-syntax ?", "unknown-name emial"]);
    assert_eq!(
        errors(&statements("print(1)\nreturn totl")),
        ["unexpected-syntax print", "unknown-name totl"]
    );
}

#[test]
fn a_habit_in_every_arm_is_one_error_for_each() {
    let found = errors(&statements("return match t.kind { Kind::Bug => 1, Kind::Idea => 2 }"));
    assert_eq!(found, ["missing-syntax :", "missing-syntax :"]);
}

#[test]
fn a_broken_import_leaves_its_importer_unblamed() {
    let broken = [
        "program helper(message: text, tone: txt) -> text { budget { max_agent_calls: 0 } return mesage }",
        "program helper(message text, tone) -> {",
        "",
    ];
    for helper in broken {
        let compiler =
            project(&format!("{}\n//- helper.algal\n{helper}", program(IMPORT, "() -> text", CALL)));
        let found = all_errors(&compiler, "main.algal");
        assert!(!found.is_empty());
        assert!(
            found.iter().all(|error| error.location.source == "helper.algal" && error.imports.len() == 1)
        );
    }
}

#[test]
fn a_stray_character_in_skipped_text_still_decides_the_first_error() {
    let main = program(IMPORT, "() -> text", "return 1 +");
    let helper = statements("return xs.map(|x| x)");
    let found = all_errors(&project(&format!("{main}\n//- helper.algal\n{helper}")), "main.algal");
    let sources: Vec<_> = found.iter().map(|error| error.location.source.as_str()).collect();
    assert_eq!(sources, ["helper.algal", "main.algal"]);
}

#[test]
fn fixes_of_the_vectors_remove_their_errors() {
    let check = |case: std::path::PathBuf| {
        let expected = read_json(&case.join("expected.json"));
        check_fixes(&Compiler::new(Folder(case)), expected.get("entry").unwrap().as_str().unwrap())
    };
    let cases = entries(&repository("spec/conformance/source-errors"));
    assert!(cases.into_iter().map(check).sum::<usize>() >= 10);
}
