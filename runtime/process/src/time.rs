//! Moments, and waits between tries.

use std::fmt;
use std::time::Duration;

use algal_contract::duration::LONGEST;
use jiff::Timestamp;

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

    /// The moment so much later.
    #[must_use]
    pub fn after(self, wait: Duration) -> Time {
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

/// How long to leave something alone that has failed so many times in a row.
pub(crate) fn backoff(failures: u32) -> Duration {
    Duration::from_millis(500 << failures.clamp(1, 16)).min(LONGEST_BACKOFF)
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

    #[test]
    fn backoff_doubles_from_a_second_up_to_five_minutes() {
        assert_eq!(
            [1, 2, 9, 10, u32::MAX].map(|failures| backoff(failures).as_secs()),
            [1, 2, 256, 300, 300]
        );
    }
}
