//! An evaluation for a person at a terminal.

use algal::Spending;
use algal_foundry::eval::{Candidate, Comparison, Confusion, Report};

use crate::report::columns::{Column, paragraphs, table};
use crate::terminal::{count, mask_line};

/// The JSON and the page have them all.
const LISTED: usize = 10;
const MOST_FAILURES: usize = 3;

/// The headings of the table of candidates, after their names.
pub(super) const HEADINGS: [&str; 8] =
    ["score", "95% interval", "passed", "failed runs", "tokens in", "tokens out", "cost", "median time"];

pub(in crate::commands) fn report(report: &Report) -> String {
    let candidates = &report.candidates;
    let names = Column::text("candidate", candidates.iter().map(|it| it.subject.name()));
    let rows: Vec<_> = candidates.iter().map(figures).collect();
    let columns = HEADINGS
        .iter()
        .enumerate()
        .map(|(at, heading)| Column::figures(heading, rows.iter().map(|row| &row[at])));
    let summary = table(&Vec::from_iter([names].into_iter().chain(columns)));
    let comparisons = report
        .comparisons
        .iter()
        .map(|it| comparison(report, it).map(|line| mask_line(&line) + "\n").collect());
    let matrices =
        candidates.iter().flat_map(|candidate| candidate.confusion.iter().map(|it| matrix(candidate, it)));
    paragraphs(
        [summary, splits(candidates)]
            .into_iter()
            .chain(comparisons)
            .chain(matrices)
            .chain(candidates.iter().map(failures)),
    )
}

/// One for each of the [`HEADINGS`].
pub(super) fn figures(
    Candidate { share, interval: [low, high], failed, spent, time, .. }: &Candidate,
) -> [String; 8] {
    [
        percent(share.score),
        format!("{} to {}", percent(*low), percent(*high)),
        format!("{}/{}", share.passed, share.total),
        failed.to_string(),
        spent.tokens_in.to_string(),
        spent.tokens_out.to_string(),
        cost(spent),
        time.map_or("-".into(), |time| format!("{:.2} s", time.median_seconds)),
    ]
}

pub(super) fn cost(spent: &Spending) -> String {
    spent
        .money
        .map_or("-".into(), |money| format!("{}{money}", if spent.unpriced > 0 { "over " } else { "" }))
}

pub(in crate::commands) fn percent(share: f64) -> String {
    format!("{:.1}%", share * 100.0)
}

/// A sentence, and then the cases that flipped.
pub(super) fn comparison(report: &Report, comparison: &Comparison) -> impl Iterator<Item = String> {
    let [first, other] = [0, comparison.candidate].map(|at| report.candidates[at].subject.name());
    let flipped = [("gained", &comparison.gained), ("lost", &comparison.lost)]
        .into_iter()
        .filter(|(_, ids)| !ids.is_empty());
    let flipped = flipped.map(|(word, ids)| {
        let more = if ids.len() > LISTED { ", …" } else { "" };
        format!("  {word} {}: {}{more}", ids.len(), ids[..ids.len().min(LISTED)].join(", "))
    });
    [format!("{other} against {first}: {}", difference(comparison))].into_iter().chain(flipped)
}

pub(in crate::commands) fn difference(
    Comparison { difference, interval: [low, high], p, chance_explains, .. }: &Comparison,
) -> String {
    let [difference, low, high] = [difference, low, high].map(|it| format!("{:+.1}", it * 100.0));
    let p = if *p < 0.001 { "p < 0.001".into() } else { format!("p = {p:.3}") };
    let verdict = if *chance_explains { "chance could explain it" } else { "more than chance explains" };
    format!("{difference} points ({low} to {high}); {verdict} ({p})")
}

fn splits(candidates: &[Candidate]) -> String {
    let names = Column::text("by split", candidates.iter().map(|it| it.subject.name()));
    let column =
        |split: &String| Column::figures(split, candidates.iter().map(|it| percent(it.splits[split].score)));
    let columns: Vec<_> =
        [names].into_iter().chain(candidates[0].splits.keys().take(LISTED).map(column)).collect();
    if columns.len() > 2 { table(&columns) } else { String::new() }
}

pub(super) fn matrix_title(Confusion { field, .. }: &Confusion) -> String {
    format!(
        "{}expected (rows) and given (columns)",
        field.as_ref().map_or(String::new(), |field| format!("`{field}` "))
    )
}

/// The headings of the columns. The last, for runs with no result, is left out if there were none.
pub(super) fn matrix_headings(Confusion { labels, counts, .. }: &Confusion) -> impl Iterator<Item = &str> {
    let has_failures = counts.iter().any(|row| row.last() > Some(&0));
    labels.iter().map(String::as_str).chain(has_failures.then_some("(no result)"))
}

fn matrix(candidate: &Candidate, confusion: &Confusion) -> String {
    let column = |(at, label): (usize, &str)| {
        Column::figures(&mask_line(label), confusion.counts.iter().map(|row| row[at]))
    };
    let columns = [Column::text("", &confusion.labels)]
        .into_iter()
        .chain(matrix_headings(confusion).enumerate().map(column));
    let title = mask_line(&format!("{}: {}", candidate.subject.name(), matrix_title(confusion)));
    format!("{title}\n{}", table(&Vec::from_iter(columns)))
}

fn failures(candidate: &Candidate) -> String {
    let of_runs = candidate.runs.iter().filter_map(|trial| Some((&trial.case, trial.failure.as_ref()?)));
    let of_scorer =
        candidate.runs.iter().filter_map(|trial| Some((&trial.case, trial.scorer_failure.as_ref()?)));
    let kinds = [("it", of_runs.collect::<Vec<_>>()), ("the scorer", of_scorer.collect())];
    let lines = kinds.into_iter().filter(|(_, all)| !all.is_empty()).flat_map(|(who, all)| {
        let title = format!(
            "{}: {who} failed on {}, which scored 0",
            candidate.subject.name(),
            count(all.len(), "case")
        );
        [title].into_iter().chain(
            all.into_iter()
                .take(MOST_FAILURES)
                .map(|(id, failure)| format!("  {id}: {:.300}", failure.message)),
        )
    });
    lines.map(|line| mask_line(&line) + "\n").collect()
}
