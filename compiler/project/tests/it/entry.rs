use std::path::Path;

use algal_project::{Entry, EntryError};

use crate::folder;

fn key(folder: &Path, file: &str, root: &str) -> Result<String, EntryError> {
    Entry::locate(&folder.join(file), Some(&folder.join(root))).map(|entry| entry.key)
}

#[test]
fn the_default_root_is_the_folder_of_the_file() {
    let entry = Entry::locate(Path::new("app/lib/a.algal"), None).unwrap();
    assert_eq!((entry.path(), entry.key), ("app/lib/a.algal".into(), "a.algal".into()));
    assert_eq!(Entry::locate(Path::new(".."), None), Err(EntryError::BadName));
}

#[test]
fn the_key_is_the_path_below_the_root() {
    let folder = folder();
    for file in ["project/lib/a.algal", "project/./lib/../lib/a.algal", "project/../project/lib/a.algal"] {
        assert_eq!(key(folder.path(), file, "project").as_deref(), Ok("lib/a.algal"), "{file}");
    }
}

#[test]
fn the_file_must_be_under_a_root_that_exists() {
    let folder = folder();
    for file in ["outside.algal", "project/../outside.algal"] {
        assert!(matches!(key(folder.path(), file, "project"), Err(EntryError::OutsideRoot(_))), "{file}");
    }
    for root in ["nowhere", "outside.algal"] {
        assert!(matches!(key(folder.path(), "outside.algal", root), Err(EntryError::NoRoot(_))), "{root}");
    }
}

#[cfg(unix)]
#[test]
fn only_links_above_the_root_are_resolved() {
    let folder = folder();
    std::os::unix::fs::symlink("project", folder.path().join("way-in")).unwrap();
    std::os::unix::fs::symlink(".", folder.path().join("project/again")).unwrap();
    assert_eq!(key(folder.path(), "way-in/main.algal", "project").as_deref(), Ok("main.algal"));
    assert_eq!(key(folder.path(), "project/main.algal", "way-in").as_deref(), Ok("main.algal"));
    assert_eq!(key(folder.path(), "project/again/main.algal", "project").as_deref(), Ok("again/main.algal"));
}
