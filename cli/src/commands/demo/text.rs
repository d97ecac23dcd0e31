//! A report at a terminal.

use super::folder::PAGE;
use super::report::Report;
use crate::report::columns::paragraphs;
use crate::terminal::{count, mask_line, quoted};

pub(super) fn render(report: &Report) -> String {
    let (status, meaning) = report.words();
    let mut parts = vec![format!("review: {status}. {meaning}\n")];
    parts.extend(report.cause.as_deref().map(quoted));
    if report.question.is_some() {
        let brief = ["title", "summary", "recommendation"].map(|key| report.brief(key)).join("\n\n");
        parts.push(format!("{}  {}\n", quoted(&brief), mask_line(&report.authorship())));
    }
    let [briefs, proposals, publications] = report.counters;
    parts.push(format!(
        "{}, {}, {}; {} replayed.\nThe evidence and the history: {}\n",
        count(briefs, "brief"),
        count(proposals, "proposal"),
        count(publications, "publication"),
        count(report.verified.receipts, "receipt"),
        mask_line(&report.folder.file(PAGE)),
    ));
    parts.push(report.next_steps().iter().map(|(purpose, line)| format!("{purpose}:\n  {line}\n")).collect());
    paragraphs(parts)
}
