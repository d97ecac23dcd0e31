//! A diagnostic with lines and columns.

use algal_compiler::{Diagnostic, Location, Span};
use serde::Serialize;

use crate::findings::Findings;

/// An error or a warning, as `algalc check --json` prints it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The rule, such as `unknown-name`.
    pub code: &'static str,
    /// `error` or `warning`.
    pub severity: &'static str,
    /// What is wrong.
    pub message: String,
    /// The file.
    pub source: String,
    /// The place in it.
    pub span: Span,
    /// Other places that bear on it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub labels: Vec<Label>,
    /// What might be done about it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
    /// Changes to the file that would mend it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fixes: Vec<Fix>,
}

/// Another place that bears on a finding.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Label {
    /// How it does.
    pub message: String,
    /// The file.
    pub source: String,
    /// The place in it.
    pub span: Span,
}

/// One way to mend a finding.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Fix {
    /// What it does.
    pub title: String,
    /// Whether it cannot change what the program means.
    pub certain: bool,
    /// All of these, together.
    pub edits: Vec<Edit>,
}

/// New text for a part of the finding's file.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Edit {
    /// What is replaced.
    pub span: Span,
    /// What takes its place.
    pub text: String,
}

impl Finding {
    /// One of the diagnostics of `files`, with paths from the working directory.
    pub fn of(diagnostic: &Diagnostic, files: &Findings) -> Finding {
        Finding::named(diagnostic, files, |key| files.path(key))
    }

    /// `name` turns a file's key into the `source` that is shown.
    pub(super) fn named(diagnostic: &Diagnostic, files: &Findings, name: impl Fn(&str) -> String) -> Finding {
        let Diagnostic { code, severity, message, location, labels, help, fixes, .. } = diagnostic;
        let label = |it: &algal_compiler::Label| Label {
            message: it.message.clone(),
            source: name(&it.location.source),
            span: files.span(&it.location),
        };
        let edit = |it: &algal_compiler::Edit| Edit {
            span: files.span(&Location { range: it.range, ..location.clone() }),
            text: it.text.clone(),
        };
        let fix = |it: &algal_compiler::Fix| Fix {
            title: it.title.clone(),
            certain: it.certain,
            edits: it.edits.iter().map(edit).collect(),
        };
        Finding {
            code: code.as_str(),
            severity: severity.as_str(),
            message: message.clone(),
            source: name(&location.source),
            span: files.span(location),
            labels: labels.iter().map(label).collect(),
            help: help.clone(),
            fixes: fixes.iter().map(fix).collect(),
        }
    }
}
