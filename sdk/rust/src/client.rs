//! Runs, processes and events as JSON, in the one form that the server and the Python and Node packages give.
//!
//! A member that does not apply is absent, never null.

use algal_contract::receipt::{Effect, Outcome};
use algal_contract::{Digest, Error, Receipt, Result, Value, value};
use algal_process::{Interruption, OpenCall, Question, Settlement, Status};
use algal_runtime::{Activity, Spending};
use serde::Deserialize;

use crate::event::Event;
use crate::process::{Process, Step};
use crate::program::name_of;
use crate::run::{Problem, Run};

/// `{outcome, result?, failure?, handled?, cost}`. The receipt is left out, since many callers never read it.
pub fn run(run: &Run) -> Value {
    // Diagnosing needs the compiler, and most runs have nothing to explain.
    let result = run.result();
    let is_clean = result.is_some() && run.receipt().cells.values().all(|cell| cell.failure.is_none());
    let diagnosis = if is_clean { None } else { run.diagnosis() };
    let (handled, ending) = diagnosis.map(|it| (it.handled, it.ending)).unwrap_or_default();
    Value::of_present([
        ("outcome", Some(run.outcome().as_str().into())),
        ("result", result),
        ("failure", ending.as_ref().map(problem)),
        ("handled", (!handled.is_empty()).then(|| handled.iter().map(problem).collect())),
        ("cost", Some(cost(run.spent()))),
    ])
}

/// `{calls, tokensIn, tokensOut, usd?, unpriced?}`. `usd` leaves out the `unpriced` calls.
pub fn cost(spent: Spending) -> Value {
    Value::of_present([
        ("calls", Some(spent.calls.into())),
        ("tokensIn", Some(spent.tokens_in.into())),
        ("tokensOut", Some(spent.tokens_out.into())),
        ("usd", spent.money.map(|money| value!(money.to_f64()))),
        ("unpriced", (spent.unpriced > 0).then(|| spent.unpriced.into())),
    ])
}

/// `{message, code?, place?, cell?, help?}`.
pub fn problem(problem: &Problem) -> Value {
    Value::of_present([
        ("message", Some((&problem.message).into())),
        ("code", problem.code.map(|code| code.as_str().into())),
        ("place", problem.place.as_ref().map(Value::from)),
        ("cell", problem.cell.as_ref().map(Value::from)),
        ("help", problem.help.as_ref().map(Value::from)),
    ])
}

/// `{id, program, outcome, calls}` of the stored receipt with the address `id`.
pub fn kept_run(id: Digest, receipt: &Receipt) -> Value {
    value!({
        "id": id, "program": name_of(&receipt.manifest_key), "outcome": receipt.outcome.as_str(),
        "calls": receipt.effects.len(),
    })
}

/// `{code, message}`.
pub fn error(error: &Error) -> Value {
    value!({ "code": error.code.as_str(), "message": &*error.message })
}

/// `{name, program, status, generation, since, hasReceipt, waitsFor?, reason?, abandoned?, running?}`, which is quick.
///
/// A record is `uncertain` all through a dispatch. Here it is `running` then, and `uncertain` only once it has stopped.
pub fn standing(process: &Process) -> Value {
    let (standing, record) = (process.standing(), &process.head().record);
    let is_running = process.was_running();
    let status =
        if is_running && record.status == Status::Uncertain { "running" } else { record.status.as_str() };
    Value::of_present([
        ("name", Some(process.name().into())),
        ("program", Some(process.program().name().into())),
        ("status", Some(status.into())),
        ("generation", Some(record.generation.into())),
        ("since", Some(standing.since.to_string().into())),
        ("hasReceipt", Some(record.receipt.is_some().into())),
        ("waitsFor", standing.waits_for.map(|wait| wait.as_str().into())),
        ("reason", standing.reason.as_ref().map(Value::from)),
        ("abandoned", standing.is_abandoned.then(|| true.into())),
        ("running", is_running.then(|| true.into())),
    ])
}

/// Its [`standing`], with `result`, `failure`, `question` or `uncertain`, whichever it has.
///
/// `uncertain` is `{completed, needsSettling, call?: {executor, key, place?}}`.
pub fn process(process: &Process) -> Result<Value> {
    let standing = standing(process);
    let ended = process.run()?.filter(|it| it.outcome() != Outcome::Suspended).as_ref().map(run);
    let asked = process.question()?.filter(|_| !process.is_abandoned());
    let stopped = if standing.get("running").is_some() { None } else { process.interruption()? };
    let more = [
        ("result", ended.as_ref().and_then(|it| it.get("result")).cloned()),
        ("failure", ended.as_ref().and_then(|it| it.get("failure")).cloned()),
        ("question", asked.map(|it| question(process, &it))),
        ("uncertain", stopped.map(|it| interruption(process, &it))),
    ];
    let members = standing.as_map().cloned().unwrap_or_default();
    let present = more.into_iter().filter_map(|(key, member)| Some((key, member?)));
    Ok(present.fold(members, |all, (key, member)| all.with(key, member)).into())
}

fn interruption(process: &Process, Interruption { completed, open, .. }: &Interruption) -> Value {
    let call = |call: &OpenCall| {
        Value::of_present([
            ("executor", Some((&call.executor).into())),
            ("key", Some(call.idempotency_key.into())),
            ("place", call.path.as_ref().and_then(|path| process.program().place(path)).map(Value::from)),
        ])
    };
    Value::of_present([
        ("completed", Some((*completed).into())),
        ("needsSettling", Some(open.as_ref().is_some_and(|it| !it.is_repeatable).into())),
        ("call", open.as_ref().map(call)),
    ])
}

/// `{name, program, proposal, question, subject, since, location?, deadline?, expired?, decision?}`, with the
/// [steps](Process::steps_after) `ifApproved` and `ifDenied`, each `{kind, name?, place?}`, if they can be worked out.
pub fn question(process: &Process, question: &Question) -> Value {
    use algal_process::Decision::{Approve, Deny};
    let steps = |decision| Some(process.steps_after(decision).ok()?.iter().map(step).collect());
    Value::of_present([
        ("name", Some(process.name().into())),
        ("program", Some(process.program().name().into())),
        ("proposal", Some(question.proposal.into())),
        ("question", Some((&question.prompt).into())),
        ("subject", Some(question.subject.clone())),
        ("since", Some(process.standing().since.to_string().into())),
        ("location", process.program().place(&question.path).map(Value::from)),
        ("deadline", question.deadline.map(|deadline| deadline.to_string().into())),
        ("expired", question.has_expired().then(|| true.into())),
        ("decision", question.decision.map(|decision| decision.as_str().into())),
        ("ifApproved", steps(Approve)),
        ("ifDenied", steps(Deny)),
    ])
}

fn step(step: &Step) -> Value {
    Value::of_present([
        ("kind", Some(step.kind.as_str().into())),
        ("name", step.name.as_ref().map(Value::from)),
        ("place", step.place.as_ref().map(Value::from)),
    ])
}

/// An object whose `event` says what it is, or `None` for one that only a host's own log needs.
///
/// | `event` | Other members |
/// | --- | --- |
/// | `began` | `attempts`, `budget` |
/// | `call` | `path`, `executor` |
/// | `text` | `path`, `text`. A later `call` at the same path is another attempt, whose text starts again |
/// | `answered` | `path`, `executor`, and `output` or `error`; `reused` if no call was made |
/// | `notice`, `warning` | `message` |
/// | `ended` | |
pub fn event(event: Event) -> Option<Value> {
    Some(match event {
        Event::Began { attempts, budget } => {
            value!({ "event": "began", "attempts": attempts, "budget": budget })
        }
        Event::Call(Activity::Started { path, executor }) => {
            value!({ "event": "call", "path": path, "executor": executor })
        }
        Event::Call(Activity::Text { path, text }) => value!({ "event": "text", "path": path, "text": text }),
        Event::Call(Activity::Finished { path, effect }) => answered(path, effect, false),
        Event::Call(Activity::Reused { path, effect }) => answered(path, effect, true),
        Event::Call(_) => return None,
        Event::Ended => value!({ "event": "ended" }),
        Event::Notice(message) => value!({ "event": "notice", "message": message }),
        Event::Warning(message) => value!({ "event": "warning", "message": message }),
    })
}

fn answered(path: &str, effect: &Effect, is_reused: bool) -> Value {
    Value::of_present([
        ("event", Some("answered".into())),
        ("path", Some(path.into())),
        ("executor", Some((&effect.executor).into())),
        ("output", effect.result.as_ref().ok().cloned()),
        ("error", effect.result.as_ref().err().map(error)),
        ("reused", is_reused.then(|| true.into())),
    ])
}

/// What a client says became of an uncertain call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fate {
    /// It took effect.
    Done,
    /// It did not.
    NotDone,
    /// The program is to meet a failure.
    Failed,
}

impl Fate {
    /// `None` unless an answer goes with `done`, and with no other.
    pub fn settlement(self, answer: Option<Value>) -> Option<Settlement> {
        match (self, answer) {
            (Fate::Done, Some(answer)) => Some(Settlement::Done(answer)),
            (Fate::NotDone, None) => Some(Settlement::NotDone),
            (Fate::Failed, None) => Some(Settlement::Failed),
            _ => None,
        }
    }
}
