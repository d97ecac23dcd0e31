//! Which project a process belongs to, and finding it again after it has moved.
//!
//! A wrong guess would run another project's tools, so a folder counts only on evidence. Without any, the process has
//! no project until someone names one.

use std::fs;
use std::path::{Component, Path, PathBuf};

use algal_contract::Digest;
use algal_options::FILE_NAME;
use serde::{Deserialize, Serialize};

/// Where a process was last dispatched from. All paths have their links resolved.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Home {
    /// That of its `algal.toml` or, lacking one, of its program.
    pub(super) folder: PathBuf,
    /// What the folder keeps when it is renamed.
    identity: String,
    /// The digest of its `algal.toml`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    options: Option<Digest>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    store: Option<PathBuf>,
}

impl Home {
    pub(super) fn new(folder: &Path, store: Option<&Path>) -> Home {
        let folder = real(folder);
        Home { identity: identity(&folder), options: options(&folder), store: store.map(real), folder }
    }

    /// For notes that name only the program's file. `recorded` is its text.
    pub(super) fn guess(program: &Path, recorded: Option<&str>, store: Option<&Path>) -> Option<PathBuf> {
        let has_stayed = program.parent().is_some_and(Path::is_dir)
            && (!program.exists() || is_version_of(recorded, program));
        let beside = store.and_then(|store| Some(real(store).parent()?.to_owned()));
        let twin = beside.filter(|it| !has_stayed || !program.starts_with(it)).and_then(|beside| {
            let tails = program.ancestors().skip(1).filter_map(|folder| program.strip_prefix(folder).ok());
            tails.map(|tail| beside.join(tail)).find(|path| is_version_of(recorded, path))
        });
        let nearest_options = |file: &Path| file.ancestors().find_map(options);
        match twin {
            None => has_stayed.then(|| program.into()),
            Some(twin) if has_stayed => (nearest_options(&twin) == nearest_options(program)).then_some(twin),
            Some(twin) => recorded
                .is_none_or(|text| fs::read(&twin).is_ok_and(|it| it == text.as_bytes()))
                .then_some(twin),
        }
    }

    pub(super) fn has_options(&self) -> bool {
        self.options.is_some()
    }

    /// Where its folder is now, given where the store is. `program` is the file as it was recorded, with its text.
    pub(super) fn find(
        &self,
        program: &Path,
        recorded: Option<&str>,
        store: Option<&Path>,
    ) -> Option<PathBuf> {
        let is_same = |folder: &Path| identity(folder) == self.identity;
        let has_program = |folder: &Path| is_version_of(recorded, &self.rebase(program, folder));
        // Without its own `algal.toml`, that of a folder above would apply.
        let is_whole = |folder: &Path| folder.is_dir() && (!self.has_options() || options(folder).is_some());
        let stayed = Some(&*self.folder).filter(|it| is_whole(it) && (is_same(it) || has_program(it)));
        let moved = self.store.as_ref().zip(store.map(real)).filter(|(old, new)| *old != new);
        let beside = moved.as_ref().map(|(old, new)| shift(&self.folder, old, new)).filter(|it| is_whole(it));
        let was_copied = self.store.as_ref().is_some_and(|old| old.exists());
        match (beside, stayed) {
            (Some(beside), _) if is_same(&beside) => Some(beside),
            // A copy whose options have been edited looks just like another project that was given the store.
            (Some(beside), _) if has_program(&beside) && (was_copied || !stayed.is_some_and(is_same)) => {
                let found = options(&beside);
                (found == self.options || stayed.is_some_and(|it| found == options(it))).then_some(beside)
            }
            _ => stayed.map(PathBuf::from),
        }
    }

    /// Where a path that was recorded with it is, now that its folder is `folder`.
    pub(super) fn rebase(&self, path: &Path, folder: &Path) -> PathBuf {
        let shifted = shift(path, &self.folder, folder);
        if path.starts_with(&self.folder) || shifted.exists() { shifted } else { path.into() }
    }
}

/// Whether a file has a program of the same name as the recorded source. With no source, any file does.
fn is_version_of(recorded: Option<&str>, file: &Path) -> bool {
    fn name(source: &str) -> Option<&str> {
        let mut lines = source.lines().map(|line| line.trim_start_matches(['\u{feff}', ' ', '\t']));
        lines.find_map(|line| line.strip_prefix("program ")?.split('(').next()).map(str::trim)
    }
    file.is_file()
        && recorded.is_none_or(|text| fs::read_to_string(file).is_ok_and(|it| name(&it) == name(text)))
}

/// The path that is to `to` as `path` is to `from`.
fn shift(path: &Path, from: &Path, to: &Path) -> PathBuf {
    let mut shifted = to.to_owned();
    for part in pathdiff::diff_paths(path, from).unwrap_or_else(|| path.into()).components() {
        match part {
            Component::ParentDir => _ = shifted.pop(),
            part => shifted.push(part),
        }
    }
    shifted
}

/// A path that does not exist yet, or any longer, is only made absolute.
pub(super) fn real(path: &Path) -> PathBuf {
    let path = Path::new(".").join(path);
    dunce::canonicalize(&path).or_else(|_| std::path::absolute(&path)).unwrap_or_default()
}

/// A file's own name may be a link, and stays.
pub(super) fn in_real_folder(file: &Path) -> PathBuf {
    file.parent().zip(file.file_name()).map_or_else(|| real(file), |(folder, name)| real(folder).join(name))
}

fn identity(folder: &Path) -> String {
    let Ok(found) = fs::metadata(folder) else { return String::new() };
    #[cfg(unix)]
    let number = std::os::unix::fs::MetadataExt::ino(&found);
    #[cfg(not(unix))]
    let number = 0;
    let made = found.created().ok().and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
    format!("{number}@{}", made.unwrap_or_default().as_nanos())
}

fn options(folder: &Path) -> Option<Digest> {
    let file = Some(folder.join(FILE_NAME)).filter(|file| file.is_file())?;
    fs::read(file).ok().map(|text| Digest::of_bytes(&text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn old_notes_lead_to_the_copy_beside_the_store_and_never_to_another_project() {
        const SOURCE: &str = "program notice() -> text {}";
        for (at_old_path, copys_options, found) in [
            (SOURCE, "", Some("copy/main.algal")),
            (SOURCE, "# edited", None),
            ("program other() -> text {}", "# edited", Some("copy/main.algal")),
        ] {
            let folder = tempfile::tempdir().unwrap();
            let path = |below: &str| real(folder.path()).join(below);
            for (project, source, options) in [("app", at_old_path, ""), ("copy", SOURCE, copys_options)] {
                fs::create_dir_all(path(project).join(".algal")).unwrap();
                fs::write(path(project).join("main.algal"), source).unwrap();
                fs::write(path(project).join(FILE_NAME), options).unwrap();
            }
            let guess = |store| Home::guess(&path("app/main.algal"), Some(SOURCE), Some(&path(store)));
            assert_eq!(guess("copy/.algal"), found.map(path));
            assert_eq!(guess("app/.algal").is_some(), at_old_path == SOURCE);
        }
    }
}
