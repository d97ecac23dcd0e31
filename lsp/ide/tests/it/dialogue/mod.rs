//! Each feature, on `agent`, `ensure`, `history`, `image`, `within` and computed labels.

mod completion;
mod hover;
mod names;

use algal_analysis::Questions;
use algal_compiler::{Settings, TextSize};

use crate::fixture::Fixture;
use crate::rename::verdicts;
use crate::sharing::answers_with_pieces_cut_out;

const PROJECT: &str = r#"import notify from "./notify.algal"
import { look as find } from "./shop.algal"
record Turn { role: text in ["user", "assistant"], content: text }
record Reply { body: text }
record Paid { id: text }
/// Pays it back.
write tool refund(cents: integer) -> Paid from "shop.refund.v1"
write tool jot(line: text) -> Paid from "shop.jot.v1"

program main(past: [Turn], topics: [text], delay: text, photo: image?) -> text {
  budget { max_agent_calls: 12 }
  let limit = 99
  let reply = agent "Help." using { seen: photo?.media_type } history past
    tools [find, notify, refund, jot unattended] max_turns 4 as Reply
    ensure len(it.body) < limit else "Under \(limit), not \(len(it.body))."
  let topic = generate "Sort." using reply as text in take(topics, 9)
  let sent = approve "Send?" using topic within delay
  return if sent { reply.body } else { "" }
}

test "pays" using { past: [{ role: "user", content: "Hi" }], topics: ["a"], delay: "1h" } {
  answer reply with
    { tool: "refund", inputs: { cents: 1 } }, { tool: "notify", inputs: { note: "n" } }, { body: "b" }
  answer approve_refund with true
  answer refund with { id: "1" }
  answer approve_notify with true
  answer notify.draft with "d"
  answer notify.post with { code: 1 }
  answer topic with "a"
  answer sent with true
  expect calls.reply[2].steps[0].tool == "refund" && calls.approve_notify[0].context.note == "n"
  expect calls.reply[2].steps[1].output.wording == "d" && calls.reply[2].steps[1].inputs.note == "n"
}
//- shop.algal
record Found { hits: [text] }
read tool look(query: text) -> Found from "shop.look.v1"
//- notify.algal
record Posted { code: integer }
record Told { wording: text }
write tool post(line: text) -> Posted from "shop.post.v1"
/// Tells the team.
program tell(note: text) -> Told {
  budget { max_agent_calls: 1 }
  let draft = generate "Word it." using note
  let _posted = call post using { line: draft }
  return { wording: draft }
}
"#;

/// The project, with the cursor where `$0` stands in an excerpt of it.
fn at(excerpt: &str) -> Fixture {
    let plain = excerpt.replace("$0", "");
    assert_eq!(PROJECT.matches(&plain).count(), 1, "{excerpt}");
    Fixture::new(&PROJECT.replace(&plain, excerpt))
}

#[test]
fn the_project_is_sound_and_nothing_in_it_is_dimmed() {
    for text in [PROJECT.to_owned(), PROJECT.replace("len(it.body)", "1")] {
        let compiler = Fixture::new(&text).analysis().compiler;
        let found = compiler.check("main.algal", &Settings::default()).diagnostics;
        assert_eq!(found.into_iter().map(|it| it.message).collect::<Vec<_>>(), [""; 0]);
        assert_eq!(verdicts(&compiler, "main.algal"), Some(vec![true]));
    }
}

#[test]
fn every_feature_answers_with_a_piece_cut_out() {
    assert!(answers_with_pieces_cut_out(PROJECT) > 10_000);
}

#[test]
fn every_feature_answers_while_the_forms_are_typed() {
    let [start, end] = ["  let reply", "\n  return if"].map(|text| PROJECT.find(text).unwrap());
    for cut in (start..end).filter(|cut| !PROJECT.as_bytes()[*cut].is_ascii_lowercase()) {
        let analysis = Fixture::new(&[&PROJECT[..cut], &PROJECT[end..]].concat()).analysis();
        let (key, offset) = ("main.algal", TextSize::new(cut as u32));
        analysis.completions(key, offset);
        analysis.inlay_hints(key);
        for token in analysis.tokens(key).iter().filter(|it| (start..cut).contains(&it.range.start().into()))
        {
            analysis.hover(key, token.range.start());
        }
        for found in &analysis.compiler.names(key).unwrap().occurrences {
            let places = [&found.declaration, &found.record].into_iter().flatten().chain([&found.location]);
            assert!(places.into_iter().all(|place| !place.range.is_empty()), "{found:?}");
        }
    }
}
