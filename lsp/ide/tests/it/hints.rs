//! Inlay hints and lenses.

use algal_compiler::{Edit, TextRange};
use algal_ide::FileEdit;

use crate::fixture::Fixture;

#[test]
fn hints_and_lenses_show_types_and_costs_despite_errors() {
    let fixture = Fixture::new(
        r#"program p(xs: [text]) -> json {
  budget { max_agent_calls: 4 }
  let n = len(xs)
  let one = 1
  let all = each x in xs max_items 3 {
    let said = generate "Say." using x
    yield said
  }
  let wrong = nope
  return try { generate "Sum." using all as integer max_attempts 2 } catch { n }
}
test "runs" using { xs: [] } {}"#,
    );
    let analysis = fixture.analysis();
    let hints = analysis.inlay_hints("main.algal").into_iter();
    let edits = hints
        .map(|hint| Edit { range: TextRange::empty(hint.offset), text: format!("«{}»", hint.label) })
        .collect();
    let shown = fixture.applied(&[FileEdit { source: "main.algal".into(), edits }]);
    assert_eq!(
        shown.lines().filter(|line| line.contains('«')).map(str::trim).collect::<Vec<_>>(),
        [
            "let n«: number» = len(xs)",
            "let all«: [text]» = each x in xs max_items 3«≤ 3 calls» {",
            "let said«: text» = generate \"Say.\" using x",
            "return try { generate \"Sum.\" using all as integer max_attempts 2 } catch { n }«≤ 2 calls»",
        ]
    );
    let lenses: Vec<_> =
        analysis.lenses("main.algal").into_iter().map(|lens| (lens.title, lens.test)).collect();
    assert!(lenses[0].0.starts_with("at most 5 of 4 model calls · "), "{lenses:?}");
    assert_eq!(lenses[1..], [("Run test".to_owned(), Some("runs".to_owned()))]);
}
