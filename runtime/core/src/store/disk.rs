//! The store in a folder.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use algal_contract::names::is_id;
use algal_contract::{Digest, Error, ErrorCode, Result, Text, Value, json, value};

use super::{Shelf, Store, check_slot_name, privacy};
use crate::files;

const SLOTS: &str = "slots";
pub(super) const FORMAT_FILE: &str = "format.json";
const FORMAT: &str = "algal.store.v1";

/// A store in a folder: `manifests/HEX.json`, `runs/HEX.json`, `values/HEX.json` and `slots/NAME.json`.
///
/// Writes are atomic and durable, so several processes can share a folder. Each object is checked
/// against its digest when it is read, and storing it again mends a damaged copy.
/// The folder is closed to other users, and ignores itself in git.
/// `format.json` names the layout: a store of another is refused, and one without the file has this one.
#[derive(Clone, Debug)]
pub struct DiskStore {
    root: PathBuf,
    format: Arc<FormatFile>,
}

/// What a store and its clones know of `format.json`.
#[derive(Debug, Default)]
struct FormatFile {
    is_checked: AtomicBool,
    exists: AtomicBool,
    is_ready_for_writing: AtomicBool,
}

impl DiskStore {
    /// The store in `root`. Nothing is created before the first write.
    pub fn new(root: impl Into<PathBuf>) -> DiskStore {
        DiskStore { root: root.into(), format: Arc::default() }
    }

    /// The store's folder.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The file in which an object is, or would be, kept.
    pub fn path(&self, shelf: Shelf, digest: Digest) -> PathBuf {
        self.folder(shelf).join(digest.hex() + ".json")
    }

    /// Tries a write in each of these folders of the store, such as `runs`, so that a run need not find out late.
    ///
    /// # Errors
    ///
    /// `IO_FAILED`, naming the folder.
    pub fn check_writable(&self, folders: &[&str]) -> Result<()> {
        self.before_writing()?;
        folders.iter().try_for_each(|folder| files::try_writing(&self.root.join(folder)))
    }

    fn folder(&self, shelf: Shelf) -> PathBuf {
        self.root.join(match shelf {
            Shelf::Manifests => "manifests",
            Shelf::Runs => "runs",
            Shelf::Values => "values",
        })
    }

    fn check_format(&self) -> Result<()> {
        let FormatFile { is_checked, exists, .. } = &*self.format;
        if !is_checked.load(Ordering::Relaxed) {
            let path = self.root.join(FORMAT_FILE);
            if let Some(bytes) = files::read(&path)? {
                let named = json::parse(bytes)
                    .map_err(|error| files::blame(&path, error))?
                    .get("contract")
                    .cloned()
                    .unwrap_or_default();
                if named.as_str() != Some(FORMAT) {
                    let message = format!(
                        "the store has the format {named}, and this version of ALGAL reads only \"{FORMAT}\""
                    );
                    return Err(files::blame(&path, Error::new(ErrorCode::IoFailed, message)));
                }
                exists.store(true, Ordering::Relaxed);
            }
            privacy::protect(&self.root, false);
            is_checked.store(true, Ordering::Relaxed);
        }
        Ok(())
    }

    fn before_writing(&self) -> Result<()> {
        self.check_format()?;
        if !self.format.is_ready_for_writing.load(Ordering::Relaxed) {
            files::create_folder(&self.root)?;
            privacy::protect(&self.root, true);
            if !self.format.exists.load(Ordering::Relaxed) {
                let format = value!({ "contract": FORMAT }).canonical();
                files::write(&self.root.join(FORMAT_FILE), format.as_bytes())?;
            }
            self.format.is_ready_for_writing.store(true, Ordering::Relaxed);
        }
        Ok(())
    }

    fn slot_path(&self, name: &str) -> Result<PathBuf> {
        check_slot_name(name)?;
        self.check_format()?;
        Ok(self.root.join(SLOTS).join(format!("{name}.json")))
    }
}

/// Files with names of their own, for durable processes. Each `path` starts at the store's folder, and each change
/// is atomic and durable. This may change in any release.
#[doc(hidden)]
impl DiskStore {
    pub fn read<T>(&self, path: &str, interpret: impl FnOnce(&Value) -> Result<T>) -> Result<Option<T>> {
        self.check_format()?;
        let path = self.root.join(path);
        let read = |bytes| {
            json::parse(bytes).and_then(|value| interpret(&value)).map_err(|error| files::blame(&path, error))
        };
        files::read(&path)?.map(read).transpose()
    }

    pub fn names(&self, path: &str) -> Result<Vec<String>> {
        self.check_format().and_then(|()| files::names(&self.root.join(path)))
    }

    pub fn write(&self, path: &str, value: &Value) -> Result<()> {
        self.before_writing().and_then(|()| files::write(&self.root.join(path), value.canonical().as_bytes()))
    }

    pub fn rename(&self, from: &str, to: &str) -> Result<()> {
        self.before_writing().and_then(|()| files::rename(&self.root.join(from), &self.root.join(to)))
    }

    pub fn remove(&self, path: &str) -> Result<()> {
        self.before_writing().and_then(|()| files::remove(&self.root.join(path)))
    }

    pub fn create_folder(&self, path: &str) -> Result<()> {
        self.before_writing().and_then(|()| files::create_folder(&self.root.join(path)))
    }
}

impl Store for DiskStore {
    fn get(&self, shelf: Shelf, digest: Digest) -> Result<Option<Value>> {
        self.check_format()?;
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
        self.before_writing()?;
        match files::read(&path) {
            Ok(Some(kept)) if kept == text.as_bytes() => files::confirm(&path)?,
            _ => files::write(&path, text.as_bytes())?,
        }
        Ok(digest)
    }

    fn list(&self, shelf: Shelf) -> Result<Vec<Digest>> {
        self.check_format()?;
        Ok(files::json_stems(&self.folder(shelf))?.iter().filter_map(|stem| Digest::from_hex(stem)).collect())
    }

    fn slot(&self, name: &str) -> Result<Option<Value>> {
        let path = self.slot_path(name)?;
        files::read(&path)?
            .map(|bytes| json::parse(bytes).map_err(|error| files::blame(&path, error)))
            .transpose()
    }

    fn set_slot(&mut self, name: &str, value: &Value) -> Result<()> {
        let path = self.slot_path(name)?;
        self.before_writing()?;
        files::write(&path, value.canonical().as_bytes())
    }

    fn slots(&self) -> Result<Vec<Text>> {
        self.check_format()?;
        let stems = files::json_stems(&self.root.join(SLOTS))?;
        Ok(stems.into_iter().filter(|stem| is_id(stem)).map(Text::from).collect())
    }
}
