//! A cell as an atom. Each is typed on its own, so that the same text is the same atom in every column and file.

use algal::Value;
use algal::contract::json;

pub(super) fn of(cell: &str) -> Value {
    match cell {
        // Spreadsheets write them in capitals.
        "true" | "TRUE" => true.into(),
        "false" | "FALSE" => false.into(),
        _ => number(cell).unwrap_or_else(|| cell.into()),
    }
}

/// A JSON number that loses no digit as a double.
fn number(cell: &str) -> Option<Value> {
    let may_be_one = cell.starts_with(|first: char| first == '-' || first.is_ascii_digit());
    let number = json::parse(Some(cell).filter(|_| may_be_one)?).ok()?;
    (significant_digits(&number.canonical()) == significant_digits(cell)).then_some(number)
}

fn significant_digits(number: &str) -> String {
    let digits: String =
        number.chars().take_while(|it| !matches!(it, 'e' | 'E')).filter(char::is_ascii_digit).collect();
    digits.trim_matches('0').into()
}

#[cfg(test)]
mod tests {
    use algal::{Value, value};

    #[test]
    fn only_what_a_double_holds_is_a_number() {
        for (cell, atom) in
            [("7", value!(7)), ("-0.50", value!(-0.5)), ("1e3", value!(1000)), ("TRUE", value!(true))]
        {
            assert_eq!(super::of(cell), atom);
        }
        for text in [
            "007",
            "+1",
            "1.",
            "1,5",
            "1e999",
            "1e-999",
            "9007199254740993",
            "0.10000000000000000001",
            "null",
            "",
        ] {
            assert_eq!(super::of(text), Value::from(text));
        }
    }
}
