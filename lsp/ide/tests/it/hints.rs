//! Inlay hints, lenses, and the marks of a receipt.

use algal_compiler::{Dialect, Edit, TextRange};
use algal_contract::value;
use algal_ide::FileEdit;
use algal_runtime::{MemoryStore, Runtime};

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

#[test]
fn a_receipt_marks_what_ran_what_was_skipped_and_what_failed() {
    let text = r#"import share from "./share.algal"
program p(ns: [number]) -> json {
  budget { max_agent_calls: 0 }
  let safe = try { 1 / ns[1] } catch { 0 }
  let which = if safe > 0 { call share using { n: 1 } } else { 2 }
  return each share over n in ns using {} max_items 3
}
//- share.algal
program share(n: json) -> json { budget { max_agent_calls: 0 } return 6 / n }"#;
    let fixture = Fixture::new(text);
    let analysis = fixture.analysis();
    let program = analysis.compiler.compile("main.algal", Dialect::Extended).program.unwrap();
    let runtime = program.modules.into_iter().fold(Runtime::new(), Runtime::with_module);
    let receipt = runtime
        .run(&program.manifest, &value!({ "input": { "ns": [2, 0] } }), &mut MemoryStore::new())
        .unwrap();
    let run = analysis.receipt_marks("main.algal", &receipt).unwrap();
    let marks: Vec<String> = run
        .marks
        .iter()
        .map(|mark| format!("{}\n  {}: {}", fixture.marked(&mark.location), mark.status, mark.message))
        .collect();
    insta::assert_snapshot!(format!("{}\n{}", run.summary, marks.join("\n")));
    let edited = Fixture::new(&text.replace("6 / n", "7 / n")).analysis();
    assert!(edited.receipt_marks("main.algal", &receipt).unwrap_err().contains("compiles to"));
}
