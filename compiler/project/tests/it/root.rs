use std::fs;
use std::path::Path;

use algal_compiler::{MAX_FILE_BYTES, ReadError, Sources};
use algal_project::Root;

use crate::folder;

#[test]
fn reads_only_regular_files_below_the_root() {
    let folder = folder();
    let root = Root::new(folder.path().join("project"));
    assert_eq!(&*root.read("lib/a.algal").unwrap(), "project/lib/a.algal");
    assert_eq!(root.read("lib"), Err(ReadError::NotAFile));
    let absolute = folder.path().join("outside.algal");
    for key in ["b.algal", "main.algal/b.algal", "../outside.algal", absolute.to_str().unwrap()] {
        assert_eq!(root.read(key), Err(ReadError::Missing), "{key}");
    }
}

#[test]
fn refuses_what_is_too_large_or_not_text() {
    let folder = folder();
    let read = |bytes: &[u8]| {
        fs::write(folder.path().join("x.algal"), bytes).unwrap();
        Root::new(folder.path()).read("x.algal").map(|text| text.len())
    };
    assert_eq!(read(&[b' '; MAX_FILE_BYTES]), Ok(MAX_FILE_BYTES));
    assert_eq!(read(&[b' '; MAX_FILE_BYTES + 1]), Err(ReadError::TooLarge));
    assert_eq!(read(b"caf\xe9"), Err(ReadError::NotUtf8));
}

#[cfg(unix)]
#[test]
fn a_link_may_lead_to_the_root_but_not_stand_below_it() {
    let folder = folder();
    for (target, link) in [("project", "way-in"), ("lib", "project/alias"), ("main.algal", "project/b.algal")]
    {
        std::os::unix::fs::symlink(target, folder.path().join(link)).unwrap();
    }
    let root = Root::new(folder.path().join("way-in"));
    assert!(root.read("main.algal").is_ok());
    assert_eq!(root.read("b.algal"), Err(ReadError::Symlink));
    assert_eq!(root.read("alias/a.algal"), Err(ReadError::Symlink));
}

#[test]
fn paths_are_spelled_as_the_root_was() {
    assert_eq!(Root::new(".").path("lib/a.algal"), Path::new("lib/a.algal"));
    assert_eq!(Root::new("../app").path("a.algal"), Path::new("../app/a.algal"));
}

#[test]
fn neighbours_are_the_source_files_in_the_same_folder() {
    let folder = folder();
    let root = Root::new(folder.path().join("project"));
    assert_eq!(root.neighbours("mian.algal"), ["main.algal"]);
    assert_eq!(root.neighbours("lib/b.algal"), ["lib/a.algal"]);
    assert!(root.neighbours("../x.algal").is_empty());
}
