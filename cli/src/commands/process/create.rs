//! `process create` and `process start`.

use algal::process::{ProcessOptions, Processes, Record};
use algal::store::Database;
use algal::{Arguments, Program};

use super::Output;
use super::dispatch::{Connection, conclude};
use crate::arguments::ArgumentFlags;
use crate::exit::{Exit, Result};
use crate::process;
use crate::program::ProgramArgs;

#[derive(clap::Args)]
pub(super) struct Create {
    #[command(flatten)]
    new: New,
    /// Have it wait for ever after this many dispatches [default: its records count 16, and it goes on]
    #[arg(long, value_name = "N", value_parser = generations())]
    max_generations: Option<u64>,
}

#[derive(clap::Args)]
pub(super) struct Start {
    #[command(flatten)]
    new: New,
    /// Have it wait for ever after this many dispatches [default: its records count 64, and it goes on]
    #[arg(long, value_name = "N", value_parser = generations())]
    max_generations: Option<u64>,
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
    fn load(
        &self,
        chosen: Option<u64>,
        usual: u64,
        store: &Database,
    ) -> Result<(Program, Arguments, Processes)> {
        let program = self.program.load_for_running()?;
        let args = self.arguments.read(&program, store)?;
        let (max_generations, stops_at_max_generations) = (chosen.unwrap_or(usual), chosen.is_some());
        let options =
            ProcessOptions { max_generations, stops_at_max_generations, ..ProcessOptions::default() };
        Ok((program, args, self.connection.processes(options, store)?))
    }
}

impl Create {
    /// As in the reference, since it enters the digest of each record.
    const GENERATIONS: u64 = 16;

    pub(super) fn run(self, store: &Database) -> Result {
        let Create { new, max_generations } = self;
        let (program, args, processes) = new.load(max_generations, Create::GENERATIONS, store)?;
        let process = processes.create(&new.name, &program, args)?;
        new.output.print(&process.head().to_value(), || process::describe(&process))?;
        Ok(Exit::Success)
    }
}

impl Start {
    pub(super) fn run(self, store: &Database) -> Result {
        let Start { new, max_generations } = self;
        let (program, args, processes) = new.load(max_generations, Record::MAX_GENERATIONS, store)?;
        let started = processes.start(&new.name, &program, args);
        conclude(&started.map_err(process::stopped)?, &new.output.for_people(), true)
    }
}
