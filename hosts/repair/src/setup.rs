//! A request, fixed to one commit. The process remembers it, and its tools go by nothing else.

use std::path::{Path, PathBuf};
use std::{env, fs};

use algal::process::Mailboxes;
use algal::{Error, ErrorCode, Map, Result, Value, to_value, value};
use serde::{Deserialize, Serialize};

use crate::git::Git;
use crate::protection::Protection;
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
    /// `request` has the real path of its repository. Nothing is left on the disk.
    pub(crate) fn fix(name: &str, request: Request) -> Result<Setup> {
        let (git, shown) = (Git::at(&request.repo), request.repo.display());
        let top = real(git.line(&["rev-parse", "--show-toplevel"])?.as_ref())?;
        if top != request.repo {
            return Err(refused(format!("{shown} is inside the repository {}; name that", top.display())));
        }
        let commit = request.resolve_commit()?;
        let id = Mailboxes::random()?.hex()[..16].to_owned();
        let work = real(&env::temp_dir())?.join(format!("algal-repair-{id}"));
        let setup = Setup { name: name.into(), id, request, commit, work };
        setup.check_is_whole()?;
        setup.check_protected().map(|()| setup)
    }

    /// A partial clone fetches files as they are needed, and a checkout of ours has no remote.
    fn check_is_whole(&self) -> Result<()> {
        let (repo, commit) = (&self.request.repo, &self.commit);
        let objects = ["rev-list", "--objects", "--no-walk", "--quiet", "--missing=print", commit];
        if Git::at(repo).line(&objects)?.is_empty() {
            return Ok(());
        }
        Err(refused(format!(
            "{} is a partial clone that lacks files of the commit; to fetch them, run there: git archive {commit} > /dev/null",
            repo.display()
        )))
    }

    /// A slip in a path must not leave the tests open. Nor must a link, whose target could be changed.
    fn check_protected(&self) -> Result<()> {
        Protection::of(&self.request.forbid)?;
        let entries = Git::at(&self.request.repo).entries(&self.commit)?;
        for pattern in &self.request.protect {
            let protection = Protection::of([pattern])?;
            if !entries.iter().any(|entry| entry.is_file() && protection.covers(&entry.path)) {
                return Err(refused(format!(
                    "the commit has no file in `{pattern}` to protect; spell it as in .gitignore, or forbid a path that need not exist"
                )));
            }
        }
        Ok(())
    }

    /// What the program is told. No folder and no agent's command is among it, so evidence has neither.
    pub(crate) fn arguments(&self) -> Result<Value> {
        let Request { commit, task, checks, protect, forbid, rounds, limits, .. } = &self.request;
        let job = Map::of_present([
            ("id", Some(self.id.as_str().into())),
            ("commit", Some(self.commit.as_str().into())),
            ("head", commit.is_none().then(|| self.commit.as_str().into())),
            ("task", Some(task.as_str().into())),
            ("checks", Some(to_value(checks)?)),
            ("protect", Some(to_value(&[&protect[..], forbid].concat())?)),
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

impl Request {
    pub(crate) fn resolve_commit(&self) -> Result<String> {
        let shown = self.repo.display();
        Git::at(&self.repo).commit(self.commit.as_deref().unwrap_or("HEAD")).ok_or_else(|| {
            refused(match &self.commit {
                Some(name) => format!("{shown} has no commit {name}; fetch it first"),
                None => format!("{shown} has no commit yet"),
            })
        })
    }

    /// Whether the repository has changes that no commit holds, and that a repair therefore leaves out.
    pub fn leaves_out_changes(&self) -> bool {
        let changes = || Git::at(&self.repo).line(&["status", "--porcelain", "--untracked-files=normal"]);
        self.commit.is_none() && changes().is_ok_and(|listed| !listed.is_empty())
    }
}

pub(crate) fn real(folder: &Path) -> Result<PathBuf> {
    dunce::canonicalize(folder)
        .map_err(|error| Error::new(ErrorCode::IoFailed, format!("{}: {error}", folder.display())))
}
