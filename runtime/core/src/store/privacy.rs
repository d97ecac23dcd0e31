//! Keeping a store from other users and out of git. It holds arguments, answers and live mailbox handles.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use crate::files;

const FOLDERS: [&str; 9] =
    ["capabilities", "effects", "locks", "mailboxes", "manifests", "processes", "runs", "slots", "values"];

/// Closes the store in `root`. One that is about to be written may be empty; otherwise an empty folder is no store.
///
/// Nothing here fails: a store that is read-only or another user's can still be read, and new files are private
/// whatever their folder is.
pub(super) fn protect(root: &Path, is_writing: bool) {
    let Ok(entries) = fs::read_dir(root) else { return };
    let names: Vec<_> = entries.flatten().map(|entry| entry.file_name()).collect();
    let is_marked = names.iter().any(|name| name == super::disk::FORMAT_FILE);
    let is_own = |name: &std::ffi::OsString| {
        let name = name.to_string_lossy();
        FOLDERS.contains(&&*name)
            || [super::disk::FORMAT_FILE, ".gitignore"].contains(&&*name)
            || name.starts_with(".tmp")
    };
    if names.iter().all(is_own) && (is_writing || !names.is_empty()) {
        _ = close(root);
    } else if is_writing || is_marked {
        // With `--dir .` the folder is also a project or a home, which must stay as it is.
        for folder in FOLDERS.map(|name| root.join(name)) {
            if (!is_writing || files::create_folder(&folder).is_ok()) && holds_only_objects(&folder) {
                _ = close(&folder);
            }
        }
    }
}

/// A project may have a `manifests` or a `runs` of its own.
fn holds_only_objects(folder: &Path) -> bool {
    let is_object = |name: &String| {
        let stem = name.strip_suffix(".json").unwrap_or(name);
        stem.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
    };
    folder.is_dir() && files::names(folder).is_ok_and(|names| names.iter().all(is_object))
}

fn close(folder: &Path) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let mode = fs::metadata(folder)?.permissions().mode();
        if mode & 0o077 != 0 {
            _ = fs::set_permissions(folder, fs::Permissions::from_mode(mode & !0o077));
        }
    }
    // An empty one is what a kill or a full disk leaves.
    let mut ignore = File::options().create(true).append(true).open(folder.join(".gitignore"))?;
    if ignore.metadata()?.len() == 0 { ignore.write_all(b"*\n") } else { Ok(()) }
}
