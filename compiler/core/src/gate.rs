//! Errors for a bound that is higher than a project allows.

use crate::bounds::{self, Measure};
use crate::db::{Db, File};
use crate::diagnostic::words::grouped;
use crate::diagnostic::{Code, Diagnostic, Finding};
use crate::hir;

pub(crate) fn over_ceiling(db: &dyn Db, file: File, measure: Measure, ceiling: u64) -> Option<Diagnostic> {
    let message =
        |now| format!("a run can take {}, and the ceiling is {}", measure.words(now), grouped(ceiling));
    above(
        db,
        file,
        measure,
        ceiling,
        Code::OverCeiling,
        message,
        "make the program cheaper, or raise the ceiling",
    )
}

pub(crate) fn bound_rose(db: &dyn Db, file: File, measure: Measure, before: u64) -> Option<Diagnostic> {
    let message = |now| format!("the worst case rose from {} to {}", grouped(before), measure.words(now));
    above(
        db,
        file,
        measure,
        before,
        Code::BoundRose,
        message,
        "if that is meant, record it with `--update-baseline`",
    )
}

fn above(
    db: &dyn Db,
    file: File,
    measure: Measure,
    limit: u64,
    code: Code,
    message: impl Fn(u64) -> String,
    advice: &str,
) -> Option<Diagnostic> {
    let now = Some(bounds::summary(db, file).most.get(measure)).filter(|now| *now > limit)?;
    let name = &hir::module(db, file).program.as_ref()?.name;
    let assumption =
        if measure == Measure::Work { "work assumes every value at its limit, and " } else { "" };
    let finding = Finding::new(code, name.loc, message(now))
        .help(format!("{advice}; {assumption}`algalc bounds` shows where it goes"));
    Some(bounds::blame(db, file, measure, finding).place(db, file))
}
