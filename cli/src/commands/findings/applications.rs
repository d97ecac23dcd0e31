//! The applications among what `algalc check` is given, each checked as a whole.

use std::path::{Path, PathBuf};

use algal::{Findings, parallel};
use algal_application::{FILE_NAME, check_folder, is_application};
use algal_compiler::Diagnostic;
use algal_project::Discovery;

#[derive(PartialEq)]
pub(super) struct Application {
    folder: PathBuf,
    errors: Vec<Diagnostic>,
}

pub(super) fn is_named(path: &Path) -> bool {
    path.ends_with(FILE_NAME) && path.is_file()
}

/// Those whose definitions are `named`, and those in the folders that were searched.
pub(super) fn check(named: &[PathBuf], sources: &Discovery) -> Vec<Application> {
    let named = named.iter().filter_map(|path| Some(dunce::canonicalize(path).ok()?.parent()?.to_owned()));
    let found = parallel::chunked(&sources.folders, |some| {
        some.iter().filter(|it| is_application(it)).cloned().collect()
    });
    let folders = std::collections::BTreeSet::from_iter(named.chain(found));
    let here = dunce::canonicalize(".").unwrap_or_default();
    let shown = folders.into_iter().map(|folder| pathdiff::diff_paths(&folder, &here).unwrap_or(folder));
    shown.map(|folder| Application { errors: check_folder(&folder), folder }).collect()
}

impl Application {
    pub(super) fn findings(&self) -> Findings {
        Findings::in_folder(&self.folder, FILE_NAME, self.errors.clone())
    }

    pub(super) fn verdict(&self) -> String {
        format!("{}: ok", self.folder.join(FILE_NAME).display())
    }
}
