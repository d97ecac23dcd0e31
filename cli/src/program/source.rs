//! Loading a program that comes as source.

use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use algal_compiler::{Code, Compiler, Diagnostic, Dialect, Location};
use algal_contract::{Error, ErrorCode};
use algal_project::{Entry, EntryError, Root};

use super::{Program, Source};
use crate::exit::Failure;
use crate::host::Signatures;
use crate::report::Findings;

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

pub(super) fn compile(path: &Path, source_root: Option<&Path>, dialect: Dialect) -> Result<Program, Failure> {
    let Entry { root, key, .. } = Entry::locate(path, source_root).map_err(|error| misplaced(path, error))?;
    compiled(path, root.clone(), key, Compiler::new(root), dialect)
}

pub(super) fn compiled(
    path: &Path,
    root: Root,
    key: String,
    compiler: Compiler,
    dialect: Dialect,
) -> Result<Program, Failure> {
    compiler.work_ahead(&key);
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
        recorded_credentials: Vec::new(),
    })
}

/// A file with no place under the root has no key, so the error names it as it was typed.
fn misplaced(path: &Path, error: EntryError) -> Failure {
    if let EntryError::Config(mistake) = error {
        return Error::new(ErrorCode::ParseFailed, mistake.to_string()).into();
    }
    let entry = path.to_string_lossy().into_owned();
    let location = Location { source: entry.as_str().into(), range: Default::default() };
    let diagnostics = vec![Diagnostic::error(Code::UnreadableFile, location, error.to_string())];
    Failure::Source(Box::new(Findings { root: Root::new(""), entry, compiler: None, diagnostics }))
}
