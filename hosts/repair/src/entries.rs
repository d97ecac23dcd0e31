//! What git lists of a tree, and of the changes between two.

use algal::Result;

use crate::git::Git;

const LINK: &str = "120000";
const SUBMODULE: &str = "160000";

/// A file, a link or a submodule.
pub(crate) struct Entry {
    pub(crate) path: String,
    pub(crate) mode: String,
    pub(crate) id: String,
}

impl Entry {
    pub(crate) fn is_file(&self) -> bool {
        self.mode != LINK && !self.is_submodule()
    }

    pub(crate) fn is_submodule(&self) -> bool {
        self.mode == SUBMODULE
    }
}

impl Git {
    pub(crate) fn entries(&self, tree: &str) -> Result<Vec<Entry>> {
        let entry = |line: &String| {
            let (about, path) = line.split_once('\t')?;
            let [mode, _, id] = Vec::from_iter(about.split(' ')).try_into().ok()?;
            Some(Entry { path: path.into(), mode: mode.into(), id: id.into() })
        };
        Ok(self.paths(&["ls-tree", "-r", "-z", "--full-tree", tree])?.iter().filter_map(entry).collect())
    }

    /// Each path in which they differ, as it was and as it is. Where it is absent, its mode is all zeros.
    pub(crate) fn changes(&self, old: &str, new: &str) -> Result<Vec<[Entry; 2]>> {
        let change = |[about, path]: &[String; 2]| {
            let [old_mode, new_mode, old_id, new_id, _] =
                Vec::from_iter(about.trim_start_matches(':').split(' ')).try_into().ok()?;
            let entry =
                |(mode, id): (&str, &str)| Entry { path: path.clone(), mode: mode.into(), id: id.into() };
            Some([(old_mode, old_id), (new_mode, new_id)].map(entry))
        };
        let listed = self.paths(&["diff-tree", "-r", "-z", "--raw", "--no-renames", old, new])?;
        Ok(listed.as_chunks().0.iter().filter_map(change).collect())
    }

    pub(crate) fn changed_paths(&self, old: &str, new: &str) -> Result<Vec<String>> {
        Ok(self.changes(old, new)?.into_iter().map(|[_, new]| new.path).collect())
    }
}
