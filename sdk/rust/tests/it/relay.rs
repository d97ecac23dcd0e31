//! A relayed process ends with the evidence of a local one, in whatever order its calls come back.

use std::sync::Mutex;

use algal::process::{Decision, Time};
use algal::relay::{Course, Errand, Parcel, Performed, Relay};
use algal::store::Database;
use algal::{
    Digest, Effect, ErrorCode, Executor, Host, IntoArguments, Options, Program, Reply, Request, RunOptions,
    ToolCall, Value, from_value, to_value, value,
};

const MIXED: &str = r#"record Done { ok: boolean }
record Size { size: integer }
write tool pay(item: text) -> Done from "pay"
read tool look(item: text) -> Done from "look"
program p(items: [text]) -> json {
  budget { max_agent_calls: 40 }
  let sizes = each item in items max_items 5 {
    yield try { generate "Size." using item as Size max_attempts 2 } catch { { size: 0 } }
  }
  let paid = each item in items max_items 5 {
    let seen = try { call look using { item } } catch { { ok: false } }
    let ok = approve "Pay?" using { item, seen }
    yield if ok { call pay using { item } } else { seen }
  }
  let last = each item in items max_items 5 { generate "Size." using { item, paid } as Size }
  return { sizes, paid, last }
}"#;

const MANY: &str = r#"program p(items: [text]) -> json {
  budget { max_agent_calls: 64 }
  return each item in items max_items 64 { approve "Go on?" using item }
}"#;

/// What it answers depends on the request alone, so that both runs get the same.
struct Fickle;

fn one_in(odds: u8, digest: Digest) -> bool {
    digest.hex().bytes().fold(0, u8::wrapping_add) % odds == 0
}

impl Executor for Fickle {
    fn id(&self) -> &str {
        "fickle"
    }

    fn execute(&self, request: &Request) -> Reply {
        match request.refused {
            _ if one_in(11, request.digest) => Reply::error(ErrorCode::EffectFailed, "no"),
            None if one_in(3, request.digest) && request.document.size().is_multiple_of(2) => {
                Reply::answer(Value::Null)
            }
            Some(ref refused) => Reply::answer(value!({ "size": refused.answer.iter().count() })),
            None => Reply::answer(value!({ "size": request.path.len() })),
        }
    }

    fn is_concurrent(&self) -> bool {
        true
    }
}

fn host(keys: &'static Mutex<Vec<Digest>>) -> Host {
    let look = |call: &ToolCall| match one_in(4, call.digest) {
        true => Err(algal::Error::new(ErrorCode::ToolFailed, "not there")),
        false => Ok(value!({ "ok": true })),
    };
    let pay = move |call: &ToolCall| {
        keys.lock().unwrap().push(call.idempotency_key);
        Ok(value!({ "ok": true }))
    };
    let builder = Host::builder(Options::default()).store(Database::in_memory()).executor("fickle", Fickle);
    builder.tool("look", Effect::Read, look).tool("pay", Effect::Write, pay).build().unwrap()
}

fn decision(proposal: Digest) -> Decision {
    if one_in(3, proposal) { Decision::Deny } else { Decision::Approve }
}

fn local(host: &Host, program: &Program, arguments: &Value) -> Value {
    let processes = host.processes();
    let mut process = processes.start("p", program, arguments).unwrap();
    while let Some(question) = process.question().unwrap() {
        process = processes.decide("p", question.proposal, decision(question.proposal)).unwrap().process;
    }
    process.export().unwrap()
}

/// Also gives the most calls that were under way at once.
fn relayed(host: &Host, program: &Program, arguments: &Value, random: &mut fastrand::Rng) -> (Value, usize) {
    let parcel: Parcel = from_value(&to_value(&Parcel::of(host, program).unwrap()).unwrap()).unwrap();
    let course = Course::new("p", &parcel.bundle, arguments.into_arguments(program).unwrap().as_map());
    let (mut now, program, jobs) = (Time(0), parcel.open(Vec::new()), random.usize(1..8));
    let (mut relay, mut under_way, mut most) = (Relay::new(course.unwrap(), now), Vec::<Errand>::new(), 0);
    relay.admit(host.relayed_tools(&program), now);
    loop {
        let need = relay.advance(now, jobs).unwrap();
        for errand in need.calls {
            relay.sent(&errand);
            under_way.push(from_value(&to_value(&errand).unwrap()).unwrap());
        }
        most = most.max(under_way.len());
        assert!(most <= jobs);
        if relay.receipt().is_some() {
            return (relay.export().unwrap(), most);
        } else if let Some(proposal) = relay.question().map(|it| it.proposal) {
            assert!(relay.decide(proposal, &decision(proposal).into(), now).unwrap());
        } else if under_way.is_empty() {
            now = need.until.unwrap();
        } else {
            let errand = under_way.swap_remove(random.usize(..under_way.len()));
            let performed = match random.u8(..6) {
                0 => Performed::obstructed("down"),
                _ => host.perform(&program, &errand, false, &RunOptions::default()),
            };
            relay.performed(&errand, from_value(&to_value(&performed).unwrap()).unwrap(), now);
        }
    }
}

fn compare(source: &'static str, items: Value, random: &mut fastrand::Rng) -> usize {
    let [own, others] = [(); 2].map(|()| &*Box::leak(Box::default()));
    let (here, there, arguments) = (host(own), host(others), value!({ "items": items }));
    let program = here.compile("p.algal", vec![("p.algal", source)]).unwrap();
    let (evidence, most) = relayed(&there, &program, &arguments, random);
    assert_eq!(evidence.digest(), local(&here, &program, &arguments).digest(), "{arguments}");
    assert_eq!(*own.lock().unwrap(), *others.lock().unwrap());
    most
}

#[test]
fn any_order_of_answers_and_obstacles_gives_the_local_evidence_and_the_same_writes() {
    let mut random = fastrand::Rng::with_seed(26);
    let mut most = 0;
    for _ in 0..40 {
        let items = (0..random.usize(..=5)).map(|_| "x".repeat(random.usize(..40))).collect();
        most = most.max(compare(MIXED, items, &mut random));
    }
    assert_eq!(most, 5);
}

#[test]
fn past_its_last_generation_that_one_goes_further() {
    compare(MANY, (0..64).map(|it| it.to_string()).collect(), &mut fastrand::Rng::with_seed(1));
}

#[test]
fn a_program_that_a_later_compiler_refuses_keeps_its_tools() {
    let host = host(Box::leak(Box::default()));
    let program = host.compile("p.algal", vec![("p.algal", MIXED)]).unwrap();
    let sent = to_value(&Parcel::of(&host, &program).unwrap()).unwrap();
    let changed = Value::from(sent.as_map().unwrap().with("sources", value!([["p.algal", "not a program"]])));
    let opened = from_value::<Parcel>(&changed).unwrap().open(Vec::new());
    assert_eq!((opened.has_source(), opened.digest()), (false, program.digest()));
    assert_eq!(
        host.relayed_tools(&opened).unwrap().signatures,
        host.relayed_tools(&program).unwrap().signatures
    );
}
