//! `process list`, `inspect`, `journal` and `abandon`.

use algal::process::{Snapshot, Status};
use algal::store::Database;
use algal_contract::{Value, value};

use super::Output;
use crate::exit::{Exit, Result};
use crate::process;
use crate::report::columns::{Column, short, table};
use crate::terminal;

#[derive(clap::Args)]
pub(super) struct List {
    /// Abandoned ones too
    #[arg(long)]
    all: bool,
    /// Only those with one of these statuses
    #[arg(long, value_delimiter = ',', value_parser = ["ready", "uncertain", "suspended", "complete", "failed", "stuck"])]
    status: Vec<String>,
    /// The most to list [default: all]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Begin after the process of this name
    #[arg(long, value_name = "NAME")]
    after: Option<String>,
    #[command(flatten)]
    output: Output,
}

#[derive(clap::Args)]
pub(super) struct Named {
    /// The process's name
    name: String,
    #[command(flatten)]
    output: Output,
}

pub(super) fn listing(heads: &[Snapshot], if_none: &str, store: &Database) -> String {
    if heads.is_empty() {
        return super::nothing(if_none, store);
    }
    table(&[
        Column::text("process", heads.iter().map(|head| &head.record.name)),
        Column::text("status", heads.iter().map(|head| head.record.status.as_str())),
        Column::figures("generation", heads.iter().map(|head| head.record.generation)),
        Column::text("record", heads.iter().map(|head| short(head.digest))),
    ])
}

impl List {
    pub(super) fn run(self, store: &Database) -> Result {
        let processes = super::stored(store)?;
        let is_wanted = |head: &Snapshot| {
            self.status.is_empty() || self.status.iter().any(|it| it == head.record.status.as_str())
        };
        let found = processes.list(self.all, self.after.as_deref().unwrap_or_default())?;
        let wanted = found.filter(|found| found.as_ref().map_or(true, is_wanted));
        let (heads, is_whole) = process::sound(wanted, self.limit.unwrap_or(usize::MAX));
        let listed: Value = heads.iter().map(Snapshot::to_value).collect();
        self.output.print(&value!({ "processes": listed }), || Ok(listing(&heads, "no processes", store)))?;
        Ok(Exit::answer(is_whole))
    }
}

impl Named {
    pub(super) fn inspect(self, store: &Database) -> Result {
        let process = super::stored(store)?.open(&self.name)?;
        if process.status() == Status::Uncertain && !self.output.is_text() {
            terminal::eprint_styled(&process::uncertainty(&process)?);
        }
        if self.output.is_text() {
            process::print_with_acts(&process)
        } else {
            terminal::print_json(&process.head().to_value())
        }?;
        Ok(Exit::Success)
    }

    pub(super) fn journal(self, store: &Database) -> Result {
        let journal = super::stored(store)?.open(&self.name)?.journal()?;
        let entries = journal.get("effects").and_then(Value::as_list).into_iter().flatten();
        let records: Vec<&Value> = entries.filter_map(|entry| entry.get("record")).collect();
        let column = |key: &str| {
            let cells = records.iter().filter_map(|record| record.get(key));
            Column::text(key, cells.map(|cell| cell.as_str().map_or_else(|| cell.canonical(), String::from)))
        };
        let text = || {
            Ok(if records.is_empty() {
                "no calls\n".into()
            } else {
                table(&["ordinal", "state", "attempt", "recovery", "executor"].map(column))
            })
        };
        self.output.print(&journal, text)?;
        Ok(Exit::Success)
    }

    pub(super) fn abandon(self, store: &Database) -> Result {
        let head = super::stored(store)?.abandon(&self.name)?;
        let rest = match head {
            Some(_) => format!("`algal process export {}` still gives its evidence", self.name),
            None => "its newest record cannot be read".into(),
        };
        let json =
            head.map_or_else(|| value!({ "name": &self.name, "abandoned": true }), |head| head.to_value());
        self.output.print(&json, || Ok(format!("{}: abandoned; {rest}\n", self.name)))?;
        Ok(Exit::Success)
    }
}
