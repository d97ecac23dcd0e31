//! Each feature, on unions, functions, optional values and declarations that other files import.

mod actions;
mod completion;
mod hover;
mod navigation;
mod rename;

use algal_compiler::{Settings, TextSize};

use crate::fixture::Fixture;

const PROJECT: &str = r#"import { Invoice, Action, total, verb as word, lookup } from "./types.algal"
import { is_late } from "./lib/late.algal"

program main(invoice: Invoice, action: Action, locale: text in ["en", "de"] = "en") -> text {
  budget { max_agent_calls: 0 }
  assert total(invoice) >= 0 && !is_late(invoice) else "The total is negative."
  let found = call lookup using { vendor: invoice.vendor }
  let order = if invoice.po != null { upper(invoice.po) } else { invoice.buyer?.city ?? "nowhere" }
  let said = match action { refund => action.order, reply => action.body, escalate => order }
  return if action.kind == "reply" && locale == "de" { said } else { word(action) + found.id }
}

test "refunds" using { invoice: { vendor: "V", lines: [{ title: "a", cents: 1 }] }, action: { kind: "refund", order: "7", cents: 1 } } {
  answer lookup with { id: "!" }
  expect result == "pay!" && word({ kind: "escalate" }) == "pass"
}
//- types.algal
record Line { title: text, cents: integer }
record Buyer { city: text, boss: Boss }
record Boss { phone: text }
/// A bill.
record Invoice { vendor: text, po: text?, due: date?, buyer: Buyer?, lines: [Line] min 1 }
/// What to do.
union Action {
  /// Pay it back.
  refund { order: text, cents: integer },
  reply { body: text },
  escalate,
}
record Found { id: text }
/// Finds a vendor.
read tool lookup(vendor: text, limit: integer = 3) -> Found from "crm.lookup.v1"

/// The sum of its lines.
fn total(bill: Invoice, rate: number = 1) -> number {
  let amounts = map over line in bill.lines using line.cents
  yield sum(amounts) * rate
}
fn verb(chosen: Action = { kind: "escalate" }) -> text {
  match chosen { refund => "pay", else => "pass" }
}

test "verbs" { expect verb() == "pass" && verb({ kind: "reply", body: "b" }) == "pass" }
//- lib/late.algal
import { Invoice as Bill } from "../types.algal"
fn is_late(unpaid: Bill) -> boolean { unpaid.due != null && days_between(unpaid.due, "2026-01-01") > 0 }
"#;

/// The project, with the cursor where `$0` stands in an excerpt of it.
fn at(excerpt: &str) -> Fixture {
    let plain = excerpt.replace("$0", "");
    assert_eq!(PROJECT.matches(&plain).count(), 1, "{excerpt}");
    Fixture::new(&PROJECT.replace(&plain, excerpt))
}

/// These declarations as `main.algal`, beside the project's other files.
fn beside(main: &str) -> String {
    format!("{main}{}", &PROJECT[PROJECT.find("\n//- ").unwrap()..])
}

pub(crate) fn errors(fixture: &Fixture) -> Vec<String> {
    let compiler = fixture.analysis().compiler;
    let all = fixture.files.iter().flat_map(|(key, _)| compiler.check(key, &Settings::default()).diagnostics);
    all.filter(|found| found.is_error()).map(|found| found.message).collect()
}

#[test]
fn the_project_is_sound() {
    assert_eq!(errors(&Fixture::new(PROJECT)), [""; 0]);
}

pub(crate) fn answers_with_pieces_cut_out(project: &str) -> usize {
    let (mut random, mut answers) = (fastrand::Rng::with_seed(18), 0);
    for _ in 0..150 {
        let mut fixture = Fixture::new(project);
        let index = random.usize(..fixture.files.len());
        let (key, text) = &mut fixture.files[index];
        let start = random.usize(..text.len());
        text.replace_range(start..text.len().min(start + random.usize(..40)), "");
        let (key, offset) = (key.clone(), TextSize::new(start as u32));
        let analysis = fixture.analysis();
        answers += analysis.completions(&key, offset).len() + analysis.references(&key, offset, true).len();
        answers += usize::from(analysis.signature(&key, offset).is_some());
        let changes = analysis.rename(&key, offset, "z").unwrap_or_default();
        assert!(changes.iter().flat_map(|change| &change.edits).all(|edit| !edit.range.is_empty()));
        for (key, text) in &fixture.files {
            let tokens = analysis.tokens(key);
            assert!(tokens.iter().all(|token| usize::from(token.range.end()) <= text.len()));
            answers += tokens.iter().filter_map(|token| analysis.hover(key, token.range.start())).count();
            answers += analysis.inlay_hints(key).len() + analysis.lenses(key).len();
        }
    }
    answers
}

#[test]
fn every_feature_answers_in_any_file_with_a_piece_cut_out() {
    let answers = answers_with_pieces_cut_out(PROJECT);
    assert!(answers > 10_000);
}
