//! Cancelling a dispatch.

use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc;

use algal_contract::admit::ToolSignature;
use algal_contract::{ErrorCode, Manifest, Map, Receipt, Result, Value, value};
use algal_process::{Dispatch, Plan, Processes, Status};
use algal_runtime::{Cancel, Executor, Reply, Request, Runtime, Tool, ToolCall};
use algal_store::Database;

const NAME: &str = "errand";

fn create(cells: Value) -> Processes {
    let document = value!({ "contract": "algal.organism.v1", "key": "organism:errand", "name": "Errand", "cells": cells });
    let plan = Plan::new(NAME, &Manifest::parse(&document).unwrap(), &Map::new(), 8, false).unwrap();
    let processes = Processes::new(Database::in_memory());
    processes.claim_new(plan, Vec::new()).unwrap().save().unwrap();
    processes
}

fn write_then_read() -> Processes {
    create(
        value!([{ "id": "a", "kind": "tool", "tool": "write" }, { "id": "b", "kind": "tool", "tool": "read" }]),
    )
}

fn host(write: impl Tool + 'static, read: impl Tool + 'static) -> Runtime {
    let signature = |effect: &str| {
        let document =
            value!({ "inputs": {}, "outputs": {}, "effect": effect, "cost": 1, "maxOutputBytes": 9 });
        ToolSignature::parse(&document, &effect).unwrap()
    };
    Runtime::new().with_tool("write", signature("write"), write).with_tool("read", signature("read"), read)
}

fn succeeds(_: &ToolCall) -> Result<Value> {
    Ok(value!({}))
}

fn is_not_called(call: &ToolCall) -> Result<Value> {
    panic!("{} was called", call.tool)
}

fn gives_up(call: &ToolCall) -> Result<Value> {
    call.cancel.cancel();
    call.cancel.check().map(|()| value!({}))
}

fn cancelled() -> Cancel {
    let cancel = Cancel::new();
    cancel.cancel();
    cancel
}

fn dispatch(processes: &Processes, runtime: Runtime) -> Receipt {
    let moved = processes.claim(NAME).unwrap().dispatch(runtime, &Dispatch::default()).unwrap();
    processes.receipt(&moved.head.record).unwrap().unwrap()
}

/// Continues a process whose write has been made, and checks its whole chain.
fn assert_finishes(processes: &Processes) {
    dispatch(processes, host(is_not_called, succeeds));
    let verified = processes.verify(NAME, &host(is_not_called, is_not_called)).unwrap();
    assert_eq!(verified.head.record.status.as_str(), "complete");
}

#[test]
fn a_cancelled_process_is_suspended_and_repeats_no_write() {
    let processes = write_then_read();
    assert!(dispatch(&processes, host(is_not_called, is_not_called).with_cancel(cancelled())).is_cancelled());
    let receipt = dispatch(&processes, host(succeeds, gives_up).with_cancel(Cancel::new()));
    assert!(receipt.is_cancelled());
    assert_eq!(receipt.waiting_at().unwrap(), "b");
    assert_finishes(&processes);
}

#[test]
fn a_cancelled_recovery_keeps_what_the_journal_holds() {
    let processes = write_then_read();
    let (wrote, writes) = mpsc::channel();
    let write = move |call: &ToolCall| succeeds(call).inspect(|_| wrote.send(()).unwrap());
    // The panic in the read stands for a kill.
    panic::catch_unwind(AssertUnwindSafe(|| dispatch(&processes, host(write, is_not_called)))).unwrap_err();
    let runtime = host(is_not_called, is_not_called).with_cancel(cancelled());
    let head = processes.claim(NAME).unwrap().recover(runtime, &Dispatch::default()).unwrap().head;
    let receipt = processes.receipt(&head.record).unwrap().unwrap();
    assert_eq!((head.record.status, receipt.is_cancelled()), (Status::SUSPENDED, true));
    assert_finishes(&processes);
    assert_eq!(writes.try_iter().count(), 1);
}

#[test]
fn a_write_that_gives_up_leaves_the_process_uncertain() {
    let processes = write_then_read();
    let runtime = host(gives_up, is_not_called).with_cancel(Cancel::new());
    processes.claim(NAME).unwrap().dispatch(runtime, &Dispatch::default()).unwrap_err();
    let (_, head) = processes.inspect(NAME).unwrap();
    assert_eq!(head.record.status, Status::Uncertain);
    processes.claim(NAME).unwrap().check_can_recover(head.digest).unwrap_err();
}

#[test]
fn a_cancelled_process_can_still_show_its_question() {
    let output = value!({ "kind": "choice", "labels": ["approve", "deny"] });
    let processes = create(value!([{ "id": "ok", "kind": "gate", "prompt": "Go?", "output": output }]));
    dispatch(&processes, Runtime::new().with_cancel(cancelled()));
    let question = processes.question(&processes.inspect(NAME).unwrap().1.record).unwrap();
    assert_eq!(question.unwrap().prompt, "Go?");
}

/// As a command or a coding agent is, when this stops its run.
struct Actor(Cancel);

impl Executor for Actor {
    fn id(&self) -> &str {
        "actor"
    }

    fn execute(&self, _: &Request) -> Reply {
        self.0.cancel();
        Reply::error(ErrorCode::EffectFailed, "it was ended").uncertain()
    }

    fn allows_retries(&self) -> bool {
        false
    }
}

#[test]
fn an_executor_that_can_act_and_is_cut_off_leaves_the_process_for_a_person() {
    for is_workers in [false, true] {
        let cells =
            value!([{ "id": "ask", "kind": "agent", "prompt": "Act.", "output": { "kind": "text" } }]);
        let (processes, cancel, stop) = (create(cells), Cancel::new(), Cancel::new());
        let actor = Actor(if is_workers { stop.clone() } else { cancel.clone() });
        let runtime = Runtime::new().with_executor(actor).with_cancel(cancel);
        processes
            .claim(NAME)
            .unwrap()
            .dispatch(runtime, &Dispatch { stop, ..Dispatch::default() })
            .unwrap_err();
        let (_, head) = processes.inspect(NAME).unwrap();
        assert_eq!(head.record.status, Status::Uncertain);
        processes.claim(NAME).unwrap().check_can_recover(head.digest).unwrap_err();
    }
}
