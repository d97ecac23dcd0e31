//! `algal batch`.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};

use algal::report::document;
use algal::store::Database;
use algal::{Host, Program};
use algal_contract::value;
use algal_foundry::batch::{Batch, Elsewhere, Ending, Rerun, State, Summary};
use algal_foundry::{Crew, Halt, Progress};

use crate::arguments::ArgumentFlags;
use crate::exit::{Exit, Result, usage};
use crate::files;
use crate::host::{ExecutorFlags, Gauge, HostFlags, tell_shortfall};
use crate::program::ProgramArgs;
use crate::terminal::{self, Format, count, mask_line};

/// The output has them all.
const MOST_TROUBLES: u64 = 20;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    rows: Rows,
    #[command(flatten)]
    executors: ExecutorFlags,
    #[command(flatten)]
    host: HostFlags,
}

// What is run, wherever that is done.
#[derive(clap::Args)]
#[group(id = "batch")]
pub(crate) struct Rows {
    #[command(flatten)]
    pub(crate) program: ProgramArgs,
    /// CSV, TSV or JSON lines, with a column for each parameter that no flag gives; - is standard input
    #[arg(long, value_name = "FILE")]
    rows: PathBuf,
    /// Where the results go, as a table if it ends in .csv or .tsv, else as JSON lines. A batch with the same output goes on
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Also run the rows that failed, unless they had made a write
    #[arg(long)]
    retry_failed: bool,
    /// Run every row again, writes included, and replace the output
    #[arg(long, conflicts_with = "retry_failed")]
    restart: bool,
    /// How to write the summary
    #[arg(long, default_value = "text")]
    pub(crate) format: Format,
    #[command(flatten)]
    arguments: ArgumentFlags,
}

impl Args {
    pub(crate) fn run(self, store: Database) -> Result {
        let program = self.rows.program.load_for_running()?;
        self.rows.run(&program, self.host.crewed(&self.executors, &store, "row")?, None)
    }
}

impl Rows {
    pub(crate) fn run(
        &self,
        program: &Program,
        (host, crew, gauge): (Host, Crew, Gauge),
        elsewhere: Option<&dyn Elsewhere>,
    ) -> Result {
        let arguments = self.arguments.read_some(program, &host.store()?)?;
        if self.out == *"-" {
            return Err(usage("--out must name a file, since a batch goes on from it").into());
        }
        let inputs = [program.files(), host.input_files(), self.arguments.files(), vec![self.rows.clone()]];
        files::targets([&*self.out], &inputs.concat())?;
        let rerun = match (self.restart, self.retry_failed) {
            (true, _) => Rerun::Restart,
            (_, true) => Rerun::RetryFailed,
            _ => Rerun::GoOn,
        };
        let troubles = AtomicU64::new(0);
        let on_trouble = |row, line, ending: &Ending| match troubles.fetch_add(1, Ordering::Relaxed) {
            ..MOST_TROUBLES => {
                gauge.note(&mask_line(&format!("row {row} (line {line}): {}", trouble(ending, rerun))))
            }
            MOST_TROUBLES => gauge.note("more rows have no result; the output says why for each"),
            _ => {}
        };
        let (rows, out, on_trouble) = (&self.rows, &self.out, &on_trouble);
        let summary =
            Batch { host: &host, program, rows, out, arguments, rerun, elsewhere, on_trouble }.run(&crew)?;
        drop(gauge);
        self.tell(&summary, &crew, elsewhere.map_or("algal process", |it| it.command()))?;
        match summary.halt {
            None => Ok(Exit::answer(summary.progress.failed == 0)),
            Some(Halt::Budget) => Ok(Exit::Negative),
            Some(halt) => Err(algal::Error::from(halt).into()),
        }
    }

    fn tell(&self, Summary { progress, waiting, halt }: &Summary, crew: &Crew, command: &str) -> Result<()> {
        let &Progress { done, reused, failed, total, spent } = progress;
        let counts = [
            ("complete", done - failed),
            ("failed", failed - waiting),
            ("waiting", *waiting),
            ("left", total - done),
        ];
        let shown = counts.iter().filter(|(word, count)| *count > 0 || *word == "complete");
        let shown: Vec<_> = shown.map(|(word, count)| format!("{count} {word}")).collect();
        let earlier = if reused > 0 { format!(" ({reused} from before)") } else { String::new() };
        let out = mask_line(&self.out.to_string_lossy());
        let text =
            format!("{out}: {}, {}{earlier}\nspent now: {spent}", count(total, "row"), shown.join(", "));
        let all =
            value!({ "rows": total, "reused": reused, "spent": document(&spent), "stopped": halt.is_some() });
        let json = counts
            .into_iter()
            .fold(all.as_map().cloned().unwrap_or_default(), |all, (word, count)| all.with(word, count));
        self.format.print(&json.into(), &text)?;
        match halt {
            Some(Halt::Budget) => tell_shortfall(crew),
            Some(_) => terminal::note("once that is mended, the same command goes on"),
            None if *waiting > 0 => terminal::note(format_args!(
                "the same command goes on with the rows that wait; `{command} pending` lists any approvals"
            )),
            None => {}
        }
        Ok(())
    }
}

fn trouble(ending: &Ending, rerun: Rerun) -> String {
    let why = ending.result.as_ref().err().map_or("", |failure| &failure.message);
    match (&ending.process, ending.outcome) {
        (Some(process), State::Suspended) => format!("{why} (process {process})"),
        (_, State::Failed) if ending.has_written && rerun == Rerun::RetryFailed => {
            format!("{why}; not run again, since it has made a write")
        }
        _ => why.into(),
    }
}
