//! `algal.source-map.v1`: where each cell of a manifest came from.

use algal_contract::names::{cut_to_units, utf16_len};
use algal_contract::{Digest, Text, Value, value};
use text_size::TextRange;

use crate::db::{Db, File};
use crate::hir::{self, ExprKind, Module, Spans};
use crate::line_index::{LineIndex, Span};
use crate::lower::{self, Cell, Place, Role};

/// The version of the reference compiler whose manifests this one writes.
pub const COMPILER_VERSION: &str = "1.6.0";
/// The name of the source language in source maps.
pub const PROFILE: &str = "algal.source.profile.v1";

const TITLE_UNITS: usize = 96;
const SUMMARY_UNITS: usize = 160;

/// The cells of one file's manifest, with their places in its text.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SourceMap {
    /// The digest of the text, less a byte order mark.
    pub source_digest: Digest,
    /// The digest of the manifest.
    pub manifest_digest: Digest,
    /// Every cell, in manifest order.
    pub cells: Vec<MappedCell>,
}

/// Where one cell came from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MappedCell {
    /// The cell's id.
    pub id: Text,
    /// What it does for the construct that it belongs to, such as `call-argument`.
    pub role: &'static str,
    /// Whether it does the work of something that the author wrote, and does not just serve a cell that does.
    pub is_written: bool,
    /// Its bytes in the text.
    pub range: TextRange,
    /// The same, in lines and UTF-16 units.
    pub span: Span,
    /// The binding's name or `return`, then the arms and the operand on the way to the cell.
    pub title: String,
    /// The role or, for a pure expression, its kind.
    pub operation: &'static str,
    /// Its source on one line, cut short.
    pub summary: String,
}

impl SourceMap {
    pub fn new(db: &dyn Db, file: File, manifest_digest: Digest) -> SourceMap {
        let mapper = Mapper::new(db, file);
        let cells = lower::lower(db, file).plan.cells.iter().map(|cell| mapper.cell(cell)).collect();
        SourceMap { source_digest: Digest::of_bytes(file.text(db).as_bytes()), manifest_digest, cells }
    }

    /// The document.
    pub fn to_value(&self) -> Value {
        let cell = |cell: &MappedCell| value!({ "cellId": &cell.id, "role": cell.role, "span": cell.span.to_value(), "annotation": cell.annotation() });
        value!({
            "contract": "algal.source-map.v1",
            "sourceDigest": self.source_digest,
            "manifestDigest": self.manifest_digest,
            "compilerVersion": COMPILER_VERSION,
            "profile": PROFILE,
            "cells": self.cells.iter().map(cell).collect::<Value>(),
        })
    }
}

impl MappedCell {
    /// Its `annotation` in a source map.
    pub fn annotation(&self) -> Value {
        value!({ "title": &self.title, "operation": self.operation, "summary": &self.summary, "details": [] })
    }
}

/// Finds the cells of one file in its text.
pub struct Mapper<'db> {
    text: &'db str,
    lines: LineIndex<'db>,
    module: &'db Module,
    spans: &'db Spans,
}

impl<'db> Mapper<'db> {
    pub fn new(db: &'db dyn Db, file: File) -> Mapper<'db> {
        let text = file.text(db);
        Mapper {
            text,
            lines: LineIndex::new(text),
            module: hir::module(db, file),
            spans: hir::spans(db, file),
        }
    }

    pub fn cell(&self, cell: &Cell) -> MappedCell {
        let (range, operation) = match (cell.mark.place, cell.mark.role) {
            (Place::Expr(expr), Role::Expression) => {
                (self.spans.mapped(expr), operation(&self.module[expr].kind))
            }
            (Place::Expr(expr), role) => (self.spans.mapped(expr), role.as_str()),
            (Place::Other(loc), role) => (self.spans[loc], role.as_str()),
        };
        let words: Vec<&str> =
            self.text[self.spans[cell.mark.place.loc(self.module)]].split_whitespace().collect();
        MappedCell {
            id: cell.id.clone(),
            role: cell.mark.role.as_str(),
            is_written: cell.mark.role.is_written() && cell.mark.offer.is_none(),
            range,
            span: self.lines.span(range),
            title: clip(&cell.mark.title, TITLE_UNITS),
            operation,
            summary: clip(&words.join(" "), SUMMARY_UNITS),
        }
    }
}

fn operation(kind: &ExprKind) -> &'static str {
    match kind {
        ExprKind::Literal(_) => "literal",
        ExprKind::Name(_) => "name",
        ExprKind::List(_) => "list",
        ExprKind::Record(_) => "record",
        ExprKind::Not(_) | ExprKind::Negate(_) => "unary",
        ExprKind::Binary { .. } => "binary",
        ExprKind::Field { .. } => "field",
        ExprKind::Probability { .. } => "probability",
        ExprKind::If { .. } => "if",
        ExprKind::Match { .. } => "match",
        ExprKind::Transform(_) => "transform",
        ExprKind::Interpolation(_) => "interpolation",
        ExprKind::Index { .. } => "index",
        ExprKind::Function { .. } | ExprKind::Apply { .. } => "function",
        ExprKind::Assert { .. } => "assert",
        ExprKind::Block(_) => "block",
        ExprKind::Missing | ExprKind::Effect(_) => "expression",
    }
}

/// `text` in at most `most` UTF-16 units, ending in `…` if it was cut.
pub fn clip(text: &str, most: usize) -> String {
    if utf16_len(text) <= most {
        return text.to_owned();
    }
    format!("{}…", cut_to_units(text, most.saturating_sub(1)))
}
