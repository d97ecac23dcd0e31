//! Files of Datalog rules, and their problems as diagnostics.

use algal_datalog::{Problem, Query, Reading};

use crate::db::{Db, File};
use crate::diagnostic::{Code, Diagnostic, Edit, Fix, Label, Location, Severity};

/// What a `.dl` file says.
#[salsa::tracked]
pub fn reading(db: &dyn Db, file: File) -> Reading {
    algal_datalog::read(file.text(db))
}

/// The problems of a `.dl` file that are as grave as that.
pub(crate) fn diagnostics(db: &dyn Db, file: File, severity: Severity) -> Vec<Diagnostic> {
    let all = reading(db, file).problems.iter().map(|problem| diagnostic(file.key(db), problem));
    all.filter(|diagnostic| diagnostic.severity == severity).collect()
}

/// Reads `text` as the file `key`, which may be any name: its program if it has no error, and its errors or else its
/// warnings. Ranges do not count a byte order mark.
pub fn read(key: &str, text: &str) -> (Option<Query>, Vec<Diagnostic>) {
    let reading = algal_datalog::read(text.strip_prefix('\u{feff}').unwrap_or(text));
    (reading.query, reading.problems.iter().map(|problem| diagnostic(key, problem)).collect())
}

/// A problem of the text that is called `key`.
pub fn diagnostic(key: &str, problem: &Problem) -> Diagnostic {
    let at = |range| Location { source: key.into(), range };
    let fix = |fix: &algal_datalog::Fix| Fix {
        title: fix.title.clone(),
        edits: vec![Edit { range: fix.range, text: fix.replacement.clone() }],
        certain: fix.certain,
    };
    let label = |(range, message): &(_, String)| Label { location: at(*range), message: message.clone() };
    Diagnostic {
        severity: if problem.kind.is_error() { Severity::Error } else { Severity::Warning },
        help: problem.help.clone(),
        labels: problem.related.iter().map(label).collect(),
        fixes: problem.fix.iter().map(fix).collect(),
        ..Diagnostic::error(Code::of_rules(problem.kind), at(problem.range), &problem.message)
    }
}
