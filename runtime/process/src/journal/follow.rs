//! Following a run call by call: completed calls are answered from the journal, and new ones are added to it.

use algal_contract::receipt::Effect;
use algal_contract::{Error, ErrorCode, Result};
use algal_runtime::durable::{self, Binding};

use super::{Entry, Journal};

impl Journal {
    pub(crate) fn check_used_up(&self) -> Result<()> {
        let state = self.state();
        state
            .entries
            .get(state.next)
            .map_or(Ok(()), |unused| Err(changed(&unused.binding, "the run no longer makes it")))
    }
}

fn changed(recorded: &Binding, how: &str) -> Error {
    let message = format!(
        "the journal has a call to {}, but {how}; recover with the flags of the original dispatch",
        recorded.executor
    );
    Error::new(ErrorCode::ReceiptMismatch, message)
}

impl durable::Journal for Journal {
    fn before(&self, binding: &Binding) -> Result<Option<Effect>> {
        let mut state = self.state();
        let attempt = match state.entries.get(state.next).cloned() {
            Some(entry) if entry.binding != *binding => {
                return Err(changed(
                    &entry.binding,
                    &if entry.binding.executor == binding.executor {
                        "the call or its set-up has changed".into()
                    } else {
                        format!("the run now calls {}", binding.executor)
                    },
                ));
            }
            Some(Entry { effect: Some(effect), .. }) => {
                state.next += 1;
                return Ok(Some(effect));
            }
            Some(interrupted) => interrupted.attempt + 1,
            None => 0,
        };
        self.write(&mut state, Entry { binding: binding.clone(), attempt, previous: None, effect: None })?;
        Ok(None)
    }

    fn has_passed_over(&self, binding: &Binding) -> bool {
        let state = self.state();
        state
            .entries
            .get(state.next)
            .is_some_and(|next| next.binding.request_digest != binding.request_digest)
    }

    fn after(&self, effect: &Effect, is_uncertain: bool) -> Result<()> {
        if let Some(error) = effect.result.as_ref().err().filter(|_| is_uncertain) {
            let message = format!(
                "the call to {} has no known ending, so the process is uncertain: {}",
                effect.executor, error.message
            );
            return Err(Error::new(error.code, message));
        }
        let mut state = self.state();
        let completed = Entry { effect: Some(effect.clone()), ..state.entries[state.next].clone() };
        self.write(&mut state, completed)?;
        state.next += 1;
        Ok(())
    }
}
