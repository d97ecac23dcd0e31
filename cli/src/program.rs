//! The arguments that name a program.

use std::path::{Path, PathBuf};

use algal::store::Store;
use algal::{Dialect, Findings, Program};
use algal_compiler::Compiler;
use algal_contract::{Error, ErrorCode, Receipt, Result};
use algal_project::{Discovery, Entry, EntryError, Locator, Sought};

use crate::exit::{Failure, usage};
use crate::files;
use crate::terminal::{self, count};

#[derive(clap::Args)]
pub(crate) struct ProgramArgs {
    /// A .algal file, a manifest or a bundle
    pub(crate) program: PathBuf,
    #[command(flatten)]
    pub(crate) root: RootFlag,
}

#[derive(Clone, clap::Args)]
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
    pub(crate) fn load(&self, path: &Path) -> Result<Program, Failure> {
        Program::load(path, self.source_root.as_deref(), Dialect::Extended)
    }

    /// The source files that these files and folders stand for.
    pub(crate) fn discover(&self, paths: &[PathBuf], sought: Sought) -> Result<Discovery> {
        let found = Locator::new(self.source_root.as_deref()).discover(paths, sought);
        found.map_err(|(path, error)| match error {
            EntryError::Config(mistake) => Error::new(ErrorCode::ParseFailed, mistake.to_string()),
            _ => Error::new(ErrorCode::IoFailed, format!("{}: {error}", path.display())),
        })
    }

    /// The same for a command that needs at least one file to `verb`.
    pub(crate) fn entries(&self, paths: &[PathBuf], sought: Sought, verb: &str) -> Result<Vec<Entry>> {
        let found = self.discover(paths, sought)?;
        warn_of_outsiders(&found);
        if found.entries.is_empty() { Err(no_files(verb)) } else { Ok(found.entries) }
    }
}

/// What a file that a search found turns out to hold.
pub(crate) enum Found {
    Program(Program),
    /// No program, and no error.
    Declarations(Findings),
}

impl Found {
    pub(crate) fn program(self) -> Option<Program> {
        if let Found::Program(program) = self { Some(program) } else { None }
    }
}

/// Compiles a file that a search found, with the compiler of its neighbours.
pub(crate) fn compile(entry: &Entry, compiler: &Compiler, dialect: Dialect) -> Result<Found, Box<Findings>> {
    let (root, key) = (entry.root.clone(), entry.key.clone());
    if !compiler.is_declarations(&key) {
        return Program::compile(root, key, compiler.clone(), dialect, entry.config.clone())
            .map(Found::Program);
    }
    let findings =
        Findings::new(root, key, compiler.clone(), compiler.analyse(&entry.key, dialect).diagnostics);
    if findings.diagnostics.is_empty() { Ok(Found::Declarations(findings)) } else { Err(Box::new(findings)) }
}

pub(crate) fn warn_of_outsiders(found: &Discovery) {
    if let Some(first) = found.outside.first() {
        let (files, first) = (count(found.outside.len(), "file"), first.display());
        terminal::warn(format_args!("left out {files} outside the source root, such as {first}"));
    }
}

pub(crate) fn no_files(verb: &str) -> Error {
    Error::new(
        ErrorCode::IoFailed,
        format!("no .algal files to {verb}; hidden, ignored and excluded ones are left out"),
    )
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

    /// Also refuses source that compiles, and is known to give a wrong result.
    pub(crate) fn load_for_running(&self) -> Result<Program, Failure> {
        without_objections(self.load()?)
    }

    /// The same for a run on scripted answers, which some objections do not stop.
    pub(crate) fn load_for_rehearsal(&self) -> Result<Program, Failure> {
        let program = self.load()?;
        program.objections_to_rehearsal().map_or(Ok(()), Err)?;
        warn_of_objections(&program);
        Ok(program)
    }

    /// Refuses a manifest or a bundle.
    pub(crate) fn load_source(&self) -> Result<Program, Failure> {
        let not_source = || usage(format_args!("{} is not a .algal file", self.program.display())).into();
        Some(self.load()?).filter(Program::has_source).ok_or_else(not_source)
    }

    /// The dialect that the program's `algal.toml` asks for. Loading reports a mistake in that file.
    pub(crate) fn configured_dialect(&self) -> Dialect {
        let entry = Entry::locate(&self.program, self.root.source_root.as_deref());
        entry.map(|entry| entry.settings()).unwrap_or_default().dialect
    }

    pub(crate) fn load_as(&self, dialect: Dialect) -> Result<Program, Failure> {
        Program::load(&self.program, self.root.source_root.as_deref(), dialect)
    }
}

/// Points out what would stop a run where a manifest is handed on, since that no longer shows it.
pub(crate) fn warn_of_objections(program: &Program) {
    let Some(found) = program.objections() else { return };
    for objection in &found.diagnostics {
        let place = found.place(&objection.location);
        terminal::warn(format_args!("{place}: {} [{}]", objection.message, objection.code));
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
        self.program.as_ref().map(|path| self.root.load(path)).transpose()
    }

    pub(crate) fn load(&self, store: &dyn Store) -> Result<(Receipt, Program), Failure> {
        let receipt = files::receipt(&self.receipt, store)?;
        let program = match self.named_program()? {
            Some(program) => program,
            None => Program::stored(&receipt, store)?.at(&self.receipt),
        };
        Ok((receipt, program))
    }
}

/// Source that has a denied lint does not run.
pub(crate) fn without_objections(program: Program) -> Result<Program, Failure> {
    program.objections().map_or(Ok(program), |objections| Err(objections.into()))
}
