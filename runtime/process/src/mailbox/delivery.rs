//! Sending and receiving. Inside a run these errors are recorded, so their wording is fixed.

use algal_contract::{Digest, Error, ErrorCode, Map, Result, Text, Value, value};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{Mailbox, Mailboxes, RECEIVE, SEND};
use crate::document;
use crate::names::handle_parts;
use crate::record::{Record, Status};

const MESSAGE: &str = "algal.mailbox-message.v1";
const DELIVERY: &str = "algal.mailbox-delivery.v1";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Delivery {
    #[serde(default, rename = "id")]
    _id: IgnoredAny,
}

/// The message's id, and its record.
fn message(mailbox: &Mailbox, key: Digest, value: &Value) -> (Digest, Value) {
    let members = [
        ("contract", MESSAGE.into()),
        ("idempotencyKey", key.into()),
        ("mailbox", (&mailbox.name).into()),
        ("value", value.clone()),
    ];
    let members = Map::from_iter::<[(&str, Value); 4]>(members);
    let id = Value::from(&members).digest();
    (id, members.with("id", id).into())
}

impl Mailboxes {
    /// Delivers a value, unless its key has delivered it before, and gives the message's id.
    pub fn send(&self, handle: &str, value: &Value, key: Digest) -> Result<Digest> {
        let (mailbox, _, _lock) = self.open(handle, SEND)?;
        let (size, limit) = (value.size() as u64, mailbox.max_message_bytes);
        if size > limit {
            return Err(Error::new(
                ErrorCode::BudgetExhausted,
                format!("mailbox message {size}B exceeds {limit}B"),
            ));
        }
        document::check_size("a mailbox message", value, usize::MAX, u32::MAX)?;
        let (id, record) = message(&mailbox, key, value);
        if self.message(&mailbox, key)?.is_some_and(|(claimed, _)| claimed != id) {
            return Err(Error::new(
                ErrorCode::DigestMismatch,
                "idempotency key already claims a different mailbox message",
            ));
        }
        if self.is_marked(&mailbox, "pending", key)? || self.is_marked(&mailbox, "consumed", key)? {
            return Ok(id);
        }
        if self.pending(&mailbox)?.len() as u64 >= mailbox.max_messages {
            return Err(Error::new(ErrorCode::MailboxFull, format!("mailbox \"{}\" is full", mailbox.name)));
        }
        self.store.write(&keyed(&mailbox, "messages", key), &record)?;
        self.store.write(&keyed(&mailbox, "pending", key), &value!({ "contract": DELIVERY, "id": id }))?;
        Ok(id)
    }

    /// Takes the waiting message with the smallest key, and gives `{id, message}`. With none it is `EFFECT_SUSPENDED`.
    pub fn receive(&self, handle: &str) -> Result<Value> {
        let (mailbox, _, _lock) = self.open(handle, RECEIVE)?;
        let Some(&key) = self.pending(&mailbox)?.first() else {
            return Err(Error::new(
                ErrorCode::EffectSuspended,
                format!("mailbox \"{}\" is empty", mailbox.name),
            ));
        };
        let (pending, consumed) = (keyed(&mailbox, "pending", key), keyed(&mailbox, "consumed", key));
        let fault = |why| {
            Error::new(ErrorCode::IoFailed, format!("{}: {why}", self.store.root().join(&pending).display()))
        };
        if self.is_marked(&mailbox, "consumed", key)? {
            return Err(fault("the message is also marked as consumed; remove the mark that is wrong"));
        }
        let (id, value) = self.message(&mailbox, key)?.ok_or_else(|| fault("its message is missing"))?;
        // One rename, so that no crash leaves both marks.
        self.store.rename(&pending, &consumed)?;
        Ok(value!({ "id": id, "message": value }))
    }

    /// How many messages wait in a mailbox.
    pub fn waiting(&self, mailbox: &Mailbox) -> Result<usize> {
        self.pending(mailbox).map(|keys| keys.len())
    }

    /// Why a process is due: `start`, or the first handle that it waits on and that has a message.
    pub fn cause_to_wake(&self, record: &Record) -> Result<Option<Text>> {
        if record.status == Status::Ready {
            return Ok(Some("start".into()));
        }
        let is_waiting = record.status == Status::SUSPENDED && record.generation < record.max_generations;
        for handle in record.wake.iter().filter(|_| is_waiting) {
            if self.can_wake(handle)? {
                return Ok(Some(handle.clone()));
            }
        }
        Ok(None)
    }

    /// Whether this is a live handle to receive with, and a message waits for it.
    pub fn can_wake(&self, handle: &str) -> Result<bool> {
        match handle_parts(handle).filter(|(class, _)| *class == RECEIVE).map(|_| self.open(handle, RECEIVE))
        {
            Some(Ok((mailbox, ..))) => Ok(self.waiting(&mailbox)? > 0),
            Some(Err(fault)) if fault.code != ErrorCode::CapabilityDenied => Err(fault),
            _ => Ok(false),
        }
    }

    fn pending(&self, mailbox: &Mailbox) -> Result<Vec<Digest>> {
        let names = self.store.names(&mailbox.file("pending"))?;
        Ok(names.iter().filter_map(|name| Digest::from_hex(name.strip_suffix(".json")?)).collect())
    }

    fn is_marked(&self, mailbox: &Mailbox, folder: &str, key: Digest) -> Result<bool> {
        Ok(self
            .store
            .read(&keyed(mailbox, folder, key), |mark| document::read::<Delivery>(mark, DELIVERY))?
            .is_some())
    }

    fn message(&self, mailbox: &Mailbox, key: Digest) -> Result<Option<(Digest, Value)>> {
        self.store.read(&keyed(mailbox, "messages", key), |record| {
            let value = record.get("value").cloned().unwrap_or_default();
            let (id, sound) = message(mailbox, key, &value);
            if *record == sound {
                Ok((id, value))
            } else {
                Err(Error::new(ErrorCode::IoFailed, "the message does not match its id"))
            }
        })
    }
}

fn keyed(mailbox: &Mailbox, folder: &str, key: Digest) -> String {
    mailbox.file(&format!("{folder}/{}.json", key.hex()))
}
