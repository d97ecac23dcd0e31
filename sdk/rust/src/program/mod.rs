//! A program: `.algal` source that has compiled, a manifest or a bundle.

mod arguments;
mod function;
mod grant;
mod load;
mod parameter;
mod revision;
mod signature;
mod spelling;
mod withheld;

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use algal_analysis::Questions;
use algal_compiler::{Bounds, Code, Compiler, Dialect, Location, Settings, stdlib};
use algal_contract::admit::{Graph, MemoryCatalog, ToolSignature, admit};
use algal_contract::manifest::Interface;
use algal_contract::{Bundle, Digest, Error, ErrorCode, Manifest, Result, Text, Value};
use algal_project::Config;
use algal_runtime::{Overlay, Runtime, Shelf, Store};

pub use self::arguments::{Arguments, IntoArguments};
pub use self::function::Function;
pub(crate) use self::grant::Grant;
pub use self::parameter::Parameter;
pub use self::revision::{files_in, library_source};
pub use self::signature::{Field, Signature};
pub(crate) use self::signature::{name_of, schema as port_schema};
pub use self::spelling::Spelling;
pub(crate) use self::withheld::{Supplied, Withheld};
use crate::files;
use crate::findings::{Findings, LoadError};

/// The signatures of tools, by name.
pub type Signatures = BTreeMap<Text, ToolSignature>;

/// Signatures as they were written down. One that cannot be read is left out.
pub(crate) fn readable_signatures(written: &BTreeMap<Text, Value>) -> Signatures {
    let read = |(name, it): (&Text, &Value)| Some((name.clone(), ToolSignature::parse(it, name).ok()?));
    written.iter().filter_map(read).collect()
}

/// A root manifest and whatever came with it. It is cheap to clone, and threads can share one.
#[derive(Clone)]
pub struct Program {
    pub(crate) path: PathBuf,
    pub(crate) manifest: Manifest,
    pub(crate) modules: Vec<Manifest>,
    pub(crate) values: Vec<Value>,
    pub(crate) source: Option<Arc<Source>>,
    /// The tools that its process or its evidence recorded. They serve a replay, and never a run.
    pub(crate) recorded_tools: Signatures,
    /// What stands for the source's declarations of tools, if a later compiler no longer gives its manifest.
    pub(crate) remembered_tools: Signatures,
    /// Whether its process has only ever run with their costs and limits, on which its receipts then depend.
    pub(crate) pins_tools: bool,
    /// Whether its process's project is gone, so that no `algal.toml` is looked for.
    pub(crate) has_no_project: bool,
    /// The variables that held a key when its process was started. No later dispatch hands them to a tool.
    pub(crate) recorded_credentials: Vec<String>,
    /// The variables with which its keeper is reached. Not even a command that stands for a model gets them unasked.
    pub(crate) barred_variables: Vec<String>,
    /// The override that its process was given, if that is not remembered.
    pub(crate) withheld: Option<Withheld>,
    /// The functions that its process was started with.
    pub(crate) supplied: Box<Supplied>,
    pub(crate) grant: Option<Grant>,
}

/// What is known of a program that was compiled just now.
pub(crate) struct Source {
    pub(crate) compiled: algal_compiler::Program,
    pub(crate) files: Findings,
    /// What it was loaded under.
    pub(crate) config: Option<Arc<Config>>,
}

impl Program {
    /// The file that errors about it name.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The root manifest.
    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// The digest of that manifest, which receipts know it by.
    pub fn digest(&self) -> Digest {
        self.manifest.digest()
    }

    /// The other manifests that came with it.
    pub fn modules(&self) -> &[Manifest] {
        &self.modules
    }

    /// Whether it came as `.algal` source, so that there are lines to point at.
    pub fn has_source(&self) -> bool {
        self.source.is_some()
    }

    /// The most that a run can use. It is inferred from source; for a manifest, see [`Host::envelope`](crate::Host::envelope).
    pub fn bounds(&self) -> Option<Bounds> {
        self.source.as_ref().map(|source| source.compiled.bounds)
    }

    /// The most that a run can cost at the prices of its project. `None` without source, or without any price.
    pub fn most_cost(&self) -> Option<algal_compiler::MostCost> {
        let (files, compiler) = self.compiled()?;
        compiler.most_cost(&files.entry, &self.settings().rates)
    }

    /// What `algalc check` says of its source: warnings, and the lints and ceilings that its options make errors.
    pub fn diagnostics(&self) -> Option<Findings> {
        let (files, compiler) = self.compiled()?;
        Some(files.with(compiler.check(&files.entry, &self.settings()).diagnostics))
    }

    /// The denied lints that are known to give a wrong result. A host runs no program that has any.
    pub fn objections(&self) -> Option<Findings> {
        let (files, compiler) = self.compiled()?;
        let objections = compiler.objections_to_running(&files.entry, &self.settings());
        (!objections.is_empty()).then(|| files.with(objections))
    }

    /// Those that stop even a run on scripted answers.
    ///
    /// The reference's recorded runs, which are scripted, include programs with three of these lints. So source that the
    /// reference accepts may be rehearsed in spite of those. It has no tools, and no model is paid.
    pub fn objections_to_rehearsal(&self) -> Option<Findings> {
        const RECORDED: [Code; 3] = [Code::TypeMismatch, Code::WiderRecord, Code::ImpossibleComparison];
        let (files, compiler) = self.compiled()?;
        self.objections().filter(|found| {
            found.diagnostics.iter().any(|it| !RECORDED.contains(&it.code))
                || compiler.compile(&files.entry, Dialect::Strict).program.is_none()
        })
    }

    /// The files that it was read from.
    pub fn files(&self) -> Vec<PathBuf> {
        match self.source.as_deref() {
            Some(Source { compiled, files, .. }) => {
                compiled.files.iter().map(|key| files.root.path(key)).collect()
            }
            None => vec![self.path.clone()],
        }
    }

    /// `PATH:LINE:COLUMN` of the cell at a receipt's `path`, if there is source.
    pub fn place(&self, path: &str) -> Option<String> {
        self.locate(path).map(|(files, location, _)| files.place(&location))
    }

    /// The self-contained form. Children and values that did not come with it are taken from `store`.
    pub fn bundle(&self, store: &dyn Store) -> Result<Bundle> {
        let mut store = Overlay::new(store);
        self.put(&mut store)?;
        algal_runtime::pack(&self.manifest, &store).map_err(files::about(self.path.display()))
    }

    /// Its inputs and outputs by name, which a manifest need not declare.
    pub fn interface(&self) -> Result<&Interface> {
        let message = || format!("{}: the manifest declares no interface", self.path.display());
        self.manifest.interface().ok_or_else(|| Error::new(ErrorCode::InterfaceMismatch, message()))
    }

    /// The same program, able to verify with the tools that were recorded with `other`.
    #[must_use]
    pub fn with_tools_recorded_in(self, other: &Program) -> Program {
        Program { recorded_tools: other.recorded_tools.clone(), pins_tools: other.pins_tools, ..self }
    }

    /// The same program, able to verify with tools of these signatures, which its runs had.
    #[must_use]
    pub fn with_recorded_tools(self, recorded_tools: Signatures) -> Program {
        Program { recorded_tools, pins_tools: true, ..self }
    }

    /// The most model calls that its options let it be able to make, if they say.
    pub fn call_ceiling(&self) -> Option<u64> {
        self.settings().ceilings.agent_calls
    }

    /// Its files and their compiler, if it came as source.
    #[doc(hidden)]
    pub fn compiled(&self) -> Option<(&Findings, Compiler)> {
        let files = &self.source.as_ref()?.files;
        Some((files, files.compiler()?))
    }

    /// All that the compiler gave.
    #[doc(hidden)]
    pub fn compilation(&self) -> Option<&algal_compiler::Program> {
        self.source.as_ref().map(|source| &source.compiled)
    }

    /// The cell's place, and the name that the source has for it.
    #[doc(hidden)]
    pub fn locate(&self, path: &str) -> Option<(&Findings, Location, String)> {
        let (files, compiler) = self.compiled()?;
        let located = compiler.locate(&files.entry, path)?;
        let site =
            located.site.or_else(|| located.frames.into_iter().rev().find_map(|frame| frame.caller))?;
        Some((files, Location { source: site.source, range: site.cell.range }, site.cell.title))
    }

    /// The tools that its source declares and calls.
    #[doc(hidden)]
    pub fn tools(&self) -> &[algal_compiler::Tool] {
        self.source.as_ref().map_or(&[], |source| &source.compiled.tools)
    }

    /// The name and signature of each of those, also when the source is no longer at hand.
    pub(crate) fn declarations(&self) -> impl Iterator<Item = (&Text, &ToolSignature)> {
        let remembered = self.remembered_tools.iter().filter(|_| !self.has_source());
        self.tools().iter().map(|it| (&it.name, &it.signature)).chain(remembered)
    }

    /// Has the runtime tell executors what the source knows of each request.
    pub(crate) fn guide(&self, runtime: Runtime) -> Runtime {
        let Some(source) = self.source.clone() else { return runtime };
        let known = Mutex::new(BTreeMap::new());
        runtime.with_guides(move |path| {
            let mut known = known.lock().unwrap_or_else(PoisonError::into_inner);
            let ask = || source.files.compiler()?.guide(&source.files.entry, path);
            known.entry(path.to_owned()).or_insert_with(ask).clone()
        })
    }

    /// Admits it with no host: declarations stand in for tools.
    pub(crate) fn admit_alone(&self) -> Result<Arc<Graph>> {
        let mut catalog: MemoryCatalog = self.modules.iter().cloned().collect();
        self.tools().iter().for_each(|tool| catalog.insert_tool(tool.name.clone(), tool.signature.clone()));
        Ok(admit(&self.manifest, &mut catalog)?)
    }

    /// Whether one of its files is the library's, or is left out by its options.
    pub(crate) fn excludes(&self, key: &str) -> bool {
        stdlib::is_key(key)
            || self.source.as_deref().is_some_and(|Source { files, config, .. }| {
                config.as_ref().is_some_and(|config| {
                    config.excludes(&config.source_root().join(files.root.real_path(key)))
                })
            })
    }

    pub(crate) fn check_runnable(&self) -> Result<()> {
        self.objections().map_or(Ok(()), |objections| Err(LoadError::from(objections).into()))
    }

    pub(crate) fn put_values(&self, store: &mut dyn Store) -> Result<()> {
        self.values.iter().try_for_each(|value| store.put(Shelf::Values, value).map(drop))
    }

    /// Stores all of it, the root last, so that a stored root is never without its children.
    pub(crate) fn put(&self, store: &mut dyn Store) -> Result<()> {
        self.put_values(store)?;
        let children = self.modules.iter().filter(|module| **module != self.manifest);
        children.chain([&self.manifest]).try_for_each(|manifest| store.put_manifest(manifest).map(drop))
    }

    pub(crate) fn settings(&self) -> Settings {
        let configured = self.source.as_deref().and_then(|Source { files, config, .. }| {
            let config = config.as_ref()?;
            Some(config.settings(&config.source_root().join(files.root.real_path(&files.entry))))
        });
        configured.unwrap_or_default()
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Program").field("path", &self.path).field("digest", &self.digest()).finish()
    }
}
