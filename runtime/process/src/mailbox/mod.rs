//! Mailboxes: durable queues that a program reaches through two handles.

pub(crate) mod delivery;
pub(crate) mod fit;
pub(crate) mod waiters;

use algal_contract::names::handle_parts;
use algal_contract::{Digest, Error, ErrorCode, Result, Text, Value, json, value};
use algal_store::{Database, Tx};
use serde::Deserialize;

use crate::document::{self, malformed, member};
use crate::names::check_name;

const MAILBOX: &str = "algal.mailbox.v1";
const CAPABILITY: &str = "algal.capability.v1";
pub(crate) const SEND: &str = "mailbox-send";
pub(crate) const RECEIVE: &str = "mailbox-receive";
const NOT_ADMITTED: &str = "capability is not admitted";

/// The mailboxes of one store.
#[derive(Clone)]
pub struct Mailboxes {
    store: Database,
}

/// A mailbox's limits and handles.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Mailbox {
    /// Its name.
    #[serde(deserialize_with = "member::name")]
    pub name: Text,
    /// The most messages that may wait in it.
    #[serde(deserialize_with = "member::count::<_, 1, 1_024>")]
    pub max_messages: u64,
    /// The canonical bytes of its largest message.
    #[serde(deserialize_with = "member::count::<_, 1, 250_000>")]
    pub max_message_bytes: u64,
    /// Whoever holds this can send.
    pub send: Text,
    /// Whoever holds this can receive.
    pub receive: Text,
}

impl Mailbox {
    fn parse(document: &Value) -> Result<Mailbox> {
        document::read(document, MAILBOX)
    }

    /// `algal.mailbox.v1`.
    pub fn to_value(&self) -> Value {
        value!({
            "contract": MAILBOX, "name": &self.name, "maxMessages": self.max_messages,
            "maxMessageBytes": self.max_message_bytes, "send": &self.send, "receive": &self.receive,
        })
    }
}

fn handle(class: &str, mailbox: &str, nonce: &str) -> Text {
    let digest =
        value!({ "contract": CAPABILITY, "capability": class, "mailbox": mailbox, "nonce": nonce }).digest();
    format!("cap:{class}:{digest}").into()
}

fn denied(message: &str) -> Error {
    Error::new(ErrorCode::CapabilityDenied, message)
}

impl Mailboxes {
    /// Nothing is read or written yet.
    pub fn new(store: Database) -> Mailboxes {
        Mailboxes { store }
    }

    /// 32 bytes that nobody can guess.
    pub fn random() -> Result<Digest> {
        algal_runtime::durable::random_digest()
    }

    /// Makes a mailbox whose handles derive from `secret`, or gives the one that has this name and these limits.
    pub fn create(
        &self,
        name: &str,
        max_messages: u64,
        max_message_bytes: u64,
        secret: Digest,
    ) -> Result<Mailbox> {
        check_name("mailbox", name)?;
        let [send, receive] = [(SEND, "send"), (RECEIVE, "receive")]
            .map(|(class, end)| handle(class, name, &format!("{}-{end}", secret.hex())));
        let mailbox = Mailbox::parse(
            &Mailbox { name: name.into(), max_messages, max_message_bytes, send, receive }.to_value(),
        )?;
        self.store.write(|tx| match named(tx, name)? {
            Some(old) if (old.max_messages, old.max_message_bytes) == (max_messages, max_message_bytes) => {
                Ok(old)
            }
            Some(_) => Err(malformed(format!("the mailbox `{name}` exists, with other limits"))),
            None => {
                tx.run(
                    "INSERT INTO mailboxes (name, body) VALUES (?, ?)",
                    [name, &mailbox.to_value().canonical()],
                )?;
                let row = [&*mailbox.send, &mailbox.receive, name];
                tx.run("INSERT INTO handles VALUES (?1, ?3, FALSE), (?2, ?3, FALSE)", row)
                    .map(|_| mailbox.clone())
            }
        })
    }

    /// All of them, by name.
    pub fn list(&self) -> Result<Vec<Mailbox>> {
        self.store.read(|tx| names(tx)?.iter().filter_map(|name| named(tx, name).transpose()).collect())
    }

    /// Disables a handle for good.
    pub fn revoke(&self, handle: &str) -> Result<()> {
        self.check_exists(handle)?;
        self.store.write(|tx| {
            let mailbox = open(tx, handle, handle_parts(handle).map_or(SEND, |(class, _)| class))?;
            tx.run("UPDATE handles SET is_revoked = TRUE WHERE handle = ?", [handle])?;
            waiters::stir(tx, &mailbox.receive)
        })
    }

    /// Whether this is one of the store's handles, and has been revoked.
    pub fn is_revoked(&self, handle: &str) -> Result<bool> {
        Ok(self.store.read(|tx| tx.cell("SELECT is_revoked FROM handles WHERE handle = ?", [handle]))?
            == Some(true))
    }

    /// What is wrong with any mailbox, or with a message that waits.
    pub(crate) fn problems(&self) -> Result<Vec<Error>> {
        self.store.read(|tx| {
            let mut problems = Vec::new();
            for name in names(tx)? {
                match named(tx, &name) {
                    Ok(mailbox) => problems.extend(
                        mailbox.map(|it| delivery::problems(tx, &it)).transpose()?.into_iter().flatten(),
                    ),
                    Err(problem) => problems.push(problem),
                }
            }
            Ok(problems)
        })
    }

    /// A handle for a store that is not there must not create one.
    fn check_exists(&self, handle: &str) -> Result<()> {
        handle_parts(handle)
            .ok_or_else(|| Error::new(ErrorCode::TypeMismatch, "this is not a capability handle"))?;
        self.store.exists()?.then_some(()).ok_or_else(|| denied(NOT_ADMITTED))
    }
}

fn names(tx: &Tx) -> Result<Vec<String>> {
    tx.cells("SELECT name FROM mailboxes ORDER BY name", [])
}

fn named(tx: &Tx, name: &str) -> Result<Option<Mailbox>> {
    let read = |body: Vec<u8>| {
        let found = json::parse(body).and_then(|document| Mailbox::parse(&document));
        found.map_err(|error| tx.damaged(format_args!("the mailbox `{name}`: {}", error.message)))
    };
    tx.cell("SELECT CAST(body AS BLOB) FROM mailboxes WHERE name = ?", [name])?.map(read).transpose()
}

/// The mailbox that a live handle of this class leads to.
fn open(tx: &Tx, given: &str, class: &str) -> Result<Mailbox> {
    let found =
        tx.row::<(String, bool)>("SELECT mailbox, is_revoked FROM handles WHERE handle = ?", [given])?;
    let (name, is_revoked) = found.ok_or_else(|| denied(NOT_ADMITTED))?;
    let is_its = |mailbox: &Mailbox| given == if class == SEND { &mailbox.send } else { &mailbox.receive };
    let mailbox = named(tx, &name)?.filter(is_its).ok_or_else(|| denied(NOT_ADMITTED))?;
    if is_revoked { Err(denied("capability is not active")) } else { Ok(mailbox) }
}
