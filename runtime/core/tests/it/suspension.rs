//! Pausing a run and continuing it.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use algal_runtime::contract::receipt::{Outcome, Status};
use algal_runtime::contract::{ErrorCode, Manifest, Receipt, Value, value};
use algal_runtime::{MemoryStore, Reply, Runtime, Store, ToolCall};

use crate::support::{Model, agent, assert_verifies, child, lookup_signature, manifest, reread, run, with};

fn waiter() -> Manifest {
    child(value!([with(&agent("approve"), "retry", value!({ "attempts": 2 }))]), &[], "approve.out")
}

/// Reads a slot, asks, writes the slot, calls a tool, waits inside a child, and reads the slot again.
fn program() -> Manifest {
    let cells = value!([
        { "id": "before", "kind": "slot", "name": "last", "mode": "read", "default": "none" },
        agent("draft"),
        { "id": "note", "kind": "slot", "name": "last", "mode": "write" },
        { "id": "send", "kind": "tool", "tool": "lookup.v1" },
        { "id": "wait", "kind": "organism", "manifest": waiter().digest() },
        { "id": "after", "kind": "slot", "name": "last", "mode": "read" },
    ]);
    manifest(cells, &[("draft.out", "note.data"), ("draft.out", "send.key")])
}

struct Host {
    model: Model,
    runtime: Runtime,
    sends: Arc<AtomicUsize>,
}

fn host(approval: Reply) -> Host {
    let model = Model::new("m", move |request| match request.cell_id.as_str() {
        "approve" => approval.clone(),
        _ => Reply::answer("draft"),
    });
    let sends = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&sends);
    let send = move |_: &ToolCall| Ok(value!({ "found": counter.fetch_add(1, Ordering::Relaxed) }));
    Host {
        runtime: model.runtime().with_module(waiter()).with_tool("lookup.v1", lookup_signature(), send),
        model,
        sends,
    }
}

fn suspended(store: &mut MemoryStore) -> Receipt {
    let mut reply = Reply::suspend("not yet");
    reply.wake = vec![format!("cap:inbox:{}", Value::Null.digest()).into()];
    reread(&run(&host(reply).runtime, &program(), store))
}

#[test]
fn a_suspension_stops_the_run_at_once() {
    let receipt = suspended(&mut MemoryStore::new());
    assert_eq!((receipt.outcome, &receipt.failure), (Outcome::Suspended, &None));
    assert_eq!([receipt.cells["wait"].status, receipt.cells["wait/approve"].status], [Status::Suspended; 2]);
    assert!(!receipt.cells.contains_key("after"));
    let last = receipt.effects.last().unwrap();
    assert_eq!((last.retryable, last.wake.len(), receipt.work.agent_calls), (false, 1, 2));
}

#[test]
fn resuming_gives_the_receipt_of_an_uninterrupted_run_and_repeats_nothing() {
    let mut store = MemoryStore::new();
    let checkpoint = suspended(&mut store);
    let resumer = host(Reply::answer("yes"));
    let resumed = resumer.runtime.resume(&checkpoint, &program(), &mut store).unwrap();
    assert_eq!(resumed, run(&host(Reply::answer("yes")).runtime, &program(), &mut MemoryStore::new()));
    assert_eq!(resumed.outcome, Outcome::Complete);
    assert_eq!(resumer.model.asked(), ["wait/approve"]);
    assert_eq!(resumer.sends.load(Ordering::Relaxed), 0);
}

#[test]
fn resuming_keeps_a_slot_that_changed_in_the_meantime() {
    let mut store = MemoryStore::new();
    let checkpoint = suspended(&mut store);
    store.set_slot("last", &value!("newer")).unwrap();
    let runtime = host(Reply::answer("yes")).runtime;
    let resumed = runtime.resume(&checkpoint, &program(), &mut store).unwrap();
    assert_eq!(resumed.output("before", "data"), Some(&value!("none")));
    assert_eq!(resumed.output("after", "data"), Some(&value!("newer")));
    assert_verifies(&runtime, &resumed, &program(), &store);
}

#[test]
fn resuming_into_the_same_wait_changes_only_the_runtime_version() {
    let (mut store, runtime) = (MemoryStore::new(), host(Reply::suspend("not yet")).runtime);
    let checkpoint = run(&runtime, &program(), &mut store);
    let mut foreign = Receipt {
        runtime_version: checkpoint.runtime_version.replace("0.1.0", "9.9.9").into(),
        ..checkpoint.clone()
    };
    foreign.seal().unwrap();
    assert_eq!(runtime.resume(&foreign, &program(), &mut store).unwrap(), checkpoint);
}

#[test]
fn a_doubtful_checkpoint_is_refused_before_any_call() {
    let mut store = MemoryStore::new();
    let (mut checkpoint, resumer) = (suspended(&mut store), host(Reply::answer("yes")));
    let mut refusal = |checkpoint: &Receipt, manifest| {
        resumer.runtime.resume(checkpoint, &manifest, &mut store).unwrap_err()
    };

    let error = refusal(&checkpoint, waiter());
    assert!(error.to_string().starts_with("DIGEST_MISMATCH: receipt records sha256:"), "{error}");
    checkpoint.work.steps += 1;
    assert_eq!(
        refusal(&checkpoint, program()).message,
        "checkpoint receipt digest does not match its contents"
    );
    checkpoint.seal().unwrap();
    let error = refusal(&checkpoint, program());
    assert_eq!(
        (error.code, &*error.message),
        (ErrorCode::ReceiptMismatch, "checkpoint did not verify: work.steps: 7 vs 6")
    );
    assert_eq!(resumer.model.asked(), [""; 0]);
}
