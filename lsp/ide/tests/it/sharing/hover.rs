use super::{at, beside};
use crate::completion::check;
use crate::fixture::Fixture;
use crate::signature::shown;

/// On one line, without its fence.
fn hover(excerpt: &str) -> String {
    let fixture = at(excerpt);
    let markdown = fixture.analysis().hover(&fixture.key, fixture.offset).map(|it| it.markdown);
    let plain = markdown.unwrap_or_default().replace("```algal", "").replace("```", "|");
    plain.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn declarations_are_shown_with_their_comment_and_file() {
    let total = "fn total(bill: Invoice, rate: number = 1) -> number | The sum of its lines.";
    let there = |text: &str| format!("{text} Declared in `types.algal`.");
    let refund = there("refund { order: text, cents: integer } | Pay it back.");
    check(
        hover,
        &[
            ("fn $0total", total),
            ("$0total(invoice", &there(total)),
            (", $0total,", &there(total)),
            ("$0word({", &there("fn verb(chosen: Action = { kind: \"escalate\" }) -> text |")),
            ("$0refund => action", &refund),
            ("kind: \"$0refund\"", &refund),
            ("action.$0body", &there("body: text |")),
            ("* $0rate", "rate: number = 1 |"),
            ("let $0amounts", "let amounts: [number] |"),
            ("\"$0nowhere", ""),
        ],
    );
    assert!(hover("action: $0Action,").starts_with("union Action { /// Pay it back. refund"));
    assert!(hover("unpaid: $0Bill").ends_with(&there("| A bill.")));
    assert!(hover("call $0lookup").ends_with(&there("| Finds a vendor.")));
    assert!(hover("program $0main").contains("\"en\"] = \"en\") -> text"));
    assert!(hover("$0assert total").starts_with("assert condition else message"));
    assert!(hover("$0days_between").starts_with("days_between(start, end) -> integer"));
}

#[test]
fn a_narrowed_name_has_the_type_of_its_place() {
    check(
        hover,
        &[
            ("$0action.order", "action: refund | Narrowed here from `Action`."),
            ("word($0action)", "action: Action |"),
            ("upper(invoice.$0po", "po: text | Narrowed here from `text?`. Declared in `types.algal`."),
            ("if invoice.$0po", "po: text? | Declared in `types.algal`."),
            ("?.$0city", "city: text | Declared in `types.algal`."),
            ("action.$0kind", "kind: text in [\"refund\", \"reply\", \"escalate\"] |"),
        ],
    );
    let fixture = Fixture::new("union U { a, b, c }\nfn f(u: U) -> U { match u { a => u, else => $0u } }");
    assert!(fixture.analysis().hover(&fixture.key, fixture.offset).unwrap().markdown.contains("u: b | c\n"));
}

#[test]
fn signatures_show_defaults_and_exact_results() {
    let signature = |value: &str| {
        let import = "import { total as all, lookup } from \"./types.algal\"";
        let text =
            format!("{import}\nprogram p() -> json {{ budget {{ max_agent_calls: 0 }} return {value} }}");
        let fixture = Fixture::new(&beside(&text));
        shown(fixture.analysis().signature(&fixture.key, fixture.offset))
    };
    check(
        signature,
        &[
            ("all(a, $0)", "all(bill: Invoice, «rate: number = 1») -> number"),
            ("all(a, 1, $0)", "all(bill: Invoice, rate: number = 1) -> number"),
            ("call lookup using { $0 }", "lookup(«vendor: text», limit: integer = 3) -> Found"),
            ("to_number($0)", "to_number(«value: text») -> number?"),
            ("add_days($0)", "add_days(«day: date», days: number) -> date"),
        ],
    );
}

#[test]
fn a_file_with_no_program_has_hints_and_test_lenses() {
    let analysis = at("fn $0total").analysis();
    let hints: Vec<_> = analysis.inlay_hints("types.algal").into_iter().map(|hint| hint.label).collect();
    assert_eq!(hints, [": [number]"]);
    let lenses: Vec<_> = analysis.lenses("types.algal").into_iter().map(|lens| lens.test).collect();
    assert_eq!(lenses, [Some("verbs".to_owned())]);
    assert_eq!(analysis.inlay_hints("main.algal").len(), 3, "an `assert` has no type to show");
}
