//! Each candidate's score and its interval, against what it cost.

use algal_foundry::eval::Candidate;

use super::text::percent;
use crate::report::page::escape;

const WIDTH: f64 = 640.0;
const HEIGHT: f64 = 320.0;
const LEFT: f64 = 56.0;
const MARGIN: f64 = 24.0;
const BOTTOM: f64 = HEIGHT - 52.0;

/// A point has the candidate's number, and leads to its row.
pub(super) fn render(candidates: &[Candidate]) -> String {
    // Money is compared only if it is known for all.
    let has_money = candidates.iter().all(|it| it.spent.unpriced == 0)
        && candidates.iter().any(|it| it.spent.money.is_some());
    let has_tokens = candidates.iter().any(|it| it.spent.tokens_in > 0);
    let cost = |Candidate { spent, share, .. }: &Candidate| {
        let total = match (has_money, has_tokens) {
            (true, _) => spent.money.unwrap_or_default().to_f64() * 1000.0,
            (_, true) => (spent.tokens_in + spent.tokens_out) as f64,
            _ => spent.calls as f64,
        };
        total / share.total as f64
    };
    let unit = match (has_money, has_tokens) {
        (true, _) => "cost of 1,000 cases",
        (_, true) => "tokens for each case (not every executor has a price)",
        _ => "model calls for each case",
    };
    let step = round_up(candidates.iter().map(cost).fold(0.0, f64::max) / 3.8);
    let x = |cost: f64| LEFT + cost / (4.0 * step) * (WIDTH - LEFT - MARGIN);
    let y = |score: f64| BOTTOM - score * (BOTTOM - MARGIN);
    let places = (-step.log10().floor()).max(if has_money { 2.0 } else { 0.0 }) as usize;
    let grid = (0..=4).map(f64::from).map(|at| {
        let (across, down, sign) = (x(at * step), y(at / 4.0), if has_money { "$" } else { "" });
        format!(
            "<line class=\"grid\" x1=\"{LEFT}\" x2=\"{}\" y1=\"{down}\" y2=\"{down}\"/>\
             <text x=\"{}\" y=\"{}\" text-anchor=\"end\">{}%</text>\
             <text x=\"{across:.1}\" y=\"{}\" text-anchor=\"middle\">{sign}{:.places$}</text>\n",
            WIDTH - MARGIN,
            LEFT - 14.0,
            down + 5.0,
            at * 25.0,
            BOTTOM + 26.0,
            at * step
        )
    });
    let points = candidates.iter().zip(1..).map(|(candidate, number)| {
        let (across, down, [low, high]) =
            (x(cost(candidate)), y(candidate.share.score), candidate.interval.map(y));
        let title = escape(&format!("{}: {}", candidate.subject.name(), percent(candidate.share.score)));
        format!(
            "<a href=\"#candidate-{number}\"><title>{title}</title>\
             <line x1=\"{across:.1}\" x2=\"{across:.1}\" y1=\"{low:.1}\" y2=\"{high:.1}\"/>\
             <circle cx=\"{across:.1}\" cy=\"{down:.1}\" r=\"11\"/>\
             <text x=\"{across:.1}\" y=\"{:.1}\" text-anchor=\"middle\">{number}</text></a>\n",
            down + 5.0
        )
    });
    format!(
        "<svg viewBox=\"0 0 {WIDTH} {HEIGHT}\" role=\"group\" aria-label=\"Score against {unit}\">\n{}\
         <text x=\"{}\" y=\"{}\" text-anchor=\"middle\">{unit}</text>\n</svg>\n",
        grid.chain(points).collect::<String>(),
        (LEFT + WIDTH - MARGIN) / 2.0,
        HEIGHT - 4.0
    )
}

/// The next of 1, 2, 5, 10, 20 and so on.
fn round_up(least: f64) -> f64 {
    let decade = 10_f64.powf(least.log10().floor());
    [1.0, 2.0, 5.0, 10.0]
        .map(|it| it * decade)
        .into_iter()
        .find(|it| *it >= least && least > 0.0)
        .unwrap_or(1.0)
}
