//! The executor of a process's approvals.

use std::sync::{Arc, OnceLock};

use algal_contract::{Digest, Error, Map, Result, Value};
use algal_runtime::{EffectKind, Executor, Reply, Request, Time};

use crate::approval::{Decision, EXECUTOR, Verdict, WAITING, proposal};
use crate::claim::Claim;
use crate::pen::Pen;
use crate::processes::Processes;

/// Gives a cell the decision that was recorded for it, or has the run wait for one.
pub(crate) struct Approver {
    processes: Processes,
    pen: Arc<Pen>,
    staged: Option<(Digest, Decision)>,
    asked: OnceLock<Value>,
    /// A fault of the store. It is no answer, and must not reach a receipt, where a `try` could catch it.
    fault: OnceLock<Error>,
}

impl Approver {
    pub(crate) fn of(claim: &Claim) -> Approver {
        let (processes, pen, staged) = (claim.processes.clone(), claim.pen.clone(), claim.decided);
        Approver { processes, pen, staged, asked: OnceLock::new(), fault: OnceLock::new() }
    }

    /// The request that the run has stopped at.
    pub(crate) fn asked(&self) -> Option<Value> {
        self.asked.get().cloned()
    }

    pub(crate) fn check_store(&self) -> Result<()> {
        self.fault.get().cloned().map_or(Ok(()), Err)
    }
}

impl Executor for Approver {
    fn id(&self) -> &str {
        EXECUTOR
    }

    fn serves(&self, kind: EffectKind) -> bool {
        kind == EffectKind::Gate
    }

    fn is_script(&self) -> bool {
        true
    }

    fn execute(&self, request: &Request) -> Reply {
        let proposal = proposal(&self.pen.name, &request.path, request.digest);
        let staged = self.staged.filter(|(own, _)| *own == proposal).map(|(_, it)| Ok(Verdict::Decided(it)));
        match staged.or_else(|| self.processes.verdict(&self.pen.name, proposal).transpose()) {
            Some(Ok(verdict)) => return Reply::answer(verdict.as_str()),
            Some(Err(fault)) => _ = self.fault.set(fault),
            None if let Some(deadline) = request.deadline.filter(|it| *it <= Time::now()) => {
                Verdict::Expired.stage(
                    &self.pen,
                    proposal,
                    Map::new().with("deadline", deadline.to_string()),
                );
                return Reply::answer(Verdict::Expired.as_str());
            }
            None => _ = self.asked.set(request.document.clone()),
        }
        Reply::suspend(WAITING)
    }
}
