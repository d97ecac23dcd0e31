//! Rows and their results as a table, in which a spreadsheet takes no text for a formula.

use std::path::Path;

use algal::contract::json;
use algal::{Signature, Value};

use super::Ending;
use crate::table::{Cell, Row, same_name};

const LAST_COLUMNS: [&str; 3] = ["outcome", "failure", "receipt"];

pub(super) struct Sheet {
    separator: &'static str,
    header: Vec<String>,
    inputs: usize,
    /// The fields of the result. With none, it takes one column.
    fields: Vec<String>,
}

impl Sheet {
    /// `None` unless the file's name says that it is a table.
    pub(super) fn for_file(path: &Path, inputs: &[String], signature: &Signature) -> Option<Sheet> {
        let separator = match path.extension()?.to_str()?.to_lowercase().as_str() {
            "csv" => ",",
            "tsv" => "\t",
            _ => return None,
        };
        let fields = match &signature.outputs[..] {
            [] | [_] => signature.result_fields.clone(),
            several => several.iter().map(|output| output.name.clone()).collect(),
        };
        let results = if fields.is_empty() { vec!["result".into()] } else { fields.clone() };
        let mut header = inputs.to_vec();
        let added = results
            .into_iter()
            .map(|name| ("result", name))
            .chain(LAST_COLUMNS.map(|name| ("run", name.into())));
        for (prefix, mut name) in added {
            while header.iter().any(|taken| same_name(taken, &name)) {
                name = format!("{prefix}.{name}");
            }
            header.push(name);
        }
        Some(Sheet { separator, header, inputs: inputs.len(), fields })
    }

    pub(super) fn header(&self) -> Vec<u8> {
        self.record(self.header.iter().map(|name| inert(name)))
    }

    pub(super) fn line(&self, row: &Row, ending: &Ending) -> Vec<u8> {
        let input = |at| match row.cells.get(at) {
            // A table does not say whether `-5` is text, and it is harmless.
            Some(Cell::Text(text)) if is_number(text) => text.clone(),
            Some(Cell::Text(text)) if text.starts_with('-') && is_number(&text.replace(',', ".")) => {
                quoted(text)
            }
            Some(Cell::Text(text)) => inert(text),
            Some(Cell::Json(value)) => shown(Some(value)),
            Some(Cell::Absent) | None => String::new(),
        };
        let result = ending.result.as_ref().ok();
        let whole = self.fields.is_empty().then(|| shown(result));
        let fields = self.fields.iter().map(|name| shown(result.and_then(|it| it.get(name))));
        let failure = ending.result.as_ref().err().map(|failure| inert(&failure.message));
        let last = [Some(ending.outcome.as_str().into()), failure, ending.receipt.map(|it| it.to_string())];
        self.record(
            (0..self.inputs).map(input).chain(whole).chain(fields).chain(last.map(Option::unwrap_or_default)),
        )
    }

    fn record(&self, cells: impl Iterator<Item = String>) -> Vec<u8> {
        (cells.collect::<Vec<_>>().join(self.separator) + "\n").into_bytes()
    }
}

fn shown(value: Option<&Value>) -> String {
    match value {
        None | Some(Value::Null) => String::new(),
        Some(Value::Text(text)) => inert(text),
        Some(list @ (Value::List(_) | Value::Map(_))) => quoted(&list.canonical()),
        Some(other) => other.canonical(),
    }
}

/// In quotes, which mark `007` as text and hold a cell together where a spreadsheet splits at semicolons.
fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "\"\""))
}

/// The same with an apostrophe in front, if a spreadsheet would take it for a formula.
fn inert(text: &str) -> String {
    let is_formula = text.starts_with(['\t', '\r'])
        || text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if is_formula { quoted(&format!("'{text}")) } else { quoted(text) }
}

/// Whether a spreadsheet would show it as the same number.
fn is_number(text: &str) -> bool {
    let digits = text.strip_prefix('-').unwrap_or(text);
    let is_plain = digits.len() <= 15 && digits.bytes().all(|it| it.is_ascii_digit() || it == b'.');
    is_plain && json::parse(text).is_ok()
}
