//! The files that flags name: read within a limit, and written whole or not at all.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use platonik::fault::{Code, Fault, Result};
use platonik::save::FOLDER;

/// `excess` is the code for a file that is too large.
pub(crate) fn read(path: &Path, limit: usize, excess: Code) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(limit as u64 + 1).read_to_end(&mut bytes));
    match read {
        Ok(length) if length <= limit => Ok(bytes),
        Ok(_) => Err(about(path, excess.fault(format!("it is larger than the limit of {limit} bytes")))),
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            Err(about(path, Code::NotFound.fault("there is no such file")))
        }
        Err(error) => Err(about(path, Code::Storage.fault(format!("it cannot be read: {error}")))),
    }
}

/// Leaves a file that holds something else alone, unless `force` is set.
pub(crate) fn write(path: &Path, text: &str, force: bool) -> Result<()> {
    let refuse = |code: Code, message: &str| Err(about(path, code.fault(message)));
    if fs::canonicalize(path).is_ok_and(|real| real.iter().any(|part| part == FOLDER)) {
        return refuse(Code::Usage, "it is a part of a save");
    }
    match fs::metadata(path) {
        Ok(found) if !found.is_file() => return refuse(Code::Storage, "it is not a plain file"),
        Ok(_) if read(path, text.len(), Code::Exists).is_ok_and(|old| old == text.as_bytes()) => {
            return Ok(());
        }
        _ => {}
    }
    match put_in_place(path, text, force) {
        Ok(()) => Ok(()),
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
            refuse(Code::Exists, "it holds something else; add --force to replace it")
        }
        Err(error) => refuse(Code::Storage, &format!("it cannot be written: {}", error.kind())),
    }
}

fn put_in_place(path: &Path, text: &str, force: bool) -> io::Result<()> {
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    // Made as any new file is, and not for its owner alone.
    let mut draft = tempfile::Builder::new().make_in(path.with_file_name(""), |it| File::create_new(it))?;
    draft.write_all(text.as_bytes())?;
    draft.as_file().sync_all()?;
    if force {
        draft.persist(&path)?
    } else {
        draft.persist_noclobber(&path)?
    };
    Ok(())
}

/// Puts the name of a file in front of a refusal.
pub(crate) fn about(path: &Path, fault: Fault) -> Fault {
    Fault { message: format!("{}: {fault}", path.display()), place: None, ..fault }
}
