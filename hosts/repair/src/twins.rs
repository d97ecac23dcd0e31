//! Leading a check to its checkout's files. If it loaded the repository's own, it would pass whatever the patch did.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

const PYTHON_PROJECT: [&str; 3] = ["pyproject.toml", "setup.py", "setup.cfg"];

pub(crate) struct Twins<'a> {
    pub(crate) repo: &'a Path,
    pub(crate) checkout: &'a Path,
}

impl Twins<'_> {
    /// The same place in the checkout, if the path is in the repository. What git ignores, such as `.venv`, has none.
    fn of(&self, path: &Path) -> PathBuf {
        let is_repo = |folder: &&Path| dunce::canonicalize(folder).is_ok_and(|real| real == self.repo);
        let top = path.ancestors().filter(|it| it.is_absolute()).find(is_repo);
        let twin = top.and_then(|top| Some(self.checkout.join(path.strip_prefix(top).ok()?)));
        twin.filter(|it| it.exists()).unwrap_or_else(|| path.into())
    }

    /// Changes each variable that names such a path, alone or in a list.
    pub(crate) fn redirect(&self, command: &mut Command) {
        for (name, value) in env::vars_os() {
            let moved = self.list(&value);
            if !env::split_paths(&value).eq(moved.iter().cloned()) {
                command.env(name, joined(moved, value));
            }
        }
        // An editable install is in no variable, and only this comes before it.
        if PYTHON_PROJECT.iter().any(|file| self.checkout.join(file).is_file()) {
            let source =
                Some(self.checkout.join("src")).filter(|it| it.is_dir() && !it.join("__init__.py").exists());
            let given = env::var_os("PYTHONPATH").filter(|it| !it.is_empty());
            let mut folders = given.as_deref().map(|it| self.list(it)).unwrap_or_default();
            folders.extend(source.into_iter().chain([self.checkout.into()]));
            command.env("PYTHONPATH", joined(folders, given.unwrap_or_default()));
        }
    }

    fn list(&self, value: &OsStr) -> Vec<PathBuf> {
        env::split_paths(value).map(|path| self.of(&path)).collect()
    }
}

fn joined(paths: Vec<PathBuf>, otherwise: OsString) -> OsString {
    env::join_paths(paths).unwrap_or(otherwise)
}
