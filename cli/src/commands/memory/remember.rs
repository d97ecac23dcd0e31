//! `algal memory remember`.

use std::path::PathBuf;

use algal::memory::{self, limits::SNAPSHOT_BYTES};
use algal::store::{Database, Shelf, Store};
use algal_contract::{Value, json, value};

use super::document;
use crate::commands::succeed;
use crate::exit::{Result, usage};
use crate::{files, terminal};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A JSON file that is the evidence for the fact; - is standard input
    source: PathBuf,
    /// The relation's id, such as depends-on
    relation: String,
    /// The atoms, as a JSON list
    tuple: String,
    /// The snapshot to add to [default: an empty one]
    #[arg(long, value_name = "FILE")]
    snapshot: Option<PathBuf>,
    /// Also write the new snapshot here
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Args {
    pub(super) fn run(self, mut store: Database) -> Result {
        let tuple = json::parse_exact(&self.tuple).map_err(files::about("the tuple"))?;
        if tuple.as_list().is_none() {
            return Err(usage(r#"the tuple must be a JSON list, such as '["billing", 2]'"#).into());
        }
        let source = document::read(&self.source, SNAPSHOT_BYTES)?;
        let previous = self.snapshot.as_ref().map(|path| document::read(path, SNAPSHOT_BYTES)).transpose()?;
        let previous = previous.unwrap_or_else(memory::empty);
        let inputs: Vec<PathBuf> = self.snapshot.iter().chain([&self.source]).cloned().collect();
        files::targets(self.out.as_deref(), &inputs)?;

        let next =
            memory::remember(&previous, &self.relation, &tuple, source.digest()).inspect_err(|_| {
                self.point_out(&previous, memory::fact(&self.relation, &tuple, source.digest()))
            })?;
        let answer = value!({
            "source": store.put(Shelf::Values, &source)?,
            "previous": store.put(Shelf::Values, &previous)?,
            "snapshot": store.put(Shelf::Values, &next)?,
            "memory": &next,
        });
        if let Some(path) = &self.out {
            files::write_all(&[(path, terminal::json_line(&next))], &inputs)?;
        }
        succeed(&answer)
    }

    /// Says whether the fault is the snapshot's or the new fact's, and what it is.
    fn point_out(&self, previous: &Value, fact: Value) {
        let facts = previous.get("facts").and_then(Value::as_list).into_iter().flatten();
        let extended = memory::snapshot(facts.cloned().chain([fact]).collect());
        let said = match (memory::validate_snapshot(previous), memory::validate_snapshot(&extended)) {
            (Err(fault), _) => document::about(&self.snapshot.clone().unwrap_or_default())(fault.located()),
            (_, Err(fault)) => files::about("with the new fact")(fault.located()),
            (Ok(()), Ok(())) => return,
        };
        terminal::note(terminal::mask_line(&said.message));
    }
}
