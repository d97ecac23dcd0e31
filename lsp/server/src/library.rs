//! Read-only copies of the standard library in the user's cache folder, so that any editor can open its programs.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use algal_compiler::stdlib::{self, Program};
use etcetera::BaseStrategy;

pub(crate) static FOLDER: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
    let cache = etcetera::choose_base_strategy().ok()?.cache_dir();
    Some(cache.join("algal").join(env!("CARGO_PKG_VERSION")).join("std"))
});

/// The copy of the program `key`, written if need be.
pub(crate) fn path(key: &str) -> Option<PathBuf> {
    let program = stdlib::find(key)?;
    let path = FOLDER.as_ref()?.join(program.path());
    if !fs::read(&path).is_ok_and(|saved| saved == program.text().as_bytes()) {
        write(&path, program)
            .inspect_err(|error| eprintln!("{}: cannot be written: {error}", path.display()))
            .ok()?;
    }
    Some(path)
}

/// The key of the program of which `path` is the copy. Editors may have resolved links in it.
pub(crate) fn key(path: &Path) -> Option<&'static str> {
    let program = stdlib::PROGRAMS.iter().find(|program| path.ends_with(program.path()))?;
    let copy = dunce::canonicalize(FOLDER.as_ref()?.join(program.path())).ok()?;
    (dunce::canonicalize(path).ok()? == copy).then(|| program.key())
}

fn write(path: &Path, program: &Program) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(program.text().as_bytes())?;
    let file = file.persist(path)?;
    let mut permissions = file.metadata()?.permissions();
    permissions.set_readonly(true);
    file.set_permissions(permissions)
}
