//! Checkouts of the fixed commit, and seeing what has become of their files.

use std::ffi::OsStr;
use std::fs;
use std::path::Path;

use algal::Result;
use algal::command::Errand;
use algal::files::{about, unwritable};
use tempfile::TempDir;

use crate::git::Git;
use crate::setup::Setup;

/// Only a checkout can tell whether the commit has a program that the repository's folder lacks.
pub(crate) fn check_agent(setup: &Setup) -> Result<()> {
    let command = setup.request.agent.command();
    if Errand::check(command, &setup.request.repo).is_ok() {
        return Ok(());
    }
    let checked = setup.scratch().and_then(|scratch| {
        let folder = setup.checkout_in(scratch.path());
        check_out(setup, &folder, None)?;
        Errand::check(command, &folder).map_err(about("the agent"))
    });
    _ = fs::remove_dir(&setup.work);
    checked
}

/// Makes `folder` a checkout of the commit with the patch applied. It has no remote to push to.
pub(crate) fn check_out(setup: &Setup, folder: &Path, patch: Option<&[u8]>) -> Result<()> {
    clone(setup, folder)?;
    let git = Git::at(folder);
    git.line(&["update-ref", "--no-deref", "HEAD", &setup.commit])?;
    stage(&git, setup, patch)?;
    git.line(&["checkout-index", "--all", "--index"]).map(drop)
}

/// Looks at a checkout with a `.git` of its own, since whoever worked there could have told that one to overlook a file.
pub(crate) struct Witness {
    pub(crate) git: Git,
    _own: TempDir,
}

impl Witness {
    /// `patch` is what `folder` was made with: its files count even where they are ignored.
    pub(crate) fn of(setup: &Setup, folder: &Path, patch: Option<&[u8]>) -> Result<Witness> {
        let own = setup.scratch()?;
        clone(setup, own.path())?;
        let (repo, records) = (&setup.request.repo, own.path().join(".git"));
        let excluded = repo.join(Git::at(repo).line(&["rev-parse", "--git-path", "info/exclude"])?);
        if let Ok(patterns) = fs::read(excluded) {
            let info = records.join("info");
            fs::create_dir_all(&info)
                .and_then(|()| fs::write(info.join("exclude"), patterns))
                .map_err(unwritable(&info))?;
        }
        let git = Git::apart(&records, folder);
        stage(&git, setup, patch).map(|()| Witness { git, _own: own })
    }

    /// The id of the git tree of all files that are tracked or not ignored.
    pub(crate) fn fingerprint(&self) -> Result<String> {
        self.git.line(&["add", "--all"]).and_then(|_| self.git.line(&["write-tree"]))
    }
}

/// It borrows the repository's objects, so its history costs nothing.
fn clone(setup: &Setup, folder: &Path) -> Result<()> {
    let flags = ["clone", "--quiet", "--shared", "--no-checkout", "--template=", "--origin=origin", "--"];
    let places = [setup.request.repo.as_os_str(), folder.as_os_str()];
    Git::at(&setup.work).line(&[&flags.map(OsStr::new)[..], &places].concat())?;
    let git = Git::at(folder);
    // A shallow repository is copied, and then only as far as its branches reach.
    if git.commit(&setup.commit).is_none() {
        git.line(&["fetch", "--quiet", "--update-shallow", "origin", &setup.commit])?;
    }
    git.line(&["config", "--remove-section", "remote.origin"]).map(drop)
}

fn stage(git: &Git, setup: &Setup, patch: Option<&[u8]>) -> Result<()> {
    git.line(&["read-tree", &setup.commit])?;
    let apply =
        |patch: &[u8]| git.output(&["apply", "--cached", "--whitespace=nowarn"], patch.into()).map(drop);
    patch.map_or(Ok(()), apply)
}
