//! Running a process until it ends or waits, and running that dispatch again after a kill.

use std::sync::Arc;

use algal_contract::admit::Graph;
use algal_contract::manifest::CellKind;
use algal_contract::{Digest, Error, ErrorCode, Reason, Receipt, Result, Value, value};
use algal_runtime::durable::Process;
use algal_runtime::{Cancel, Runtime, Shelf};

use crate::approver::Approver;
use crate::built_in::BuiltIn;
use crate::chain;
use crate::claim::Claim;
use crate::journal::{Journal, Journaled, Recorder, Setting};
use crate::mailbox::fit;
use crate::outcome::{self, Moved};
use crate::record::{Snapshot, Status};

/// How to dispatch.
#[derive(Clone, Default)]
pub struct Dispatch {
    /// How often in a row the dispatch may be recovered with no call completing, if there is to be a limit.
    pub max_recoveries: Option<u64>,
    /// The handle that woke the process, if one did.
    pub woken_by: Option<algal_contract::Text>,
    /// Has the process wait at its next call, once those under way have finished.
    pub stop: Cancel,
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
    /// Why [`dispatch`](Self::dispatch) would refuse, as far as that needs no host.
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
        if self.standing().generations_left == Some(0) {
            let message =
                format!("the process `{name}` has used all {} of its generations", record.max_generations);
            return Err(Error::new(ErrorCode::BudgetExhausted, message));
        }
        Ok(())
    }

    /// Runs the process until it ends or waits.
    ///
    /// # Errors
    ///
    /// Before its first live call, the process is then as it was, and what was staged is forgotten. After, it is
    /// uncertain.
    pub fn dispatch(&self, runtime: Runtime, how: &Dispatch) -> Result<Moved, Stopped> {
        self.check_is_due()?;
        let (head, links) = (self.head(), &self.chain.links);
        let intent = match head.record.status {
            Status::Ready => Snapshot::of(head.intent("start")),
            // A chain has no room for more, so the last generation goes further and gets a new outcome.
            _ if head.record.generation == head.record.max_generations => {
                self.release_replaced();
                links[links.len() - 2].0.clone()
            }
            _ => Snapshot::of(head.intent(how.woken_by.as_deref().unwrap_or("manual"))),
        };
        let journal = Journal::new(&intent, head.digest, how.max_recoveries);
        self.run(runtime, how, (head, self.receipt()), intent, journal)
    }

    /// Each outcome of the last generation holds all before it, so keeping them all would grow as a square. The one
    /// that the head replaced goes only now, since a reader may have just found it.
    fn release_replaced(&self) {
        let Snapshot { record: head, .. } = self.head();
        let journal = self.processes.look(&head.name, |tx, _| Journal::latest(tx, &head.name)).ok().flatten();
        let replaced = journal.and_then(|it| chain::record(&self.processes.store, it.resumes).ok());
        let replaced = replaced
            .filter(|it| it.record.generation == head.generation && it.record.receipt != head.receipt);
        if let Some(receipt) = replaced.and_then(|it| it.record.receipt) {
            self.pen.stage(move |page| page.tx.release(page.name, Shelf::Runs, receipt));
        }
    }

    /// Runs the dispatch of an uncertain head again. What its journal shows as completed is not repeated.
    ///
    /// # Errors
    ///
    /// As for [`check_can_recover`](Self::check_can_recover) and [`dispatch`](Self::dispatch).
    pub fn recover(&self, runtime: Runtime, how: &Dispatch) -> Result<Moved, Stopped> {
        let mut journal = self.recoverable()?;
        journal.recoveries += 1;
        let before = chain::record(&self.processes.store, journal.resumes)?;
        let checkpoint = self.processes.receipt(&before.record)?;
        self.pen.stage(|page| page.tell("recovered", &value!({})));
        self.run(runtime, how, (&before, checkpoint.as_ref()), self.head().clone(), journal)
    }

    /// Refuses unless `intent` is the uncertain head, no call of its dispatch is for a person to settle, and it has
    /// a recovery left.
    pub fn check_can_recover(&self, intent: Digest) -> Result<()> {
        let head = self.head();
        if head.digest != intent {
            return Err(not_uncertain(intent, head));
        }
        self.recoverable().map(drop)
    }

    /// The journal of the dispatch that left it uncertain.
    pub(crate) fn interrupted(&self) -> Result<Journal> {
        let head = self.head();
        self.check_not_abandoned()?;
        if head.record.status != Status::Uncertain {
            return Err(not_uncertain(head.digest, head));
        }
        self.processes.look(&head.record.name, |tx, _| Journal::interrupted(tx, head))
    }

    pub(crate) fn recoverable(&self) -> Result<Journal> {
        let journal = self.interrupted()?;
        if let Some(call) = journal.unsettled() {
            let message = format!(
                "recovery is blocked: a call to {} may have taken effect, so it is never sent again unless it is settled as not done",
                call.executor
            );
            return Err(Error::new(ErrorCode::IoFailed, message));
        }
        if journal.recoveries_left() == Some(0) {
            let most = journal.max_recoveries();
            let message =
                format!("this dispatch has used all {most} of its recoveries; settle it to give it more");
            return Err(Error::new(ErrorCode::BudgetExhausted, message));
        }
        Ok(journal)
    }

    fn run(
        &self,
        runtime: Runtime,
        how: &Dispatch,
        (before, checkpoint): (&Snapshot, Option<&Receipt>),
        intent: Snapshot,
        journal: Journal,
    ) -> Result<Moved, Stopped> {
        let graph = runtime.admit(&self.manifest, &self.processes.store).map_err(Error::from)?;
        let args = Value::from(&intent.record.args);
        let setting = Setting {
            intent: intent.clone(),
            sleep: checkpoint.and_then(outcome::sleep_of),
            check_mail: mail_check(&graph),
            is_unrecorded: journal.may_lack_calls(&self.standing()),
        };
        let recorder = Arc::new(Recorder::new(&self.pen, journal, setting)?);
        let approver = Arc::new(Approver::of(self));
        let (store, name) = (self.processes.store.clone(), self.pen.name.clone());
        let runtime = runtime.with_image_keeper(move |bytes| store.write(|tx| tx.hold_image(&name, bytes)));
        let runtime = runtime.within(Process {
            name: self.pen.name.clone(),
            journal: recorder.clone(),
            approver: approver.clone(),
            stop: how.stop.clone(),
        });
        let run = || match checkpoint {
            Some(checkpoint) => runtime.resume(checkpoint, &self.manifest, &mut Journaled(&recorder)),
            None => runtime.run(&self.manifest, &args, &mut Journaled(&recorder)),
        };
        let is_too_large = |error: &Error| matches!(Reason::of(error), Some(Reason::ReceiptTooLarge { .. }));
        let ran = run()
            .or_else(|error| if is_too_large(&error) && recorder.cut_short() { run() } else { Err(error) });
        let checked = approver.check_store().and(ran).and_then(|it| recorder.check_used_up().map(|()| it));
        let receipt = checked.inspect_err(|_| self.pen.discard())?;
        let receipt = if recorder.relent(&receipt)? { run()? } else { receipt };
        let ending = outcome::Ending {
            before,
            checkpoint,
            intent: &intent,
            receipt: &receipt,
            question: approver.asked(),
        };
        ending.record(&self.pen, &recorder).map_err(|error| Stopped {
            error,
            unstored: recorder.has_committed().then(|| Box::new(receipt.clone())),
        })
    }
}

fn not_uncertain(intent: Digest, Snapshot { digest, record }: &Snapshot) -> Error {
    let message = format!(
        "{intent} is not an uncertain head of `{}`, which is {} at {digest}",
        record.name, record.status
    );
    Error::new(ErrorCode::ReceiptMismatch, message)
}

/// A message may pass through any of a program's expressions, so the room that they have decides.
fn mail_check(graph: &Graph) -> fn(&Value) -> Result<()> {
    if !inspects_mail(graph) {
        fit::check_any_run_can_read
    } else if graph.gives_extended_room() {
        fit::check_extended_expressions_can_read
    } else {
        fit::check_source_can_read
    }
}

/// Whether an expression reads what a mailbox gives, as one always does in source.
fn inspects_mail(graph: &Graph) -> bool {
    let kind = |cell: usize| &graph.manifest().cells()[cell].kind;
    let receives =
        |cell| matches!(kind(cell), CellKind::Tool { name, .. } if name == BuiltIn::Receive.name());
    graph
        .wires()
        .iter()
        .any(|wire| receives(wire.from.cell) && matches!(kind(wire.to.cell), CellKind::Expr(_)))
        || graph.nodes().iter().flat_map(|node| &node.child).any(|child| inspects_mail(&child.graph))
}
