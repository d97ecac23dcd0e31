//! `process create` and `process start`.

use algal::process::{ProcessOptions, Record};
use algal::store::DiskStore;
use algal::{Arguments, Program};

use super::Output;
use super::dispatch::{Connection, DefaultJournal, conclude};
use crate::arguments::ArgumentFlags;
use crate::exit::{Exit, Result};
use crate::process;
use crate::program::ProgramArgs;

#[derive(clap::Args)]
pub(super) struct Create {
    #[command(flatten)]
    new: New,
    /// How often it may be dispatched
    #[arg(long, value_name = "N", default_value_t = 16, value_parser = generations())]
    max_generations: u64,
}

#[derive(clap::Args)]
pub(super) struct Start {
    #[command(flatten)]
    new: New,
    /// How often it may be dispatched
    #[arg(long, value_name = "N", default_value_t = Record::MAX_GENERATIONS, value_parser = generations())]
    max_generations: u64,
    #[command(flatten)]
    journal: DefaultJournal,
}

#[derive(clap::Args)]
struct New {
    /// Lower-case letters, digits and `-`. A store never uses a name twice
    name: String,
    #[command(flatten)]
    program: ProgramArgs,
    #[command(flatten)]
    arguments: ArgumentFlags,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    connection: Connection,
}

fn generations() -> clap::builder::RangedU64ValueParser {
    clap::value_parser!(u64).range(1..=Record::MAX_GENERATIONS)
}

impl New {
    fn load(&self) -> Result<(Program, Arguments)> {
        let program = self.program.load_for_running()?;
        let args = self.arguments.read(&program)?;
        Ok((program, args))
    }
}

impl Create {
    pub(super) fn run(self, store: &DiskStore) -> Result {
        let Create { new, max_generations } = self;
        let (program, args) = new.load()?;
        let processes = new
            .connection
            .processes(ProcessOptions { max_generations, ..ProcessOptions::default() }, store)?;
        let process = processes.create(&new.name, &program, args)?;
        new.output.print(&process.head().to_value(), || process::describe(&process))?;
        Ok(Exit::Success)
    }
}

impl Start {
    pub(super) fn run(self, store: &DiskStore) -> Result {
        let Start { new, max_generations, journal } = self;
        let (program, args) = new.load()?;
        let options = ProcessOptions { max_generations, ..new.connection.journaling(journal.recoveries())? };
        let started = new.connection.processes(options, store)?.start(&new.name, &program, args);
        conclude(&started.map_err(process::stopped)?, &new.output.for_people(), true)
    }
}
