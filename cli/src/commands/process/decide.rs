//! What a person gives a process: `pending`, `approve`, `deny` and `settle`.

use std::env;
use std::path::Path;

use algal::process::{Attributed, Decided, Decision, Settlement};
use algal::store::Database;
use algal_contract::{Digest, Value, json};

use super::Output;
use super::dispatch::{Target, conclude};
use crate::commands::parse_digest;
use crate::exit::{Exit, Result, usage};
use crate::report::columns::paragraphs;
use crate::{files, process, terminal};

#[derive(clap::Args)]
pub(super) struct Pending {
    /// The most questions to show
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..))]
    limit: u32,
    /// Begin after the process of this name, where the page before ended
    #[arg(long, value_name = "NAME")]
    after: Option<String>,
    /// Show them all
    #[arg(long, conflicts_with = "limit")]
    all: bool,
    #[command(flatten)]
    output: Output,
}

#[derive(clap::Args)]
pub(super) struct Decide {
    #[command(flatten)]
    target: Target,
    /// The digest that `pending` prints. It stands for one question, and for exactly what that shows
    #[arg(long, value_name = "DIGEST", value_parser = parse_digest)]
    proposal: Digest,
    #[command(flatten)]
    author: Author,
}

#[derive(clap::Args)]
pub(super) struct Settle {
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    outcome: Outcome,
    /// Refuse unless the call is the one with this idempotency key, as `inspect` prints it
    #[arg(long, value_name = "DIGEST", value_parser = parse_digest)]
    key: Option<Digest>,
    #[command(flatten)]
    author: Author,
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub(crate) struct Outcome {
    /// It took effect, and this is its answer: JSON, or a file of it; - is standard input
    #[arg(long, value_name = "OUTPUT", allow_hyphen_values = true)]
    done: Option<String>,
    /// It did not, so send it again with the same key
    #[arg(long)]
    not_done: bool,
    /// It failed, so let the program meet a failure
    #[arg(long)]
    failed: bool,
}

#[derive(clap::Args)]
pub(crate) struct Author {
    /// Who says so [default: your login]
    #[arg(long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    by: Option<String>,
    /// Why, for the record
    #[arg(long, value_name = "TEXT")]
    note: Option<String>,
}

impl Outcome {
    pub(crate) fn read(&self) -> algal_contract::Result<Settlement> {
        Ok(match &self.done {
            Some(output) => Settlement::Done(answer(output)?),
            None if self.failed => Settlement::Failed,
            None => Settlement::NotDone,
        })
    }
}

impl Author {
    pub(crate) fn sign<T>(self, what: T) -> Attributed<T> {
        let named =
            ["LOGNAME", "USER"].into_iter().find_map(|name| env::var(name).ok().filter(|it| !it.is_empty()));
        Attributed { what, by: self.by.or(named).or_else(|| whoami::username().ok()), note: self.note }
    }
}

impl Pending {
    pub(super) fn run(self, store: &Database) -> Result {
        let (output, processes) = (self.output.for_people(), super::stored(store)?);
        let most = if self.all { usize::MAX } else { self.limit as usize };
        let mut found = processes.pending_after(self.after.as_deref().unwrap_or_default())?;
        let (pending, is_whole) = process::sound(&mut found, most);
        let next = pending.last().filter(|_| found.next().is_some()).map(|(last, _)| last.name());
        if !output.is_text() {
            let questions =
                pending.iter().map(|(process, question)| process::question_value(process, question));
            terminal::print_json(&Value::of_present([
                ("next", next.map(Value::from)),
                ("pending", Some(questions.collect())),
            ]))?;
        } else if pending.is_empty() {
            terminal::print_styled(&super::nothing("nothing waits for a person", store))?;
        } else {
            terminal::print_styled(&paragraphs(
                pending.iter().map(|(process, question)| process::ask(process, question)),
            ))?;
        }
        next.inspect(|last| terminal::note(format_args!("more are waiting: add --after {last}, or --all")));
        Ok(Exit::answer(is_whole))
    }
}

impl Decide {
    pub(super) fn run(self, decision: Decision, store: &Database) -> Result {
        let Decide { target, proposal, author } = self;
        let decided = target.processes(store)?.decide(&target.name, proposal, author.sign(decision));
        let Decided { process, is_new, .. } = decided.map_err(process::stopped)?;
        if !is_new {
            terminal::note("this decision was made before, and nothing has changed");
        }
        conclude(&process, &target.output.for_people(), true)
    }
}

impl Settle {
    pub(super) fn run(self, store: &Database) -> Result {
        let Settle { target, outcome, key, author } = self;
        let settlement = outcome.read()?;
        let settled = target.processes(store)?.settle(&target.name, key, author.sign(settlement));
        conclude(&settled.map_err(process::stopped)?, &target.output.for_people(), true)
    }
}

fn answer(given: &str) -> algal_contract::Result<Value> {
    json::parse_exact(given).or_else(|mistake| match given == "-" || Path::new(given).exists() {
        true => files::read_exact(Path::new(given), files::SMALL, Ok),
        false => {
            Err(usage(format_args!("--done names no file, and as JSON it has an error: {}", mistake.message)))
        }
    })
}
