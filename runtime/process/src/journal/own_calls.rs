//! The calls that a journal makes itself: mail, which commits with its entry, and time, which a process outlasts.

use algal_contract::receipt::Effect;
use algal_contract::{Error, ErrorCode, Reason, Result, Value, value};
use algal_runtime::durable::{Binding, Ending};
use algal_runtime::{Time, ToolCall};

use super::follow::{Recorder, State};
use crate::built_in::{BuiltIn, clock, end_of, handle_of, is_fault, message_of};
use crate::mailbox::{Mailboxes, delivery};

impl Recorder {
    /// `None` if it is for the host to make. The call's entry has started, and is completed here.
    pub(super) fn make_own(
        &self,
        state: &mut State,
        binding: &Binding,
        call: &ToolCall,
    ) -> Result<Option<Effect>> {
        // A host may have a tool of its own under the same name.
        let tool = BuiltIn::named(&call.tool).filter(|tool| tool.identity() == binding.configuration_digest);
        let effect = match tool {
            None => return Ok(None),
            Some(BuiltIn::Send) => return self.send(state, binding, call).map(Some),
            Some(BuiltIn::Receive) => match self.receive(state, binding, call)? {
                received if received.result.is_ok() => return Ok(Some(received)),
                refused => refused,
            },
            Some(BuiltIn::Now) => binding.ending(Ok(clock())),
            Some(BuiltIn::Sleep) => binding.ending(self.sleep(call)),
        };
        state.journal.complete(&effect);
        Ok(Some(effect))
    }

    fn send(&self, state: &mut State, binding: &Binding, call: &ToolCall) -> Result<Effect> {
        let is_full = |sent: &Effect| sent.result.as_ref().is_err_and(|it| it.code == ErrorCode::MailboxFull);
        let sent = self.commit_in(state, |page, journal| {
            let sent = match delivery::send(page.tx, handle_of(call), &message_of(call), call.idempotency_key)
            {
                Err(fault) if is_fault(&fault) => return Err(fault),
                sent => binding.ending(sent.map(|id| value!({ "id": id }))),
            };
            if !is_full(&sent) {
                journal.complete(&sent);
                page.tell_of(&sent)?;
            }
            Ok(sent)
        })?;
        if is_full(&sent) {
            self.fail_for_now(state, &sent, Ending::Passing);
        }
        Ok(sent)
    }

    fn receive(&self, state: &mut State, binding: &Binding, call: &ToolCall) -> Result<Effect> {
        let (letter, _turn) = match Mailboxes::new(self.pen.store.clone()).reserve(handle_of(call)) {
            Err(fault) if is_fault(&fault) => return Err(fault),
            Err(refusal) => {
                let wake = Vec::from_iter(
                    (refusal.code == ErrorCode::EffectSuspended).then(|| handle_of(call).into()),
                );
                return Ok(Effect { wake, ..binding.ending(Err(refusal)) });
            }
            Ok(reserved) => reserved,
        };
        let obstacle = match &letter.content {
            Ok(received) => received
                .get("message")
                .and_then(|it| (self.setting.check_mail)(it).err())
                .map(|misfit| misfit.message),
            Err(_) => Some("mailbox message is damaged".into()),
        };
        // Taking it would end the process for good, and lose the message.
        if let Some(obstacle) = obstacle {
            let reason = format!(
                "the next {obstacle}; it is left in the mailbox, for `algal mailbox receive` to take"
            );
            return Ok(binding.ending(Err(Error::new(ErrorCode::EffectSuspended, reason))));
        }
        let received = binding.ending(letter.content.clone());
        self.commit_in(state, |page, journal| {
            letter.consume(page.tx)?;
            journal.complete(&received);
            page.tell_of(&received).map(|()| received)
        })
    }

    /// Its end is fixed when it is first reached, and the receipt keeps it.
    fn sleep(&self, call: &ToolCall) -> Result<Value> {
        let begun = self.setting.sleep.filter(|(request, _)| *request == call.digest);
        match begun.map_or_else(|| end_of(call), |(_, end)| Ok(end))? {
            end if end > Time::now() => Err(Reason::Sleeping { until: &end.to_string() }.into()),
            _ => Ok(clock()),
        }
    }
}
