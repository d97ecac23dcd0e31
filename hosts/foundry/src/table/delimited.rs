//! CSV and its kin: the separator, the header, and the rows below it.

use std::cmp::Reverse;
use std::io::{self, Read};
use std::iter;

use algal::Result;

use super::source::{MAX_ROW_BYTES, Text, refuse, unreadable, utf8};
use super::{Cell, Row, Wanted, same_name};

const SEPARATORS: [u8; 4] = *b",;\t|";
/// No text holds it. Under a header of one name, a comma is part of the value.
const NO_SEPARATOR: u8 = 0x1f;
/// How many rows of titles and notes may stand above the header.
const MOST_TITLES: usize = 30;
/// The reader takes a quote that is never closed to hold the rest of the file. It then swallows this line too.
const LAST_LINE: &str = "\n\u{4}end\n";

#[derive(Clone, Copy)]
pub(super) struct Dialect {
    separator: u8,
    /// The line on which the header begins.
    header_line: u64,
    /// Whether blanks were put around cells to line them up.
    is_padded: bool,
}

struct Record {
    line: u64,
    cells: Vec<String>,
}

impl Dialect {
    /// The header is the first row that names the most columns that are asked for.
    pub(super) fn find(text: impl Fn() -> Result<Text>, wanted: &[Wanted]) -> Result<(Dialect, Vec<String>)> {
        let (mut candidates, mut fault) = (Vec::new(), None);
        for separator in SEPARATORS {
            for record in records(text()?, separator).take(MOST_TITLES + 1) {
                let Ok(record) = record.map_err(|error| _ = fault.get_or_insert(error)) else { break };
                candidates.push((separator, record));
            }
        }
        let named = |record: &Record| {
            wanted.iter().filter(|it| record.cells.iter().any(|cell| same_name(cell, &it.name))).count()
        };
        // A title may be a column's name, but stands alone.
        let is_alone =
            |record: &Record| record.cells.iter().filter(|cell| !cell.trim().is_empty()).count() < 2;
        let best = candidates
            .into_iter()
            .min_by_key(|(_, it)| (Reverse(named(it)), is_alone(it), it.line, Reverse(it.cells.len())));
        let (separator, Record { line, cells }) = match (best, fault) {
            (Some(best), fault) if named(&best.1) > 0 || fault.is_none() => best,
            (_, fault) => {
                return Err(fault.unwrap_or_else(|| refuse("it is empty, and needs a header".into())));
            }
        };
        let separator = if cells.len() == 1 { NO_SEPARATOR } else { separator };
        let is_padded = cells.len() > 1 && cells[1..].iter().all(|name| name.starts_with(' '));
        let header = cells.iter().map(|name| unpadded(name)).collect();
        Ok((Dialect { separator, header_line: line, is_padded }, header))
    }

    pub(super) fn has_semicolons(&self) -> bool {
        self.separator == b';'
    }

    pub(super) fn rows(&self, text: Text, header: Vec<String>) -> impl Iterator<Item = Result<Row>> + use<> {
        let (Dialect { separator, header_line, is_padded }, width) = (*self, header.len());
        // Files that have been joined hold their header again.
        let is_data = move |Record { line, cells }: &Record| {
            *line > header_line && !(width > 1 && cells.iter().map(|it| it.trim()).eq(&header))
        };
        let data = records(text, separator)
            .filter(move |record| record.as_ref().is_ok_and(&is_data) || record.is_err());
        data.zip(1..).map(move |(record, number)| {
            let Record { line, mut cells } = record?;
            let found = cells.iter().rposition(|cell| !cell.trim().is_empty()).map_or(0, |last| last + 1);
            let fault = (found > width).then(|| {
                refuse(format!("it has {found} cells, and the header {width}; put a cell that holds the separator in double quotes"))
            });
            cells.truncate(width);
            let cell = |text: String| Cell::Text(if is_padded { unpadded(&text) } else { text });
            Ok(Row { number, line, cells: cells.into_iter().map(cell).collect(), fault })
        })
    }
}

/// After a blank, the reader takes a quote for text.
fn unpadded(cell: &str) -> String {
    let inner =
        cell.trim().strip_prefix('"').and_then(|it| it.strip_suffix('"')).filter(|_| cell.starts_with(' '));
    inner.map_or_else(|| cell.trim().into(), |inner| inner.replace("\"\"", "\""))
}

/// Those that are not empty. An error is the last.
fn records(text: Text, separator: u8) -> impl Iterator<Item = Result<Record>> {
    let source = text.chain(io::Cursor::new(LAST_LINE)).take(0);
    let mut reader =
        csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(source);
    let (mut record, mut has_ended) = (csv::ByteRecord::new(), false);
    let mut read = move || -> Result<Option<Record>> {
        reader.get_mut().set_limit(MAX_ROW_BYTES);
        let is_there = reader.read_byte_record(&mut record).map_err(unreadable)?;
        // The record's own position is that of the empty lines before it.
        let breaks = record.as_slice().iter().filter(|byte| **byte == b'\n').count() as u64;
        let is_open = record.as_slice().ends_with(LAST_LINE.as_bytes());
        let line = reader.position().line().saturating_sub(breaks + u64::from(!is_open)).max(1);
        if is_there && record.as_slice() == LAST_LINE.trim().as_bytes() {
            return Ok(None);
        }
        if !is_there || is_open {
            return Err(refuse(format!("a double quote on line {line} is never closed")));
        }
        if reader.get_ref().limit() == 0 {
            return Err(refuse(format!(
                "the row on line {line} is longer than {} MiB, or has a double quote that is never closed",
                MAX_ROW_BYTES >> 20
            )));
        }
        let cell = |bytes| utf8(bytes, line).map(String::from);
        Ok(Some(Record { line, cells: record.iter().map(cell).collect::<Result<_>>()? }))
    };
    let all = iter::from_fn(move || {
        let next = if has_ended { None } else { read().transpose() };
        has_ended = !matches!(next, Some(Ok(_)));
        next
    });
    all.filter(|record| !record.as_ref().is_ok_and(|it| it.cells.iter().all(|cell| cell.trim().is_empty())))
}
