//! The paths of a case's files. A lock travels with its project, so they never lead out of it.

use std::fmt;
use std::path::PathBuf;

use algal_contract::{Error, ErrorCode, Result};
use algal_project::Root;
use serde::{Deserialize, Serialize};

const MAX_BYTES: usize = 512;

/// A path below the source root, with `/` between its parts.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct RelativePath(String);

impl TryFrom<String> for RelativePath {
    type Error = String;

    fn try_from(path: String) -> Result<RelativePath, String> {
        let plain = path.strip_prefix("./").unwrap_or(&path);
        if plain.len() > MAX_BYTES {
            return Err(format!("the path is longer than {MAX_BYTES} bytes"));
        }
        let fault = if plain.contains(|c: char| c == '\\' || c == ':' || c.is_control()) {
            "holds a backslash, a colon or a control character"
        } else if plain.starts_with('/') {
            "is absolute; write it relative to the source root"
        } else if plain.split('/').any(|part| matches!(part, "" | "." | "..")) {
            "is not a plain path below the source root"
        } else {
            return Ok(RelativePath(plain.to_owned()));
        };
        Err(format!("{path:?} {fault}"))
    }
}

impl RelativePath {
    /// Where it is. As with imports, nothing below the root may be a symbolic link.
    pub(super) fn under(&self, root: &Root) -> Result<PathBuf> {
        let path = root.path(&self.0);
        let mut folders = self.0.match_indices('/').map(|(slash, _)| root.path(&self.0[..slash]));
        let fault = if path.is_symlink() || folders.any(|folder| folder.is_symlink()) {
            "is a symbolic link, or lies behind one"
        } else if path.exists() && !path.is_file() {
            "is not a regular file"
        } else {
            return Ok(path);
        };
        Err(Error::new(ErrorCode::ParseFailed, format!("{} {fault}", path.display())))
    }
}

impl fmt::Display for RelativePath {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}
