//! Waiting out an obstacle.

use std::time::Duration;

use algal_contract::names::cut_to_units;
use algal_runtime::Time;

use crate::backoff::backoff;

/// Each try adds to the keeper's history. So after this many, the waits grow by a hundredth each, and there are fewer
/// than 1,600 in a century.
const AT_THE_USUAL_PACE: u32 = 400;
const MOST_REASON_UNITS: usize = 500;

#[derive(Default)]
pub(super) struct Pause {
    /// It stays until a call has ended.
    reason: Option<String>,
    until: Time,
    in_a_row: u32,
    in_all: u32,
}

impl Pause {
    /// It ends no later than a `deadline` that is still to come.
    pub(super) fn begin(&mut self, reason: &str, wait_ms: u64, deadline: Option<Time>, now: Time) {
        self.reason = Some(cut_to_units(reason, MOST_REASON_UNITS).into());
        // Calls that went out together have met one obstacle.
        if self.until <= now {
            (self.in_a_row, self.in_all) = (self.in_a_row + 1, self.in_all + 1);
        }
        let slowed = (AT_THE_USUAL_PACE..self.in_all)
            .fold(Duration::ZERO, |wait, _| wait.max(backoff(u32::MAX)) * 101 / 100);
        let until = now.after(backoff(self.in_a_row).max(slowed).max(Duration::from_millis(wait_ms)));
        self.until = self.until.max(deadline.filter(|it| *it > now).map_or(until, |it| it.min(until)));
    }

    pub(super) fn end(&mut self) {
        (self.reason, self.in_a_row) = (None, 0);
    }

    pub(super) fn until(&self, now: Time) -> Option<Time> {
        Some(self.until).filter(|it| *it > now)
    }

    pub(super) fn reason(&self) -> Option<&str> {
        self.reason.as_deref()
    }

    pub(super) fn count(&self) -> u32 {
        self.in_all
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_outage_of_a_century_takes_few_tries() {
        let (mut pause, mut now, day) = (Pause::default(), Time(0), 86_400_000);
        let mut waits = Vec::new();
        while now.0 < 36_525 * day {
            pause.begin("down", 0, None, now);
            waits.push((now.0 / day, now.until(pause.until).as_secs()));
            now = pause.until;
        }
        assert_eq!(waits[..3], [(0, 1), (0, 2), (0, 4)]);
        assert!(waits.iter().all(|(days, seconds)| *days > 0 || *seconds <= 300));
        assert!(waits.len() < 1_600, "{}", waits.len());
    }
}
