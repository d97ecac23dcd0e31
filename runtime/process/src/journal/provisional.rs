//! Failures that a program may handle, but that must not end a process for good if it does not.

use algal_contract::receipt::Effect;
use algal_contract::{Error, ErrorCode, Receipt, Result, value};
use algal_runtime::durable::Ending;

use super::Entry;
use super::follow::{Recorder, State, no_ending};

pub(super) struct Provisional {
    ordinal: usize,
    /// Its entry, before it failed.
    started: Entry,
    ending: Ending,
}

impl Recorder {
    /// Fails the call that has started. That is durable only with the next commit, by when the program has gone on.
    pub(super) fn fail_for_now(&self, state: &mut State, effect: &Effect, ending: Ending) {
        let started = state.journal.entries[state.next].clone();
        state.provisional = Some(Provisional { ordinal: state.next, started, ending });
        state.journal.complete(effect);
        let effect = effect.clone();
        self.pen.stage(move |page| page.tell_of(&effect));
    }

    /// Takes back such a failure if it has ended the run. True if the run, made again, now waits at that call.
    ///
    /// # Errors
    ///
    /// If the call had no known ending. It stays open, to be recovered or settled.
    pub(crate) fn relent(&self, receipt: &Receipt) -> Result<bool> {
        let state = &mut *self.state();
        let last = state.provisional.take().filter(|it| it.ordinal + 1 == state.next);
        let Some((Provisional { ordinal, started, ending }, (effect, cause))) =
            last.zip(fatal_effect(receipt))
        else {
            return Ok(false);
        };
        let is_read = started.binding.is_read;
        state.journal.entries[ordinal] = started;
        if ending == Ending::Passing {
            let result = Err(Error::new(ErrorCode::EffectSuspended, cause.message.clone()));
            state.journal.complete(&Effect { result, retryable: false, ..effect.clone() });
            state.next = 0;
            return Ok(true);
        }
        let error = no_ending(effect);
        if !is_read {
            return Err(self.stop_at(state, error));
        }
        self.commit_in(state, |page, _| page.tell("uncertain", &value!({ "reason": &error.message })))?;
        Err(error)
    }
}

/// The last effect and its error, if that is what the run failed of.
pub(crate) fn fatal_effect(receipt: &Receipt) -> Option<(&Effect, &Error)> {
    let (effect, failure) = receipt.effects.last().zip(receipt.failure.as_ref())?;
    let cause = effect.result.as_ref().err()?;
    // A program that caught the error may quote it in a failure of its own.
    let is_the_programs = failure.error.code == ErrorCode::ExprFailed && cause.code != ErrorCode::ExprFailed;
    (!is_the_programs && failure.error.message.contains(&*cause.message)).then_some((effect, cause))
}
