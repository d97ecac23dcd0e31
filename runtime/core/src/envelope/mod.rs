//! What a program can spend and touch, read from its graph alone.
//!
//! Every figure errs on the high side: no run, however it ends, goes past one.
//!
//! ```
//! use algal_runtime::contract::{Manifest, value};
//! use algal_runtime::envelope::Envelope;
//! use algal_runtime::{MemoryStore, Runtime};
//!
//! let manifest = Manifest::parse(&value!({
//!     "contract": "algal.organism.v1", "key": "organism:hello", "name": "Hello",
//!     "cells": [{ "id": "greet", "kind": "agent", "prompt": "Say hello.", "output": { "kind": "text" },
//!                 "retry": { "attempts": 3 } }],
//! }))?;
//! let envelope = Envelope::of(&Runtime::new().admit(&manifest, &MemoryStore::new())?);
//! assert_eq!(envelope.agent_calls().structural, 3);
//! # Ok::<(), algal_runtime::contract::Error>(())
//! ```

mod authority;
mod condition;
mod price;

use std::sync::Arc;

use algal_contract::admit::{Graph, Node};
use algal_contract::manifest::{Budgets, Cell, CellKind, ChildMode};
use algal_contract::receipt::Work;
use algal_contract::{Text, tariff};

pub use authority::{Authority, Capability, Verdict};
use condition::{Condition, Conditions};

/// Where figures stop growing: the largest whole number that JSON holds exactly.
pub const SATURATED: u64 = (1 << 53) - 1;

/// The worst case of an admitted program.
#[derive(Debug)]
pub struct Envelope {
    occurrences: Vec<Occurrence>,
    /// Whether the root gives extended room.
    has_room: bool,
}

/// The root, or a manifest at one of the places that embed it.
#[derive(Debug)]
#[non_exhaustive]
pub struct Occurrence {
    /// The manifest.
    pub graph: Arc<Graph>,
    /// The ids of the cells that lead to it, joined by `/`, with no rounds or items. Empty for the root.
    pub path: String,
    /// The number of those cells.
    pub depth: usize,
    /// The last of them.
    pub caller: Option<Caller>,
    /// The most times that it runs in one run of the root.
    pub max_runs: u64,
    /// The most that one of those runs spends, children included. Each counter has its own worst path.
    pub worst: Work,
    /// For each cell, false if it is skipped in every run.
    can_run: Vec<bool>,
}

/// The cell that embeds an [`Occurrence`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Caller {
    /// The index of the occurrence that holds the cell.
    pub occurrence: usize,
    /// The cell's id.
    pub id: Text,
    /// Its kind: `organism`, `repeat` or `each`.
    pub kind: &'static str,
    /// The most rounds or items of a loop.
    pub iterations: Option<u64>,
}

/// The limit on one of a run's counters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Bound {
    /// The most that the graph allows. [`SATURATED`] if that is more, or if the envelope is open.
    pub structural: u64,
    /// The root's budget.
    pub budget: u64,
}

impl Bound {
    /// The lower of the two.
    pub fn capped(self) -> u64 {
        self.structural.min(self.budget)
    }
}

impl Envelope {
    /// Analyses a graph and all that it embeds.
    pub fn of(graph: &Arc<Graph>) -> Envelope {
        let mut envelope = Envelope { occurrences: Vec::new(), has_room: graph.gives_extended_room() };
        envelope.visit(graph, None, 1);
        envelope
    }

    /// The root, then every embedding, each straight after its parent or its earlier siblings' descendants.
    pub fn occurrences(&self) -> &[Occurrence] {
        &self.occurrences
    }

    /// Cell activations.
    pub fn steps(&self) -> Bound {
        Bound { structural: self.occurrences[0].worst.steps, budget: self.budgets().max_steps }
    }

    /// Executor attempts.
    pub fn agent_calls(&self) -> Bound {
        Bound { structural: self.occurrences[0].worst.agent_calls, budget: self.budgets().max_agent_calls }
    }

    /// Work units, with every value and every expression's fuel at its limit.
    pub fn units(&self) -> Bound {
        Bound { structural: self.occurrences[0].worst.units, budget: self.budgets().max_work }
    }

    /// The most units spent between two checks of `maxWork`, and so the most by which a run that does not
    /// complete can pass that budget.
    pub fn activation_ceiling(&self) -> u64 {
        let budgets = self.budgets();
        let cells = self.runnable().map(|(at, cell, node)| {
            let own = match cell.kind {
                CellKind::Spawn => price::costliest_unknown_cell(budgets, self.has_room),
                _ => price::cell(cell, node, budgets, self.has_room).units,
            };
            // Nothing is checked between an enclosing cell and the first cell of its child.
            own + tariff::CELL * at.depth as u64
        });
        let edges = self.occurrences.iter().flat_map(|at| at.graph.manifest().edges());
        cells.chain(edges.map(|edge| price::edge(edge).units)).max().unwrap_or(0)
    }

    /// The capabilities, functions, tools and slots within reach.
    pub fn authority(&self) -> Authority {
        Authority::of(self)
    }

    fn budgets(&self) -> &Budgets {
        self.occurrences[0].graph.manifest().budgets()
    }

    fn runnable(&self) -> impl Iterator<Item = (&Occurrence, &Cell, &Node)> {
        self.occurrences.iter().flat_map(|at| {
            let cells = at.graph.cells().zip(&at.can_run).filter(|(_, can_run)| **can_run);
            cells.map(move |((cell, node), _)| (at, cell, node))
        })
    }

    /// Adds an occurrence and those below it, and gives the most that one run of it spends.
    fn visit(&mut self, graph: &Arc<Graph>, caller: Option<Caller>, max_runs: u64) -> Work {
        let conditions = Conditions::of(graph);
        let here = self.occurrences.len();
        let (path, depth) = caller.as_ref().map_or_else(Default::default, |caller| {
            let parent = &self.occurrences[caller.occurrence];
            (parent.path_of(&caller.id), parent.depth + 1)
        });
        let can_run = conditions.cells.iter().map(|condition| max_runs > 0 && condition.is_some()).collect();
        let (graph, worst) = (graph.clone(), Work::default());
        self.occurrences.push(Occurrence {
            graph: graph.clone(),
            path,
            depth,
            caller,
            max_runs,
            worst,
            can_run,
        });

        let mut costs: Vec<(&Condition, Work)> = Vec::new();
        for ((cell, node), condition) in graph.cells().zip(&conditions.cells) {
            let mut cost = price::cell(cell, node, self.budgets(), self.has_room);
            if let Some(child) = &node.child {
                let iterations = iterations(cell);
                let caller =
                    Caller { occurrence: here, id: cell.id.clone(), kind: cell.kind.name(), iterations };
                let times = if condition.is_some() { iterations.unwrap_or(1) } else { 0 };
                let once =
                    self.visit(&child.graph, Some(caller), max_runs.saturating_mul(times).min(SATURATED));
                cost = price::plus(cost, once, times);
            }
            costs.extend(condition.as_ref().map(|condition| (condition, cost)));
        }
        // A guard is paid for whenever its producer has a value, even if the consumer is then skipped.
        for (edge, wire) in graph.manifest().edges().iter().zip(graph.wires()) {
            costs.extend(
                conditions.cells[wire.from.cell].as_ref().map(|producer| (producer, price::edge(edge))),
            );
        }
        let most = |counter: fn(&Work) -> u64| {
            condition::costliest(costs.iter().map(|(condition, cost)| (*condition, counter(cost))).collect())
                .min(SATURATED)
        };
        let worst = Work {
            steps: most(|cost| cost.steps),
            agent_calls: most(|cost| cost.agent_calls),
            units: most(|cost| cost.units),
        };
        self.occurrences[here].worst = worst;
        worst
    }
}

impl Occurrence {
    /// The path of one of its cells, with no rounds or items.
    pub(crate) fn path_of(&self, id: &str) -> String {
        if self.path.is_empty() { id.to_owned() } else { format!("{}/{id}", self.path) }
    }

    /// The most that all its runs together spend.
    pub fn worst_in_all(&self) -> Work {
        price::plus(Work::default(), self.worst, self.max_runs)
    }
}

/// The most model calls that the `chosen` cells of a graph make together, their children included.
pub(crate) fn most_calls(graph: &Graph, chosen: &dyn Fn(usize) -> bool, budgets: &Budgets) -> u64 {
    let calls = |(index, (cell, node)): (usize, (&Cell, &Node))| match &node.child {
        _ if !chosen(index) => 0,
        Some(child) => {
            most_calls(&child.graph, &|_| true, budgets).saturating_mul(iterations(cell).unwrap_or(1))
        }
        None => most_own_calls(cell, node, budgets),
    };
    let calls: Vec<u64> = graph.cells().enumerate().map(calls).collect();
    if calls.iter().all(|calls| *calls == 0) {
        return 0;
    }
    let conditions = Conditions::of(graph);
    let costs = conditions
        .cells
        .iter()
        .zip(calls)
        .filter_map(|(condition, calls)| Some((condition.as_ref()?, calls)));
    condition::costliest(costs.collect())
}

pub(crate) fn most_own_calls(cell: &Cell, node: &Node, budgets: &Budgets) -> u64 {
    price::cell(cell, node, budgets, false).agent_calls
}

fn iterations(cell: &Cell) -> Option<u64> {
    let CellKind::Child(child) = &cell.kind else { return None };
    match &child.mode {
        ChildMode::Once => None,
        ChildMode::Repeat(repeat) => Some(repeat.max_rounds as u64),
        ChildMode::Each(each) => Some(each.max_items as u64),
    }
}
