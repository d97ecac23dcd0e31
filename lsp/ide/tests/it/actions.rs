//! Quick fixes, extracting a `let`, and formatting.

use algal_analysis::Questions;
use algal_compiler::{Settings, TextRange, TextSize};
use algal_ide::{ActionKind, FileEdit};

use crate::fixture::Fixture;

const HEAD: &str = "import f from \"./f.algal\"\nprogram p(order: json, k: text in [\"a\", \"b\"]) -> json {\n  budget { max_agent_calls: 1 }\n  ";
const TAIL: &str =
    "\n}\n//- f.algal\nprogram f(n: json, t: text) -> json { budget { max_agent_calls: 0 } return [n, t] }";

/// The statements after the action with this title, if it is offered.
fn after(statements: &str, title: &str) -> Option<String> {
    let fixture = Fixture::new(&format!("{HEAD}{statements}{TAIL}"));
    let analysis = fixture.analysis();
    let diagnostics = analysis.compiler.check("main.algal", &Settings::default()).diagnostics;
    let action = analysis
        .actions("main.algal", fixture.range, &diagnostics)
        .into_iter()
        .find(|action| action.title == title)?;
    let text = fixture.applied(&[FileEdit { source: "main.algal".into(), edits: action.edits }]);
    Some(text.strip_prefix(HEAD).unwrap().strip_suffix(TAIL).unwrap().to_owned())
}

#[test]
fn the_compilers_fixes_are_offered_at_their_diagnostics() {
    let cases = [
        ("return ord$0re", "Change to `order`", "return order"),
        ("return match $0k { a => 1 }", "Add the missing arms", "return match k { a => 1, b => null }"),
        (
            "return call f using {$0 n: 1 }",
            "Add the missing arguments",
            "return call f using { n: 1, t: \"\" }",
        ),
        ("let $0spare = 1\n  return order", "Remove the binding", "return order"),
        (
            "return [$0call f using { n: 1, t: k }]",
            "Give it a `let` of its own",
            "let value = call f using { n: 1, t: k }\n  return [value]",
        ),
        ("$0return [1_0, 2_0]", "Apply every certain fix", "return [10, 20]"),
    ];
    for (statements, title, expected) in cases {
        assert_eq!(after(statements, title).as_deref(), Some(expected));
    }
    assert_eq!(after("$0return ordre", "Change to `order`"), None);
}

#[test]
fn an_extracted_expression_runs_exactly_when_it_did() {
    let cases = [
        ("return $0order.total $0* 2", Some("let total = order.total\n  return total * 2")),
        (
            "let value = 1\n  return { k: $0(value + 1)$0 }",
            Some("let value = 1\n  let k2 = value + 1\n  return { k: k2 }"),
        ),
        (
            "return if order { $01 / order$0 + 1 } else { 0 }",
            Some("return if order { let value = 1 / order yield value + 1 } else { 0 }"),
        ),
        (
            "return match k { a => [$01 / order$0], b => [] }",
            Some("return match k { a => { let value = 1 / order yield [value] }, b => [] }"),
        ),
        ("return order != 0 && $01 / order$0 > 1", None),
        ("return map over x in order using $0x + 1$0", None),
        ("return if order { 1 } else if $0order.b$0 { 2 } else { 3 }", None),
        ("return call f using $0{ n: 1, t: k }$0", None),
        ("return each f over n in order using { t: k } max_items $02$0", None),
        ("return { $0\"a\"$0: 1 }", None),
        ("return 1 $0+ 2$0", None),
    ];
    for (statements, expected) in cases {
        assert_eq!(after(statements, "Extract to `let`").as_deref(), expected);
    }
}

#[test]
fn whatever_is_selected_extracting_it_leaves_a_program_that_compiles() {
    // Without its tests, which answer an effect by the name of the nearest `let`.
    let (program, _) = include_str!("../../../../examples/triage/main.algal").split_once("\ntest ").unwrap();
    let fixture = Fixture::new(program);
    let analysis = fixture.analysis();
    let root = analysis.compiler.syntax("main.algal").unwrap().syntax();
    let mut extracted = 0;
    for range in
        root.descendants().map(|node| node.text_range()).chain([TextRange::empty(TextSize::new(99_999))])
    {
        for action in analysis
            .actions("main.algal", range, &[])
            .into_iter()
            .filter(|action| action.kind == ActionKind::Extract)
        {
            let text = fixture.applied(&[FileEdit { source: "main.algal".into(), edits: action.edits }]);
            let compilation =
                Fixture::new(&text).analysis().compiler.compile("main.algal", Default::default());
            assert!(compilation.program.is_some(), "{text}\n{:?}", compilation.diagnostics[0]);
            extracted += 1;
        }
    }
    assert!(extracted > 15, "{extracted}");
}

#[test]
fn formatting_edits_only_the_lines_that_change_and_keeps_line_ends() {
    let text = "program p() -> json {\n  budget { max_agent_calls: 0 }\n\n  return [1,2]\n}\n";
    for text in [text.to_owned(), text.replace('\n', "\r\n")] {
        let fixture = Fixture::new(&text);
        let edits = fixture.analysis().format("main.algal").unwrap();
        assert_eq!(edits.iter().map(|edit| edit.text.trim()).collect::<Vec<_>>(), ["return [1, 2]"]);
        assert_eq!(
            fixture.applied(&[FileEdit { source: "main.algal".into(), edits }]),
            text.replace(",2", ", 2")
        );
    }
    assert_eq!(Fixture::new("program p(").analysis().format("main.algal"), Ok(Vec::new()));
}
