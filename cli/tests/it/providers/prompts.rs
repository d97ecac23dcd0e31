//! What the source adds to a request, and what a further attempt is told.

use algal_contract::{Value, json, value};

use super::answers::sent_schema;
use super::mock::{Mock, Response};
use super::{PROVIDERS, Provider, SECRET, always, asking, summary};
use crate::sandbox::{Sandbox, at, manifest, text_at};

const SOLVER: &str = r#"/// One step.
record Step { why: text, amount: number }

record Solved {
  /// Show your working.
  working: [Step],
  // A note to self.
  answer: integer min 0,
  doubt: text?,
}

program solve(question: text) -> Solved {
  budget { max_agent_calls: 2 }
  let _go = approve "Go?" using question
  return generate "Solve it." using { rules: "Be \"exact\".", question } as Solved
}"#;

const FORM: &str = r#"Solve it.

Reply with JSON only, in this form:
{"value": {
  // Show your working.
  // One step.
  "working": [{
    "why": string,
    "amount": number
  }, ...],
  "answer": integer (at least 0),
  "doubt": string | null
}}
Where null is allowed, give it for what is not known."#;

fn solved() -> Mock {
    always(Response::answer(value!({ "working": [], "answer": 42 })))
}

fn written_keys(object: &Value) -> Vec<&str> {
    object.as_map().unwrap().iter_written().map(|(key, _)| key.as_str()).collect()
}

#[test]
fn order_and_comments_reach_the_model_through_a_process_whose_file_is_gone() {
    let (sandbox, mock) = (Sandbox::new(), solved());
    sandbox.write("p.algal", SOLVER);
    let flags = format!("--base-url {} --model m --param seed=7", mock.url());
    let started =
        sandbox.run(&format!("algal process start one p.algal --arg question=6x7 {flags}"), 0).json();
    std::fs::remove_file(sandbox.path("p.algal")).unwrap();
    let words = at(&started, "pending.commands.approve");
    sandbox.run(&words.as_list().unwrap().iter().filter_map(Value::as_str).collect::<Vec<_>>().join(" "), 0);

    let body = &mock.received()[0].body;
    assert_eq!((text_at(body, "messages.0.content"), at(body, "seed")), (FORM.into(), 7.into()));
    assert_eq!(text_at(body, "messages.1.content"), "<rules>Be \"exact\".</rules>\n<question>6x7</question>");
    let fields = at(&sent_schema(Provider::OpenAi, body), "properties");
    assert_eq!(written_keys(&fields), ["working", "answer", "doubt"]);
    assert_eq!(written_keys(&at(&fields, "working.items.properties")), ["why", "amount"]);
    assert_eq!(text_at(&fields, "working.description"), "Show your working.\nOne step.");
}

#[test]
fn a_comment_changes_the_key_of_the_cache_and_no_digest() {
    let (sandbox, mock) = (Sandbox::new(), solved());
    let source = SOLVER.replace("let _go", "// let _go");
    let receipts = [&source, &source, &source.replace("your working", "all steps")].map(|source| {
        sandbox.write("p.algal", source);
        let line =
            format!("algal run p.algal --arg question=x --cache-effects --base-url {} --model m", mock.url());
        sandbox.run(&line, 0).json()
    });
    assert_eq!((mock.received().len(), &receipts[0]), (2, &receipts[2]));
}

#[test]
fn a_further_attempt_shows_the_model_its_answer_and_the_fault() {
    let program = asking("integer", r#"generate "Count." using "a b" as integer min 1"#);
    for provider in PROVIDERS {
        for (wrote, shown, fault) in [
            (r#"{"value": 0}"#, r#"{"value":0}"#, "`value` must be integer (at least 1), and is 0"),
            ("Two or so", "Two or so", "the reply holds no JSON in that form"),
        ] {
            let mock = Mock::in_turn(vec![provider.wrote(wrote), provider.wrote("2")]);
            let outcome = provider.run(&program, mock, "--jobs 2", 0);
            let [first, second] =
                [0, 1].map(|n| at(&outcome.received[n].body, "messages").as_list().unwrap().to_vec());
            let [answer, correction] = second.strip_prefix(&first[..]).unwrap() else { panic!("{second:?}") };
            assert_eq!(*answer, value!({ "role": "assistant", "content": shown }));
            assert!(text_at(correction, "content").contains(fault), "{correction}");
            assert_eq!(outcome.effect("0.requestDigest"), outcome.effect("1.requestDigest"));
        }
    }
}

#[test]
fn a_label_that_json_must_escape_turns_strict_mode_off() {
    for (label, is_strict) in [(r#""13\" laptop""#, false), (r#""laptop""#, true)] {
        let program =
            asking("text", &format!(r#"generate "Which?" using "x" as text in [{label}, "phone"]"#));
        let outcome = Provider::OpenAi.run(&program, always(Provider::OpenAi.wrote(label)), "", 0);
        assert_eq!(outcome.effect("0.output"), json::parse(label).unwrap());
        assert_eq!(at(&outcome.received[0].body, "response_format.json_schema.strict"), is_strict.into());
    }
}

#[test]
fn a_cell_with_tools_may_answer_with_a_call() {
    let program = manifest(
        r#""edges":[],"cells":[{"id":"a","kind":"agent","prompt":"Use echo.v1.","tools":["echo.v1"],"output":{"kind":"text"}}]"#,
    );
    let call = r#"{"tool":"echo.v1","inputs":{"value":"ping"}}"#;
    let mock = Mock::in_turn(vec![Provider::OpenAi.wrote(call), Provider::OpenAi.wrote("Done.")]);
    let outcome = Provider::OpenAi.run(&program, mock, "", 0);
    assert!(text_at(&outcome.received[1].body, "messages.1.content").contains("<toolLog>"));
    assert_eq!(text_at(&outcome.receipt, "cells.a.outputs.out"), "Done.");
}

#[test]
fn requests_are_shown_without_secrets() {
    let program = summary().replace("High water", &format!("{SECRET} \\u001b[2J"));
    let (sandbox, mock) = (Sandbox::new(), always(Response::answer("Early tide.")));
    sandbox.write("p.algal", program);
    let line =
        format!("algal run p.algal --show-requests --base-url {} --model m --credential-env KEY", mock.url());
    let said = crate::sandbox::Ran::of(sandbox.command(&line).env("KEY", SECRET), 0).stderr;
    let shown =
        format!("request for result: POST {}/chat/completions\n  authorization: [redacted]\n", mock.url());
    assert!(
        said.starts_with(&shown) && said.contains("│ Summarise.\n  user:\n  │ <data>[redacted] "),
        "{said}"
    );
    assert!(!said.contains(SECRET) && !said.contains('\x1b'));
}

#[test]
fn with_no_executor_the_first_requests_are_shown_and_nothing_is_called() {
    let sandbox = Sandbox::with_examples();
    let shown = sandbox
        .run("algal run examples/inbox/main.algal --args examples/inbox/args.json --show-requests", 0)
        .stdout;
    assert_eq!(shown.matches(", not sent\n").count(), 3);
    assert!(shown.starts_with("request for b1-first/b1-body"), "{shown}");

    sandbox.write(
        "examples/research/algal.toml",
        "[tools.\"web.search.v1\"]\ncommand = 'touch called'\neffect = 'read'",
    );
    let ran = sandbox.run("algal run examples/research/main.algal --arg question=x --show-requests", 0);
    assert!(ran.stdout.is_empty() && ran.stderr.contains("a tool or a person comes first"), "{}", ran.stderr);
    assert!(!sandbox.path("examples/research/called").exists() && !sandbox.path(".algal").exists());
}
