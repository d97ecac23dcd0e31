//! The arguments that name a program.

use std::path::PathBuf;

use algal_compiler::{Diagnostic, Dialect, Settings};
use algal_contract::{Error, ErrorCode, Receipt, Result};
use algal_project::{Discovery, Entry, EntryError, Locator};
use algal_runtime::Store;

use super::Program;
use crate::exit::Failure;
use crate::files;
use crate::report::Findings;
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
    /// The source files that these files and folders stand for.
    pub(crate) fn discover(&self, paths: &[PathBuf]) -> Result<Discovery> {
        let found = Locator::new(self.source_root.as_deref()).discover(paths);
        found.map_err(|(path, error)| match error {
            EntryError::Config(mistake) => Error::new(ErrorCode::ParseFailed, mistake.to_string()),
            _ => Error::new(ErrorCode::IoFailed, format!("{}: {error}", path.display())),
        })
    }

    /// The same for a command that needs at least one file to `verb`.
    pub(crate) fn entries(&self, paths: &[PathBuf], verb: &str) -> Result<Vec<Entry>> {
        let found = self.discover(paths)?;
        warn_of_outsiders(&found);
        if found.entries.is_empty() { Err(no_files(verb)) } else { Ok(found.entries) }
    }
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
        let mut program = self.load()?;
        let diagnostics = self.objections(&program);
        match program.source.take_if(|_| !diagnostics.is_empty()) {
            Some(source) => Err(Failure::Source(Box::new(Findings { diagnostics, ..source.warnings }))),
            None => Ok(program),
        }
    }

    /// Points out the same where a manifest is handed on, since that no longer shows it.
    pub(crate) fn warn_of_objections(&self, program: &Program) {
        let Some(source) = &program.source else { return };
        for objection in self.objections(program) {
            let place = source.warnings.place(&objection.location);
            terminal::warn(format_args!("{place}: {} [{}]", objection.message, objection.code));
        }
    }

    fn objections(&self, program: &Program) -> Vec<Diagnostic> {
        let Some((findings, compiler)) = program.compiled() else { return Vec::new() };
        compiler.objections_to_running(&findings.entry, &self.settings())
    }

    /// The dialect that the program's `algal.toml` asks for. Loading reports a mistake in that file.
    pub(crate) fn configured_dialect(&self) -> Dialect {
        self.settings().dialect
    }

    fn settings(&self) -> Settings {
        let entry = Entry::locate(&self.program, self.root.source_root.as_deref());
        entry.map(|entry| entry.settings()).unwrap_or_default()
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
