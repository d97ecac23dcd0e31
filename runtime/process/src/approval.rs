//! Questions that wait for a person, and the decisions that answer them.

use std::sync::OnceLock;

use algal_contract::{Digest, Error, ErrorCode, Result, Text, Value, value};
use algal_runtime::{EffectKind, Executor, Reply, Request, Shelf, Store};
use algal_store::{Address, Json, params};
use serde::{Deserialize, Deserializer};

use crate::claim::Claim;
use crate::document::{self, member};
use crate::events::Attributed;
use crate::processes::{Processes, about};
use crate::record::{Record, Status};

/// The executor that receipts name for a person's decision.
pub(crate) const EXECUTOR: &str = "approval";
const DECISION: &str = "algal.process-decision.v1";

/// An `approve` that a process waits at.
#[derive(Clone, Debug)]
pub struct Question {
    /// What a decision must quote. It covers the process, the cell's path and the request.
    pub proposal: Digest,
    /// The waiting cell.
    pub path: Text,
    /// The digest of its request.
    pub request_digest: Digest,
    /// What is asked.
    pub prompt: Text,
    /// Exactly what is put up for approval.
    pub subject: Value,
    /// A decision that is recorded, if the process has yet to go on with it.
    pub decision: Option<Decision>,
}

/// A person's answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decision {
    /// Yes.
    Approve,
    /// No.
    Deny,
}

impl Decision {
    /// The label that the waiting cell gets.
    pub fn as_str(self) -> &'static str {
        if self == Decision::Approve { "approve" } else { "deny" }
    }
}

impl Question {
    /// What an approval request shows: the value after `using`, or else the gate's whole context.
    pub fn subject_of(request: &Value) -> Value {
        let context = request.get("context").cloned().unwrap_or_default();
        let is_plain = context.as_map().is_some_and(|members| members.len() == 2);
        let inputs =
            context.get("inputs").and_then(Value::as_map).filter(|inputs| is_plain && inputs.len() == 1);
        inputs.and_then(|inputs| inputs.get("context")).cloned().unwrap_or(context)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredDecision {
    proposal: Digest,
    #[serde(deserialize_with = "decision")]
    decision: Decision,
}

fn decision<'de, D: Deserializer<'de>>(input: D) -> Result<Decision, D::Error> {
    member::checked(input, "`approve` or `deny`", |word| {
        [Decision::Approve, Decision::Deny].into_iter().find(|it| word.as_str() == Some(it.as_str()))
    })
}

fn proposal(process: &str, path: &str, request: Digest) -> Digest {
    value!({ "contract": "algal.process-proposal.v1", "process": process, "path": path, "requestDigest": request }).digest()
}

impl Processes {
    /// The question that a process waits at, if it waits for a person.
    pub fn question(&self, record: &Record) -> Result<Option<Question>> {
        let receipt = if record.status == Status::SUSPENDED && record.wake.is_empty() {
            self.receipt(record)?
        } else {
            None
        };
        let asked = receipt.as_ref().and_then(|receipt| receipt.waiting_at().zip(receipt.effects.last()));
        let Some((path, effect)) = asked.filter(|(_, effect)| effect.executor == EXECUTOR) else {
            return Ok(None);
        };
        let request_digest = effect.request_digest;
        let message = || {
            format!("process `{}`: its question, {request_digest}, is missing from the store", record.name)
        };
        let request = self
            .store
            .get(Shelf::Values, request_digest)?
            .ok_or_else(|| Error::new(ErrorCode::StoreMiss, message()))?;
        let proposal = proposal(&record.name, path, request_digest);
        Ok(Some(Question {
            proposal,
            path: path.clone(),
            request_digest,
            prompt: request.get("prompt").and_then(Value::as_text).cloned().unwrap_or_default(),
            subject: Question::subject_of(&request),
            decision: self.decision(&record.name, proposal)?,
        }))
    }

    /// What was decided about a proposal, if anything.
    pub fn decision(&self, name: &str, proposal: Digest) -> Result<Option<Decision>> {
        self.store
            .read(|tx| {
                let read = |Json(document)| {
                    let stored = document::read(&document, DECISION)
                        .ok()
                        .filter(|it: &StoredDecision| it.proposal == proposal);
                    stored
                        .map(|it| it.decision)
                        .ok_or_else(|| tx.damaged(format_args!("the decision on {proposal}")))
                };
                let sql = "SELECT body FROM decisions WHERE process = ? AND proposal = ?";
                tx.cell(sql, params![name, Address(proposal)])?.map(read).transpose()
            })
            .map_err(about(name))
    }
}

impl Claim {
    /// Whether the process still waits for this decision. If not, it was made and used before.
    ///
    /// # Errors
    ///
    /// `CAPABILITY_DENIED` for the opposite of an earlier decision, or a proposal that never waited.
    pub fn awaits(&self, proposal: Digest, decision: Decision) -> Result<bool> {
        let record = &self.head().record;
        let waiting = self.processes.question(record)?.map(|question| question.proposal);
        let name = &record.name;
        let message = match self.processes.decision(name, proposal)? {
            Some(earlier) if earlier != decision => {
                format!(
                    "the decision on this proposal of `{name}` was `{}`, and cannot be changed",
                    earlier.as_str()
                )
            }
            None if waiting.is_none() => {
                format!("the process `{name}` is {}, and waits for no decision", record.status)
            }
            None if waiting != Some(proposal) => {
                format!("the process `{name}` waits at another proposal; look at it first")
            }
            _ => return Ok(waiting == Some(proposal)),
        };
        Err(Error::new(ErrorCode::CapabilityDenied, message))
    }

    /// Stages a decision that the process [awaits](Self::awaits). The dispatch uses it, and commits it with itself.
    pub fn decide(&mut self, proposal: Digest, decision: &Attributed<Decision>) {
        let record =
            value!({ "contract": DECISION, "proposal": proposal, "decision": decision.what.as_str() });
        let event = if decision.what == Decision::Approve { "approved" } else { "denied" };
        let details = decision.members().with("proposal", proposal).into();
        self.decided = Some((proposal, decision.what));
        self.pen.stage(move |page| {
            let row = params![page.name, Address(proposal), Json(record)];
            page.tx.run("INSERT OR IGNORE INTO decisions VALUES (?, ?, ?)", row)?;
            page.tell(event, &details)
        });
    }
}

/// Gives a cell the decision that was recorded for it, or has the run wait for one.
pub(crate) struct Approver {
    processes: Processes,
    name: Text,
    staged: Option<(Digest, Decision)>,
    asked: OnceLock<Value>,
    /// A fault of the store. It is no answer, and must not reach a receipt, where a `try` could catch it.
    fault: OnceLock<Error>,
}

impl Approver {
    pub(crate) fn of(claim: &Claim) -> Approver {
        let (processes, name) = (claim.processes.clone(), claim.pen.name.clone());
        Approver { processes, name, staged: claim.decided, asked: OnceLock::new(), fault: OnceLock::new() }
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
        let proposal = proposal(&self.name, &request.path, request.digest);
        let staged = self.staged.filter(|(own, _)| *own == proposal).map(|(_, decision)| Ok(decision));
        match staged.or_else(|| self.processes.decision(&self.name, proposal).transpose()) {
            Some(Ok(decision)) => return Reply::answer(decision.as_str()),
            Some(Err(fault)) => _ = self.fault.set(fault),
            None => _ = self.asked.set(request.document.clone()),
        }
        Reply::suspend("waiting for a person")
    }
}
