//! Where two runs first parted.

use std::sync::atomic::{AtomicUsize, Ordering};

use algal::report::Divergence;
use algal::{
    Declaration, Effect, ErrorCode, Host, Options, Program, Receipt, Reply, Request, RunOptions, ToolCall,
    Value, value,
};

fn host(model: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Host {
    let look = |_: &ToolCall| Ok(value!({ "seen": "a gull" }));
    let builder = Host::builder(Options::default()).model("m", model);
    let add =
        |builder: algal::HostBuilder, name| builder.tool(name, Declaration::Source(Some(Effect::Read)), look);
    ["look.v1", "look.v2"].into_iter().fold(builder, add).build().unwrap()
}

fn compiled(host: &Host, source: &str) -> Program {
    host.compile("main.algal", vec![("main.algal", source.to_owned())]).unwrap()
}

fn receipt(host: &Host, source: &str, arguments: Value) -> Receipt {
    host.run(&compiled(host, source), arguments, &RunOptions::default()).unwrap().into_receipt()
}

#[test]
fn a_tool_call_that_a_replay_cannot_answer_is_not_given_the_next_answer() {
    let source = r#"record Seen { seen: text }
    read tool look() -> Seen from "look.v1"
    program p() -> text {
      budget { max_agent_calls: 1 }
      let _seen = try { call look using {} } catch _error { { seen: "nothing" } }
      return generate "Greet." using "Ada"
    }"#;
    let host = host(|_| Reply::answer("Hello"));
    let recorded = receipt(&host, source, value!({}));
    let replayed = host.replay(&compiled(&host, &source.replace("v1", "v2")), &recorded).unwrap();
    let found = Divergence::between(&recorded, replayed.receipt()).unwrap();
    assert_eq!(found.sides, [r#"{"seen":"a gull"}"#, "no recorded answer"]);
}

#[test]
fn a_retry_is_told_at_its_own_cell() {
    let source = r#"program p() -> text {
      budget { max_agent_calls: 3 }
      let first = generate "Begin." using "Ada" max_attempts 2
      return generate "End." using first
    }"#;
    let [a, b] = ["One", "Two"].map(|second| {
        let asked = AtomicUsize::new(0);
        let model = move |_: &Request| match asked.fetch_add(1, Ordering::SeqCst) {
            0 => Reply::error(ErrorCode::EffectFailed, "busy"),
            _ => Reply::answer(second),
        };
        receipt(&host(model), source, value!({}))
    });
    let found = Divergence::between(&a, &b).unwrap();
    assert_eq!(
        (found.paths[0].as_deref(), found.sides),
        (Some("b1-first"), [r#""One""#, r#""Two""#].map(String::from))
    );
}

#[test]
fn a_difference_past_the_end_of_a_full_log_is_found() {
    // Skipped cells fill the log, and use no steps.
    let lets = String::from_iter((0..23).map(|n| format!("let _a{n}: integer = item\n")));
    let arms = format!("if item < 0 {{ {lets} yield 1 }} else if item > 0 {{ {lets} yield 2 }} else {{ 0 }}");
    let one =
        format!("program one(item: integer) -> integer {{ budget {{ max_agent_calls: 0 }} return {arms} }}");
    let main = r#"import one from "./one.algal"
    program p(items: [integer]) -> text {
      budget { max_agent_calls: 1, max_steps: 1024 }
      let first = each one over item in items using {} max_items 40
      let second = each one over item in items using {} max_items 40
      return generate "End." using [first, second]
    }"#;
    let [a, b] = ["One", "Two"].map(|last| {
        let host = host(move |_| Reply::answer(last));
        let files = vec![("main.algal", main.to_owned()), ("one.algal", one.clone())];
        let (program, items) = (host.compile("main.algal", files).unwrap(), Value::from_iter([0; 40]));
        host.run(&program, value!({ "items": items }), &RunOptions::default()).unwrap().into_receipt()
    });
    assert!(a.events.len() == 4096 && a.events == b.events);
    let found = Divergence::between(&a, &b).unwrap();
    assert_eq!(
        (found.paths[0].as_deref(), found.what),
        (Some("result"), "the same request got another answer")
    );
    assert!(Divergence::between(&a, &a).is_none());
}
