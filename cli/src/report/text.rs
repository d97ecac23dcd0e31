//! Errors and diagnostics drawn for a terminal.

use std::fmt::Write;
use std::ops::Range;

use algal_compiler::{Diagnostic, Location};
use algal_contract::Error;
use ariadne::{Cache, Color, Fmt, Label, Report, ReportKind};

use super::Findings;
use crate::terminal::{self, count, mask, mask_line};

/// A line longer than this wraps so often that drawing under it shows nothing.
const MAX_DRAWN_LINE_BYTES: usize = 300;

/// A file's displayed path, and a range of its characters.
type Place = (String, Range<usize>);

pub(super) fn error(error: &Error) {
    let title = format!("error[{}]:", error.code);
    terminal::eprint_styled(&format!("{} {}\n", title.fg(Color::Red), mask_line(&error.message)));
}

/// Draws every diagnostic on standard error, then a tally.
pub(crate) fn diagnostics(findings: &Findings) {
    if findings.diagnostics.is_empty() {
        return;
    }
    let mut keys: Vec<&str> =
        findings.diagnostics.iter().flat_map(locations).map(|at| at.source.as_str()).collect();
    keys.sort_unstable();
    keys.dedup();
    // Masking keeps every character in its place, so ranges are given to ariadne in characters.
    let masked =
        keys.into_iter().filter_map(|key| Some((mask_line(&findings.path(key)), mask(&findings.text(key)?))));
    let mut files = ariadne::sources(masked);
    let mut out = String::new();
    for diagnostic in &findings.diagnostics {
        out += &draw(findings, diagnostic, &mut files).unwrap_or_else(|| describe(findings, diagnostic));
        out.push('\n');
    }
    let errors = findings.diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count();
    let tally = [(errors, "error"), (findings.diagnostics.len() - errors, "warning")];
    let tally: Vec<_> =
        tally.iter().filter(|(number, _)| *number > 0).map(|(number, noun)| count(number, noun)).collect();
    terminal::eprint_styled(&format!("{out}{}\n", tally.join(", ")));
}

fn locations(diagnostic: &Diagnostic) -> impl Iterator<Item = &Location> {
    [&diagnostic.location].into_iter().chain(diagnostic.labels.iter().map(|label| &label.location))
}

/// The diagnostic with its source, or `None` if some of that cannot be shown.
fn draw(findings: &Findings, diagnostic: &Diagnostic, files: &mut impl Cache<String>) -> Option<String> {
    let (title, colour) = title(diagnostic);
    let primary = place(findings, &diagnostic.location)?;
    let mut report = Report::build(ReportKind::Custom(&title, colour), primary.clone());
    report.set_message(mask_line(&diagnostic.message));
    let (own, others): (Vec<_>, Vec<_>) =
        diagnostic.labels.iter().partition(|label| label.location == diagnostic.location);
    let mut labels = vec![(primary.clone(), own.first().map_or("here", |label| &label.message), colour)];
    for label in others {
        labels.push((place(findings, &label.location)?, &label.message, Color::Blue));
    }
    // ariadne starts a new box whenever a label is above the one before it.
    labels.sort_by_key(|((file, range), ..)| (*file != primary.0, file.clone(), range.end));
    for (place, message, colour) in labels {
        report.add_label(Label::new(place).with_message(mask_line(message)).with_color(colour));
    }
    report.with_helps(diagnostic.help.as_deref().map(mask_line));
    report.with_notes(import_chain(findings, diagnostic));
    let mut drawn = Vec::new();
    report.finish().write(files, &mut drawn).ok()?;
    String::from_utf8(drawn).ok()
}

/// The diagnostic without its source.
fn describe(findings: &Findings, diagnostic: &Diagnostic) -> String {
    let (title, colour) = title(diagnostic);
    let mut out = format!("{} {}\n", format!("{title}:").fg(colour), mask_line(&diagnostic.message));
    let mut line = |text: String| _ = writeln!(out, "  {}", mask_line(&text));
    line(format!("at {}", findings.place(&diagnostic.location)));
    for label in &diagnostic.labels {
        line(format!("{}: {}", findings.place(&label.location), label.message));
    }
    diagnostic.help.iter().for_each(|help| line(format!("Help: {help}")));
    import_chain(findings, diagnostic).into_iter().for_each(|chain| line(format!("Note: {chain}")));
    out
}

fn title(diagnostic: &Diagnostic) -> (String, Color) {
    let colour = if diagnostic.is_error() { Color::Red } else { Color::Yellow };
    (format!("{}[{}]", diagnostic.severity.as_str(), diagnostic.code.as_str()), colour)
}

fn import_chain(findings: &Findings, diagnostic: &Diagnostic) -> Option<String> {
    let sites: Vec<_> = diagnostic.imports.iter().rev().map(|site| findings.place(&site.location)).collect();
    (!sites.is_empty()).then(|| mask_line(&format!("imported at {}", sites.join(", from "))))
}

fn place(findings: &Findings, location: &Location) -> Option<Place> {
    let text = findings.text(&location.source)?;
    let Range { mut start, mut end } = Range::<usize>::from(location.range);
    if start == text.len() {
        // After the final newline there is no line to point at.
        start = text.trim_end().len();
        end = start;
    }
    let (before, marked, after) = (text.get(..start)?, text.get(start..end)?, text.get(end..)?);
    let first_line = before.rfind('\n').map_or(0, |at| at + 1);
    let lines = &text[first_line..end + after.find('\n').unwrap_or(after.len())];
    if lines.is_empty() || lines.split('\n').any(|line| line.len() > MAX_DRAWN_LINE_BYTES) {
        return None;
    }
    let start = before.chars().count();
    Some((mask_line(&findings.path(&location.source)), start..start + marked.chars().count()))
}
