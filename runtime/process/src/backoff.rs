//! Waits between tries.

use std::time::Duration;

const LONGEST: Duration = Duration::from_secs(300);

/// How long to leave something alone that has failed so many times in a row.
pub(crate) fn backoff(failures: u32) -> Duration {
    Duration::from_millis(500 << failures.clamp(1, 16)).min(LONGEST)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn backoff_doubles_from_a_second_up_to_five_minutes() {
        assert_eq!(
            [1, 2, 9, 10, u32::MAX].map(|failures| backoff(failures).as_secs()),
            [1, 2, 256, 300, 300]
        );
    }
}
