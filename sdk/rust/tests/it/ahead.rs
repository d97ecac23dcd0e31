//! What a decision is said to lead to.

use algal::process::Decision::{Approve, Deny};
use algal::store::Database;
use algal::{Effect, Host, Options, ToolCall, value};

const TOOLS: &str = r#"record Done { ok: boolean }
write tool pay(item: text) -> Done from "pay"
write tool refuse(item: text) -> Done from "refuse"
read tool look(item: text) -> Done from "look"
"#;

/// What may follow the first question of this body, if it is approved and if it is denied.
fn ahead(body: &str) -> [String; 2] {
    let never = |_: &ToolCall| -> algal::Result<algal::Value> { panic!("a tool was called") };
    let host = Host::builder(Options::default()).store(Database::in_memory());
    let host = host.tool("pay", Effect::Write, never).tool("refuse", Effect::Write, never).tool(
        "look",
        Effect::Read,
        never,
    );
    let host = host.model("local", |_| panic!("a model was called")).build().unwrap();
    let source = format!(
        "{TOOLS}program p(item: text, urgent: boolean) -> json {{ budget {{ max_agent_calls: 4 }} {body} }}"
    );
    let program = host.compile("p.algal", vec![("p.algal".to_owned(), source)]).unwrap();
    let process = host.processes().start("p", &program, value!({ "item": "rope", "urgent": false })).unwrap();
    [Approve, Deny].map(|decision| {
        let steps = process.steps_after(decision).unwrap();
        Vec::from_iter(steps.iter().map(|it| it.name.as_deref().unwrap_or(it.kind.as_str()))).join(" ")
    })
}

#[test]
fn each_answer_leads_to_its_own_branch() {
    let body = r#"let ok = approve "Pay?" using item
      return if ok { call pay using { item } } else { call refuse using { item } }"#;
    assert_eq!(ahead(body), ["pay", "refuse"]);
}

#[test]
fn what_is_known_rules_a_call_out_and_an_open_answer_does_not() {
    let body = r#"let ok = approve "Pay?" using item
      return if ok {
        let rushed = if urgent { generate "Hurry." using item } else { "" }
        let seen = call look using { item: rushed }
        let done = if seen.ok { call pay using { item } } else { call refuse using { item } }
        yield { done, rushed }
      } else { null }"#;
    assert_eq!(ahead(body), ["look pay refuse", ""]);
}

#[test]
fn a_later_item_may_still_ask_and_write_after_a_denial() {
    let body = r#"return each one in [item, item] max_items 2 {
      let ok = approve "Pay?" using one
      yield if ok { call pay using { item: one } } else { null }
    }"#;
    assert_eq!(ahead(body), ["pay approval", "approval pay"]);
}
