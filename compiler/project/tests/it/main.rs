//! Source roots on a real file system.

mod entry;
mod root;

use std::fs;

/// A temporary folder with `project/main.algal`, `project/lib/a.algal` and `outside.algal`.
fn folder() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir_all(folder.path().join("project/lib")).unwrap();
    for name in ["project/main.algal", "project/lib/a.algal", "outside.algal"] {
        fs::write(folder.path().join(name), name).unwrap();
    }
    folder
}
