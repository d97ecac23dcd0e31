//! Builders for small manifests, and an executor that a test can steer.

use std::sync::{Arc, Mutex};

use algal_runtime::contract::admit::ToolSignature;
use algal_runtime::contract::{Manifest, Receipt, Value, value};
use algal_runtime::{EffectKind, Executor, Reply, Request, Runtime, ScriptedExecutor, Store};

/// A manifest document with these cells, and edges written `("cell.port", "cell.port")`.
pub(crate) fn document(cells: Value, edges: &[(&str, &str)]) -> Value {
    let edges: Value = edges.iter().map(|(from, to)| edge(from, to)).collect();
    value!({ "contract": "algal.organism.v1", "key": "organism:test", "name": "Test", "cells": cells, "edges": edges })
}

pub(crate) fn edge(from: &str, to: &str) -> Value {
    value!({ "from": endpoint(from), "to": endpoint(to) })
}

pub(crate) fn endpoint(text: &str) -> Value {
    let (cell, port) = text.split_once('.').unwrap();
    value!({ "cell": cell, "port": port })
}

pub(crate) fn with(object: &Value, key: &str, member: Value) -> Value {
    object.as_map().unwrap().with(key, member).into()
}

pub(crate) fn manifest(cells: Value, edges: &[(&str, &str)]) -> Manifest {
    Manifest::parse(&document(cells, edges)).unwrap()
}

pub(crate) fn constant(id: &str, ty: &str, value: impl Into<Value>) -> Value {
    value!({ "id": id, "kind": "const", "outputs": { "v": { "type": ty, "value": value.into() } } })
}

pub(crate) fn agent(id: &str) -> Value {
    value!({ "id": id, "kind": "agent", "prompt": "Answer.", "output": { "kind": "text" } })
}

/// A child with no input and the one output `v`.
pub(crate) fn child(cells: Value, edges: &[(&str, &str)], output: &str) -> Manifest {
    let interface = value!({ "outputs": { "v": endpoint(output) } });
    Manifest::parse(&with(&document(cells, edges), "interface", interface)).unwrap()
}

/// Takes `key`, gives `found`.
pub(crate) fn lookup_signature() -> ToolSignature {
    let signature = value!({
        "inputs": { "key": "json" }, "outputs": { "found": "json" }, "effect": "write", "cost": 5, "maxOutputBytes": 200,
    });
    ToolSignature::parse(&signature, &"signature").unwrap()
}

pub(crate) fn scripted(responses: &Value) -> Runtime {
    Runtime::new().with_executor(ScriptedExecutor::new(responses).unwrap())
}

/// Runs with no arguments, and checks that the receipt verifies once it has been through its text.
#[track_caller]
pub(crate) fn run(runtime: &Runtime, manifest: &Manifest, store: &mut dyn Store) -> Receipt {
    let receipt = runtime.run(manifest, &value!({}), store).unwrap();
    assert_verifies(runtime, &receipt, manifest, store);
    receipt
}

#[track_caller]
pub(crate) fn assert_verifies(runtime: &Runtime, receipt: &Receipt, manifest: &Manifest, store: &dyn Store) {
    assert_eq!(runtime.verify(&reread(receipt), manifest, store).unwrap().mismatches, [""; 0]);
}

pub(crate) fn reread(receipt: &Receipt) -> Receipt {
    Receipt::parse(&algal_runtime::contract::json::parse(receipt.to_value().canonical()).unwrap()).unwrap()
}

pub(crate) fn failure(receipt: &Receipt) -> String {
    receipt.failure.as_ref().map(|failure| failure.error.to_string()).unwrap_or_default()
}

#[derive(Clone)]
pub(crate) struct Model {
    id: &'static str,
    pub(crate) serves_all: bool,
    pub(crate) allows_retries: bool,
    pub(crate) is_concurrent: bool,
    reply: Arc<dyn Fn(&Request) -> Reply + Send + Sync>,
    asked: Arc<Mutex<Vec<String>>>,
}

impl Model {
    pub(crate) fn new(id: &'static str, reply: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Model {
        Model {
            id,
            serves_all: true,
            allows_retries: true,
            is_concurrent: false,
            reply: Arc::new(reply),
            asked: Arc::default(),
        }
    }

    pub(crate) fn runtime(&self) -> Runtime {
        Runtime::new().with_executor(self.clone())
    }

    /// The paths of the requests so far.
    pub(crate) fn asked(&self) -> Vec<String> {
        self.asked.lock().unwrap().clone()
    }
}

impl Executor for Model {
    fn id(&self) -> &str {
        self.id
    }

    fn execute(&self, request: &Request) -> Reply {
        self.asked.lock().unwrap().push(request.path.to_string());
        (self.reply)(request)
    }

    fn serves(&self, kind: EffectKind) -> bool {
        self.serves_all || kind == EffectKind::Classifier
    }

    fn allows_retries(&self) -> bool {
        self.allows_retries
    }

    fn is_concurrent(&self) -> bool {
        self.is_concurrent
    }
}
