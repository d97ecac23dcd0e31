//! Hover.

use algal_compiler::TextSize;

use crate::fixture::Fixture;

const DESK: &str = r#"import draft from "./draft.algal"

/// One message.
record Mail {
  /// Who wrote it.
  sender: text max 40,
  body: text,
}

program desk(mail: Mail, more: [text]) -> json {
  budget { max_agent_calls: 5 }
  /// What the sender wants.
  let kind = decide "Which?" using { mail, count: len(more) } as choice { help: "A fault", other: "" }
  let all = each draft over note in more using {} max_items 3
  let reply = generate "Reply to \(mail.sender)." using mail.body as slug
  let half = kind.
  return [kind.value, all, reply, half]
}
//- draft.algal
/// Drafts a reply to `note`. <img src=x> [a](b) `<kept>` ```
program draft(note: text) -> text { budget { max_agent_calls: 1 } return generate "Draft." using note }"#;

fn hover(before: &str) -> String {
    let fixture = Fixture::new(&DESK.replacen(before, &format!("$0{before}"), 1));
    fixture.analysis().hover(&fixture.key, fixture.offset).map_or("nothing".into(), |hover| hover.markdown)
}

#[test]
fn names_and_effects_are_described() {
    let places = [
        "kind =",
        "generate \"Reply",
        "each draft",
        "draft over",
        "desk(",
        "sender).",
        "Mail, more",
        "more using",
        "len(",
        "max_agent",
        "half =",
        "let all",
    ];
    let shown: Vec<String> = places.iter().map(|place| format!("== {place}\n{}", hover(place))).collect();
    insta::assert_snapshot!(shown.join("\n\n"));
}

#[test]
fn no_offset_of_half_typed_text_panics() {
    let mut answered = 0;
    for end in (0..DESK.len()).step_by(23) {
        let analysis = Fixture::new(&DESK[..end]).analysis();
        for offset in (0..end as u32 + 9).map(TextSize::new) {
            answered += usize::from(analysis.hover("main.algal", offset).is_some());
            assert!(
                analysis
                    .selections("main.algal", offset)
                    .windows(2)
                    .all(|pair| pair[1].contains_range(pair[0]))
            );
        }
        let _ =
            (analysis.inlay_hints("main.algal"), analysis.lenses("main.algal"), analysis.folds("main.algal"));
    }
    assert!(answered > 1000);
}

#[test]
fn a_request_to_the_linter_is_no_documentation() {
    let fixture = Fixture::new(
        "// Greets.\n// algal: allow(unused-parameter)\nprogram $0p(a: text) -> json { budget { max_agent_calls: 0 } return 1 }",
    );
    let shown = fixture.analysis().hover(&fixture.key, fixture.offset).unwrap().markdown;
    assert!(shown.contains("Greets.") && !shown.contains("allow"), "{shown}");
}

#[test]
fn an_open_record_is_noticed_inside_a_list_literal() {
    let fixture = Fixture::new(
        r#"record R { a: text }
        program p(r: R) -> text { budget { max_agent_calls: 1 } return $0generate "Go." using [r, 1] }"#,
    );
    let shown = fixture.analysis().hover(&fixture.key, fixture.offset).unwrap().markdown;
    assert!(shown.contains("not `closed`"), "{shown}");
}
