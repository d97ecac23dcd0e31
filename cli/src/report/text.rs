//! Errors and diagnostics drawn for a terminal.

use std::fmt::Write;
use std::ops::Range;

use algal::Findings;
use algal_compiler::{Diagnostic, Location};
use algal_contract::Error;
use ariadne::{Color, Fmt, Label, Report, ReportKind};

use super::window::Windows;
use crate::terminal::{self, count, mask_line};

/// A line longer than this wraps so often that drawing under it shows nothing.
const MAX_DRAWN_LINE_BYTES: usize = 300;

/// ariadne underlines only what has a caption. This stands in for one, and masked text never holds it.
const NO_CAPTION: &str = "\0";

/// A file's displayed path, and a range of its characters.
pub(super) type Place = (String, Range<usize>);

pub(super) fn error(error: &Error) {
    let title = format!("error[{}]:", error.code);
    terminal::eprint_styled(&format!("{} {}\n", title.fg(Color::Red), mask_line(&error.message)));
}

/// Draws every diagnostic on standard error, then a tally.
pub(crate) fn diagnostics(findings: &Findings) {
    let all = &findings.diagnostics;
    let drawn: String = all.iter().map(|found| diagnostic(findings, found)).collect();
    let errors = all.iter().filter(|found| found.is_error()).count();
    terminal::eprint_styled(&(drawn + &tally(errors, all.len() - errors)));
}

/// One diagnostic, in colour, and a blank line.
pub(crate) fn diagnostic(findings: &Findings, diagnostic: &Diagnostic) -> String {
    draw(findings, diagnostic).unwrap_or_else(|| describe(findings, diagnostic)) + "\n"
}

/// A line such as `2 errors, 1 warning`, or nothing.
pub(super) fn tally(errors: usize, warnings: usize) -> String {
    match (errors, warnings) {
        (0, 0) => String::new(),
        (_, 0) => format!("{}\n", count(errors, "error")),
        (0, _) => format!("{}\n", count(warnings, "warning")),
        _ => format!("{}, {}\n", count(errors, "error"), count(warnings, "warning")),
    }
}

fn locations(diagnostic: &Diagnostic) -> impl Iterator<Item = &Location> {
    [&diagnostic.location].into_iter().chain(diagnostic.labels.iter().map(|label| &label.location))
}

/// The diagnostic with its source, or `None` if some of that cannot be shown.
fn draw(findings: &Findings, diagnostic: &Diagnostic) -> Option<String> {
    let (title, colour) = title(diagnostic);
    let windows = Windows::around(findings, &locations(diagnostic).collect::<Vec<_>>());
    let shown = |location| windows.shifted(place(findings, location)?);
    let primary = shown(&diagnostic.location)?;
    let mut report = Report::build(ReportKind::Custom(&title, colour), primary.clone());
    report.set_message(mask_line(&diagnostic.message));
    let (own, others): (Vec<_>, Vec<_>) =
        diagnostic.labels.iter().partition(|label| label.location == diagnostic.location);
    let caption = match own.first() {
        Some(label) => mask_line(&label.message),
        None if stands_alone(findings, diagnostic) => NO_CAPTION.into(),
        // Among several arrows, each needs words.
        None => mask_line(&diagnostic.message),
    };
    let mut labels = vec![(primary.clone(), caption, colour)];
    for label in others {
        labels.push((shown(&label.location)?, mask_line(&label.message), Color::Blue));
    }
    // ariadne starts a new box whenever a label is above the one before it.
    labels.sort_by_key(|((file, range), ..)| (*file != primary.0, file.clone(), range.end));
    for (place, message, colour) in labels {
        report.add_label(Label::new(place).with_message(message).with_color(colour));
    }
    report.with_helps(help(diagnostic).map(mask_line));
    report.with_notes(import_chain(findings, diagnostic));
    let mut drawn = Vec::new();
    report.finish().write(windows, &mut drawn).ok()?;
    Some(tidy(str::from_utf8(&drawn).ok()?))
}

/// Whether no label is on the diagnostic's own line.
fn stands_alone(findings: &Findings, diagnostic: &Diagnostic) -> bool {
    let line = |at: &Location| (at.source.clone(), findings.span(at).start.line);
    diagnostic.labels.iter().all(|label| line(&label.location) != line(&diagnostic.location))
}

/// Turns an arrow to [`NO_CAPTION`] into a plain mark, and drops the blanks that end lines.
fn tidy(drawn: &str) -> String {
    let mut rows: Vec<String> = Vec::new();
    for row in drawn.lines() {
        match rows.last_mut() {
            Some(underline) if row.contains(NO_CAPTION) => {
                *underline = underline.replace(['─', '┬', '▲'], "^")
            }
            _ => rows.push(without_final_blanks(row)),
        }
    }
    rows.join("\n") + "\n"
}

/// Blanks can be coloured too, so colour codes among them go as well.
fn without_final_blanks(row: &str) -> String {
    let mut kept = row.trim_end();
    while let Some((before, _)) = kept.rsplit_once("\x1b[").filter(|(_, code)| is_only_colour(code)) {
        kept = before.trim_end();
    }
    if row[kept.len()..].contains('\x1b') { format!("{kept}\x1b[0m") } else { kept.into() }
}

fn is_only_colour(code: &str) -> bool {
    code.trim_start_matches(|character: char| character.is_ascii_digit() || character == ';') == "m"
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
    help(diagnostic).iter().for_each(|help| line(format!("Help: {help}")));
    import_chain(findings, diagnostic).into_iter().for_each(|chain| line(format!("Note: {chain}")));
    out
}

/// The help or, failing that, what a fix would do.
fn help(diagnostic: &Diagnostic) -> Option<&str> {
    diagnostic.help.as_deref().or(diagnostic.fixes.first().map(|fix| fix.title.as_str()))
}

fn title(diagnostic: &Diagnostic) -> (String, Color) {
    let colour = if diagnostic.is_error() { Color::Red } else { Color::Yellow };
    (format!("{}[{}]", diagnostic.severity.as_str(), diagnostic.code.as_str()), colour)
}

fn import_chain(findings: &Findings, diagnostic: &Diagnostic) -> Option<String> {
    let sites: Vec<_> = diagnostic.imports.iter().rev().map(|site| findings.place(&site.location)).collect();
    (!sites.is_empty()).then(|| mask_line(&format!("imported at {}", sites.join(", from "))))
}

/// Only the first line of a range is marked: brackets around several lines crowd out everything else.
pub(super) fn place(findings: &Findings, location: &Location) -> Option<Place> {
    let text = findings.text(&location.source)?;
    let Range { mut start, mut end } = Range::<usize>::from(location.range);
    if start == text.len() {
        // After the final newline there is no line to point at.
        start = text.trim_end().len();
        end = start;
    }
    let (before, marked) = (text.get(..start)?, text.get(start..end)?.lines().next().unwrap_or_default());
    let line = text[before.rfind('\n').map_or(0, |at| at + 1)..].split('\n').next()?;
    if line.is_empty() || line.len() > MAX_DRAWN_LINE_BYTES {
        return None;
    }
    let start = before.chars().count();
    Some((mask_line(&findings.path(&location.source)), start..start + marked.chars().count()))
}
