//! `algal compile` and `algalc compile`.

use std::path::{Path, PathBuf};

use algal::Program;
use algal::store::MemoryStore;
use algal_compiler::Dialect;
use algal_contract::Value;

use crate::exit::{Exit, Result, usage};
use crate::extensions;
use crate::files;
use crate::host;
use crate::program::{ProgramArgs, StrictFlag, warn_of_objections};
use crate::terminal::{self, json_line};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    program: ProgramArgs,
    /// Write the manifest here instead of printing it
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Also write the map from cells to source
    #[arg(long, value_name = "FILE")]
    source_map: Option<PathBuf>,
    /// Also write a bundle, which holds every program that this one calls
    #[arg(long, value_name = "FILE")]
    bundle_out: Option<PathBuf>,
}

// `algalc compile`, which has a strict mode.
#[derive(clap::Args)]
pub(crate) struct AuthorArgs {
    #[command(flatten)]
    shared: Args,
    #[command(flatten)]
    strict: StrictFlag,
}

impl AuthorArgs {
    pub(crate) fn run(self) -> Result {
        let dialect = match self.strict.dialect() {
            Dialect::Strict => Dialect::Strict,
            Dialect::Extended => self.shared.program.configured_dialect(),
        };
        self.shared.compile(dialect)
    }
}

impl Args {
    pub(crate) fn run(self) -> Result {
        self.compile(Dialect::Extended)
    }

    fn compile(self, dialect: Dialect) -> Result {
        let program = self.program.load_as(dialect)?;
        warn_of_objections(&program);
        let graph = host::check_alone(&program)?;
        let manifest = program.manifest().to_value();
        let mut outputs: Vec<(&Path, String)> = Vec::new();
        if let Some(path) = &self.out {
            outputs.push((path, json_line(&manifest)));
        }
        if let Some(path) = &self.source_map {
            outputs.push((path, json_line(&source_map(&program)?)));
        }
        if let Some(path) = &self.bundle_out {
            outputs.push((path, json_line(&program.bundle(&MemoryStore::new())?.to_value())));
        }
        files::write_all(&outputs, &program.files())?;
        if self.out.is_none() {
            terminal::print_json(&manifest)?;
        }
        extensions::note(program.path().display(), &extensions::of_program(&program, graph.as_deref()));
        Ok(Exit::Success)
    }
}

fn source_map(program: &Program) -> Result<Value> {
    let map = program.compiled().and_then(|(files, compiler)| compiler.source_map(&files.entry));
    Ok(map.ok_or_else(|| usage("--source-map needs a .algal file"))?.to_value())
}
