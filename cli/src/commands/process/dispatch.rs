//! `process tick`, `schedule` and `recover`, and what every dispatch shares.

use algal::process::{Process, ProcessOptions, Processes, Snapshot, Status};
use algal::store::DiskStore;
use algal_contract::receipt::Outcome;
use algal_contract::{Digest, Map, Value, value};

use super::Output;
use crate::commands::parse_digest;
use crate::exit::{Exit, Result, usage};
use crate::host::{ExecutorFlags, HostFlags, Live};
use crate::report::aftermath;
use crate::{process, terminal};

#[derive(clap::Args)]
pub(super) struct Connection {
    #[command(flatten)]
    host: HostFlags,
    #[command(flatten)]
    executors: ExecutorFlags,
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
pub(super) struct DefaultJournal {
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
    /// A journal takes calls one at a time: of several under way, a kill would leave each one uncertain.
    pub(super) fn journaling(&self, recoveries: Option<u64>) -> Result<ProcessOptions> {
        if recoveries.is_some() && !self.executors.is_sequential() {
            return Err(usage(
                "a journaled dispatch sends one request at a time; leave out --jobs, or the journal",
            )
            .into());
        }
        Ok(ProcessOptions { recoveries, ..ProcessOptions::default() })
    }

    pub(super) fn processes(&self, options: ProcessOptions, store: &DiskStore) -> Result<Processes> {
        let Live { host, options: run, .. } = self.host.live(&self.executors, store)?;
        Ok(host.processes().with(ProcessOptions { run, ..options }))
    }

    pub(super) fn dispatcher(&self, recoveries: Option<u64>, store: &DiskStore) -> Result<Processes> {
        self.processes(self.journaling(recoveries)?, store)
    }
}

impl OptionalJournal {
    fn recoveries(&self) -> Option<u64> {
        self.journal.then_some(self.recoveries.max_recoveries)
    }
}

impl DefaultJournal {
    pub(super) fn recoveries(&self) -> Option<u64> {
        (!self.no_journal).then_some(self.recoveries.max_recoveries)
    }
}

/// Prints where a dispatch has left a process. `in_full` adds its question or its result to the snapshot.
pub(super) fn conclude(process: &Process, output: &Output, in_full: bool) -> Result {
    if output.is_text() {
        process::print(process)?;
    } else {
        let snapshot = process.head().to_value();
        let json = if in_full { with_ending(process, snapshot)? } else { snapshot };
        if process.status() == Status::Uncertain {
            terminal::eprint_styled(&process::uncertainty(process)?);
        }
        if let Some(reason) = obstacle(process)? {
            terminal::note(terminal::mask_line(&format!("the process waits: {reason}")));
        }
        terminal::print_json(&json)?;
    }
    Ok(Exit::answer(matches!(process.status(), Status::SUSPENDED | Status::Ran(Outcome::Complete))))
}

fn with_ending(process: &Process, snapshot: Value) -> algal_contract::Result<Value> {
    let mut json = snapshot.as_map().cloned().unwrap_or_default();
    if let Some(question) = process.question()? {
        json = json.with("pending", process::question_value(process, &question));
    }
    if let Some(run) = process.run()?.filter(|_| process.status() == Status::Ran(Outcome::Complete)) {
        json = json.with("outputs", Map::from_iter(run.interface_outputs()));
        json =
            aftermath::handled(run.receipt()).into_iter().fold(json, |json, list| json.with("handled", list));
    }
    Ok(json.into())
}

/// Why a process waits, unless that is for a person or a message, as its program means it to.
fn obstacle(process: &Process) -> algal_contract::Result<Option<String>> {
    let record = &process.head().record;
    if record.status != Status::SUSPENDED || !record.wake.is_empty() || process.question()?.is_some() {
        return Ok(None);
    }
    let last = process.receipt()?.and_then(|mut receipt| receipt.effects.pop());
    Ok(last.and_then(|effect| effect.result.err()).map(|reason| reason.message))
}

impl Tick {
    pub(super) fn run(self, store: &DiskStore) -> Result {
        let ticked = self.connection.dispatcher(self.journal.recoveries(), store)?.tick(&self.name);
        conclude(&ticked.map_err(process::stopped)?, &self.output, false)
    }
}

impl Recover {
    pub(super) fn run(self, store: &DiskStore) -> Result {
        let processes = self.connection.dispatcher(ProcessOptions::default().recoveries, store)?;
        conclude(
            &processes.recover(&self.name, self.expected_intent).map_err(process::stopped)?,
            &self.output,
            false,
        )
    }
}

impl Schedule {
    pub(super) fn run(self, store: &DiskStore) -> Result {
        let processes = self.connection.dispatcher(self.journal.recoveries(), store)?;
        let heads = processes.schedule()?.map(|moved| moved.map(|process| process.head().clone()));
        let (dispatched, is_whole) = process::sound(heads, self.max_ticks.into());
        let listed: Value = dispatched.iter().map(Snapshot::to_value).collect();
        let json = value!({ "ticks": dispatched.len(), "processes": listed });
        self.output.print(&json, || Ok(super::show::listing(&dispatched, "nothing was due", store)))?;
        Ok(Exit::answer(is_whole))
    }
}
