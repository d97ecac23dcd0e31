//! The paths that a patch may not touch.

use algal::Result;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::request::refused;

/// Patterns as in `.gitignore`, in any letter case: on many disks, `Tests/a` would overwrite `tests/a`.
pub(crate) struct Protection(Gitignore);

impl Protection {
    pub(crate) fn of<'a>(patterns: impl IntoIterator<Item = &'a String>) -> Result<Protection> {
        let unreadable = |error: ignore::Error| refused(format!("a path to protect cannot be read: {error}"));
        let mut builder = GitignoreBuilder::new("");
        builder.case_insensitive(true).map_err(unreadable)?;
        for pattern in patterns {
            let anchored = pattern.strip_prefix("./").map(|below| format!("/{below}"));
            builder.add_line(None, anchored.as_deref().unwrap_or(pattern)).map_err(unreadable)?;
        }
        builder.build().map(Protection).map_err(unreadable)
    }

    pub(crate) fn covers(&self, file: &str) -> bool {
        self.0.matched_path_or_any_parents(file, false).is_ignore()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_spellings_cover_a_test() {
        let covers = |pattern: &str, file| Protection::of([&pattern.into()]).unwrap().covers(file);
        for pattern in ["tests", "Tests/", "**/tests", "**/tests/**", "test_*.sh", "pkg/*/", "./pkg/tests"] {
            assert!(covers(pattern, "pkg/tests/test_a.sh"), "{pattern}");
            assert!(!covers(pattern, "pkg/a.sh"), "{pattern}");
        }
        assert!(covers("**/test.sh", "test.sh") && covers("tests/*", "tests/unit/a.sh"));
    }
}
