//! Finds the requests that are ready, by running the program on the answers known so far.
//!
//! A cell that needs an answer that has not come is unknown, and so is all that depends on it. The scout goes on
//! past those, and counts the most model calls that they could still make.

use std::collections::{BTreeMap, BTreeSet};

use algal_contract::admit::{Callee, Graph, Node};
use algal_contract::manifest::{Cell, CellKind, Role};
use algal_contract::receipt::Effect;
use algal_contract::{Digest, Text};

use super::{Lookahead, Pace, Turn};
use crate::envelope::{most_calls, most_own_calls};
use crate::schedule::{Frame, Run, Settled, Step, Stop};
use crate::{Overlay, Request};

pub(crate) struct Scout<'a> {
    ahead: &'a Lookahead,
    /// How many effects it has met at each path.
    met: BTreeMap<Text, usize>,
    /// The requests already sent that lie on its way.
    claimed: BTreeSet<usize>,
    /// The requests that it has met with no answer.
    awaited: BTreeSet<Digest>,
    /// What the cache will hold by the time that the run gets this far.
    pub(crate) cached: BTreeMap<Digest, Effect>,
    ready: Vec<Turn>,
    /// It has passed something that no request may overtake.
    is_blocked: bool,
    /// The most calls that the unknown cells could make.
    unknown_calls: u64,
}

impl Scout<'_> {
    /// The next effect at `path`, if the real run has come that far.
    pub(crate) fn recorded(&mut self, path: &Text) -> Option<Effect> {
        let met = self.met.entry(path.clone()).or_default();
        *met += 1;
        self.ahead.recorded.get(path)?.get(*met - 1).cloned()
    }

    /// The answer, if it has come. With `any_equal`, equal requests share one.
    pub(crate) fn foresee(&mut self, request: &Request, any_equal: bool) -> Step<Effect> {
        let turn = Turn { request: request.clone(), number: self.met[&request.path] - 1 };
        let sent = self.ahead.sent_for(&turn, any_equal).find(|id| !self.claimed.contains(id));
        self.claimed.extend(sent);
        if let Some(effect) = sent.and_then(|id| self.ahead.sent[&id].effect.clone()) {
            return Ok(effect);
        }
        let is_repeat = !self.awaited.insert(request.digest) && any_equal;
        if sent.is_none() && !is_repeat && !self.is_blocked {
            self.ready.push(turn);
        }
        Err(Stop::Unknown)
    }

    pub(crate) fn block(&mut self) -> Stop {
        self.is_blocked = true;
        Stop::Unknown
    }
}

/// Whether a cell can call a host tool or ask for an approval, itself or in a child.
fn keeps_its_turn((cell, node): (&Cell, &Node)) -> bool {
    matches!(&cell.kind, CellKind::Agent(agent) if agent.role == Role::Gate)
        || node.callees.iter().any(|(_, callee)| matches!(callee, Callee::Tool(_)))
        || node.child.as_ref().is_some_and(|child| child.graph.cells().any(keeps_its_turn))
}

impl Run<'_> {
    /// The requests that may be sent now, in the order in which the run will come to them.
    pub(super) fn scout(&self, ahead: &Lookahead) -> Vec<Turn> {
        let scout = Scout {
            ahead,
            met: BTreeMap::new(),
            claimed: BTreeSet::new(),
            awaited: BTreeSet::new(),
            cached: BTreeMap::new(),
            ready: Vec::new(),
            is_blocked: false,
            unknown_calls: 0,
        };
        let mut store = Overlay::new(&*self.store);
        let pace = Pace::Scouting(Box::new(scout));
        let mut run =
            Run::new(self.runtime, ahead.graph.manifest(), &mut store, self.replay.scouting(), pace);
        // It must count every call, and not stop at the budget.
        run.budgets.max_agent_calls = u64::MAX;
        run.reused = self.reused.clone();
        _ = run.frame(&mut Frame::root(&ahead.graph, &ahead.args));
        let (calls, Pace::Scouting(scout)) = (run.ledger.work.agent_calls, run.pace) else {
            return Vec::new();
        };
        let wasted = (ahead.sent.len() - scout.claimed.len()) as u64;
        let worst = (calls + wasted).saturating_add(scout.unknown_calls);
        if worst <= self.budgets.max_agent_calls { scout.ready } else { Vec::new() }
    }

    /// A scout's pass through one manifest.
    pub(crate) fn scout_frame(&mut self, frame: &mut Frame) -> Step<()> {
        let graph = frame.graph;
        let mut unstarted = BTreeSet::new();
        let mut is_known = true;
        for &index in graph.order() {
            let (cell, node) = (&graph.manifest().cells()[index], &graph.nodes()[index]);
            let calls_before = self.ledger.work.agent_calls;
            let ending = match self.without_inputs(frame, index) {
                Some(Settled::Unknown) => {
                    unstarted.insert(index);
                    self.count_unknown(0, keeps_its_turn((cell, node)));
                    Ok(Settled::Unknown)
                }
                Some(skipped) => Ok(skipped),
                None => self.cell(frame, index, &frame.path(&cell.id)),
            };
            frame.settled[index] = match ending {
                Ok(settled) => settled,
                // A child has counted for itself.
                Err(Stop::Unknown) if node.child.is_some() => Settled::Unknown,
                Err(Stop::Unknown) => {
                    let made = self.ledger.work.agent_calls - calls_before;
                    let left = most_own_calls(cell, node, &self.budgets).saturating_sub(made);
                    self.count_unknown(left, keeps_its_turn((cell, node)));
                    Settled::Unknown
                }
                Err(stop) if is_known => return Err(stop),
                // The run ends here at the latest, but an unknown cell may end it sooner and otherwise.
                Err(_) => {
                    self.count_unknown(0, true);
                    Settled::Unknown
                }
            };
            is_known &= !matches!(frame.settled[index], Settled::Unknown);
        }
        self.count_unknown(most_calls(graph, &|cell| unstarted.contains(&cell), &self.budgets), false);
        if is_known { Ok(()) } else { Err(Stop::Unknown) }
    }

    /// What becomes of a cell that needs something unknown: it is unknown too, unless it is sure to be skipped.
    fn without_inputs(&mut self, frame: &Frame, index: usize) -> Option<Settled> {
        let (graph, node) = (frame.graph, &frame.graph.nodes()[index]);
        let is_unknown = |cell: usize| matches!(frame.settled[cell], Settled::Unknown);
        let viewed = graph.manifest().cells()[index].kind.view().into_iter().flat_map(|view| &view.cells);
        let viewed = viewed.filter_map(|shown| graph.manifest().position(&shown.cell));
        if !node.incoming.iter().map(|edge| graph.wires()[*edge].from.cell).chain(viewed).any(is_unknown) {
            return None;
        }
        let mut may_arrive: Vec<bool> = node.inputs.iter().map(|(_, port)| port.optional).collect();
        for &edge in &node.incoming {
            let wire = graph.wires()[edge];
            may_arrive[wire.to.port] |=
                is_unknown(wire.from.cell) || !matches!(self.delivery(frame, edge), Ok(None));
        }
        Some(if may_arrive.contains(&false) { Settled::Skipped } else { Settled::Unknown })
    }

    /// Counts the runs of a child that a scout cannot follow.
    pub(crate) fn count_unknown_runs(&mut self, graph: &Graph, runs: usize) {
        let calls = most_calls(graph, &|_| true, &self.budgets).saturating_mul(runs as u64);
        self.count_unknown(calls, runs > 0 && graph.cells().any(keeps_its_turn));
    }

    pub(crate) fn count_unknown(&mut self, calls: u64, blocks: bool) {
        if let Pace::Scouting(scout) = &mut self.pace {
            scout.unknown_calls = scout.unknown_calls.saturating_add(calls);
            scout.is_blocked |= blocks;
        }
    }
}
