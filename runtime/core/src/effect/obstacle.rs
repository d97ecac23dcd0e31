//! Telling a failure of the service from a failure of the request.

use std::time::Duration;

use algal_contract::Reason;
use algal_contract::receipt::Effect;

use super::live::{lacks_set_up, met_outage};

/// Why a call failed, where that need not be the fault of what was asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// The service asks for fewer requests, and for none in this time.
    Throttled(Duration),
    /// It cannot be reached, or serves nobody who is set up like this.
    Down,
    /// It broke or timed out. Only other requests can show whether this one is to blame.
    Fault,
}

impl Obstacle {
    /// `is_lost` if no answer came to a request that may be sent again.
    pub(super) fn of(effect: &Effect, not_taken: Option<Duration>, is_lost: bool) -> Option<Obstacle> {
        let status = match Reason::of(effect.result.as_ref().err()?) {
            Some(Reason::HttpStatus { status, .. }) => Some(status),
            _ => None,
        };
        match (not_taken, status) {
            (Some(wait), Some(429)) => Some(Obstacle::Throttled(wait)),
            (Some(_), None | Some(401 | 402 | 404 | 405 | 407 | 503 | 529)) => Some(Obstacle::Down),
            (Some(_), Some(_)) => Some(Obstacle::Fault),
            (None, _) if lacks_set_up(effect) => Some(Obstacle::Down),
            (None, _) => (is_lost || met_outage(effect)).then_some(Obstacle::Fault),
        }
    }
}
