//! Whether a rewrite keeps each approval, and keeps each write behind what guards it.
//!
//! To count them would miss `if approved || true`, or a threshold that no amount reaches. So each gets a mark: a digest
//! of the cells that lead to it. What a model is asked is no part of a mark, and nor is how a value is made that the
//! person is shown.

use std::collections::{BTreeMap, BTreeSet};

use algal::contract::admit::Graph;
use algal::contract::manifest::{CellKind, ChildMode, Edge, Role};
use algal::contract::names::unnumbered;
use algal::{Digest, Map, Text, Value, value};

use crate::cells::{is_approval, is_write};

/// The compiler's names for a port that only keeps cells in order, and for the cells of three constructs.
const ORDERING: &str = "source-after";
const ASSERTION: &str = "-assert";
const INSTRUCTION: &str = "-instruction";
const CONTEXT: &str = "-context";

/// How often each approval and each write can happen, by its question or tool and its mark.
#[derive(Default)]
pub(super) struct Safeguards {
    approvals: BTreeMap<(Text, Digest), u64>,
    writes: BTreeMap<(Text, Digest), u64>,
}

/// What leads to a cell.
#[derive(Clone, Default)]
struct Lead {
    /// All the logic that makes it run and gives it values.
    logic: Value,
    /// Only the conditions under which it runs, with their operands by name. It marks a write that nobody approves.
    conditions: Value,
    follows_approval: bool,
}

/// One manifest, as far as it has been traced.
struct Trace<'a> {
    graph: &'a Graph,
    definitions: Vec<Value>,
    shown: BTreeSet<usize>,
    leads: Vec<Lead>,
    /// For each cell, those up to it that can stop the run.
    checks: Vec<BTreeSet<usize>>,
}

impl Safeguards {
    pub(super) fn of(graph: &Graph) -> Safeguards {
        let mut safeguards = Safeguards::default();
        safeguards.trace(graph, &Lead::default(), 1);
        safeguards
    }

    /// A sentence for each thing that the original has, and this lacks.
    pub(super) fn lost_since(&self, original: &Safeguards) -> Vec<String> {
        let lost =
            original.approvals.iter().filter(|(approval, times)| self.approvals.get(approval) < Some(times));
        let lost = lost.map(|((question, _), _)| {
            format!("it has lost the approval \"{question}\", or changed when that is asked or what it shows")
        });
        let gained = self.writes.iter().filter(|(write, times)| original.writes.get(write) < Some(times));
        let gained = gained.map(|((tool, _), _)| {
            format!(
                "it may have lost an approval or a condition of the write `{tool}`: what guards a write, how often it is made, and the logic behind an approved one must stay as they are"
            )
        });
        lost.chain(gained).collect()
    }

    /// Gives what leads to the graph's results. `caller` leads to the cell that runs it, up to `times` in all.
    fn trace(&mut self, graph: &Graph, caller: &Lead, times: u64) -> Lead {
        let mut trace = Trace::new(graph);
        for &at in graph.order() {
            let (cell, node) = (&graph.manifest().cells()[at], &graph.nodes()[at]);
            let mut lead = trace.lead_to(at);
            let mut whole = trace.with_checks(at, &lead);
            whole.follows_approval |= caller.follows_approval;
            whole.logic = value!([whole.logic, &caller.logic]).digest().into();
            whole.conditions = value!([whole.conditions, &caller.conditions]).digest().into();

            if let CellKind::Agent(agent) = &cell.kind
                && agent.role == Role::Gate
            {
                *self.approvals.entry((agent.prompt.clone(), whole.logic.digest())).or_default() += times;
            }
            let mark = if whole.follows_approval { &whole.logic } else { &whole.conditions }.digest();
            for (tool, _) in node.callees.iter().filter(|(_, callee)| is_write(callee)) {
                *self.writes.entry((tool.clone(), mark)).or_default() += times;
            }
            let mut is_check = cell.id.ends_with(ASSERTION);
            if let (CellKind::Child(embedded), Some(child)) = (&cell.kind, &node.child) {
                let most = ["maxItems", "maxRounds"]
                    .into_iter()
                    .find_map(|key| trace.definitions[at].get(key)?.as_u64());
                let asks = child.graph.any_cell(&|cell, _| is_approval(&cell.kind));
                // An approval in one round may guard a write in the next.
                whole.follows_approval |= asks && matches!(embedded.mode, ChildMode::Repeat(_));
                let inner = self.trace(&child.graph, &whole, times.saturating_mul(most.unwrap_or(1)));
                lead.logic = value!([lead.logic, inner.logic]).digest().into();
                lead.follows_approval |= asks;
                is_check |= asks;
            }
            trace.checks[at].extend(is_check.then_some(at));
            trace.leads[at] = lead;
        }
        let outputs = graph.manifest().interface().into_iter().flat_map(|interface| &interface.outputs);
        let results = outputs.filter_map(|(_, output)| graph.manifest().position(&output.cell));
        Lead {
            logic: results.map(|at| trace.with_checks(at, &trace.leads[at]).logic).collect(),
            ..Lead::default()
        }
    }
}

impl<'a> Trace<'a> {
    fn new(graph: &'a Graph) -> Trace<'a> {
        let (document, cells) = (graph.manifest().to_value(), graph.manifest().cells());
        let written = document.get("cells").and_then(Value::as_list).into_iter().flatten();
        let definitions = written.filter_map(Value::as_map).map(definition).collect();
        let (leads, checks) = (vec![Lead::default(); cells.len()], vec![BTreeSet::new(); cells.len()]);
        let mut trace = Trace { graph, definitions, shown: BTreeSet::new(), leads, checks };
        let sources = |at: usize| trace.edges(at).map(|(_, from)| from).collect::<Vec<_>>();
        let is_always_asked = |at: &usize| {
            is_approval(&cells[*at].kind) && trace.edges(*at).all(|(edge, _)| edge.guard.is_none())
        };
        let contexts = (0..cells.len()).filter(is_always_asked).flat_map(sources);
        let shown = contexts
            .flat_map(|at| if cells[at].id.ends_with(CONTEXT) { sources(at) } else { vec![at] })
            .collect();
        trace.shown = shown;
        trace
    }

    /// Those that bring a cell a value or a condition, each with its producer.
    fn edges(&self, at: usize) -> impl Iterator<Item = (&'a Edge, usize)> + use<'a> {
        let graph = self.graph;
        let all = graph.nodes()[at]
            .incoming
            .iter()
            .map(|it| (&graph.manifest().edges()[*it], graph.wires()[*it].from.cell));
        all.filter(|(edge, _)| edge.to.port != ORDERING)
    }

    fn lead_to(&mut self, at: usize) -> Lead {
        let (graph, cell) = (self.graph, &self.graph.manifest().cells()[at]);
        let before =
            graph.nodes()[at].incoming.iter().flat_map(|edge| &self.checks[graph.wires()[*edge].from.cell]);
        self.checks[at] = before.copied().collect();
        let is_known_by_name = cell.id.ends_with(INSTRUCTION)
            || (matches!(cell.kind, CellKind::Input { .. } | CellKind::Agent(_) | CellKind::Decide(_))
                && !is_approval(&cell.kind));
        let source = |from: usize| match &self.leads[from] {
            lead if self.shown.contains(&from) && !lead.follows_approval => self.name(from),
            lead => lead.logic.clone(),
        };
        let guards = self.edges(at).filter(|(edge, _)| edge.guard.is_some() || edge.on_fail);
        Lead {
            logic: if is_known_by_name { self.name(at) } else { self.spelled(at, source) },
            conditions: guards
                .map(|(edge, from)| wire(edge, self.spelled(from, |it| self.name(it))))
                .collect(),
            follows_approval: is_approval(&cell.kind)
                || self.edges(at).any(|(_, from)| self.leads[from].follows_approval),
        }
    }

    /// The lead of a cell, with the checks that come before it.
    fn with_checks(&self, at: usize, lead: &Lead) -> Lead {
        let checks = || self.checks[at].iter().copied();
        let logic: Value = checks().map(|it| &self.leads[it].logic).collect();
        let conditions: Value = checks().map(|it| self.spelled(it, |from| self.name(from))).collect();
        Lead {
            logic: value!([&lead.logic, logic]),
            conditions: value!([&lead.conditions, conditions]),
            follows_approval: lead.follows_approval || checks().any(|it| self.leads[it].follows_approval),
        }
    }

    /// A digest of a cell and its edges, with `source` for each producer.
    fn spelled(&self, at: usize, source: impl Fn(usize) -> Value) -> Value {
        let edges: Value = self.edges(at).map(|(edge, from)| wire(edge, source(from))).collect();
        value!([&self.definitions[at], edges]).digest().into()
    }

    fn name(&self, at: usize) -> Value {
        unnumbered(&self.graph.manifest().cells()[at].id).into()
    }
}

/// A cell without what a harmless edit changes: its number, its child's digest, and its place in the order.
fn definition(cell: &Map) -> Value {
    let inputs = cell.get("inputs").and_then(Value::as_map).map(|ports| ports.without(ORDERING));
    cell.without("id").without("manifest").with("inputs", inputs.unwrap_or_default()).into()
}

fn wire(edge: &Edge, source: Value) -> Value {
    let guard = edge.guard.as_ref().map_or(Value::Null, |guard| guard.to_value());
    value!([source, &edge.from.port, &edge.to.port, guard, edge.on_fail])
}
