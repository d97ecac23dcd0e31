//! The report for people.

use ariadne::{Color, Fmt};

use super::coverage::Coverage;
use super::{Tally, Tested};
use crate::exit::Result;
use crate::report::columns::paragraphs;
use crate::terminal::{self, count, mask_line};

pub(super) fn print(files: &[Tested], tally: &Tally, coverage: Option<&Coverage>) -> Result<()> {
    let listing = files.iter().filter(|file| !file.cases.is_empty()).map(listing).collect();
    let failures = files.iter().flat_map(|file| file.cases.iter().map(move |case| (file, case)));
    let failures = failures.filter(|(_, case)| !case.passed()).map(|(file, case)| {
        let heading = mask_line(&format!("{} ({}:{})", case.title, file.path, case.span.start.line));
        let complaints: String = case.complaints.iter().map(|complaint| complaint.text.as_str()).collect();
        format!("{} {heading}\n{complaints}", "failed:".fg(Color::Red))
    });
    let parts =
        [listing].into_iter().chain(failures).chain(coverage.map(Coverage::text)).chain([summary(tally)]);
    terminal::print_styled(&paragraphs(parts))
}

fn listing(file: &Tested) -> String {
    let lines = file.cases.iter().map(|case| {
        let mark = if case.passed() { "ok  ".fg(Color::Green) } else { "FAIL".fg(Color::Red) };
        format!("  {mark}  {}\n", mask_line(&case.title))
    });
    format!("{}\n{}", mask_line(&file.path), lines.collect::<String>())
}

fn summary(Tally { passed, failed, filtered_out, broken }: &Tally) -> String {
    let mut line = format!("{}: {passed} passed", count(passed + failed, "test"));
    if *failed > 0 {
        line += &format!(", {failed} failed");
    }
    if *filtered_out > 0 {
        line += &format!("; {filtered_out} filtered out");
    }
    if *broken > 0 {
        line += &format!("; {} did not compile", count(broken, "file"));
    }
    line + "\n"
}
