//! `worker`, `start` and `batch`.

use std::collections::BTreeMap;
use std::env;
use std::path::PathBuf;

use algal::relay::{Parcel, add_mailboxes};
use algal::{Error, ErrorCode, IntoArguments};
use algal_cli::kit::{self, BatchFlags, Launch, Models, Result};

use super::{Output, Session};
use crate::batch::sender::Sender;
use crate::protocol::{self, Contract};
use crate::{limits, worker};

#[derive(clap::Args)]
pub struct Worker {
    /// The folder whose algal.toml has the models and the tools
    #[arg(default_value = ".")]
    folder: PathBuf,
    /// How many calls may be under way at once, and again to each executor that has a rate
    #[arg(long, value_name = "N", default_value_t = 64, value_parser = clap::value_parser!(u16).range(1..=2_000))]
    slots: u16,
    /// The most requests a second to a chat endpoint, from all workers together. Give each worker the same
    #[arg(long, value_name = "EXECUTOR=N", value_parser = rate)]
    rate: Vec<(String, f64)>,
    #[command(flatten)]
    models: Models,
}

#[derive(clap::Args)]
pub struct Start {
    /// Lower-case letters, digits and `-`. It is the workflow's id, and is never used twice
    name: String,
    #[command(flatten)]
    launch: Launch,
    /// How many requests may be under way at once
    #[arg(long, value_name = "N", default_value_t = 16, value_parser = clap::value_parser!(u8).range(1..=64))]
    jobs: u8,
    /// Print its first record once Temporal has it, and do not wait
    #[arg(long)]
    detach: bool,
    #[command(flatten)]
    output: Output,
}

#[derive(clap::Args)]
pub struct Batch {
    #[command(flatten)]
    flags: BatchFlags,
    /// How many rows may be under way at once
    #[arg(long, value_name = "N", default_value_t = 64, value_parser = clap::value_parser!(u16).range(1..=2_000))]
    jobs: u16,
}

impl Worker {
    pub(super) fn run(self, session: &Session) -> Result {
        let temporal = session.connect()?;
        let unusable = |cause| Error::new(ErrorCode::IoFailed, format!("{}: {cause}", self.folder.display()));
        env::set_current_dir(&self.folder).map_err(unusable)?;
        let (host, endpoints) = self.models.host()?;
        if let Some((name, _)) = self.rate.iter().find(|(name, _)| !endpoints.contains(name)) {
            let known = if endpoints.is_empty() { "none".into() } else { endpoints.join(", ") };
            return Err(kit::mistake(format_args!(
                "--rate: `{name}` is no chat endpoint here; those are: {known}"
            ))
            .into());
        }
        session.runtime.block_on(worker::serve(
            temporal,
            host,
            self.slots.into(),
            BTreeMap::from_iter(self.rate),
        ))?;
        Ok(true)
    }
}

impl Start {
    pub(super) fn run(self, session: &Session) -> Result {
        let Start { name, launch, jobs, detach, output } = self;
        let (host, program, arguments) =
            launch.read(|program, arguments| add_mailboxes(&name, program, arguments))?;
        let (task_timeout, args) =
            (limits::check(&host, &program)?, arguments.into_arguments(&program)?.as_map().into());
        let start = protocol::Start {
            contract: Contract::First,
            args,
            jobs: jobs.into(),
            program: Parcel::of(&host, &program)?,
        };
        let origin = start.course(&name)?.origin().to_value();
        limits::check_payload("the program, its source and its arguments", &start)?;
        let temporal = session.connect()?;
        session.runtime.block_on(temporal.start(&name, start, task_timeout))?;
        match (detach, output.is_for_people(session)) {
            (false, _) => return output.conclude(session, &temporal, &name, Some(&program)),
            (true, true) => kit::print_text(&format!("{name}: started"))?,
            (true, false) => {
                kit::print_json(&algal::value!({ "digest": origin.digest(), "process": origin }))?
            }
        }
        Ok(true)
    }
}

impl Batch {
    pub(super) fn run(self, session: &Session) -> Result {
        let flags = if session.json { self.flags.in_json() } else { self.flags };
        flags.run(self.jobs.into(), |host, program| {
            Sender::new(session.runtime.handle(), session.connect()?, host, program)
        })
    }
}

fn rate(text: &str) -> std::result::Result<(String, f64), &'static str> {
    let (name, number) = text.split_once('=').ok_or("expected EXECUTOR=N, such as writer=50")?;
    let number = number.parse().ok().filter(|it| (0.01..=1e6).contains(it));
    Ok((name.into(), number.ok_or("expected a number from 0.01 to 1000000")?))
}
