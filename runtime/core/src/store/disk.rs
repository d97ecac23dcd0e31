//! The store in a folder.

use std::path::{Path, PathBuf};

use algal_contract::names::is_id;
use algal_contract::{Digest, Error, ErrorCode, Result, Text, Value, json};

use super::{Shelf, Store, check_slot_name};
use crate::files;

const SLOTS: &str = "slots";

/// A store in a folder: `manifests/HEX.json`, `runs/HEX.json`, `values/HEX.json` and `slots/NAME.json`.
///
/// Writes are atomic and durable, so several processes can share a folder. Each object is checked
/// against its digest when it is read, and storing it again mends a damaged copy.
#[derive(Clone, Debug)]
pub struct DiskStore {
    root: PathBuf,
}

impl DiskStore {
    /// The store in `root`. Nothing is created before the first write.
    pub fn new(root: impl Into<PathBuf>) -> DiskStore {
        DiskStore { root: root.into() }
    }

    /// The store's folder.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The file in which an object is, or would be, kept.
    pub fn path(&self, shelf: Shelf, digest: Digest) -> PathBuf {
        self.folder(shelf).join(digest.hex() + ".json")
    }

    fn folder(&self, shelf: Shelf) -> PathBuf {
        self.root.join(match shelf {
            Shelf::Manifests => "manifests",
            Shelf::Runs => "runs",
            Shelf::Values => "values",
        })
    }

    fn slot_path(&self, name: &str) -> Result<PathBuf> {
        check_slot_name(name)?;
        Ok(self.root.join(SLOTS).join(format!("{name}.json")))
    }
}

impl Store for DiskStore {
    fn get(&self, shelf: Shelf, digest: Digest) -> Result<Option<Value>> {
        let path = self.path(shelf, digest);
        let Some(bytes) = files::read(&path)? else { return Ok(None) };
        let damaged = |cause: String| {
            files::blame(&path, Error::new(ErrorCode::DigestMismatch, format!("damaged object: {cause}")))
        };
        let object = json::parse(bytes).map_err(|error| damaged(error.message))?;
        // The value is hashed, not the file, so an editor's final newline or indentation does no harm.
        match object.digest() {
            actual if actual == digest => Ok(Some(object)),
            actual => Err(damaged(format!("it hashes to {actual}"))),
        }
    }

    fn put(&mut self, shelf: Shelf, object: &Value) -> Result<Digest> {
        let text = object.canonical();
        let digest = Digest::of_bytes(text.as_bytes());
        let path = self.path(shelf, digest);
        if !matches!(files::read(&path), Ok(Some(kept)) if kept == text.as_bytes()) {
            files::write(&path, text.as_bytes())?;
        }
        Ok(digest)
    }

    fn list(&self, shelf: Shelf) -> Result<Vec<Digest>> {
        Ok(files::json_stems(&self.folder(shelf))?.iter().filter_map(|stem| Digest::from_hex(stem)).collect())
    }

    fn slot(&self, name: &str) -> Result<Option<Value>> {
        let path = self.slot_path(name)?;
        files::read(&path)?
            .map(|bytes| json::parse(bytes).map_err(|error| files::blame(&path, error)))
            .transpose()
    }

    fn set_slot(&mut self, name: &str, value: &Value) -> Result<()> {
        files::write(&self.slot_path(name)?, value.canonical().as_bytes())
    }

    fn slots(&self) -> Result<Vec<Text>> {
        let stems = files::json_stems(&self.root.join(SLOTS))?;
        Ok(stems.into_iter().filter(|stem| is_id(stem)).map(Text::from).collect())
    }
}
