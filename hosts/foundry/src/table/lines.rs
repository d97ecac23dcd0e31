//! JSON lines: an object on each line.

use std::collections::BTreeMap;
use std::io::{BufRead, Read};
use std::iter;
use std::path::Path;

use algal::contract::json;
use algal::{Error, Map, Result, files};

use super::source::{MAX_COLUMNS, MAX_ROW_BYTES, Text, refuse, unreadable, utf8};
use super::{Cell, Row};

/// Whether a file is JSON lines, by its name or else by how it begins.
pub(super) fn are_in(path: &Path, text: Text) -> Result<bool> {
    let first = text
        .bytes()
        .find(|byte| !byte.as_ref().is_ok_and(u8::is_ascii_whitespace))
        .transpose()
        .map_err(unreadable)?;
    match path.extension().map(|it| it.to_string_lossy().to_lowercase()).as_deref() {
        Some("csv" | "tsv") => Ok(false),
        Some("xlsx" | "xls" | "ods" | "numbers") => {
            Err(refuse("this is a workbook; save its sheet as \"CSV UTF-8\"".into()))
        }
        Some("json" | "jsonl" | "ndjson") if first == Some(b'[') => Err(refuse(
            "this is a JSON list; put each object on a line of its own, as `jq -c '.[]'` does".into(),
        )),
        Some("jsonl" | "ndjson") => Ok(true),
        _ => Ok(first == Some(b'{')),
    }
}

/// Every key that some line has, in the order in which they first come.
pub(super) fn keys(text: Text) -> Result<Vec<String>> {
    let (mut places, mut fault) = (BTreeMap::new(), None);
    for found in objects(text) {
        match found? {
            (line, Err(error)) => {
                _ = fault.get_or_insert_with(|| files::about(format!("line {line}"))(error))
            }
            (_, Ok(object)) => object.iter_written().for_each(|(key, _)| {
                let next = places.len();
                places.entry(key.clone()).or_insert(next);
            }),
        }
        if places.len() > MAX_COLUMNS {
            return Err(refuse(format!("its lines have more than {MAX_COLUMNS} different keys")));
        }
    }
    let in_order: BTreeMap<usize, String> =
        places.into_iter().map(|(key, at)| (at, key.to_string())).collect();
    fault.filter(|_| in_order.is_empty()).map_or_else(|| Ok(in_order.into_values().collect()), Err)
}

pub(super) fn rows(text: Text, header: &[String]) -> impl Iterator<Item = Result<Row>> + use<> {
    let header = header.to_vec();
    objects(text).zip(1..).map(move |(found, number)| {
        let (line, object) = found?;
        let cell = |key: &String| object.as_ref().ok()?.get(key).cloned().map(Cell::Json);
        let cells = header.iter().map(|key| cell(key).unwrap_or(Cell::Absent)).collect();
        Ok(Row { number, line, cells, fault: object.err() })
    })
}

/// Each line that is not blank, with its number. The outer error is the file's.
fn objects(mut text: Text) -> impl Iterator<Item = Result<(u64, Result<Map>)>> {
    let (mut bytes, mut line, mut is_first) = (Vec::new(), 0, true);
    let mut read = move || loop {
        bytes.clear();
        line += 1;
        if text.by_ref().take(MAX_ROW_BYTES + 1).read_until(b'\n', &mut bytes).map_err(unreadable)? == 0 {
            return Ok(None);
        }
        if bytes.strip_suffix(b"\n").unwrap_or(&bytes).len() as u64 > MAX_ROW_BYTES {
            return Err(refuse(format!("line {line} is longer than {} MiB", MAX_ROW_BYTES >> 20)));
        }
        // Files that have been joined have a byte order mark each.
        let json = utf8(&bytes, line)?.trim_start_matches('\u{feff}').trim();
        if json == "{" && is_first {
            let advice = "put each object on a line of its own, as `jq -c .` does";
            return Err(refuse(format!("the object on line {line} takes several lines; {advice}")));
        }
        if !json.is_empty() {
            is_first = false;
            return Ok(Some((line, object(json))));
        }
    };
    iter::from_fn(move || read().transpose())
}

fn object(line: &str) -> Result<Map> {
    // To the parser every line is the first.
    let placed =
        |error: Error| Error::new(error.code, error.message.replace(" at line 1 column ", " at column "));
    // An id with more digits than a number holds is then text, and refused only where a number is needed.
    files::object(json::parse_keeping_digits(line).map_err(placed)?, "on each line")
}
