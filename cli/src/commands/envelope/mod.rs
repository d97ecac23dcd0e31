//! `algal envelope`: the most that a program can spend, and all that it can touch.

mod json;
mod text;

use std::collections::BTreeMap;

use algal_contract::names::is_id;
use algal_contract::{Digest, Manifest};
use algal_runtime::DiskStore;
use algal_runtime::envelope::{Authority, Envelope};

use crate::destination::Destination;
use crate::exit::{Exit, Result};
use crate::host::HostFlags;
use crate::program::ProgramArgs;
use crate::terminal;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    program: ProgramArgs,
    /// Also give a verdict on these capability classes
    #[arg(long, value_name = "CLASS,...", value_delimiter = ',', value_parser = class)]
    capability: Vec<String>,
    #[command(flatten)]
    destination: Destination,
    #[command(flatten)]
    host: HostFlags,
}

struct Report {
    envelope: Envelope,
    authority: Authority,
}

impl Args {
    pub(crate) fn run(self, store: DiskStore) -> Result {
        let mut program = self.program.load()?;
        let (graph, trusted) = self.host.admit_on_trust(&mut program, &store)?;
        for tool in trusted {
            terminal::warn(format_args!(
                "the tool \"{tool}\" is known only by its declaration, so its cost counts as 0; add --tools FILE for the host's"
            ));
        }
        let envelope = Envelope::of(&graph);
        let mut authority = envelope.authority();
        for class in self.capability {
            authority.capabilities.entry(class.into()).or_default();
        }
        let report = Report { envelope, authority };
        let inputs = [program.files(), self.host.inputs()].concat();
        self.destination.send(|| json::report(&report), || text::report(&report), &inputs)?;
        Ok(Exit::Success)
    }
}

impl Report {
    fn root(&self) -> &Manifest {
        self.envelope.occurrences()[0].graph.manifest()
    }

    fn is_open(&self) -> bool {
        !self.authority.spawns.is_empty()
    }

    /// Each distinct manifest, and the number of places where it occurs.
    fn modules(&self) -> BTreeMap<Digest, (&Manifest, usize)> {
        let mut modules = BTreeMap::new();
        for manifest in self.envelope.occurrences().iter().map(|at| at.graph.manifest()) {
            modules.entry(manifest.digest()).or_insert((manifest, 0)).1 += 1;
        }
        modules
    }
}

fn class(text: &str) -> std::result::Result<String, &'static str> {
    if is_id(text) { Ok(text.to_owned()) } else { Err("expected a lower-case id such as mailbox-send") }
}
