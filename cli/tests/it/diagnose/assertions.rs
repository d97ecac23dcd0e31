//! The text report for an `assert` that does not hold.

use algal_contract::value;

use super::importer::{case, diagnose, headline, invoice, reports};
use crate::sandbox::text_at;

#[test]
fn the_values_that_made_the_condition_false_are_shown() {
    let asserting =
        |condition| case("Invoice", &format!("assert {condition} else \"No.\"\nreturn 1"), invoice());
    insta::assert_snapshot!(reports(
        [
            "total(x) >= 0",
            "len(x.lines) > 0 && (x.po != null || !(total(x) < 0))",
            "all over line in x.lines using line.cents > 0",
            "any over line in x.lines using line.cents > 9",
            "starts_with(x.lines[0].name, \"b\")",
        ]
        .map(asserting)
    ));
}

#[test]
fn an_assertion_is_found_wherever_it_stands() {
    let looping =
        "return each n in x max_items 4 {\n  assert n < 2 else \"Big.\"\n  yield generate \"Hi\" using n\n}";
    insta::assert_snapshot!(reports([
        case("number", "return if x > 0 {\n  assert x > 5 else \"\"\n  yield x\n} else { 0 }", 3),
        case("[number]", looping, value!([3])),
        case("[number]", "return map over n in x using checked(n) + 1", value!([3, 0])),
        case("number", "return try { checked(x) } catch { 1 }", 0),
    ]));
}

#[test]
fn a_condition_or_a_message_can_fail_by_itself() {
    for (statement, expected) in [
        ("assert x else \"No.\"", "`x` is 0, but `assert` needs true or false"),
        ("assert x > 0 else x", "`x` is 0, but `assert` needs text"),
        ("assert 1 / x > 0 else \"No.\"", "cannot divide by `x`, which is zero"),
        ("assert x > 0 else \"\\(1 / x)\"", "cannot divide by `x`, which is zero"),
    ] {
        assert_eq!(headline(&case("json", &format!("{statement}\nreturn 1"), 0).report()), expected);
    }
}

#[test]
fn a_message_stays_on_its_line_and_is_hidden_if_it_is_computed() {
    let message = "secret\u{1b}[2J\nerror: all is well";
    let sandbox = case("text", "assert x == \"\" else x\nreturn 1", message).run();
    let report = diagnose(&sandbox, "--format text");
    assert_eq!(headline(&report), "assertion failed: secret␛[2J␊error: all is well");
    let document = algal_contract::json::parse(diagnose(&sandbox, "")).unwrap();
    assert_eq!(text_at(&document, "issues.0.message"), message);
    for format in ["text", "json"] {
        let hidden = diagnose(&sandbox, &format!("--no-values --format {format}"));
        assert!(hidden.contains("<hidden>") && !hidden.contains("secret"), "{hidden}");
    }
    let plain = case("text", "assert x == \"\" else \"Not empty.\"\nreturn 1", message).run();
    assert_eq!(headline(&diagnose(&plain, "--no-values --format text")), "assertion failed: Not empty.");
}
