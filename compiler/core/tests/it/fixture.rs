//! Projects for tests: folders of the repository, and files written in one string.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use algal_compiler::{Compilation, Compiler, Dialect, ReadError, Sources};
use algal_contract::{Value, json};

pub(crate) struct Folder(pub(crate) PathBuf);

impl Sources for Folder {
    fn read(&self, key: &str) -> Result<Arc<str>, ReadError> {
        let bytes = fs::read(self.0.join(key)).map_err(|_| ReadError::Missing)?;
        String::from_utf8(bytes).map(Arc::from).map_err(|_| ReadError::NotUtf8)
    }
}

pub(crate) fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

pub(crate) fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

pub(crate) fn read_json(path: &Path) -> Value {
    json::parse(read(path)).unwrap()
}

/// What a folder of the repository holds, sorted.
pub(crate) fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    assert!(!paths.is_empty(), "{} is empty", folder.display());
    paths
}

/// A compiler for `text`, which is `main.algal` up to the first line of the form `//- KEY`.
pub(crate) fn project(text: &str) -> Compiler {
    let text = format!("main.algal\n{text}");
    let file =
        |part: &str| part.split_once('\n').map(|(key, text)| (key.to_owned(), text.to_owned())).unwrap();
    Compiler::new(text.split("\n//- ").map(file).collect::<Vec<_>>())
}

pub(crate) fn compile(text: &str) -> Compilation {
    project(text).compile("main.algal", Dialect::Extended)
}

/// The code of each error, with the text that it points at.
pub(crate) fn errors(text: &str) -> Vec<String> {
    let compiler = project(text);
    let diagnostics = compiler.compile("main.algal", Dialect::Extended).diagnostics;
    let errors = diagnostics.iter().filter(|diagnostic| diagnostic.is_error());
    errors
        .map(|error| {
            format!(
                "{} {}",
                error.code,
                &compiler.text(&error.location.source).unwrap()[error.location.range]
            )
        })
        .collect()
}
