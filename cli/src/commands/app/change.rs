//! The commands that move an application's head.

use std::path::Path;

use algal::Value;
use algal::report::document;
use algal_application::{Application, Changed, Series, Withdrawal};

use super::{ChangeFlags, Target, text};
use crate::exit::{Exit, Result};
use crate::report::spending;
use crate::terminal::{self, Format, count};

#[derive(clap::Args)]
pub(super) struct Start {
    #[command(flatten)]
    flags: ChangeFlags,
}

#[derive(clap::Args)]
pub(super) struct Step {
    #[command(flatten)]
    flags: ChangeFlags,
    /// Instead, forget the failures of this probe, procedure or policy, so that it runs again
    #[arg(long, value_name = "NAME")]
    retry: Option<String>,
}

#[derive(clap::Args)]
pub(super) struct Run {
    #[command(flatten)]
    flags: ChangeFlags,
    /// Stop after so many changes, and exit with 1 if work is left
    #[arg(long, value_name = "N", default_value = "1000", value_parser = clap::value_parser!(u64).range(1..))]
    max_steps: u64,
}

#[derive(clap::Args)]
pub(super) struct Observe {
    #[command(flatten)]
    flags: ChangeFlags,
    /// The probes to run [default: all]
    #[arg(value_name = "PROBE")]
    probes: Vec<String>,
    /// Instead, offer a fact as a hypothesis, such as 'runner("make")'
    #[arg(long, value_name = "FACT", conflicts_with_all = ["probes", "withdraw"])]
    hypothesis: Option<String>,
    /// Instead, withdraw the record of this probe or procedure, or the one with this digest
    #[arg(long, value_name = "RECORD", conflicts_with = "probes", requires = "reason")]
    withdraw: Option<String>,
    /// Why it is withdrawn
    #[arg(long, value_name = "TEXT", requires = "withdraw")]
    reason: Option<String>,
}

#[derive(clap::Args)]
pub(super) struct Activate {
    #[command(flatten)]
    flags: ChangeFlags,
    /// An alternative that was accepted too [default: the candidate]
    revision: Option<String>,
}

#[derive(clap::Args)]
pub(super) struct Rollback {
    #[command(flatten)]
    flags: ChangeFlags,
}

impl Start {
    pub(super) fn run(self, dir: Option<&Path>) -> Result {
        let (application, _live) = self.flags.live(dir)?;
        let changed = application.start(&self.flags.operation()?)?;
        text::tell_absent(&application, changed.moment.head)?;
        print(&application, &self.flags.target, &[changed])
    }
}

impl Step {
    pub(super) fn run(self, dir: Option<&Path>) -> Result {
        let ((application, live), operation) = (self.flags.live(dir)?, self.flags.operation()?);
        let changed = match &self.retry {
            Some(name) => Some(application.retry(&operation, name)?),
            None => application.step(&operation)?,
        };
        print(&application, &self.flags.target, changed.as_slice())?;
        Ok(Exit::answer(!spending::tell_shortfall(&live.options, "step again to go on")))
    }
}

impl Run {
    pub(super) fn run(self, dir: Option<&Path>) -> Result {
        let ((application, live), format) = (self.flags.live(dir)?, self.flags.target.format);
        let most = usize::try_from(self.max_steps).unwrap_or(usize::MAX);
        let series = application.run(&self.flags.operation()?, most, |changed| {
            // A closed pipe is no reason to leave the work half done.
            _ = (format == Format::Text).then(|| terminal::print_text(&text::moment(&changed.moment)));
        })?;
        conclude(&application, format, &series.changes)?;
        let account = application.account(application.find(None)?)?;
        let is_cut = series.changes.len() == most && application.has_work_due(account.head)?;
        if is_cut {
            terminal::note(format_args!(
                "stopped by --max-steps after {}, with work left",
                count(most, "change")
            ));
        }
        let is_short = spending::tell_shortfall(&live.options, "run again to go on");
        Ok(Exit::answer(!(tell_restless(&series) || is_short || is_cut) && account.troubles.is_empty()))
    }
}

impl Observe {
    pub(super) fn run(self, dir: Option<&Path>) -> Result {
        let ((application, _live), operation) = (self.flags.live(dir)?, self.flags.operation()?);
        let changed = match (&self.hypothesis, self.withdraw.as_deref().zip(self.reason.as_deref())) {
            (Some(literal), _) => application.suppose(&operation, &application.fact(literal)?)?,
            (_, Some((record, reason))) => application.withdraw(&operation, Withdrawal { record, reason })?,
            _ => {
                let series = application.observe(&operation, &self.probes)?;
                print(&application, &self.flags.target, &series.changes)?;
                return Ok(Exit::answer(!tell_restless(&series) && series.has_observed()));
            }
        };
        print(&application, &self.flags.target, &[changed])
    }
}

impl Activate {
    pub(super) fn run(self, dir: Option<&Path>) -> Result {
        let (application, _live) = self.flags.live(dir)?;
        let changed = application.activate(&self.flags.operation()?, self.revision.as_deref())?;
        print(&application, &self.flags.target, &[changed])
    }
}

impl Rollback {
    pub(super) fn run(self, dir: Option<&Path>) -> Result {
        let (application, _live) = self.flags.live(dir)?;
        let changed = application.roll_back(&self.flags.operation()?)?;
        print(&application, &self.flags.target, &[changed])
    }
}

pub(super) fn print(application: &Application, target: &Target, changes: &[Changed]) -> Result {
    if target.format == Format::Text {
        changes.iter().try_for_each(|changed| terminal::print_text(&text::moment(&changed.moment)))?;
    }
    conclude(application, target.format, changes)
}

/// Gives the head that the changes led to or, if there are none, the one that stands.
fn conclude(application: &Application, format: Format, changes: &[Changed]) -> Result {
    if changes.last().is_some_and(|changed| changed.is_repeat) {
        terminal::note("this was done before under the same key, and is not done again");
    }
    let head = changes.last().map_or_else(|| application.find(None), |last| Ok(last.moment.head))?;
    match format {
        Format::Json => terminal::print_json(
            &algal::value!({ "head": head, "changes": changes.iter().map(document).collect::<Value>() }),
        )?,
        Format::Text => {
            let idle = if changes.is_empty() { "nothing to do\n" } else { "" };
            terminal::print_text(&format!("{idle}head {head}"))?;
            text::tell_obstacles(application, &application.account(head)?)?;
        }
    }
    Ok(Exit::Success)
}

fn tell_restless(series: &Series) -> bool {
    let tell = |scope| {
        terminal::note(format_args!(
            "stopped, since the scope `{scope}` keeps moving, so that nothing seen in it is ever current"
        ))
    };
    series.restless.as_ref().inspect(|scope| tell(*scope)).is_some()
}
