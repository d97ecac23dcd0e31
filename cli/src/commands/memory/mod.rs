//! `algal memory`.

pub(super) mod document;
mod import;
mod inputs;
mod remember;
mod why;

use std::path::PathBuf;

use algal::memory::{self, Flaw, Sound, limits::Limit};
use algal::store::Database;
use algal_contract::{Value, value};

use self::inputs::Inputs;
use super::{example, succeed, verdict};
use crate::exit::{Exit, Result};
use crate::terminal::{Format, count, mask_line};

const NOT_CHECKED: &str =
    "Whether any row is missing was not checked; `algal memory verify` runs the query again.";

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
#[command(defer = true)]
enum Action {
    /// Make a snapshot from CSV files, each of them the source of its rows
    #[command(after_help = example!("algal memory import depends.csv changed=diff.csv --out facts.json"))]
    Import(import::Args),
    /// Add one fact to a snapshot, and store its source
    #[command(after_help = example!("algal memory remember ticket.json changed '[\"auth\"]' --snapshot facts.json --out next.json"))]
    Remember(remember::Args),
    /// Answer a query, with a proof for each row
    #[command(after_help = example!("algal memory query facts.json impact.dl > result.json"))]
    Query(Inputs),
    /// Show the proof of a tuple down to its sources, or the premises that it lacks
    #[command(after_help = example!("algal memory why facts.json impact.dl 'affected(\"billing\")'"))]
    Why(why::Args),
    /// Check each proof in a result, without running the query
    #[command(after_help = example!("algal memory check facts.json impact.dl result.json --format text"))]
    Check {
        #[command(flatten)]
        claimed: Claimed,
        /// How to write the answer
        #[arg(long, default_value = "json")]
        format: Format,
    },
    /// Run a query again, and compare with a result
    #[command(after_help = example!("algal memory verify facts.json impact.dl result.json"))]
    Verify(Claimed),
}

#[derive(clap::Args)]
struct Claimed {
    #[command(flatten)]
    inputs: Inputs,
    /// What `query` printed; - is standard input
    result: PathBuf,
}

impl Args {
    pub(crate) fn run(self, store: Database) -> Result {
        match self.action {
            Action::Import(args) => args.run(),
            Action::Remember(args) => args.run(store),
            Action::Query(inputs) => succeed(&inputs.query()?),
            Action::Why(args) => args.run(),
            Action::Check { claimed, format } => report(claimed.judge(memory::check)?, format),
            Action::Verify(claimed) => verdict(claimed.judge(memory::verify)?),
        }
    }
}

impl Claimed {
    fn judge<T>(&self, judge: fn(&Value, &memory::Query, &Value) -> algal::Result<T>) -> Result<T> {
        let result = document::read(&self.result, Limit::OutputBytes.ceiling())?;
        self.inputs.ask(|snapshot, query| judge(snapshot, query, &result))
    }
}

fn report(checked: std::result::Result<Sound, Flaw>, format: Format) -> Result {
    let (json, text) = match &checked {
        Ok(Sound { rows, proofs }) => {
            let note = format!("Every row follows from the snapshot by the rules. {NOT_CHECKED}");
            let text = format!("sound: {}, by {}\n{note}", count(rows, "row"), count(proofs, "proof node"));
            (value!({ "ok": true, "rows": *rows, "proofs": *proofs, "note": note }), text)
        }
        Err(flaw @ Flaw { place, cause }) => (
            value!({ "ok": false, "place": place, "cause": cause }),
            mask_line(&format!("not sound: {flaw}")),
        ),
    };
    format.print(&json, &text).map(|()| Exit::answer(checked.is_ok()))
}
