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

/// Only one that is written back just so. Or the versions `1.1` and `1.10` would be one atom, and prove a false row.
fn number(cell: &str) -> Option<Value> {
    json::parse(cell).ok().filter(|it| it.as_number().is_some() && it.canonical() == cell)
}

#[cfg(test)]
mod tests {
    use algal::{Value, value};

    #[test]
    fn no_two_spellings_are_one_number() {
        for (cell, atom) in [("7", value!(7)), ("-0.5", value!(-0.5)), ("TRUE", value!(true))] {
            assert_eq!(super::of(cell), atom);
        }
        for text in ["007", "+1", "-0", "1.", "1.10", "1,5", "1e3", "1e999", "9007199254740993", "null", ""] {
            assert_eq!(super::of(text), Value::from(text));
        }
    }
}
