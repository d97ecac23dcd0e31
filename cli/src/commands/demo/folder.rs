//! A demo's folder, and the identity that ties a proposal to it.

use std::fs;
use std::io;
use std::path::{self, Component, Path};

use algal::HostBuilder;
use algal::process::{Mailboxes, Process};
use algal::store::Database;
use algal_contract::{Digest, Error, ErrorCode, Result, Value, value};

use crate::exit::{Failure, usage};
use crate::host::{self, Progress};
use crate::{files, terminal};

const IDENTITY: &str = "review.json";
pub(super) const DECISION: &str = "decision.json";
pub(super) const PUBLICATION: &str = "publication.json";
pub(super) const EVIDENCE: &str = "evidence.algal.json";
pub(super) const REPORT: &str = "report.json";
pub(super) const PAGE: &str = "report.html";

pub(super) struct Folder {
    /// Absolute, and text, since reports and commands quote it.
    pub(super) path: String,
    pub(super) store: Database,
}

impl Folder {
    /// A folder that need not exist.
    pub(super) fn at(path: &Path) -> Result<Folder> {
        let path = path::absolute(path).map_err(failed(path, "is no usable path"))?;
        let text = path.to_str().ok_or_else(|| usage(format_args!("{} is not UTF-8", path.display())))?;
        Ok(Folder { path: text.into(), store: Database::at(path.join("store")) })
    }

    /// Makes a new one. Nothing that exists is ever used or replaced.
    pub(super) fn create(root: &Path) -> Result<Folder> {
        if root.components().any(|part| part == Component::ParentDir) {
            return Err(usage(format_args!("{}: a demo's path may not contain `..`", root.display())));
        }
        Folder::at(root)?;
        #[cfg_attr(not(unix), expect(unused_mut))]
        let mut builder = fs::DirBuilder::new();
        // Its reports hold the evidence, which may be private.
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.create(root).map_err(|error| match error.kind() {
            io::ErrorKind::AlreadyExists => Error::new(
                ErrorCode::IoFailed,
                format!(
                    "{} exists, and a demo needs a new folder; name another, or remove it",
                    root.display()
                ),
            ),
            _ => failed(root, "must be a new folder, inside one that exists")(error),
        })?;
        Folder::at(&dunce::canonicalize(root).map_err(failed(root, "cannot be opened"))?)
    }

    /// Removes a folder that this command made and that holds nothing of value, so that the command can be repeated.
    pub(super) fn discard_after(&self, failure: Failure) -> Failure {
        match fs::remove_dir_all(&self.path) {
            Ok(()) => advised(failure, "the unfinished folder was removed, so the command can be run again"),
            Err(_) => advised(failure, &format!("remove {} before trying again", self.path)),
        }
    }

    /// Leaves a folder that may hold a model's answer, and says what to do with it.
    pub(super) fn keep_after(&self, failure: Failure) -> Failure {
        let advice = format!(
            "{} is kept, and `algal demo inspect` shows how far it got; to start again, remove it or name another folder",
            self.path
        );
        advised(failure, &advice)
    }

    /// Finds a started demo, in the very folder that it was started in.
    pub(super) fn open(root: &Path) -> Result<Folder> {
        let is_no_demo = failed(root, "is not a folder that `algal demo start` made");
        fs::metadata(root.join(IDENTITY)).map_err(&is_no_demo)?;
        let folder = Folder::at(&dunce::canonicalize(root).map_err(&is_no_demo)?)?;
        if files::read(&root.join(IDENTITY), files::SMALL, Ok)? != folder.identity()? {
            return Err(folder.moved());
        }
        Ok(folder)
    }

    pub(super) fn moved(&self) -> Error {
        let message = format!(
            "{}: this demo was moved or copied, and works only where it was started; \
             `algal demo export` there makes evidence that can travel",
            self.path
        );
        Error::new(ErrorCode::DigestMismatch, message)
    }

    /// Differs for a copy, so that one approval cannot publish twice.
    pub(super) fn id(&self) -> Result<Digest> {
        let found = fs::metadata(&self.path).map_err(failed(Path::new(&self.path), "cannot be opened"))?;
        Ok(value!({ "root": &self.path, "file": file_id(&found) }).digest())
    }

    fn identity(&self) -> Result<Value> {
        Ok(value!({ "contract": "algal.demo.v1", "demoId": self.id()?, "root": &self.path }))
    }

    pub(super) fn write_identity(&self) -> Result<()> {
        self.write_json(IDENTITY, &self.identity()?)
    }

    pub(super) fn file(&self, name: &str) -> String {
        format!("{}{}{name}", self.path, path::MAIN_SEPARATOR)
    }

    pub(super) fn has(&self, name: &str) -> bool {
        Path::new(&self.file(name)).is_file()
    }

    pub(super) fn holds(&self, name: &str, value: &Value) -> bool {
        files::read(Path::new(&self.file(name)), files::SMALL, Ok).is_ok_and(|held| held == *value)
    }

    pub(super) fn write(&self, name: &str, text: &str) -> Result<()> {
        let path = Path::new(&self.path).join(name);
        files::replace(&path, text).map_err(files::unwritable(&path))
    }

    pub(super) fn write_json(&self, name: &str, value: &Value) -> Result<()> {
        self.write(name, &terminal::json_line(value))
    }

    /// For its store, with no model.
    pub(super) fn host(&self) -> HostBuilder {
        host::builder(Some(&self.store), Default::default(), &Progress::default())
    }

    pub(super) fn process(&self, name: &str) -> Result<Process> {
        self.host().build()?.processes().open(name)
    }

    pub(super) fn mailboxes(&self) -> Mailboxes {
        Mailboxes::new(self.store.clone())
    }
}

fn advised(mut failure: Failure, advice: &str) -> Failure {
    // A child of `prove` may have given the same advice.
    if let Failure::Other(error) = &mut failure
        && !error.message.ends_with(advice)
    {
        error.message = format!("{}; {advice}", error.message);
    }
    failure
}

#[cfg(unix)]
fn file_id(found: &fs::Metadata) -> String {
    use std::os::unix::fs::MetadataExt;
    format!("{}:{}", found.dev(), found.ino())
}

#[cfg(not(unix))]
fn file_id(found: &fs::Metadata) -> String {
    format!("{:?}", found.created().ok())
}

pub(super) fn failed(path: &Path, what: &str) -> impl Fn(io::Error) -> Error {
    move |error| Error::new(ErrorCode::IoFailed, format!("{} {what}: {error}", path.display()))
}
