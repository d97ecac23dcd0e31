//! The files behind the host's flags, which no output may replace.

use std::fs;
use std::path::PathBuf;

use super::HostFlags;

impl HostFlags {
    pub(crate) fn inputs(&self) -> Vec<PathBuf> {
        let entries = self.modules.modules.iter().flat_map(fs::read_dir).flatten().flatten();
        let modules =
            entries.map(|entry| entry.path()).filter(|path| path.to_string_lossy().ends_with(".algal.json"));
        modules.chain(self.transports.clone()).chain(self.tools.clone()).collect()
    }
}
