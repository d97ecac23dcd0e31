//! Mailboxes: durable queues that a program reaches through two handles.

mod delivery;
mod tools;

use algal_contract::names::is_id;
use algal_contract::{Digest, Error, ErrorCode, Result, Text, Value, value};
use algal_runtime::DiskStore;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::document::{self, malformed, member};
use crate::lock::Lock;
use crate::names::{check_name, handle_parts};

const MAILBOX: &str = "algal.mailbox.v1";
const CAPABILITY: &str = "algal.capability.v1";
const SEND: &str = "mailbox-send";
const RECEIVE: &str = "mailbox-receive";
const MAX_MAILBOXES: usize = 1_024;

/// The mailboxes of one store.
#[derive(Clone)]
pub struct Mailboxes {
    store: DiskStore,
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

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Capability {
    #[serde(deserialize_with = "member::name")]
    mailbox: Text,
    nonce: Text,
    revoked: bool,
    // Both follow from the handle, which is checked against the mailbox and the nonce.
    #[serde(default, rename = "handle")]
    _handle: IgnoredAny,
    #[serde(default, rename = "capability")]
    _capability: IgnoredAny,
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

    fn file(&self, below: &str) -> String {
        format!("mailboxes/{}/{below}", self.name)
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
    pub fn new(store: DiskStore) -> Mailboxes {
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
        let nonces = [(SEND, "send"), (RECEIVE, "receive")]
            .map(|(class, end)| (class, format!("{}-{end}", secret.hex())));
        let [send, receive] = nonces.each_ref().map(|(class, nonce)| handle(class, name, nonce));
        let mailbox = Mailbox::parse(
            &Mailbox { name: name.into(), max_messages, max_message_bytes, send, receive }.to_value(),
        )?;
        let _creation = Lock::wait(&self.store, "mailboxes")?;
        match self.named(name)? {
            Some(old) if (old.max_messages, old.max_message_bytes) == (max_messages, max_message_bytes) => {
                return Ok(old);
            }
            Some(_) => return Err(malformed(format!("the mailbox `{name}` exists, with other limits"))),
            None if self.store.names("mailboxes")?.len() >= MAX_MAILBOXES => {
                return Err(Error::new(
                    ErrorCode::BudgetExhausted,
                    format!("a store holds at most {MAX_MAILBOXES} mailboxes"),
                ));
            }
            None => {}
        }
        for (class, nonce) in &nonces {
            self.write_capability(class, name, nonce, false)?;
        }
        for folder in ["messages", "pending", "consumed"] {
            self.store.create_folder(&mailbox.file(folder))?;
        }
        self.store.write(&mailbox.file("config.json"), &mailbox.to_value())?;
        Ok(mailbox)
    }

    /// All of them, by name.
    pub fn list(&self) -> Result<Vec<Mailbox>> {
        self.store
            .names("mailboxes")?
            .iter()
            .filter(|name| is_id(name))
            .filter_map(|name| self.named(name).transpose())
            .collect()
    }

    /// Disables a handle for good.
    pub fn revoke(&self, handle: &str) -> Result<()> {
        let class = handle_parts(handle).map_or(SEND, |(class, _)| class);
        let (mailbox, nonce, _lock) = self.open(handle, class)?;
        self.write_capability(class, &mailbox.name, &nonce, true)
    }

    fn named(&self, name: &str) -> Result<Option<Mailbox>> {
        self.store.read(&format!("mailboxes/{name}/config.json"), |config| {
            Some(Mailbox::parse(config)?)
                .filter(|found| found.name == name)
                .ok_or_else(|| malformed("it names another mailbox".into()))
        })
    }

    fn write_capability(&self, class: &str, mailbox: &str, nonce: &str, revoked: bool) -> Result<()> {
        let handle = handle(class, mailbox, nonce);
        let path = format!("capabilities/{}.json", &handle[handle.len() - 64..]);
        let record = value!({
            "contract": CAPABILITY, "handle": handle, "capability": class, "mailbox": mailbox, "nonce": nonce, "revoked": revoked,
        });
        self.store.write(&path, &record)
    }

    /// The mailbox that a live handle of this class leads to, the handle's nonce, and the mailbox's lock.
    fn open(&self, given: &str, class: &str) -> Result<(Mailbox, Text, Lock)> {
        let (_, digest) = handle_parts(given)
            .ok_or_else(|| Error::new(ErrorCode::TypeMismatch, "this is not a capability handle"))?;
        let capability = || {
            let path = format!("capabilities/{}.json", digest.hex());
            let found = self.store.read(&path, |record| document::read::<Capability>(record, CAPABILITY))?;
            found
                .filter(|found| handle(class, &found.mailbox, &found.nonce) == given)
                .ok_or_else(|| denied("capability is not admitted"))
        };
        let name = capability()?.mailbox;
        let lock = Lock::wait(&self.store, &format!("mailbox-{name}"))?;
        // It may have been revoked while this waited.
        let Capability { nonce, revoked, .. } = capability()?;
        let mailbox = self.named(&name)?.filter(|mailbox| mailbox.send == given || mailbox.receive == given);
        let mailbox = mailbox.ok_or_else(|| denied("capability is not admitted"))?;
        if revoked { Err(denied("capability is not active")) } else { Ok((mailbox, nonce, lock)) }
    }
}
