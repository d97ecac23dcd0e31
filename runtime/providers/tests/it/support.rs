//! Programs of one call, and ways to run them.

use std::thread;
use std::time::Duration;

use algal_contract::{Manifest, Receipt, Value, value};
use algal_runtime::{Cancel, MemoryStore, Runtime};

pub(crate) fn run(runtime: &Runtime, cell: &Value) -> Receipt {
    let document =
        value!({ "contract": "algal.organism.v1", "key": "organism:one", "name": "One", "cells": [cell] });
    runtime.run(&Manifest::parse(&document).unwrap(), &value!({}), &mut MemoryStore::new()).unwrap()
}

/// Cancels the run once `is_under_way`, and then does `afterwards`.
pub(crate) fn run_and_cancel(
    runtime: &Runtime,
    cell: &Value,
    is_under_way: impl Fn() -> bool,
    afterwards: impl FnOnce(),
) -> Receipt {
    let cancel = Cancel::new();
    let runtime = runtime.clone().with_cancel(cancel.clone());
    thread::scope(|scope| {
        let running = scope.spawn(|| run(&runtime, cell));
        wait_until(is_under_way);
        cancel.cancel();
        afterwards();
        running.join().unwrap()
    })
}

/// It gives up only so that a broken test ends.
#[track_caller]
pub(crate) fn wait_until(holds: impl Fn() -> bool) {
    for _ in 0..3_000 {
        if holds() {
            return;
        }
        thread::sleep(Duration::from_millis(10));
    }
    panic!("it never happened");
}
