//! One file's text before and after formatting.

use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use algal::Findings;
use algal_compiler::{Compiler, MAX_FILE_BYTES, ReadError, Sources, datalog};
use algal_contract::{Error, ErrorCode};
use algal_fmt::LineEnd;
use algal_project::Root;
use similar::TextDiff;

use crate::exit::{Failure, Result};
use crate::files::{self, Draft};
use crate::terminal::mask_line;

pub(super) const STDIN: &str = "<stdin>";

/// From a file's name and text to its new text.
type Formatter = fn(&str, &str) -> std::result::Result<String, algal_fmt::Error>;

pub(super) struct Rewrite {
    /// The file's path, for people.
    pub(super) name: String,
    /// As saved, with any byte order mark.
    old: Arc<str>,
    pub(super) new: String,
}

impl Rewrite {
    pub(super) fn of_file(root: &Root, key: &str, format: Formatter) -> Result<Rewrite> {
        Rewrite::of(root.path(key).display().to_string(), root.read(key), format)
    }

    pub(super) fn of_stdin() -> Result<Rewrite> {
        let text = read_stdin();
        let holds_rules = text.as_deref().is_ok_and(datalog::starts_as_rules);
        let extension = if holds_rules { datalog::EXTENSION } else { "" };
        Rewrite::of(format!("{STDIN}{extension}"), text, algal_fmt::format_file)
    }

    fn of(
        name: String,
        text: std::result::Result<Arc<str>, ReadError>,
        format: Formatter,
    ) -> Result<Rewrite> {
        let old = text.map_err(|error| Error::new(ErrorCode::ParseFailed, format!("{name} {error}")))?;
        match format(&name, &old) {
            Ok(new) => Ok(Rewrite { name, old, new }),
            Err(error) => Err(refusal(name, old, error)),
        }
    }

    pub(super) fn changes(&self) -> bool {
        // A checkout may have given a formatted file its own line ends.
        *self.old != LineEnd::of(&self.old).apply(&self.new)
    }

    /// The changes, as `patch -p0` reads them.
    pub(super) fn diff(&self) -> String {
        let name = mask_line(&self.name);
        TextDiff::from_lines(&*self.old, &*self.new).unified_diff().header(&name, &name).to_string()
    }

    pub(super) fn draft(&self, target: &Path) -> algal_contract::Result<Draft<'_>> {
        Draft::new(target, &self.new).map_err(files::unwritable(self.name.as_ref()))
    }

    pub(super) fn save(&self, draft: Draft) -> algal_contract::Result<()> {
        draft.put_in_place().map_err(files::unwritable(self.name.as_ref()))
    }
}

fn read_stdin() -> std::result::Result<Arc<str>, ReadError> {
    let mut bytes = Vec::new();
    let read = io::stdin().take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes);
    if read.map_err(|error| ReadError::Io(error.to_string()))? > MAX_FILE_BYTES {
        return Err(ReadError::TooLarge);
    }
    str::from_utf8(&bytes).map(Arc::from).map_err(|_| ReadError::NotUtf8)
}

/// The file's syntax errors if it has any, and else the formatter's own reason.
fn refusal(name: String, text: Arc<str>, error: algal_fmt::Error) -> Failure {
    let compiler = Compiler::new(vec![(name.clone(), text)]);
    let diagnostics = compiler.syntax_errors(&name);
    if diagnostics.is_empty() {
        let code =
            if error == algal_fmt::Error::Unsafe { ErrorCode::Internal } else { ErrorCode::ParseFailed };
        return Error::new(code, format!("{name} is left as it is: {error}")).into();
    }
    Findings::new(Root::new(""), name, compiler, diagnostics).into()
}
