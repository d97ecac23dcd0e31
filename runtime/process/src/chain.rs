//! The rules that link a process's records, and the replay of its receipts.

use std::collections::BTreeSet;

use algal_contract::receipt::Status as CellStatus;
use algal_contract::{Digest, Error, ErrorCode, Manifest, Receipt, Result, Value};
use algal_runtime::{Runtime, Shelf, Store};

use crate::record::{Record, Snapshot, Status};

/// An origin, and an intent and an outcome for each generation.
pub(crate) const MAX_RECORDS: usize = 129;

/// A chain whose every receipt has replayed. That shows it to be consistent, not successful.
#[derive(Clone, Debug)]
pub struct Verified {
    /// Its newest record.
    pub head: Snapshot,
    /// How many of its records are outcomes.
    pub receipts: usize,
}

/// Records from the origin to the head, each outcome with its receipt.
pub(crate) struct Chain {
    pub(crate) links: Vec<(Snapshot, Option<Receipt>)>,
}

fn broken(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::ReceiptMismatch, message)
}

pub(crate) fn record(store: &dyn Store, digest: Digest) -> Result<Snapshot> {
    let document = store
        .get(Shelf::Values, digest)?
        .ok_or_else(|| broken(format!("the process record {digest} is missing")))?;
    Ok(Snapshot { digest, record: Record::parse(&document)? })
}

pub(crate) fn receipt(store: &dyn Store, address: Digest) -> Result<Receipt> {
    let document = store
        .get(Shelf::Runs, address)?
        .ok_or_else(|| broken(format!("the receipt {address} is missing")))?;
    parse_receipt(&document)
}

pub(crate) fn parse_receipt(document: &Value) -> Result<Receipt> {
    let receipt = Receipt::parse(document)?;
    let message = || format!("the receipt {} does not match its own digest", receipt.digest);
    if receipt.is_sealed() { Ok(receipt) } else { Err(Error::new(ErrorCode::DigestMismatch, message())) }
}

pub(crate) fn manifest(store: &dyn Store, record: &Record) -> Result<Manifest> {
    let message =
        || format!("the manifest {} of process `{}` is missing", record.manifest_digest, record.name);
    store.manifest(record.manifest_digest)?.ok_or_else(|| Error::new(ErrorCode::StoreMiss, message()))
}

impl Chain {
    /// Reads back from `head`, and checks every link. Nothing is replayed.
    pub(crate) fn load(store: &dyn Store, head: Digest) -> Result<Chain> {
        let mut snapshots = vec![record(store, head)?];
        while let Some(previous) = snapshots.last().and_then(|newest| newest.record.previous) {
            if snapshots.len() == MAX_RECORDS {
                return Err(broken(format!("the chain has more than {MAX_RECORDS} records")));
            }
            snapshots.push(record(store, previous)?);
        }
        let mut chain = Chain { links: Vec::new() };
        snapshots.into_iter().rev().try_for_each(|snapshot| chain.push(store, snapshot))?;
        Ok(chain)
    }

    fn push(&mut self, store: &dyn Store, snapshot: Snapshot) -> Result<()> {
        let record = &snapshot.record;
        let address = record.receipt.filter(|_| matches!(record.status, Status::Ran(_)));
        let ran = address.map(|address| receipt(store, address)).transpose()?;
        let cause = record.cause.as_deref().unwrap_or_default();
        let follows = self.links.last().is_none_or(|(before, _)| {
            match (before.record.status, ran.as_ref().zip(address)) {
                (Status::Ready, None) => *record == before.intent("start"),
                (Status::SUSPENDED, None) => {
                    *record == before.intent(cause)
                        && (cause == "manual" || before.record.wake.iter().any(|handle| handle == cause))
                }
                (Status::Uncertain, Some((ran, address))) => {
                    *record == before.outcome(ran, address)
                        && (ran.manifest_digest, &ran.args) == (record.manifest_digest, &record.args)
                }
                _ => false,
            }
        });
        let generation = record.generation;
        if !follows {
            return Err(broken(format!(
                "the {} record of generation {generation} cannot follow the one before it",
                record.status
            )));
        }
        if ran
            .as_ref()
            .zip(self.latest_receipt())
            .is_some_and(|(ran, checkpoint)| !continues(checkpoint, ran))
        {
            return Err(broken(format!(
                "generation {generation} changes what an earlier generation had settled"
            )));
        }
        self.links.push((snapshot, ran));
        Ok(())
    }

    pub(crate) fn head(&self) -> &Snapshot {
        &self.links[self.links.len() - 1].0
    }

    pub(crate) fn latest_receipt(&self) -> Option<&Receipt> {
        self.links.iter().rev().find_map(|(_, receipt)| receipt.as_ref())
    }

    /// Replays each receipt. `runtime` needs only the signatures of the tools.
    pub(crate) fn verify(&self, runtime: &Runtime, store: &dyn Store) -> Result<Verified> {
        let manifest = manifest(store, &self.head().record)?;
        runtime.admit(&manifest, store)?;
        let outcomes = || {
            self.links.iter().filter_map(|(snapshot, receipt)| Some((&snapshot.record, receipt.as_ref()?)))
        };
        let mut replayed = BTreeSet::new();
        for (record, receipt) in outcomes().filter(|(record, _)| replayed.insert(record.receipt)) {
            let found = runtime.verify(receipt, &manifest, store)?;
            if !found.is_ok() {
                return Err(broken(format!(
                    "generation {} does not replay: {}",
                    record.generation,
                    found.mismatches.join("; ")
                )));
            }
        }
        Ok(Verified { head: self.head().clone(), receipts: outcomes().count() })
    }
}

fn continues(checkpoint: &Receipt, later: &Receipt) -> bool {
    let mut effects = later.effects.iter();
    let mut cells = checkpoint
        .cells
        .iter()
        .filter(|(_, cell)| matches!(cell.status, CellStatus::Committed | CellStatus::Skipped));
    checkpoint
        .effects
        .iter()
        .filter(|effect| !effect.is_suspension())
        .all(|settled| effects.next() == Some(settled))
        && cells.all(|(path, settled)| later.cells.get(path) == Some(settled))
}
