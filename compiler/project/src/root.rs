//! The folder that imports cannot leave.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use algal_compiler::{MAX_FILE_BYTES, ReadError, Sources, is_importable, stdlib};

/// A source root. The folder itself may be reached through a symbolic link, but nothing below it may.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Root {
    folder: PathBuf,
    /// Set if `folder` has its links resolved, so that paths can be spelled from here.
    working_directory: Option<Arc<Path>>,
}

impl Root {
    /// The root at `folder`. The empty path is the working directory.
    pub fn new(folder: impl Into<PathBuf>) -> Root {
        Root { folder: folder.into(), working_directory: None }
    }

    pub(crate) fn shown_from(self, working_directory: Option<Arc<Path>>) -> Root {
        Root { working_directory, ..self }
    }

    /// Where the file with this key is, for people. A [`Locator`](crate::Locator)'s roots spell it from the
    /// working directory, and others from the folder as it was given. A library program is on no disk, and is
    /// shown by its key.
    pub fn path(&self, key: &str) -> PathBuf {
        if stdlib::is_key(key) {
            return key.into();
        }
        seen_from(self.working_directory.as_deref(), self.real_path(key))
    }

    /// The same place. For a [`Locator`](crate::Locator)'s roots it is absolute, with the root's links resolved.
    pub fn real_path(&self, key: &str) -> PathBuf {
        self.folder.join(key).components().filter(|part| *part != Component::CurDir).collect()
    }

    /// Steps down one name at a time. Returns the path, and the length if it is that of a regular file.
    fn confine(&self, key: &str) -> Result<(PathBuf, Option<u64>), ReadError> {
        let mut path = self.folder.clone();
        let mut length = None;
        for part in Path::new(key).components() {
            let Component::Normal(name) = part else { return Err(ReadError::Missing) };
            path.push(name);
            let metadata = fs::symlink_metadata(&path).map_err(read_error)?;
            if metadata.is_symlink() {
                return Err(ReadError::Symlink);
            }
            length = metadata.is_file().then_some(metadata.len());
        }
        Ok((path, length))
    }
}

impl Sources for Root {
    fn read(&self, key: &str) -> Result<Arc<str>, ReadError> {
        const LIMIT: u64 = MAX_FILE_BYTES as u64;
        let (path, length) = self.confine(key)?;
        let length = length.ok_or(ReadError::NotAFile)?;
        if length > LIMIT {
            return Err(ReadError::TooLarge);
        }
        // The file may have grown since it was measured.
        let mut bytes = Vec::with_capacity(length as usize + 1);
        File::open(path).and_then(|file| file.take(LIMIT + 1).read_to_end(&mut bytes)).map_err(read_error)?;
        if bytes.len() > MAX_FILE_BYTES {
            return Err(ReadError::TooLarge);
        }
        str::from_utf8(&bytes).map(Arc::from).map_err(|_| ReadError::NotUtf8)
    }

    fn neighbours(&self, key: &str) -> Vec<String> {
        let (prefix, _name) = key.split_at(key.rfind('/').map_or(0, |slash| slash + 1));
        let Ok((folder, _)) = self.confine(prefix) else { return Vec::new() };
        let entries = fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten();
        let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
        let mut keys: Vec<_> =
            names.filter(|name| is_importable(name)).map(|name| format!("{prefix}{name}")).collect();
        keys.sort();
        keys
    }
}

pub(crate) fn seen_from(folder: Option<&Path>, path: PathBuf) -> PathBuf {
    folder.and_then(|folder| pathdiff::diff_paths(&path, folder)).unwrap_or(path)
}

fn read_error(error: io::Error) -> ReadError {
    match error.kind() {
        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => ReadError::Missing,
        _ => ReadError::Io(error.to_string()),
    }
}
