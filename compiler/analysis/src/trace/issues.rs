//! Picks out what a receipt has to report.

use std::collections::BTreeMap;

use algal_compiler::{Compiler, Dialect};
use algal_contract::receipt::{EventKind, Outcome, Status};
use algal_contract::{Error, ErrorCode, Receipt, Result, Text};

use super::callers::callers;
use super::handled::handled_failures;
use super::run::{Run, Scene, events};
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
        setbacks: run.setbacks(),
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

    pub(super) fn failure(self, kind: IssueKind, path: Option<&'a Text>, error: &Error) -> Issue {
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
        if self.receipt.is_out_of_allowance() {
            let message = "the run stopped here, before its limit on cost or calls could be passed".into();
            return self.issue(IssueKind::Suspension, latest.map(|(path, _)| *path), message, |_| None);
        }
        let message = "the run is waiting for an answer".into();
        self.issue(IssueKind::Suspension, latest.map(|(path, _)| *path), message, cause::of_suspension)
    }

    fn handled(self) -> Vec<Issue> {
        let handled = handled_failures(self.receipt).into_iter();
        handled.map(|(path, error)| self.failure(IssueKind::Failure, Some(path), error)).collect()
    }

    pub(super) fn issue(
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
