//! From files and folders on a command line to the source files that they stand for.

use std::fs;
use std::path::{Path, PathBuf};

use algal_compiler::{Sources, datalog};
use ignore::WalkBuilder;

use crate::{Entry, EntryError, Locator, Root};

/// The source files that some paths stand for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Discovery {
    /// Each file once, sorted by its path from the working directory.
    pub entries: Vec<Entry>,
    /// Files that were found in a folder but lie outside their source root, sorted.
    pub outside: Vec<PathBuf>,
    /// The folders that were searched, with links resolved.
    pub folders: Vec<PathBuf>,
}

/// What a search of a folder takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sought {
    /// `.algal` files.
    Source,
    /// Those, and the `.dl` files that are not another tool's.
    WithRules,
}

/// The path at fault, and what is wrong with it.
type Fault = (PathBuf, EntryError);

impl Locator {
    /// Takes each file in `paths` as it is, and searches each folder for what is `sought`.
    ///
    /// A search leaves out hidden files, symbolic links, and whatever `.gitignore`, `.ignore` or `algal.toml`
    /// excludes. An error comes with the path at fault.
    pub fn discover(
        &mut self,
        paths: &[PathBuf],
        sought: Sought,
    ) -> Result<Discovery, (PathBuf, EntryError)> {
        let mut found = Discovery::default();
        for path in paths {
            if fs::metadata(path).map_err(|error| unreadable(path, &error))?.is_dir() {
                self.search(path, sought, &mut found)?;
            } else {
                found.entries.push(self.locate(path, None).map_err(|error| (path.clone(), error))?);
            }
        }
        // A file that is reached twice keeps its outermost root, under which the most imports resolve.
        found
            .entries
            .sort_by_cached_key(|entry| (entry.path().into_os_string(), usize::MAX - entry.key.len()));
        if paths.len() > 1 {
            found.entries.dedup_by_key(|entry| entry.root.real_path(&entry.key));
        }
        found.outside.sort();
        found.outside.dedup();
        Ok(found)
    }

    fn search(&mut self, folder: &Path, sought: Sought, found: &mut Discovery) -> Result<(), Fault> {
        let real = dunce::canonicalize(folder).map_err(|error| unreadable(folder, &error))?;
        let config = self.config(&real).map_err(|error| (folder.into(), EntryError::Config(error)))?;
        let walk = WalkBuilder::new(&real)
            // One person's own ignore lists would make their check differ from everyone else's.
            .git_global(false)
            .git_exclude(false)
            // `.gitignore` counts outside a repository too; inside one, those above it do not.
            .require_git(real.ancestors().any(|folder| folder.join(".git").exists()))
            .filter_entry(move |item| {
                !(is_folder(item)
                    && config.as_ref().is_some_and(|config| config.excludes_folder(item.path())))
            })
            .build();
        for item in walk {
            let item = item.map_err(|error| unreadable(folder, &error))?;
            if is_folder(&item) {
                // The walk follows no link.
                self.know_as_real(item.path());
                found.folders.push(item.into_path());
            } else if is_file_of(&item, "algal") || (sought == Sought::WithRules && is_rules(&item)) {
                let spelled = || folder.join(item.path().strip_prefix(&real).unwrap_or(item.path()));
                match self.locate(item.path(), Some(&real)) {
                    Ok(entry) if entry.excludes(&entry.key) => {}
                    Ok(entry) => found.entries.push(entry),
                    Err(EntryError::OutsideRoot(_)) => found.outside.push(spelled()),
                    Err(error) => return Err((spelled(), error)),
                }
            }
        }
        Ok(())
    }
}

fn is_folder(item: &ignore::DirEntry) -> bool {
    item.file_type().is_some_and(|kind| kind.is_dir())
}

fn is_rules(item: &ignore::DirEntry) -> bool {
    let text = || Root::new(item.path().parent()?).read(item.file_name().to_str()?).ok();
    is_file_of(item, "dl") && text().is_some_and(|text| datalog::is_in_notation(&text))
}

fn is_file_of(item: &ignore::DirEntry, extension: &str) -> bool {
    item.file_type().is_some_and(|kind| kind.is_file()) && item.path().extension() == Some(extension.as_ref())
}

fn unreadable(path: &Path, error: &dyn std::error::Error) -> Fault {
    (path.into(), EntryError::Unreadable(error.to_string()))
}
