//! A process that someone else keeps, and whose calls are made elsewhere, as on Temporal.
//!
//! A [`Relay`] is a pure function of what it has been told, in order: answers, decisions, mail and the time. Its keeper
//! stores only those, and tells them again after a restart. So what it needs next must never change for a given past.

mod course;
mod letter;
mod pause;
mod people;
mod size;
mod waits;

use std::collections::BTreeMap;

use algal_contract::dialogue::EXPIRED;
use algal_contract::manifest::limits::MAX_BYTES;
use algal_contract::receipt::{Effect, Outcome};
use algal_contract::{Digest, Error, ErrorCode, Reason, Receipt, Result, Text, Value};
use algal_runtime::durable::{Answer, Foreseen, NOBODY, check_answer};
pub use algal_runtime::durable::{Errand, Performed, Route, Target, Turn};
use algal_runtime::{Reply, Time};

pub use self::course::{Course, Tools};
use self::course::{Engine, Generation, Ledger, Stop};
pub use self::letter::{Letter, mailbox_of, own_mailbox};
use self::pause::Pause;
pub use self::size::Size;
use self::waits::Waiting;
use crate::approval::{Question, Verdict};
use crate::journal::fatal_effect;
use crate::record::{Record, Snapshot};
use crate::standing::Wait;

/// One process.
pub struct Relay {
    course: Course,
    /// There is none until a host has said what its tools are.
    engine: Option<Engine>,
    ledger: Ledger,
    /// The newest intent, and the head.
    records: (Snapshot, Snapshot),
    state: State,
    since: Time,
    under_way: Vec<Turn>,
    /// The failures that stand only if the program handles them, and whether each call may be made again.
    provisional: BTreeMap<Turn, bool>,
    deadlines: BTreeMap<Turn, Time>,
    verdicts: BTreeMap<Digest, Verdict>,
    mail: letter::Mail,
    pause: Pause,
    acts: Vec<Value>,
}

enum State {
    Running,
    Waiting(Box<Waiting>),
    Uncertain(Unsettled),
    Ended(Box<Receipt>),
}

/// A call that may have taken effect.
#[derive(Clone, Debug)]
pub struct Unsettled {
    /// Which call.
    pub turn: Turn,
    /// Its idempotency key.
    pub key: Digest,
    /// Who was asked.
    pub executor: Text,
    /// What is known of it.
    pub reason: String,
}

/// What the keeper is to do.
#[derive(Debug, Default)]
pub struct Need {
    /// To ask a host what its tools are.
    pub tools: bool,
    /// The calls that may go out, in order. Only those that are repeatable may go beside another, and none may overtake.
    pub calls: Vec<Errand>,
    /// To come back at this time, if nothing happens before.
    pub until: Option<Time>,
}

impl Relay {
    /// It has not run.
    pub fn new(course: Course, now: Time) -> Relay {
        Relay {
            records: (course.origin.clone(), course.origin.clone()),
            course,
            engine: None,
            ledger: Ledger::default(),
            state: State::Running,
            since: now,
            under_way: Vec::new(),
            provisional: BTreeMap::new(),
            deadlines: BTreeMap::new(),
            verdicts: BTreeMap::new(),
            mail: letter::Mail::default(),
            pause: Pause::default(),
            acts: Vec::new(),
        }
    }

    /// Begins with the tools that a host has, or waits if it has none that will do. Their signatures hold from then on.
    pub fn admit(&mut self, tools: Result<Tools>, now: Time) {
        match tools.and_then(|tools| Ok((self.course.engine(&tools)?, tools))) {
            Ok((engine, tools)) => {
                (self.engine, self.ledger.tools) = (Some(engine), tools);
                self.pause.end();
                self.wake("start");
            }
            Err(error) => self.put_off(&error.message, now),
        }
    }

    /// Goes on as far as it can with no call, and says what it needs then. Up to `jobs` calls may be under way.
    ///
    /// # Errors
    ///
    /// If the run can have no receipt.
    pub fn advance(&mut self, now: Time, jobs: usize) -> Result<Need> {
        loop {
            match &self.state {
                State::Running => {}
                State::Waiting(waiting) => {
                    let until = waiting.until;
                    if !self.end_wait(now) {
                        return Ok(Need { until, ..Need::default() });
                    }
                }
                State::Uncertain(_) | State::Ended(_) => return Ok(Need::default()),
            }
            let until = self.pause.until(now);
            if self.engine.is_none() {
                return Ok(Need { tools: until.is_none(), until, ..Need::default() });
            }
            // After an obstacle, one call finds out whether it has passed.
            let room =
                if self.pause.reason().is_some() { 1 } else { jobs }.saturating_sub(self.under_way.len());
            let mut calls = match self.foresee(None, jobs > 1 && room > 0 && until.is_none()) {
                Ok(Foreseen::Needs(calls)) => calls,
                Ok(Foreseen::Ended(receipt)) => {
                    self.end(receipt, now);
                    continue;
                }
                Err(error) if self.cut_short(&error) => continue,
                Err(error) => return Err(error),
            };
            if self.take_on(&mut calls[0], now)? {
                continue;
            }
            calls.retain(|it| until.is_none() && !self.under_way.contains(&it.turn));
            calls.truncate(room);
            return Ok(Need { tools: false, calls, until });
        }
    }

    /// A call has gone out.
    pub fn sent(&mut self, errand: &Errand) {
        self.under_way.push(errand.turn.clone());
    }

    /// That call has come back.
    pub fn performed(&mut self, errand: &Errand, performed: Performed, now: Time) {
        self.under_way.retain(|it| *it != errand.turn);
        let effect = match performed {
            Performed::Obstructed { reason, wait_ms } => {
                return self.pause.begin(&reason, wait_ms, errand.deadline.map(Time), now);
            }
            Performed::Unknown { executor, reason } => {
                return self.stop_at(&errand.turn, executor, reason, now);
            }
            Performed::Provisional { effect, is_repeatable } => {
                self.provisional.insert(errand.turn.clone(), is_repeatable);
                effect
            }
            Performed::Ended(effect) => {
                self.pause.end();
                effect
            }
        };
        // The host's signature may have changed since the start, and a `catch` must not take a write for not made.
        let write = errand.tool().filter(|_| errand.target().is_ok_and(|it| !it.is_repeatable));
        let misfit = write.zip(effect.result.as_ref().ok()).and_then(|((name, _), answer)| {
            check_answer(name, self.engine.as_ref()?.signatures.get(name)?, answer).err()
        });
        match misfit {
            Some(misfit) => self.stop_at(&errand.turn, effect.executor, misfit.message, now),
            None => self.answer(&errand.turn, effect),
        }
    }

    /// No executor was found for a call. An approval still expires.
    pub fn unrouted(&mut self, errand: &Errand, reason: &str, now: Time) {
        match errand.deadline.map(Time) {
            Some(deadline) if deadline <= now => {
                self.answer(&errand.turn, errand.ending(NOBODY, Reply::answer(EXPIRED)))
            }
            deadline => self.pause.begin(reason, 0, deadline, now),
        }
    }

    fn put_off(&mut self, reason: &str, now: Time) {
        self.pause.begin(reason, 0, None, now);
    }

    /// The records of the calls that have ended since its latest receipt.
    pub fn unreceipted(&self) -> impl Iterator<Item = &Effect> {
        let known =
            self.ledger.generations.iter().rev().find_map(|it| it.stop.as_ref()).map_or(0, |it| it.answers);
        self.ledger.answers.iter().skip(known).map(|it| &it.effect)
    }

    /// What it was started with.
    pub fn course(&self) -> &Course {
        &self.course
    }

    /// Its latest receipt, if it has finished a run.
    pub fn latest_receipt(&self) -> Result<Option<Receipt>> {
        self.receipt().map_or_else(|| self.course.receipt(&self.ledger), |it| Ok(Some(it.clone())))
    }

    /// Its evidence, which has been verified.
    pub fn export(&self) -> Result<Value> {
        let unbegun = || {
            Error::new(
                ErrorCode::StoreMiss,
                format!("no worker has begun the process `{}`", self.head().record.name),
            )
        };
        self.engine.as_ref().ok_or_else(unbegun).and_then(|_| self.course.export(&self.ledger))
    }

    /// Its newest record.
    pub fn head(&self) -> &Snapshot {
        &self.records.1
    }

    /// When it last began to wait, or was started.
    pub fn since(&self) -> Time {
        self.since
    }

    /// What it waits for, and why, unless that is a call, or a settlement.
    pub fn waits_for(&self) -> Option<(Wait, &str)> {
        match &self.state {
            State::Waiting(waiting) => Some((waiting.what, &waiting.reason)),
            State::Running if self.under_way.is_empty() => Some((Wait::Retry, self.pause.reason()?)),
            _ => None,
        }
    }

    /// How often an obstacle has had it wait.
    pub fn pauses(&self) -> u32 {
        self.pause.count()
    }

    /// The question that it waits at.
    pub fn question(&self) -> Option<&Question> {
        if let State::Waiting(waiting) = &self.state { waiting.question.as_ref() } else { None }
    }

    /// The call that it waits to have settled.
    pub fn unsettled(&self) -> Option<&Unsettled> {
        if let State::Uncertain(call) = &self.state { Some(call) } else { None }
    }

    /// Its last receipt, once it has ended.
    pub fn receipt(&self) -> Option<&Receipt> {
        if let State::Ended(receipt) = &self.state { Some(receipt) } else { None }
    }

    /// Its decisions, expiries and settlements, each as `{event, at, …}`.
    pub fn acts(&self) -> &[Value] {
        &self.acts
    }

    fn foresee(&self, more: Option<&Answer>, looks_ahead: bool) -> Result<Foreseen> {
        let answers = self.ledger.answers.iter().chain(more).collect();
        self.course.foresee(
            self.engine.as_ref().expect("it has begun"),
            answers,
            &self.under_way,
            looks_ahead,
        )
    }

    fn answer(&mut self, turn: &Turn, effect: Effect) {
        self.ledger.answers.push(Answer { turn: turn.clone(), effect });
    }

    fn stop_at(&mut self, turn: &Turn, executor: Text, reason: String, now: Time) {
        let key = algal_runtime::durable::process_key(&self.head().record.name, turn.digest);
        (self.state, self.since) =
            (State::Uncertain(Unsettled { turn: turn.clone(), key, executor, reason }), now);
    }

    /// Begins a generation. A chain has room for only so many, and then the last goes further.
    fn wake(&mut self, cause: &str) {
        self.state = State::Running;
        if self.head().record.generation < Record::MAX_GENERATIONS {
            let intent = Snapshot::of(self.head().intent(cause));
            self.records = (intent.clone(), intent);
            self.ledger.generations.push(Generation { cause: cause.into(), stop: None });
        }
    }

    /// Ends a generation.
    fn rest(&mut self, receipt: &Receipt, suspension: Option<Answer>, now: Time) {
        self.records.1 = Snapshot::of(self.records.0.outcome(receipt, receipt.to_value().digest()));
        let stop = Stop { answers: self.ledger.answers.len(), suspension };
        self.ledger.generations.last_mut().expect("it has begun").stop = Some(stop);
        self.since = now;
    }

    /// A failure that will pass, or of a call with no known ending, is taken back if it is what ended the run.
    fn end(&mut self, receipt: Box<Receipt>, now: Time) {
        let fatal = fatal_effect(&receipt).filter(|_| receipt.outcome == Outcome::Failed);
        let provisional = fatal.and_then(|(effect, cause)| {
            let at = self.ledger.answers.iter().rposition(|it| it.effect == *effect)?;
            Some((at, self.provisional.remove(&self.ledger.answers[at].turn)?, cause.message.clone()))
        });
        let Some((at, is_repeatable, reason)) = provisional else {
            self.rest(&receipt, None, now);
            self.state = State::Ended(receipt);
            return;
        };
        let Answer { turn, effect } = self.ledger.answers.remove(at);
        if is_repeatable {
            self.put_off(&reason, now)
        } else {
            self.stop_at(&turn, effect.executor, reason, now)
        }
    }

    /// Has the last answer end a run whose receipt would be too large. False if that is not the fault, or will not help.
    fn cut_short(&mut self, error: &Error) -> bool {
        let is_uncut =
            |it: &&mut Answer| it.effect.result.as_ref().err().and_then(Reason::of) != Some(Reason::NoRoom);
        let last = self.ledger.answers.iter_mut().rev().find(is_uncut);
        let last = last.filter(|_| matches!(Reason::of(error), Some(Reason::ReceiptTooLarge { .. })));
        last.map(|it| (it.effect.result, it.effect.retryable) = (Err(Reason::NoRoom.into()), false)).is_some()
    }
}

/// The same, with an answer that is larger than any cell takes as the failure that it would lead to. A keeper then need
/// never store more than [`Size`] allows for.
pub fn bounded(mut performed: Performed) -> Performed {
    if let Performed::Ended(effect) = &mut performed
        && let Some(size) = effect.result.as_ref().ok().map(Value::size).filter(|it| it > MAX_BYTES.end())
    {
        let message = format!("the answer has {size} bytes, and no cell takes more than {}", MAX_BYTES.end());
        effect.result = Err(Error::new(ErrorCode::BudgetExhausted, message));
    }
    performed
}
