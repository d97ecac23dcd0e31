//! Making a program of a file, of text in memory, or of what a run left. None of it writes to a store.

use std::path::Path;
use std::sync::Arc;

use algal_compiler::{Compiler, Dialect};
use algal_contract::{Bundle, Error, ErrorCode, Manifest, Receipt, Result, Value, bundle, json};
use algal_process::evidence::Evidence;
use algal_project::{Config, Entry, EntryError, Root};
use algal_runtime::Store;

use super::{Program, Signatures, Source};
use crate::files;
use crate::findings::{Findings, LoadError};

impl Program {
    /// Reads a `.algal` or `.dl` file, a manifest or a bundle, as the commands do and with no host.
    ///
    /// Imports cannot leave `source_root`. Without one, the root is that of the nearest `algal.toml`, or else the
    /// file's own folder.
    pub fn load(path: &Path, source_root: Option<&Path>, dialect: Dialect) -> Result<Program, LoadError> {
        Program::load_under(path, source_root, dialect, None)
    }

    /// Whether a file is taken for source, which a `.dl` file of rules is too. Only its name counts.
    pub fn is_source(path: &Path) -> bool {
        path.extension().is_some_and(|extension| extension == "algal" || extension == "dl")
    }

    /// A manifest or a bundle, as JSON.
    pub fn parse(document: &Value) -> Result<Program> {
        if document.get("contract").and_then(Value::as_str) == Some(bundle::CONTRACT) {
            Bundle::parse(document).map(Program::from)
        } else {
            Manifest::parse(document).map(Program::from)
        }
    }

    /// The stored manifest that a receipt is a run of.
    pub fn stored(receipt: &Receipt, store: &dyn Store) -> Result<Program> {
        let digest = receipt.manifest_digest;
        let message =
            || format!("manifest {digest} is not in the store; name the program as well as the receipt");
        Ok(store.manifest(digest)?.ok_or_else(|| Error::new(ErrorCode::StoreMiss, message()))?.into())
    }

    /// The same program, which errors call by this path.
    #[must_use]
    pub fn at(self, path: &Path) -> Program {
        Program { path: path.into(), ..self }
    }

    /// `config`, if given, takes the place of the nearest `algal.toml`.
    pub(crate) fn load_under(
        path: &Path,
        source_root: Option<&Path>,
        dialect: Dialect,
        config: Option<&Arc<Config>>,
    ) -> Result<Program, LoadError> {
        if !Program::is_source(path) {
            return Ok(read_compiled(path)?.at(path));
        }
        let Entry { root, key, config: nearest, .. } =
            Entry::locate(path, source_root).map_err(|error| match error {
                EntryError::Config(mistake) => LoadError::from(mistake),
                _ => Findings::misplaced(path.to_string_lossy().into_owned(), error.to_string()).into(),
            })?;
        let compiler = Compiler::new(root.clone());
        compiler.work_ahead(&key);
        Ok(Program::compile(root, key, compiler, dialect, config.cloned().or(nearest))?.at(path))
    }

    /// Compiles the file `key`. `root` is only where messages say that the compiler's files are.
    #[doc(hidden)]
    pub fn compile(
        root: Root,
        key: String,
        compiler: Compiler,
        dialect: Dialect,
        config: Option<Arc<Config>>,
    ) -> Result<Program, Box<Findings>> {
        let (compilation, path) = (compiler.compile(&key, dialect), root.path(&key));
        let files = Findings::new(root, key, compiler, compilation.diagnostics);
        let Some(compiled) = compilation.program else { return Err(Box::new(files)) };
        let (manifest, modules) = (compiled.manifest.clone(), compiled.modules.clone());
        Ok(Program {
            path,
            modules,
            source: Some(Arc::new(Source { compiled, files, config })),
            ..manifest.into()
        })
    }
}

fn read_compiled(path: &Path) -> Result<Program, LoadError> {
    let document = files::read_bytes(path, files::LARGE, |bytes| Ok(json::parse(bytes)))?;
    // It may be source under another name, which the reference refuses as it does any source.
    if let Err(error) = &document
        && path.extension().is_none_or(|extension| extension != "json")
    {
        let reason = format!(
            "this file's name does not end in `.algal` or `.dl`, and as JSON it has an error: {}",
            error.message
        );
        return Err(Findings::misplaced(path.to_string_lossy().into_owned(), reason).into());
    }
    Ok(document.and_then(|document| Program::parse(&document)).map_err(files::about(path.display()))?)
}

impl From<Manifest> for Program {
    fn from(manifest: Manifest) -> Program {
        Program {
            path: manifest.key().as_str().into(),
            manifest,
            modules: Vec::new(),
            values: Vec::new(),
            source: None,
            recorded_tools: Signatures::new(),
            remembered_tools: Signatures::new(),
            pins_tools: false,
            has_no_project: false,
            recorded_credentials: Vec::new(),
            barred_variables: Vec::new(),
            withheld: None,
            supplied: Box::default(),
            grant: None,
        }
    }
}

impl From<Bundle> for Program {
    fn from(bundle: Bundle) -> Program {
        Program {
            modules: bundle.manifests().values().cloned().collect(),
            values: bundle.values().values().cloned().collect(),
            ..bundle.root().clone().into()
        }
    }
}

impl From<&Evidence> for Program {
    fn from(Evidence { manifest, modules, tools, .. }: &Evidence) -> Program {
        Program { modules: modules.clone(), recorded_tools: tools.clone(), ..manifest.clone().into() }
    }
}

impl From<Box<Findings>> for LoadError {
    fn from(findings: Box<Findings>) -> LoadError {
        LoadError::Source(findings)
    }
}
