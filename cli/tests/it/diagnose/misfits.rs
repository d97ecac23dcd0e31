//! The text report for values that break a union, an optional type, a date, a length or a long set of labels.

use algal_contract::value;

use super::importer::{Case, case, headline, reports};

#[test]
fn a_union_says_what_is_wrong_with_the_kind_or_the_variant() {
    let values = [
        value!(3),
        value!({}),
        value!({ "kind": "refnd" }),
        value!({ "kind": "reply", "bdy": "a" }),
        value!({ "kind": "refund", "order": "a", "cents": 0 }),
        value!({ "kind": "escalate", "why": 1 }),
    ];
    insta::assert_snapshot!(reports(values.map(|x| case("Action?", "return x", x))));
}

#[test]
fn every_boundary_is_explained() {
    let returning =
        |ty: &str, x| Case { signature: format!("(x: json) -> {ty}"), ..case("json", "return x", x) };
    let answered = |body, answer| Case { answer, ..case("json", body, 1) };
    let line = value!({ "name": "a", "cents": 1 });
    for (case, expected) in [
        (
            case("[number] min 2 max 2", "return x", value!([1])),
            "the argument `x` has 1 item, but must have exactly 2",
        ),
        (
            answered("return generate \"Hi\" using x as Invoice", value!({ "lines": [&line, &line, 3] })),
            "`lines` in the model's answer has 3 items, but must have from 1 to 2",
        ),
        (
            answered("return generate \"Hi\" using x as [Action]", value!([{ "kind": "x" }])),
            r#"`[0].kind` in the model's answer is "x", but must be "refund", "reply" or "escalate""#,
        ),
        (
            answered("return call plan using { query: \"q\" }", value!({ "action": { "kind": "reply" } })),
            "`action` in the result of `plan` lacks the required field `body`",
        ),
        (
            returning("date?", value!("2026-02-30")),
            r#"the result is "2026-02-30", but must be null or a date that exists, as `YYYY-MM-DD`"#,
        ),
        (
            returning("Line?", value!({ "name": 1, "cents": 1 })),
            "`name` in the result is 1, but must be text",
        ),
        (
            returning("[number?]", value!([null, "a"])),
            r#"`[1]` in the result is "a", but must be null or a number"#,
        ),
    ] {
        assert_eq!(headline(&case.report()), expected);
    }
}

#[test]
fn a_long_set_of_labels_is_cut_short_and_the_nearest_is_named() {
    let labels: Vec<String> = (100..300).map(|number| format!("\"label{number}\"")).collect();
    let report = case(&format!("text in [{}]", labels.join(", ")), "return [x]", "labl277").report();
    assert!(headline(&report).ends_with("\"label105\" or one of 194 more"), "{report}");
    assert!(report.contains("note: the nearest label is \"label277\"") && report.len() < 700, "{report}");
}
