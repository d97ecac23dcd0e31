//! `algal dependencies`: a source project's files, modules and call sites.

mod execution;
mod json;
pub(super) mod project;
mod text;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use algal_contract::admit::Graph;
use algal_contract::manifest::CellKind;
use algal_contract::{Bundle, Digest, Error, ErrorCode, Text};
use algal_runtime::DiskStore;

use crate::destination::Destination;
use crate::exit::{Exit, Result};
use crate::files;
use crate::program::ProgramArgs;
use execution::Execution;
use project::{Call, Project};

#[derive(clap::Args)]
#[command(mut_arg("program", |program| program.help("The project's entry, a .algal file")))]
pub(crate) struct Args {
    #[command(flatten)]
    program: ProgramArgs,
    /// Check that this bundle holds the project
    #[arg(long, value_name = "FILE")]
    bundle: Option<PathBuf>,
    /// Share out a run's work among the call sites
    #[arg(long)]
    receipt: Option<PathBuf>,
    /// Bound how often each call can run, and what it can spend
    #[arg(long)]
    estimate: bool,
    #[command(flatten)]
    destination: Destination,
}

struct Report<'a> {
    project: &'a Project<'a>,
    calls: Vec<Call<'a>>,
    bundle: Option<Bundled>,
    execution: Option<Execution>,
    estimate: bool,
}

/// A bundle that holds the whole project.
struct Bundled {
    manifests: usize,
    values: usize,
    /// The manifests that the project never calls.
    unreachable: Vec<Digest>,
}

impl Args {
    pub(crate) fn run(self, store: DiskStore) -> Result {
        let program = self.program.load()?;
        let project = Project::of(&program)?;
        let attribute = |path: &Path| {
            Execution::of(&files::receipt(path, &store)?, &project).map_err(files::about(path.display()))
        };
        let check =
            |path| files::read(path, files::LARGE, |document| bundled(&Bundle::parse(&document)?, &project));
        let report = Report {
            project: &project,
            calls: project.calls(),
            bundle: self.bundle.as_deref().map(check).transpose()?,
            execution: self.receipt.as_deref().map(attribute).transpose()?,
            estimate: self.estimate,
        };
        let inputs: Vec<_> = program.files().into_iter().chain(self.bundle).chain(self.receipt).collect();
        self.destination.send(|| json::report(&report), || text::report(&report), &inputs)?;
        Ok(Exit::Success)
    }
}

impl Report<'_> {
    fn is_called(&self, key: &Text) -> bool {
        self.calls.iter().any(|call| call.source.as_ref() == Some(key))
    }
}

fn bundled(bundle: &Bundle, project: &Project) -> algal_contract::Result<Bundled> {
    same_program("bundle", bundle.root().digest(), project)?;
    let modules = project.modules();
    if let Some((digest, graph)) = modules.iter().find(|(digest, _)| !bundle.manifests().contains_key(digest))
    {
        let message =
            format!("the bundle lacks {} ({digest}), which {} calls", graph.manifest().key(), project.entry);
        return Err(Error::new(ErrorCode::StoreMiss, message));
    }
    Ok(Bundled {
        manifests: bundle.manifests().len(),
        values: bundle.values().len(),
        unreachable: bundle
            .manifests()
            .keys()
            .filter(|digest| !modules.contains_key(digest))
            .copied()
            .collect(),
    })
}

fn same_program(document: &str, digest: Digest, project: &Project) -> algal_contract::Result<()> {
    if digest == project.digest() {
        return Ok(());
    }
    let message =
        format!("the {document} is for {digest}, but {} compiles to {}", project.entry, project.digest());
    Err(Error::new(ErrorCode::DigestMismatch, message))
}

/// The kinds of a manifest's own cells that reach outside the run.
fn direct_effects(graph: &Graph) -> BTreeSet<&'static str> {
    use CellKind::{Child, Const, Expr, Fn, Input};
    let kinds = graph.manifest().cells().iter().map(|cell| &cell.kind);
    kinds
        .filter(|kind| !matches!(kind, Input { .. } | Const { .. } | Fn { .. } | Expr(_) | Child(_)))
        .map(CellKind::name)
        .collect()
}

/// Those, and the effects of all that it calls.
fn transitive_effects(graph: &Graph) -> BTreeSet<&'static str> {
    let children = graph.nodes().iter().filter_map(|node| node.child.as_ref());
    children.flat_map(|child| transitive_effects(&child.graph)).chain(direct_effects(graph)).collect()
}
