//! How long to wait before a request is sent again. After a 429 or `Retry-After` every thread waits.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use reqwest::header::HeaderMap;

/// A run that would wait longer looks hung, so it fails and says why.
pub(super) const LONGEST: Duration = Duration::from_secs(60);

#[derive(Default)]
pub(super) struct Pause(Mutex<Option<Instant>>);

impl Pause {
    pub(super) fn extend(&self, wait: Duration) {
        let mut until = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        *until = (*until).max(Some(Instant::now() + wait));
    }

    pub(super) fn left(&self) -> Option<Duration> {
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .and_then(|until| until.checked_duration_since(Instant::now()))
    }
}

/// The wait after this many refusals that ask for none, as in the providers' SDKs. It is cut by up to a quarter at
/// random, so that requests which were refused together do not come back together.
pub(super) fn backoff(refusals: u32) -> Duration {
    let full = Duration::from_millis(250 << refusals.clamp(1, 5));
    full.mul_f64(1.0 - fastrand::f64() / 4.0)
}

/// The wait that a response asks for.
pub(super) fn asked(headers: &HeaderMap, now: SystemTime) -> Option<Duration> {
    let header = |name| headers.get(name)?.to_str().ok();
    let number = |name| header(name)?.parse::<f64>().ok().filter(|number| *number >= 0.0);
    match number("retry-after-ms").map(|ms| ms / 1000.0).or_else(|| number("retry-after")) {
        Some(seconds) => Some(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX)),
        None => httpdate::parse_http_date(header("retry-after")?).ok()?.duration_since(now).ok(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wait_is_milliseconds_seconds_or_a_date() {
        let wait = |headers: &[(&'static str, &str)]| {
            let headers = headers.iter().map(|(name, text)| (name.parse().unwrap(), text.parse().unwrap()));
            asked(&headers.collect(), SystemTime::UNIX_EPOCH)
        };
        assert_eq!(wait(&[("retry-after", "2")]), Some(Duration::from_secs(2)));
        assert_eq!(
            wait(&[("retry-after", "2"), ("retry-after-ms", "250")]),
            Some(Duration::from_millis(250))
        );
        assert_eq!(wait(&[("retry-after", "Thu, 01 Jan 1970 00:00:07 GMT")]), Some(Duration::from_secs(7)));
        assert_eq!(wait(&[("retry-after", "1e99")]), Some(Duration::MAX));
        for nonsense in ["-1", "NaN", "soon"] {
            assert_eq!(wait(&[("retry-after", nonsense)]), None);
        }
    }

    #[test]
    fn backoff_doubles_up_to_eight_seconds_with_jitter() {
        fastrand::seed(16);
        for (refusals, full) in [(1, 500), (2, 1000), (5, 8000), (11, 8000)] {
            let waits = [(); 2].map(|()| backoff(refusals));
            assert!(
                waits[0] != waits[1]
                    && waits.iter().all(|it| (full * 3 / 4..=full).contains(&it.as_millis()))
            );
        }
    }

    #[test]
    fn a_shorter_wait_does_not_cut_a_longer_one() {
        let pause = Pause::default();
        assert_eq!(pause.left(), None);
        pause.extend(Duration::from_secs(7200));
        pause.extend(Duration::ZERO);
        assert!(pause.left() > Some(Duration::from_secs(3600)));
    }
}
