//! When an approval expires. That is fixed when it is first asked for, and the receipt keeps it in the message with
//! which the run is suspended.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use algal_contract::names::cut_to_units;
use algal_contract::receipt::MAX_MESSAGE_UNITS;
use algal_contract::{Digest, Receipt, Text};
use algal_runtime::Request;

use crate::outcome::suspension;
use crate::time::Time;

const LEAD: &str = "; the approval expires at ";

/// The deadline of the approval that a run stopped at.
pub(crate) fn deadline_of(receipt: &Receipt) -> Option<Time> {
    Time::parse(suspension(receipt)?.result.as_ref().err()?.message.rsplit_once(LEAD)?.1)
}

/// Those that one dispatch knows, by the path and the digest of their requests.
pub(crate) struct Deadlines(Mutex<BTreeMap<(Text, Digest), Time>>);

impl Deadlines {
    pub(crate) fn after(checkpoint: Option<&Receipt>) -> Deadlines {
        let begun = checkpoint.and_then(|it| {
            Some(((it.waiting_at()?.clone(), suspension(it)?.request_digest), deadline_of(it)?))
        });
        Deadlines(Mutex::new(begun.into_iter().collect()))
    }

    /// A wait that has not begun begins now.
    pub(crate) fn fix(&self, request: &Request, length: Duration) -> Time {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        *known.entry((request.path.clone(), request.digest)).or_insert_with(|| Time::now().after(length))
    }

    pub(crate) fn of(&self, request: &Request) -> Option<Time> {
        Some(self.fix(request, request.within()?.ok()?))
    }

    pub(crate) fn note(&self, request: &Request, message: &mut String) {
        if let Some(deadline) = self.of(request) {
            let end = format!("{LEAD}{deadline}");
            *message = cut_to_units(message, MAX_MESSAGE_UNITS - end.len()).to_owned() + &end;
        }
    }
}
