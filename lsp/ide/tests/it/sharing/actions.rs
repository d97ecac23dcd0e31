use algal_compiler::{Dialect, Settings};
use algal_ide::{Action, Analysis, FileEdit};

use super::{at, beside};
use crate::completion::check;
use crate::fixture::Fixture;

fn actions(fixture: &Fixture, dialect: Dialect, title: &str) -> Vec<Action> {
    let analysis = Analysis { dialect, ..fixture.analysis() };
    let diagnostics = analysis.compiler.check(&fixture.key, &Settings::default()).diagnostics;
    let all = analysis.actions(&fixture.key, fixture.range, &diagnostics);
    all.into_iter().filter(|action| action.title.starts_with(title)).collect()
}

/// `main.algal` after the first action whose title starts so, or nothing.
fn after(title: &str, main: &str) -> String {
    let fixture = Fixture::new(&beside(main));
    let Some(action) = actions(&fixture, Dialect::Extended, title).into_iter().next() else {
        return String::new();
    };
    let all = fixture.applied(&[FileEdit { source: "main.algal".into(), edits: action.edits }]);
    Fixture::new(&all).files.remove(0).1
}

#[test]
fn a_missing_import_is_added_to_a_line_or_as_one() {
    let user = "\nfn f(a: $0Action) -> text { a.kind }";
    let imports = |head: &str| {
        after("Import `Action`", &format!("{head}{user}"))
            .replace(&user.replace("$0", ""), "")
            .replace(" from \"./types.algal\"", "…")
    };
    check(
        |head| imports(&head.replace('…', " from \"./types.algal\"")),
        &[
            ("// Mine.", "import { Action }…\n\n// Mine."),
            ("import { Line }…", "import { Line, Action }…"),
            ("import { Line as L, }…", "import { Line as L, Action, }…"),
            ("import {}…", "import { Action }…"),
            ("import {\n  Line, // One.\n}…", "import {\n  Line, // One.\n  Action,\n}…"),
            ("import {\r\n  Line\r\n}…", "import {\r\n  Line,\r\n  Action\r\n}…"),
            (
                "import { is_late } from \"./lib/late.algal\"",
                "import { is_late } from \"./lib/late.algal\"\nimport { Action }…",
            ),
        ],
    );
}

#[test]
fn only_a_declaration_of_the_right_sort_is_imported() {
    let first_line = |value: &str| {
        let main = format!("program p(a: json) -> json {{ budget {{ max_agent_calls: 0 }} return {value} }}");
        after("Import", &main).lines().next().unwrap_or_default().to_owned()
    };
    check(
        first_line,
        &[
            ("$0is_late(a)", "import { is_late } from \"./lib/late.algal\""),
            ("call $0lookup using { vendor: \"\" }", "import { lookup } from \"./types.algal\""),
            ("$0lookup(a)", ""),
            ("call $0total using {}", ""),
            ("generate \"Go.\" using a as $0Bill", ""),
        ],
    );
}

#[test]
fn each_declaring_file_is_offered_unless_it_would_close_a_cycle() {
    let text = "record M { a: $0A }\n//- a.algal\nrecord A { a: text }\n//- lib/b.algal\nunion A { a }\n\
                //- c.algal\nimport { M } from \"./main.algal\"\nrecord A { a: text }";
    let offered = actions(&Fixture::new(text), Dialect::Extended, "Import");
    let titles: Vec<_> = offered.iter().map(|it| (it.title.as_str(), it.preferred)).collect();
    assert_eq!(
        titles,
        [("Import `A` from \"./a.algal\"", false), ("Import `A` from \"./lib/b.algal\"", false)]
    );
    assert_eq!(actions(&Fixture::new(text), Dialect::Strict, "Import"), []);
}

#[test]
fn a_let_is_extracted_only_where_narrowing_and_order_survive() {
    let head = "import { Invoice, Action } from \"./types.algal\"\nfn f(i: Invoice, a: Action) -> text { ";
    check(
        |body| after("Extract", &format!("{head}{body} }}")).replace(head, ""),
        &[
            ("upper($0i.vendor$0)", "let vendor = i.vendor yield upper(vendor) }"),
            (
                "assert $0len(i.lines)$0 > 1 else \"m\" yield \"\"",
                "let value = len(i.lines) assert value > 1 else \"m\" yield \"\" }",
            ),
            ("assert len(i.lines) > 1 else $0i.vendor$0 yield \"\"", ""),
            ("i.po ?? $0i.vendor$0", ""),
            (
                "if $0i.po != null$0 { upper(i.po) } else { \"\" }",
                "let value = i.po != null yield if value { upper(i.po) } else { \"\" } }",
            ),
            ("match $0a.kind$0 { reply => a.body, else => \"\" }", ""),
            ("$0i.buyer?.boss$0.phone ?? \"\"", ""),
        ],
    );
    assert_eq!(actions(&at("number = $01$0"), Dialect::Extended, "Extract"), []);
}

#[test]
fn missing_variants_get_arms() {
    let main =
        "import { Action } from \"./types.algal\"\nfn f(a: Action) -> text { match $0a { reply => a.body } }";
    assert!(
        after("Add the missing arms", main)
            .ends_with("reply => a.body, refund => \"\", escalate => \"\" } }")
    );
}
