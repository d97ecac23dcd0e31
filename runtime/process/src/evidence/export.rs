//! Making evidence: verify the process, and keep whatever that had to read.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use algal_contract::admit::ToolSignature;
use algal_contract::{Digest, Map, Reason, Result, Text, Value, bundle, value};
use algal_runtime::{Shelf, Store};

use super::{CONTRACT, Evidence, Lookup, MAX_TOOLS, offline};
use crate::built_in::BuiltIn;
use crate::chain::{self, Chain};
use crate::processes::Processes;
use crate::settlement;

impl Processes {
    /// The evidence of a process, which has been verified. `tools` are all of the host's.
    pub fn export(&self, name: &str, tools: &BTreeMap<Text, ToolSignature>) -> Result<Value> {
        let (_, chain) = self.load(name)?;
        let settlements = self.store.read(|tx| settlement::of(tx, name))?;
        Export { store: &self.store, settlements: &settlements }.of(&chain, tools)
    }
}

/// What evidence is made from, beside a chain.
pub(crate) struct Export<'a> {
    pub(crate) store: &'a dyn Store,
    pub(crate) settlements: &'a [Value],
}

impl Export<'_> {
    pub(crate) fn of(&self, chain: &Chain, tools: &BTreeMap<Text, ToolSignature>) -> Result<Value> {
        let tools = &self.listed(chain, tools)?;
        // What was stored only after a run had missed it is left out, unless a later generation read it.
        let hidden = recorded_misses(chain);
        let document = self.gather(chain, tools, &hidden).or_else(|error| match hidden.is_empty() {
            true => Err(error),
            false => self.gather(chain, tools, &BTreeSet::new()),
        })?;
        Evidence::verify(&document).map(|_| document)
    }

    /// The reference lists every tool of its host, but it has none for time, and evidence has room for only so many.
    fn listed(
        &self,
        chain: &Chain,
        tools: &BTreeMap<Text, ToolSignature>,
    ) -> Result<BTreeMap<Text, ToolSignature>> {
        let graph = offline(tools).admit(&chain::manifest(self.store, &chain.head().record)?, self.store)?;
        let effects = chain.latest_receipt().into_iter().flat_map(|receipt| &receipt.effects);
        let called = BTreeSet::from_iter(effects.filter_map(|effect| effect.tool()));
        let is_used =
            |name: &str| called.contains(name) || graph.any_cell(&|_, node| node.callee(name).is_some());
        let is_for_time = |name: &str, signature: &ToolSignature| {
            BuiltIn::named(name).is_some_and(|tool| {
                !tool.is_for_mail() && tool.signature().to_value() == signature.to_value()
            })
        };
        let mut listed = tools.clone();
        listed.retain(|name, signature| !is_for_time(name, signature) || is_used(name));
        if listed.len() > MAX_TOOLS {
            listed.retain(|name, _| is_used(name));
        }
        Ok(listed)
    }

    /// `hidden` is what a run did not find, and so what must not be found now.
    fn gather(
        &self,
        chain: &Chain,
        tools: &BTreeMap<Text, ToolSignature>,
        hidden: &BTreeSet<Digest>,
    ) -> Result<Value> {
        let seen = RefCell::new(BTreeMap::new());
        let watch = |shelf, digest| {
            let found = if hidden.contains(&digest) { None } else { self.store.get(shelf, digest)? };
            seen.borrow_mut().insert((shelf, digest), found.clone());
            Ok(found)
        };
        chain.verify(&offline(tools), &Lookup(&watch))?;
        let records: Map = chain
            .links
            .iter()
            .map(|(snapshot, _)| (snapshot.digest.to_string(), snapshot.record.to_value()))
            .collect();
        let receipts = chain.links.iter().filter_map(|(snapshot, ran)| {
            Some((snapshot.record.receipt?.to_string(), ran.as_ref()?.to_value()))
        });
        let seen = seen.into_inner();
        let on = |shelf| {
            seen.iter()
                .filter(move |((own, _), _)| *own == shelf)
                .map(|((_, digest), found)| (digest.to_string(), found))
        };
        let present = |shelf| {
            on(shelf)
                .filter_map(|(digest, found)| Some((digest, found.as_ref()?)))
                .filter(|(digest, _)| !records.contains_key(digest))
                .collect::<Map>()
        };
        let absent = |shelf| {
            on(shelf).filter(|(_, found)| found.is_none()).map(|(digest, _)| digest).collect::<Value>()
        };
        let head = chain.head();
        let values = self
            .settlements
            .iter()
            .fold(present(Shelf::Values), |all, it| all.with(it.digest().to_string(), it));
        Ok(value!({
            "contract": CONTRACT,
            "head": head.digest,
            "records": &records,
            "receipts": receipts.collect::<Map>(),
            "program": {
                "contract": bundle::CONTRACT, "root": head.record.manifest_digest,
                "manifests": present(Shelf::Manifests), "values": values,
            },
            "tools": tools.iter().map(|(name, signature)| (name.clone(), signature.to_value())).collect::<Map>(),
            "missing": { "manifests": absent(Shelf::Manifests), "values": absent(Shelf::Values) },
        }))
    }
}

fn recorded_misses(chain: &Chain) -> BTreeSet<Digest> {
    let cells =
        chain.links.iter().flat_map(|(_, receipt)| receipt).flat_map(|receipt| receipt.cells.values());
    cells.filter_map(|cell| Reason::of(cell.failure.as_ref()?)?.missing()).collect()
}
