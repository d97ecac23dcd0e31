//! Loading a program: `.algal` source, a manifest or a bundle.

use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use algal_compiler::{Code, Compiler, Diagnostic, Dialect, Location, Sources, Values, handled_failures};
use algal_contract::manifest::Interface;
use algal_contract::receipt::Outcome;
use algal_contract::{Bundle, Error, ErrorCode, Manifest, Receipt, Result, Value, bundle};
use algal_project::{Entry, EntryError, Root};
use algal_runtime::{Overlay, Shelf, Store};

use crate::exit::Failure;
use crate::files;
use crate::host::Signatures;
use crate::report::Findings;
use crate::report::diagnosis::Drawing;

#[derive(clap::Args)]
pub(crate) struct ProgramArgs {
    /// A .algal file, a manifest or a bundle
    pub(crate) program: PathBuf,
    #[command(flatten)]
    pub(crate) root: RootFlag,
}

#[derive(clap::Args)]
pub(crate) struct RootFlag {
    /// The folder that imports cannot leave [default: from algal.toml, else the program's own]
    #[arg(long, value_name = "DIR", display_order = 50)]
    pub(crate) source_root: Option<PathBuf>,
}

#[derive(clap::Args)]
pub(crate) struct StrictFlag {
    /// Accept only what the reference compiler accepts
    #[arg(long)]
    strict: bool,
}

impl RootFlag {
    /// The source files that these files and folders stand for.
    pub(crate) fn discover(&self, paths: &[PathBuf]) -> Result<algal_project::Discovery> {
        let found = algal_project::Locator::new(self.source_root.as_deref()).discover(paths);
        found.map_err(|(path, error)| match error {
            EntryError::Config(mistake) => Error::new(ErrorCode::ParseFailed, mistake.to_string()),
            _ => Error::new(ErrorCode::IoFailed, format!("{}: {error}", path.display())),
        })
    }
}

impl StrictFlag {
    pub(crate) fn dialect(&self) -> Dialect {
        if self.strict { Dialect::Strict } else { Dialect::Extended }
    }
}

impl ProgramArgs {
    pub(crate) fn load(&self) -> Result<Program, Failure> {
        self.load_as(Dialect::Extended)
    }

    /// The dialect that the program's `algal.toml` asks for. Loading reports a mistake in that file.
    pub(crate) fn configured_dialect(&self) -> Dialect {
        let entry = Entry::locate(&self.program, self.root.source_root.as_deref());
        entry.map(|entry| entry.settings().dialect).unwrap_or_default()
    }

    pub(crate) fn load_as(&self, dialect: Dialect) -> Result<Program, Failure> {
        Program::load(&self.program, &self.root, dialect)
    }
}

// A receipt and the program that it was made from.
#[derive(clap::Args)]
pub(crate) struct RecordedArgs {
    /// A receipt file, or the address of a stored receipt; for `verify`, also a folder of receipts
    pub(crate) receipt: PathBuf,
    /// A .algal file, a manifest or a bundle [default: the stored manifest]
    program: Option<PathBuf>,
    #[command(flatten)]
    root: RootFlag,
}

impl RecordedArgs {
    pub(crate) fn named_program(&self) -> Result<Option<Program>, Failure> {
        self.program.as_ref().map(|path| Program::load(path, &self.root, Dialect::Extended)).transpose()
    }

    pub(crate) fn load(&self, store: &dyn Store) -> Result<(Receipt, Program), Failure> {
        let receipt = files::receipt(&self.receipt, store)?;
        let program = match self.named_program()? {
            Some(program) => program,
            None => Program::stored(&receipt, &self.receipt, store)?,
        };
        Ok((receipt, program))
    }
}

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
}

/// What is known of a program that was compiled just now.
pub(crate) struct Source {
    pub(crate) compiled: algal_compiler::Program,
    pub(crate) warnings: Findings,
}

impl Program {
    pub(crate) fn load(path: &Path, root: &RootFlag, dialect: Dialect) -> Result<Program, Failure> {
        if is_source(path) {
            return compile(path, root.source_root.as_deref(), dialect);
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
        compiled(path, root, entry.into(), Compiler::new(files), Dialect::Extended)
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

/// Source under another name counts too, so that the error is about its name and not about JSON.
pub(crate) fn is_source(path: &Path) -> bool {
    let starts_like_source = || {
        let mut start = Vec::new();
        _ = File::open(path).and_then(|file| file.take(256).read_to_end(&mut start));
        start
            .iter()
            .find(|byte| byte.is_ascii_graphic())
            .is_some_and(|first| first.is_ascii_alphabetic() || *first == b'/')
    };
    match path.extension().and_then(OsStr::to_str) {
        Some("algal") => true,
        Some("json") => false,
        // A pipe can be read only once.
        _ => path.is_file() && starts_like_source(),
    }
}

fn compile(path: &Path, source_root: Option<&Path>, dialect: Dialect) -> Result<Program, Failure> {
    let Entry { root, key, .. } = Entry::locate(path, source_root).map_err(|error| misplaced(path, error))?;
    compiled(path, root.clone(), key, Compiler::new(root), dialect)
}

fn compiled(
    path: &Path,
    root: Root,
    key: String,
    compiler: Compiler,
    dialect: Dialect,
) -> Result<Program, Failure> {
    let compilation = compiler.compile(&key, dialect);
    let findings =
        Findings { root, entry: key, compiler: Some(compiler), diagnostics: compilation.diagnostics };
    let Some(compiled) = compilation.program else { return Err(Failure::Source(Box::new(findings))) };
    Ok(Program {
        path: path.into(),
        manifest: compiled.manifest.clone(),
        modules: compiled.modules.clone(),
        values: Vec::new(),
        source: Some(Source { compiled, warnings: findings }),
        recorded_tools: Signatures::new(),
    })
}

/// A file with no place under the root has no key, so the error names it as it was typed.
pub(crate) fn misplaced(path: &Path, error: EntryError) -> Failure {
    if let EntryError::Config(mistake) = error {
        return Error::new(ErrorCode::ParseFailed, mistake.to_string()).into();
    }
    let entry = path.to_string_lossy().into_owned();
    let location = Location { source: entry.as_str().into(), range: Default::default() };
    let diagnostics = vec![Diagnostic::error(Code::UnreadableFile, location, error.to_string())];
    Failure::Source(Box::new(Findings { root: Root::new(""), entry, compiler: None, diagnostics }))
}
