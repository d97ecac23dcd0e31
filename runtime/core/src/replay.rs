//! What an earlier receipt answers in place of the world.

use std::collections::{BTreeMap, VecDeque};

use algal_contract::receipt::{CellRecord, Effect};
use algal_contract::{Digest, Error, Receipt};

use crate::effect::Call;

/// The past of a run. A fresh run has none; verification has nothing else.
#[derive(Default)]
pub(crate) struct Replay<'a> {
    receipt: Option<&'a Receipt>,
    /// For a scout, the receipt that its run continues.
    scouted: Option<&'a Receipt>,
    unused: BTreeMap<Digest, VecDeque<&'a Effect>>,
    /// Whether the world is off limits, so that what the receipt lacks has no answer.
    offline: bool,
}

impl<'a> Replay<'a> {
    pub(crate) fn verifying(receipt: &'a Receipt) -> Replay<'a> {
        Replay { offline: true, ..Replay::of(receipt, |_| true) }
    }

    /// Its answers alone, for another manifest, of whose cells it knows nothing.
    pub(crate) fn answers_of(receipt: &'a Receipt) -> Replay<'a> {
        Replay { receipt: None, ..Replay::verifying(receipt) }
    }

    pub(crate) fn resuming(receipt: &'a Receipt) -> Replay<'a> {
        Replay::of(receipt, |effect| !effect.is_suspension())
    }

    fn of(receipt: &'a Receipt, keep: impl Fn(&Effect) -> bool) -> Replay<'a> {
        let mut unused = BTreeMap::<_, VecDeque<_>>::new();
        for effect in receipt.effects.iter().filter(|effect| keep(effect)) {
            unused.entry(effect.request_digest).or_default().push_back(effect);
        }
        Replay { receipt: Some(receipt), scouted: None, unused, offline: false }
    }

    /// For a scout of this run. It has its own answers, but must take the same branches.
    pub(crate) fn scouting(&self) -> Replay<'a> {
        Replay { scouted: self.receipt, ..Replay::default() }
    }

    pub(crate) fn is_offline(&self) -> bool {
        self.offline
    }

    /// Uses up the next recorded answer to this call.
    pub(crate) fn take(&mut self, call: Call) -> Option<Effect> {
        let queue = self.unused.get_mut(&call.digest())?;
        let next = queue.iter().position(|effect| !call.is_tool() || effect.executor.starts_with("tool:"))?;
        let effect = queue.remove(next)?;
        Some(Effect { retryable: effect.retryable && !effect.is_suspension(), ..effect.clone() })
    }

    pub(crate) fn cell(&self, path: &str) -> Option<&'a CellRecord> {
        self.receipt?.cells.get(path)
    }

    pub(crate) fn failure(&self, path: &str) -> Option<&'a Error> {
        self.cell(path)?.failure.as_ref()
    }

    pub(crate) fn has_failed_with(&self, path: &str, error: &Error) -> bool {
        let recorded = self.receipt.or(self.scouted).and_then(|receipt| receipt.cells.get(path));
        recorded.is_some_and(|cell| cell.failure.as_ref() == Some(error))
    }

    /// The error that ended the recorded run, if it arose in the cell at `path`.
    pub(crate) fn ending_at(&self, path: &str) -> Option<&'a Error> {
        let failure = self.receipt?.failure.as_ref()?;
        (failure.path.as_deref() == Some(path)).then_some(&failure.error)
    }

    /// The receipt that a live run continues.
    pub(crate) fn checkpoint(&self) -> Option<&'a Receipt> {
        self.receipt.filter(|_| !self.offline)
    }

    /// The `runtime.version` to reproduce, if any.
    pub(crate) fn runtime_version(&self) -> Option<&'a str> {
        self.receipt.filter(|_| self.offline).map(|receipt| receipt.runtime_version.as_str())
    }
}
