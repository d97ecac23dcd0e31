//! A request, fixed to one commit. The process remembers it, and its tools go by nothing else.

use std::path::{Path, PathBuf};
use std::{env, fs};

use algal::process::Mailboxes;
use algal::{Error, ErrorCode, Map, Result, Value, to_value, value};
use serde::{Deserialize, Serialize};

use crate::git::Git;
use crate::request::{Request, refused};

pub(crate) const GRANT: &str = "repair";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Setup {
    /// The process's.
    pub(crate) name: String,
    id: String,
    pub(crate) request: Request,
    pub(crate) commit: String,
    /// Where its checkouts are. Below the repository, a build tool would take them for a part of that.
    pub(crate) work: PathBuf,
}

impl Setup {
    /// `request` has the real path of its repository. Nothing is written.
    pub(crate) fn fix(name: &str, request: Request) -> Result<Setup> {
        let (git, shown) = (Git::at(&request.repo), request.repo.display());
        let top = real(git.line(&["rev-parse", "--show-toplevel"])?.as_ref())?;
        if top != request.repo {
            return Err(refused(format!("{shown} is inside the repository {}; name that", top.display())));
        }
        let commit = git.commit(request.commit.as_deref().unwrap_or("HEAD")).ok_or_else(|| {
            refused(match &request.commit {
                Some(name) => format!("{shown} has no commit {name}; fetch it first"),
                None => format!("{shown} has no commit yet"),
            })
        })?;
        let id = Mailboxes::random()?.hex()[..16].to_owned();
        let work = real(&env::temp_dir())?.join(format!("algal-repair-{id}"));
        let setup = Setup { name: name.into(), id, request, commit, work };
        setup.check_protected().map(|()| setup)
    }

    /// A slip in a path must not leave the tests open.
    fn check_protected(&self) -> Result<()> {
        let git = Git::at(&self.request.repo);
        let nothing = git.line(&["hash-object", "-t", "tree", "--stdin"])?;
        for path in &self.request.protect {
            let spec = pathspec(path);
            let found =
                git.paths(&["diff-tree", "-r", "-z", "--name-only", &nothing, &self.commit, "--", &spec]);
            let may_come = path.contains(['*', '?', '[']) && found.is_ok();
            if Path::new(path).has_root() || !(may_come || found.is_ok_and(|found| !found.is_empty())) {
                return Err(refused(format!(
                    "the commit has no `{path}` to protect; give a path from the repository's top, or a pattern with `*`"
                )));
            }
        }
        Ok(())
    }

    /// What the program is told. No folder and no agent's command is among it, so evidence has neither.
    pub(crate) fn arguments(&self) -> Result<Value> {
        let Request { commit, task, checks, protect, rounds, limits, .. } = &self.request;
        let job = Map::of_present([
            ("id", Some(self.id.as_str().into())),
            ("commit", Some(self.commit.as_str().into())),
            ("head", commit.is_none().then(|| self.commit.as_str().into())),
            ("task", Some(task.as_str().into())),
            ("checks", Some(to_value(checks)?)),
            ("protect", Some(to_value(protect)?)),
            ("rounds", Some(to_value(rounds)?)),
            ("limits", Some(to_value(limits)?)),
        ]);
        Ok(value!({ "job": job }))
    }

    /// A checkout in `parent` is named as the repository is, since some builds depend on that.
    pub(crate) fn checkout_in(&self, parent: &Path) -> PathBuf {
        parent.join(self.request.repo.file_name().unwrap_or("repository".as_ref()))
    }

    pub(crate) fn agents_checkout(&self) -> PathBuf {
        self.checkout_in(&self.work.join("agent"))
    }

    /// A new folder among its own, which only this user can open. It is not hidden, since linters pass over those.
    pub(crate) fn scratch(&self) -> Result<tempfile::TempDir> {
        let mut folder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        let made = folder
            .recursive(true)
            .create(&self.work)
            .and_then(|()| tempfile::TempDir::with_prefix_in("checks-", &self.work));
        made.map_err(algal::files::unwritable(&self.work))
    }
}

/// On many disks, `Tests/a` would overwrite `tests/a`.
pub(crate) fn pathspec(path: &str) -> String {
    format!(":(icase){path}")
}

pub(crate) fn real(folder: &Path) -> Result<PathBuf> {
    dunce::canonicalize(folder)
        .map_err(|error| Error::new(ErrorCode::IoFailed, format!("{}: {error}", folder.display())))
}
