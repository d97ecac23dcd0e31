//! The rows of a report of dependencies.

use std::collections::BTreeSet;

use algal_compiler::Span;
use algal_contract::receipt::Work;
use algal_contract::{Digest, Text, Value};
use serde::Serialize;

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Counts {
    pub(super) source_units: usize,
    pub(super) unique_modules: usize,
    pub(super) dependency_modules: usize,
    pub(super) occurrences: usize,
    pub(super) composition_edges: usize,
    pub(super) max_depth: usize,
}

/// A source file.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct SourceUnit {
    /// Its key.
    pub source: Text,
    /// The digest of its text.
    pub source_digest: Digest,
    /// What it compiles to. A file of declarations has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub manifest_digest: Option<Digest>,
    /// False if it is only imported.
    pub called_from_entry: bool,
}

/// A manifest that can run.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Module {
    /// Its digest.
    pub manifest_digest: Digest,
    /// Its key.
    pub key: Text,
    /// Its name.
    pub name: Text,
    pub(super) generated: bool,
    /// The files that compile to it. One that the compiler generated has none.
    pub sources: Vec<Text>,
    /// The ports that a caller sees.
    pub interface: Value,
    /// Its budgets.
    pub budgets: Value,
    /// How it reaches outside the run.
    pub effects: Effects,
    /// In how many places it is called.
    pub occurrences: usize,
}

/// The kinds of cell that reach outside the run.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Effects {
    /// Among a manifest's own cells.
    pub direct: BTreeSet<&'static str>,
    /// Among those, and in all that it calls.
    pub transitive: BTreeSet<&'static str>,
}

/// One place in the tree of calls.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Occurrence {
    /// The cells that lead to it.
    pub path: String,
    /// How many there are.
    pub depth: usize,
    /// What runs there.
    pub manifest_digest: Digest,
    pub(super) generated: bool,
    /// The file that compiles to that. A manifest that the compiler generated has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<Text>,
    /// The root has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub caller: Option<Caller>,
}

/// The cell that makes a call.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Caller {
    /// The index of the occurrence that holds it.
    #[serde(skip)]
    pub occurrence: usize,
    /// Its id there.
    pub cell_id: Text,
    /// `call`, `each` or `repeat`.
    pub kind: &'static str,
    #[serde(flatten)]
    pub(super) iterations: Option<Iterations>,
    /// The file in which it is written.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<Text>,
    /// The place in it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub span: Option<Span>,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Iterations {
    MaxItems(u64),
    MaxRounds(u64),
}

impl Caller {
    /// The most items or rounds, if it is a loop.
    pub fn iterations(&self) -> Option<u64> {
        self.iterations.map(|(Iterations::MaxItems(most) | Iterations::MaxRounds(most))| most)
    }
}

/// A bundle that holds the whole project.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Bundled {
    pub(super) root: Digest,
    /// How many manifests it has.
    pub manifests: usize,
    /// How many stored values.
    pub values: usize,
    /// The manifests that the project never calls.
    pub unreachable: Vec<Digest>,
}

/// The worst case of each call.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Estimate {
    pub(super) basis: &'static str,
    /// In the order of the report's own.
    pub occurrences: Vec<Worst>,
}

/// The worst case of one occurrence.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Worst {
    pub(super) path: String,
    /// How often it can run.
    pub max_invocations: u64,
    /// What all those runs can use.
    pub max_work: Work,
}
