//! What an ACP agent is allowed with nobody there to ask.

use std::path::{Component, Path, PathBuf};

const ON_NAMED_FILES: [&str; 5] = ["read", "edit", "delete", "move", "other"];
const NEED_NO_PATH: [&str; 2] = ["search", "think"];

/// Work on the files of its checkout. The agent says what a call does, so this guards against its slips alone.
pub(crate) fn is_routine(kind: &str, paths: &[PathBuf], checkout: &Path) -> bool {
    let is_on_files = NEED_NO_PATH.contains(&kind) || (ON_NAMED_FILES.contains(&kind) && !paths.is_empty());
    is_on_files && paths.iter().all(|path| is_inside(&checkout.join(path), checkout))
}

/// A file that is yet to be made is where its nearest folder is.
fn is_inside(path: &Path, checkout: &Path) -> bool {
    let nearest = path.ancestors().find(|it| it.symlink_metadata().is_ok());
    !path.components().any(|part| part == Component::ParentDir)
        && nearest.and_then(|it| dunce::canonicalize(it).ok()).is_some_and(|real| real.starts_with(checkout))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn only_work_on_the_checkouts_files_is_routine() {
        let folder = tempfile::tempdir().unwrap();
        let checkout = folder.path().canonicalize().unwrap().join("checkout");
        std::fs::create_dir(&checkout).unwrap();
        std::os::unix::fs::symlink(folder.path(), checkout.join("out")).unwrap();
        let allows = |kind, path: &Path| is_routine(kind, &[path.into()], &checkout);
        assert!(allows("edit", "src/new.rs".as_ref()) && allows("delete", &checkout.join("old.rs")));
        assert!(allows("other", "a".as_ref()) && is_routine("search", &[], &checkout));
        assert!(!["read", "edit", "delete", "move", "other"].iter().any(|kind| is_routine(
            kind,
            &[],
            &checkout
        )));
        assert!(!allows("execute", "run.sh".as_ref()));
        for outside in [folder.path(), "new/../../a".as_ref(), "out/a".as_ref()] {
            assert!(!allows("edit", outside), "{outside:?}");
        }
    }
}
