//! Going through many processes, a page at a time. A damaged one hides no other.

use std::iter;

use algal_contract::{Result, Text};
use algal_process::{ProcessEvent, Question, Selection, Snapshot, Time};

use super::{Process, ProcessError, Processes};

const PAGE: u32 = 128;

impl Processes {
    /// The newest record of each that has not been abandoned, or of `all`, by name, from the first after `after`.
    pub fn list(
        &self,
        all: bool,
        after: &str,
    ) -> Result<impl Iterator<Item = Result<Snapshot, ProcessError>>> {
        let stored = self.stored()?;
        let selection = if all { Selection::All } else { Selection::Kept };
        self.each(selection, after, move |name| stored.head(name).map(|(_, head)| Some(head)))
    }

    /// Up to `most`, the latest to change first, each with its place in that order. Each has `text` in its own name or
    /// its program's, and has the `status`, if one is given. `after` is the place at which an earlier page ended.
    pub fn latest(
        &self,
        text: &str,
        status: Option<&str>,
        after: Option<(Time, &str)>,
        most: u32,
    ) -> Result<impl Iterator<Item = ((Time, Text), Result<Process>)>> {
        let stored = self.stored()?;
        Ok(stored.latest(text, status, after, most)?.into_iter().map(move |place| {
            let process = stored.head(&place.1).and_then(|(standing, head)| self.at(standing, head));
            (place, process)
        }))
    }

    /// Whether a process has ever had this name, which no other can then have.
    pub fn is_used(&self, name: &str) -> Result<bool> {
        self.stored()?.is_used(name)
    }

    /// Each that waits for a person, with its question, by name. Only as many are read as are taken.
    pub fn pending(&self) -> Result<impl Iterator<Item = Result<(Process, Question), ProcessError>>> {
        self.pending_after("")
    }

    /// The same, from the first after this name.
    pub fn pending_after(
        &self,
        after: &str,
    ) -> Result<impl Iterator<Item = Result<(Process, Question), ProcessError>>> {
        let stored = self.stored()?;
        self.each(Selection::Asking, after, move |name| {
            let (standing, head) = stored.head(name)?;
            let question = stored.question(&head.record)?;
            question.map(|question| self.at(standing, head).map(|process| (process, question))).transpose()
        })
    }

    /// Up to `most` of the events after the id `after`, of one process or of all, oldest first. Ids start at 1.
    pub fn events(&self, name: Option<&str>, after: i64, most: u32) -> Result<Vec<ProcessEvent>> {
        self.stored()?.events(name, after, most)
    }

    /// The id that the newest `count` events come after.
    pub fn before_last_events(&self, count: u32) -> Result<i64> {
        self.stored()?.before_last_events(count)
    }

    /// What `visit` makes of each, where it makes anything.
    fn each<T, F: FnMut(&str) -> Result<Option<T>>>(
        &self,
        selection: Selection,
        after: &str,
        mut visit: F,
    ) -> Result<impl Iterator<Item = Result<T, ProcessError>> + use<T, F>> {
        let stored = self.stored()?;
        let first = Ok(stored.names(selection, after, PAGE)?);
        let pages = iter::successors(Some(first), move |page: &Result<Vec<Text>>| {
            let last = page.as_ref().ok()?.get(PAGE as usize - 1)?;
            Some(stored.names(selection, last, PAGE))
        });
        let names = pages.flat_map(|page| {
            page.map_or_else(|error| vec![Err(error)], |it| it.into_iter().map(Ok).collect())
        });
        Ok(names.filter_map(move |name| match name {
            Ok(name) => visit(&name).map_err(ProcessError::of(&name)).transpose(),
            Err(error) => Some(Err(error.into())),
        }))
    }
}
