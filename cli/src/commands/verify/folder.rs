//! Verifying every receipt in a folder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use algal_contract::admit::Graph;
use algal_contract::{Digest, Error, ErrorCode, Manifest, Map, Receipt, Result, Value, receipt, value};
use algal_runtime::{DiskStore, Overlay, Runtime, Shelf, Store, Verification};
use walkdir::WalkDir;

use crate::exit::{self, Exit};
use crate::files;
use crate::parallel;
use crate::program::Program;
use crate::report::receipt::mismatches;
use crate::terminal::{self, Format, count, mask_line};

type Admitted = Arc<OnceLock<Result<Arc<Graph>>>>;

pub(super) struct Verifier<'a> {
    runtime: Runtime,
    /// Without one, each receipt's manifest comes from the store.
    manifest: Option<&'a Manifest>,
    values: &'a [Value],
    store: &'a DiskStore,
    /// Each manifest is admitted once, by whichever thread needs it first.
    graphs: Mutex<BTreeMap<Digest, Admitted>>,
}

impl<'a> Verifier<'a> {
    pub(super) fn new(runtime: Runtime, program: Option<&'a Program>, store: &'a DiskStore) -> Verifier<'a> {
        let manifest = program.map(|program| &program.manifest);
        let values = program.map_or(&[][..], |program| &program.values);
        Verifier { runtime, manifest, values, store, graphs: Mutex::default() }
    }

    pub(super) fn run(&self, folder: &Path, format: Format) -> exit::Result {
        let paths = json_files(folder)?;
        let found =
            parallel::chunked(&paths, |chunk| chunk.iter().map(|path| self.file(path).transpose()).collect());
        let verdicts: Vec<_> = paths
            .iter()
            .zip(found)
            .filter_map(|(path, found)| Some((path.to_string_lossy(), found?)))
            .collect();
        if verdicts.is_empty() {
            return Err(Error::new(
                ErrorCode::InputMissing,
                format!("{}: there is no receipt in this folder", folder.display()),
            )
            .into());
        }
        let failed =
            verdicts.iter().filter(|(_, found)| !found.as_ref().is_ok_and(Verification::is_ok)).count();
        if format == Format::Json {
            let rows = verdicts.iter().map(|(path, found)| {
                let row = found.as_ref().map_or_else(
                    |error| value!({ "ok": false, "error": error.to_value() }),
                    Verification::to_value,
                );
                row.as_map().unwrap_or(&Map::new()).with("file", &**path)
            });
            let rows: Value = rows.collect();
            terminal::print_json(
                &value!({ "ok": failed == 0, "verified": verdicts.len() - failed, "failed": failed, "receipts": rows }),
            )?;
        } else {
            let faults = verdicts.iter().filter_map(|(path, found)| match found {
                Ok(found) if found.is_ok() => None,
                Ok(found) => Some(mismatches(
                    &format!("{}: not verified (recorded vs replayed):", mask_line(path)),
                    &found.mismatches,
                )),
                Err(error) => Some(mask_line(&error.message)),
            });
            let tally =
                format!("{} of {} verified", verdicts.len() - failed, count(verdicts.len(), "receipt"));
            terminal::print_text(&faults.chain([tally]).collect::<Vec<_>>().join("\n"))?;
        }
        Ok(Exit::answer(failed == 0))
    }

    /// `None` for JSON that is no receipt, such as the arguments that lie beside one.
    fn file(&self, path: &Path) -> Result<Option<Verification>> {
        files::read(path, files::LARGE, |document| {
            let is_receipt = document.get("contract").and_then(Value::as_str) == Some(receipt::CONTRACT);
            is_receipt.then(|| self.receipt(&Receipt::parse(&document)?)).transpose()
        })
    }

    fn receipt(&self, receipt: &Receipt) -> Result<Verification> {
        let mut store = Overlay::new(self.store);
        for value in self.values {
            store.put(Shelf::Values, value)?;
        }
        let digest = self.manifest.map_or(receipt.manifest_digest, Manifest::digest);
        let slot =
            self.graphs.lock().unwrap_or_else(PoisonError::into_inner).entry(digest).or_default().clone();
        let graph = slot.get_or_init(|| {
            let missing = || {
                Error::new(
                    ErrorCode::StoreMiss,
                    format!("manifest {digest} is not in the store; name the program"),
                )
            };
            let manifest = match self.manifest {
                Some(manifest) => manifest.clone(),
                None => store.manifest(digest)?.ok_or_else(missing)?,
            };
            Ok(self.runtime.admit(&manifest, &store)?)
        });
        self.runtime.verify_admitted(receipt, graph.as_ref().map_err(Error::clone)?, &store)
    }
}

fn json_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter();
    let shown = entries
        .filter_entry(|entry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let paths = shown
        .map(|entry| entry.map(walkdir::DirEntry::into_path))
        .collect::<std::result::Result<Vec<_>, _>>();
    let mut paths = paths.map_err(|error| Error::new(ErrorCode::IoFailed, error.to_string()))?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "json") && path.is_file());
    Ok(paths)
}
