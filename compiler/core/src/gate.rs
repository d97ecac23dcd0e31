//! Errors for a bound that is higher than a project allows.

use algal_contract::money::Money;

use crate::bounds::{self, Measure, Pricer, Rates};
use crate::db::{Db, File};
use crate::diagnostic::words::grouped;
use crate::diagnostic::{Code, Diagnostic, Finding};
use crate::{hir, lower};

/// The error for passing a limit, and what to do about it.
type Gate = (Code, &'static str);

const CEILING: Gate = (Code::OverCeiling, "make the program cheaper, or raise the ceiling");
const BASELINE: Gate = (Code::BoundRose, "if that is meant, record it with `--update-baseline`");

pub(crate) fn over_ceiling(db: &dyn Db, file: File, measure: Measure, ceiling: u64) -> Option<Diagnostic> {
    let message =
        |now| format!("a run can take {}, and the ceiling is {}", measure.words(now), grouped(ceiling));
    above(db, file, measure, ceiling, CEILING, message)
}

pub(crate) fn bound_rose(db: &dyn Db, file: File, measure: Measure, before: u64) -> Option<Diagnostic> {
    let message = |now| format!("the worst case rose from {} to {}", grouped(before), measure.words(now));
    above(db, file, measure, before, BASELINE, message)
}

pub(crate) fn over_cost_ceiling(
    db: &dyn Db,
    file: File,
    rates: &Rates,
    ceiling: Money,
) -> Option<Diagnostic> {
    let message = |now| format!("a run can cost {now}, and the ceiling is {ceiling:#}");
    dearer(db, file, rates, ceiling, CEILING, message)
}

pub(crate) fn cost_rose(db: &dyn Db, file: File, rates: &Rates, before: Money) -> Option<Diagnostic> {
    let message = |now| format!("the most that a run can cost rose from {before:#} to {now:#}");
    dearer(db, file, rates, before, BASELINE, message)
}

/// A request with no price could cost anything, so it passes every limit.
fn dearer(
    db: &dyn Db,
    file: File,
    rates: &Rates,
    limit: Money,
    (code, advice): Gate,
    message: impl Fn(Money) -> String,
) -> Option<Diagnostic> {
    let most = Pricer::new(db, file, rates).most(&lower::lower(db, file).plan, |_| true);
    let name = &hir::module(db, file).program.as_ref()?.name;
    let Some(now) = most.whole() else {
        let message = format!(
            "the cost cannot be held to {limit:#}: there is no price for {}",
            most.unpriced_in_words()
        );
        let finding = Finding::new(code, name.loc, message).help("give the executor a `price` in algal.toml");
        return Some(finding.place(db, file));
    };
    let help = format!(
        "{advice}; the cost assumes every request at `max_context_bytes` and `max_tokens`, and `algalc bounds` shows where it goes"
    );
    let finding = (now > limit).then(|| Finding::new(code, name.loc, message(now)).help(help))?;
    Some(bounds::blame_cost(db, file, &Pricer::new(db, file, rates), finding).place(db, file))
}

fn above(
    db: &dyn Db,
    file: File,
    measure: Measure,
    limit: u64,
    (code, advice): Gate,
    message: impl Fn(u64) -> String,
) -> Option<Diagnostic> {
    let now = Some(bounds::summary(db, file).most.get(measure)).filter(|now| *now > limit)?;
    let name = &hir::module(db, file).program.as_ref()?.name;
    let assumption =
        if measure == Measure::Work { "work assumes every value at its limit, and " } else { "" };
    let finding = Finding::new(code, name.loc, message(now))
        .help(format!("{advice}; {assumption}`algalc bounds` shows where it goes"));
    Some(bounds::blame(db, file, measure, finding).place(db, file))
}
