//! What a receipt says, for people.

use algal::Run;
use algal::report::Summary;
use algal_contract::{Receipt, Value};

use crate::terminal::mask_line;

/// How the run ended and what it cost, in one line; for an unfinished run, a second line says where and why.
pub(crate) fn summary(receipt: &Receipt) -> String {
    let summary = Summary::of(receipt);
    summary
        .obstacle
        .iter()
        .fold(summary.to_string(), |headline, obstacle| headline + "\n" + &mask_line(obstacle))
}

/// The program's result, with a name for each part if it has several.
pub(crate) fn result(run: &Run) -> Option<String> {
    match run.outputs().as_slice() {
        [] => None,
        [(_, only)] => Some(readable(only)),
        several => {
            let named = several.iter().map(|(name, value)| format!("{name}: {}", readable(value)));
            Some(named.collect::<Vec<_>>().join("\n"))
        }
    }
}

/// Text as it is, anything else as indented JSON.
pub(crate) fn readable(value: &Value) -> String {
    match value.as_str() {
        Some(text) => text.to_owned(),
        None => serde_json::to_string_pretty(value).unwrap_or_else(|_| value.canonical()),
    }
}

/// A headline, then each mismatch on a line of its own.
pub(crate) fn mismatches(headline: &str, mismatches: &[String]) -> String {
    mismatches.iter().fold(headline.to_owned(), |text, mismatch| text + "\n  " + &mask_line(mismatch))
}
