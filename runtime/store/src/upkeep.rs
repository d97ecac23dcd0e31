//! Checking, copying and shrinking a store while others use it.

use std::fs::{self, File};
use std::path::Path;

use algal_contract::{Error, ErrorCode, Result};
use algal_runtime::Store;

use crate::folder::{self, Format};
use crate::layout::{self, DATABASE_FOLDER};
use crate::objects::SHELVES;
use crate::{Database, failed, privacy};

/// So many objects or pages go in one transaction, which keeps other writers waiting for some milliseconds.
const AT_A_TIME: i64 = 2_000;

/// What a collection removed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Freed {
    /// Records, receipts and the like, which only pruned processes held.
    pub objects: usize,
    /// Cached answers.
    pub answers: usize,
    /// By how much the database shrank.
    pub bytes: u64,
}

impl Database {
    /// Removes what only pruned processes held and, with `cache`, every cached answer. The disk gets the space back.
    ///
    /// What was stored by name or by digest, and all that a kept process needs, stays.
    pub fn collect(&self, cache: bool) -> Result<Freed> {
        let (mut freed, before) = (Freed::default(), self.bytes()?);
        let last = self.read(|tx| tx.cell::<i64>("SELECT coalesce(max(id), 0) FROM objects", []))?;
        let Some(last) = last else { return Ok(freed) };
        for first in (0..=last).step_by(AT_A_TIME as usize) {
            let range = [first, first + AT_A_TIME - 1];
            freed.objects += self.write(|tx| {
                // An object with no holder at all is damage, and may be needed.
                let unheld = "DELETE FROM objects WHERE id BETWEEN ? AND ? AND NOT is_pinned AND
                    (SELECT min(coalesce(is_pruned, 0)) FROM holds LEFT JOIN names ON name = process WHERE object = id)";
                let released = "DELETE FROM holds WHERE object BETWEEN ? AND ?
                    AND (SELECT is_pruned FROM names WHERE name = process)";
                let removed = tx.run(unheld, range)?;
                tx.run(released, range).map(|_| removed)
            })?;
        }
        if cache {
            freed.answers = self.write(|tx| tx.run("DELETE FROM cached_answers", []))?;
        }
        // It gives a row for each page, and works only as far as it is read.
        let shrink = format!("PRAGMA incremental_vacuum({AT_A_TIME})");
        while self.write(|tx| tx.rows::<()>(&shrink, []))?.len() as i64 == AT_A_TIME {}
        self.bare(|tx| tx.rows::<()>("PRAGMA wal_checkpoint(PASSIVE)", []))?;
        Ok(Freed { bytes: before.saturating_sub(self.bytes()?), ..freed })
    }

    /// Copies one state of the store to a folder that is new or empty, which is then a store itself. Gives its size.
    pub fn backup(&self, root: &Path) -> Result<u64> {
        if !self.exists()? {
            return Err(self.absent());
        }
        if root.exists() && !fs::read_dir(root).is_ok_and(|mut entries| entries.next().is_none()) {
            return Err(failed("back up to", root, "it must be a new folder, or an empty one"));
        }
        let (folder, file) = (root.join(DATABASE_FOLDER), layout::file(root));
        let unwritable = |error| failed("write", &file, error);
        let name = Path::new(".").join(file.with_extension("part"));
        let draft = name.to_str().ok_or_else(|| failed("back up to", root, "its path is not Unicode"))?;
        fs::create_dir_all(&folder).map_err(unwritable)?;
        privacy::protect(root);
        // First, so that a copy which is cut short is a damaged store and not an empty one.
        Format::Current.write(root)?;
        let copied = self.bare(|tx| Ok(tx.connection.execute("VACUUM INTO ?", [draft])))?;
        copied.transpose().map_err(|error| failed("back up to", root, error))?;
        drop(folder::create(&name)?);
        File::open(draft)
            .and_then(|it| it.sync_all())
            .and_then(|()| fs::rename(draft, &file))
            .map_err(unwritable)?;
        if cfg!(unix) {
            File::open(&folder).and_then(|it| it.sync_all()).map_err(unwritable)?;
        }
        Ok(fs::metadata(&file).map_err(unwritable)?.len())
    }

    /// What is wrong with the database's own structure, its objects and its slots.
    #[doc(hidden)]
    pub fn problems(&self) -> Result<Vec<Error>> {
        let mut problems = self.read(|tx| {
            let found = tx.cells::<String>("PRAGMA integrity_check", [])?;
            Ok(Vec::from_iter(found.into_iter().filter(|line| line != "ok").map(|line| tx.damaged(line))))
        })?;
        for (shelf, _) in SHELVES {
            problems.extend(self.list(shelf)?.into_iter().filter_map(|digest| self.get(shelf, digest).err()));
        }
        problems.extend(self.images()?.into_iter().filter_map(|digest| self.image(digest).err()));
        problems.extend(self.slots()?.iter().filter_map(|name| self.slot(name).err()));
        Ok(problems)
    }

    /// The error for a command that makes no sense without a store.
    #[doc(hidden)]
    pub fn absent(&self) -> Error {
        let root = self.root().unwrap_or(Path::new("")).display();
        Error::new(ErrorCode::StoreMiss, format!("there is no store at {root}"))
    }

    fn bytes(&self) -> Result<u64> {
        let sql = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size";
        Ok(self.read(|tx| tx.cell::<i64>(sql, []))?.unwrap_or(0).unsigned_abs())
    }
}
