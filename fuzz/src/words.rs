//! The targets that take a few words: patterns, dates, lengths of time and amounts of money.

use algal::Money;
use algal_contract::duration::{LONGEST, parse_duration};
use algal_contract::{Map, Value, expr, value};

fn evaluate(program: &Value) -> Option<Value> {
    let language = *expr::Language::ALL.last().unwrap();
    language.evaluate(program, &Map::new(), language.runtime_fuel()).result.ok()
}

/// A pattern on the first line, and a text below it. Our search must find what the `regex` crate finds.
pub(crate) fn pattern(data: &[u8]) {
    let input = String::from_utf8_lossy(data);
    let (pattern, text) = input.split_once('\n').unwrap_or((&input, ""));
    let Some(found) = evaluate(&value!(["findAll", text, pattern])) else { return };
    let Ok(regex) = regex::Regex::new(pattern) else { return };
    assert_eq!(found, regex.find_iter(text).map(|it| Value::from(it.as_str())).collect::<Value>());
    assert!(evaluate(&value!(["matches", text, pattern])).is_none_or(|it| it == regex.is_match(text).into()));
}

pub(crate) fn quantity(data: &[u8]) {
    let text = String::from_utf8_lossy(data);
    if let Ok(length) = parse_duration(&text) {
        assert!(length <= LONGEST);
        let written = format!("{}s {}ns", length.as_secs(), length.subsec_nanos());
        assert_eq!(parse_duration(&written), Ok(length));
    }
    if let Ok(amount) = text.parse::<Money>() {
        assert_eq!(format!("{amount:#}").parse::<Money>().ok(), Some(amount));
    }
}
