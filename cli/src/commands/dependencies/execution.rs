//! Sharing out a receipt's cells and work among a project's call sites. Nothing is replayed.

use std::collections::{BTreeMap, BTreeSet};

use algal_contract::receipt::{EventKind, Outcome, Status, Work};
use algal_contract::{Digest, Error, ErrorCode, Receipt, Result};
use algal_runtime::envelope::Occurrence;

use super::project::{Project, iteration_letter};
use super::same_program;

pub(super) struct Execution {
    pub(super) receipt_digest: Digest,
    pub(super) outcome: Outcome,
    pub(super) work: Work,
    /// One for each occurrence.
    pub(super) shares: Vec<Share>,
    /// False if the event log overflowed, so that effects cannot be counted.
    pub(super) log_is_whole: bool,
}

/// What all the runs of one occurrence did.
#[derive(Clone, Default)]
pub(super) struct Share {
    pub(super) invocations: usize,
    /// How each of its own cells ended.
    pub(super) statuses: Vec<Status>,
    /// Units, with and without those of its children.
    pub(super) inclusive: u64,
    pub(super) own: u64,
    /// Effects, with those of its children.
    pub(super) effects: u64,
}

impl Execution {
    pub(super) fn of(receipt: &Receipt, project: &Project) -> Result<Execution> {
        if !receipt.is_sealed() {
            let message =
                format!("the receipt claims {}, but hashes to {}", receipt.digest, receipt.content_digest());
            return Err(Error::new(ErrorCode::DigestMismatch, message));
        }
        same_program("receipt", receipt.manifest_digest, project)?;
        let occurrences = project.envelope.occurrences();
        let tree = Tree::new(occurrences);
        let mut shares = vec![Share::default(); occurrences.len()];
        let mut runs = BTreeSet::new();
        for (path, record) in &receipt.cells {
            let share = &mut shares[tree.holder(path)?];
            share.invocations += usize::from(runs.insert(path.rsplit_once('/').map(|(run, _)| run)));
            share.statuses.push(record.status);
            share.inclusive = share.inclusive.saturating_add(record.work);
            share.own = share.inclusive;
        }
        let effects = receipt.events.iter().filter(|event| event.kind == EventKind::Effect);
        for path in effects.filter_map(|event| event.path.as_ref()) {
            shares[tree.holder(path)?].effects += 1;
        }
        // Children come after their parents, so each is complete before it is passed up.
        for (index, at) in occurrences.iter().enumerate().rev() {
            let Some(caller) = &at.caller else { continue };
            let Share { inclusive, effects, .. } = shares[index];
            let parent = &mut shares[caller.occurrence];
            parent.own = parent.own.saturating_sub(inclusive);
            parent.effects += effects;
        }
        Ok(Execution {
            receipt_digest: receipt.digest,
            outcome: receipt.outcome,
            work: receipt.work,
            shares,
            log_is_whole: receipt.events.last().is_some_and(|event| event.kind == EventKind::RunEnd),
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
