//! CSV and its kin: the separator, the header, and the rows below it.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::io::Read;
use std::iter;

use algal::Result;

use super::quotes::{self, Strays};
use super::source::{MAX_COLUMNS, MAX_ROW_BYTES, Source, Text, refuse, unreadable, utf8};
use super::{Cell, Row, Wanted, same_name};

const SEPARATORS: [u8; 4] = *b",;\t|";
/// No text holds it. Under a header of one name, a comma is part of the value.
const NO_SEPARATOR: u8 = 0x1f;
/// How many rows of titles and notes may stand above the header.
const MOST_TITLES: usize = 30;
/// More than the CSV reader takes beyond the end of a row.
const READ_AHEAD_BYTES: u64 = 64 << 10;

#[derive(Clone)]
pub(super) struct Dialect {
    separator: u8,
    /// False where quotes are only text, as in most files with tabs.
    has_quoting: bool,
    /// The lines whose quotes are wrong.
    misquoted: BTreeSet<u64>,
    /// The line on which the header begins.
    pub(super) header_line: u64,
    /// Whether blanks were put around cells to line them up.
    is_padded: bool,
}

struct Record {
    line: u64,
    cells: Vec<String>,
}

/// Of the cells of a record.
struct Counts {
    line: u64,
    /// How many of the columns that are asked for they name.
    named: usize,
    filled: usize,
    all: usize,
}

impl Dialect {
    /// It also gives the header.
    pub(super) fn find(source: &Source, wanted: &[Wanted]) -> Result<(Dialect, Vec<String>)> {
        Dialect::under(source, header(source, wanted, MOST_TITLES)?)
    }

    /// For a file whose first row is data. It also gives an empty name for each column.
    pub(super) fn headless(source: &Source) -> Result<(Dialect, Vec<String>)> {
        let (dialect, first) = Dialect::under(source, header(source, &[], 0)?)?;
        Ok((Dialect { header_line: 0, ..dialect }, vec![String::new(); first.len()]))
    }

    fn under(source: &Source, (separator, header): (u8, Record)) -> Result<(Dialect, Vec<String>)> {
        let Record { line, cells } = header;
        if cells.len() > MAX_COLUMNS {
            return Err(refuse(format!("line {line} has more than {MAX_COLUMNS} columns")));
        }
        let separator = if cells.len() == 1 { NO_SEPARATOR } else { separator };
        let Strays { lines, runaway } = quotes::strays(source.text()?, separator)?;
        let may_be_bare = matches!(separator, b'\t' | NO_SEPARATOR);
        if let Some(line) = runaway.filter(|_| !may_be_bare) {
            return Err(refuse(format!(
                "a double quote on line {line} is never closed at the end of a cell"
            )));
        }
        let has_quoting = !may_be_bare || (runaway.is_none() && lines.is_empty());
        let is_padded = cells.len() > 1 && cells[1..].iter().all(|name| name.starts_with(' '));
        let misquoted = if has_quoting { lines } else { BTreeSet::new() };
        let dialect = Dialect { separator, has_quoting, misquoted, header_line: line, is_padded };
        Ok((dialect, cells.iter().map(|name| unpadded(name)).collect()))
    }

    pub(super) fn has_semicolons(&self) -> bool {
        self.separator == b';'
    }

    pub(super) fn rows(&self, text: Text, header: Vec<String>) -> impl Iterator<Item = Result<Row>> + use<> {
        let (Dialect { separator, has_quoting, misquoted, header_line, is_padded }, width) =
            (self.clone(), header.len());
        // Files that have been joined hold their header again.
        let is_data = move |Record { line, cells }: &Record| {
            *line > header_line
                && !(width > 1 && cells.iter().map(|it| it.trim_start_matches('\u{feff}').trim()).eq(&header))
        };
        let data = records(text, separator, has_quoting)
            .filter(move |record| record.as_ref().map_or(true, &is_data));
        data.zip(1..).map(move |(record, number)| {
            let Record { line, mut cells } = record?;
            let found = cells.iter().rposition(|cell| !cell.trim().is_empty()).map_or(0, |last| last + 1);
            let last_line = line + cells.iter().map(|cell| cell.matches('\n').count() as u64).sum::<u64>();
            let fault = match misquoted.range(line..=last_line).next() {
                Some(_) => Some("a cell goes on after its closing quote; put all of it in double quotes, and double those inside".into()),
                None => (found > width).then(|| {
                    let or_more = if found > MAX_COLUMNS { " or more" } else { "" };
                    format!("it has {found} cells{or_more}, and the header {width}; put a cell that holds the separator in double quotes")
                }),
            };
            cells.truncate(width);
            let cell = |text: String| Cell::Text(if is_padded { unpadded(&text) } else { text });
            Ok(Row { number, line, cells: cells.into_iter().map(cell).collect(), fault: fault.map(refuse) })
        })
    }
}

/// The first row that names the most columns that are asked for, and its separator.
fn header(source: &Source, wanted: &[Wanted], most_titles: usize) -> Result<(u8, Record)> {
    let (mut candidates, mut fault) = (Vec::new(), None);
    for separator in SEPARATORS {
        // Only their counts are kept, since each may take megabytes.
        let counts = |Record { line, cells }| {
            let named = wanted.iter().filter(|it| cells.iter().any(|cell| same_name(cell, &it.name))).count();
            Counts {
                line,
                named,
                filled: cells.iter().filter(|it| !it.trim().is_empty()).count(),
                all: cells.len(),
            }
        };
        let top = records(source.text()?, separator, true).take(2 * MOST_TITLES);
        let top: Vec<Counts> = top
            .map_while(|record| record.map(counts).map_err(|error| _ = fault.get_or_insert(error)).ok())
            .collect();
        for (at, Counts { line, named, filled, all }) in top.iter().enumerate().take(most_titles + 1) {
            // A title may be a column's name, but stands alone. A sentence may begin with one, but has no table below.
            let below = &top[at + 1..];
            let heads_table = *filled > 1 && 2 * below.iter().filter(|it| it.all > 1).count() > below.len();
            candidates.push(((Reverse(*named), !heads_table, *line, Reverse(*all)), separator, at));
        }
    }
    let empty = || refuse("it is empty, and needs a header".into());
    match (candidates.into_iter().min_by_key(|(rank, ..)| *rank), fault) {
        (Some(((Reverse(named), ..), separator, at)), fault) if named > 0 || fault.is_none() => {
            Ok((separator, records(source.text()?, separator, true).nth(at).ok_or_else(empty)??))
        }
        (_, fault) => Err(fault.unwrap_or_else(empty)),
    }
}

/// After a blank, the reader takes a quote for text.
fn unpadded(cell: &str) -> String {
    let inner =
        cell.trim().strip_prefix('"').and_then(|it| it.strip_suffix('"')).filter(|_| cell.starts_with(' '));
    inner.map_or_else(|| cell.trim().into(), |inner| inner.replace("\"\"", "\""))
}

/// Those that are not empty. An error is the last.
fn records(text: Text, separator: u8, has_quoting: bool) -> impl Iterator<Item = Result<Record>> {
    let mut builder = csv::ReaderBuilder::new();
    let builder = builder.delimiter(separator).quoting(has_quoting).has_headers(false).flexible(true);
    let mut reader = builder.from_reader(text.chain(&b"\n"[..]).take(0));
    let (mut record, mut has_ended) = (csv::ByteRecord::new(), false);
    let mut read = move || -> Result<Option<Record>> {
        reader.get_mut().set_limit(MAX_ROW_BYTES + READ_AHEAD_BYTES);
        let is_there = reader.read_byte_record(&mut record).map_err(unreadable)?;
        // The record's own position is that of the empty lines before it.
        let breaks = record.as_slice().iter().filter(|byte| **byte == b'\n').count() as u64;
        let is_cut = reader.get_ref().limit() == 0;
        let line = reader.position().line().saturating_sub(breaks + u64::from(!is_cut)).max(1);
        if is_cut || (record.as_slice().len() + record.len()) as u64 > MAX_ROW_BYTES + 1 {
            let most = MAX_ROW_BYTES >> 20;
            return Err(refuse(format!(
                "the row on line {line} is longer than {most} MiB, or has a double quote that is never closed"
            )));
        }
        // All past the limit are one cell, which is enough to show that there are too many.
        let excess = record.range(MAX_COLUMNS).map(|first| &record.as_slice()[first.start..]);
        let cells =
            record.iter().take(MAX_COLUMNS).chain(excess).map(|bytes| utf8(bytes, line).map(String::from));
        is_there.then(|| Ok(Record { line, cells: cells.collect::<Result<_>>()? })).transpose()
    };
    let all = iter::from_fn(move || {
        let next = if has_ended { None } else { read().transpose() };
        has_ended = !matches!(next, Some(Ok(_)));
        next
    });
    all.filter(|record| !record.as_ref().is_ok_and(|it| it.cells.iter().all(|cell| cell.trim().is_empty())))
}
