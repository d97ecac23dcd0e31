//! A file's new text, ready to take the place of the old.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{self, Path, PathBuf};

use tempfile::{NamedTempFile, TempPath};

/// Making one changes no file, and finds nearly all that can go wrong: a read-only file, a full disk.
///
/// The file keeps its mode, owner, group, extended attributes and hard links.
pub struct Draft<'a> {
    target: PathBuf,
    text: &'a str,
    placing: Placing,
}

enum Placing {
    /// Readers see the old file or the new one, never a part.
    Rename(TempPath),
    /// No other file can stand in for this one. The copy only holds room on the disk.
    Overwrite(TempPath),
    /// A device or a pipe.
    Send,
}

impl<'a> Draft<'a> {
    /// `target` need not exist, and must not be a symbolic link to a file.
    pub fn new(target: &Path, text: &'a str) -> io::Result<Draft<'a>> {
        let target = path::absolute(target)?;
        let old = match fs::metadata(&target) {
            Ok(old) if !old.is_file() => return Ok(Draft { target, text, placing: Placing::Send }),
            // The system would let root write it.
            Ok(old) if old.permissions().readonly() => {
                return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
            }
            // A rename asks only whether the folder may be written.
            Ok(_) => Some(File::options().write(true).open(&target)?),
            Err(_) => None,
        };
        let mut copy = create_beside(&target, old.is_some())?;
        copy.as_file_mut().write_all(text.as_bytes())?;
        let is_alike = old.is_none_or(|old| imitate(&old, copy.as_file()).unwrap_or(false));
        let placing = if is_alike { Placing::Rename } else { Placing::Overwrite };
        Ok(Draft { target, text, placing: placing(copy.into_temp_path()) })
    }

    /// Makes it the file.
    pub fn put_in_place(self) -> io::Result<()> {
        match self.placing {
            Placing::Rename(copy) => Ok(copy.persist(self.target)?),
            Placing::Overwrite(room) => {
                drop(room);
                // Cutting it last means that it is never empty.
                let mut file = File::options().write(true).open(self.target)?;
                file.write_all(self.text.as_bytes())?;
                file.set_len(self.text.len() as u64)
            }
            Placing::Send => fs::write(self.target, self.text),
        }
    }
}

/// A private one is for its owner alone, until it gets the mode of the file that it replaces.
fn create_beside(target: &Path, is_private: bool) -> io::Result<NamedTempFile> {
    let mut options = File::options();
    options.write(true).create_new(true);
    if is_private {
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    }
    tempfile::Builder::new().make_in(target.parent().unwrap_or(target), |path| options.open(path))
}

/// Gives `copy` the owner, group and mode of `old`. Returns whether the two then differ in nothing but their text.
#[cfg(unix)]
fn imitate(old: &File, copy: &File) -> io::Result<bool> {
    use std::collections::BTreeMap;
    use std::os::unix::fs::{MetadataExt, fchown};

    use xattr::FileExt;

    // Access control lists are among these. Some file systems have none.
    let attributes = |file: &File| {
        let names = file.list_xattr().into_iter().flatten();
        names.map(|name| Ok((name.clone(), file.get_xattr(name)?))).collect::<io::Result<BTreeMap<_, _>>>()
    };
    let metadata = old.metadata()?;
    if metadata.nlink() > 1 || attributes(old)? != attributes(copy)? {
        return Ok(false);
    }
    fchown(copy, Some(metadata.uid()), Some(metadata.gid()))?;
    copy.set_permissions(metadata.permissions())?;
    Ok(true)
}

#[cfg(not(unix))]
fn imitate(old: &File, copy: &File) -> io::Result<bool> {
    copy.set_permissions(old.metadata()?.permissions()).map(|()| true)
}
