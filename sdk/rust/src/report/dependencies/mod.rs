//! `algal.source-dependencies.v1`: a source project's files, modules and call sites.

mod execution;
mod parts;

use std::collections::BTreeSet;
use std::sync::Arc;

use algal_compiler::{COMPILER_VERSION, PROFILE};
use algal_contract::admit::Graph;
use algal_contract::manifest::CellKind;
use algal_contract::{Bundle, Digest, Error, ErrorCode, Receipt, Result, Text};
use algal_runtime::envelope::Envelope;
use serde::Serialize;

pub use self::execution::{Execution, Share, Units};
pub use self::parts::{Bundled, Caller, Effects, Estimate, Module, Occurrence, SourceUnit, Worst};
use self::parts::{Counts, Iterations};
pub use crate::expansion::Analysis;
use crate::expansion::{Call, Expansion, interface};
use crate::program::Program;

/// What `algal dependencies` prints.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Dependencies {
    contract: &'static str,
    /// The entry file's key.
    pub entry: String,
    source_digest: Option<Digest>,
    /// What it compiles to.
    pub root_manifest_digest: Digest,
    compiler_version: &'static str,
    profile: &'static str,
    /// Its bounds.
    pub analysis: Analysis,
    counts: Counts,
    /// Every file that was read, called or not.
    pub source_units: Vec<SourceUnit>,
    /// The root and everything that it calls, each once.
    pub modules: Vec<Module>,
    /// The root, and each call below its caller.
    pub occurrences: Vec<Occurrence>,
    /// See [`with_bundle`](Self::with_bundle).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bundle: Option<Bundled>,
    /// See [`with_run`](Self::with_run).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub execution: Option<Execution>,
    /// See [`with_estimate`](Self::with_estimate).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub estimate: Option<Estimate>,
    #[serde(skip)]
    envelope: Arc<Envelope>,
}

impl Dependencies {
    /// # Errors
    ///
    /// If the program has no source.
    pub fn of(program: &Program) -> Result<Dependencies> {
        let project = Expansion::of(program)?;
        let occurrences: Vec<_> = project.calls().into_iter().map(occurrence).collect();
        let units = project.units.iter().map(|(key, unit)| SourceUnit {
            source: key.clone(),
            source_digest: unit.source_digest,
            manifest_digest: unit.manifest_digest,
            called_from_entry: occurrences.iter().any(|at| at.source.as_ref() == Some(key)),
        });
        let source_units: Vec<_> = units.collect();
        let modules: Vec<_> =
            project.modules().values().map(|graph| module(graph, &source_units, &occurrences)).collect();
        Ok(Dependencies {
            contract: "algal.source-dependencies.v1",
            entry: project.entry.into(),
            source_digest: project.units.get(project.entry).map(|unit| unit.source_digest),
            root_manifest_digest: project.digest(),
            compiler_version: COMPILER_VERSION,
            profile: PROFILE,
            analysis: project.analysis,
            counts: Counts {
                source_units: source_units.len(),
                unique_modules: modules.len(),
                dependency_modules: modules.len() - 1,
                occurrences: occurrences.len(),
                composition_edges: occurrences.len() - 1,
                max_depth: project.envelope.occurrences()[0].graph.expansion().depth,
            },
            source_units,
            modules,
            occurrences,
            bundle: None,
            execution: None,
            estimate: None,
            envelope: Arc::new(project.envelope),
        })
    }

    /// Checks that a bundle holds the whole project, and says what else it holds.
    pub fn with_bundle(self, bundle: &Bundle) -> Result<Dependencies> {
        self.check_is_for("bundle", bundle.root().digest())?;
        let held = bundle.manifests();
        if let Some(Module { key, manifest_digest, .. }) =
            self.modules.iter().find(|it| !held.contains_key(&it.manifest_digest))
        {
            let message = format!("the bundle lacks {key} ({manifest_digest}), which {} calls", self.entry);
            return Err(Error::new(ErrorCode::StoreMiss, message));
        }
        let bundled = Bundled {
            root: self.root_manifest_digest,
            manifests: held.len(),
            values: bundle.values().len(),
            unreachable: held.keys().copied().filter(|digest| self.module(*digest).is_none()).collect(),
        };
        Ok(Dependencies { bundle: Some(bundled), ..self })
    }

    /// Shares out a run's cells and work among the call sites. Nothing is replayed.
    pub fn with_run(self, receipt: &Receipt) -> Result<Dependencies> {
        if !receipt.is_sealed() {
            let message =
                format!("the receipt claims {}, but hashes to {}", receipt.digest, receipt.content_digest());
            return Err(Error::new(ErrorCode::DigestMismatch, message));
        }
        self.check_is_for("receipt", receipt.manifest_digest)?;
        Ok(Dependencies { execution: Some(Execution::of(receipt, self.envelope.occurrences())?), ..self })
    }

    /// Bounds how often each call can run, and what it can spend.
    #[must_use]
    pub fn with_estimate(self) -> Dependencies {
        let worst = self.envelope.occurrences().iter();
        let worst = worst.map(|at| Worst {
            path: at.path.clone(),
            max_invocations: at.max_runs,
            max_work: at.worst_in_all(),
        });
        Dependencies {
            estimate: Some(Estimate { basis: "static-structure", occurrences: worst.collect() }),
            ..self
        }
    }

    /// The module with this digest, if the project calls it.
    pub fn module(&self, digest: Digest) -> Option<&Module> {
        self.modules.iter().find(|module| module.manifest_digest == digest)
    }

    fn check_is_for(&self, document: &str, digest: Digest) -> Result<()> {
        let Dependencies { entry, root_manifest_digest: own, .. } = self;
        let message = || format!("the {document} is for {digest}, but {entry} compiles to {own}");
        if digest == *own { Ok(()) } else { Err(Error::new(ErrorCode::DigestMismatch, message())) }
    }
}

fn occurrence(Call { at, source, site }: Call) -> Occurrence {
    let caller = at.caller.as_ref().map(|caller| Caller {
        occurrence: caller.occurrence,
        cell_id: caller.id.clone(),
        kind: if caller.iterations.is_some() { caller.kind } else { "call" },
        iterations: caller.iterations.map(if caller.kind == "repeat" {
            Iterations::MaxRounds
        } else {
            Iterations::MaxItems
        }),
        span: site.as_ref().map(|site| site.cell.span),
        source: site.map(|site| site.source),
    });
    let (path, manifest_digest) = (at.path.clone(), at.graph.manifest().digest());
    Occurrence { path, depth: at.depth, manifest_digest, generated: source.is_none(), source, caller }
}

fn module(graph: &Graph, units: &[SourceUnit], occurrences: &[Occurrence]) -> Module {
    let (manifest, digest) = (graph.manifest(), graph.manifest().digest());
    let sources: Vec<Text> =
        units.iter().filter(|it| it.manifest_digest == Some(digest)).map(|it| it.source.clone()).collect();
    Module {
        manifest_digest: digest,
        key: manifest.key().clone(),
        name: manifest.name().clone(),
        generated: sources.is_empty(),
        sources,
        interface: interface(graph),
        budgets: manifest.budgets().to_value(),
        effects: Effects { direct: direct_effects(graph), transitive: transitive_effects(graph) },
        occurrences: occurrences.iter().filter(|at| at.manifest_digest == digest).count(),
    }
}

fn direct_effects(graph: &Graph) -> BTreeSet<&'static str> {
    use CellKind::{Child, Const, Expr, Fn, Input};
    let kinds = graph.manifest().cells().iter().map(|cell| &cell.kind);
    kinds
        .filter(|kind| !matches!(kind, Input { .. } | Const { .. } | Fn { .. } | Expr(_) | Child(_)))
        .map(CellKind::name)
        .collect()
}

fn transitive_effects(graph: &Graph) -> BTreeSet<&'static str> {
    let children = graph.nodes().iter().filter_map(|node| node.child.as_ref());
    children.flat_map(|child| transitive_effects(&child.graph)).chain(direct_effects(graph)).collect()
}
