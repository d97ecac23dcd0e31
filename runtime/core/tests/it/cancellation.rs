//! Cancelling a run. Each call here cancels by itself, so that no test depends on timing.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Barrier, Mutex, mpsc};
use std::thread;
use std::time::Duration;

use algal_runtime::contract::admit::{ToolEffect, ToolSignature};
use algal_runtime::contract::receipt::Outcome;
use algal_runtime::contract::{Digest, ErrorCode, Manifest, Receipt, Result, Value, value};
use algal_runtime::durable::deadline_of;
use algal_runtime::{Activity, Cancel, Executor, MemoryStore, Reply, Request, Runtime, ToolCall};

use crate::support::{Model, agent, constant, document, edge, lookup_signature, manifest, reread, run, with};

/// Three requests, of which the second has a `retry` and a failure edge.
fn three_requests() -> Manifest {
    let cells = value!([
        agent("a"),
        with(&agent("b"), "retry", value!({ "attempts": 3 })),
        agent("c"),
        with(&agent("rescue"), "inputs", value!({ "failure": "json" })),
    ]);
    let on_fail = with(&edge("b.out", "rescue.failure"), "on", value!("fail"));
    Manifest::parse(&with(&document(cells, &[]), "edges", value!([on_fail]))).unwrap()
}

fn tool_then_request() -> Manifest {
    let cells = value!([constant("key", "json", 1), { "id": "call", "kind": "tool", "tool": "lookup.v1" }, agent("a")]);
    manifest(cells, &[("key.v", "call.key")])
}

fn read_signature() -> ToolSignature {
    let mut signature = lookup_signature();
    signature.effect = ToolEffect::Read;
    signature
}

fn willing() -> Model {
    Model::new("m", |request| Reply::answer(&request.cell_id))
}

/// At `b` it cancels, and then does this.
fn cancelling(then: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Model {
    Model::new("m", move |request| {
        if request.cell_id != "b" {
            return Reply::answer(&request.cell_id);
        }
        request.cancel.cancel();
        then(request)
    })
}

fn hang() -> ! {
    loop {
        thread::park();
    }
}

fn cancellable(runtime: Runtime, manifest: &Manifest) -> Receipt {
    reread(&run(&runtime.with_cancel(Cancel::new()), manifest, &mut MemoryStore::new()))
}

fn resumed(runtime: &Runtime, checkpoint: &Receipt, manifest: &Manifest) -> Receipt {
    runtime.resume(checkpoint, manifest, &mut MemoryStore::new()).unwrap()
}

#[track_caller]
fn assert_cancelled_at(receipt: &Receipt, path: &str) {
    assert!(receipt.is_cancelled(), "{:?}", receipt.failure);
    assert_eq!((receipt.outcome, receipt.waiting_at().unwrap().as_str()), (Outcome::Suspended, path));
}

#[test]
fn a_run_that_is_cancelled_beforehand_calls_nothing() {
    let (model, cancel) = (willing(), Cancel::new());
    cancel.cancel();
    for jobs in [1, 4] {
        let runtime = model.runtime().with_jobs(jobs).with_cancel(cancel.clone());
        let receipt = run(&runtime, &three_requests(), &mut MemoryStore::new());
        assert_cancelled_at(&receipt, "a");
        let error = receipt.effects[0].result.as_ref().unwrap_err();
        assert_eq!(error.to_string(), "EFFECT_SUSPENDED: the run was cancelled");
    }
    assert_eq!(model.asked(), [""; 0]);
}

#[test]
fn however_a_cancelled_request_fails_the_run_is_suspended_and_resumes() {
    let uninterrupted = run(&willing().runtime(), &three_requests(), &mut MemoryStore::new());
    for model in [
        cancelling(|_| hang()),
        cancelling(|_| Reply::error(ErrorCode::EffectFailed, "gave up")),
        cancelling(|_| Reply::error(ErrorCode::EffectFailed, "cut off").uncertain()),
        cancelling(|request| request.cancel.sleep(Duration::MAX).map(|()| Value::Null).into()),
    ] {
        let checkpoint = cancellable(model.runtime(), &three_requests());
        assert_cancelled_at(&checkpoint, "b");
        assert_eq!(checkpoint.effects.len(), 2);
        let later = willing();
        assert_eq!(resumed(&later.runtime(), &checkpoint, &three_requests()), uninterrupted);
        assert_eq!(later.asked(), ["b", "c"]);
    }
}

#[test]
fn an_answer_that_comes_as_the_run_is_cancelled_is_kept() {
    let model = cancelling(|_| Reply::answer("paid for"));
    let receipt = cancellable(model.runtime(), &three_requests());
    assert_cancelled_at(&receipt, "c");
    assert_eq!(receipt.output("b", "out"), Some(&value!("paid for")));
    assert_eq!(model.asked(), ["a", "b"]);
}

#[test]
fn cancelling_one_run_leaves_another_of_the_same_runtime_alone() {
    let (both_asked, stopped) = (Arc::new(Barrier::new(3)), Cancel::new());
    let (asked, has_stopped) = (both_asked.clone(), stopped.clone());
    let model = Model::new("m", move |request| {
        asked.wait();
        _ = has_stopped.sleep(Duration::MAX);
        request.cancel.check().map(|()| value!("answer")).into()
    });
    let (runtime, program) = (model.runtime(), manifest(value!([agent("a")]), &[]));
    thread::scope(|scope| {
        let [first, second] = [stopped.clone(), Cancel::new()].map(|cancel| {
            scope.spawn(|| run(&runtime.clone().with_cancel(cancel), &program, &mut MemoryStore::new()))
        });
        both_asked.wait();
        stopped.cancel();
        assert_cancelled_at(&first.join().unwrap(), "a");
        assert_eq!(second.join().unwrap().outcome, Outcome::Complete);
    });
}

#[test]
fn a_run_with_no_token_calls_on_its_own_thread() {
    let here = thread::current().id();
    let model = Model::new("m", move |_| Reply::answer((thread::current().id() == here).to_string()));
    let receipt = run(&model.runtime(), &three_requests(), &mut MemoryStore::new());
    assert_eq!(receipt.output("a", "out"), Some(&value!("true")));
}

#[test]
fn an_approval_that_is_cancelled_keeps_its_deadline() {
    let gate = value!({
        "id": "b", "kind": "gate", "prompt": "Send?", "inputs": { "within": "text" }, "view": { "inputs": ["within"] },
        "route": { "provider": "m" }, "output": { "kind": "choice", "labels": ["approve", "deny", "expired"] },
    });
    let manifest = manifest(value!([constant("time", "text", "48h"), gate]), &[("time.v", "b.within")]);
    let checkpoint = cancellable(cancelling(|_| hang()).runtime(), &manifest);
    assert_cancelled_at(&checkpoint, "b");
    let deadline = deadline_of(&checkpoint).unwrap();
    let desk = Model::new("m", move |request| {
        Reply::answer(if request.deadline == Some(deadline) { "approve" } else { "deny" })
    });
    assert_eq!(resumed(&desk.runtime(), &checkpoint, &manifest).output("b", "out"), Some(&value!("approve")));
}

#[test]
fn another_suspension_is_not_a_cancellation() {
    let receipt = cancellable(Model::new("m", |_| Reply::suspend("not yet")).runtime(), &three_requests());
    assert_eq!((receipt.outcome, receipt.is_cancelled()), (Outcome::Suspended, false));
}

#[test]
#[should_panic(expected = "the executor's own")]
fn a_panic_reaches_the_caller() {
    cancellable(Model::new("m", |_| panic!("the executor's own")).runtime(), &three_requests());
}

#[test]
fn a_read_that_hangs_is_abandoned() {
    let read = |call: &ToolCall| -> Result<Value> {
        call.cancel.cancel();
        hang()
    };
    let runtime = willing().runtime().with_tool("lookup.v1", read_signature(), read);
    assert_cancelled_at(&cancellable(runtime, &tool_then_request()), "call");
}

#[test]
fn a_write_is_waited_for_and_never_sent_again() {
    let (writes, here) = (Arc::new(AtomicUsize::new(0)), thread::current().id());
    let counter = writes.clone();
    let write = move |call: &ToolCall| {
        assert_eq!(thread::current().id(), here, "only a call on another thread can be abandoned");
        call.cancel.cancel();
        Ok(value!({ "found": counter.fetch_add(1, Ordering::SeqCst) }))
    };
    let runtime = willing().runtime().with_tool("lookup.v1", lookup_signature(), write);
    let checkpoint = cancellable(runtime.clone(), &tool_then_request());
    assert_cancelled_at(&checkpoint, "a");
    assert_eq!(resumed(&runtime, &checkpoint, &tool_then_request()).outcome, Outcome::Complete);
    assert_eq!(writes.load(Ordering::SeqCst), 1);
}

#[test]
fn a_write_that_was_not_started_is_sent_once_on_resuming() {
    let (sent, keys) = mpsc::channel();
    let write = move |call: &ToolCall| Ok(value!({ "found": sent.send(call.idempotency_key).is_ok() }));
    let (runtime, cancel) =
        (willing().runtime().with_tool("lookup.v1", lookup_signature(), write), Cancel::new());
    cancel.cancel();
    let checkpoint = run(&runtime.clone().with_cancel(cancel), &tool_then_request(), &mut MemoryStore::new());
    assert_cancelled_at(&checkpoint, "call");
    assert_eq!(keys.try_iter().count(), 0);
    assert_eq!(resumed(&runtime, &checkpoint, &tool_then_request()).outcome, Outcome::Complete);
    assert_eq!(keys.try_iter().count(), 1);
}

#[test]
fn a_write_that_gives_up_is_uncertain() {
    let write = |call: &ToolCall| {
        call.cancel.cancel();
        call.cancel.check().map(|()| value!({ "found": 1 }))
    };
    let runtime = willing().runtime().with_tool("lookup.v1", lookup_signature(), write);
    let receipt = cancellable(runtime, &tool_then_request());
    assert_eq!((receipt.outcome, receipt.is_cancelled()), (Outcome::Failed, false));
    assert!(receipt.uncertain_write().unwrap().message.ends_with(": the run was cancelled"));
}

/// May be asked early, and cached.
struct Concurrent(Model);

impl Executor for Concurrent {
    fn id(&self) -> &str {
        self.0.id()
    }

    fn execute(&self, request: &Request) -> Reply {
        self.0.execute(request)
    }

    fn is_concurrent(&self) -> bool {
        true
    }

    fn identity(&self) -> Option<Digest> {
        Some(Value::Null.digest())
    }
}

#[test]
fn nothing_more_is_sent_ahead_and_what_came_early_is_cached() {
    let program = manifest(["a", "b", "c", "d"].map(agent).into_iter().collect(), &[]);
    let both_asked = Barrier::new(2);
    let model = Model::new("m", move |request| {
        both_asked.wait();
        if request.cell_id == "a" {
            hang()
        }
        request.cancel.cancel();
        Reply::answer("early")
    });
    let (cache, unused) = (Arc::new(algal_store::Database::in_memory()), Arc::new(Mutex::new(Vec::new())));
    let host =
        |model: &Model| Runtime::new().with_executor(Concurrent(model.clone())).with_cache(cache.clone());
    let told = unused.clone();
    let runtime = host(&model).with_jobs(2).with_observer(move |activity| {
        if let Activity::Unused { path, .. } = activity {
            told.lock().unwrap().push(path.to_owned());
        }
    });
    let checkpoint = cancellable(runtime, &program);
    assert_cancelled_at(&checkpoint, "a");
    assert_eq!(model.asked().len(), 2);
    assert_eq!(*unused.lock().unwrap(), ["b"]);

    let later = willing();
    assert_eq!(resumed(&host(&later), &checkpoint, &program).output("b", "out"), Some(&value!("early")));
    assert_eq!(later.asked(), ["a", "c", "d"]);
}

#[test]
fn an_action_runs_once_unless_it_is_withdrawn() {
    let (cancel, (sender, ran)) = (Cancel::new(), mpsc::channel());
    let action = |name| {
        let sender = sender.clone();
        move || sender.send(name).unwrap()
    };
    let _kept = cancel.on_cancel(action("before"));
    drop(cancel.on_cancel(action("withdrawn")));
    cancel.cancel();
    cancel.cancel();
    let _late = cancel.on_cancel(action("after"));
    assert_eq!(ran.try_iter().collect::<Vec<_>>(), ["before", "after"]);
}
