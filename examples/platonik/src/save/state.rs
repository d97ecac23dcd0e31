//! A save as it is at one revision. Reading it writes nothing.

use std::collections::BTreeMap;
use std::path::Path;

use algal::store::{Chain, Database, Shelf, Store};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::journal::{self, Entry, FORMAT, Named};
use super::soundness;
use crate::address::Address;
use crate::fault::{Code, Fault, Result};
use crate::organism::Organism;
use crate::trial::Trial;
use crate::world::{self, Rules};

/// The save's folder, within the one that the player chose.
pub const FOLDER: &str = ".platonik";

/// What `init` fixes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct World {
    /// `wound`.
    pub name: String,
    /// The seed from which its suites follow.
    pub seed: u32,
    /// The versions that it was made under.
    pub rules: Rules,
}

/// The journal up to one revision, and the objects that it names.
pub struct Save {
    pub(super) store: Database,
    pub(super) head: Option<Address>,
    /// The oldest first.
    pub journal: Vec<Entry>,
    /// The world, organisms, trials and notes, which share one set of names.
    pub names: BTreeMap<String, Named>,
}

pub(super) fn chain(store: &Database) -> Chain {
    store.chain("journal")
}

fn damaged(place: &str, cause: &str) -> Fault {
    Code::Storage.fault(format!("the save is damaged at {place}: {cause}"))
}

impl Save {
    /// The save in `folder`, which must have one.
    pub fn open(folder: &Path) -> Result<Save> {
        let save = Save::read(Database::at(folder.join(FOLDER)))?;
        if save.head.is_none() {
            let message =
                format!("there is no save in `{}`; start one with `platonik init`", folder.display());
            return Err(Code::NoSave.fault(message));
        }
        if save.world()?.rules != Rules::current() {
            return Err(Code::Storage.fault("this save was made under rules that this version does not have"));
        }
        Ok(save)
    }

    pub(super) fn read(store: Database) -> Result<Save> {
        let head = chain(&store).head()?.map(Address);
        let mut save = Save { store, head, journal: Vec::new(), names: BTreeMap::new() };
        let mut next = head;
        while let Some(address) = next {
            let entry: Entry = save.object(address)?;
            if entry.format != FORMAT {
                return Err(Code::Storage.fault(format!("this save is {}, and not {FORMAT}", entry.format)));
            }
            next = entry.previous;
            save.journal.push(entry);
        }
        save.journal.reverse();
        soundness::journal(&save.journal).map_err(|cause| damaged("its journal", &cause))?;
        save.names = journal::index(&save.journal);
        Ok(save)
    }

    /// How many changes have been made.
    pub fn revision(&self) -> u64 {
        self.journal.len() as u64
    }

    /// The store checks each object against its digest.
    pub fn object<T: DeserializeOwned>(&self, address: Address) -> Result<T> {
        let missing = || Code::Storage.fault(format!("the save is damaged: it lacks {address}"));
        let object = self.store.get(Shelf::Values, address.0)?.ok_or_else(missing)?;
        algal::from_value(&object).map_err(|error| damaged(&address.to_string(), &error.message))
    }

    /// Its world.
    pub fn world(&self) -> Result<World> {
        self.object(
            self.find("world", world::NAME, |it| if let Named::World(it) = it { Some(it) } else { None })?,
        )
    }

    /// The organism of this name.
    pub fn organism(&self, name: &str) -> Result<Organism> {
        let organism = self.object(
            self.find("organism", name, |it| if let Named::Organism(it) = it { Some(it) } else { None })?,
        )?;
        soundness::organism(name, &organism).map_err(|cause| damaged(&format!("`{name}`"), &cause))?;
        Ok(organism)
    }

    /// The trial of this name.
    pub fn trial(&self, name: &str) -> Result<Trial> {
        let (experiment, outcomes) = self.find("trial", name, |named| match named {
            Named::Trial { experiment, outcomes, .. } => Some((experiment, outcomes)),
            _ => None,
        })?;
        let outcomes = outcomes.map(|it| self.object(it)).transpose()?.unwrap_or_default();
        let trial = Trial { experiment: self.object(experiment)?, outcomes };
        soundness::trial(name, &trial).map_err(|cause| damaged(&format!("`{name}`"), &cause))?;
        Ok(trial)
    }

    /// Refuses a name that is in use.
    pub fn check_free(&self, name: &str) -> Result<()> {
        if self.names.contains_key(name) || world::SUITES.contains(&name) {
            return Err(Code::Exists.fault(format!("the name `{name}` is taken")));
        }
        Ok(())
    }

    fn find<T>(&self, what: &str, name: &str, pick: impl Fn(Named) -> Option<T>) -> Result<T> {
        self.names.get(name).and_then(|named| pick(*named)).ok_or_else(|| {
            let known = self.names.iter().filter(|(_, named)| pick(**named).is_some());
            Fault::unknown(what, name, known.map(|(name, _)| name.as_str()))
        })
    }
}
