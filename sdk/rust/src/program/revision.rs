//! A program's source as text, and the same program with other text.

use std::ops::Range;

use algal_compiler::{Compiler, Dialect, stdlib};
use algal_contract::{Error, ErrorCode, Text};

use super::{Program, Source};
use crate::findings::LoadError;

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
