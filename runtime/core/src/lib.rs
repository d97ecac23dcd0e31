//! An embeddable runtime that runs ALGAL programs and verifies their receipts.
//!
//! It runs manifests and knows nothing of `.algal` source, networks or child processes. It touches only
//! its [`Store`]; models and tools reach it through [`Executor`] and [`Tool`]. Running, verifying and
//! resuming are one synchronous scheduler that differs only in where its answers come from.
//!
//! It is internal, and may change in any release. The supported API is the crate `algal`.
//!
//! ```
//! use algal_runtime::contract::{Manifest, json, value};
//! use algal_runtime::{MemoryStore, Runtime, ScriptedExecutor};
//!
//! let manifest = Manifest::parse(&json::parse(r#"{
//!     "contract": "algal.organism.v1", "key": "organism:hello", "name": "Hello",
//!     "cells": [{"id": "greet", "kind": "agent", "prompt": "Say hello.", "output": {"kind": "text"}}]}"#)?)?;
//! let runtime = Runtime::new().with_executor(ScriptedExecutor::new(&value!({ "greet": "Hello, Ada" }))?);
//! let mut store = MemoryStore::new();
//! let receipt = runtime.run(&manifest, &value!({}), &mut store)?;
//! assert_eq!(receipt.output("greet", "out"), Some(&value!("Hello, Ada")));
//! assert!(Runtime::new().verify(&receipt, &manifest, &store)?.is_ok()); // Needs no model.
//! # Ok::<(), algal_runtime::contract::Error>(())
//! ```

mod bundle;
mod cancel;
mod catalog;
mod diff;
mod effect;
mod entry;
pub mod envelope;
mod ledger;
mod ports;
mod pure;
mod random;
mod readiness;
mod replay;
mod runtime;
mod schedule;
mod spending;
mod store;
mod time;

pub use algal_contract as contract;
pub use bundle::{DirectoryTransport, Transport, pack, unpack};
pub use cancel::{Cancel, OnCancel};
pub use diff::diff;
pub use effect::{
    Activity, EffectKind, Executor, ModelName, Obstacle, Refused, Reply, Request, ScriptedExecutor,
    ScriptedTool, Tool, ToolCall,
};
pub use entry::Verification;
pub use pure::{Called, PureFunction};
pub use readiness::{Lack, Need};
pub use runtime::Runtime;
pub use spending::{Allowance, Prices, Shortfall, Spending};
pub use store::{Cache, MemoryStore, Overlay, Shelf, Store};
pub use time::Time;

/// What durable processes need of the runtime.
#[doc(hidden)]
pub mod durable {
    pub use crate::bundle::failed;
    pub use crate::effect::NOBODY;
    pub use crate::effect::errand::{Errand, Performed, Route, Target, Turn};
    pub use crate::effect::journal::{Binding, Ending, Journal, Process, process_key};
    pub use crate::effect::{check_answer, deadline_of};
    pub use crate::random::digest as random_digest;
    pub use crate::schedule::ahead::relayed::{Answer, Foreseen, Known};
    pub use crate::store::{check_slot_name, in_canonical_order};
}
