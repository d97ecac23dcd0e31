//! Marks each node with what a run made of it.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;

use algal_contract::receipt::{CellRecord, Failure, Status};
use algal_contract::{Error, Receipt, Text};

use super::attempts::Attempts;
use super::{Graph, Node, Outcome};
use crate::causes::Causes;

struct Marker<'a> {
    receipt: &'a Receipt,
    causes: &'a Causes,
    /// What the paths of the child run on show start with.
    prefix: &'a str,
    /// For each path, the attempts made at it or below it.
    attempts: BTreeMap<&'a str, u64>,
    /// The paths at or below which there may have been more.
    doubtful: BTreeSet<&'a str>,
}

/// How one run of a node ended, and if it failed, at which path and how.
type Ending<'a> = (Status, Option<(&'a str, &'a Error)>);

pub(crate) fn overlay(graph: &mut Graph, receipt: &Receipt, causes: &Causes, focus: Option<&str>) {
    let Attempts { placed, doubtful } = Attempts::of(receipt);
    let mut attempts = BTreeMap::new();
    for path in placed.into_iter().flat_map(|(path, _)| with_outer(path)) {
        *attempts.entry(path).or_default() += 1;
    }
    let doubtful = doubtful.into_iter().flat_map(with_outer).collect();
    let prefix = focus.map(|focus| format!("{focus}/")).unwrap_or_default();
    Marker { receipt, causes, prefix: &prefix, attempts, doubtful }
        .graph(graph, std::slice::from_ref(&prefix));
}

fn with_outer(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(at, _)| &path[..at]).chain([path])
}

/// What follows `path` and a `/` in each recorded path that starts so.
pub(crate) fn below<'a>(receipt: &'a Receipt, path: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    let prefix = format!("{path}/");
    let later = receipt.cells.range::<str, _>((Bound::Included(prefix.as_str()), Bound::Unbounded));
    later.map_while(move |(path, _)| path.strip_prefix(&prefix))
}

fn gravity(status: Status) -> u8 {
    match status {
        Status::Skipped => 0,
        Status::Committed => 1,
        Status::Suspended => 2,
        Status::Failed => 3,
    }
}

/// The nodes that run beside a node's own cells, so that no record of those counts them.
fn arms(node: &Node) -> impl Iterator<Item = &Node> {
    node.groups.iter().filter(|group| !group.is_child).flat_map(|group| &group.graph.nodes)
}

impl<'a> Marker<'a> {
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
        let numbered =
            |caller: String| self.turns(&caller).into_iter().map(move |turn| format!("{caller}/{turn}/"));
        match node.kind {
            _ if node.groups.is_empty() => Vec::new(),
            "each" | "repeat" | "agent" => callers.flat_map(numbered).collect(),
            _ => callers.map(|caller| caller + "/").collect(),
        }
    }

    /// The items or rounds that the loop at `path` began, such as `i0`.
    fn turns(&self, path: &str) -> BTreeSet<&'a str> {
        below(self.receipt, path).filter_map(|rest| rest.split('/').next()).collect()
    }

    /// A record gives no count for one round, for no items, or after a failure or a suspension.
    fn count_turns(&self, node: &Node, prefixes: &[String]) -> Option<u64> {
        let count = |(path, record): (&Text, &CellRecord)| {
            let begun = record.rounds.or(record.items).unwrap_or_else(|| self.turns(path).len() as u64);
            (begun > 0 || record.status == Status::Committed).then_some(begun)
        };
        prefixes
            .iter()
            .filter_map(|prefix| count(self.record(prefix, &node.main_cell)?))
            .reduce(u64::saturating_add)
    }

    fn record(&self, prefix: &str, id: &str) -> Option<(&'a Text, &'a CellRecord)> {
        self.receipt.cells.get_key_value(format!("{prefix}{id}").as_str())
    }

    fn outcome(&self, node: &Node, prefixes: &[String]) -> Option<Outcome> {
        let endings: Vec<Ending> = prefixes.iter().filter_map(|prefix| self.ending(node, prefix)).collect();
        let (status, failure) = endings.iter().copied().rev().max_by_key(|(status, _)| gravity(*status))?;
        let records =
            prefixes.iter().flat_map(|prefix| node.cells.iter().filter_map(|id| self.record(prefix, id)));
        let records: Vec<(&Text, &CellRecord)> = records.collect();
        let arms: Vec<&Outcome> = arms(node).filter_map(|inner| inner.outcome.as_ref()).collect();
        let total = |own: &dyn Fn(&Text, &CellRecord) -> u64, inner: fn(&Outcome) -> u64| {
            let amounts = records.iter().map(|(path, record)| own(path, record));
            amounts.chain(arms.iter().map(|arm| inner(arm))).fold(0, u64::saturating_add)
        };
        let turns = |kind| (node.kind == kind).then(|| self.count_turns(node, prefixes)).flatten();
        // Parameters share their cells, but for the last of one with a default. Shared work belongs to none of them.
        let default = node.cells.last().filter(|last| **last != node.main_cell).map(Text::as_str);
        let is_shared = |path: &Text| node.kind == "parameter" && path.rsplit('/').next() != default;
        Some(Outcome {
            status,
            runs: endings.iter().filter(|(status, _)| *status != Status::Skipped).count() as u64,
            work: total(&|path, record| if is_shared(path) { 0 } else { record.work }, |arm| arm.work),
            attempts: total(&|path, _| self.attempts.get(path.as_str()).copied().unwrap_or(0), |arm| {
                arm.attempts
            }),
            may_have_more_attempts: records.iter().any(|(path, _)| self.doubtful.contains(path.as_str()))
                || arms.iter().any(|arm| arm.may_have_more_attempts),
            rounds: turns("repeat"),
            turns: node.last_turn.as_ref().and_then(|last| {
                let made = prefixes.iter().filter_map(|prefix| self.record(prefix, last));
                Some(
                    turns("agent")?
                        + made.filter(|(_, record)| record.status != Status::Skipped).count() as u64,
                )
            }),
            items: turns("each"),
            failure: failure.map(|(_, error)| error.clone()),
            cause: failure.map(|(path, error)| self.cause(path, error)),
            paths: records.iter().map(|(path, _)| Text::clone(path)).collect(),
        })
    }

    fn cause(&self, path: &str, error: &Error) -> String {
        let origin = self.causes.origin(path).map_or(path, Text::as_str);
        // A cell may be named like an item, but an item has no record.
        let runs = with_outer(origin).filter(|outer| outer.len() > self.prefix.len() && *outer != origin);
        let items = runs.filter(|outer| !self.receipt.cells.contains_key(*outer)).filter_map(|outer| {
            let index: u32 = outer.rsplit('/').next()?.strip_prefix('i')?.parse().ok()?;
            Some(format!("item {}: ", u64::from(index) + 1))
        });
        items.chain([self.causes.sentence(path, error)]).collect()
    }

    fn ending(&self, node: &Node, prefix: &str) -> Option<Ending<'a>> {
        let recorded = |id: &Text| {
            let (path, record) = self.record(prefix, id)?;
            Some((record.status, record.failure.as_ref().map(|error| (path.as_str(), error))))
        };
        // The last cell gives the value, so a failure before it was handled.
        if let Some(ending) = node.cells.last().and_then(recorded) {
            return Some(ending);
        }
        let has_stopped = |(status, _): &Ending| matches!(status, Status::Failed | Status::Suspended);
        let latest =
            node.cells.iter().filter_map(recorded).rfind(|(status, _)| *status != Status::Skipped)?;
        // An arm comes first, since a `catch` may stop after its body failed.
        let stopped =
            arms(node).filter_map(|inner| self.ending(inner, prefix)).chain([latest]).find(has_stopped);
        // Otherwise a budget ran out between two of its cells.
        stopped.or_else(|| {
            let Failure { path, error } = self.receipt.failure.as_ref()?;
            Some((Status::Failed, Some((path.as_deref().unwrap_or_default(), error))))
        })
    }
}
