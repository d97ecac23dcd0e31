//! Numbers as spreadsheets write them.

use algal::Value;
use algal::contract::json;

/// These group thousands whatever the decimal mark is.
const SPACERS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];

/// What it is with a decimal point, and with a decimal comma.
pub(super) fn readings(word: &str) -> [Option<Value>; 2] {
    [read(word, '.', ','), read(word, ',', '.')]
}

pub(crate) fn looks_like_number(word: &str) -> bool {
    readings(word).iter().any(Option::is_some)
}

fn read(word: &str, decimal: char, thousands: char) -> Option<Value> {
    let in_brackets = word.strip_prefix('(').and_then(|it| it.strip_suffix(')'));
    let (sign, word) = match word.strip_prefix(['-', '−']).or(in_brackets) {
        Some(rest) => ("-", rest),
        None => ("", word.strip_prefix('+').unwrap_or(word)),
    };
    let (digits, exponent) = word.split_at(word.find(['e', 'E']).unwrap_or(word.len()));
    let (whole, fraction) = digits.split_once(decimal).unwrap_or((digits, ""));
    let groups: Vec<&str> = whole.split(|it| it == thousands || SPACERS.contains(&it)).collect();
    let is_grouped = match groups[..] {
        // India groups by two before the last three.
        [first, ref middle @ .., last] => {
            (1..=3).contains(&first.len())
                && !first.starts_with('0')
                && [2, 3].iter().any(|size| middle.iter().all(|group| group.len() == *size))
                && last.len() == 3
        }
        _ => true,
    };
    let whole = groups.concat();
    let all = format!("{whole}{fraction}");
    let whole = Some(whole.trim_start_matches('0')).filter(|it| !it.is_empty()).unwrap_or("0");
    let point = if fraction.is_empty() { "" } else { "." };
    let is_number = is_grouped && !all.is_empty() && all.bytes().all(|it| it.is_ascii_digit());
    is_number.then(|| json::parse_exact(format!("{sign}{whole}{point}{fraction}{exponent}")).ok())?
}
