//! Loading a program: `.algal` source, a manifest or a bundle.

mod args;
mod source;

use std::path::{Path, PathBuf};

use algal_analysis::{Questions, Values, handled_failures};
use algal_compiler::{Compiler, Dialect, Sources};
use algal_contract::manifest::Interface;
use algal_contract::receipt::Outcome;
use algal_contract::{Bundle, Error, ErrorCode, Manifest, Receipt, Result, Value, bundle};
use algal_project::Root;
use algal_runtime::{Overlay, Shelf, Store};
pub(crate) use args::{ProgramArgs, RecordedArgs, RootFlag, StrictFlag, no_files, warn_of_outsiders};
pub(crate) use source::is_source;

use crate::exit::Failure;
use crate::files;
use crate::host::Signatures;
use crate::report::Findings;
use crate::report::diagnosis::Drawing;

/// A root manifest and whatever came with it. Loading one never writes to a store.
pub(crate) struct Program {
    /// The file that errors about it should name.
    pub(crate) path: PathBuf,
    pub(crate) manifest: Manifest,
    pub(crate) modules: Vec<Manifest>,
    pub(crate) values: Vec<Value>,
    pub(crate) source: Option<Source>,
    /// The tools that its process or its evidence recorded. They serve a replay, and never a run.
    pub(crate) recorded_tools: Signatures,
    /// The variables that held a key when its process was started. No later dispatch hands them to a tool.
    pub(crate) recorded_credentials: Vec<String>,
}

/// What is known of a program that was compiled just now.
pub(crate) struct Source {
    pub(crate) compiled: algal_compiler::Program,
    pub(crate) warnings: Findings,
}

impl Program {
    pub(crate) fn load(path: &Path, root: &RootFlag, dialect: Dialect) -> Result<Program, Failure> {
        if is_source(path) {
            return source::compile(path, root.source_root.as_deref(), dialect);
        }
        Ok(files::read(path, files::LARGE, |document| {
            if document.get("contract").and_then(Value::as_str) != Some(bundle::CONTRACT) {
                return Ok(Program::bare(path, Manifest::parse(&document)?));
            }
            let bundle = Bundle::parse(&document)?;
            Ok(Program {
                modules: bundle.manifests().values().cloned().collect(),
                values: bundle.values().values().cloned().collect(),
                ..Program::bare(path, bundle.root().clone())
            })
        })?)
    }

    /// The manifest that the receipt in the file `path` is a run of.
    pub(crate) fn stored(receipt: &Receipt, path: &Path, store: &dyn Store) -> Result<Program> {
        let digest = receipt.manifest_digest;
        let message =
            || format!("manifest {digest} is not in the store; name the program as well as the receipt");
        let manifest = store.manifest(digest)?.ok_or_else(|| Error::new(ErrorCode::StoreMiss, message()))?;
        Ok(Program::bare(path, manifest))
    }

    /// Its files and their compiler, if it came as source.
    pub(crate) fn compiled(&self) -> Option<(&Findings, &Compiler)> {
        let findings = &self.source.as_ref()?.warnings;
        Some((findings, findings.compiler.as_ref()?))
    }

    /// Compiles files that are held in memory. `root` is only where messages say that they are.
    pub(crate) fn from_sources(
        path: &Path,
        root: Root,
        entry: &str,
        files: impl Sources + 'static,
    ) -> Result<Program, Failure> {
        source::compiled(path, root, entry.into(), Compiler::new(files), Dialect::Extended)
    }

    /// What `diagnose` says of a run, if there is source and anything to explain.
    pub(crate) fn explain(&self, receipt: &Receipt) -> Option<String> {
        let (findings, compiler) = self
            .compiled()
            .filter(|_| receipt.outcome != Outcome::Complete || !handled_failures(receipt).is_empty())?;
        let diagnosis = compiler.diagnose(&findings.entry, receipt).ok()?;
        Some(Drawing { findings, values: Values::Shown }.plain(&diagnosis, receipt.work))
    }

    pub(crate) fn bare(path: &Path, manifest: Manifest) -> Program {
        Program {
            path: path.into(),
            manifest,
            modules: Vec::new(),
            values: Vec::new(),
            source: None,
            recorded_tools: Signatures::new(),
            recorded_credentials: Vec::new(),
        }
    }

    pub(crate) fn interface(&self) -> Result<&Interface> {
        let message = || format!("{}: the manifest declares no interface", self.path.display());
        self.manifest.interface().ok_or_else(|| Error::new(ErrorCode::InterfaceMismatch, message()))
    }

    /// The tools that its source declares and calls.
    pub(crate) fn tools(&self) -> &[algal_compiler::Tool] {
        self.source.as_ref().map_or(&[], |source| &source.compiled.tools)
    }

    /// The files that it was read from.
    pub(crate) fn files(&self) -> Vec<PathBuf> {
        match &self.source {
            Some(Source { compiled, warnings }) => {
                compiled.files.iter().map(|key| warnings.root.path(key)).collect()
            }
            None => vec![self.path.clone()],
        }
    }

    pub(crate) fn put_values(&self, store: &mut dyn Store) -> Result<()> {
        for value in &self.values {
            store.put(Shelf::Values, value)?;
        }
        Ok(())
    }

    /// Stores all of it, the root last, so that a stored root is never without its children.
    pub(crate) fn put(&self, store: &mut dyn Store) -> Result<()> {
        self.put_values(store)?;
        for manifest in self.modules.iter().filter(|module| **module != self.manifest).chain([&self.manifest])
        {
            store.put_manifest(manifest)?;
        }
        Ok(())
    }

    /// The self-contained form. Children and values that did not come with it are taken from `store`.
    pub(crate) fn bundle(&self, store: &dyn Store) -> Result<Bundle> {
        let mut store = Overlay::new(store);
        self.put(&mut store)?;
        algal_runtime::pack(&self.manifest, &store).map_err(files::about(self.path.display()))
    }
}
