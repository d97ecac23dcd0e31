//! Processes through the library.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

use algal::process::{Decision, Mailboxes, Process, ProcessError, Settlement, Wait};
use algal::store::Database;
use algal::{Cancel, Effect, ErrorCode, Host, Options, Reply, Tool, ToolCall, value};

const ASK: &str = r#"program ask(note: text) -> boolean {
  budget { max_agent_calls: 1 }
  return approve "Go on?" using note
}"#;

fn in_memory() -> algal::HostBuilder {
    Host::builder(Options::default()).store(Database::in_memory())
}

#[test]
fn a_store_has_no_cap_and_lists_page_after_page() {
    let host = in_memory().build().unwrap();
    let (processes, program) =
        (host.processes(), host.compile("ask.algal", vec![("ask.algal", ASK)]).unwrap());
    let names = Vec::from_iter((0..1_100).map(|number| format!("p{number:04}")));
    for name in &names {
        processes.start(name, &program, value!({ "note": name })).unwrap();
        host.mailboxes().unwrap().create(name, 1, 1, Mailboxes::random().unwrap()).unwrap();
    }
    let pending = Vec::from_iter(processes.pending().unwrap().map(Result::unwrap));
    assert_eq!(Vec::from_iter(pending.iter().map(|(process, _)| process.name())), names);
    let decided = processes.decide("p1099", pending[1_099].1.proposal, Decision::Approve).unwrap();
    assert!(decided.process.run().unwrap().unwrap().output::<bool>().unwrap());
    assert_eq!(processes.check().unwrap().problems, []);
}

#[test]
fn a_worker_tries_a_refused_request_again_and_no_sooner_than_it_was_asked_to() {
    let asked = Arc::new(AtomicUsize::new(0));
    let count = asked.clone();
    let model = move |request: &algal::Request| {
        let is_patient = request.document.canonical().contains("patient");
        match count.fetch_add(1, Ordering::SeqCst) {
            0 | 1 => Reply::error(ErrorCode::EffectFailed, "busy")
                .not_taken(Duration::from_secs(3_600 * u64::from(is_patient))),
            _ => Reply::answer("Hello"),
        }
    };
    let host = in_memory().model("local", model).build().unwrap();
    let source = r#"program p(who: text) -> text { budget { max_agent_calls: 1 } return generate "Greet." using who }"#;
    let (processes, program) =
        (host.processes(), host.compile("p.algal", vec![("p.algal", source)]).unwrap());
    for name in ["eager", "patient"] {
        let standing = processes.start(name, &program, value!({ "who": name })).unwrap().standing().clone();
        assert_eq!((standing.waits_for, standing.reason.as_deref()), (Some(Wait::Retry), Some("busy")));
    }
    let stop = Cancel::new();
    processes.serve(2, &stop, |_| stop.cancel()).unwrap();
    let has_ended = |name| processes.open(name).unwrap().has_ended();
    assert_eq!((has_ended("eager"), has_ended("patient"), asked.load(Ordering::SeqCst)), (true, false, 3));
}

#[test]
fn a_worker_with_a_concurrency_of_zero_goes_on_looking_for_work() {
    let host = in_memory().build().unwrap();
    let (processes, program) =
        (host.processes(), host.compile("ask.algal", vec![("ask.algal", ASK)]).unwrap());
    let create = |name| drop(processes.create(name, &program, value!({ "note": "x" })).unwrap());
    create("first");
    let stop = Cancel::new();
    let report = |moved: Result<Process, ProcessError>| match moved.unwrap().name() {
        "first" => create("second"),
        _ => stop.cancel(),
    };
    thread::scope(|scope| {
        // So that a worker which never looks again fails the test, and does not hang it.
        scope.spawn(|| stop.sleep(Duration::from_secs(60)).map(|()| stop.cancel()));
        processes.serve(0, &stop, report).unwrap();
    });
    assert_eq!(processes.open("second").unwrap().standing().waits_for, Some(Wait::Person));
}

#[test]
fn a_host_does_not_lend_its_projects_tools_to_another_projects_process() {
    let (folder, store) = (tempfile::tempdir().unwrap(), Database::in_memory());
    let [staging, prod] = ["staging", "prod"].map(|name| {
        let project = folder.path().join(name);
        std::fs::create_dir(&project).unwrap();
        std::fs::write(project.join("algal.toml"), "").unwrap();
        let never = |_: &ToolCall| panic!("no tool is called");
        Host::builder(Options::discover(project).unwrap())
            .store(store.clone())
            .tool("t", Effect::Write, never)
            .build()
            .unwrap()
    });
    let program = staging.compile("ask.algal", vec![("ask.algal", ASK)]).unwrap();
    let asked = staging
        .processes()
        .start("one", &program, value!({ "note": "x" }))
        .unwrap()
        .question()
        .unwrap()
        .unwrap();
    let refusal = prod.processes().decide("one", asked.proposal, Decision::Approve).unwrap_err().error;
    assert!(refusal.code == ErrorCode::CapabilityDenied && refusal.message.contains("staging"), "{refusal}");
    assert!(staging.processes().decide("one", asked.proposal, Decision::Deny).unwrap().is_new);
}

#[test]
fn a_settlement_takes_a_tools_outputs_as_the_source_spells_them() {
    let source = r#"record Posted { ticketId: text, side_note: text? }
write tool post(note: text) -> Posted from "board.post.v1"
program p(note: text) -> text {
  budget { max_agent_calls: 0 }
  let posted = call post using { note }
  return posted.ticketId
}"#;
    let host = in_memory().tool("board.post.v1", Effect::Write, Unanswering).build().unwrap();
    let (processes, program) =
        (host.processes(), host.compile("p.algal", vec![("p.algal", source)]).unwrap());
    let stopped = processes.start("one", &program, value!({ "note": "x" })).unwrap_err();
    assert!(stopped.process.unwrap().needs_settling());
    let answer = value!({ "ticketId": "T-7", "side_note": null });
    let settled = processes.settle("one", None, Settlement::Done(answer)).unwrap();
    assert_eq!(settled.run().unwrap().unwrap().output::<String>().unwrap(), "T-7");
}

struct Unanswering;

impl Tool for Unanswering {
    fn call(&self, _: &ToolCall) -> Reply {
        Reply::error(ErrorCode::ToolFailed, "the line went dead").uncertain()
    }
}
