//! Diagnostics as GitHub Actions workflow commands, which become annotations on a pull request.

use std::path::MAIN_SEPARATOR;

use algal::Findings;
use algal_compiler::{Diagnostic, Span};

use crate::terminal::mask_line;

/// One line, with its line end.
pub(super) fn annotation(findings: &Findings, diagnostic: &Diagnostic) -> String {
    let Diagnostic { code, severity, message, location, labels, help, .. } = diagnostic;
    let Span { start, end } = findings.span(location);
    // GitHub takes columns only within one line.
    let columns = if start.line == end.line {
        format!(",col={},endColumn={}", start.column, end.column)
    } else {
        "".into()
    };
    let labels = labels.iter().map(|label| format!("{}: {}", findings.place(&label.location), label.message));
    let lines =
        [message.clone()].into_iter().chain(labels).chain(help.iter().map(|help| format!("Help: {help}")));
    format!(
        "::{} file={},line={},endLine={}{columns},title={code}::{}\n",
        severity.as_str(),
        property(&findings.path(&location.source).replace(MAIN_SEPARATOR, "/")),
        start.line,
        end.line,
        lines.map(|line| data(&line)).collect::<Vec<_>>().join("%0A"),
    )
}

/// Masking leaves no line end, so the text cannot start a command of its own.
fn data(text: &str) -> String {
    mask_line(text).replace('%', "%25")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
