//! `process tick`, `schedule` and `recover`, and what every dispatch shares.

use std::path::PathBuf;

use algal::process::{Process, ProcessOptions, Processes, Snapshot, Status};
use algal::store::Database;
use algal_contract::receipt::Outcome;
use algal_contract::{Digest, Value, value};

use super::Output;
use crate::commands::parse_digest;
use crate::exit::{Exit, Result};
use crate::host::{ExecutorFlags, HostFlags, Live};
use crate::report::spending;
use crate::{process, terminal};

#[derive(clap::Args)]
pub(crate) struct Connection {
    #[command(flatten)]
    pub(crate) host: HostFlags,
    #[command(flatten)]
    pub(crate) executors: ExecutorFlags,
    /// How often in a row a killed dispatch may be recovered with no call completing [default: no limit]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=8))]
    pub(crate) max_recoveries: Option<u64>,
    /// Changes nothing: every dispatch keeps a journal
    #[arg(long, alias = "no-journal", hide = true)]
    journal: bool,
}

// One process, and how to dispatch it.
#[derive(clap::Args)]
pub(super) struct Target {
    /// The process's name
    pub(super) name: String,
    /// Where its project is now, if that has moved away from its store
    #[arg(long, value_name = "DIR", value_parser = folder)]
    project: Option<PathBuf>,
    #[command(flatten)]
    pub(super) output: Output,
    #[command(flatten)]
    connection: Connection,
}

#[derive(clap::Args)]
pub(super) struct Schedule {
    /// The most processes to dispatch
    #[arg(long, value_name = "N", default_value_t = 16, value_parser = clap::value_parser!(u32).range(1..))]
    max_ticks: u32,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    connection: Connection,
}

#[derive(clap::Args)]
pub(super) struct Recover {
    #[command(flatten)]
    target: Target,
    /// The digest of its uncertain head, as `inspect` prints it
    #[arg(long, value_name = "DIGEST", value_parser = parse_digest)]
    expected_intent: Digest,
}

fn folder(text: &str) -> std::result::Result<PathBuf, &'static str> {
    Some(PathBuf::from(text)).filter(|path| path.is_dir()).ok_or("there is no such folder")
}

impl Connection {
    pub(super) fn processes(&self, options: ProcessOptions, store: &Database) -> Result<Processes> {
        let Live { host, options: run, .. } = self.host.live(&self.executors, store)?;
        let (max_cost, max_recoveries) = (self.executors.cost.max_cost, self.max_recoveries);
        Ok(host.processes().with(ProcessOptions { run, max_cost, max_recoveries, ..options }))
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
        if let Some(reason) = process::reason_to_retry(process) {
            let more =
                if process.is_at_its_limit() { "; `tick --max-cost AMOUNT` gives it more" } else { "" };
            terminal::note(terminal::mask_line(&format!("the process waits: {reason}{more}")));
        }
        terminal::print_json(&json)?;
    }
    spending::tell(process.spent());
    Ok(Exit::answer(matches!(process.status(), Status::SUSPENDED | Status::Ran(Outcome::Complete))))
}

fn with_ending(process: &Process, snapshot: Value) -> algal_contract::Result<Value> {
    let mut json = snapshot.as_map().cloned().unwrap_or_default();
    if let Some(question) = process.question()? {
        json = json.with("pending", process::question_value(process, &question));
    }
    let run = process.run()?.filter(|_| process.status() == Status::Ran(Outcome::Complete));
    Ok(run.iter().fold(json, |json, run| process::with_outputs(&json, run)).into())
}

impl Target {
    pub(super) fn processes(&self, store: &Database) -> Result<Processes> {
        self.connection
            .processes(ProcessOptions { project: self.project.clone(), ..ProcessOptions::default() }, store)
    }

    pub(super) fn tick(self, store: &Database) -> Result {
        conclude(&self.processes(store)?.tick(&self.name).map_err(process::stopped)?, &self.output, false)
    }
}

impl Recover {
    pub(super) fn run(self, store: &Database) -> Result {
        let Recover { target, expected_intent } = self;
        let recovered = target.processes(store)?.recover(&target.name, expected_intent);
        conclude(&recovered.map_err(process::stopped)?, &target.output, false)
    }
}

impl Schedule {
    pub(super) fn run(self, store: &Database) -> Result {
        let pass = self.connection.processes(ProcessOptions::default(), store)?.schedule()?;
        let (mut has_failed, mut has_tried) = (false, false);
        let mut spent = algal::Spending::default();
        let told = pass.map(|moved| {
            moved.map(|process| {
                let ending = process::failure(&process).inspect(|_| has_failed = true);
                let waiting = process::reason_to_retry(&process)
                    .map(|reason| format!("`{}` waits: {reason}", process.name()));
                ending.or(waiting).inspect(|line| terminal::note(terminal::mask_line(line)));
                has_tried = true;
                spent += process.spent();
                (!process.was_idle()).then(|| process.head().clone())
            })
        });
        let (heads, is_whole) = process::sound(told, self.max_ticks as usize);
        let dispatched: Vec<Snapshot> = heads.into_iter().flatten().collect();
        let listed: Value = dispatched.iter().map(Snapshot::to_value).collect();
        let json = value!({ "ticks": dispatched.len(), "processes": listed });
        let if_none = if has_tried || !is_whole { "nothing could go on" } else { "nothing was due" };
        self.output.print(&json, || Ok(super::show::listing(&dispatched, if_none, store)))?;
        spending::tell(spent);
        Ok(Exit::answer(is_whole && !has_failed))
    }
}
