//! The files behind the host's flags, which no output may replace.

use std::fs;
use std::path::PathBuf;

use super::HostFlags;

/// A flag and its file, spelled so that it works from any folder.
pub(super) fn file_flag(flag: &str, path: &Option<PathBuf>) -> Vec<String> {
    let absolute = path.as_ref().and_then(|path| std::path::absolute(path).ok());
    absolute.map_or(Vec::new(), |path| vec![flag.into(), path.to_string_lossy().into_owned()])
}

impl HostFlags {
    /// Those that a later dispatch needs again. Modules are in the store by then.
    pub(crate) fn words(&self) -> Vec<String> {
        [file_flag("--transports", &self.transports), file_flag("--tools", &self.tools)].concat()
    }

    pub(crate) fn inputs(&self) -> Vec<PathBuf> {
        let entries = self.modules.modules.iter().flat_map(fs::read_dir).flatten().flatten();
        let modules =
            entries.map(|entry| entry.path()).filter(|path| path.to_string_lossy().ends_with(".algal.json"));
        modules.chain(self.transports.clone()).chain(self.tools.clone()).collect()
    }
}
