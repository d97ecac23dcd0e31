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

/// Why a message that was looked at stays.
enum Stays {
    Unwanted(Value),
    Refused(Error),
}

impl From<Error> for Stays {
    fn from(error: Error) -> Stays {
        Stays::Refused(error)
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
        Ok(Value::of_present([("oldest", self.take_if(name, |_| false)?.err().flatten())]))
    }

    pub(crate) fn remove_message(&self, name: &str, id: &str) -> Result<Value> {
        let taken = self.take_if(name, |it| it.get("id").and_then(Value::as_str) == Some(id))?;
        let missing =
            |_| Refusal::missing(format!("`{id}` is not the oldest message in the mailbox `{name}`"));
        taken.map(|()| value!({ "id": id })).map_err(missing)
    }

    /// If nothing is taken, the inner error has the message that stays, if there is one.
    fn take_if(
        &self,
        name: &str,
        is_wanted: impl FnOnce(&Value) -> bool,
    ) -> Result<std::result::Result<(), Option<Value>>> {
        let take = |it: &Value| if is_wanted(it) { Ok(()) } else { Err(Stays::Unwanted(it.clone())) };
        match self.host.mailboxes()?.receive_with(&self.mailbox(name)?.receive, take) {
            Ok(()) => Ok(Ok(())),
            Err(Stays::Unwanted(message)) => Ok(Err(Some(message))),
            Err(Stays::Refused(error)) if error.code == ErrorCode::EffectSuspended => Ok(Err(None)),
            Err(Stays::Refused(error)) => Err(error.into()),
        }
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
