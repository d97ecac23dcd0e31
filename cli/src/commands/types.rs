//! `algalc types`: a typed client of a program.

use std::path::{Path, PathBuf};
use std::{fs, io};

use algal::files::resolve;
use algal::{Dialect, Program};
use algal_clients::{Link, MARK};
use algal_contract::{Error, ErrorCode};

use crate::exit::{Exit, Result, usage};
use crate::program::warn_of_objections;
use crate::{files, terminal};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A .algal or .dl file
    program: PathBuf,
    /// The client's language
    #[arg(long)]
    lang: Language,
    /// Write it here instead of printing it. A printed client belongs in the current folder
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Write nothing, and exit with 1 if the file is missing or out of date
    #[arg(long, requires = "out")]
    check: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Language {
    Python,
    Typescript,
}

impl Args {
    pub(crate) fn run(self) -> Result {
        let program = Program::load(&self.program, None, Dialect::Extended)?;
        warn_of_objections(&program);
        let client = self.client(&program)?;
        let Some(out) = &self.out else {
            terminal::print_source(&client)?;
            return Ok(Exit::Success);
        };
        files::targets([out.as_path()], &program.files())?;
        let before = present_text(out)?;
        if before == client {
            return Ok(Exit::Success);
        }
        if self.check {
            let state = if out.exists() { "out of date" } else { "missing" };
            terminal::note(format_args!("{} is {state}; run this command without --check", out.display()));
            return Ok(Exit::Negative);
        }
        if !before.trim().is_empty() && !before.contains(MARK) {
            let refusal = format!("refusing to replace {}: `algalc types` did not write it", out.display());
            return Err(usage(refusal).into());
        }
        files::write_all(&[(out, client)], &program.files())?;
        Ok(Exit::Success)
    }

    fn client(&self, program: &Program) -> Result<String> {
        let language = match self.lang {
            Language::Python => algal_clients::Language::Python,
            Language::Typescript => algal_clients::Language::TypeScript,
        };
        let link = Link { path: &self.path_from_client()?, signature: program.signature().digest() };
        let source = program.compiled();
        let client = source.and_then(|(files, it)| algal_clients::write(&it, &files.entry, link, language));
        let not_source =
            || format!("{} is not source, and only that names its types", self.program.display());
        Ok(client.ok_or_else(|| usage(not_source()))?)
    }

    /// Links are followed, as Python and Node follow them to the client.
    fn path_from_client(&self) -> Result<String> {
        let out = self.out.as_deref().unwrap_or(Path::new("client"));
        let folder = match &self.out {
            Some(out) => resolve(out).map(|file| file.with_file_name("")),
            None => dunce::canonicalize("."),
        };
        let folder = folder.map_err(files::unwritable(out))?;
        // The program keeps its own name, since its imports start from where that is.
        let beside = self.program.parent().filter(|it| *it != "").unwrap_or(Path::new("."));
        let program = dunce::canonicalize(beside).map_err(unreadable(beside))?;
        let program = program.join(self.program.file_name().unwrap_or_default());
        let path = pathdiff::diff_paths(&program, folder).unwrap_or(program);
        let not_text = || usage(format_args!("the path {} is not UTF-8", path.display()));
        Ok(path.to_str().ok_or_else(not_text)?.replace(std::path::MAIN_SEPARATOR, "/"))
    }
}

/// What a file holds, or nothing. A checkout may have changed its line ends.
fn present_text(path: &Path) -> Result<String> {
    let bytes = if path.is_file() { fs::read(path).map_err(unreadable(path))? } else { Vec::new() };
    Ok(String::from_utf8_lossy(&bytes).replace("\r\n", "\n"))
}

fn unreadable(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| Error::new(ErrorCode::IoFailed, format!("{}: cannot be read: {error}", path.display()))
}
