//! The names in a store's folder.

use std::path::{Path, PathBuf};

pub(crate) const FORMAT_FILE: &str = "format.json";
/// The database has a folder of its own, which can be kept from git even if the store's is a project's.
pub(crate) const DATABASE_FOLDER: &str = "sqlite";
/// Where the files of version 1 go once it is migrated.
pub(crate) const ASIDE: &str = "store-v1";
/// Those of version 1.
pub(crate) const OLD_FOLDERS: [&str; 11] = [
    ".mailbox-admission",
    ".process-creation",
    "capabilities",
    "effects",
    "locks",
    "mailboxes",
    "manifests",
    "processes",
    "runs",
    "slots",
    "values",
];

/// The database.
pub(crate) fn file(root: &Path) -> PathBuf {
    root.join(DATABASE_FOLDER).join("store.db")
}
