//! The report for people.

use algal::testing::{Coverage, Spot};
use ariadne::{Color, Fmt};

use super::{File, Tally};
use crate::exit::Result;
use crate::report::columns::paragraphs;
use crate::terminal::{self, count, mask_line};

pub(super) fn print(files: &[File], tally: &Tally, coverage: Option<&Coverage>) -> Result<()> {
    let listing = files.iter().filter(|file| !file.cases.is_empty()).map(listing).collect();
    let failures = files.iter().flat_map(|file| file.cases.iter().map(move |case| (file, case)));
    let failures = failures.filter(|(_, case)| !case.tested.passed).map(|(file, case)| {
        let heading =
            mask_line(&format!("{} ({}:{})", case.tested.title, file.path, case.tested.span.start.line));
        format!("{} {heading}\n{}", "failed:".fg(Color::Red), case.text)
    });
    let parts = [listing].into_iter().chain(failures).chain(coverage.map(gaps)).chain([summary(tally)]);
    terminal::print_styled(&paragraphs(parts))
}

fn listing(file: &File) -> String {
    let lines = file.cases.iter().map(|case| {
        let mark = if case.tested.passed { "ok  ".fg(Color::Green) } else { "FAIL".fg(Color::Red) };
        format!("  {mark}  {}\n", mask_line(&case.tested.title))
    });
    format!("{}\n{}", mask_line(&file.path), lines.collect::<String>())
}

fn gaps(Coverage { arms, effects, missed, untracked, .. }: &Coverage) -> String {
    let line = |Spot { source, span, description, .. }: &Spot| {
        mask_line(&format!("  {source}:{}:{}: {description}", span.start.line, span.start.column)) + "\n"
    };
    let section = |heading: &str, spots: &[Spot]| match spots {
        [] => String::new(),
        _ => format!("{heading}\n{}", spots.iter().map(line).collect::<String>()),
    };
    format!(
        "{}{}coverage: arms {} of {}, effects {} of {}\n",
        section("not reached:", missed),
        section("not tracked, because the expression is at its size limit:", untracked),
        arms.reached,
        arms.total,
        effects.reached,
        effects.total,
    )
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
