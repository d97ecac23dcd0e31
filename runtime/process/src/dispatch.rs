//! Running a process for one generation, and running that generation again after a kill.

use std::sync::Arc;

use algal_contract::admit::Graph;
use algal_contract::manifest::CellKind;
use algal_contract::{Digest, Error, ErrorCode, Receipt, Result, Value};
use algal_runtime::durable::Process;
use algal_runtime::{Runtime, Store};

use crate::approval::Approver;
use crate::chain;
use crate::journal::Journal;
use crate::processes::{Claim, Processes};
use crate::record::{Snapshot, Status};

/// How to dispatch.
#[derive(Clone, Copy, Default)]
pub struct Dispatch<'a> {
    /// How often the dispatch may be recovered. With `None` it keeps no journal, and cannot be.
    pub recoveries: Option<u64>,
    /// The handle that woke the process, if one did.
    pub woken_by: Option<&'a str>,
}

/// Why a dispatch gave no new head.
#[derive(Debug)]
pub struct Stopped {
    /// The cause.
    pub error: Error,
    /// The receipt of a run that ended, if the store could not keep it.
    pub unstored: Option<Box<Receipt>>,
}

impl From<Error> for Stopped {
    fn from(error: Error) -> Stopped {
        Stopped { error, unstored: None }
    }
}

impl Claim {
    /// Why [`dispatch`](Self::dispatch) would refuse, before the process is changed.
    pub fn check_can_dispatch(&self, runtime: &Runtime, how: Dispatch) -> Result<()> {
        self.check_is_due()?;
        self.rehearse(runtime, how.recoveries.is_some())
    }

    /// As much of that as needs no host.
    pub fn check_is_due(&self) -> Result<()> {
        let record = &self.head().record;
        let (name, status) = (&record.name, record.status);
        self.check_not_abandoned()?;
        if !matches!(status, Status::Ready | Status::SUSPENDED) {
            let why = if status == Status::Uncertain {
                "its last dispatch did not finish"
            } else {
                "that is final"
            };
            return Err(Error::new(ErrorCode::IoFailed, format!("the process `{name}` is {status}: {why}")));
        }
        if record.generation >= record.max_generations {
            let message =
                format!("the process `{name}` has used all {} of its generations", record.max_generations);
            return Err(Error::new(ErrorCode::BudgetExhausted, message));
        }
        Ok(())
    }

    /// Runs the process until it ends or waits, and gives its new head and receipt.
    ///
    /// # Errors
    ///
    /// After any error but those of [`check_can_dispatch`](Self::check_can_dispatch), the head may be uncertain.
    pub fn dispatch(self, runtime: Runtime, how: Dispatch) -> Result<(Snapshot, Receipt), Stopped> {
        self.check_can_dispatch(&runtime, how)?;
        let cause = if self.head().record.status == Status::Ready {
            "start"
        } else {
            how.woken_by.unwrap_or("manual")
        };
        let (intent, store) = (Snapshot::of(self.head().intent(cause)), &self.processes.store);
        let journal = match how.recoveries {
            Some(recoveries) => Some(Journal::begin(store, &intent, recoveries)?),
            // A try that died before its intent may have left a header. It would vouch for this run.
            None => Journal::discard(store, &intent).map(|()| None)?,
        };
        self.processes.advance(&intent)?;
        self.run(runtime, &intent, journal)
    }

    /// Runs the dispatch of an uncertain head again. What its journal shows as completed is not repeated.
    ///
    /// # Errors
    ///
    /// Unless `intent` is the head, it kept a journal, and no write in it is unacknowledged.
    pub fn recover(self, runtime: Runtime, intent: Digest) -> Result<(Snapshot, Receipt), Stopped> {
        let journal = self.recoverable(intent)?;
        self.rehearse(&runtime, true)?;
        journal.spend_recovery()?;
        self.run(runtime, self.head(), Some(journal))
    }

    /// Why [`recover`](Self::recover) would refuse, as far as that needs no host.
    pub fn check_can_recover(&self, intent: Digest) -> Result<()> {
        self.recoverable(intent).map(drop)
    }

    fn recoverable(&self, intent: Digest) -> Result<Journal> {
        let head = self.head();
        let (name, status) = (&head.record.name, head.record.status);
        self.check_not_abandoned()?;
        if head.digest != intent || status != Status::Uncertain {
            let message = format!(
                "{intent} is not an uncertain head of `{name}`, which is {status} at {}",
                head.digest
            );
            return Err(Error::new(ErrorCode::ReceiptMismatch, message));
        }
        let message = || format!("the process `{name}` cannot be recovered: its dispatch kept no journal");
        let journal = Journal::open(&self.processes.store, head)?
            .ok_or_else(|| Error::new(ErrorCode::IoFailed, message()))?;
        journal.check_recoverable().map(|()| journal)
    }

    fn check_not_abandoned(&self) -> Result<()> {
        let name = &self.head().record.name;
        let message = || format!("the process `{name}` has been abandoned");
        if self.processes.is_abandoned(name)? {
            Err(Error::new(ErrorCode::IoFailed, message()))
        } else {
            Ok(())
        }
    }

    /// Finds whatever would stop the run before its first live call.
    fn rehearse(&self, runtime: &Runtime, is_journaled: bool) -> Result<()> {
        let (manifest, store) = (self.processes.manifest(&self.head().record)?, &self.processes.store);
        let graph = runtime.admit(&manifest, store)?;
        store.check_writable(&["runs"])?;
        if is_journaled {
            Processes::check_can_journal(&graph)?;
        }
        let found =
            self.receipt().map(|checkpoint| runtime.verify(checkpoint, &manifest, store)).transpose()?;
        match found.filter(|found| !found.is_ok()) {
            Some(found) => Err(Error::new(
                ErrorCode::ReceiptMismatch,
                format!("the checkpoint does not replay: {}", found.mismatches.join("; ")),
            )),
            None => Ok(()),
        }
    }

    fn run(
        &self,
        runtime: Runtime,
        intent: &Snapshot,
        journal: Option<Journal>,
    ) -> Result<(Snapshot, Receipt), Stopped> {
        let (record, mut store) = (&intent.record, self.processes.store.clone());
        let (manifest, journal) = (self.processes.manifest(record)?, journal.map(Arc::new));
        let approver = Arc::new(Approver {
            processes: self.processes.clone(),
            name: record.name.clone(),
            fault: Default::default(),
        });
        let process = Process {
            name: record.name.clone(),
            journal: journal.clone().map(|journal| journal as _),
            approver: approver.clone(),
        };
        let runtime = runtime.within(process);
        let receipt = match self.receipt() {
            Some(checkpoint) => runtime.resume(checkpoint, &manifest, &mut store),
            None => runtime.run(&manifest, &Value::from(&record.args), &mut store),
        };
        approver.fault.get().cloned().map_or(Ok(()), Err)?;
        let receipt = receipt?;
        journal.iter().try_for_each(|journal| journal.check_used_up())?;
        chain::check_receipt_size(&receipt.to_value()).map_err(|error| {
            Error::new(
                error.code,
                format!("{}; a recovery would make the same receipt, so abandon the process", error.message),
            )
        })?;
        let unstored = |error| Stopped { error, unstored: Some(Box::new(receipt.clone())) };
        let address = store.put_receipt(&receipt).map_err(unstored)?;
        // A journal would have stopped the run at the call. Without one, only the receipt tells what came before.
        if let Some(Error { code, message }) = receipt.uncertain_write() {
            let message = format!("{message}; so the process is uncertain, and its receipt is {address}");
            return Err(Error::new(*code, message).into());
        }
        let outcome = Snapshot::of(intent.outcome(&receipt, address));
        self.processes.advance(&outcome).map_err(unstored)?;
        Ok((outcome, receipt))
    }
}

impl Processes {
    /// A journal records calls alone, so it cannot stand for a program that changes the store.
    pub fn check_can_journal(graph: &Graph) -> Result<()> {
        graph.cells().try_for_each(|(cell, node)| match (&cell.kind, &node.child) {
            (CellKind::Slot(_) | CellKind::Spawn, _) => {
                let message = format!("the {} cell \"{}\" cannot be journaled", cell.kind.name(), cell.id);
                Err(Error::new(ErrorCode::CapabilityDenied, message))
            }
            (_, child) => child.iter().try_for_each(|child| Processes::check_can_journal(&child.graph)),
        })
    }
}
