//! `algal run`, and the ending that `resume` and `call` share with it.

use std::io::{self, IsTerminal};

use algal::report::Summary;
use algal::store::Database;
use algal::{Preview, Run};
use algal_contract::receipt::{Effect, Outcome};
use algal_contract::{Digest, Error};

use crate::arguments::ArgumentFlags;
use crate::exit::{Exit, Result};
use crate::host::{ExecutorFlags, HostFlags, Live};
use crate::program::ProgramArgs;
use crate::report;
use crate::report::columns::paragraphs;
use crate::terminal::{self, Format, mask_line};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    program: ProgramArgs,
    #[command(flatten)]
    arguments: ArgumentFlags,
    #[command(flatten)]
    executors: ExecutorFlags,
    #[command(flatten)]
    ending: Ending,
    #[command(flatten)]
    host: HostFlags,
}

impl Args {
    pub(crate) fn run(self, store: Database) -> Result {
        let program = match self.executors.is_rehearsal() {
            true => self.program.load_for_rehearsal()?,
            false => self.program.load_for_running()?,
        };
        let args = self.arguments.read(&program, &store)?;
        let live = self.host.interactive(&self.executors, &store)?.suspendable();
        if self.executors.show_requests && !live.host.has_model_for(&program)? {
            return preview(&live.host.preview(&program, args)?);
        }
        self.ending.prepare(&live)?;
        self.ending.finish(&live.host.run(&program, args, &live.options)?, &live)
    }
}

fn preview(Preview { requests, run, .. }: &Preview) -> Result {
    if !requests.is_empty() {
        terminal::print_text(&paragraphs(requests.iter().map(report::request::unsent)))?;
    } else if let Some(path) = run.receipt().waiting_at() {
        let place = run.program().place(path).unwrap_or_else(|| format!("cell `{path}`"));
        terminal::note(mask_line(&format!(
            "no request is ready: a tool or a person comes first, at {place}"
        )));
    } else {
        terminal::note(format_args!("the run asks no model; {}", report::receipt::summary(run.receipt())));
    }
    Ok(Exit::answer(run.outcome() != Outcome::Failed))
}

// What becomes of a new receipt.
#[derive(clap::Args)]
pub(super) struct Ending {
    /// json prints the receipt, text the result
    #[arg(long, default_value = "json")]
    format: Format,
    /// Keep the program and the receipt in the store
    #[arg(long)]
    write: bool,
}

impl Ending {
    pub(super) fn prepare(&self, live: &Live) -> algal_contract::Result<()> {
        if self.write { live.host.check_can_keep() } else { Ok(()) }
    }

    pub(super) fn finish(&self, run: &Run, live: &Live) -> Result {
        let receipt = run.receipt();
        let is_cut_short = live.interrupted(run) || receipt.is_out_of_allowance();
        // Text is no receipt, and without one all that was done would be done again.
        let is_needed =
            is_cut_short && self.format == Format::Text && receipt.effects.iter().any(|it| it.result.is_ok());
        let address = (self.write || is_needed).then(|| keep(run, live));
        if let Some(Ok(address)) = address {
            terminal::note(format_args!(
                "stored manifest {}\nstored receipt {address}",
                receipt.manifest_digest
            ));
        }
        let (is_stored, is_lost) = (matches!(address, Some(Ok(_))), matches!(address, Some(Err(_))));
        let printed = self.print(run, live);
        let is_unrecorded = printed.is_err() && !is_stored && !receipt.effects.is_empty();
        if is_unrecorded || (is_lost && self.format == Format::Text) {
            report::aftermath::rescue(receipt);
        }
        printed?;
        tell(run, live, self.format);
        if live.interrupted(run) {
            return Ok(Exit::Interrupted);
        }
        Ok(Exit::answer(run.outcome() == Outcome::Complete && !is_lost))
    }

    fn print(&self, run: &Run, live: &Live) -> Result<()> {
        match self.format {
            Format::Json => {
                terminal::print_receipt(run.receipt())?;
                sign_off(run, live);
            }
            Format::Text if run.outcome() == Outcome::Complete => {
                match report::receipt::result(run) {
                    Some(result) => terminal::print_value(&result)?,
                    None => terminal::warn("the run produced no result"),
                }
                terminal::note(tally(run, live));
            }
            Format::Text => terminal::print_text(&report::receipt::summary(run.receipt()))?,
        }
        Ok(())
    }
}

/// The receipt's address. The effects have happened by now, so a failure is only reported, and the caller prints the
/// receipt.
pub(super) fn keep(run: &Run, live: &Live) -> algal_contract::Result<Digest> {
    let report = |error: &Error| {
        terminal::note(mask_line(&format!("error: the run was made, but not stored: {}", error.message)));
    };
    live.host.keep(run).inspect_err(report)
}

/// Ends with one line for someone at a terminal, whose standard output went elsewhere or was JSON.
pub(super) fn sign_off(run: &Run, live: &Live) {
    if io::stderr().is_terminal() {
        terminal::note(tally(run, live));
    }
}

pub(super) fn tell(run: &Run, live: &Live, format: Format) {
    report::aftermath::tell(run, live.host.options().overrides.responses.as_deref(), format);
    report::spending::tell(run.spent());
    if run.receipt().is_out_of_allowance() {
        report::spending::tell_shortfall(&live.options, "`algal resume` goes on from the run's receipt");
    } else if run.receipt().effects.last().is_some_and(Effect::is_cut_off) {
        terminal::note(
            "interrupted while the executor had a request, so it may have acted. Check that; \
             `algal resume --resend` sends the request again, and goes on from the run's receipt",
        );
    } else if live.interrupted(run) {
        terminal::note("interrupted; `algal resume` goes on from the run's receipt");
    }
}

fn tally(run: &Run, live: &Live) -> String {
    let spent = live.progress.spent().filter(|_| io::stderr().is_terminal());
    spent.iter().fold(Summary::of(run.receipt()).to_string(), |line, spent| line + "; " + spent)
}
