//! Reading and replacing whole files, with errors that name them.

use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::{fmt, fs};

use algal_contract::{Error, ErrorCode, Result, receipt};

#[cfg(feature = "fault-injection")]
use crate::crash::step;

/// Nothing that the runtime keeps is larger than a receipt.
const MAX_FILE_BYTES: u64 = receipt::MAX_BYTES as u64;

/// The file's bytes, or `None` if there is no such file.
pub(crate) fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    let metadata = match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        metadata => metadata.map_err(|error| failed("read", path, error))?,
    };
    // Opening a pipe would wait for ever.
    if !metadata.is_file() {
        return Err(failed("read", path, "it is not a regular file"));
    }
    if metadata.len() > MAX_FILE_BYTES {
        return Err(failed("read", path, format_args!("it exceeds {MAX_FILE_BYTES} bytes")));
    }
    fs::read(path).map(Some).map_err(|error| failed("read", path, error))
}

/// The names in `folder`, sorted, without hidden ones such as a crash leaves. A folder that does not exist has none.
pub(crate) fn names(folder: &Path) -> Result<Vec<String>> {
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.map_err(|error| failed("list", folder, error))?,
    };
    let mut names = Vec::new();
    for entry in entries {
        let name = entry.map_err(|error| failed("list", folder, error))?.file_name();
        names.extend(name.into_string().ok().filter(|name| !name.starts_with('.')));
    }
    names.sort();
    Ok(names)
}

pub(crate) fn json_stems(folder: &Path) -> Result<Vec<String>> {
    let mut stems: Vec<String> =
        names(folder)?.iter().filter_map(|name| name.strip_suffix(".json")).map(String::from).collect();
    stems.sort();
    Ok(stems)
}

/// The mode of a new file, from which the umask still takes away.
#[derive(Clone, Copy)]
pub(crate) enum Readers {
    Owner = 0o600,
    Anyone = 0o666,
}

/// Creates or replaces the file, and its folder. A reader sees the old bytes or the new, even after a crash.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    write_for(Readers::Owner, path, bytes)
}

pub(crate) fn write_for(readers: Readers, path: &Path, bytes: &[u8]) -> Result<()> {
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(failed("write", path, format_args!("it would exceed {MAX_FILE_BYTES} bytes")));
    }
    replace(path, bytes, readers).map_err(|error| failed("write", path, error))
}

#[cfg_attr(not(unix), expect(unused_mut, unused_variables))]
fn replace(path: &Path, bytes: &[u8], readers: Readers) -> io::Result<()> {
    make_folder(folder_of(path))?;
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(readers as u32));
    let mut file = builder.tempfile_in(folder_of(path))?;
    file.as_file_mut().write_all(bytes)?;
    file.as_file().sync_data()?;
    step()?;
    file.persist(path)?;
    sync_name(path)
}

/// Writes a file that has no name in `folder`, as a trial.
pub(crate) fn try_writing(folder: &Path) -> Result<()> {
    let trial = make_folder(folder).and_then(|()| tempfile::tempfile_in(folder)?.write_all(b"{}"));
    trial.map_err(|error| failed("write to", folder, error))
}

/// Makes sure that a file which is there already would survive a loss of power. Its writer may have died first.
pub(crate) fn confirm(path: &Path) -> Result<()> {
    sync_name(path).map_err(|error| failed("write", path, error))
}

pub(crate) fn rename(from: &Path, to: &Path) -> Result<()> {
    let rename = || {
        step().and_then(|()| fs::rename(from, to)).and_then(|()| sync_name(to)).and_then(|()| sync_name(from))
    };
    rename().map_err(|error| failed("move", from, error))
}

pub(crate) fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed.and_then(|()| sync_name(path)).map_err(|error| failed("remove", path, error)),
    }
}

pub(crate) fn create_folder(folder: &Path) -> Result<()> {
    make_folder(folder).map_err(|error| failed("create", folder, error))
}

fn make_folder(folder: &Path) -> io::Result<()> {
    let new: Vec<&Path> = folder.ancestors().take_while(|outer| *outer != "" && !outer.exists()).collect();
    fs::create_dir_all(folder)?;
    new.into_iter().try_for_each(sync_name)
}

/// A name is durable only once the folder that holds it has been synced.
fn sync_name(path: &Path) -> io::Result<()> {
    if cfg!(unix) {
        fs::File::open(folder_of(path))?.sync_all()?;
    }
    step()
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."))
}

#[cfg(not(feature = "fault-injection"))]
fn step() -> io::Result<()> {
    Ok(())
}

/// Puts the file's name in front of an error about its content.
pub(crate) fn blame(path: &Path, error: Error) -> Error {
    Error::new(error.code, format!("{}: {}", path.display(), error.message))
}

fn failed(action: &str, path: &Path, cause: impl fmt::Display) -> Error {
    Error::new(ErrorCode::IoFailed, format!("cannot {action} {}: {cause}", path.display()))
}
