//! All the options, and finding the file that holds them.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use serde::Deserialize;

use crate::host::{Executor, Server, Tool};
use crate::mistake::{Mistake, OptionsError};
use crate::overrides::Overrides;
use crate::project::{Ceilings, Level};
use crate::{check, read};

/// The name of a project's file of options.
pub const FILE_NAME: &str = "algal.toml";
/// The name of a store's folder, unless another is chosen.
pub const DEFAULT_STORE: &str = ".algal";

const MAX_FILE_BYTES: u64 = 65_536;

/// The keys of `algal.toml`, and what a caller adds to them. The default has no file, no executor and no store.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// The folder that imports cannot leave. Default: the folder of the file.
    pub source_root: Option<PathBuf>,
    /// `algalc check` and `algalc compile` accept only what the reference compiler accepts. Default: `false`.
    pub strict: bool,
    /// Patterns, as in `.gitignore`, of source files that a search leaves out. If one is imported, its errors are
    /// reported, but it is neither linted nor fixed.
    pub exclude: Vec<String>,
    /// The highest worst cases to accept. A table inside it, such as `[ceilings."bulk/**"]`, has the same keys, and
    /// replaces them for the programs that match its pattern. For each key the last match wins, and a flag wins
    /// over all.
    #[cfg_attr(test, schemars(with = "crate::project::Limits"))]
    pub ceilings: Ceilings,
    /// The level of each lint that is not to have its default.
    pub lints: IndexMap<String, Level>,
    /// What answers model requests. One with no route goes to the route `default`, or else to the first executor.
    pub executors: IndexMap<String, Executor>,
    /// The executor of each route. An executor's own name is a route too.
    pub routes: IndexMap<String, String>,
    /// The MCP servers. One is started when a program could first call one of its tools.
    pub mcp: IndexMap<String, Server>,
    /// The tools, each under the name that programs declare. A name with a dot goes in quotes.
    pub tools: IndexMap<String, Tool>,
    /// The store's folder. Without one nothing is written, and there are no processes or mailboxes.
    #[serde(skip)]
    pub store: Option<PathBuf>,
    /// What wins over the file.
    #[serde(skip)]
    pub overrides: Overrides,
    #[serde(skip)]
    origin: Option<Arc<Origin>>,
}

/// The file that options were read from.
#[derive(Debug, PartialEq)]
struct Origin {
    /// With links resolved.
    folder: PathBuf,
    /// What errors call the file.
    shown: PathBuf,
    text: String,
}

impl Options {
    /// Those of the nearest `algal.toml` at or above `folder`, or the defaults if there is none. The store is `.algal`
    /// in `folder`, as for a command that is run there.
    ///
    /// # Errors
    ///
    /// If the folder is missing, or the file has a mistake.
    pub fn discover(folder: impl AsRef<Path>) -> Result<Options, OptionsError> {
        let folder = folder.as_ref();
        // The final `.` makes the empty path the working directory, and a file an error.
        let real = dunce::canonicalize(folder.join(".")).map_err(|error| {
            OptionsError::unplaced(format!("{}: cannot be read: {error}", folder.display()))
        })?;
        let nearest = real.ancestors().find(|folder| folder.join(FILE_NAME).is_file());
        let options = nearest.map(Options::read).transpose()?.unwrap_or_default();
        Ok(Options { store: Some(real.join(DEFAULT_STORE)), ..options })
    }

    /// Those of the `algal.toml` in this very folder, whose path has its links resolved.
    #[doc(hidden)]
    pub fn read(folder: &Path) -> Result<Options, OptionsError> {
        let path = folder.join(FILE_NAME);
        let here = dunce::canonicalize(".").ok();
        let shown = here.and_then(|here| pathdiff::diff_paths(&path, here)).unwrap_or_else(|| path.clone());
        let text = read_text(&path)
            .map_err(|reason| OptionsError::at(&shown, "", 0, format!("this file {reason}")))?;
        let text = text.strip_prefix('\u{feff}').unwrap_or(&text);
        let options: Options =
            read::options(text).map_err(|(at, message)| OptionsError::at(&shown, text, at.start, message))?;
        let origin = Origin { folder: folder.into(), shown, text: text.into() };
        let options = Options { origin: Some(Arc::new(origin)), ..options };
        options.check().map(|()| options)
    }

    /// The folder of the file that they came from, with links resolved. Its paths and commands start there.
    pub fn folder(&self) -> Option<&Path> {
        self.origin.as_ref().map(|origin| &*origin.folder)
    }

    /// Whether the entries fit together. Those of a file have passed this already.
    pub fn check(&self) -> Result<(), OptionsError> {
        check::tables(&self.executors, &self.routes, &self.mcp, &self.tools).map_err(|it| self.locate(it))
    }

    /// Gives a mistake its place in the file or, for an entry that is not in one, the keys that lead to it.
    #[doc(hidden)]
    pub fn locate(&self, mistake: Mistake) -> OptionsError {
        let found = self.origin.as_ref().and_then(|it| Some((it, mistake.range(&it.text)?.start)));
        match found {
            Some((origin, at)) => OptionsError::at(&origin.shown, &origin.text, at, mistake.message),
            None => OptionsError::unplaced(format!("{}: {}", mistake.keys.join("."), mistake.message)),
        }
    }

    /// Every environment variable that holds a credential.
    pub fn credential_variables(&self) -> Vec<String> {
        let executors = self.executors.values().chain([&self.overrides.executor]);
        let commands = self.tools.values().filter(|tool| tool.command.is_some());
        (executors.flat_map(Executor::credential_variables))
            .chain(commands.flat_map(|tool| tool.credential_env.to_vec()))
            .chain(self.mcp.values().flat_map(Server::credential_variables))
            .collect()
    }
}

/// Unlike source, this file may be a link: several projects can share one.
fn read_text(path: &Path) -> Result<String, String> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes));
    if read.map_err(|error| format!("cannot be read: {error}"))? as u64 > MAX_FILE_BYTES {
        return Err(format!("is larger than the limit of {MAX_FILE_BYTES} bytes"));
    }
    String::from_utf8(bytes).map_err(|_| "is not UTF-8 text".into())
}
