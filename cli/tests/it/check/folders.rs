//! Which files are checked, under which root, and how often a problem is told.

use super::*;
use crate::sandbox::Ran;

#[test]
fn a_search_leaves_out_hidden_and_ignored_files_but_a_name_does_not() {
    let sandbox =
        with_files(&[("a.algal", &clean()), (".gitignore", "build/\n"), ("sub/.ignore", "old.algal\n")]);
    for name in ["build/b.algal", ".hidden/c.algal", "sub/old.algal", "notes.txt"] {
        sandbox.write(name, broken());
    }
    assert_eq!(
        sandbox.run("algalc check", 0).stdout,
        "a.algal: ok (1 file, at most 0 model calls, depth 0)\n"
    );
    assert_eq!(found(&sandbox, ". build/b.algal", 1), ["build/b.algal error unknown-name"]);
}

#[test]
fn an_ignore_file_above_the_repository_does_not_count() {
    let sandbox =
        with_files(&[(".gitignore", "*.algal\n"), ("repo/.git/HEAD", ""), ("repo/a.algal", &broken())]);
    assert_eq!(found(&sandbox, "repo", 1), ["repo/a.algal error unknown-name"]);
}

#[test]
fn nothing_to_check_is_not_a_pass() {
    cannot_run(&Sandbox::new(), "", "no .algal files");
    cannot_run(&with_files(&[("a.algal", &clean())]), "a.algal nowhere", "nowhere");
}

#[test]
fn a_folder_argument_is_the_root() {
    let sandbox =
        with_files(&[("app/lib/a.algal", &importer("../util.algal")), ("app/util.algal", &clean())]);
    assert_eq!(sandbox.run("algalc check app", 0).stdout, "2 programs: ok\n");
    assert_eq!(sandbox.run("algalc check app/lib app/lib/a.algal ./app", 0).stdout, "2 programs: ok\n");
    assert_eq!(found(&sandbox, "app/lib/a.algal", 1), ["app/lib/a.algal error import-path"]);
    sandbox.run("algalc check app/lib --source-root app", 0);
    let narrowed = sandbox.run("algalc check app --source-root app/lib", 1).stderr;
    assert!(
        narrowed.contains("left out 1 file outside the source root, such as app/util.algal"),
        "{narrowed}"
    );
}

#[test]
fn paths_start_at_the_working_directory() {
    let sandbox = with_files(&[("algal.toml", ""), ("lib/a.algal", &broken()), ("b.algal", &broken())]);
    let mut command = sandbox.command("algalc check --format json");
    let report = Ran::of(command.arg(sandbox.path("")).current_dir(sandbox.path("lib")), 1).json();
    assert_eq!(listed(&report), ["../b.algal error unknown-name", "a.algal error unknown-name"]);
}

#[test]
fn many_importers_give_one_report_and_an_order() {
    let sandbox = with_files(&[("shared/bad.algal", &pure("() -> json", "[zebra, aardvark]"))]);
    let mut good = Vec::new();
    for number in 0..70 {
        sandbox.write(&format!("p{number:02}/main.algal"), importer("../shared/bad.algal"));
        good.push(format!("p{number:02}/good.algal"));
        sandbox.write(&good[number], clean());
    }
    let report = sandbox.run("algalc check --format json", 1).json();
    assert_eq!(listed(&report), ["shared/bad.algal error unknown-name"; 2]);
    assert!(text_at(&report, "diagnostics.0.message").contains("zebra"));
    assert_eq!(
        list_at(&report, "programs").iter().map(|each| text_at(each, "source")).collect::<Vec<_>>(),
        good
    );
    assert!(!sandbox.run("algalc check", 1).stderr.contains("imported at"));
}

#[test]
fn one_problem_under_two_roots_is_one_report() {
    let sandbox =
        with_files(&[("main.algal", &importer("./lib/a.algal")), ("lib/a.algal", &importer("./gone.algal"))]);
    assert_eq!(found(&sandbox, "main.algal lib/a.algal", 1), ["lib/a.algal error unreadable-file"]);
}

#[test]
fn a_cycle_is_one_problem() {
    let sandbox = Sandbox::new();
    for (name, next) in [("a", "b"), ("b", "c"), ("c", "a"), ("outside", "b"), ("self", "self")] {
        sandbox.write(&format!("{name}.algal"), importer(&format!("./{next}.algal")));
    }
    let report = sandbox.run("algalc check --format json", 1).json();
    assert_eq!(listed(&report), ["c.algal error import-cycle", "self.algal error import-cycle"]);
    assert_eq!(list_at(&report, "diagnostics.0.labels").len(), 2);
}

#[test]
fn warnings_fail_only_on_request() {
    let sandbox = with_files(&[("a.algal", &untidy())]);
    assert_eq!(found(&sandbox, "", 0), ["a.algal warning unused-parameter"]);
    assert_eq!(found(&sandbox, "--deny-warnings", 1), ["a.algal warning unused-parameter"]);
    assert_eq!(sandbox.run("algalc check --deny-warnings", 1).stdout, "");
}
