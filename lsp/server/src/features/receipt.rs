//! `algal/receipt`: what a run did, marked on the source that it ran.

use std::cmp::Reverse;
use std::fs;
use std::path::Path;

use algal_compiler::Dialect;
use algal_contract::{Receipt, json};
use serde::{Deserialize, Serialize};
use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::ls_types::{Location, Uri};

use super::refusal;
use crate::paths::file_path;
use crate::place::{Name, Place, real_path};
use crate::project::Reach;
use crate::workspace::Workspace;

/// As on the command line.
const MAX_BYTES: u64 = 64 << 20;

#[derive(Deserialize)]
pub(crate) struct Params {
    receipt: Uri,
    source: Option<Uri>,
}

#[derive(Serialize)]
pub(crate) struct Marks {
    source: Uri,
    summary: String,
    marks: Vec<Mark>,
}

#[derive(Serialize)]
struct Mark {
    #[serde(flatten)]
    location: Location,
    status: &'static str,
    message: String,
}

pub(crate) fn marks(workspace: &mut Workspace, params: Params) -> Result<Marks> {
    let path = file_path(&params.receipt).ok_or_else(|| refusal("a receipt must be a saved file"))?;
    let receipt = read(&path).map_err(|reason| refusal(format!("{}: {reason}", path.display())))?;
    let place = match &params.source {
        Some(source) => workspace.place(&Name::of(source)),
        None => find_program(workspace, &receipt, &real_path(&path)).ok_or_else(|| {
            refusal(format!(
                "no program in the workspace compiles to this receipt's manifest, {}; has its source changed since the run?",
                receipt.manifest_digest
            ))
        })?,
    };
    let unreadable = || refusal(format!("`{}` cannot be read", place.key));
    let scope = workspace.scope(&place.home, Reach::Imports).ok_or_else(unreadable)?;
    let run = scope.analysis.receipt_marks(&place.key, &receipt).map_err(refusal)?;
    let convert = |mark: algal_ide::RunMark| {
        Some(Mark { location: scope.location(&mark.location)?, status: mark.status, message: mark.message })
    };
    Ok(Marks {
        source: scope.file(&place.key).ok_or_else(unreadable)?.uri,
        summary: run.summary,
        marks: run.marks.into_iter().filter_map(convert).collect(),
    })
}

fn read(path: &Path) -> std::result::Result<Receipt, String> {
    let unreadable = |error| format!("cannot be read: {error}");
    let metadata = fs::metadata(path).map_err(unreadable)?;
    if !metadata.is_file() || metadata.len() > MAX_BYTES {
        return Err(format!("a receipt is a regular file of at most {} MiB", MAX_BYTES >> 20));
    }
    let document = json::parse(fs::read(path).map_err(unreadable)?);
    document
        .and_then(|document| Receipt::parse(&document))
        .map_err(|error| format!("not a receipt: {}", error.message))
}

/// Of several programs with one digest, the nearest to the receipt.
fn find_program(workspace: &mut Workspace, receipt: &Receipt, near: &Path) -> Option<Place> {
    let mut places: Vec<Place> = workspace.documents.values().map(|open| open.place.clone()).collect();
    places.extend(workspace.places_under(&workspace.folders.clone()));
    workspace.catch_up_everywhere();
    places.sort_by_cached_key(|place| {
        let shared = |path: &Path| path.iter().zip(near).take_while(|(a, b)| a == b).count();
        Reverse(place.real_name().and_then(|name| name.path().map(shared)))
    });
    places.into_iter().find(|place| {
        let scope = workspace.scope(&place.home, Reach::Imports);
        let program =
            scope.and_then(|scope| scope.analysis.compiler.compile(&place.key, Dialect::Extended).program);
        program.is_some_and(|program| program.manifest.digest() == receipt.manifest_digest)
    })
}
