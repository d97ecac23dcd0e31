//! Remarks about programs that compile. None of them changes a manifest.

mod allow;
mod approval;
mod budget;
mod comparison;
mod constant;
mod digits;
mod unused;

use crate::db::{Db, File};
use crate::diagnostic::{Diagnostic, Finding, Level, Severity};
use crate::settings::Settings;
use crate::{check, rules};

/// The lints of a file that has no errors. `priced` says that its imports have none either, so its bounds are right.
pub(crate) fn of_file(db: &dyn Db, file: File, priced: bool, settings: &Settings) -> Vec<Diagnostic> {
    // Nobody can act on a remark about the library, whatever levels a project sets.
    if algal_stdlib::is_key(file.key(db)) {
        return Vec::new();
    }
    if file.holds_rules(db) {
        return at_their_levels(db, file, rules::diagnostics(db, file, Severity::Warning), settings);
    }
    let costs = if priced { budget::budget_lints(db, file) } else { &[] };
    let findings = local_lints(db, file)
        .iter()
        .chain(safety_lints(db, file))
        .chain(costs)
        .filter(|finding| settings.level(finding.code) != Level::Allow);
    let placed = findings.map(|finding| finding.place(db, file));
    at_their_levels(db, file, placed.chain(digits::rounded_numbers(db, file)).collect(), settings)
}

/// Those that [stop a run](crate::Code::stops_a_run), for a fraction of the work.
pub(crate) fn stopping_a_run(db: &dyn Db, file: File, settings: &Settings) -> Vec<Diagnostic> {
    if algal_stdlib::is_key(file.key(db)) || file.holds_rules(db) {
        return Vec::new();
    }
    let grave = safety_lints(db, file)
        .filter(|finding| finding.code.stops_a_run())
        .map(|finding| finding.place(db, file));
    let mut lints =
        at_their_levels(db, file, grave.chain(digits::rounded_numbers(db, file)).collect(), settings);
    lints.retain(|lint| lint.code.stops_a_run() && lint.is_error());
    lints
}

/// Those about what a run would do.
fn safety_lints(db: &dyn Db, file: File) -> impl Iterator<Item = &Finding> {
    check::check(db, file)
        .lints
        .iter()
        .chain(comparison::comparisons(db, file))
        .chain(&approval::conduct(db, file).findings)
}

fn at_their_levels(
    db: &dyn Db,
    file: File,
    mut lints: Vec<Diagnostic>,
    settings: &Settings,
) -> Vec<Diagnostic> {
    allow::apply(db, file, &mut lints);
    lints.retain_mut(|lint| {
        let level = settings.level(lint.code);
        lint.severity = if level == Level::Deny { Severity::Error } else { Severity::Warning };
        level != Level::Allow
    });
    lints.sort_by_key(|lint| lint.location.range.start());
    lints
}

#[salsa::tracked(returns(deref))]
fn local_lints(db: &dyn Db, file: File) -> Vec<Finding> {
    let mut findings = unused::declarations(db, file);
    findings.extend(constant::expressions(db, file));
    findings
}
