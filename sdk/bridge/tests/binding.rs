//! The bridge as a binding uses it. The packages' own suites test the rest.

use std::fs;
use std::path::Path;
use std::sync::mpsc;

use algal::{Value, value};
use algal_bridge::{Answer, Call, Job, Message, Output, Program, Project, Result};

const SOURCE: &str = r#"record Sent { message_id: text, note: text? }
write tool send(toName: text, the_text: text) -> Sent from "send.v1"

program greet(user_name: text) -> text {
  budget { max_agent_calls: 1 }
  let greeting = generate "Greet this person." using user_name
  let sent = call send using { toName: user_name, the_text: greeting }
  return sent.message_id
}"#;

fn load(folder: &Path) -> Program {
    let path = folder.join("greet.algal");
    fs::write(&path, SOURCE).unwrap();
    let settings = value!({ "tools": [{ "name": "send.v1" }], "executors": [{ "name": "local" }] });
    Project::open(folder, &settings).unwrap().load(&path, None).unwrap()
}

fn finish(
    start: impl FnOnce(Box<dyn Fn(Message) + Send>) -> Result<Job>,
    mut answer: impl FnMut(&Job, &Call) -> Answer,
) -> Result<Output> {
    let (sender, messages) = mpsc::channel();
    let job = start(Box::new(move |message| _ = sender.send(message)))?;
    loop {
        match messages.recv().unwrap() {
            Message::Call(call) => call.answer(answer(&job, &call)),
            Message::Done(ended) => return ended,
            _ => {}
        }
    }
}

fn returned(value: Value) -> Answer {
    Answer::Value { value, usage: Value::Null }
}

/// The executor greets, and the tool does as it is told.
fn with_tool(tool: impl Fn(&Job, &Call) -> Answer) -> impl FnMut(&Job, &Call) -> Answer {
    move |job, call| match call.details().get("kind").and_then(Value::as_str) {
        Some("tool") => tool(job, call),
        _ => returned("Hello".into()),
    }
}

fn greet(program: &Program, tool: impl Fn(&Job, &Call) -> Answer) -> (Value, Value) {
    let start = |callback| program.run(&value!({ "user_name": "Ada" }), &Value::Null, callback);
    let Ok(Output::Run(run)) = finish(start, with_tool(tool)) else { panic!("there is no run") };
    (run.summary().clone(), run.receipt())
}

#[test]
fn a_tool_goes_by_the_names_in_the_source_and_its_run_verifies() {
    let folder = tempfile::tempdir().unwrap();
    let program = load(folder.path());
    let (summary, receipt) = greet(&program, |_, call| {
        assert_eq!(call.details().get("inputs"), Some(&value!({ "toName": "Ada", "the_text": "Hello" })));
        returned(value!({ "message_id": "m1", "note": null }))
    });
    assert_eq!(summary.get("result"), Some(&"m1".into()), "{summary}");
    assert_eq!(program.verify(&receipt).unwrap().get("ok"), Some(&true.into()));
    assert!(!folder.path().join(".algal").exists());
}

#[test]
fn a_write_is_uncertain_only_if_it_began_and_did_not_say_how_it_failed() {
    let folder = tempfile::tempdir().unwrap();
    let program = load(folder.path());
    for (answer, outcome, is_uncertain) in [
        (Answer::Raised("TimeoutError".into()), "failed", true),
        (Answer::Failed("no such person".into()), "failed", false),
        (Answer::NotBegun, "suspended", false),
    ] {
        let (summary, _) = greet(&program, |job, _| {
            if matches!(answer, Answer::NotBegun) {
                job.cancel();
            }
            answer.clone()
        });
        assert_eq!(summary.get("outcome"), Some(&outcome.into()), "{summary}");
        assert_eq!(summary.get("uncertain").is_some(), is_uncertain, "{summary}");
    }
}

#[test]
fn an_uncertain_process_is_settled_with_the_names_in_the_source() {
    let folder = tempfile::tempdir().unwrap();
    let (program, none) = (load(folder.path()), Value::Null);
    let start = |callback| program.start("first", &value!({ "user_name": "Ada" }), &none, callback);
    let left =
        finish(start, with_tool(|_, _| Answer::Raised("TimeoutError".into()))).err().unwrap().to_value();
    assert_eq!(left.get("process").and_then(|it| it.get("status")), Some(&"uncertain".into()), "{left}");

    let order =
        value!({ "do": "settle", "name": "first", "outcome": "done", "result": { "message_id": "m2" } });
    let settle = |callback| program.project().processes(&order, &none, callback);
    let Output::Value(process) = finish(settle, |_, _| panic!("a call is repeated")).unwrap() else {
        panic!()
    };
    assert_eq!(process.get("result"), Some(&"m2".into()), "{process}");
}

#[test]
fn a_batch_of_values_gives_its_results_in_order() {
    let folder = tempfile::tempdir().unwrap();
    let (program, rows) = (load(folder.path()), value!([{ "user_name": "a" }, { "user_name": "b" }]));
    let echo = |_: &Job, call: &Call| {
        returned(value!({ "message_id": call.details().get("inputs").unwrap().get("toName").unwrap() }))
    };
    let start = |callback| program.batch(&rows, &Value::Null, &Value::Null, callback);
    let Output::Value(report) = finish(start, with_tool(echo)).unwrap() else { panic!() };
    let results = report.get("results").and_then(Value::as_list).unwrap();
    assert_eq!(results.iter().filter_map(|it| it.get("result")).collect::<Value>(), value!(["a", "b"]));
}
