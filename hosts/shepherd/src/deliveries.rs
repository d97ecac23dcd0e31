//! The deliveries that a shepherd has been told of, each once.

use algal::store::{Advance, Chain, Database, Link, Shelf, Store, Ticket};
use algal::{Digest, Error, ErrorCode, Result, from_value, to_value};
use serde::{Deserialize, Serialize};

const MAX_ID_BYTES: usize = 200;

/// The latest delivery, and how many there have been.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Heard {
    pub(crate) delivery: String,
    pub(crate) count: u64,
}

pub(crate) struct Deliveries<'a> {
    store: &'a Database,
    chain: Chain,
}

impl Deliveries<'_> {
    pub(crate) fn of<'a>(name: &str, store: &'a Database) -> Deliveries<'a> {
        Deliveries { store, chain: store.chain(&format!("shepherd-{name}")) }
    }

    pub(crate) fn heard(&self) -> Result<Heard> {
        self.at(self.chain.head()?)
    }

    /// False if this id has been recorded before.
    pub(crate) fn record(&self, id: &str) -> Result<bool> {
        if !(1..=MAX_ID_BYTES).contains(&id.len()) {
            let message = format!("a delivery's id must have 1 to {MAX_ID_BYTES} bytes");
            return Err(Error::new(ErrorCode::ParseFailed, message));
        }
        loop {
            let expected = self.chain.head()?;
            let heard = to_value(&Heard { delivery: id.into(), count: self.at(expected)?.count + 1 })?;
            let ticket = Ticket { key: id, input: Digest::of_bytes(id.as_bytes()), expected };
            let link = Link { head: heard.digest(), objects: &[(Shelf::Values, heard)], awaited: &[] };
            match self.chain.advance(ticket, link)? {
                Advance::Made => return Ok(true),
                Advance::Repeated(_) | Advance::KeyTaken => return Ok(false),
                Advance::Stale(_) => {}
            }
        }
    }

    fn at(&self, head: Option<Digest>) -> Result<Heard> {
        let stored = head.map(|head| self.store.get(Shelf::Values, head)).transpose()?.flatten();
        stored.map_or(Ok(Heard::default()), |heard| from_value(&heard))
    }
}
