//! `algal.process-settlement.v1`: a person's word on what became of a call that never ended.

use std::collections::BTreeMap;

use algal_contract::admit::ToolSignature;
use algal_contract::receipt::{Effect, EventKind};
use algal_contract::{Digest, Error, ErrorCode, Receipt, Result, Text, Value, value};
use algal_runtime::durable::{Binding, check_answer};
use algal_runtime::{Runtime, Time};
use algal_store::{Json, Tx};

use crate::claim::Claim;
use crate::events::Attributed;
use crate::journal::Journal;
use crate::record::{Snapshot, Status};

pub(crate) const CONTRACT: &str = "algal.process-settlement.v1";
pub(crate) const EVENT: &str = "settled";

/// What became of a call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Settlement {
    /// It took effect, and this is its answer: for a tool, an object of its outputs, by their ports or by
    /// their names in the source.
    Done(Value),
    /// It did not. It is made again, with the same idempotency key.
    NotDone,
    /// It failed. The program meets an ordinary failure, which `try` can catch.
    Failed,
}

impl Settlement {
    fn as_str(&self) -> &'static str {
        match self {
            Settlement::Done(_) => "done",
            Settlement::NotDone => "not-done",
            Settlement::Failed => "failed",
        }
    }

    /// How the call has ended, unless it is to be made again. `record` is that of this settlement.
    pub(crate) fn effect(
        &self,
        call: &Binding,
        record: &Value,
        tools: &BTreeMap<Text, ToolSignature>,
    ) -> Result<Option<Effect>> {
        let code =
            if call.executor.starts_with("tool:") { ErrorCode::ToolFailed } else { ErrorCode::EffectFailed };
        let result = match self {
            Settlement::NotDone => return Ok(None),
            Settlement::Failed => Err(Error::new(code, "a person settled this call as failed")),
            Settlement::Done(answer) => Ok(fitted(call, answer, tools)?),
        };
        Ok(Some(ending(call, result, record)))
    }
}

impl Attributed<Settlement> {
    pub(crate) fn record(&self, intent: &Snapshot, call: Option<&Binding>, at: Time) -> Value {
        let of_call = call.iter().flat_map(|call| {
            [
                ("executor", value!(&call.executor)),
                ("idempotencyKey", call.idempotency_key.into()),
                ("requestDigest", call.request_digest.into()),
            ]
        });
        let record = of_call.fold(self.members(), |record, (key, member)| record.with(key, member));
        let record = record
            .with("contract", CONTRACT)
            .with("process", &intent.record.name)
            .with("intent", intent.digest);
        record.with("outcome", self.what.as_str()).with("at", at.to_string()).into()
    }
}

impl Claim {
    /// Whether the process is uncertain with no journal to name the call. A recovery finds the first.
    pub fn is_unrecorded(&self) -> Result<bool> {
        self.unsettled()
            .map(|journal| journal.unsettled().is_none() && journal.may_lack_calls(&self.standing()))
    }

    /// Records what became of the call that never ended, after which the process can be recovered. With a `key`, it
    /// must be the call with that idempotency key. `tools` are the host's, and `runtime` is used only to replay.
    ///
    /// # Errors
    ///
    /// If there is no such call, or the program would refuse the answer. Nothing is then recorded.
    pub fn settle(
        &self,
        settlement: &Attributed<Settlement>,
        key: Option<Digest>,
        tools: &BTreeMap<Text, ToolSignature>,
        runtime: &Runtime,
    ) -> Result<()> {
        let (mut journal, name) = (self.unsettled()?, &self.pen.name);
        let call = journal.open().cloned();
        let refusal =
            |why: String| Err(Error::new(ErrorCode::CapabilityDenied, format!("the process `{name}` {why}")));
        if key.is_some() && key != call.as_ref().map(|call| call.idempotency_key) {
            return refusal("has no unsettled call with that key; look at it first".into());
        }
        let record = settlement.record(self.head(), call.as_ref(), Time::now());
        match &call {
            None if settlement.what == Settlement::NotDone => {}
            None => return refusal("was stopped between calls, so it needs only to be recovered".into()),
            Some(call) => match settlement.what.effect(call, &record, tools)? {
                None => journal.allow_repeat(),
                Some(effect) => {
                    self.rehearse(&journal, &effect, runtime)?;
                    journal.complete(&effect);
                }
            },
        }
        journal.recoveries = 0;
        self.pen.commit(|page| {
            page.standing.is_unrecorded = journal.may_lack_calls(&page.standing);
            (page.standing.due_at, page.standing.tries, page.standing.reason) = (Some(Time::now()), 0, None);
            journal.save(page.tx, page.name).and_then(|()| page.tell(EVENT, &record))
        })
    }

    fn unsettled(&self) -> Result<Journal> {
        let record = &self.head().record;
        if record.status != Status::Uncertain {
            let message =
                format!("the process `{}` is {}, so it has no call to settle", record.name, record.status);
            return Err(Error::new(ErrorCode::CapabilityDenied, message));
        }
        self.interrupted()
    }

    fn rehearse(&self, journal: &Journal, effect: &Effect, runtime: &Runtime) -> Result<()> {
        match self.processes.replay_journal(self.head(), journal, Some(effect), runtime)? {
            (Some(replayed), known) if effect.result.is_ok() => check_is_taken(&replayed, known),
            _ => Ok(()),
        }
    }
}

/// A slip in the answer must not end the process. The asking cell checks it, and for a tool in source so does the cell
/// that holds it to its declaration. `known` effects come before it in the run.
pub(crate) fn check_is_taken(replayed: &Receipt, known: usize) -> Result<()> {
    let mut asked = replayed.events.iter().enumerate().filter(|(_, event)| event.kind == EventKind::Effect);
    let Some((at, call)) = asked.nth(known) else { return Ok(()) };
    let checker = call.path.as_ref().map(|path| Text::from(format!("{path}-result")));
    let is_checking = |path: &Option<Text>| *path == call.path || *path == checker;
    let after = replayed.events[at + 1..]
        .iter()
        .take_while(|it| it.kind != EventKind::Effect)
        .filter(|it| is_checking(&it.path));
    let mut failures = after.filter_map(|event| replayed.cells.get(event.path.as_ref()?)?.failure.as_ref());
    failures.next().map_or(Ok(()), |error| Err(misfit(error)))
}

/// The records of a process's settlements, oldest first.
pub(crate) fn of(tx: &Tx, name: &str) -> Result<Vec<Value>> {
    let found =
        tx.cells("SELECT body FROM events WHERE process = ? AND kind = ? ORDER BY id", [name, EVENT])?;
    Ok(found.into_iter().map(|Json(record)| record).collect())
}

/// A receipt has no member for a settlement, so the effect names it in the two that a replay takes as recorded.
fn ending(call: &Binding, result: Result<Value>, record: &Value) -> Effect {
    let executor = format!("{} (settled)", call.executor.chars().take(120).collect::<String>()).into();
    Effect { executor, retryable: false, configuration_digest: Some(record.digest()), ..call.ending(result) }
}

/// A tool's answer by its ports, if they take it.
fn fitted(call: &Binding, answer: &Value, tools: &BTreeMap<Text, ToolSignature>) -> Result<Value> {
    let Some((tool, signature)) =
        call.executor.strip_prefix("tool:").and_then(|name| tools.get_key_value(name))
    else {
        return Ok(answer.clone());
    };
    let answer = signature.outputs.respell(answer);
    check_answer(tool, signature, &answer).map(|()| answer).map_err(|error| {
        let ports = Vec::from_iter(signature.outputs.names().map(Text::as_str)).join("`, `");
        misfit(&Error::new(error.code, format!("{}; its outputs are `{ports}`", error.message)))
    })
}

fn misfit(cause: &Error) -> Error {
    let message = format!("the program would refuse this answer, so nothing was settled: {}", cause.message);
    Error::new(ErrorCode::TypeMismatch, message)
}
