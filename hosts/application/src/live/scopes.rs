//! Finding the version of each scope.

use std::fs::File;
use std::io;
use std::path::Path;

use algal::options::DEFAULT_STORE;
use algal::{Digest, Error, ErrorCode, Result, Value, files};
use walkdir::WalkDir;

use super::Application;
use crate::folder::{Edition, Scope};
use crate::stored::Versions;

/// In one scope, every one of which is read at every change.
const MAX_FILES: usize = 100_000;

impl Application {
    pub(super) fn versions(&self, edition: &Edition) -> Result<Versions> {
        let version = |(name, scope): (&String, &Scope)| {
            let found =
                self.version(edition, scope).map_err(files::about(format_args!("the scope `{name}`")))?;
            Ok((name.clone(), found))
        };
        edition.definition.scopes.iter().map(version).collect()
    }

    fn version(&self, edition: &Edition, scope: &Scope) -> Result<Digest> {
        let Some(path) = &scope.program else {
            return fingerprint(&self.folder, &scope.files, self.store.root());
        };
        let run = self.host.run(&self.housed(edition.program(path))?, &scope.args, &self.options)?;
        run.output::<Value>().map(|version| version.digest())
    }
}

/// The names and contents of these files, and of all in these folders. That one is missing is a version like any other.
fn fingerprint(folder: &Path, paths: &[String], store: Option<&Path>) -> Result<Digest> {
    let store = store.and_then(|it| it.canonicalize().ok());
    // Each change writes to the store, and git does to its own folder at a mere look.
    let is_noise = |entry: &walkdir::DirEntry| {
        entry.depth() > 0
            && entry.file_type().is_dir()
            && ([".git", DEFAULT_STORE].iter().any(|it| entry.file_name() == *it)
                || entry.path().canonicalize().ok() == store)
    };
    let (mut all, mut count) = (blake3::Hasher::new(), 0);
    for path in paths {
        let root = folder.join(path);
        for entry in WalkDir::new(&root)
            .follow_links(true)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(|it| !is_noise(it))
        {
            // What a link leads back to is already being read.
            if entry.as_ref().is_err_and(|error| error.loop_ancestor().is_some()) {
                continue;
            }
            let entry = match entry.map_err(io::Error::from) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
                found => found.map_err(unreadable(&root))?,
            };
            count += 1;
            if count > MAX_FILES {
                return Err(Error::new(
                    ErrorCode::BudgetExhausted,
                    format!("it has more than {MAX_FILES} files and folders"),
                ));
            }
            // A pipe would never end.
            if entry.path().is_file() {
                let mut own = blake3::Hasher::new();
                match File::open(entry.path()).and_then(|file| own.update_reader(file).map(drop)) {
                    Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
                    read => read.map_err(unreadable(entry.path()))?,
                }
                let below = entry.path().strip_prefix(&root).unwrap_or(entry.path());
                for part in [path.as_bytes(), below.as_os_str().as_encoded_bytes(), own.finalize().as_bytes()]
                {
                    all.update(part).update(&[0]);
                }
            }
        }
    }
    Ok(Digest::of_bytes(all.finalize().as_bytes()))
}

fn unreadable(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| Error::new(ErrorCode::IoFailed, format!("{}: cannot be read: {error}", path.display()))
}
