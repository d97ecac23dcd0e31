//! The journal's entries, and the index that is rebuilt from them.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::address::Address;

/// The name of the save's format.
pub const FORMAT: &str = "platonik.save.v1";

/// One change to the save. It never changes, and names the one before it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Entry {
    /// `platonik.save.v1`.
    pub format: String,
    /// From 1.
    pub revision: u64,
    /// The entry before it.
    pub previous: Option<Address>,
    /// The id of the request that made it.
    pub request_id: String,
    /// What happened.
    pub events: Vec<Event>,
    /// The result that the request was given, and that a retry is given.
    pub result: Address,
}

/// One thing that happened.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Event {
    /// What it was.
    pub kind: Happening,
    /// The name of what it happened to.
    pub name: String,
    /// The object that it made.
    pub object: Address,
    /// The fuel that it was charged.
    pub fuel: u64,
}

/// The kinds of event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Happening {
    /// The world was made.
    Created,
    /// A starter or a written policy was kept as an organism.
    Preserved,
    /// An organism was made from others.
    Bred,
    /// An experiment was fixed.
    Started,
    /// It stopped with cases left. The object is its outcomes so far.
    Paused,
    /// It reached its cap on fuel.
    Capped,
    /// It ran all its cases.
    Completed,
    /// A claim was checked.
    Noted,
}

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Named {
    /// The world.
    World(Address),
    /// An organism.
    Organism(Address),
    /// A trial.
    Trial {
        /// Its experiment.
        experiment: Address,
        /// Its latest outcomes, which follow its start in the same entry.
        outcomes: Option<Address>,
        /// The last thing that happened to it.
        state: Happening,
        /// All that it has been charged.
        fuel: u64,
    },
    /// A note.
    Note(Address),
}

/// Every name, with what it stands for after these entries.
pub(super) fn index(entries: &[Entry]) -> BTreeMap<String, Named> {
    let mut names = BTreeMap::new();
    for Event { kind, name, object, fuel: charged } in entries.iter().flat_map(|entry| &entry.events) {
        let named = match (kind, names.get(name)) {
            (Happening::Created, _) => Named::World(*object),
            (Happening::Preserved | Happening::Bred, _) => Named::Organism(*object),
            (Happening::Noted, _) => Named::Note(*object),
            (_, Some(&Named::Trial { experiment, fuel, .. })) => {
                Named::Trial { experiment, outcomes: Some(*object), state: *kind, fuel: fuel + charged }
            }
            _ => Named::Trial { experiment: *object, outcomes: None, state: *kind, fuel: 0 },
        };
        names.insert(name.clone(), named);
    }
    names
}
