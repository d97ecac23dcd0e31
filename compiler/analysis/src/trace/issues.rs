//! Picks out what a receipt has to report.

use std::collections::BTreeMap;
use std::ops::Bound;

use algal_compiler::hir::BudgetKey;
use algal_compiler::{Compiler, Dialect};
use algal_contract::receipt::{EventKind, Outcome, Status};
use algal_contract::{Error, ErrorCode, Reason, Receipt, Result, Text};

use super::callers::callers;
use super::run::{Run, Scene};
use super::{Diagnosis, Explanation, Issue, IssueKind, Phrase, cause, locate};

pub(crate) fn diagnose(compiler: &Compiler, entry: &str, receipt: &Receipt) -> Result<Diagnosis> {
    let compiled = compiler.compile(entry, Dialect::Extended).program.zip(compiler.file(entry));
    let (program, file) =
        compiled.ok_or_else(|| Error::new(ErrorCode::ParseFailed, format!("{entry} does not compile")))?;
    check_binding(receipt, &program.manifest, entry)?;
    let run = Run { db: compiler.db(), entry: file, receipt };
    Ok(Diagnosis {
        entry: entry.into(),
        manifest_digest: receipt.manifest_digest,
        receipt_digest: receipt.digest,
        outcome: receipt.outcome,
        ending: run.ending(),
        handled: run.handled(),
    })
}

fn check_binding(receipt: &Receipt, manifest: &algal_contract::Manifest, entry: &str) -> Result<()> {
    let (content, compiled) = (receipt.content_digest(), manifest.digest());
    let (recorded, key) = (receipt.manifest_digest, &receipt.manifest_key);
    let message = if receipt.digest != content {
        format!("the receipt has been changed: it claims the digest {}, but has {content}", receipt.digest)
    } else if recorded != compiled || key != manifest.key() {
        format!(
            "the receipt is a run of {key} {recorded}, but {entry} compiles to {} {compiled}; \
             use the source as it was when the run was made",
            manifest.key()
        )
    } else {
        return Ok(());
    };
    Err(Error::new(ErrorCode::DigestMismatch, message))
}

/// The failures that a run went on from, each with the path of its cell, in the order in which they happened.
/// It needs no source.
pub fn handled_failures(receipt: &Receipt) -> Vec<(&Text, &Error)> {
    let cells = &receipt.cells;
    let fatal = receipt.failure.as_ref();
    let failed = cells.iter().filter_map(|(path, record)| Some((path, record.failure.as_ref()?)));
    // A failure is recorded again on each cell around it, so only the innermost record counts.
    let own = failed.filter(|(path, error)| {
        let below = format!("{path}/");
        let after = cells.range::<str, _>((Bound::Included(below.as_str()), Bound::Unbounded));
        let mut inner = after.take_while(|(inner, _)| inner.starts_with(&below));
        // A `try` takes "no steps left" like any failure, and then has no step for its `catch`.
        let ends_run = fatal.is_some_and(|fatal| {
            fatal.path.as_ref().is_some_and(|at| at == *path || at.starts_with(&below))
                || (fatal.error == **error
                    && matches!(Reason::of(error), Some(Reason::NoStepsLeft | Reason::NoWorkLeft)))
        });
        !ends_run && inner.all(|(_, record)| record.failure.as_ref() != Some(error))
    });
    // No real run has more failures than steps.
    let mut own: Vec<_> = own.take(*BudgetKey::Steps.range().end() as usize).collect();
    if own.len() > 1 {
        let order: BTreeMap<&Text, usize> = events(receipt, EventKind::CellFail).collect();
        own.sort_by_key(|(path, _)| order.get(path).copied().unwrap_or(usize::MAX));
    }
    own
}

/// The path and position of each event of one kind.
fn events(receipt: &Receipt, kind: EventKind) -> impl Iterator<Item = (&Text, usize)> {
    let events = receipt.events.iter().enumerate().filter(move |(_, event)| event.kind == kind);
    events.filter_map(|(at, event)| Some((event.path.as_ref()?, at)))
}

impl<'a> Run<'a> {
    fn ending(self) -> Option<Issue> {
        let kind = match self.receipt.outcome {
            Outcome::Complete => return self.no_result(),
            Outcome::Suspended => return Some(self.suspension()),
            Outcome::Failed => IssueKind::Failure,
            Outcome::Stuck => IssueKind::Stuck,
        };
        Some(match &self.receipt.failure {
            Some(failure) => self.failure(kind, failure.path.as_ref(), &failure.error),
            None => {
                self.issue(kind, None, "the run stopped, and the receipt does not say why".into(), |_| None)
            }
        })
    }

    fn failure(self, kind: IssueKind, path: Option<&'a Text>, error: &Error) -> Issue {
        let issue = self.issue(kind, path, self.message(error), |scene| cause::of_failure(scene, error));
        Issue { error: Some(error.clone()), ..issue }
    }

    fn no_result(self) -> Option<Issue> {
        let cause = cause::of_no_result(self)?;
        Some(Issue {
            cause,
            ..self.issue(IssueKind::NoResult, None, "the run gave no result".into(), |_| None)
        })
    }

    /// Of the suspended cells with none below them, the one that was suspended last.
    fn suspension(self) -> Issue {
        let suspended = self.receipt.cells.iter().filter(|(_, record)| record.status == Status::Suspended);
        let mut candidates: BTreeMap<&str, (&Text, Option<usize>)> =
            suspended.map(|(path, _)| (path.as_str(), (path, None))).collect();
        candidates.extend(
            events(self.receipt, EventKind::CellSuspend).map(|(path, at)| (path.as_str(), (path, Some(at)))),
        );
        let is_deepest = |path: &str| {
            let below = format!("{path}/");
            candidates.range(below.as_str()..).next().is_none_or(|(next, _)| !next.starts_with(&below))
        };
        let latest = candidates.values().rev().filter(|(path, _)| is_deepest(path)).max_by_key(|(_, at)| at);
        let message = "the run is waiting for an answer".into();
        self.issue(IssueKind::Suspension, latest.map(|(path, _)| *path), message, cause::of_suspension)
    }

    fn handled(self) -> Vec<Issue> {
        let handled = handled_failures(self.receipt).into_iter();
        handled.map(|(path, error)| self.failure(IssueKind::Failure, Some(path), error)).collect()
    }

    fn issue(
        self,
        kind: IssueKind,
        path: Option<&'a Text>,
        message: Phrase,
        explain: impl FnOnce(Scene<'a>) -> Option<Explanation>,
    ) -> Issue {
        let route = path.and_then(|path| locate::resolve(self.db, self.entry, path));
        let scene = route.as_ref().map(|route| self.scene(route.end));
        let mut cause = scene.and_then(explain).unwrap_or_else(|| Explanation::new(message.clone()));
        cause.focus = cause.focus.or(scene.filter(|scene| !scene.stop.scope.wrapper).map(Scene::location));
        let mut way = std::mem::take(&mut cause.calls);
        way.extend(route.iter().flat_map(|route| callers(self, route)));
        Issue {
            kind,
            error: None,
            message,
            path: path.cloned(),
            located: route.as_ref().and_then(|route| route.located(self.db)),
            cause,
            callers: way,
        }
    }
}
