//! `--fix`.

use super::*;

#[test]
fn fixes_repeat_and_reach_a_shared_import_once() {
    let child = |result| format!("record R {{ total: json }}\n{}", pure("(order: R) -> json", result));
    let caller = |path| importer(path).replace("using {}", "using { order: { total: 1 } }");
    // The field can be looked up only once the name is right, and the file only once the path is.
    let sandbox = project(&[
        ("child.algal", &child("ordr.totl")),
        ("a.algal", &caller("child")),
        ("b.algal", &caller("./child.algal")),
    ]);
    let ran = sandbox.run("algalc check a.algal b.algal --fix", 0);
    assert_eq!(ran.stderr, "fixed 1 problem in a.algal\nfixed 2 problems in child.algal\n");
    assert_eq!(
        [sandbox.read("a.algal"), sandbox.read("child.algal")],
        [caller("./child.algal"), child("order.total")]
    );
    assert_eq!(sandbox.run("algalc check --fix", 0).stderr, "");
}

#[test]
fn a_guess_is_offered_but_not_applied() {
    let text = pure("(total1: json, total2: json) -> json", "[total1, total2, total]");
    let sandbox = project(&[("a.algal", &text)]);
    let report = sandbox.run("algalc check --fix --format json", 1).json();
    assert_eq!(at(&report, "diagnostics.0.fixes.0.certain"), false.into());
    assert_eq!(sandbox.read("a.algal"), text);
}

#[test]
fn a_file_keeps_the_form_it_was_saved_in() {
    let saved = |name| {
        let text = pure("(total: json) -> json", &format!("[\"é😀\", {name}]"));
        format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"))
    };
    let sandbox = project(&[("a.algal", &saved("totl"))]);
    std::fs::hard_link(sandbox.path("a.algal"), sandbox.path("held-open")).unwrap();
    let permissions = || sandbox.path("a.algal").metadata().unwrap().permissions();
    #[cfg(unix)]
    std::fs::set_permissions(sandbox.path("a.algal"), std::os::unix::fs::PermissionsExt::from_mode(0o750))
        .unwrap();
    let before = permissions();
    sandbox.run("algalc check --fix", 0);
    assert_eq!((sandbox.read("a.algal"), permissions()), (saved("total"), before));
    assert_eq!(sandbox.read("held-open"), saved("totl"));
}
