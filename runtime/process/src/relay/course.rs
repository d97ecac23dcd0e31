//! What a process is started with, what it has learnt since, and the receipts and evidence that follow from the two.

use std::collections::BTreeMap;
use std::sync::Arc;

use algal_contract::admit::{Graph, ToolSignature};
use algal_contract::{
    Bundle, Error, ErrorCode, Manifest, Map, Receipt, Result, Text, Value, manifest, value,
};
use algal_runtime::durable::{Answer, Foreseen, Known, Turn};
use algal_runtime::{MemoryStore, Overlay, Runtime, Shelf, Store, unpack};
use serde::{Deserialize, Serialize};

use crate::chain::Chain;
use crate::claim::Plan;
use crate::evidence::export::Export;
use crate::evidence::offline;
use crate::record::{Record, Snapshot};

/// A name, a program and its arguments.
pub struct Course {
    pub(super) origin: Snapshot,
    manifest: Manifest,
    store: MemoryStore,
}

/// What a host has for a program.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Tools {
    /// By name.
    pub signatures: BTreeMap<Text, Value>,
    /// The tools of its own that have the name of a built-in one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub replaced: Vec<Text>,
}

/// All that has come to a process since its start.
#[derive(Default)]
pub(super) struct Ledger {
    pub(super) tools: Tools,
    pub(super) answers: Vec<Answer>,
    pub(super) generations: Vec<Generation>,
    pub(super) settlements: Vec<Value>,
}

pub(super) struct Generation {
    pub(super) cause: Text,
    pub(super) stop: Option<Stop>,
}

/// Where a generation ended.
pub(super) struct Stop {
    /// How many had come.
    pub(super) answers: usize,
    pub(super) suspension: Option<Answer>,
}

pub(super) struct Engine {
    pub(super) signatures: BTreeMap<Text, ToolSignature>,
    runtime: Runtime,
    graph: Arc<Graph>,
}

impl Course {
    /// Its records are those that a store's own process of the same name would have.
    ///
    /// # Errors
    ///
    /// As for [`Plan::new`].
    pub fn new(name: &str, bundle: &Bundle, args: &Map) -> Result<Course> {
        let Plan { origin, manifest, .. } =
            Plan::new(name, bundle.root(), args, Record::MAX_GENERATIONS, false)?;
        let mut store = MemoryStore::new();
        unpack(bundle, &mut store)?;
        Ok(Course { origin, manifest, store })
    }

    /// One with no cells, for a keeper that must hold some course while it refuses another.
    pub fn blank() -> Course {
        let none =
            value!({ "contract": manifest::CONTRACT, "key": "organism:none", "name": "None", "cells": [] });
        let plan = Manifest::parse(&none).and_then(|it| Plan::new("none", &it, &Map::new(), 1, false));
        let Plan { origin, manifest, .. } = plan.expect("it is sound");
        Course { origin, manifest, store: MemoryStore::new() }
    }

    /// Its first record.
    pub fn origin(&self) -> &Record {
        &self.origin.record
    }

    pub(super) fn receipt(&self, ledger: &Ledger) -> Result<Option<Receipt>> {
        let stop = ledger.generations.iter().rev().find_map(|it| it.stop.as_ref());
        stop.map(|stop| self.replay(&self.engine(&ledger.tools)?, ledger, stop)).transpose()
    }

    pub(super) fn export(&self, ledger: &Ledger) -> Result<Value> {
        let (engine, mut store, mut head) =
            (self.engine(&ledger.tools)?, Overlay::new(&self.store), self.origin.clone());
        store.put(Shelf::Values, &head.record.to_value())?;
        for Generation { cause, stop } in &ledger.generations {
            head = Snapshot::of(head.intent(cause));
            store.put(Shelf::Values, &head.record.to_value())?;
            let Some(stop) = stop else { break };
            let receipt = self.replay(&engine, ledger, stop)?;
            head = Snapshot::of(head.outcome(&receipt, store.put_receipt(&receipt)?));
            store.put(Shelf::Values, &head.record.to_value())?;
        }
        Export { store: &store, settlements: &ledger.settlements }
            .of(&Chain::load(&store, head.digest)?, &engine.signatures)
    }

    pub(super) fn engine(&self, tools: &Tools) -> Result<Engine> {
        let parse =
            |(name, written): (&Text, &Value)| Ok((name.clone(), ToolSignature::parse(written, name)?));
        let signatures = tools.signatures.iter().map(parse).collect::<Result<_>>()?;
        let runtime = offline(&signatures);
        Ok(Engine { graph: runtime.admit(&self.manifest, &self.store)?, runtime, signatures })
    }

    pub(super) fn foresee(
        &self,
        engine: &Engine,
        answers: Vec<&Answer>,
        under_way: &[Turn],
        looks_ahead: bool,
    ) -> Result<Foreseen> {
        let Record { name, args, .. } = self.origin();
        engine.runtime.foresee(
            &engine.graph,
            &self.store,
            Known { name, args, answers, under_way, looks_ahead },
        )
    }

    fn replay(&self, engine: &Engine, ledger: &Ledger, stop: &Stop) -> Result<Receipt> {
        let answers = ledger.answers.iter().take(stop.answers).chain(&stop.suspension).collect();
        let lack = || {
            Error::new(ErrorCode::ReceiptMismatch, "the process's answers do not lead to where it stopped")
        };
        match self.foresee(engine, answers, &[], false)? {
            Foreseen::Ended(receipt) => Ok(*receipt),
            Foreseen::Needs(_) => Err(lack()),
        }
    }
}
