//! How to speak of a durable process.

mod advice;
mod events;
mod state;
mod uncertainty;

use algal::process::ProcessError;
use algal::{Map, Run};
use algal_contract::Error;

pub(crate) use self::advice::{answers, folder_of, in_store, question_value};
pub(crate) use self::events::{event_line, settlement_line};
pub(crate) use self::state::{ask, describe, failure, print, print_with_acts, reason_to_retry};
pub(crate) use self::uncertainty::uncertainty;
use crate::report::aftermath;
use crate::terminal;

/// The cause, once a person has been told where the process stands and given any receipt that would be lost.
pub(crate) fn stopped(ProcessError { error, process, unstored, .. }: ProcessError) -> Error {
    process.and_then(|process| describe(&process).ok()).iter().for_each(|text| terminal::eprint_styled(text));
    unstored.iter().for_each(|receipt| aftermath::rescue(receipt));
    error
}

/// A snapshot, with the outputs of the run that completed it, and any failures that it handled.
pub(crate) fn with_outputs(snapshot: &Map, run: &Run) -> Map {
    let json = snapshot.with("outputs", Map::from_iter(run.interface_outputs()));
    aftermath::handled(run.receipt()).into_iter().fold(json, |json, list| json.with("handled", list))
}

/// Up to `most` of the sound ones, and whether all were. One that is damaged is reported, and hides no other.
pub(crate) fn sound<T>(found: impl Iterator<Item = Result<T, ProcessError>>, most: usize) -> (Vec<T>, bool) {
    let mut is_whole = true;
    let kept = found.filter_map(|found| found.map_err(pass_over).inspect_err(|()| is_whole = false).ok());
    (kept.take(most).collect(), is_whole)
}

pub(crate) fn pass_over(error: ProcessError) {
    let name = error.name.clone();
    terminal::warn(format_args!("passed over `{name}`: {}", stopped(error)));
}
