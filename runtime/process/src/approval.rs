//! Questions that wait for a person, and the decisions that answer them.

use algal_contract::dialogue::{EXPIRED, WITHIN};
use algal_contract::{Digest, Error, ErrorCode, Map, Result, Text, Value, value};
use algal_runtime::durable::deadline_of;
use algal_runtime::{Shelf, Store, Time};
use algal_store::{Address, Json, params};
use serde::{Deserialize, Deserializer};

use crate::document::{self, member};
use crate::pen::Pen;
use crate::processes::{Processes, about};
use crate::record::{Record, Status};

/// The executor that receipts name for a person's decision.
pub(crate) const EXECUTOR: &str = "approval";
pub(crate) const WAITING: &str = "waiting for a person";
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
    /// From when it takes no decision, if it is an `approve … within`.
    pub deadline: Option<Time>,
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

/// How a question ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Verdict {
    Decided(Decision),
    Expired,
}

impl Verdict {
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Verdict::Decided(decision) => decision.as_str(),
            Verdict::Expired => EXPIRED,
        }
    }

    pub(crate) fn event(self) -> &'static str {
        match self {
            Verdict::Decided(Decision::Approve) => "approved",
            Verdict::Decided(Decision::Deny) => "denied",
            Verdict::Expired => EXPIRED,
        }
    }

    /// Has the next commit record it, with its event.
    pub(crate) fn stage(self, pen: &Pen, proposal: Digest, details: Map) {
        let record = value!({ "contract": DECISION, "proposal": proposal, "decision": self.as_str() });
        pen.stage(move |page| {
            let row = params![page.name, Address(proposal), Json(record)];
            page.tx.run("INSERT OR IGNORE INTO decisions VALUES (?, ?, ?)", row)?;
            page.tell(self.event(), &details.with("proposal", proposal).into())
        });
    }
}

impl Question {
    pub(crate) fn new(
        process: &str,
        path: &Text,
        (request, digest): (&Value, Digest),
        deadline: Option<Time>,
    ) -> Question {
        Question {
            proposal: proposal(process, path, digest),
            path: path.clone(),
            request_digest: digest,
            prompt: request.get("prompt").and_then(Value::as_text).cloned().unwrap_or_default(),
            subject: Question::subject_of(request),
            decision: None,
            deadline,
        }
    }

    /// Whether its deadline has passed with no decision. The next dispatch answers it `expired`.
    pub fn has_expired(&self) -> bool {
        self.decision.is_none() && self.deadline.is_some_and(|deadline| deadline <= Time::now())
    }

    /// What an approval request shows: the value after `using`, or else the gate's whole context.
    pub fn subject_of(request: &Value) -> Value {
        let context = request.get("context").cloned().unwrap_or_default();
        let is_plain = context.as_map().is_some_and(|members| members.len() == 2);
        let labels = request.get("output").and_then(|output| output.get("labels")?.as_list());
        let can_expire = labels.is_some_and(|labels| labels.contains(&Value::from(EXPIRED)));
        let is_alone =
            |inputs: &&Map| inputs.len() == 1 + usize::from(can_expire && inputs.contains_key(WITHIN));
        let inputs = context.get("inputs").and_then(Value::as_map).filter(|it| is_plain && is_alone(it));
        inputs.and_then(|inputs| inputs.get("context")).cloned().unwrap_or(context)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredDecision {
    proposal: Digest,
    #[serde(deserialize_with = "verdict")]
    decision: Verdict,
}

fn verdict<'de, D: Deserializer<'de>>(input: D) -> Result<Verdict, D::Error> {
    member::checked(input, "`approve`, `deny` or `expired`", |word| {
        [Verdict::Decided(Decision::Approve), Verdict::Decided(Decision::Deny), Verdict::Expired]
            .into_iter()
            .find(|it| word.as_str() == Some(it.as_str()))
    })
}

pub(crate) fn proposal(process: &str, path: &str, request: Digest) -> Digest {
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
        let (decision, deadline) =
            (self.decision(&record.name, proposal)?, receipt.as_ref().and_then(deadline_of));
        Ok(Some(Question {
            decision,
            ..Question::new(&record.name, path, (&request, request_digest), deadline)
        }))
    }

    /// What was decided about a proposal, if anything.
    pub fn decision(&self, name: &str, proposal: Digest) -> Result<Option<Decision>> {
        Ok(if let Some(Verdict::Decided(decision)) = self.verdict(name, proposal)? {
            Some(decision)
        } else {
            None
        })
    }

    pub(crate) fn verdict(&self, name: &str, proposal: Digest) -> Result<Option<Verdict>> {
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

/// A decision that someone gives.
pub(crate) struct Offer {
    pub(crate) proposal: Digest,
    pub(crate) decision: Decision,
    pub(crate) now: Time,
}

impl Offer {
    /// As [`Claim::awaits`](crate::Claim::awaits). `earlier` is how its proposal has ended, if it has.
    pub(crate) fn is_awaited(
        &self,
        record: &Record,
        question: Option<&Question>,
        earlier: Option<Verdict>,
    ) -> Result<bool> {
        let (&Offer { proposal, decision, now }, name) = (self, &record.name);
        let waiting = question.map(|question| question.proposal);
        let open = question.filter(|it| it.proposal == proposal && it.decision.is_none());
        let message = match earlier {
            _ if let Some(deadline) = open.and_then(|it| it.deadline).filter(|it| *it <= now) => {
                format!("this proposal of `{name}` expired at {deadline}, and can no longer be decided")
            }
            Some(Verdict::Expired) => {
                format!("this proposal of `{name}` has expired, and can no longer be decided")
            }
            Some(earlier) if earlier != Verdict::Decided(decision) => {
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
}
