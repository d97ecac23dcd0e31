//! Verifying every receipt in a folder.

use std::path::{Path, PathBuf};

use algal::{Verification, Verifier, parallel};
use algal_contract::{Error, ErrorCode, Map, Receipt, Result, Value, receipt, value};
use walkdir::WalkDir;

use crate::exit::{self, Exit};
use crate::files;
use crate::report::receipt::mismatches;
use crate::terminal::{self, Format, count, mask_line};

pub(super) fn run(verifier: &Verifier, folder: &Path, format: Format) -> exit::Result {
    let paths = json_files(folder)?;
    let found = parallel::chunked(&paths, |chunk| {
        chunk.iter().map(|path| file(verifier, path).transpose()).collect()
    });
    let verdicts: Vec<_> =
        paths.iter().zip(found).filter_map(|(path, found)| Some((path.to_string_lossy(), found?))).collect();
    if verdicts.is_empty() {
        return Err(Error::new(
            ErrorCode::InputMissing,
            format!("{}: there is no receipt in this folder", folder.display()),
        )
        .into());
    }
    let failed = verdicts.iter().filter(|(_, found)| !found.as_ref().is_ok_and(Verification::is_ok)).count();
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
        let tally = format!("{} of {} verified", verdicts.len() - failed, count(verdicts.len(), "receipt"));
        terminal::print_text(&faults.chain([tally]).collect::<Vec<_>>().join("\n"))?;
    }
    Ok(Exit::answer(failed == 0))
}

/// `None` for JSON that is no receipt, such as the arguments that lie beside one.
fn file(verifier: &Verifier, path: &Path) -> Result<Option<Verification>> {
    files::read(path, files::LARGE, |document| {
        let is_receipt = document.get("contract").and_then(Value::as_str) == Some(receipt::CONTRACT);
        is_receipt.then(|| verifier.verify(&Receipt::parse(&document)?)).transpose()
    })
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
