//! Writing the rows in their order, whatever the order in which they end.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;

use algal::{Result, Signature, files};

use super::sheet::Sheet;
use super::{Batch, Ending, State};
use crate::crew::Progress;
use crate::table::{Row, Table};

/// So many rows may wait in memory for an earlier one.
const MOST_WAITING: usize = 4096;

pub(super) struct Output<'a> {
    batch: &'a Batch<'a>,
    /// `None` for JSON lines.
    sheet: Option<Sheet>,
    file: File,
    /// An earlier output stays until this one holds all its rows. Until then, this is the draft and its target.
    draft: Option<(PathBuf, PathBuf)>,
    /// The rows on record that have not been written again yet.
    owed: u64,
    /// The rows that have been read and not written.
    queue: BTreeMap<u64, Place>,
    progress: Progress,
    waiting: u64,
}

#[derive(Default)]
struct Place {
    is_on_record: bool,
    /// What is written if the row does not end this time.
    line: Option<Line>,
    has_ended: bool,
}

struct Line {
    bytes: Vec<u8>,
    /// Its line in the input and its ending, if it has no result.
    trouble: Option<(u64, Ending)>,
}

impl<'a> Output<'a> {
    /// `noted` rows are on record.
    pub(super) fn create(
        batch: &'a Batch,
        table: &Table,
        signature: &Signature,
        noted: u64,
    ) -> Result<Output<'a>> {
        let sheet = Sheet::for_file(batch.out, &table.header, signature);
        let create = || {
            let target = files::resolve(batch.out)?;
            let name = format!(".{}.part", target.file_name().unwrap_or_default().to_string_lossy());
            let draft = (noted > 0).then(|| target.with_file_name(name));
            let mut file = File::create(draft.as_ref().unwrap_or(&target))?;
            draft.iter().try_for_each(|_| file.set_permissions(fs::metadata(&target)?.permissions()))?;
            sheet.iter().try_for_each(|sheet| file.write_all(&sheet.header()))?;
            Ok((file, draft.map(|draft| (draft, target))))
        };
        let (file, draft) = create().map_err(files::unwritable(batch.out))?;
        let progress = Progress { total: table.count, ..Progress::default() };
        Ok(Output { batch, sheet, file, draft, owed: noted, queue: BTreeMap::new(), progress, waiting: 0 })
    }

    pub(super) fn progress(&self) -> Progress {
        self.progress
    }

    pub(super) fn is_far_behind(&self) -> bool {
        self.queue.len() >= MOST_WAITING
    }

    /// Keeps a row's place. `earlier` is what is on record of it.
    pub(super) fn expect(&mut self, row: &Row, earlier: Option<&Ending>) {
        let line = earlier.filter(|it| it.has_failed()).map(|ending| self.line(row, ending));
        self.queue.insert(row.number, Place { is_on_record: earlier.is_some(), line, has_ended: false });
    }

    pub(super) fn put(&mut self, row: &Row, ending: &Ending, is_reused: bool) -> Result<()> {
        let line = Some(self.line(row, ending));
        let place = self.queue.entry(row.number).or_default();
        (place.line, place.has_ended) = (line, true);
        self.count(ending.outcome);
        self.progress.reused += u64::from(is_reused);
        self.write(false)
    }

    /// Writes all that has ended, and passes over the rows that have not.
    pub(super) fn stop_waiting(&mut self) -> Result<()> {
        self.write(true)
    }

    /// The last progress, and how many rows wait.
    pub(super) fn close(&mut self) -> Result<(Progress, u64)> {
        self.owed = 0;
        self.write(true).map(|()| (self.progress, self.waiting))
    }

    fn write(&mut self, passes_over: bool) -> Result<()> {
        let mut bytes = Vec::new();
        while let Some(first) = self.queue.first_entry().filter(|it| passes_over || it.get().has_ended) {
            let (number, Place { is_on_record, line, has_ended }) = first.remove_entry();
            self.owed = self.owed.saturating_sub(is_on_record.into());
            let Some(Line { bytes: own, trouble }) = line else { continue };
            bytes.extend(own);
            trouble.iter().for_each(|(line, ending)| (self.batch.on_trouble)(number, *line, ending));
            if !has_ended {
                self.count(State::Failed);
            }
        }
        let mut write = || -> io::Result<()> {
            self.file.write_all(&bytes)?;
            self.draft.take_if(|_| self.owed == 0).map_or(Ok(()), |(draft, target)| fs::rename(draft, target))
        };
        write().map_err(files::unwritable(self.batch.out))
    }

    fn count(&mut self, outcome: State) {
        self.progress.done += 1;
        self.progress.failed += u64::from(outcome != State::Complete);
        self.waiting += u64::from(matches!(outcome, State::Suspended | State::Uncertain));
    }

    fn line(&self, row: &Row, ending: &Ending) -> Line {
        let bytes = match &self.sheet {
            Some(sheet) => sheet.line(row, ending),
            None => {
                let members = algal::Value::from(ending.members().with("row", row.number));
                (members.canonical() + "\n").into_bytes()
            }
        };
        Line { bytes, trouble: ending.result.is_err().then(|| (row.line, ending.clone())) }
    }
}
