//! Warnings about programs that compile. None of them changes a manifest.

mod allow;
mod budget;
mod constant;
mod unused;

pub(crate) use allow::MARKER as ALLOW_MARKER;

use crate::db::{Db, File};
use crate::diagnostic::{Diagnostic, Finding, Severity};
use crate::settings::{Level, Settings};

/// The lints of a file that has no errors. `priced` says that its imports have none either, so its bounds are right.
pub(crate) fn of_file(db: &dyn Db, file: File, priced: bool, settings: &Settings) -> Vec<Diagnostic> {
    // Nobody can act on a remark about the library, whatever levels a project sets.
    if algal_stdlib::is_key(file.key(db)) {
        return Vec::new();
    }
    let costs = if priced { budget::budget_lints(db, file) } else { &[] };
    let findings = local_lints(db, file)
        .iter()
        .chain(costs)
        .filter(|finding| settings.level(finding.code) != Level::Allow);
    let mut lints: Vec<Diagnostic> = findings.map(|finding| finding.place(db, file)).collect();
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
