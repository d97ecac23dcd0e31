//! The pages of `report`, `eval` and `app report`, for the workbench.

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};

use algal::options::DEFAULT_STORE;
use algal::process::{Process, Status};
use algal::store::Database;
use algal::{Error, ErrorCode, Host, Program, Receipt, Result};
use algal_foundry::eval;
use algal_server::{Document, Pages, Shelf};

use super::discover;
use crate::commands::{self, report};
use crate::recorded::Recorded;
use crate::{files, process};

pub(super) struct Written {
    pub(super) folder: PathBuf,
    pub(super) store: Database,
    pub(super) host: Host,
}

impl Pages for Written {
    fn palette(&self) -> &'static str {
        algal_diagram::PALETTE
    }

    fn run(&self, program: &Program, receipt: &Receipt) -> Result<String> {
        stepped(&self.host, program, receipt.clone(), None)
    }

    fn process(&self, process: &Process) -> Result<String> {
        let unrun =
            || format!("the process `{}` has not finished a run, so it has no report", process.name());
        let receipt = process.receipt()?.ok_or_else(|| Error::new(ErrorCode::StoreMiss, unrun()))?;
        let has_stopped = process.status() == Status::Uncertain && !process.was_running();
        let uncertainty = has_stopped.then(|| process::uncertainty(process)).transpose()?;
        stepped(process.host(), process.program(), receipt, uncertainty)
    }

    fn documents(&self, shelf: Shelf) -> Result<Vec<Document>> {
        let (folders, root) =
            (discover(&self.folder)?.folders, dunce::canonicalize(&self.folder).unwrap_or_default());
        let document = |path: &Path, title: String| {
            let id = path.strip_prefix(&root).ok()?.to_str()?;
            // A browser would drop `.` from an address.
            Some(Document { id: if id.is_empty() { "./" } else { id }.into(), title })
        };
        Ok(match shelf {
            Shelf::Applications => {
                let title = |it: &Path| it.file_name().unwrap_or_default().to_string_lossy().into_owned();
                folders
                    .iter()
                    .filter(|it| algal_application::is_application(it))
                    .filter_map(|it| document(it, title(it)))
                    .collect()
            }
            Shelf::Evaluations => {
                let titled = |path: &PathBuf| document(path, evaluation_title(path)?);
                json_files(&folders).iter().filter_map(titled).collect()
            }
        })
    }

    fn document(&self, shelf: Shelf, document: &Document) -> Result<String> {
        let path = self.folder.join(&document.id);
        match shelf {
            Shelf::Applications => commands::app::page::newest(&path),
            Shelf::Evaluations => {
                // Its runs are in the store of the folder that it was made in.
                let own = path.with_file_name(DEFAULT_STORE);
                let is_apart = own.is_dir() && own != self.folder.join(DEFAULT_STORE);
                let store = if is_apart { Database::at(own) } else { self.store.clone() };
                commands::eval::page::render(&eval::read(&path)?, &store)
            }
        }
    }
}

fn stepped(host: &Host, program: &Program, receipt: Receipt, uncertainty: Option<String>) -> Result<String> {
    let recorded = Recorded { receipt, program: program.clone(), is_verified: false, uncertainty };
    let prices = host.prices(program).unwrap_or_default();
    Ok(report::render(&recorded, program.path(), host, &prices)?.0)
}

/// The newest first. A report is often left out of git, so no list of ignored files counts. No link is followed.
fn json_files(folders: &[PathBuf]) -> Vec<PathBuf> {
    let entries = folders.iter().flat_map(fs::read_dir).flatten().flatten();
    let is_json = |it: &fs::DirEntry| {
        it.file_type().is_ok_and(|kind| kind.is_file())
            && it.path().extension().is_some_and(|it| it == "json")
    };
    let mut found: Vec<_> = entries.filter(is_json).collect();
    found.sort_by_cached_key(|it| Reverse(it.metadata().and_then(|it| it.modified()).ok()));
    found.iter().map(fs::DirEntry::path).collect()
}

fn evaluation_title(path: &Path) -> Option<String> {
    // Looking for the format's name is far quicker than parsing a file of data.
    let names_format = |bytes: Vec<u8>| Ok(String::from_utf8_lossy(&bytes).contains(eval::CONTRACT));
    algal::files::read_bytes(path, files::LARGE, names_format).ok().filter(|found| *found)?;
    let names: Vec<String> = eval::read(path).ok()?.candidates.iter().map(|it| it.subject.name()).collect();
    Some(names.join(", "))
}
