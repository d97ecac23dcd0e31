//! A program's source as text, and the same program with other text.

use std::ops::Range;
use std::path::Path;

use algal_compiler::{Compiler, Dialect, Sources, stdlib};
use algal_contract::{Error, ErrorCode, Text};
use algal_project::{Entry, EntryError, Root};

use super::{Program, Source};
use crate::findings::LoadError;

/// The files below a folder, for [`Host::compile`](crate::Host::compile). No link is followed.
pub fn files_in(folder: &Path) -> impl Sources + Clone + use<> {
    Root::new(folder)
}

/// The text of the library's program with this import path, such as `std/data/count.algal`.
pub fn library_source(path: &str) -> Option<&'static str> {
    stdlib::PROGRAMS.iter().find(|program| program.import_path() == path).map(stdlib::Program::text)
}

impl Program {
    /// The key and the text of each file that it was compiled from, the entry first and the library's left out.
    /// [`Host::compile`](crate::Host::compile) takes them. There are none without source.
    pub fn sources(&self) -> Vec<(String, String)> {
        let Some(Source { compiled, files, .. }) = self.source.as_deref() else { return Vec::new() };
        let own = compiled.files.iter().filter(|key| !stdlib::is_key(key));
        own.filter_map(|key| Some((key.to_string(), files.text(key)?.to_string()))).collect()
    }

    /// The title of each test in the entry file, and where it stands in that file's text.
    pub fn test_ranges(&self) -> Vec<(Text, Range<usize>)> {
        let tests = self.compiled().map(|(files, compiler)| compiler.tests(&files.entry));
        tests.into_iter().flatten().map(|test| (test.title, test.location.range.into())).collect()
    }

    /// What it would be if its entry file had this text. It can import only the files that it does now, and the library.
    pub fn revised(&self, text: &str) -> Result<Program, LoadError> {
        let entry = &self.own_source()?.files.entry;
        let others = self.sources().into_iter().skip(1);
        Ok(self
            .in_project(entry, [(entry.clone(), text.into())].into_iter().chain(others).collect())?
            .at(&self.path))
    }

    /// A program of one file that is on no disk, and runs with the models and tools of this one's project.
    pub fn sibling(&self, name: &str, text: &str) -> Result<Program, LoadError> {
        self.in_project(name, vec![(name.into(), text.into())])
    }

    /// The same source, as if its files were below `folder`: it runs with the models and tools of the `algal.toml` that
    /// is in force there, whatever those files now hold.
    pub fn housed_in(&self, folder: &Path) -> Result<Program, LoadError> {
        let entry = self.own_source()?.files.entry.clone();
        let Entry { root, config, .. } =
            Entry::locate(&folder.join("any"), Some(folder)).map_err(|error| match error {
                EntryError::Config(mistake) => Error::from(mistake),
                _ => Error::new(ErrorCode::IoFailed, format!("{}: {error}", folder.display())),
            })?;
        Ok(Program::compile(root, entry, Compiler::new(self.sources()), Dialect::Extended, config)?)
    }

    fn in_project(&self, entry: &str, sources: Vec<(String, String)>) -> Result<Program, LoadError> {
        let Source { files, config, .. } = self.own_source()?;
        Ok(Program::compile(
            files.root.clone(),
            entry.into(),
            Compiler::new(sources),
            Dialect::Extended,
            config.clone(),
        )?)
    }

    fn own_source(&self) -> Result<&Source, Error> {
        let message = || format!("{} is not a .algal file", self.path.display());
        self.source.as_deref().ok_or_else(|| Error::new(ErrorCode::ParseFailed, message()))
    }
}
