//! Keeping a store from other users and out of git. It holds arguments, answers and live mailbox handles.
//!
//! Nothing here fails: a store that is read-only or another user's can still be read.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use crate::layout::{ASIDE, DATABASE_FOLDER, FORMAT_FILE, OLD_FOLDERS};

/// Closes the folder of the database, and the store's own unless that is also a project or a home, as with `--dir .`.
pub(crate) fn protect(root: &Path) {
    hide(&root.join(DATABASE_FOLDER));
    if !is_shared(root) {
        hide(root);
    }
}

/// Whether the folder holds anything that no version of a store does.
pub(crate) fn is_shared(root: &Path) -> bool {
    let is_own = |name: &str| {
        [FORMAT_FILE, DATABASE_FOLDER, ASIDE, ".gitignore"].contains(&name)
            || OLD_FOLDERS.contains(&name)
            || name.starts_with(".tmp")
    };
    fs::read_dir(root)
        .into_iter()
        .flatten()
        .flatten()
        .any(|entry| !is_own(&entry.file_name().to_string_lossy()))
}

pub(crate) fn hide(folder: &Path) {
    close(folder);
    // An empty one is what a kill or a full disk leaves.
    if let Ok(mut ignore) = File::options().create(true).append(true).open(folder.join(".gitignore"))
        && ignore.metadata().is_ok_and(|found| found.len() == 0)
    {
        _ = ignore.write_all(b"*\n");
    }
}

#[cfg_attr(not(unix), expect(unused_variables))]
pub(crate) fn close(path: &Path) {
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let mode = fs::metadata(path).map_or(0, |found| found.permissions().mode());
        if mode & 0o077 != 0 {
            _ = fs::set_permissions(path, fs::Permissions::from_mode(mode & !0o077));
        }
    }
}
