//! Marks each node with what a run made of it.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;

use algal_contract::receipt::{CellRecord, EventKind, Status};
use algal_contract::{Receipt, Text};

use super::{Graph, Node, Outcome};

struct Marker<'a> {
    receipt: &'a Receipt,
    /// For each path, the attempts made at it or below it.
    attempts: BTreeMap<&'a str, u64>,
}

pub(crate) fn overlay(graph: &mut Graph, receipt: &Receipt, focus: Option<&str>) {
    let mut attempts = BTreeMap::new();
    let effects = receipt.events.iter().filter(|event| event.kind == EventKind::Effect);
    for path in effects.filter_map(|event| event.path.as_deref()) {
        for end in path.match_indices('/').map(|(at, _)| at).chain([path.len()]) {
            *attempts.entry(&path[..end]).or_default() += 1;
        }
    }
    let prefix = focus.map(|focus| format!("{focus}/")).unwrap_or_default();
    Marker { receipt, attempts }.graph(graph, &[prefix]);
}

/// What follows `path` and a `/` in each recorded path that starts so.
pub(crate) fn below<'a>(receipt: &'a Receipt, path: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    let prefix = format!("{path}/");
    let later = receipt.cells.range::<str, _>((Bound::Included(prefix.as_str()), Bound::Unbounded));
    later.map_while(move |(path, _)| path.strip_prefix(&prefix))
}

fn gravity(status: &Status) -> u8 {
    match status {
        Status::Skipped => 0,
        Status::Committed => 1,
        Status::Suspended => 2,
        Status::Failed => 3,
    }
}

impl Marker<'_> {
    /// `prefixes` has one entry for each time that the graph ran.
    fn graph(&self, graph: &mut Graph, prefixes: &[String]) {
        for node in &mut graph.nodes {
            let children = self.child_runs(node, prefixes);
            for group in &mut node.groups {
                self.graph(&mut group.graph, if group.is_child { &children } else { prefixes });
            }
            node.outcome = self.outcome(node, prefixes);
        }
    }

    fn child_runs(&self, node: &Node, prefixes: &[String]) -> Vec<String> {
        let callers = prefixes.iter().map(|prefix| format!("{prefix}{}", node.main_cell));
        let numbered = |caller: String| {
            let runs: BTreeSet<&str> =
                below(self.receipt, &caller).filter_map(|rest| rest.split('/').next()).collect();
            runs.into_iter().map(move |run| format!("{caller}/{run}/"))
        };
        match node.kind {
            _ if node.groups.is_empty() => Vec::new(),
            "each" | "repeat" => callers.flat_map(numbered).collect(),
            _ => callers.map(|caller| caller + "/").collect(),
        }
    }

    fn outcome(&self, node: &Node, prefixes: &[String]) -> Option<Outcome> {
        let mut statuses = Vec::new();
        let mut records: Vec<(&Text, &CellRecord)> = Vec::new();
        for prefix in prefixes {
            let find = |id: &Text| self.receipt.cells.get_key_value(format!("{prefix}{id}").as_str());
            let own: Vec<_> = node.cells.iter().filter_map(find).collect();
            statuses.extend(match node.cells.last().and_then(find) {
                // The last cell gives the value, so a failure before it was handled.
                Some((_, last)) if last.status == Status::Committed => Some(last.status),
                _ => self.stoppage(node, prefix).or(node
                    .cells
                    .last()
                    .and_then(find)
                    .map(|(_, last)| last.status)),
            });
            records.extend(own);
        }
        let status = statuses.iter().copied().max_by_key(gravity)?;
        let arms = node.groups.iter().filter(|group| !group.is_child).flat_map(|group| &group.graph.nodes);
        let arms: Vec<&Outcome> = arms.filter_map(|inner| inner.outcome.as_ref()).collect();
        let total = |own: &dyn Fn(&Text, &CellRecord) -> u64, inner: fn(&Outcome) -> u64| {
            let amounts = records.iter().map(|(path, record)| own(path, record));
            amounts.chain(arms.iter().map(|arm| inner(arm))).fold(0, u64::saturating_add)
        };
        let counted = |field: fn(&CellRecord) -> Option<u64>| {
            records.iter().filter_map(|(_, record)| field(record)).reduce(u64::saturating_add)
        };
        // Parameters share one cell, so its work belongs to none of them.
        let works = node.kind != "parameter";
        Some(Outcome {
            status,
            runs: statuses.iter().filter(|status| **status != Status::Skipped).count() as u64,
            work: total(&|_, record| if works { record.work } else { 0 }, |arm| arm.work),
            attempts: total(&|path, _| self.attempts.get(path.as_str()).copied().unwrap_or(0), |arm| {
                arm.attempts
            }),
            rounds: counted(|record| record.rounds),
            items: counted(|record| record.items),
            failure: records
                .iter()
                .find_map(|(_, record)| record.failure.clone())
                .filter(|_| status == Status::Failed),
            paths: records.iter().map(|(path, _)| Text::clone(path)).collect(),
        })
    }

    /// The failure or suspension of one of a node's cells, or of one in its arms.
    fn stoppage(&self, node: &Node, prefix: &str) -> Option<Status> {
        let arms = node.groups.iter().filter(|group| !group.is_child).flat_map(|group| &group.graph.nodes);
        let own = node
            .cells
            .iter()
            .filter_map(|id| Some(self.receipt.cells.get(format!("{prefix}{id}").as_str())?.status));
        // What stopped last is what ended the run: a `catch` may wait after its body failed.
        let stopped = own.filter(|status| matches!(status, Status::Failed | Status::Suspended));
        stopped.chain(arms.filter_map(|inner| self.stoppage(inner, prefix))).next_back()
    }
}
