//! Moving a program between stores: packing, unpacking and transports.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use algal_contract::bundle::{MAX_BYTES, MAX_ENTRIES};
use algal_contract::manifest::{CellKind, PortType};
use algal_contract::{Bundle, Digest, Error, ErrorCode, Manifest, Result, Value, json};

use crate::{Shelf, Store};

/// Gathers `root`, every manifest that it embeds at any depth, and the values that their constants refer to.
///
/// # Errors
///
/// `STORE_MISS` if one of them is not in the store, `BUDGET_EXHAUSTED` if the bundle would be too large.
pub fn pack(root: &Manifest, store: &dyn Store) -> Result<Bundle> {
    let mut packer = Packer { store, manifests: BTreeMap::new(), values: BTreeMap::new() };
    packer.visit(root)?;
    Bundle::new(root.clone(), packer.manifests.into_values(), packer.values.into_values())
}

/// Puts a bundle's contents in the store.
pub fn unpack(bundle: &Bundle, store: &mut dyn Store) -> Result<()> {
    for value in bundle.values().values() {
        store.put(Shelf::Values, value)?;
    }
    // The root goes last: once it is there, nobody fetches the bundle again.
    let others = bundle.manifests().values().filter(|manifest| *manifest != bundle.root());
    others.chain([bundle.root()]).try_for_each(|manifest| store.put_manifest(manifest).map(drop))
}

struct Packer<'a> {
    store: &'a dyn Store,
    manifests: BTreeMap<Digest, Manifest>,
    values: BTreeMap<Digest, Value>,
}

impl Packer<'_> {
    fn visit(&mut self, manifest: &Manifest) -> Result<()> {
        if self.manifests.len() == MAX_ENTRIES {
            let message = format!("bundle exceeds {MAX_ENTRIES} manifests");
            return Err(Error::new(ErrorCode::BudgetExhausted, message));
        }
        self.manifests.insert(manifest.digest(), manifest.clone());
        for cell in manifest.cells() {
            match &cell.kind {
                CellKind::Child(child) => self.child(&cell.id, &child.manifest)?,
                CellKind::Const { outputs, values } => {
                    for (name, _) in outputs.iter().filter(|(_, port)| matches!(port.ty, PortType::Ref)) {
                        self.payload(&cell.id, name, values.get(name).and_then(Value::as_str))?;
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn child(&mut self, id: &str, digest: &str) -> Result<()> {
        let digest = Digest::parse(digest).ok_or_else(|| not_a_digest("cell", id, "manifest"))?;
        if self.manifests.contains_key(&digest) {
            return Ok(());
        }
        let child = self.store.manifest(digest)?.ok_or_else(|| {
            miss(format!("cell \"{id}\" manifest {digest} not in store — pack needs the full closure"))
        })?;
        self.visit(&child)
    }

    fn payload(&mut self, id: &str, port: &str, token: Option<&str>) -> Result<()> {
        let digest = token.and_then(Digest::parse).ok_or_else(|| not_a_digest("const", id, port))?;
        if !self.values.contains_key(&digest) {
            let value = (self.store.get(Shelf::Values, digest)?).ok_or_else(|| {
                miss(format!("const \"{id}\" ref {digest} not in store — pack needs the payload"))
            })?;
            self.values.insert(digest, value);
        }
        Ok(())
    }
}

fn miss(message: String) -> Error {
    Error::new(ErrorCode::StoreMiss, message)
}

fn not_a_digest(kind: &str, id: &str, field: &str) -> Error {
    Error::new(
        ErrorCode::ParseFailed,
        format!("{kind} \"{id}\".{field} must be a sha256:<64 lowercase hex> digest"),
    )
}

/// A source of bundles, asked for a child that the store lacks.
pub trait Transport: Send + Sync {
    /// The bundle rooted at `root`, if there is one. The runtime checks that it really has that root.
    fn fetch(&self, root: Digest) -> Result<Option<Bundle>>;
}

/// A folder of `ROOTHEX.bundle.json` files.
#[derive(Clone, Debug)]
pub struct DirectoryTransport {
    folder: PathBuf,
}

impl DirectoryTransport {
    /// The transport in `folder`, which need not exist yet.
    pub fn new(folder: impl Into<PathBuf>) -> DirectoryTransport {
        DirectoryTransport { folder: folder.into() }
    }

    /// The file in which the bundle with this root is, or would be, kept.
    pub fn path(&self, root: Digest) -> PathBuf {
        self.folder.join(root.hex() + ".bundle.json")
    }

    /// Writes a bundle to the folder, atomically, and returns its file.
    pub fn publish(&self, bundle: &Bundle) -> Result<PathBuf> {
        let path = self.path(bundle.root().digest());
        let write = || {
            fs::create_dir_all(&self.folder)?;
            let mut draft = tempfile::Builder::new().make_in(&self.folder, |path| File::create_new(path))?;
            draft.write_all(bundle.to_value().canonical().as_bytes())?;
            draft.as_file().sync_data()?;
            Ok(draft.persist(&path)?)
        };
        write().map_err(|error: io::Error| failed("write", &path, error))?;
        Ok(path)
    }
}

impl Transport for DirectoryTransport {
    fn fetch(&self, root: Digest) -> Result<Option<Bundle>> {
        let path = self.path(root);
        match fs::metadata(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            // Opening a pipe would wait for ever.
            Ok(found) if !found.is_file() || found.len() > MAX_BYTES as u64 => {
                return Err(failed(
                    "read",
                    &path,
                    format!("it is no regular file of up to {MAX_BYTES} bytes"),
                ));
            }
            _ => {}
        }
        let bytes = fs::read(&path).map_err(|error| failed("read", &path, error))?;
        let blame = |error: Error| Error::new(error.code, format!("{}: {}", path.display(), error.message));
        json::parse(bytes).and_then(|document| Bundle::parse(&document)).map(Some).map_err(blame)
    }
}

/// The error for a file that cannot be used.
pub fn failed(action: &str, path: &Path, cause: impl Display) -> Error {
    Error::new(ErrorCode::IoFailed, format!("cannot {action} {}: {cause}", path.display()))
}
