//! Lengths of time as people write them.

use std::time::Duration;

use jiff::{Span, SpanRelativeTo};

use crate::{Error, ErrorCode, Result};

/// Keeps every time within what a calendar can show.
pub const LONGEST: Duration = Duration::from_secs(100 * 366 * 86_400);

/// Reads a length of time such as `90s`, `1h 30m`, `30 days` or `PT48H`. A day has 24 hours.
///
/// # Errors
///
/// `PARSE_FAILED` for anything else, and for months and years, whose length varies.
pub fn parse_duration(text: &str) -> Result<Duration> {
    let span = text.trim().to_lowercase().parse::<Span>().ok();
    let length = span.and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()).ok());
    length.and_then(|length| Duration::try_from(length).ok()).filter(|length| *length <= LONGEST).ok_or_else(|| {
        let shown: String = text.chars().take(40).collect();
        Error::new(ErrorCode::ParseFailed, format!(
            "{shown:?} is no length of time: write one such as 90s, 1h 30m or 30d, in units up to weeks and for at most 100 years"
        ))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_length_is_read_as_people_write_it() {
        let day = 86_400_000;
        let lengths = [("0s", 0), ("250ms", 250), ("1.5s", 1_500), (" 1H 30m ", 5_400_000), ("48h", 2 * day)];
        for (text, ms) in
            lengths.into_iter().chain([("30 days", 30 * day), ("2w", 14 * day), ("PT48H", 2 * day)])
        {
            assert_eq!(parse_duration(text), Ok(Duration::from_millis(ms)), "{text}");
        }
        for text in ["", "5", "-5s", "5s ago", "1 month", "1y", "soon", "999999d", "99999999999999999999s"] {
            assert!(parse_duration(text).is_err(), "{text}");
        }
    }
}
