//! What the compiler says of source, with the files that it points into.

use std::fmt;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use algal_compiler::{Code, Compiler, Diagnostic, Location, Sources, Span};
use algal_contract::{Error, ErrorCode};
use algal_options::OptionsError;
use algal_project::Root;

/// The diagnostics of one compilation. It displays as a line for each.
#[derive(Clone)]
pub struct Findings {
    #[doc(hidden)]
    pub root: Root,
    /// The key of the file that was compiled: its path below the source root.
    pub entry: String,
    /// Errors and warnings, in that file and in those that it imports.
    pub diagnostics: Vec<Diagnostic>,
    /// Absent if the entry could not even be placed under the root. A compiler serves one thread at a time.
    compiler: Option<Arc<Mutex<Compiler>>>,
    /// The entry's text, if no compiler read it.
    lone_text: Option<Arc<str>>,
}

/// Why there is no program.
#[derive(Debug)]
pub enum LoadError {
    /// `.algal` source was refused. The first diagnostic is an error.
    Source(Box<Findings>),
    /// Anything else: a file that cannot be read, a bad manifest, a mistake in `algal.toml`.
    Other(Error),
}

impl Findings {
    #[doc(hidden)]
    pub fn new(root: Root, entry: String, compiler: Compiler, diagnostics: Vec<Diagnostic>) -> Findings {
        Findings { root, entry, diagnostics, compiler: Some(Arc::new(Mutex::new(compiler))), lone_text: None }
    }

    /// For diagnostics whose keys are paths below `folder`, in files that are on the disk.
    pub fn in_folder(folder: &Path, entry: &str, diagnostics: Vec<Diagnostic>) -> Findings {
        let root = Root::new(folder);
        let lone_text = root.read(entry).ok().map(|text| text.trim_start_matches('\u{feff}').into());
        Findings { lone_text, ..Findings::new(root.clone(), entry.into(), Compiler::new(root), diagnostics) }
    }

    /// A file with no place under the root has no key, so the error names it as it was typed.
    pub(crate) fn misplaced(entry: String, reason: String) -> Findings {
        let location = Location { source: entry.as_str().into(), range: Default::default() };
        let diagnostics = vec![Diagnostic::error(Code::UnreadableFile, location, reason)];
        Findings { root: Root::new(""), entry, diagnostics, compiler: None, lone_text: None }
    }

    /// What was found in one text, such as a file of rules, that is called `key`.
    pub(crate) fn of_text(key: &str, text: &str, diagnostics: Vec<Diagnostic>) -> Findings {
        let lone_text = Some(text.strip_prefix('\u{feff}').unwrap_or(text).into());
        Findings { root: Root::new(""), entry: key.into(), diagnostics, compiler: None, lone_text }
    }

    /// The same files, with other diagnostics.
    pub(crate) fn with(&self, diagnostics: Vec<Diagnostic>) -> Findings {
        let Findings { root, entry, compiler, lone_text, .. } = self;
        let (compiler, lone_text) = (compiler.clone(), lone_text.clone());
        Findings { root: root.clone(), entry: entry.clone(), diagnostics, compiler, lone_text }
    }

    /// False if there was nothing to compile, as opposed to something wrong.
    pub fn entry_was_found(&self) -> bool {
        self.compiler.is_some() && self.root.path(&self.entry).is_file()
    }

    /// The path, from the working directory, of the file with this key.
    pub fn path(&self, key: &str) -> String {
        self.root.path(key).display().to_string()
    }

    /// The text that was compiled under this key.
    pub fn text(&self, key: &str) -> Option<Arc<str>> {
        self.lone_text.clone().filter(|_| key == self.entry).or_else(|| self.locked()?.text(key))
    }

    /// The lines and columns of a location.
    pub fn span(&self, location: &Location) -> Span {
        Span::of(&self.text(&location.source).unwrap_or_default(), location.range)
    }

    /// `PATH:LINE:COLUMN`.
    pub fn place(&self, location: &Location) -> String {
        let start = self.span(location).start;
        format!("{}:{}:{}", self.path(&location.source), start.line, start.column)
    }

    /// One diagnostic on one line, as in `main.algal:3:10: error[unknown-name]: …`.
    pub fn line(&self, found: &Diagnostic) -> String {
        let Diagnostic { location, severity, code, message, .. } = found;
        format!("{}: {}[{code}]: {message}", self.place(location), severity.as_str())
    }

    /// A snapshot for this thread, which shares all that the compilation found.
    #[doc(hidden)]
    pub fn compiler(&self) -> Option<Compiler> {
        self.locked().as_deref().cloned()
    }

    fn locked(&self) -> Option<MutexGuard<'_, Compiler>> {
        Some(self.compiler.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl fmt::Display for Findings {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<_> = self.diagnostics.iter().map(|found| self.line(found)).collect();
        formatter.write_str(&lines.join("\n"))
    }
}

impl fmt::Debug for Findings {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.diagnostics.iter().map(|found| self.line(found))).finish()
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            LoadError::Source(findings) => findings.fmt(formatter),
            LoadError::Other(error) => error.fmt(formatter),
        }
    }
}

impl std::error::Error for LoadError {}

impl From<Findings> for LoadError {
    fn from(findings: Findings) -> LoadError {
        LoadError::Source(Box::new(findings))
    }
}

impl From<Error> for LoadError {
    fn from(error: Error) -> LoadError {
        LoadError::Other(error)
    }
}

impl From<OptionsError> for LoadError {
    fn from(mistake: OptionsError) -> LoadError {
        LoadError::Other(mistake.into())
    }
}

impl From<LoadError> for Error {
    fn from(error: LoadError) -> Error {
        match error {
            LoadError::Source(findings) => Error::new(ErrorCode::ParseFailed, findings.to_string()),
            LoadError::Other(error) => error,
        }
    }
}
