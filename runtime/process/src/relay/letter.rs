//! Mail with no store. A mailbox belongs to the process that has its receive handle among its arguments, and both its
//! handles have one digest.

use std::collections::BTreeMap;

use algal_contract::names::handle_parts;
use algal_contract::{Digest, Error, ErrorCode, Result, Text, Value, value};
use algal_runtime::Reply;
use algal_runtime::durable::{Errand, Performed};
use serde::{Deserialize, Serialize};

use super::{Course, Relay};
use crate::built_in::BuiltIn;
use crate::mailbox::fit::check_source_can_read;
use crate::mailbox::{RECEIVE, SEND};

const MOST_WAITING: usize = 64;

/// A message on its way.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Letter {
    /// The digest in its mailbox's handles.
    pub mailbox: Digest,
    /// A second letter with the same key is not delivered.
    pub key: Digest,
    /// What it says.
    pub message: Value,
}

#[derive(Default)]
pub(super) struct Mail {
    waiting: Vec<Letter>,
    /// The id of each that has come, by its mailbox and key.
    ids: BTreeMap<(Digest, Digest), Digest>,
}

/// The digest in a mailbox's handle, of either kind.
pub fn mailbox_of(handle: &str) -> Option<Digest> {
    handle_parts(handle).filter(|(class, _)| [SEND, RECEIVE].contains(class)).map(|(_, digest)| digest)
}

/// A receive handle for a parameter of a process.
pub fn own_mailbox(process: &str, parameter: &str) -> Text {
    format!("cap:{RECEIVE}:{}", value!(["algal.process-mailbox.v1", process, parameter]).digest()).into()
}

impl Letter {
    /// What its sender and its receiver are told.
    pub fn id(&self) -> Digest {
        value!({
            "contract": "algal.mailbox-message.v1", "idempotencyKey": self.key, "mailbox": self.mailbox,
            "value": &self.message,
        })
        .digest()
    }

    /// Whether a program could read it.
    pub fn check(&self) -> Result<()> {
        check_source_can_read(&self.message)
    }

    /// What came of the call that sent it, once it is delivered.
    pub fn delivered(&self, errand: &Errand) -> Performed {
        let executor = format!("tool:{}", BuiltIn::Send.name());
        Performed::Ended(errand.ending(&executor, Reply::answer(value!({ "id": self.id() }))))
    }

    /// The one that a call of `mailbox.send.v1` is to deliver.
    pub fn of(errand: &Errand) -> Result<Letter> {
        let input = |name| errand.tool().and_then(|(_, inputs)| inputs.get(name));
        let mailbox =
            input("mailbox").and_then(Value::as_str).and_then(mailbox_of).ok_or_else(not_admitted)?;
        let letter =
            Letter { mailbox, key: errand.key, message: input("message").cloned().unwrap_or_default() };
        letter.check().map(|()| letter)
    }
}

pub(super) fn not_admitted() -> Error {
    Error::new(ErrorCode::CapabilityDenied, "capability is not admitted")
}

impl Course {
    /// Those that it receives from.
    pub fn mailboxes(&self) -> Vec<Digest> {
        let arguments = self.origin().args.values().flat_map(Value::as_map).flat_map(|ports| ports.values());
        let each = arguments.flat_map(|it| it.as_list().map_or(vec![it], |items| items.iter().collect()));
        let handles = each.filter_map(|it| handle_parts(it.as_str()?)).filter(|(class, _)| *class == RECEIVE);
        handles.map(|(_, digest)| digest).collect()
    }
}

impl Mail {
    pub(super) fn take(&mut self, mailbox: Digest) -> Option<Value> {
        let letter = self.waiting.remove(self.waiting.iter().position(|it| it.mailbox == mailbox)?);
        Some(value!({ "id": letter.id(), "message": letter.message }))
    }
}

impl Relay {
    /// The letter that a call is to deliver, if it is one of `mailbox.send.v1`.
    pub fn letter(&self, errand: &Errand) -> Option<Letter> {
        (self.built_in(errand)? == BuiltIn::Send).then(|| Letter::of(errand).ok())?
    }

    /// Whether a letter with this key and id has yet to come.
    ///
    /// # Errors
    ///
    /// If it should not be sent.
    pub fn expects(&self, mailbox: Digest, key: Digest, id: Digest) -> Result<bool> {
        let refuse = |code, why: &str| {
            Err(Error::new(code, format!("the process `{}` {why}", self.head().record.name)))
        };
        match self.mail.ids.get(&(mailbox, key)) {
            Some(known) if *known == id => Ok(false),
            Some(_) => refuse(ErrorCode::DigestMismatch, "has another message with this idempotency key"),
            None if !self.course.mailboxes().contains(&mailbox) => {
                refuse(ErrorCode::CapabilityDenied, "has no such mailbox")
            }
            None if self.receipt().is_some() => refuse(ErrorCode::CapabilityDenied, "has ended"),
            None if self.mail.waiting.len() >= MOST_WAITING => {
                refuse(ErrorCode::MailboxFull, "has a full mailbox")
            }
            None => Ok(true),
        }
    }

    /// Takes a letter in, unless it is a repeat or no program could read it here. One that found room when it was sent
    /// has room.
    pub fn deliver(&mut self, letter: Letter) {
        let place = (letter.mailbox, letter.key);
        let is_readable = letter.check().is_ok() && self.course.mailboxes().contains(&letter.mailbox);
        if is_readable && !self.mail.ids.contains_key(&place) {
            self.mail.ids.insert(place, letter.id());
            self.mail.waiting.push(letter);
        }
    }
}
