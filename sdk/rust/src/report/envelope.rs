//! `algal.authority-envelope.v1`: the most that a program can spend, and all that it can touch.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Not;

use algal_contract::manifest::SlotMode;
use algal_contract::{Digest, Result, Text, Value};
pub use algal_runtime::envelope::SATURATED;
use algal_runtime::envelope::{self as engine, Authority};
use serde::Serialize;

use crate::host::Host;
use crate::program::Program;

/// What `algal envelope` prints. It follows from the manifests alone, so it needs no source.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Envelope {
    contract: &'static str,
    basis: &'static str,
    /// The program.
    pub root: Root,
    /// Its budgets, as its manifest has them.
    pub budgets: Value,
    /// Its size.
    pub counts: Counts,
    /// Whether anything else can run.
    pub closure: Closure,
    /// The classes of capability that it handles, and those that were asked about.
    pub capabilities: Vec<Capability>,
    /// The built-in functions that it calls.
    pub functions: Vec<Use>,
    /// The tools.
    pub tools: Vec<Use>,
    /// The slots.
    pub slots: Vec<Slot>,
    modules: Vec<Module>,
    occurrences: Vec<Occurrence>,
    /// What it can spend.
    pub work: Spending,
    /// The tools that the host lacks. Their declarations stood in for them, so they count as free.
    #[serde(skip)]
    pub declared_only: Vec<Text>,
}

/// The manifest that is run.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Root {
    /// Its digest.
    pub digest: Digest,
    /// Its key.
    pub key: Text,
    /// Its name.
    pub name: Text,
}

/// A child counts again at every use, except in `modules`.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Counts {
    /// Distinct manifests.
    pub modules: usize,
    /// Uses of them.
    pub occurrences: usize,
    /// Cells.
    pub cells: usize,
    /// Edges.
    pub edges: usize,
    /// How deep children nest.
    pub max_depth: usize,
}

/// What a run could add to the program.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Closure {
    /// Whether it spawns no manifest.
    pub closed: bool,
    /// The cells that do.
    pub cells: BTreeSet<String>,
    mintable: Vec<Text>,
    consumable: Vec<Text>,
}

/// A class of capability.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Capability {
    /// Such as `mailbox-send`.
    pub class: Text,
    /// Whether the program can use one.
    pub verdict: &'static str,
    /// The ports that give one.
    pub producers: BTreeSet<String>,
    /// The ports that take one.
    pub consumers: BTreeSet<String>,
}

/// A function or a tool.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Use {
    /// Its name.
    pub name: Text,
    /// For a tool, `read` or `write`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effect: Option<&'static str>,
    /// The cells that can call it.
    pub cells: BTreeSet<String>,
}

/// A named value in the store.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Slot {
    /// Its name.
    pub name: Text,
    readers: Vec<String>,
    writers: Vec<String>,
    /// The cells that read or write it.
    #[serde(skip)]
    pub uses: Vec<(SlotMode, String)>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct Module {
    manifest_digest: Digest,
    key: Text,
    name: Text,
    occurrences: usize,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct Occurrence {
    path: String,
    depth: usize,
    manifest_digest: Digest,
    max_invocations: u64,
}

/// The most of each thing that a budget limits.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Spending {
    /// Cells that run.
    pub steps: Bound,
    /// Model calls.
    pub agent_calls: Bound,
    /// Work units.
    pub units: Bound,
    /// How far past its work budget a run can get before it stops.
    pub activation_ceiling: u64,
}

/// One worst case.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Bound {
    /// What the structure allows, up to [`SATURATED`].
    pub structural: u64,
    /// What the budget allows.
    #[serde(skip)]
    pub budget: u64,
    /// The lower of the two.
    pub bound: u64,
    #[serde(skip_serializing_if = "Not::not")]
    saturated: bool,
    #[serde(skip_serializing_if = "Not::not")]
    open: bool,
}

impl Host {
    /// The program's envelope. Each of `classes` gets a verdict, even if the program never names it.
    pub fn envelope(&self, program: &Program, classes: &[String]) -> Result<Envelope> {
        let (graph, declared_only) = self.admit(program)?;
        let envelope = engine::Envelope::of(&graph);
        let mut authority = envelope.authority();
        for class in classes {
            authority.capabilities.entry(class.into()).or_default();
        }
        let (root, size, modules) = (graph.manifest(), graph.expansion(), modules(&envelope));
        let occurrence = |at: &engine::Occurrence| Occurrence {
            path: at.path.clone(),
            depth: at.depth,
            manifest_digest: at.graph.manifest().digest(),
            max_invocations: at.max_runs,
        };
        let (closure, capabilities) = (Closure::of(&authority), capabilities(&authority));
        let Authority { functions, tools, slots, .. } = authority;
        Ok(Envelope {
            contract: "algal.authority-envelope.v1",
            basis: "static-structure",
            root: Root { digest: root.digest(), key: root.key().clone(), name: root.name().clone() },
            budgets: root.budgets().to_value(),
            counts: Counts {
                modules: modules.len(),
                occurrences: size.manifests,
                cells: size.cells,
                edges: size.edges,
                max_depth: size.depth,
            },
            work: Spending::of(&envelope, !closure.closed),
            closure,
            capabilities,
            functions: functions.into_iter().map(|(name, cells)| Use { name, effect: None, cells }).collect(),
            tools: tools
                .into_iter()
                .map(|(name, (effect, cells))| Use { name, effect: Some(effect.name()), cells })
                .collect(),
            slots: slots.into_iter().map(Slot::new).collect(),
            modules,
            occurrences: envelope.occurrences().iter().map(occurrence).collect(),
            declared_only,
        })
    }
}

fn modules(envelope: &engine::Envelope) -> Vec<Module> {
    let mut modules = BTreeMap::new();
    for manifest in envelope.occurrences().iter().map(|at| at.graph.manifest()) {
        let (manifest_digest, key, name) =
            (manifest.digest(), manifest.key().clone(), manifest.name().clone());
        modules
            .entry(manifest_digest)
            .or_insert(Module { manifest_digest, key, name, occurrences: 0 })
            .occurrences += 1;
    }
    modules.into_values().collect()
}

fn capabilities(authority: &Authority) -> Vec<Capability> {
    let describe = |(class, found): (&Text, &engine::Capability)| Capability {
        class: class.clone(),
        verdict: authority.verdict(class).as_str(),
        producers: found.producers.clone(),
        consumers: found.consumers.clone(),
    };
    authority.capabilities.iter().map(describe).collect()
}

impl Closure {
    fn of(authority: &Authority) -> Closure {
        let classes = |ports: fn(&engine::Capability) -> &BTreeSet<String>| {
            let named = authority.capabilities.iter().filter(|(_, found)| !ports(found).is_empty());
            named.map(|(class, _)| class.clone()).collect()
        };
        Closure {
            closed: authority.spawns.is_empty(),
            cells: authority.spawns.clone(),
            mintable: classes(|found| &found.producers),
            consumable: classes(|found| &found.consumers),
        }
    }
}

impl Slot {
    fn new((name, uses): (Text, Vec<(SlotMode, String)>)) -> Slot {
        let cells =
            |wanted| uses.iter().filter(|(mode, _)| *mode == wanted).map(|(_, path)| path.clone()).collect();
        Slot { name, readers: cells(SlotMode::Read), writers: cells(SlotMode::Write), uses }
    }
}

impl Spending {
    fn of(envelope: &engine::Envelope, open: bool) -> Spending {
        let bound = |it: engine::Bound| Bound {
            structural: it.structural,
            budget: it.budget,
            bound: it.capped(),
            saturated: it.structural == SATURATED,
            open,
        };
        Spending {
            steps: bound(envelope.steps()),
            agent_calls: bound(envelope.agent_calls()),
            units: bound(envelope.units()),
            activation_ceiling: envelope.activation_ceiling(),
        }
    }
}
