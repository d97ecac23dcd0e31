//! The text report for failures in declared functions, and beside optional values.

use algal_contract::{Value, value};

use super::importer::{case, diagnose, headline, invoice, reports};

#[test]
fn a_failure_is_shown_in_the_function_with_the_calls_that_led_there() {
    insta::assert_snapshot!(reports([
        case("[number]", "return shares(x)", value!([3, 0])),
        case("number", "return share(x)", 3),
        case("[number]", "return sort over n in x using share(1, n)", value!([1, 0])).with_room(),
    ]));
}

#[test]
fn a_value_that_breaks_a_type_of_a_function_is_a_misfit() {
    insta::assert_snapshot!(reports([
        case("json", "return share(x.cent, 1)", value!({ "cents": 1 })),
        case("json", "return total({ lines: [{ name: \"a\", cents: x }] })", 0.5),
        case("json", "return [day(x)]", value!({ "due": "2026-02-30" })),
        case("json", "return first()", 1),
        case(
            "json",
            "let n = match action(x) { refund => generate \"Hi\" using 1, else => \"b\" }\nreturn [n]",
            value!({ "kind": "refnd" })
        ),
    ]));
}

#[test]
fn the_failing_part_is_found_in_every_form() {
    let refund = value!({ "kind": "refund", "order": "a", "cents": 1 });
    let omitting = "return ratio({ name: \"a\", cents: floor(1 / len(x.po ?? \"\")), note: x.po }, 1)";
    let effectful = "let said = match action({ kind: \"reply\", body: \"\\(1 / x)\" }) {\n\
        refund => generate \"Hi\" using 1, else => \"b\" }\nreturn [said]";
    for (case, divisor) in [
        (case("Invoice", omitting, invoice()), "len(x.po ?? \"\")"),
        (case("Invoice", "return ratio({ name: \"a\", cents: 1, note: x.po }, 0)", invoice()), "by"),
        (case("Line?", "return x?.cents ?? 1 / len(x?.name ?? \"\")", Value::Null), "len(x?.name ?? \"\")"),
        (case("json", "return to_number(\"\\(1 / x)\") ?? 2", 0), "x"),
        (
            case("Action", "return match x { reply => 0, refund => 1 / (x.cents - 1), else => 1 }", refund),
            "x.cents - 1",
        ),
        (case("number", effectful, 0), "x"),
        (case("[number]", "return sort over n in x using len(upper(\"a\")) / n", value!([1, 0])), "n"),
    ] {
        assert_eq!(headline(&case.report()), format!("cannot divide by `{divisor}`, which is zero"));
    }
}

#[test]
fn the_arguments_of_a_call_are_hidden_like_other_values() {
    let hidden = diagnose(&case("number", "return share(x)", 4711).run(), "--format text --no-values");
    assert!(hidden.contains("where `cents` is <number> and `among` is <number>"), "{hidden}");
    assert!(!hidden.contains("4711"), "{hidden}");
}
