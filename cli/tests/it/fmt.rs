//! `algalc fmt` and `algal fmt`. The layout itself is tested in the formatter's crate.

use std::fs::{self, File};

use algal_contract::value;

use crate::sandbox::{Ran, Sandbox, at, text_at, with_files};

const MESSY: &str = "program p()->json{budget{max_agent_calls:0}return[1,2,]}";
const TIDY: &str = "program p() -> json {\n  budget { max_agent_calls: 0 }\n\n  return [1, 2]\n}\n";
/// A syntax error, and an unknown name that the formatter has no business with.
const BROKEN: &str =
    "program p() -> json {\n  budget { max_agent_calls: 0 }\n  let a = 1 +\n  return nobody\n}\n";

#[track_caller]
fn piped(line: &str, input: impl AsRef<[u8]>, status: i32) -> Ran {
    let sandbox = Sandbox::new();
    sandbox.write("input", input);
    Ran::of(sandbox.command(line).stdin(File::open(sandbox.path("input")).unwrap()), status)
}

#[test]
fn a_folder_is_formatted_without_what_is_ignored_or_excluded() {
    let left_out = ["ignored/a.algal", "vendor/a.algal", ".hidden/a.algal", "notes.txt"];
    let sandbox = with_files(&[(".gitignore", "ignored/"), ("algal.toml", "exclude = [\"vendor\"]")]);
    left_out.iter().chain(&["src/a.algal"]).for_each(|name| sandbox.write(name, MESSY));
    assert_eq!(sandbox.run("algalc fmt", 0).stdout, "formatted src/a.algal\n");
    assert_eq!(sandbox.read("src/a.algal"), TIDY);
    assert!(left_out.iter().all(|name| sandbox.read(name) == MESSY));
    assert_eq!(sandbox.run("algalc fmt", 0).stdout, "");
    sandbox.run("algalc fmt vendor/a.algal", 0);
    assert_eq!(sandbox.read("vendor/a.algal"), TIDY);
}

#[test]
fn check_and_diff_write_nothing() {
    let sandbox = with_files(&[("a.algal", &TIDY.replace("[1, 2]", "[1,2]")), ("b.algal", TIDY)]);
    assert_eq!(sandbox.run("algalc fmt --check", 1).stdout, "a.algal\n");
    let diff = sandbox.run("algalc fmt --diff", 1).stdout;
    assert!(diff.starts_with("--- a.algal\n+++ a.algal\n@@ "), "{diff}");
    assert!(diff.ends_with("-  return [1,2]\n+  return [1, 2]\n }\n"), "{diff}");
    assert_eq!(
        sandbox.run("algalc fmt --diff --format json", 1).json(),
        value!({ "ok": false, "changed": ["a.algal"], "failed": [], "diagnostics": [], "diff": diff })
    );
    assert!(sandbox.read("a.algal").contains("[1,2]"));
    assert_eq!(sandbox.run("algalc fmt --check --diff b.algal", 0).stdout, "");
}

#[test]
fn files_that_cannot_be_formatted_stop_no_others() {
    let swelling = MESSY.replace("return", &format!("/*{}*/return", "x".repeat(65_532 - MESSY.len())));
    let sandbox = with_files(&[("a.algal", BROKEN), ("b.algal", &swelling), ("z.algal", MESSY)]);
    sandbox.write("c.algal", b"// caf\xe9");
    let ran = sandbox.run("algalc fmt", 1);
    assert_eq!(ran.stdout, "formatted z.algal\n");
    for words in ["a.algal:", "b.algal is left as it is", "c.algal is not UTF-8", "3 files could not"] {
        assert!(ran.stderr.contains(words), "{}", ran.stderr);
    }
    assert!(!ran.stderr.contains("unknown-name"), "{}", ran.stderr);
    assert_eq!(
        [sandbox.read("a.algal"), sandbox.read("b.algal"), sandbox.read("z.algal")],
        [BROKEN, &swelling, TIDY]
    );
    let report = sandbox.run("algalc fmt --check --format json", 1).json();
    assert_eq!(text_at(&report, "diagnostics.0.source"), "a.algal");
    assert_eq!(text_at(&report, "failed.2.source"), "c.algal");
}

#[test]
fn wrong_types_and_missing_imports_are_formatted() {
    let source = format!("import a from \"./gone.algal\"\n\n{}", TIDY.replace("[1, 2]", "nobody + true"));
    assert_eq!(piped("algalc fmt -", source.replace(" + ", "+"), 0).stdout, source);
}

#[test]
fn mixed_line_ends_and_a_byte_order_mark_are_changes() {
    for saved in [format!("\u{feff}{TIDY}"), TIDY.replace("}\n", "}\r\n"), TIDY.trim_end().into()] {
        let sandbox = with_files(&[("a.algal", &saved)]);
        sandbox.run("algalc fmt --check", 1);
        sandbox.run("algalc fmt", 0);
        assert_eq!(sandbox.read("a.algal"), TIDY);
    }
}

#[test]
fn standard_input_gives_the_whole_text_or_nothing() {
    assert_eq!(piped("algalc fmt -", MESSY, 0).stdout, TIDY);
    let unusual = format!("// \u{202e}\n{TIDY}");
    assert_eq!(piped("algalc fmt -", &unusual, 0).stdout, unusual);
    for (input, words) in [(BROKEN.into(), "let a = 1 +"), (" ".repeat(65_537), "larger than")] {
        let ran = piped("algalc fmt -", input, 1);
        assert_eq!(ran.stdout, "");
        assert!(ran.stderr.contains("<stdin>") && ran.stderr.contains(words), "{}", ran.stderr);
    }
    assert_eq!(piped("algalc fmt --check -", MESSY, 1).stdout, "<stdin>\n");
    assert_eq!(piped("algalc fmt --diff -", TIDY, 0).stdout, "");
}

#[test]
fn a_command_that_cannot_run_changes_nothing() {
    let sandbox = Sandbox::new();
    assert!(sandbox.run("algalc fmt", 2).stderr.contains("no .algal files"));
    sandbox.write("a.algal", MESSY);
    assert!(sandbox.run("algalc fmt a.algal gone.algal", 2).stderr.contains("gone.algal"));
    sandbox.run("algalc fmt a.algal -", 2);
    assert_eq!(sandbox.read("a.algal"), MESSY);
}

#[test]
fn many_files_are_listed_in_order() {
    let sandbox = Sandbox::new();
    let names: Vec<_> = (100..200).map(|number| format!("src/{number}.algal")).collect();
    names.iter().for_each(|name| sandbox.write(name, MESSY));
    assert_eq!(sandbox.run("algalc fmt --check", 1).stdout.lines().collect::<Vec<_>>(), names);
    assert_eq!(at(&sandbox.run("algal fmt src --write", 0).json(), "changed"), names.into_iter().collect());
    sandbox.run("algalc fmt --check", 0);
}

#[test]
fn a_new_project_is_formatted() {
    let sandbox = Sandbox::new();
    sandbox.run("algalc init", 0);
    sandbox.run("algalc fmt --diff", 0);
}

#[cfg(unix)]
#[test]
fn permissions_are_kept_and_a_formatted_file_is_not_touched() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};

    for line in ["algalc fmt", "algal fmt a.algal b.algal --write"] {
        let sandbox = with_files(&[("a.algal", MESSY), ("b.algal", TIDY)]);
        let metadata = |name| fs::metadata(sandbox.path(name)).unwrap();
        let identity = |name| (metadata(name).ino(), metadata(name).modified().unwrap());
        fs::set_permissions(sandbox.path("a.algal"), fs::Permissions::from_mode(0o640)).unwrap();
        let before = identity("b.algal");
        sandbox.run(line, 0);
        assert_eq!((sandbox.read("a.algal"), metadata("a.algal").mode() & 0o777), (TIDY.into(), 0o640));
        assert_eq!(identity("b.algal"), before);
        assert_eq!(fs::read_dir(sandbox.path("")).unwrap().count(), 2);
    }
}

#[cfg(unix)]
#[test]
fn nothing_is_written_through_a_link() {
    use std::os::unix::fs::symlink;

    let sandbox = with_files(&[("src/a.algal", TIDY), ("other/b.algal", MESSY)]);
    symlink("../other", sandbox.path("src/folder")).unwrap();
    sandbox.run("algal fmt src --write", 0);
    symlink("../other/b.algal", sandbox.path("src/link.algal")).unwrap();
    sandbox.refuses("algal fmt src --write", "PARSE_FAILED", &["src/link.algal", "symbolic link"]);
    sandbox.run("algalc fmt src", 0);
    assert!(sandbox.run("algalc fmt src/link.algal", 1).stderr.contains("symbolic link"));
    assert_eq!(sandbox.read("other/b.algal"), MESSY);
}

#[test]
fn algal_prints_one_file_or_writes_it_elsewhere() {
    let sandbox = with_files(&[("a.algal", MESSY)]);
    assert_eq!(sandbox.run("algal fmt a.algal", 0).stdout, TIDY);
    assert_eq!(sandbox.run("algal fmt a.algal --out b.algal", 0).stdout, "");
    for rest in [
        "",
        ".",
        "a.algal b.algal",
        "a.algal --out a.algal",
        "a.algal --check --write",
        "a.algal --write --out c",
    ] {
        sandbox.refuses(&format!("algal fmt {rest}"), "PARSE_FAILED", &["usage: "]);
    }
    sandbox.refuses("algal fmt gone.algal", "PARSE_FAILED", &["gone.algal"]);
    assert_eq!([sandbox.read("a.algal"), sandbox.read("b.algal")], [MESSY, TIDY]);
}

#[test]
fn algal_writes_every_file_or_none() {
    let sandbox = with_files(&[("src/a.algal", MESSY), ("src/z.algal", BROKEN)]);
    let error = sandbox.refuses("algal fmt src --write", "PARSE_FAILED", &["src/z.algal:"]);
    assert_eq!(text_at(&error, "diagnostic.source"), "src/z.algal");
    assert_eq!(sandbox.read("src/a.algal"), MESSY);
    sandbox.write("src/z.algal", TIDY);
    let report = |line, status| sandbox.run(line, status).json();
    assert_eq!(
        report("algal fmt src src/a.algal --check", 1),
        value!({ "ok": false, "changed": ["src/a.algal"] })
    );
    assert_eq!(report("algal fmt src --write", 0), value!({ "ok": true, "changed": ["src/a.algal"] }));
    assert_eq!(report("algal fmt src --check", 0), value!({ "ok": true, "changed": [] }));
}

#[test]
fn algal_searches_within_its_limits() {
    let sandbox = with_files(&[("empty/notes.txt", "")]);
    sandbox.refuses("algal fmt empty --check", "INPUT_MISSING", &[]);
    for (levels, status) in [(16, 0), (17, 2)] {
        sandbox.write(&format!("deep/{}a.algal", "d/".repeat(levels)), TIDY);
        sandbox.run("algal fmt deep --check", status);
    }
    (0..1024).for_each(|number| sandbox.write(&format!("wide/{number}.algal"), TIDY));
    sandbox.run("algal fmt wide --check", 0);
    sandbox.write("wide/more.algal", TIDY);
    sandbox.refuses("algal fmt wide --check", "BUDGET_EXHAUSTED", &["1024"]);
}
