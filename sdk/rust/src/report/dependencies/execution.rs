//! Sharing out a receipt's cells and work among a project's call sites. Nothing is replayed.

use std::collections::{BTreeMap, BTreeSet};

use algal_contract::receipt::{EventKind, Outcome, Status, Work};
use algal_contract::{Digest, Error, ErrorCode, Receipt, Result};
use algal_runtime::envelope::Occurrence;
use serde::Serialize;

use crate::expansion::iteration_letter;

/// What a run did at each call site.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Execution {
    /// Its receipt.
    pub receipt_digest: Digest,
    /// How it ended.
    pub outcome: Outcome,
    verification: &'static str,
    /// What it used in all.
    pub work: Work,
    /// In the order of the report's own.
    pub occurrences: Vec<Share>,
}

/// What all the runs of one occurrence did.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Share {
    path: String,
    /// How many there were.
    pub invocations: usize,
    /// How many of its own cells ended with each status.
    pub cells: BTreeMap<&'static str, usize>,
    /// Its work.
    pub work: Units,
    /// Its calls, with those of its children. They cannot be counted if the receipt's log of events overflowed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effects: Option<u64>,
}

/// Work units.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Units {
    /// Without those of its children.
    #[serde(rename = "self")]
    pub own: u64,
    /// With them.
    pub inclusive: u64,
}

impl Execution {
    pub(super) fn of(receipt: &Receipt, occurrences: &[Occurrence]) -> Result<Execution> {
        let tree = Tree::new(occurrences);
        let log_is_whole = receipt.events.last().is_some_and(|event| event.kind == EventKind::RunEnd);
        let statuses = [Status::Committed, Status::Skipped, Status::Failed, Status::Suspended];
        let empty = |at: &Occurrence| Share {
            path: at.path.clone(),
            invocations: 0,
            cells: statuses.map(|status| (status.as_str(), 0)).into(),
            work: Units::default(),
            effects: log_is_whole.then_some(0),
        };
        let (mut shares, mut runs) = (Vec::from_iter(occurrences.iter().map(empty)), BTreeSet::new());
        for (path, record) in &receipt.cells {
            let share = &mut shares[tree.holder(path)?];
            share.invocations += usize::from(runs.insert(path.rsplit_once('/').map(|(run, _)| run)));
            *share.cells.entry(record.status.as_str()).or_default() += 1;
            share.work.inclusive = share.work.inclusive.saturating_add(record.work);
            share.work.own = share.work.inclusive;
        }
        let effects = receipt.events.iter().filter(|event| event.kind == EventKind::Effect);
        for path in effects.filter_map(|event| event.path.as_ref()) {
            shares[tree.holder(path)?].effects.iter_mut().for_each(|effects| *effects += 1);
        }
        // Children come after their parents, so each is complete before it is passed up.
        for (index, at) in occurrences.iter().enumerate().rev() {
            let Some(caller) = &at.caller else { continue };
            let Share { work, effects, .. } = shares[index];
            let parent = &mut shares[caller.occurrence];
            parent.work.own = parent.work.own.saturating_sub(work.inclusive);
            parent.effects = parent.effects.zip(effects).map(|(own, more)| own + more);
        }
        let Receipt { digest, outcome, work, .. } = *receipt;
        Ok(Execution {
            receipt_digest: digest,
            outcome,
            verification: "digest-bound",
            work,
            occurrences: shares,
        })
    }
}

struct Tree<'a> {
    occurrences: &'a [Occurrence],
    /// The occurrence that each cell of each occurrence embeds.
    children: BTreeMap<(usize, &'a str), usize>,
}

impl<'a> Tree<'a> {
    fn new(occurrences: &'a [Occurrence]) -> Tree<'a> {
        let callers =
            occurrences.iter().enumerate().filter_map(|(index, at)| Some((index, at.caller.as_ref()?)));
        let children =
            callers.map(|(index, caller)| ((caller.occurrence, caller.id.as_str()), index)).collect();
        Tree { occurrences, children }
    }

    /// The occurrence that holds the cell at a receipt's `path`.
    fn holder(&self, path: &str) -> Result<usize> {
        let message = || format!("the receipt records a cell `{path}` that the program does not have");
        self.follow(path).ok_or_else(|| Error::new(ErrorCode::ReceiptMismatch, message()))
    }

    fn follow(&self, mut path: &str) -> Option<usize> {
        let mut here = 0;
        while let Some((id, below)) = path.split_once('/') {
            (here, path) = (*self.children.get(&(here, id))?, below);
            let caller = self.occurrences[here].caller.as_ref()?;
            if let Some((letter, most)) = iteration_letter(caller.kind).zip(caller.iterations) {
                let (digits, below) = path.strip_prefix(letter)?.split_once('/')?;
                digits.parse().ok().filter(|number: &u64| *number < most && number.to_string() == digits)?;
                path = below;
            }
        }
        self.occurrences[here].graph.manifest().position(path).map(|_| here)
    }
}
