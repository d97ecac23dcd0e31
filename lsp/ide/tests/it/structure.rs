//! Folds and selections.

use algal_ide::FoldKind;

use crate::fixture::Fixture;

#[test]
fn folds_leave_closing_brackets_in_sight() {
    let text = "// One.\n// Two.\n\n// Alone.\nimport a from \"./a.algal\"\nimport b from \"./b.algal\"\nprogram p() -> json {\n  return [1,\n    2]\n}";
    let folds = Fixture::new(text).analysis().folds("main.algal");
    let shown: Vec<_> = folds.iter().map(|fold| (fold.kind, &text[fold.range])).collect();
    assert_eq!(
        shown,
        [
            (FoldKind::Comment, "// One.\n// Two."),
            (FoldKind::Imports, "import a from \"./a.algal\"\nimport b from \"./b.algal\""),
            (FoldKind::Code, "{\n  return [1,\n    2]"),
            (FoldKind::Code, "[1,\n    2]"),
        ]
    );
}

#[test]
fn a_selection_grows_by_the_tree() {
    let fixture = Fixture::new("program p(a: json) -> json { return a.tot$0al * 2 }");
    let text = &fixture.files[0].1;
    let shown: Vec<&str> = fixture
        .analysis()
        .selections("main.algal", fixture.offset)
        .into_iter()
        .map(|range| &text[range])
        .collect();
    assert_eq!(shown[..4], ["total", "a.total", "a.total * 2", "return a.total * 2"]);
}
