//! Reading and replacing whole files, with errors that name them.

use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::{fmt, fs};

use algal_contract::{Error, ErrorCode, Result, receipt};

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

/// The stems of the `.json` files in `folder`, sorted. A folder that does not exist has none.
pub(crate) fn json_stems(folder: &Path) -> Result<Vec<String>> {
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.map_err(|error| failed("list", folder, error))?,
    };
    let mut stems = Vec::new();
    for entry in entries {
        let name = entry.map_err(|error| failed("list", folder, error))?.file_name();
        stems.extend(name.to_str().and_then(|name| name.strip_suffix(".json")).map(str::to_owned));
    }
    stems.sort();
    Ok(stems)
}

/// Creates or replaces the file, and its folder. A reader sees the old bytes or the new, even after a crash.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(failed("write", path, format_args!("it would exceed {MAX_FILE_BYTES} bytes")));
    }
    replace(path, bytes).map_err(|error| failed("write", path, error))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let mut builder = tempfile::Builder::new();
    // Leave the mode to the umask, as for any other file.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut file = builder.tempfile_in(folder)?;
    file.write_all(bytes)?;
    file.as_file().sync_data()?;
    file.persist(path)?;
    #[cfg(unix)]
    fs::File::open(folder)?.sync_all()?;
    Ok(())
}

/// Puts the file's name in front of an error about its content.
pub(crate) fn blame(path: &Path, error: Error) -> Error {
    Error::new(error.code, format!("{}: {}", path.display(), error.message))
}

fn failed(action: &str, path: &Path, cause: impl fmt::Display) -> Error {
    Error::new(ErrorCode::IoFailed, format!("cannot {action} {}: {cause}", path.display()))
}
