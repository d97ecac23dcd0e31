//! Moments, and lengths of time as people write them.

use std::fmt;
use std::time::Duration;

use algal_contract::Result;
use jiff::{Span, SpanRelativeTo, Timestamp};

use crate::document::malformed;

/// Keeps every time within what a calendar can show.
const LONGEST: Duration = Duration::from_secs(100 * 366 * 86_400);
const LONGEST_BACKOFF: Duration = Duration::from_secs(300);

/// A moment, in milliseconds since 1970. It displays in RFC 3339, in UTC.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time(pub i64);

impl Time {
    /// By this machine's clock.
    pub fn now() -> Time {
        Time(Timestamp::now().as_millisecond())
    }

    /// How long before `later` it is. That is nothing if it is after.
    pub fn until(self, later: Time) -> Duration {
        Duration::from_millis(later.0.saturating_sub(self.0).try_into().unwrap_or(0))
    }

    pub(crate) fn after(self, wait: Duration) -> Time {
        Time(self.0.saturating_add(wait.min(LONGEST).as_millis() as i64))
    }

    pub(crate) fn before(self, age: Duration) -> Time {
        Time(self.0.saturating_sub(age.min(LONGEST).as_millis() as i64))
    }

    pub(crate) fn parse(text: &str) -> Option<Time> {
        text.parse().ok().map(|time: Timestamp| Time(time.as_millisecond()))
    }
}

impl fmt::Display for Time {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:.3}", Timestamp::from_millisecond(self.0).unwrap_or(Timestamp::UNIX_EPOCH))
    }
}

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
        malformed(format!(
            "{shown:?} is no length of time: write one such as 90s, 1h 30m or 30d, in units up to weeks and for at most 100 years"
        ))
    })
}

/// How long to leave something alone that has failed so many times in a row.
pub(crate) fn backoff(failures: u32) -> Duration {
    Duration::from_millis(500 << failures.clamp(1, 16)).min(LONGEST_BACKOFF)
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

    #[test]
    fn a_time_reads_back_as_it_is_shown() {
        let time = Time(1_798_761_600_050);
        assert_eq!(time.to_string(), "2027-01-01T00:00:00.050Z");
        assert_eq!(Time::parse(&time.to_string()), Some(time));
    }

    #[test]
    fn backoff_doubles_from_a_second_up_to_five_minutes() {
        assert_eq!(
            [1, 2, 9, 10, u32::MAX].map(|failures| backoff(failures).as_secs()),
            [1, 2, 256, 300, 300]
        );
    }
}
