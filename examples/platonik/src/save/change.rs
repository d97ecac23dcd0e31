//! Changing a save: once for each request, from the expected revision, and wholly or not at all.

use std::path::Path;
use std::time::Duration;

use algal::Value;
use algal::store::{Advance, Database, Link, Shelf, Ticket};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::journal::{Entry, Event, FORMAT, Happening};
use super::state::{self, FOLDER, Save};
use crate::address::Address;
use crate::fault::{Code, Result};

/// How long a command waits for another to finish its change.
const PATIENCE: Duration = Duration::from_secs(10);

/// Who asks for a change.
pub struct Request<'a> {
    /// Its id, if the caller chose one.
    pub id: Option<&'a str>,
    /// What an id that is made up starts with.
    pub prefix: &'a str,
    /// The revision that the caller has seen, if it says.
    pub expected_revision: Option<u64>,
    /// All that is asked for. A retry must ask for the same.
    pub input: Address,
}

/// A change in the making.
pub struct Change {
    /// The id of its request.
    pub request_id: String,
    events: Vec<Event>,
    objects: Vec<(Shelf, Value)>,
}

/// A change that has been made, now or before.
pub struct Changed<R> {
    /// The id of its request.
    pub request_id: String,
    /// The revision that it made.
    pub revision: u64,
    /// Whether it was made before, so that nothing was done now.
    pub is_retry: bool,
    /// What it gave.
    pub result: R,
}

impl Change {
    /// Keeps an object with the change.
    pub fn keep(&mut self, object: &impl Serialize) -> Result<Address> {
        let value = algal::to_value(object)?;
        let address = Address(value.digest());
        self.objects.push((Shelf::Values, value));
        Ok(address)
    }

    /// Keeps an object, and journals what made it.
    pub fn record(
        &mut self,
        kind: Happening,
        name: &str,
        object: &impl Serialize,
        fuel: u64,
    ) -> Result<Address> {
        let object = self.keep(object)?;
        self.events.push(Event { kind, name: name.into(), object, fuel });
        Ok(object)
    }
}

/// Has `make` work out a change to the save in `folder`, which need not exist yet, and commits it in one transaction.
pub fn change<R: Serialize + DeserializeOwned>(
    folder: &Path,
    request: &Request,
    make: impl FnOnce(&Save, &mut Change) -> Result<R>,
) -> Result<Changed<R>> {
    let store = Database::at(folder.join(FOLDER));
    let chain = state::chain(&store);
    // Writers take turns, so that a long trial is not lost to a change that was made while it ran.
    let _turn =
        chain.turn(PATIENCE)?.ok_or(Code::Busy.fault("another command is changing this save; try again"))?;
    let save = Save::read(store)?;
    let request_id = request.id.map_or_else(|| free_id(&save, request.prefix), str::to_owned);
    let ticket = Ticket { key: &request_id, input: request.input.0, expected: save.head.map(|head| head.0) };
    if let Some(obstacle) = chain.obstacle(ticket)? {
        return earlier(&save, &request_id, obstacle);
    }
    if let Some(expected) = request.expected_revision.filter(|expected| *expected != save.revision()) {
        let message =
            format!("the save is at revision {}, not {expected}; look at `status` first", save.revision());
        return Err(Code::StaleRevision.fault(message));
    }
    let mut change = Change { request_id: request_id.clone(), events: Vec::new(), objects: Vec::new() };
    let result = make(&save, &mut change)?;
    let entry = Entry {
        format: FORMAT.into(),
        revision: save.revision() + 1,
        previous: save.head,
        request_id: request_id.clone(),
        result: change.keep(&result)?,
        events: change.events.clone(),
    };
    let head = change.keep(&entry)?.0;
    match chain.advance(ticket, Link { head, objects: &change.objects, awaited: &[] })? {
        Advance::Made => Ok(Changed { request_id, revision: entry.revision, is_retry: false, result }),
        obstacle => earlier(&save, &request_id, obstacle),
    }
}

/// The result of the request's first try, unless something else is in its way.
fn earlier<R: DeserializeOwned>(save: &Save, id: &str, obstacle: Advance) -> Result<Changed<R>> {
    match obstacle {
        Advance::Repeated(head) => {
            let Entry { request_id, revision, result, .. } = save.object(Address(head))?;
            Ok(Changed { request_id, revision, is_retry: true, result: save.object(result)? })
        }
        Advance::KeyTaken => {
            Err(Code::RequestReused.fault(format!("the request id `{id}` has been used for other input")))
        }
        Advance::Made | Advance::Stale(_) => Err(Code::StaleRevision.fault("the save has just been changed")),
    }
}

fn free_id(save: &Save, prefix: &str) -> String {
    let used: std::collections::BTreeSet<_> = save.journal.iter().map(|entry| &entry.request_id).collect();
    let mut ids = (1_u64..).map(|number| format!("{prefix}-{number}"));
    ids.find(|id| !used.contains(id) && !save.names.contains_key(id)).unwrap_or_default()
}
