//! What a file keeps when a command gives it new text.

use std::fs::{self, File, Permissions};
use std::io::read_to_string;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};

use crate::sandbox::{Sandbox, files_under, pure};

/// A command, the file that it replaces, and its exit status if it may not.
const WRITERS: [(&str, &str, i32); 9] = [
    ("algalc fmt ugly.algal", "ugly.algal", 1),
    ("algal fmt --write p.algal ugly.algal", "ugly.algal", 2),
    ("algal fmt p.algal --out out.json", "out.json", 2),
    ("algalc check --fix typo.algal", "typo.algal", 2),
    ("algalc vendor count.algal", "count.algal", 2),
    ("algalc compile p.algal --out new.json --bundle-out out.json", "out.json", 2),
    ("algal lock p.algal --out out.json", "out.json", 2),
    ("algal diagram p.algal --out out.json", "out.json", 2),
    ("algalc check p.algal --baseline out.json --update-baseline", "out.json", 2),
];

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("p.algal", pure("() -> json", "1"));
    sandbox.write("ugly.algal", pure("(a:text)->text", "a") + &"\n".repeat(99));
    sandbox.write("typo.algal", pure("() -> json", "1_000"));
    let count = pure("() -> json", "call count using { values: [] }");
    sandbox.write("count.algal", format!("import count from \"std/data/count.algal\"\n{count}"));
    sandbox.write("out.json", r#"{"contract": "algal.baseline.v1", "programs": {}}"#);
    sandbox
}

#[test]
fn a_read_only_file_is_refused_and_nothing_is_written() {
    for (line, name, status) in WRITERS {
        let sandbox = sandbox();
        fs::set_permissions(sandbox.path(name), Permissions::from_mode(0o444)).unwrap();
        let files =
            || files_under(&sandbox.path("")).iter().map(|path| fs::read(path).unwrap()).collect::<Vec<_>>();
        let before = files();
        let said = sandbox.run(line, status).stderr;
        assert!(said.contains(name) && said.contains("read-only"), "{line}: {said}");
        assert!(files() == before && !sandbox.path("vendor").exists(), "{line}");
    }
}

#[test]
fn a_read_only_file_does_not_keep_others_from_being_fixed() {
    let sandbox = sandbox();
    sandbox.write("a.algal", sandbox.read("typo.algal"));
    fs::set_permissions(sandbox.path("a.algal"), Permissions::from_mode(0o444)).unwrap();
    sandbox.run("algalc check --fix", 2);
    assert_eq!(sandbox.read("typo.algal"), pure("() -> json", "1000"));
}

#[test]
fn a_file_keeps_its_mode_owner_and_group_and_a_reader_keeps_the_old_text() {
    for (line, name, _) in WRITERS {
        let sandbox = sandbox();
        let path = sandbox.path(name);
        if rustix::process::geteuid().is_root() {
            chown(&path, Some(12345), Some(23456)).unwrap();
        }
        fs::set_permissions(&path, Permissions::from_mode(0o750)).unwrap();
        let rights = || path.metadata().map(|it| (it.mode(), it.uid(), it.gid())).unwrap();
        let (before, old, reader) = (rights(), sandbox.read(name), File::open(&path).unwrap());
        sandbox.run(line, 0);
        assert_ne!(sandbox.read(name), old, "{line}");
        assert_eq!((rights(), read_to_string(reader).unwrap()), (before, old), "{line}");
    }
}

#[test]
fn every_hard_link_gets_the_new_text() {
    for (line, name, _) in WRITERS {
        let [linked, plain] = [sandbox(), sandbox()];
        fs::hard_link(linked.path(name), linked.path("twin")).unwrap();
        linked.run(line, 0);
        plain.run(line, 0);
        assert_eq!([linked.read(name), linked.read("twin")], [plain.read(name), plain.read(name)], "{line}");
    }
}

#[test]
fn extended_attributes_stay() {
    let sandbox = sandbox();
    let path = sandbox.path("ugly.algal");
    // Some file systems have none.
    let set = xattr::set(&path, "user.note", b"mine").ok().map(|()| b"mine".to_vec());
    sandbox.run("algalc fmt ugly.algal", 0);
    sandbox.run("algalc fmt --check ugly.algal", 0);
    assert_eq!(xattr::get(&path, "user.note").ok().flatten(), set);
}

#[test]
fn an_output_goes_through_a_symbolic_link_even_to_a_file_that_is_not_there_yet() {
    let sandbox = sandbox();
    fs::create_dir(sandbox.path("links")).unwrap();
    for target in ["out.json", "absent.json"] {
        let link = format!("links/{target}");
        symlink(format!("../{target}"), sandbox.path(&link)).unwrap();
        sandbox.run(&format!("algal lock p.algal --out {link}"), 0);
        assert!(sandbox.path(&link).is_symlink() && sandbox.read(target).contains("source-lock"));
    }
    symlink("ring", sandbox.path("ring")).unwrap();
    sandbox.refuses("algal lock p.algal --out ring", "IO_FAILED", &["ring"]);
}
