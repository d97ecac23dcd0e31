//! `process create` and `process start`.

use algal_contract::admit::Graph;
use algal_contract::manifest::{CellKind, Role};
use algal_contract::{Error, ErrorCode};
use algal_process::{Dispatch, Mailboxes, Processes, Record, Snapshot};
use algal_runtime::DiskStore;
use algal_runtime::envelope::Envelope;
use std::sync::Arc;

use super::Output;
use super::dispatch::{Connection, EverydayJournal, conclude};
use crate::arguments::ArgumentFlags;
use crate::exit::{Exit, Result};
use crate::process::{Notes, Process};
use crate::program::{Program, ProgramArgs};
use crate::terminal;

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
    journal: EverydayJournal,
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
    /// Checks everything, and writes nothing.
    fn plan(&self, max_generations: u64, store: &DiskStore) -> Result<(Program, Arc<Graph>, Snapshot)> {
        let mut program = self.program.load_for_running()?;
        let args = self.arguments.read(&program)?;
        let graph = self.connection.host.admit_for_running(&mut program, store)?;
        let origin = Processes::origin(
            &self.name,
            &program.manifest,
            &args.as_map().cloned().unwrap_or_default(),
            max_generations,
        )?;
        Ok((program, graph, origin))
    }

    fn create(
        &self,
        program: &Program,
        origin: &Snapshot,
        more_flags: Option<&str>,
        store: &DiskStore,
    ) -> Result<()> {
        let Connection { host, executors } = &self.connection;
        // Only flags that are sound are written down.
        executors.endpoint.executor(&crate::host::Progress::default().notify())?;
        let flags = host.words().into_iter().chain(executors.words()).chain(more_flags.map(String::from));
        let notes = Notes::write(program, &host.signatures(program)?, flags.collect());
        program.put(&mut store.clone())?;
        Ok(Processes::new(store.clone()).create(origin, Some(&notes))?)
    }
}

impl Create {
    pub(super) fn run(self, store: &DiskStore) -> Result {
        let (program, _, origin) = self.new.plan(self.max_generations, store)?;
        self.new.create(&program, &origin, None, store)?;
        self.new.output.print(&origin.to_value(), || Process::at(origin.clone(), store)?.describe())?;
        Ok(Exit::Success)
    }
}

impl Start {
    pub(super) fn run(self, store: &DiskStore) -> Result {
        let Start { new, max_generations, journal } = self;
        let (mut program, graph, origin) = new.plan(max_generations, store)?;
        let how = Dispatch { recoveries: journal.recoveries(&new.connection)?, woken_by: None };
        if how.recoveries.is_some() {
            Processes::check_can_journal(&graph).map_err(|mut error| {
                error.message += "; with --no-journal it can run, but not be recovered";
                error
            })?;
        }
        let needed = most_waits(&graph).saturating_add(1);
        if needed > max_generations {
            terminal::warn(format_args!(
                "the program could need {needed} generations, one more than it can wait, and has {max_generations}; \
                 past those it would wait for ever"
            ));
        }
        // A mistake in the host must not use up the name.
        let live = new.connection.connect(&mut program, store)?;
        let processes = Processes::new(store.clone());
        // The same command may have been killed between creating and running.
        if processes.head(&new.name)?.as_ref() != Some(&origin) {
            new.create(&program, &origin, how.recoveries.is_none().then_some("--no-journal"), store)?;
        }
        let claim = processes.claim(&new.name)?;
        if *claim.head() != origin {
            let message = format!("the process `{}` has been started by another command", new.name);
            return Err(Error::new(ErrorCode::IoFailed, message).into());
        }
        let head = super::dispatch::watch(
            live,
            claim,
            &program,
            |claim, runtime| claim.dispatch(runtime, how),
            store,
        )?;
        conclude(head, &new.output.for_people(), true, store)
    }
}

/// The most approvals and mailbox messages that one run can wait for.
fn most_waits(graph: &Arc<Graph>) -> u64 {
    let envelope = Envelope::of(graph);
    let count = |waits: fn(&CellKind) -> bool| {
        let at_each = envelope.occurrences().iter().map(|at| {
            at.max_runs.saturating_mul(at.graph.cells().filter(|(cell, _)| waits(&cell.kind)).count() as u64)
        });
        at_each.fold(0, u64::saturating_add)
    };
    let budgets = graph.manifest().budgets();
    let approvals = count(|kind| matches!(kind, CellKind::Agent(agent) if agent.role == Role::Gate));
    let messages =
        count(|kind| matches!(kind, CellKind::Tool { name, .. } if name == Mailboxes::RECEIVE_TOOL));
    approvals.min(budgets.max_agent_calls) + messages.min(budgets.max_steps)
}
