//! Sending and receiving, in order of arrival. Inside a run these errors are recorded, so their wording is fixed.

use std::time::Duration;

use algal_contract::{Digest, Error, ErrorCode, Result, Value, json, value};
use algal_store::{Address, Lease, Tx, params};

use super::fit::{check_any_run_can_read, check_source_can_read, is_for_source};
use super::{Mailbox, Mailboxes, RECEIVE, SEND, open, waiters};

/// How long a receiver waits for one that is still handing a message over.
const TURN_TO_RECEIVE: Duration = Duration::from_secs(10);

/// The oldest message that waits in a mailbox.
pub(crate) struct Letter {
    mailbox: Mailbox,
    arrival: i64,
    /// `{id, message}`, unless it is damaged.
    pub(crate) content: Result<Value>,
}

fn id(mailbox: &Mailbox, key: Digest, value: &Value) -> Digest {
    value!({ "contract": "algal.mailbox-message.v1", "idempotencyKey": key, "mailbox": &mailbox.name, "value": value })
        .digest()
}

pub(crate) fn send(tx: &Tx, handle: &str, value: &Value, key: Digest) -> Result<Digest> {
    let mailbox = open(tx, handle, SEND)?;
    let (size, limit) = (value.size() as u64, mailbox.max_message_bytes);
    if size > limit {
        return Err(Error::new(
            ErrorCode::BudgetExhausted,
            format!("mailbox message {size}B exceeds {limit}B"),
        ));
    }
    let (id, name) = (id(&mailbox, key, value), mailbox.name.as_str());
    match tx.cell::<String>(
        "SELECT id FROM messages WHERE mailbox = ? AND key = ?",
        params![name, Address(key)],
    )? {
        Some(claimed) if claimed == id.to_string() => return Ok(id),
        Some(_) => {
            let message = "idempotency key already claims a different mailbox message";
            return Err(Error::new(ErrorCode::DigestMismatch, message));
        }
        None if is_for_source(&mailbox) => check_source_can_read(value)?,
        None => check_any_run_can_read(value)?,
    }
    if unread(tx, name)? as u64 >= mailbox.max_messages {
        return Err(Error::new(ErrorCode::MailboxFull, format!("mailbox \"{name}\" is full")));
    }
    let row = params![name, Address(key), Address(id), value.canonical()];
    tx.run("INSERT INTO messages (mailbox, key, id, body) VALUES (?, ?, ?, ?)", row)?;
    // It may outlast its sender.
    tx.pin_images_in(value)?;
    waiters::stir(tx, &mailbox.receive).map(|()| id)
}

pub(super) fn unread(tx: &Tx, mailbox: &str) -> Result<u32> {
    let sql = "SELECT count(*) FROM messages INDEXED BY unread WHERE mailbox = ? AND body IS NOT NULL";
    Ok(tx.cell(sql, [mailbox])?.unwrap_or(0))
}

pub(super) fn problems(tx: &Tx, mailbox: &Mailbox) -> Result<Vec<Error>> {
    Ok(Letter::oldest(tx, mailbox, u32::MAX)?.into_iter().filter_map(|letter| letter.content.err()).collect())
}

impl Letter {
    /// With none it is `EFFECT_SUSPENDED`.
    fn next(tx: &Tx, handle: &str) -> Result<Letter> {
        let mailbox = open(tx, handle, RECEIVE)?;
        let empty =
            || Error::new(ErrorCode::EffectSuspended, format!("mailbox \"{}\" is empty", mailbox.name));
        Letter::oldest(tx, &mailbox, 1)?.pop().ok_or_else(empty)
    }

    fn oldest(tx: &Tx, mailbox: &Mailbox, most: u32) -> Result<Vec<Letter>> {
        let sql = "SELECT arrival, key, id, CAST(body AS BLOB) FROM messages INDEXED BY unread
            WHERE mailbox = ? AND body IS NOT NULL ORDER BY arrival LIMIT ?";
        let letter = |(arrival, Address(key), claimed, body): (_, _, String, Vec<u8>)| {
            let sound =
                json::parse(&body).ok().filter(|value| id(mailbox, key, value).to_string() == claimed);
            let content = sound.map(|value| value!({ "id": claimed, "message": value })).ok_or_else(|| {
                tx.damaged(format_args!(
                    "the message with the key {key} in the mailbox `{}` does not match its id",
                    mailbox.name
                ))
            });
            Letter { mailbox: mailbox.clone(), arrival, content }
        };
        Ok(tx.rows(sql, params![mailbox.name.as_str(), most])?.into_iter().map(letter).collect())
    }

    pub(crate) fn consume(&self, tx: &Tx) -> Result<()> {
        tx.run("UPDATE messages SET body = NULL WHERE arrival = ?", [self.arrival])?;
        waiters::stir(tx, &self.mailbox.receive)
    }
}

impl Mailboxes {
    /// Delivers a value, unless its key has delivered it before, and gives the message's id.
    pub fn send(&self, handle: &str, value: &Value, key: Digest) -> Result<Digest> {
        self.check_exists(handle)?;
        self.store.write(|tx| send(tx, handle, value, key))
    }

    /// Takes the message that has waited longest, and gives `{id, message}`. With none it is `EFFECT_SUSPENDED`.
    pub fn receive(&self, handle: &str) -> Result<Value> {
        self.receive_with(handle, |received| Ok(received.clone()))
    }

    /// The same, but the message goes only once `hand_over` has succeeded. Other receivers wait meanwhile.
    pub fn receive_with<T, E: From<Error>>(
        &self,
        handle: &str,
        hand_over: impl FnOnce(&Value) -> Result<T, E>,
    ) -> Result<T, E> {
        let (letter, _turn) = self.reserve(handle)?;
        let handed = match &letter.content {
            Ok(received) => Ok(hand_over(received)?),
            Err(damage) => {
                Err(Error::new(damage.code, format!("{}; it has been dropped", damage.message)).into())
            }
        };
        self.store.write(|tx| letter.consume(tx))?;
        handed
    }

    /// The next message, which no other receiver takes while the lease lasts.
    pub(crate) fn reserve(&self, handle: &str) -> Result<(Letter, Lease)> {
        self.check_exists(handle)?;
        let next =
            || Ok(self.store.read(|tx| Letter::next(tx, handle).map(Some))?.expect("there is a store"));
        let name = next().map(|letter: Letter| letter.mailbox.name)?;
        let busy =
            || Error::new(ErrorCode::EffectSuspended, format!("mailbox \"{name}\" is being read by another"));
        let turn = self.store.lease(&format!("mailbox-{name}"), TURN_TO_RECEIVE)?.ok_or_else(busy)?;
        next().map(|letter| (letter, turn))
    }

    /// How many messages wait in a mailbox.
    pub fn waiting(&self, mailbox: &Mailbox) -> Result<usize> {
        self.store.read(|tx| unread(tx, &mailbox.name)).map(|count| count as usize)
    }
}
