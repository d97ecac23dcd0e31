//! Mailboxes, by name. A message can stand for a decision, so whoever changes one must be allowed to approve.

use algal::process::{Mailbox, Mailboxes};
use algal::{Error, ErrorCode, Value, value};
use serde::Deserialize;

use super::Service;
use crate::access::Caller;
use crate::refusal::{Refusal, Result};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct NewMailbox {
    name: String,
    max_messages: Option<u64>,
    max_message_bytes: Option<u64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Letter {
    message: Value,
}

/// Why no message was taken.
enum Untaken {
    Empty,
    /// This is the oldest, and it stays.
    Unwanted(Value),
    Refused(Refusal),
}

impl From<Error> for Untaken {
    fn from(error: Error) -> Untaken {
        if error.code == ErrorCode::EffectSuspended { Untaken::Empty } else { Untaken::Refused(error.into()) }
    }
}

impl Service {
    pub(crate) fn mailboxes(&self, caller: &Caller) -> Result<Value> {
        let all = self.host.mailboxes()?.list()?;
        let described =
            all.iter().map(|it| self.described(it, caller.may_approve)).collect::<Result<Value>>()?;
        Ok(value!({ "mailboxes": described }))
    }

    /// The same limits again change nothing.
    pub(crate) fn create_mailbox(&self, new: &NewMailbox) -> Result<Value> {
        let (most, bytes) = (new.max_messages.unwrap_or(64), new.max_message_bytes.unwrap_or(65_536));
        match self.host.mailboxes()?.create(&new.name, most, bytes, Mailboxes::random()?) {
            Err(error) if self.mailbox(&new.name).is_ok() => Err(Refusal::conflict(error.message)),
            made => self.described(&made?, true),
        }
    }

    /// Without a key, each request delivers the message anew.
    pub(crate) fn send(
        &self,
        caller: &Caller,
        name: &str,
        letter: &Letter,
        key: Option<&str>,
    ) -> Result<Value> {
        let mailbox = self.mailbox(name)?;
        let key = key.map_or_else(Mailboxes::random, |key| Ok(value!([&caller.name, key]).digest()))?;
        match self.host.mailboxes()?.send(&mailbox.send, &letter.message, key) {
            Err(error) if error.code == ErrorCode::DigestMismatch => Err(Refusal::conflict(error.message)),
            sent => Ok(value!({ "id": sent? })),
        }
    }

    /// `{oldest?: {id, message}}`. It stays until it is removed, so that a lost reply loses nothing.
    pub(crate) fn oldest_message(&self, name: &str) -> Result<Value> {
        match self.take_if(name, |_| false) {
            Ok(()) | Err(Untaken::Empty) => Ok(value!({})),
            Err(Untaken::Unwanted(message)) => Ok(value!({ "oldest": message })),
            Err(Untaken::Refused(refusal)) => Err(refusal),
        }
    }

    pub(crate) fn remove_message(&self, name: &str, id: &str) -> Result<Value> {
        match self.take_if(name, |it| it.get("id").and_then(Value::as_str) == Some(id)) {
            Ok(()) => Ok(value!({ "id": id })),
            Err(Untaken::Empty | Untaken::Unwanted(_)) => {
                Err(Refusal::missing(format!("`{id}` is not the oldest message in the mailbox `{name}`")))
            }
            Err(Untaken::Refused(refusal)) => Err(refusal),
        }
    }

    fn take_if(&self, name: &str, is_wanted: impl FnOnce(&Value) -> bool) -> Result<(), Untaken> {
        let take = |it: &Value| if is_wanted(it) { Ok(()) } else { Err(Untaken::Unwanted(it.clone())) };
        self.host.mailboxes()?.receive_with(&self.mailbox(name).map_err(Untaken::Refused)?.receive, take)
    }

    fn mailbox(&self, name: &str) -> Result<Mailbox> {
        let found = self.host.mailboxes()?.list()?.into_iter().find(|it| it.name == name);
        found.ok_or_else(|| Refusal::missing(format!("there is no mailbox `{name}` in this store")))
    }

    fn described(&self, mailbox: &Mailbox, shows_handles: bool) -> Result<Value> {
        Ok(Value::of_present([
            ("name", Some((&mailbox.name).into())),
            ("waiting", Some(self.host.mailboxes()?.waiting(mailbox)?.into())),
            ("maxMessages", Some(mailbox.max_messages.into())),
            ("maxMessageBytes", Some(mailbox.max_message_bytes.into())),
            ("send", shows_handles.then(|| (&mailbox.send).into())),
            ("receive", shows_handles.then(|| (&mailbox.receive).into())),
        ]))
    }
}
