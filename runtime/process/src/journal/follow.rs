//! Following a run call by call: completed calls are answered from the journal, and new ones are added to it.
//!
//! Nothing is committed until the world outside is about to hear of the run, or it ends. So a kill before that leaves
//! the process as it was, and a dispatch that only asks a person is one transaction.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use algal_contract::receipt::Effect;
use algal_contract::{Digest, Error, ErrorCode, Reason, Result, Value, value};
use algal_runtime::durable::{self, Binding, Ending};
use algal_runtime::{Shelf, Time, ToolCall};
use algal_store::{Address, Json, params};

use super::provisional::Provisional;
use super::{Journal, is_repeatable, slots};
use crate::backoff::backoff;
use crate::mailbox::waiters;
use crate::pen::{Page, Pen};
use crate::record::Snapshot;

/// A journal that is being written.
pub(crate) struct Recorder {
    pub(super) pen: Arc<Pen>,
    pub(super) setting: Setting,
    early: BTreeMap<Digest, Effect>,
    state: Mutex<State>,
}

/// What is known of a dispatch before it runs.
pub(crate) struct Setting {
    pub(crate) intent: Snapshot,
    /// The sleep that the checkpoint stopped at, and when it ends.
    pub(crate) sleep: Option<(Digest, Time)>,
    /// Refuses a message that the program could not read.
    pub(crate) check_mail: fn(&Value) -> Result<()>,
    /// Whether a call that is not in the journal may have been made all the same.
    pub(crate) is_unrecorded: bool,
}

pub(super) struct State {
    pub(super) journal: Journal,
    /// The ordinal of the run's next call.
    pub(super) next: usize,
    has_committed: bool,
    postponed: Duration,
    /// The last failure that stands only if the program handles it.
    pub(super) provisional: Option<Provisional>,
}

impl Recorder {
    pub(crate) fn new(pen: &Arc<Pen>, journal: Journal, setting: Setting) -> Result<Recorder> {
        let sql = "SELECT key, body FROM early_answers WHERE process = ?";
        let kept = pen.store.read(|tx| tx.rows(sql, [pen.name.as_str()]))?;
        let early =
            kept.into_iter().filter_map(|(Address(turn), Json(it))| Some((turn, Effect::parse(&it).ok()?)));
        let state = Mutex::new(State {
            journal,
            next: 0,
            has_committed: false,
            postponed: Duration::ZERO,
            provisional: None,
        });
        Ok(Recorder { pen: pen.clone(), setting, early: early.collect(), state })
    }

    /// Makes the intent and the journal durable, together with `change`.
    pub(crate) fn commit<T>(&self, change: impl FnOnce(&mut Page) -> Result<T>) -> Result<T> {
        self.commit_in(&mut self.state(), |page, _| change(page))
    }

    pub(super) fn commit_in<T>(
        &self,
        State { journal, has_committed, .. }: &mut State,
        change: impl FnOnce(&mut Page, &mut Journal) -> Result<T>,
    ) -> Result<T> {
        let Setting { intent, is_unrecorded, .. } = &self.setting;
        let changed = self.pen.commit(|page| {
            if !*has_committed {
                page.tx.hold(page.name, Shelf::Values, &intent.record.to_value())?;
                waiters::set(page.tx, page.name, &[])?;
                page.standing.move_to(intent);
                (page.standing.waits_for, page.standing.is_unrecorded) = (None, *is_unrecorded);
            }
            // If this is the last commit before a kill, a worker takes over, and more slowly if that keeps happening.
            let excess = (journal.recoveries + 1).checked_sub(journal.max_recoveries()).filter(|it| *it > 0);
            page.standing.due_at = Some(Time::now().after(excess.map_or(Duration::ZERO, backoff)));
            let changed = change(page, journal)?;
            journal.save(page.tx, page.name).map(|()| changed)
        })?;
        *has_committed = true;
        Ok(changed)
    }

    pub(crate) fn has_committed(&self) -> bool {
        self.state().has_committed
    }

    /// The longest that anyone has asked not to be tried again.
    pub(crate) fn postponed(&self) -> Duration {
        self.state().postponed
    }

    pub(crate) fn check_used_up(&self) -> Result<()> {
        let state = self.state();
        // A slot that is read last, or a call that could be given up, is no loss.
        let unused =
            state.journal.entries.get(state.next).filter(|it| it.effect.is_some() || !it.binding.is_read);
        unused.map_or(Ok(()), |unused| Err(changed(&unused.binding, "the run no longer makes it")))
    }

    /// Has the last call that completed end the run, when it is made again. False if there is none.
    pub(crate) fn cut_short(&self) -> bool {
        let State { journal, next, .. } = &mut *self.state();
        let Some(last) = journal.entries[..*next].iter().rposition(|entry| !slots::is_slot(entry)) else {
            return false;
        };
        journal.entries.truncate(last + 1);
        let made = journal.entries[last].effect.clone().expect("the run has passed it");
        journal.complete(&Effect {
            result: Err(Reason::NoRoom.into()),
            retryable: false,
            wake: Vec::new(),
            ..made
        });
        *next = 0;
        true
    }

    /// Leaves the process for a person to settle, and gives the error that says so.
    pub(super) fn stop_at(&self, state: &mut State, error: Error) -> Error {
        self.commit_in(state, |page, _| page.leave_unsettled(&error.message)).err().unwrap_or(error)
    }

    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Page<'_> {
    pub(crate) fn leave_unsettled(&mut self, reason: &str) -> Result<()> {
        (self.standing.due_at, self.standing.since) = (None, Time::now());
        self.standing.reason = Some(reason.into());
        self.tell("uncertain", &value!({ "reason": reason }))
    }

    pub(super) fn tell_of(&self, effect: &Effect) -> Result<()> {
        let error = effect.result.as_ref().err().map(|error| error.code.as_str().into());
        self.tell(
            "called",
            &Value::of_present([("error", error), ("executor", Some((&effect.executor).into()))]),
        )
    }
}

impl State {
    /// The ending of the run's next call, if an earlier try completed it. How it is set up may have changed since.
    pub(super) fn recall(&mut self, binding: &Binding) -> Result<Option<Effect>> {
        match self.journal.entries.get(self.next) {
            Some(entry) if entry.binding.request_digest != binding.request_digest => {
                Err(changed(&entry.binding, &format!("the run now makes another, to {}", binding.executor)))
            }
            entry => Ok(entry.and_then(|entry| entry.effect.clone()).inspect(|_| self.next += 1)),
        }
    }
}

pub(super) fn no_ending(effect: &Effect) -> Error {
    let error = effect.result.as_ref().expect_err("it has no answer");
    let message = format!("the call to {} has no known ending: {}", effect.executor, error.message);
    Error::new(if effect.is_suspension() { ErrorCode::EffectFailed } else { error.code }, message)
}

fn changed(recorded: &Binding, how: &str) -> Error {
    let message = format!(
        "the journal has a call to {}, but {how}; give its tools the signatures that they had",
        recorded.executor
    );
    Error::new(ErrorCode::ReceiptMismatch, message)
}

impl durable::Journal for Recorder {
    fn before(&self, binding: &Binding, tool_call: Option<&ToolCall>) -> Result<Option<Effect>> {
        let state = &mut *self.state();
        if let Some(effect) = state.recall(binding)? {
            return Ok(Some(effect));
        }
        let is_new = state.next == state.journal.entries.len();
        state.journal.start(state.next, binding);
        if self.setting.is_unrecorded && is_new && !binding.is_local && !is_repeatable(binding) {
            let message =
                format!("a dispatch with no journal may already have made the call to {}", binding.executor);
            return Err(self.stop_at(state, Error::new(ErrorCode::IoFailed, message)));
        }
        if let Some(effect) = tool_call.map(|call| self.make_own(state, binding, call)).transpose()?.flatten()
        {
            state.next += 1;
            return Ok(Some(effect));
        }
        if !binding.is_local {
            self.commit_in(state, |_, _| Ok(()))?;
        }
        Ok(None)
    }

    fn has_passed_over(&self, binding: &Binding) -> bool {
        let state = self.state();
        state
            .journal
            .entries
            .get(state.next)
            .is_some_and(|it| it.binding.request_digest != binding.request_digest)
    }

    fn after(&self, effect: &Effect, ending: Ending) -> Result<()> {
        let state = &mut *self.state();
        if ending == Ending::UnknownWrite {
            return Err(self.stop_at(state, no_ending(effect)));
        }
        if ending != Ending::Known {
            self.fail_for_now(state, effect, ending);
            state.next += 1;
            return Ok(());
        }
        let is_local = state.journal.open().is_some_and(|open| open.is_local);
        state.journal.complete(effect);
        state.next += 1;
        // A suspension ends the run, and goes with its outcome.
        if is_local || effect.is_suspension() {
            return Ok(());
        }
        state.journal.recoveries = 0;
        self.commit_in(state, |page, _| page.tell_of(effect))
    }

    fn keep_early(&self, turn: Digest, effect: &Effect) -> Result<()> {
        let row = params![self.pen.name.as_str(), Address(turn), effect.to_value().canonical()];
        self.pen
            .store
            .write(|tx| tx.run("INSERT OR REPLACE INTO early_answers VALUES (?, ?, ?)", row).map(drop))
    }

    fn early(&self, turn: Digest) -> Option<Effect> {
        self.early.get(&turn).cloned()
    }

    fn postpone(&self, wait: Duration) {
        let postponed = &mut self.state().postponed;
        *postponed = wait.max(*postponed);
    }
}
