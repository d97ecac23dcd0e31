//! The text report for expressions at a limit on size or fuel.

use algal_contract::Value;

use super::importer::{case, headline};

const RAISE: &str = "help: raise `max_context_bytes` past 65,536 in the budget of `p`";

#[test]
fn the_help_names_the_budget_that_gives_room_and_following_it_works() {
    let numbers: Value = (0..900).collect();
    for case in [
        case("text", "return len(x)", "a".repeat(70_000)),
        case("text", "return len(x + x)", "a".repeat(40_000)),
        case("text", "return len(x + \"a\") + len(x + \"b\")", "a".repeat(60_000)),
        case("[number]", "return sort over n in x using -n", numbers),
    ] {
        let report = case.report();
        assert!(report.contains(RAISE), "{report}");
        let report = case.with_room().report();
        assert!(report.starts_with("complete"), "{report}");
    }
}

#[test]
fn a_cell_that_was_given_room_is_explained_with_it() {
    let long = || "a".repeat(200_000);
    let report = case("text", "return 1 / (len(x) - 200000)", long()).with_room().report();
    assert_eq!(headline(&report), "cannot divide by `len(x) - 200000`, which is zero");
    let report = case("text", "let n: number max 9 = len(x)\nreturn n", long()).with_room().report();
    assert_eq!(headline(&report), "`n` is 200000, but must be a number of at most 9");
    let report = case("text", "return [x, x]", long()).with_room().report();
    assert!(
        headline(&report).contains("gives more than 262,144 bytes") && !report.contains("help:"),
        "{report}"
    );
}

#[test]
fn an_extended_cell_has_its_own_fuel() {
    let body = "return len(map over a in range(x) using len(range(x)))";
    let report = case("number", body, 2000).report();
    assert!(headline(&report).contains("more than the 1,000,000 work units"), "{report}");
    assert!(!report.contains(RAISE), "{report}");
}
