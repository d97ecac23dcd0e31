//! Running git.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use algal::command::{Ending, Errand};
use algal::{Error, ErrorCode, Result};

/// Git sets these for its hooks. A child that inherited them would work on the user's repository, wherever it ran.
pub(crate) const REDIRECTIONS: [&str; 7] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_PREFIX",
];
/// Whatever the user has set, no hook runs, every change is seen, and nothing is written that was not asked for.
const SETTINGS: [&str; 7] = [
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "core.ignoreStat=false",
    "core.trustctime=true",
    "core.checkStat=default",
    "core.safecrlf=false",
    "gc.auto=0",
];
const TIMEOUT: Duration = Duration::from_mins(10);
const MAX_OUTPUT_BYTES: usize = 256 << 20;

/// Git, in one folder.
pub(crate) struct Git {
    folder: PathBuf,
    /// Where its own files are, if not in that folder.
    own: Option<PathBuf>,
}

impl Git {
    pub(crate) fn at(folder: &Path) -> Git {
        Git { folder: folder.into(), own: None }
    }

    /// It looks at the files in `folder`, and not at any `.git` there.
    pub(crate) fn apart(own: &Path, folder: &Path) -> Git {
        Git { folder: folder.into(), own: Some(own.into()) }
    }

    /// The one line that it prints.
    pub(crate) fn line<S: AsRef<OsStr>>(&self, words: &[S]) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.output(words, Vec::new())?).trim_end_matches(['\r', '\n']).into())
    }

    /// The paths that it lists with `-z`.
    pub(crate) fn paths<S: AsRef<OsStr>>(&self, words: &[S]) -> Result<Vec<String>> {
        let listed = self.output(words, Vec::new())?;
        Ok(String::from_utf8_lossy(&listed).split_terminator('\0').map(String::from).collect())
    }

    /// The commit that a name such as `HEAD` stands for.
    pub(crate) fn commit(&self, name: &str) -> Option<String> {
        self.line(&["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{name}^{{commit}}")])
            .ok()
    }

    pub(crate) fn output<S: AsRef<OsStr>>(&self, words: &[S], input: Vec<u8>) -> Result<Vec<u8>> {
        let too_long = || Error::new(ErrorCode::BudgetExhausted, "git printed more than 256 MiB");
        self.output_within(words, input, MAX_OUTPUT_BYTES)?.ok_or_else(too_long)
    }

    /// `None` if it prints more than `most_bytes`.
    pub(crate) fn output_within<S: AsRef<OsStr>>(
        &self,
        words: &[S],
        input: Vec<u8>,
        most_bytes: usize,
    ) -> Result<Option<Vec<u8>>> {
        let mut command = placed(Command::new("git"), &self.folder);
        if let Some(own) = &self.own {
            command.env("GIT_DIR", own).env("GIT_WORK_TREE", &self.folder);
        }
        command
            .arg("--no-optional-locks")
            .args(SETTINGS.iter().flat_map(|setting| ["-c", setting]))
            .args(words);
        let failed = |why: String| {
            let verb = words.first().map(|verb| verb.as_ref().to_string_lossy()).unwrap_or_default();
            Error::new(ErrorCode::IoFailed, format!("`git {verb}` in {} {why}", self.folder.display()))
        };
        let ran = Errand { command, input, timeout: TIMEOUT, most_bytes }.ask();
        let ran = ran.map_err(|error| failed(format!("could not be run: {error}")))?;
        match ran.ending {
            Ending::Exited(0) => Ok(Some(ran.output)),
            Ending::Overran => Ok(None),
            Ending::TimedOut => Err(failed("took more than ten minutes".into())),
            Ending::Exited(_) | Ending::Killed => Err(failed(format!("failed: {}", ran.complaint))),
        }
    }
}

/// The command, to be run in `folder` and on no other repository.
pub(crate) fn placed(mut command: Command, folder: &Path) -> Command {
    for variable in REDIRECTIONS {
        command.env_remove(variable);
    }
    command.current_dir(folder).env("PWD", folder);
    command
}
