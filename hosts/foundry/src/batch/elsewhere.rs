//! A row as a process that someone else keeps, and may in time forget.

use std::time::Duration;

use algal::process::Time;
use algal::{Arguments, Error, ErrorCode, Receipt, Result, Run, Spending};

use super::history::History;
use super::{Ending, State};

/// Runs the processes of a batch. Each method returns when the process has ended, or needs someone.
pub trait Elsewhere: Sync {
    /// `None` if there is no such process.
    fn follow(&self, name: &str) -> Result<Option<Remote>>;

    /// Starts one.
    fn start(&self, name: &str, arguments: &Arguments) -> Result<Remote>;

    /// Tells it from any other that could be given the same batch.
    fn identity(&self) -> &str;

    /// The least time for which one that has ended can still be followed.
    fn memory(&self) -> Duration;

    /// What the processes that it has started have spent.
    fn spent(&self) -> Spending;

    /// What a person types to look at one, and to answer it.
    fn command(&self) -> &'static str;
}

/// Where such a process stands.
pub enum Remote {
    /// At the end of this run, or at its wait.
    Ran(Box<Run>),
    /// At a call that must be settled.
    Uncertain,
    /// Someone has stopped it for good.
    Abandoned,
}

/// `writes` tells whether a run has written or, given none, whether one could. Each retry of a failure is a process of its own.
pub(super) fn attempt(
    elsewhere: &dyn Elsewhere,
    history: &History,
    name: &str,
    arguments: &Arguments,
    earlier: Option<&Ending>,
    writes: &dyn Fn(Option<&Receipt>) -> bool,
) -> Result<(Ending, Option<Receipt>)> {
    let number = |it: &Ending| {
        Some(it.process.as_ref()?.rsplit('-').next()?.parse::<u64>().ok()? + u64::from(it.has_failed()))
    };
    let name = format!("{name}-{}", earlier.and_then(number).unwrap_or(1));
    let unknown = |outcome, message: String| {
        let ending = Ending::refused(Error::new(ErrorCode::EffectFailed, message));
        Ok((Ending { outcome, process: Some(name.clone()), has_written: writes(None), ..ending }, None))
    };
    let may_have_run = || -> Result<bool> {
        let has_run = earlier.is_some_and(|it| it.process.as_ref() == Some(&name));
        Ok(has_run || history.first_sent(&name)?.after(elsewhere.memory()) <= Time::now())
    };
    let remote = match elsewhere.follow(&name)? {
        Some(remote) => remote,
        None if writes(None) && may_have_run()? => {
            let message = format!(
                "the process `{name}` may have run, and is no longer on record; it is not started again"
            );
            return unknown(State::Uncertain, message);
        }
        None => elsewhere.start(&name, arguments)?,
    };
    match remote {
        Remote::Ran(run) => {
            let ending =
                Ending { process: Some(name), has_written: writes(Some(run.receipt())), ..Ending::of(&run) };
            Ok((ending, Some(run.into_receipt())))
        }
        Remote::Uncertain => unknown(
            State::Uncertain,
            format!(
                "a call may or may not have been made; `{} inspect {name}` shows how to go on",
                elsewhere.command()
            ),
        ),
        Remote::Abandoned => unknown(State::Failed, format!("the process `{name}` was abandoned")),
    }
}
