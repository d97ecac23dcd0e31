//! One sentence for each thing that went wrong in a run, for those who show it beside its cell.

use std::collections::BTreeMap;

use algal_compiler::Compiler;
use algal_contract::receipt::{Effect, EventKind};
use algal_contract::{Error, Receipt, Text};

use super::locate::resolve;
use super::run::{Run, Scene, below, events};
use super::{Phrase, cause};

/// For each cell that failed, the cell where that failure began: it is recorded again on each cell around it.
/// This needs no source.
pub fn failure_origins(receipt: &Receipt) -> BTreeMap<&Text, &Text> {
    let order: BTreeMap<&Text, usize> = events(receipt, EventKind::CellFail).collect();
    let origin = |path: &Text, error: &Error| {
        // A budget can run out at a cell that never began, and so has no record.
        let fatal = receipt.failure.as_ref().filter(|fatal| fatal.error == *error);
        let fatal =
            fatal.and_then(|fatal| fatal.path.as_ref()).filter(|at| at.starts_with(&format!("{path}/")));
        let sharing =
            |outer: &str| below(receipt, outer).filter(|(_, it)| it.failure.as_ref() == Some(error));
        let innermost = sharing(path).map(|(inner, _)| inner).filter(|inner| sharing(inner).next().is_none());
        // Any before the last were handled.
        fatal.or_else(|| innermost.max_by_key(|inner| order.get(inner).copied().unwrap_or(usize::MAX)))
    };
    let failed = receipt.cells.iter().filter_map(|(path, record)| Some((path, record.failure.as_ref()?)));
    failed.map(|(path, error)| (path, origin(path, error).unwrap_or(path))).collect()
}

/// A run beside its source. Each sentence is the headline that a diagnosis gives.
#[derive(Clone, Copy)]
pub struct Faults<'a>(Run<'a>);

impl<'a> Faults<'a> {
    /// Those of a run of the file `entry`, which must compile.
    pub fn of(compiler: &'a Compiler, entry: &str, receipt: &'a Receipt) -> Option<Faults<'a>> {
        Some(Faults(Run { db: compiler.db(), entry: compiler.file(entry)?, receipt }))
    }

    /// Why the cell at `origin` failed with `error`, if the receipt shows more than that message.
    pub fn failure(self, origin: &'a str, error: &Error) -> Option<Phrase> {
        Some(cause::of_failure(self.scene(origin)?, error)?.headline)
    }

    /// Why an attempt that the cell at `path` made gave it no value.
    pub fn attempt(self, path: &'a str, attempt: &Effect) -> Option<Phrase> {
        Some(cause::of_attempt(self.scene(path)?, attempt, None)?.headline)
    }

    fn scene(self, path: &'a str) -> Option<Scene<'a>> {
        Some(self.0.scene(resolve(self.0.db, self.0.entry, path)?.end))
    }
}
