//! Refused source as the reference implementation reports it: `algal.source-error.v1`.

use std::ops::Not;

use algal_compiler::{Code, Diagnostic, ImportSite, Span};
use algal_contract::{Digest, ErrorCode, Value};
use serde::Serialize;

use super::excerpt::excerpt;
use super::finding::Finding;
use crate::findings::Findings;

const MAX_TEXT_BYTES: usize = 512;
const MAX_IMPORTS: usize = 8;

/// The last line of a command's standard error: the first error in the reference's form, and every diagnostic.
#[derive(Clone, Debug, Serialize)]
pub struct Refusal {
    error: &'static str,
    #[serde(flatten)]
    first: Option<First>,
    diagnostics: Vec<Finding>,
}

#[derive(Clone, Debug, Serialize)]
struct First {
    message: String,
    diagnostic: SourceError,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct SourceError {
    contract: &'static str,
    code: &'static str,
    message: String,
    source: String,
    span: Span,
    imports: Vec<Import>,
    #[serde(skip_serializing_if = "Option::is_none")]
    source_digest: Option<Digest>,
    #[serde(flatten)]
    excerpt: Shown,
    #[serde(skip_serializing_if = "Not::not")]
    truncated: bool,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
enum Shown {
    Excerpt(Value),
    ExcerptUnavailable(&'static str),
}

#[derive(Clone, Debug, Serialize)]
struct Import {
    source: String,
    path: String,
    span: Span,
}

impl Refusal {
    /// Files go by their keys, as in the reference.
    pub fn of(files: &Findings) -> Refusal {
        let first = files.diagnostics.iter().find(|diagnostic| diagnostic.is_error());
        // The reference finds this one during admission, and scripts know it by that code.
        let too_large = first.is_some_and(|first| first.code == Code::ExpansionTooLarge);
        Refusal {
            error: if too_large { ErrorCode::BudgetExhausted } else { ErrorCode::ParseFailed }.as_str(),
            first: first.map(|first| {
                let start = files.span(&first.location).start;
                let message =
                    format!("{}:{}:{}: {}", first.location.source, start.line, start.column, first.message);
                First { message, diagnostic: SourceError::of(first, files) }
            }),
            diagnostics: files
                .diagnostics
                .iter()
                .map(|it| Finding::named(it, files, str::to_owned))
                .collect(),
        }
    }
}

impl SourceError {
    fn of(Diagnostic { message, location, imports, .. }: &Diagnostic, files: &Findings) -> SourceError {
        let text = files.text(&location.source);
        let excerpt = text.as_ref().map(|text| excerpt(text, location.range.into()));
        let mut truncated = imports.len() > MAX_IMPORTS || excerpt.as_ref().is_some_and(|it| it.truncated);
        let mut clip = |text: &str| {
            if text.len() <= MAX_TEXT_BYTES {
                return text.to_owned();
            }
            truncated = true;
            format!("{}...", &text[..text.floor_char_boundary(MAX_TEXT_BYTES - "...".len())])
        };
        let import = |ImportSite { location, path }: &ImportSite| Import {
            source: clip(&location.source),
            path: clip(path),
            span: files.span(location),
        };
        SourceError {
            contract: "algal.source-error.v1",
            code: ErrorCode::ParseFailed.as_str(),
            imports: imports.iter().take(MAX_IMPORTS).map(import).collect(),
            message: clip(message),
            source: clip(&location.source),
            span: files.span(location),
            source_digest: text.map(|text| Digest::of_bytes(text.as_bytes())),
            excerpt: excerpt
                .map_or(Shown::ExcerptUnavailable("source-not-provided"), |it| Shown::Excerpt(it.value)),
            truncated,
        }
    }
}
