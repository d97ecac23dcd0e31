//! One cell of a run, shown at its line of source.

use algal::Program;
use ariadne::{Color, Label, Report, ReportKind};

use super::text::place;
use crate::terminal::{mask, mask_line};

/// A message about the cell at `path`, with colour codes. Without source, only the path is shown.
pub(crate) fn draw(program: &Program, path: &str, title: &str, message: &str) -> String {
    let start = excerpt(program, path, title, message)
        .unwrap_or_else(|| format!("{title}: {}\n", mask_line(message)));
    if path.is_empty() { start } else { format!("{start}  cell: {}\n", mask_line(path)) }
}

pub(super) fn excerpt(program: &Program, path: &str, title: &str, message: &str) -> Option<String> {
    let (findings, location, name) = program.locate(path)?;
    let (file, range) = place(findings, &location)?;
    let label =
        Label::new((file.clone(), range.clone())).with_message(mask_line(&name)).with_color(Color::Yellow);
    let report = Report::build(ReportKind::Custom(title, Color::Yellow), (file.clone(), range));
    let report = report.with_message(mask_line(message)).with_label(label).finish();
    let mut drawn = Vec::new();
    report.write(ariadne::sources([(file, mask(&findings.text(&location.source)?))]), &mut drawn).ok()?;
    String::from_utf8(drawn).ok()
}
