//! One run for each row.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use algal::options::FILE_NAME;
use algal::{Allowance, Arguments, Error, ErrorCode, Map, RunOptions, Value, client, files, value};
use algal_foundry::batch::{Batch, Rerun, Summary};
use algal_foundry::{Crew, Halt, Progress, Watcher};
use serde::Deserialize;

use crate::failure::{Failure, Result};
use crate::job::{Job, Message, Output};
use crate::program::Program;
use crate::project::Context;
use crate::settings;

const DEFAULT_JOBS: usize = 4;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Plan {
    out: Option<PathBuf>,
    arguments: Option<Value>,
    retry_failed: bool,
    restart: bool,
}

impl Program {
    /// Starts a batch, as `algal batch` does. `rows` is a list of objects, or the path of CSV, TSV or JSON lines.
    ///
    /// `plan` is `{out?, arguments?, retryFailed?, restart?}`. With the file `out`, a batch that is run again goes on.
    /// It gives `{rows, complete, failed, waiting, left, reused, cost, stopped?}`, where `stopped` is `{reason, message}`
    /// and the reason is `budget`, `outage` or `cancelled`. Without `out`, it also has the output's lines as `results`.
    pub fn batch(
        &self,
        rows: &Value,
        plan: &Value,
        settings: &Value,
        callback: impl Fn(Message) + Send + 'static,
    ) -> Result<Job> {
        let (this, rows, plan) = (self.clone(), rows.clone(), settings::read::<Plan>(plan)?);
        self.project().start(settings, callback, move |context| {
            this.run_batch(&rows, plan, &context).map(Output::Value)
        })
    }

    fn run_batch(&self, rows: &Value, plan: Plan, context: &Context) -> Result<Value> {
        let (program, scratch) =
            (&self.0.program, tempfile::tempdir().map_err(files::unwritable(&std::env::temp_dir()))?);
        let rows = file_of(rows, scratch.path())?;
        let out = plan.out.clone().unwrap_or_else(|| scratch.path().join("out.jsonl"));
        // Comparing opens both files, which would block on a pipe.
        let is_out =
            |input: &PathBuf| input.is_file() && same_file::is_same_file(input, &out).unwrap_or(false);
        let mut inputs = program.files().into_iter().chain(context.host.input_files()).chain([rows.clone()]);
        if out.is_file() && (out.ends_with(FILE_NAME) || inputs.any(|input| is_out(&input))) {
            return Err(Failure::argument(format!(
                "refusing to write {}: it is also an input",
                out.display()
            )));
        }
        let arguments = plan.arguments.map(|it| Arguments::by_name(it, program)).transpose();
        let arguments = arguments.map_err(|error| Failure::new("argument", error))?.unwrap_or_default();
        let rerun = match (plan.restart, plan.retry_failed) {
            (true, _) => Rerun::Restart,
            (_, true) => Rerun::RetryFailed,
            _ => Rerun::GoOn,
        };
        let batch = Batch {
            host: &context.host,
            program,
            rows: &rows,
            out: &out,
            arguments,
            rerun,
            elsewhere: None,
            on_trouble: &|_, _, _| {},
        };
        let report = report(batch.run(&crew(context))?);
        Ok(if plan.out.is_some() { report } else { report.with("results", lines(&out)?) }.into())
    }
}

fn file_of(rows: &Value, scratch: &Path) -> Result<PathBuf> {
    match rows {
        // `-` would be standard input.
        Value::Text(path) => Ok(if path == "-" { "./-".into() } else { path.as_str().into() }),
        Value::List(rows) => {
            if let Some(index) = rows.iter().position(|row| row.as_map().is_none_or(Map::is_empty)) {
                return Err(Failure::argument(format!(
                    "rows[{index}] must be an object with at least one argument"
                )));
            }
            let (path, text) = (
                scratch.join("rows.jsonl"),
                rows.iter().map(|row| row.canonical() + "\n").collect::<String>(),
            );
            fs::write(&path, text).map_err(files::unwritable(&path))?;
            Ok(path)
        }
        _ => Err(Failure::argument("the rows must be a list, or the path of a file")),
    }
}

fn crew(Context { settings, options, outbox, .. }: &Context) -> Crew {
    let outbox = outbox.clone();
    let tell = move |&Progress { done, reused, failed, total, spent }: &Progress| {
        let event = value!({
            "event": "progress", "done": done, "failed": failed, "reused": reused, "total": total, "cost": client::cost(spent),
        });
        outbox.send(Message::Event(event));
    };
    // The allowance also counts what is spent.
    let allowance = options.allowance.clone().or_else(|| Some(Allowance::new(None, None)));
    Crew {
        jobs: settings.jobs.unwrap_or(DEFAULT_JOBS),
        options: RunOptions { jobs: 1, allowance, on_event: None, ..options.clone() },
        on_progress: settings.events.then(|| Arc::new(tell) as Watcher),
        ..Crew::default()
    }
}

fn report(Summary { progress, waiting, halt }: Summary) -> Map {
    let Progress { done, reused, failed, total, spent } = progress;
    let stopped = |halt: Halt| {
        let reason = match halt {
            Halt::Budget => "budget",
            Halt::Outage { .. } => "outage",
            Halt::Cancelled => "cancelled",
        };
        value!({ "reason": reason, "message": halt.to_string() })
    };
    Map::of_present([
        ("rows", Some(total.into())),
        ("complete", Some((done - failed).into())),
        ("failed", Some((failed - waiting).into())),
        ("waiting", Some(waiting.into())),
        ("left", Some((total - done).into())),
        ("reused", Some(reused.into())),
        ("cost", Some(client::cost(spent))),
        ("stopped", halt.map(stopped)),
    ])
}

fn lines(path: &Path) -> algal::Result<Value> {
    let unreadable =
        |error| Error::new(ErrorCode::IoFailed, format!("{}: cannot be read: {error}", path.display()));
    let lines = BufReader::new(File::open(path).map_err(unreadable)?).lines();
    lines.map(|line| algal::contract::json::parse(line.map_err(unreadable)?)).collect()
}
