//! Imports of the standard library.

use algal_contract::Value;
use algal_stdlib::{IMPORT_PREFIX, KEY_PREFIX, PROGRAMS, Program};
use text_size::TextRange;

use crate::db::{Db, File};
use crate::diagnostic::words::{Likeness, Suggestion, listed, nearest, quoted};
use crate::diagnostic::{Change, Code, Finding, Phase};
use crate::hir::{self, Name};

/// An import whose path starts with `std/`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LibraryImport {
    /// The path, with its quotes.
    pub range: TextRange,
    /// The program that it names.
    pub program: &'static Program,
}

/// The imports in `file` that name a library program, in order.
pub(crate) fn imports(db: &dyn Db, file: File) -> Vec<LibraryImport> {
    let found = hir::module(db, file).imports.iter().filter_map(|import| {
        let path = import.path.as_ref()?;
        Some(LibraryImport { range: hir::spans(db, file)[path.loc], program: named(&path.text)? })
    });
    found.collect()
}

/// Whether an import path is meant for the library. A key is, though it is no valid path.
pub(crate) fn is_meant(path: &str) -> bool {
    path.starts_with(IMPORT_PREFIX) || path.starts_with(KEY_PREFIX)
}

pub(crate) fn named(path: &str) -> Option<&'static Program> {
    let path = path.strip_prefix(IMPORT_PREFIX)?;
    PROGRAMS.iter().find(|program| program.path() == path)
}

/// The error for a path that is meant for the library and names nothing in it.
pub(crate) fn unknown(path: &Name) -> Finding {
    let message = format!("the standard library has no program {}", quoted(&path.text));
    let finding = Finding::new(Code::ImportPath, path.loc, message).during(Phase::Load);
    let wanted = stem(&path.text[IMPORT_PREFIX.len()..]);
    let Some(Suggestion { text, likeness }) = suggest(wanted) else { return finding.help(contents(wanted)) };
    let literal = Value::from(format!("{IMPORT_PREFIX}{text}.algal")).canonical();
    let (title, finding) = (format!("Change to {literal}"), finding.help(format!("did you mean {literal}?")));
    let change = Change::Replace(path.loc, literal);
    if likeness == Likeness::Same { finding.fix(title, change) } else { finding.offer(title, change) }
}

/// The same `<area>/<name>`, a near one, or a near name in any area.
fn suggest(wanted: &str) -> Option<Suggestion> {
    if let Some(same) = stems().find(|stem| *stem == wanted.replace('-', "_")) {
        return Some(Suggestion::same(same));
    }
    let with_name = |sought: &str| stems().find(|stem| name(stem) == sought);
    if let Some(elsewhere) = with_name(name(wanted)) {
        return Some(Suggestion::guess(elsewhere));
    }
    let near = nearest(name(wanted), stems().map(name))?;
    with_name(&near.text).map(Suggestion::guess)
}

fn contents(wanted: &str) -> String {
    let names: Vec<&str> = stems().filter(|stem| area(stem) == area(wanted)).map(name).collect();
    if !names.is_empty() {
        return format!("`{IMPORT_PREFIX}{}` has {}", area(wanted), listed(names));
    }
    let mut areas: Vec<&str> = stems().map(area).collect();
    areas.dedup();
    format!("its areas are {}; the path of a file of your own starts with `./`", listed(areas))
}

fn stems<'a>() -> impl Iterator<Item = &'a str> {
    PROGRAMS.iter().map(|program| stem(program.path()))
}

fn stem(path: &str) -> &str {
    path.strip_suffix(".algal").unwrap_or(path)
}

fn area(stem: &str) -> &str {
    stem.split_once('/').map_or(stem, |(area, _)| area)
}

fn name(stem: &str) -> &str {
    stem.rsplit_once('/').map_or(stem, |(_, name)| name)
}
