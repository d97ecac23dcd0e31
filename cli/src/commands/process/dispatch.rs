//! `process tick`, `schedule` and `recover`, and what every dispatch shares.

use algal_contract::receipt::Outcome;
use algal_contract::{Digest, Map, Receipt, Value, value};
use algal_process::{Claim, Dispatch, Mailboxes, Processes, Snapshot, Status, Stopped};
use algal_runtime::{DiskStore, Runtime};

use super::Output;
use crate::commands::parse_digest;
use crate::exit::{Exit, Result, usage};
use crate::host::{ExecutorFlags, HostFlags, Live, explain_unknown_tool};
use crate::process::{self, Process, question_value};
use crate::program::Program;
use crate::report::aftermath;
use crate::report::receipt::interface_outputs;
use crate::{arguments, terminal};

#[derive(clap::Args)]
pub(super) struct Connection {
    #[command(flatten)]
    pub(super) host: HostFlags,
    #[command(flatten)]
    pub(super) executors: ExecutorFlags,
}

#[derive(clap::Args)]
struct Recoveries {
    /// How often a killed dispatch may be recovered
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = clap::value_parser!(u64).range(1..=8))]
    max_recoveries: u64,
}

#[derive(clap::Args)]
struct OptionalJournal {
    /// Record each call as it is made, so that a killed dispatch can be recovered
    #[arg(long)]
    journal: bool,
    #[command(flatten)]
    recoveries: Recoveries,
}

#[derive(clap::Args)]
pub(super) struct EverydayJournal {
    /// Keep no journal: --jobs is allowed, but a killed dispatch cannot be recovered
    #[arg(long)]
    no_journal: bool,
    /// The default
    #[arg(long, hide = true, conflicts_with = "no_journal")]
    journal: bool,
    #[command(flatten)]
    recoveries: Recoveries,
}

#[derive(clap::Args)]
pub(super) struct Tick {
    /// The process's name
    name: String,
    #[command(flatten)]
    journal: OptionalJournal,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    connection: Connection,
}

#[derive(clap::Args)]
pub(super) struct Schedule {
    /// The most processes to dispatch
    #[arg(long, value_name = "N", default_value_t = 16, value_parser = clap::value_parser!(u16).range(1..=1_024))]
    max_ticks: u16,
    #[command(flatten)]
    journal: OptionalJournal,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    connection: Connection,
}

#[derive(clap::Args)]
pub(super) struct Recover {
    /// The process's name
    name: String,
    /// The digest of its uncertain head, as `inspect` prints it
    #[arg(long, value_name = "DIGEST", value_parser = parse_digest)]
    expected_intent: Digest,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    connection: Connection,
}

impl Connection {
    pub(super) fn connect(&self, program: &mut Program, store: &DiskStore) -> algal_contract::Result<Live> {
        self.host.live(program, &self.executors, store)
    }

    /// A journal takes calls one at a time: of several under way, a kill would leave each one uncertain.
    fn check_sequential(&self) -> algal_contract::Result<()> {
        let refusal =
            || usage("a journaled dispatch sends one request at a time; leave out --jobs, or the journal");
        if self.executors.jobs.is_some_and(|jobs| jobs > 1) { Err(refusal()) } else { Ok(()) }
    }

    fn dispatch(&self, claim: Claim, how: Dispatch, store: &DiskStore) -> algal_contract::Result<Snapshot> {
        claim.check_is_due()?;
        let mut program = Process::at(claim.head().clone(), store)?.program;
        if claim.head().record.status == Status::Ready {
            arguments::check_complete(&claim.head().record.args, &program)?;
        }
        watch(
            self.connect(&mut program, store)?,
            claim,
            &program,
            |claim, runtime| claim.dispatch(runtime, how),
            store,
        )
    }
}

impl OptionalJournal {
    fn recoveries(&self, connection: &Connection) -> algal_contract::Result<Option<u64>> {
        self.journal
            .then(|| connection.check_sequential().map(|()| self.recoveries.max_recoveries))
            .transpose()
    }
}

impl EverydayJournal {
    pub(super) fn recoveries(&self, connection: &Connection) -> algal_contract::Result<Option<u64>> {
        (!self.no_journal)
            .then(|| connection.check_sequential().map(|()| self.recoveries.max_recoveries))
            .transpose()
    }
}

/// Has `run` move the process on, with progress shown. If that leaves it uncertain, says what can be done.
pub(super) fn watch(
    live: Live,
    claim: Claim,
    program: &Program,
    run: impl FnOnce(Claim, Runtime) -> algal_contract::Result<(Snapshot, Receipt), Stopped>,
    store: &DiskStore,
) -> algal_contract::Result<Snapshot> {
    let before = claim.head().clone();
    let made = claim.receipt().map_or(0, |checkpoint| checkpoint.work.agent_calls.saturating_sub(1));
    live.progress.start_at(made, program.manifest.budgets().max_agent_calls);
    let ran = run(claim, live.runtime);
    live.progress.finish();
    if ran.is_err()
        && let Ok(mut process) = Process::named(&before.record.name, store)
        && process.head != before
        && let Ok(text) = process.describe()
    {
        terminal::eprint_styled(&text);
    }
    ran.map(|(head, _)| head)
        .map_err(|stopped| explain_unknown_tool(program, aftermath::rescue_from(stopped)))
}

/// Prints where a dispatch has left a process. `is_everyday` adds its question or its result to the snapshot.
pub(super) fn conclude(head: Snapshot, output: &Output, is_everyday: bool, store: &DiskStore) -> Result {
    let mut process = Process::at(head, store)?;
    let (record, mut json) =
        (process.head.record.clone(), process.head.to_value().as_map().cloned().unwrap_or_default());
    if is_everyday {
        if let Some(question) = process.processes.question(&record)? {
            json = json.with("pending", question_value(&process, &question));
        }
        if let Some(receipt) =
            process.processes.receipt(&record)?.filter(|_| record.status == Status::Ran(Outcome::Complete))
        {
            json = json.with(
                "outputs",
                interface_outputs(&receipt, &process.program.manifest).into_iter().collect::<Map>(),
            );
            json =
                aftermath::handled(&receipt).into_iter().fold(json, |json, list| json.with("handled", list));
        }
    }
    if record.status == Status::Uncertain && !output.is_text() {
        terminal::eprint_styled(&process.uncertainty()?);
    }
    if !output.is_text()
        && let Some(reason) = obstacle(&process)?
    {
        terminal::note(terminal::mask_line(&format!("the process waits: {reason}")));
    }
    if output.is_text() { process.print() } else { terminal::print_json(&json.into()) }?;
    Ok(Exit::answer(matches!(record.status, Status::SUSPENDED | Status::Ran(Outcome::Complete))))
}

/// Why a process waits, unless that is for a person or a message, as its program means it to.
fn obstacle(Process { processes, head, .. }: &Process) -> algal_contract::Result<Option<String>> {
    let record = &head.record;
    if record.status != Status::SUSPENDED || !record.wake.is_empty() || processes.question(record)?.is_some()
    {
        return Ok(None);
    }
    let last = processes.receipt(record)?.and_then(|mut receipt| receipt.effects.pop());
    Ok(last.and_then(|effect| effect.result.err()).map(|reason| reason.message))
}

impl Tick {
    pub(super) fn run(self, store: &DiskStore) -> Result {
        let how = Dispatch { recoveries: self.journal.recoveries(&self.connection)?, woken_by: None };
        let claim = Processes::new(store.clone()).claim(&self.name)?;
        conclude(self.connection.dispatch(claim, how, store)?, &self.output, false, store)
    }
}

impl Recover {
    pub(super) fn run(self, store: &DiskStore) -> Result {
        self.connection.check_sequential()?;
        let claim = Processes::new(store.clone()).claim(&self.name)?;
        claim.check_can_recover(self.expected_intent)?;
        let mut program = Process::at(claim.head().clone(), store)?.program;
        let live = self.connection.connect(&mut program, store)?;
        let head = watch(
            live,
            claim,
            &program,
            |claim, runtime| claim.recover(runtime, self.expected_intent),
            store,
        )?;
        conclude(head, &self.output, false, store)
    }
}

impl Schedule {
    pub(super) fn run(self, store: &DiskStore) -> Result {
        let recoveries = self.journal.recoveries(&self.connection)?;
        let (processes, mailboxes) = (Processes::new(store.clone()), Mailboxes::new(store.clone()));
        let mut dispatched: Vec<Snapshot> = Vec::new();
        let is_whole = process::each(store, false, |head| {
            if dispatched.len() == usize::from(self.max_ticks)
                || mailboxes.cause_to_wake(&head.record)?.is_none()
            {
                return Ok(());
            }
            let Some(claim) = processes.try_claim(&head.record.name)? else { return Ok(()) };
            // Another command may have moved it on since.
            let Some(cause) = mailboxes.cause_to_wake(&claim.head().record)? else { return Ok(()) };
            dispatched.push(self.connection.dispatch(
                claim,
                Dispatch { recoveries, woken_by: Some(&cause) },
                store,
            )?);
            Ok(())
        })?;
        let listed: Value = dispatched.iter().map(Snapshot::to_value).collect();
        let json = value!({ "ticks": dispatched.len(), "processes": listed });
        self.output.print(&json, || Ok(super::show::listing(&dispatched, "nothing was due", store)))?;
        Ok(Exit::answer(is_whole))
    }
}
