//! Pinning what a source project compiles to, and telling when it no longer does.

mod drift;
mod evaluation;
mod file;
mod relative;

use std::path::{Path, PathBuf};

use algal_contract::{Digest, Result, Value};
use algal_fmt::LineEnd;
use serde::Serialize;

use self::drift::Drifts;
pub use self::drift::{Drift, Kind};
use self::evaluation::Evaluator;
use self::file::{CasePin, Pins};
use crate::convert::document;
use crate::expansion::Expansion;
use crate::files;
use crate::program::Program;

const MAX_DRIFTS: usize = 256;

/// `algal.source-lock.v1`, which it serializes to.
#[derive(Clone, Debug, Serialize)]
pub struct Lock(Pins);

/// `algal.source-lock-verification.v1`: how a project differs from its lock.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Verdict {
    contract: &'static str,
    /// Whether it does not.
    pub ok: bool,
    /// The key of the project's entry.
    #[serde(skip)]
    pub entry: String,
    /// The lock's digest.
    pub lock_digest: Digest,
    /// What the project compiles to now.
    pub root: Digest,
    /// The first 256 differences.
    pub drift: Vec<Drift>,
    /// How many there are in all.
    #[serde(skip)]
    pub differences: usize,
    truncated: bool,
    /// The cases that the lock pins, if any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evaluation: Option<Cases>,
}

/// What became of a lock's cases.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Cases {
    /// How many there are.
    pub cases: usize,
    /// Whether they were run.
    pub replayed: bool,
    /// Whether that found a difference.
    #[serde(skip)]
    pub drifted: bool,
}

impl Lock {
    /// Of a source project as it is now, with no cases or labels.
    pub fn of(program: &Program) -> Result<Lock> {
        Ok(Lock(Pins::of(&Expansion::of(program)?)))
    }

    /// Reads a lock file.
    pub fn read(path: &Path) -> Result<Lock> {
        files::read(path, files::SMALL, |lock| Pins::parse(&lock).map(Lock))
    }

    /// Pins a map from label to manifest digest. Each must be a manifest of the project.
    pub fn pin_versions(&mut self, labels: &Value) -> Result<()> {
        self.0.versions = Some(file::versions(labels, &self.0)?);
        Ok(())
    }

    /// Runs a list of `{name, args, responses?, outcome?}` offline, and pins the results. The paths in it start at the
    /// source root. It gives a sentence for each case that seems mistaken.
    pub fn pin_cases(&mut self, cases: &Value, program: &Program) -> Result<Vec<String>> {
        let (evaluator, mut warnings) =
            (Evaluator { program, root: Expansion::of(program)?.root }, Vec::new());
        self.0.evaluation = Some(evaluator.pin(&file::cases(cases)?, &mut warnings)?);
        Ok(warnings)
    }

    /// Takes over what only the reference implementation writes, from the lock file that this one will replace.
    pub fn inherit(&mut self, earlier: &Path) {
        let lock = earlier.is_file().then(|| files::read(earlier, files::SMALL, Ok).ok()).flatten();
        self.0.registries =
            lock.and_then(|lock| lock.get("registries").filter(|member| !member.is_null()).cloned());
    }

    /// Whether it pins any cases.
    pub fn has_cases(&self) -> bool {
        self.0.evaluation.is_some()
    }

    /// The files of its cases.
    pub fn files(&self, program: &Program) -> Vec<PathBuf> {
        let pinned =
            self.0.evaluation.iter().flat_map(|evaluation| &evaluation.cases).flat_map(CasePin::files);
        pinned.filter_map(|file| file.path.under(&program.source.as_ref()?.files.root).ok()).collect()
    }

    /// Compares a project with it. With `evaluate`, its cases are run again too.
    pub fn verify(&self, program: &Program, evaluate: bool) -> Result<Verdict> {
        let (locked, project) = (&self.0, Expansion::of(program)?);
        let mut now = Pins::of(&project);
        overlook_line_ends(&mut now, locked, program);
        let mut drifts = Drifts::between(locked, &now);
        if let Some(pinned) = locked.evaluation.as_ref().filter(|_| evaluate) {
            Evaluator { program, root: project.root }.compare(pinned, &mut drifts)?;
        }
        let Drifts(all) = drifts;
        let drifted = all.iter().any(|drift| drift.kind == Kind::Evaluation);
        Ok(Verdict {
            contract: "algal.source-lock-verification.v1",
            ok: all.is_empty(),
            entry: now.entry,
            lock_digest: document(locked).digest(),
            root: now.root,
            differences: all.len(),
            truncated: all.len() > MAX_DRIFTS,
            drift: all.into_iter().take(MAX_DRIFTS).collect(),
            evaluation: locked.evaluation.as_ref().map(|it| Cases {
                cases: it.cases.len(),
                replayed: evaluate,
                drifted,
            }),
        })
    }
}

/// A checkout chooses the line ends, so a file that differs in nothing else takes the digest that was locked.
fn overlook_line_ends(now: &mut Pins, locked: &Pins, program: &Program) {
    for unit in &mut now.units {
        let pinned = locked.units.iter().find(|pinned| pinned.source == unit.source);
        let text = program.source.as_ref().and_then(|source| source.files.text(&unit.source));
        let Some((pinned, text)) = pinned.zip(text) else { continue };
        let digests = [LineEnd::Lf, LineEnd::CrLf].map(|end| Digest::of_bytes(end.apply(&text).as_bytes()));
        if digests.contains(&pinned.source_digest) {
            unit.source_digest = pinned.source_digest;
        }
    }
}
