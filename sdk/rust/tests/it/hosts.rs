//! Running from memory, with closures for models and tools.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Barrier, Mutex};
use std::thread;
use std::time::Duration;

use algal::{
    Activity, Cancel, Effect, ErrorCode, Event, Host, HostBuilder, LoadError, Options, Outcome, Program,
    Receipt, Reply, Request, RunOptions, ToolCall, Value, value,
};
use serde::{Deserialize, Serialize};

const MAIN: &str = r#"import draft from "./draft.algal"
record Found { fact: text }
read tool search(query: text) -> Found from "search.v1"

program ask(the_question: text) -> json {
  budget { max_agent_calls: 1 }
  let found = call search using { query: the_question }
  let reply = call draft using { fact: found.fact }
  return { reply, based_on: found.fact }
}"#;
const DRAFT: &str = r#"program draft(fact: text) -> text {
  budget { max_agent_calls: 1 }
  return generate "Explain this." using fact
}"#;

#[derive(Serialize)]
struct Question {
    the_question: String,
}

#[derive(Debug, PartialEq, Deserialize)]
struct Answer {
    reply: String,
    based_on: String,
}

fn question(text: &str) -> Question {
    Question { the_question: text.into() }
}

fn builder(searches: &Arc<AtomicUsize>) -> HostBuilder {
    let searches = searches.clone();
    Host::builder(Options::default()).tool("search.v1", Effect::Read, move |call: &ToolCall| {
        searches.fetch_add(1, Ordering::SeqCst);
        Ok(value!({ "fact": format!("about {}", call.inputs.get("query").and_then(Value::as_str).unwrap()) }))
    })
}

fn program(host: &Host) -> Program {
    host.compile("main.algal", vec![("main.algal", MAIN), ("draft.algal", DRAFT)]).unwrap()
}

#[test]
fn two_hosts_at_once_cancel_one_run_and_verify_another() {
    // Each model waits here for the other, so both runs are under way when one is cancelled.
    let both_asking = Arc::new(Barrier::new(3));
    let (slow_searches, quick_searches) = (Arc::default(), Arc::default());
    let (cancel, is_first) = (Cancel::new(), Mutex::new(true));
    let slow = builder(&slow_searches).model("slow", {
        let both_asking = both_asking.clone();
        move |request: &Request| {
            if !std::mem::take(&mut *is_first.lock().unwrap()) {
                return Reply::answer("late");
            }
            both_asking.wait();
            request.cancel.sleep(Duration::from_secs(600)).map(|()| "never".into()).into()
        }
    });
    let quick = builder(&quick_searches).model("quick", {
        let (both_asking, cancel) = (both_asking.clone(), cancel.clone());
        move |request: &Request| {
            both_asking.wait();
            assert!(cancel.sleep(Duration::from_secs(600)).is_err());
            Reply::answer(if request.cancel.is_cancelled() { "cancelled too" } else { "the moon" })
        }
    });
    let (slow, quick) = (slow.build().unwrap(), quick.build().unwrap());
    let program = program(&slow);

    let (stopped, finished) = thread::scope(|scope| {
        let options = RunOptions { cancel: Some(cancel.clone()), ..RunOptions::default() };
        let (slow, quick, program) = (&slow, &quick, &program);
        let stopped = scope.spawn(move || slow.run(program, question("sleep"), &options));
        let finished = scope.spawn(move || quick.run(program, question("tides"), &RunOptions::default()));
        both_asking.wait();
        cancel.cancel();
        (stopped.join().unwrap().unwrap(), finished.join().unwrap().unwrap())
    });

    assert_eq!(finished.output(), Ok(Answer { reply: "the moon".into(), based_on: "about tides".into() }));
    assert!(slow.verify(&program, finished.receipt()).unwrap().is_ok());
    let edited = finished.receipt().to_value().canonical().replacen("the moon", "the wind", 1);
    let edited = Receipt::parse(&algal::contract::json::parse(edited).unwrap()).unwrap();
    assert!(!slow.verify(&program, &edited).unwrap().is_ok());

    assert!(stopped.outcome() == Outcome::Suspended && stopped.receipt().is_cancelled());
    assert_eq!(stopped.output::<Value>().unwrap_err().code, ErrorCode::EffectSuspended);
    let resumed = slow.resume(&program, stopped.receipt(), &RunOptions::default()).unwrap();
    assert_eq!(resumed.output(), Ok(Answer { reply: "late".into(), based_on: "about sleep".into() }));
    assert_eq!([slow_searches, quick_searches].map(|count| count.load(Ordering::SeqCst)), [1, 1]);
}

#[test]
fn one_host_runs_one_program_from_many_threads() {
    let searches = Arc::default();
    let host = builder(&searches).model("local", |_| Reply::answer("ok")).build().unwrap();
    let (host, program) = (&host, &program(&host));
    thread::scope(|scope| {
        for number in 0..8 {
            scope.spawn(move || {
                let run = host.run(program, question(&number.to_string()), &RunOptions::default()).unwrap();
                assert_eq!(run.output::<Answer>().unwrap().based_on, format!("about {number}"));
                assert!(program.diagnostics().unwrap().diagnostics.is_empty());
            });
        }
    });
    assert_eq!(searches.load(Ordering::SeqCst), 8);
}

#[test]
fn events_frame_the_calls_of_a_run() {
    let heard = Arc::new(Mutex::new(Vec::new()));
    let log = heard.clone();
    let host = builder(&Arc::default()).model("local", |_| Reply::answer("ok")).on_event(move |event| {
        log.lock().unwrap().push(match event {
            Event::Began { budget, .. } => format!("began {budget}"),
            Event::Call(Activity::Started { executor, .. }) => executor.into(),
            Event::Ended => "ended".into(),
            _ => return,
        });
    });
    let host = host.build().unwrap();
    host.run(&program(&host), question("x"), &RunOptions::default()).unwrap();
    assert_eq!(*heard.lock().unwrap(), ["began 1", "tool:search.v1", "local", "ended"]);
}

#[test]
fn a_run_that_cannot_start_calls_nothing() {
    let searches = Arc::default();
    let (whole, modelless) = (builder(&searches).model("local", |_| Reply::answer("ok")), builder(&searches));
    let (whole, modelless) = (whole.build().unwrap(), modelless.build().unwrap());
    let program = program(&whole);
    let refusal =
        |host: &Host, args: Value| host.run(&program, args, &RunOptions::default()).unwrap_err().message;
    assert!(refusal(&whole, value!({ "the_qestion": "x" })).ends_with("did you mean `the_question`?"));
    assert_eq!(refusal(&whole, value!({})), "there is no value for the parameter `the_question`");
    let lack = refusal(&modelless, value!({ "the_question": "x" }));
    assert!(lack.starts_with("draft.algal:3:10: ") && lack.contains("`HostBuilder::model`"), "{lack}");
    assert_eq!(searches.load(Ordering::SeqCst), 0);
}

#[test]
fn arguments_that_json_would_change_are_refused() {
    #[derive(Serialize)]
    struct Given<T> {
        x: Vec<T>,
    }
    let host = Host::builder(Options::default()).build().unwrap();
    let source = "program same(x: json) -> json { budget { max_agent_calls: 0 } return x }";
    let (program, options) =
        (host.compile("a.algal", vec![("a.algal", source)]).unwrap(), RunOptions::default());
    assert_eq!(host.run(&program, Given { x: vec![1.5] }, &options).unwrap().output(), Ok([1.5]));
    assert!(host.run(&program, Given { x: vec![u64::MAX - 1] }, &options).is_err());
    for number in [f64::NAN, f64::INFINITY] {
        let error = host.run(&program, Given { x: vec![1.0, number] }, &options).unwrap_err();
        assert!(error.message.contains("JSON has no"), "{error}");
    }
}

#[test]
fn arguments_arrive_as_they_were_given() {
    let host = Host::builder(Options::default()).build().unwrap();
    let source = "program same(input: json) -> json { budget { max_agent_calls: 0 } return input }";
    let program = host.compile("a.algal", vec![("a.algal", source)]).unwrap();
    let same = |given: Value| {
        host.run(&program, value!({ "input": given }), &RunOptions::default())
            .unwrap()
            .output::<Value>()
            .unwrap()
    };
    assert_eq!(same(value!({ "input": 1 })), value!({ "input": 1 }));
    let ids = value!([1_234_567_890_123_456_789_u64, i64::MIN + 1, 1_u64 << 53]);
    assert_eq!(same(ids).canonical(), r#"["1234567890123456789","-9223372036854775807",9007199254740992]"#);
}

#[test]
fn failures_name_their_place_in_the_source() {
    let host = builder(&Arc::default()).model("local", |_| Reply::error(ErrorCode::EffectFailed, "down"));
    let host = host.build().unwrap();
    let run = host.run(&program(&host), question("x"), &RunOptions::default()).unwrap();
    let ending = run.diagnosis().unwrap().ending.unwrap();
    assert_eq!(
        (ending.code, ending.place.as_deref()),
        (Some(ErrorCode::EffectFailed), Some("draft.algal:3:10"))
    );
    assert_eq!(run.output::<Answer>().unwrap_err().message, ending.to_string());

    let broken =
        vec![("main.algal", MAIN.to_owned()), ("draft.algal", DRAFT.replace("using fact", "using fcat"))];
    let Err(LoadError::Source(findings)) = host.compile("main.algal", broken) else { panic!("it compiled") };
    assert_eq!(findings.to_string(), "draft.algal:3:41: error[unknown-name]: unknown name `fcat`");
}

#[test]
fn a_bundle_runs_as_its_source_does() {
    let host = builder(&Arc::default()).model("local", |_| Reply::answer("ok")).build().unwrap();
    let source = host.compile("draft.algal", vec![("draft.algal", DRAFT)]).unwrap();
    let bundle = source.bundle(&algal::store::MemoryStore::new()).unwrap().to_value();
    let [first, second] = [&source, &Program::parse(&bundle).unwrap()].map(|program| {
        host.run(program, value!({ "fact": "x" }), &RunOptions::default()).unwrap().into_receipt()
    });
    assert_eq!(first.digest, second.digest);
}

#[test]
fn no_call_is_lost_with_a_receipt_that_would_nest_too_deep() {
    let nested = |depth| (0..depth).fold(value!(1), |inner, _| value!([inner]));
    let asked = Arc::new(AtomicUsize::new(0));
    let counter = asked.clone();
    let model = move |_: &Request| {
        counter.fetch_add(1, Ordering::SeqCst);
        Reply::answer(nested(60))
    };
    let host = Host::builder(Options::default()).model("m", model).build().unwrap();
    let source = r#"program p(items: json) -> json {
      budget { max_agent_calls: 1 }
      return each item in items max_items 1 { generate "Nest." using item as json }
    }"#;
    let program = host.compile("main.algal", vec![("main.algal", source.to_owned())]).unwrap();
    let calls_recorded = |depth| {
        let run = host.run(&program, value!({ "items": nested(depth) }), &RunOptions::default()).ok()?;
        assert_eq!(run.outcome(), Outcome::Failed);
        Some(run.receipt().effects.len())
    };
    // In the last, the list of answers is what is too deep.
    assert_eq!([62, 61, 1].map(calls_recorded), [None, Some(0), Some(1)]);
    assert_eq!(asked.load(Ordering::SeqCst), 1);
}
