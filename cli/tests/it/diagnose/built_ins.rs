//! The text report for arguments that a built-in function refuses.

use algal_contract::Value;

use super::importer::{case, headline};

#[test]
fn each_refusal_is_put_in_words() {
    let date = "a date that exists, as `YYYY-MM-DD`";
    let cases: [(&str, Value, &str); 18] = [
        ("parse_json(x)", "[1,]".into(), "`parse_json` cannot read `x`: trailing comma at line 1 column 4"),
        ("add_days(x, 1)", "2026-2-1".into(), &format!("`x` is \"2026-2-1\", but `add_days` needs {date}")),
        ("add_days(\"2026-01-01\", x)", 1.5.into(), "`x` is 1.5, but `add_days` needs a whole number"),
        (
            "add_days(x, 2)",
            "9999-12-31".into(),
            "adding 2 days to \"9999-12-31\" gives a date outside the years 0001 to 9999",
        ),
        (
            "days_between(\"2026-01-01\", x)",
            "x".into(),
            &format!("`x` is \"x\", but `days_between` needs {date}"),
        ),
        ("chunks(\"abc\", x)", 0.into(), "`x` is 0, but `chunks` needs a whole number from 1 up"),
        ("range(x)", 0.5.into(), "`x` is 0.5, but `range` needs a whole number"),
        (
            "range(x)",
            1e7.into(),
            "`range(x)` makes a list of more than 524,288 items, which is past the limit for an expression",
        ),
        ("slice(\"abc\", 0, x)", 0.5.into(), "`x` is 0.5, but `slice` needs a whole number"),
        ("replace(\"a\", x, \"b\")", "".into(), "`replace` needs a text to look for that is not empty"),
        ("zip([1], x)", 3.into(), "`x` is 3, but `zip` needs a list"),
        ("lines(x)", 3.into(), "`x` is 3, but `lines` needs text"),
        ("find_all(x, \"a\")", 3.into(), "`x` is 3, but `find_all` needs text"),
        ("to_number(x)", 3.into(), "`x` is 3, but `to_number` needs text"),
        ("upper(x)", 3.into(), "`x` is 3, but `upper` needs text"),
        ("take(range(3), x)", 0.5.into(), "`x` is 0.5, but `take` needs a whole number from 0 up"),
        ("range(3)[x]", 0.5.into(), "`x` is 0.5, but an index needs a whole number from 0 up"),
        ("range(3)[x]", 7.into(), "`range(3)` has 3 items, so there is none at index 7"),
    ];
    for (call, x, expected) in cases {
        assert_eq!(headline(&case("json", &format!("return [{call}]"), x).report()), expected);
    }
}
