use super::{PROJECT, at};
use crate::fixture::Fixture;

fn hover(excerpt: &str) -> String {
    let fixture = at(excerpt);
    fixture.analysis().hover(&fixture.key, fixture.offset).map(|it| it.markdown).unwrap_or_default()
}

#[track_caller]
fn says(excerpt: &str, parts: &[&str]) {
    let markdown = hover(excerpt);
    parts.iter().for_each(|part| assert!(markdown.contains(part), "no {part} in {markdown}"));
}

#[test]
fn what_the_language_names_is_described() {
    says("ensure len($0it", &["it: Reply", "The model's answer"]);
    says("photo: $0image", &["PNG"]);
    says("?.$0media_type", &["media_type: "]);
    says("$0ensure len", &["goes back to the model"]);
    says("$0within delay", &["`false` once", "within: delay"]);
}

#[test]
fn an_offer_tells_whether_it_waits_for_a_person() {
    says("$0refund, jot", &["write tool refund(", "Pays it back.", "waits for a person", "`approve_refund`"]);
    says("$0notify, refund", &["program tell(", "`approve_notify`", "1 model call"]);
    says("[$0find", &["read tool look(", "without asking", "`shop.algal`"]);
    says("jot $0unattended", &["write tool jot(", "It can write", "without asking"]);
    says("tool: \"$0refund", &["write tool refund("]);
}

#[test]
fn a_request_shows_all_that_the_model_sees() {
    let parts = ["history: past", "tools: [find, notify, refund, jot]", "if_refused: \"Under", "{past}"];
    says("$0agent \"", &parts);
    says("$0agent \"", &["agent … -> Reply", "10 model calls"]);
    says("text $0in take", &["answer: text in take(topics, 9)", "{take(topics, 9)}"]);
}

#[test]
fn an_agent_has_its_worst_case_beside_it() {
    let analysis = Fixture::new(PROJECT).analysis();
    let costs = analysis.inlay_hints("main.algal").into_iter().filter(|hint| !hint.is_type);
    let costs: Vec<_> = costs.map(|hint| (usize::from(hint.offset), hint.label)).collect();
    assert_eq!(costs, [(PROJECT.find("\n  let topic").unwrap(), "≤ 10 calls".into())]);
    assert!(analysis.lenses("main.algal")[0].title.starts_with("at most 12 of 12 model calls"));
}
