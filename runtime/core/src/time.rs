//! Moments, for what must outlast the program that waits for them.

use std::fmt;
use std::time::Duration;

use algal_contract::duration::LONGEST;
use jiff::Timestamp;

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

    /// The moment so much later.
    #[must_use]
    pub fn after(self, wait: Duration) -> Time {
        Time(self.0.saturating_add(wait.min(LONGEST).as_millis() as i64))
    }

    /// The moment so much earlier.
    #[must_use]
    pub fn before(self, age: Duration) -> Time {
        Time(self.0.saturating_sub(age.min(LONGEST).as_millis() as i64))
    }

    /// The moment that RFC 3339 writes so.
    pub fn parse(text: &str) -> Option<Time> {
        text.parse().ok().map(|time: Timestamp| Time(time.as_millisecond()))
    }
}

impl fmt::Display for Time {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:.3}", Timestamp::from_millisecond(self.0).unwrap_or(Timestamp::UNIX_EPOCH))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_reads_back_as_it_is_shown() {
        let time = Time(1_798_761_600_050);
        assert_eq!(time.to_string(), "2027-01-01T00:00:00.050Z");
        assert_eq!(Time::parse(&time.to_string()), Some(time));
    }
}
