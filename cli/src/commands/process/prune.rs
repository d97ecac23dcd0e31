//! `process prune`.

use std::time::Duration;

use algal::process::{Ended, Prunable, parse_duration};
use algal::store::Database;
use algal_contract::{Value, value};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::Output;
use crate::exit::{Exit, Result, usage};
use crate::report::columns::{Column, table};
use crate::terminal::count;

/// An abandoned process may hold a write that nobody has settled.
const USUAL: [Ended; 3] = [Ended::Complete, Ended::Failed, Ended::Stuck];

#[derive(clap::Args)]
pub(super) struct Args {
    /// Only those that ended at least this long ago, such as 30d or 12h
    #[arg(long, value_name = "AGE", value_parser = |text: &str| parse_duration(text).map_err(|it| it.message))]
    older_than: Option<Duration>,
    /// Only those that ended so [default: complete,failed,stuck]
    #[arg(long, value_delimiter = ',', value_parser = way())]
    status: Vec<Ended>,
    /// List them, and remove nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    output: Output,
}

fn way() -> impl TypedValueParser<Value = Ended> {
    PossibleValuesParser::new(Ended::ALL.map(Ended::as_str))
        .map(|word| Ended::ALL.into_iter().find(|way| way.as_str() == word).expect("it is one of them"))
}

impl Args {
    pub(super) fn run(self, store: &Database) -> Result {
        if self.older_than.is_none() && self.status.is_empty() && !self.dry_run {
            return Err(usage(
                "pruning deletes evidence for good, so say what: --older-than AGE, --status or both",
            )
            .into());
        }
        let ways = if self.status.is_empty() { &USUAL[..] } else { &self.status };
        let processes = super::stored(store)?;
        let ended = processes.prunable(ways, self.older_than.unwrap_or_default())?;
        let freed = if self.dry_run { 0 } else { processes.prune(&ended)?.bytes };
        let row = |it: &Prunable| value!({ "name": &it.name, "status": it.ended.as_str(), "since": it.since.to_string() });
        let json = value!({ "dryRun": self.dry_run, "pruned": ended.iter().map(row).collect::<Value>(), "bytes": freed });
        let text = || {
            let listed = table(&[
                Column::text("process", ended.iter().map(|it| &it.name)),
                Column::text("status", ended.iter().map(|it| it.ended.as_str())),
                Column::text("ended", ended.iter().map(|it| it.since.to_string())),
            ]);
            Ok(match ended.len() {
                0 => super::nothing("nothing to prune", store),
                all if self.dry_run => format!("{listed}would prune {all}\n"),
                all => format!("{listed}pruned {all}, and freed {}\n", count(freed, "byte")),
            })
        };
        self.output.print(&json, text)?;
        Ok(Exit::Success)
    }
}
