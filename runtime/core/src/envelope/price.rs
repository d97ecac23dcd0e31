//! The most that one activation or one edge is charged.

use algal_contract::admit::{Callee, Node};
use algal_contract::expr::Language;
use algal_contract::manifest::{
    AgentCell, Budgets, Cell, CellKind, Dispatch, Edge, Expression, Guard, RecallCell, SlotMode, limits,
};
use algal_contract::receipt::Work;
use algal_contract::tariff;

use super::SATURATED;

/// One activation, without the runs of an embedded manifest. `budgets` and `has_room` are the root's.
pub(super) fn cell(cell: &Cell, node: &Node, budgets: &Budgets, has_room: bool) -> Work {
    let own = match &cell.kind {
        CellKind::Input { .. } | CellKind::Const { .. } | CellKind::Child(_) => units(0),
        CellKind::Slot(slot) if slot.mode == SlotMode::Read => units(0),
        CellKind::Store | CellKind::Load | CellKind::Slot(_) => units(tariff::bytes(limits::VALUE_BYTES)),
        CellKind::Fn { .. } | CellKind::Tool { .. } => units(costliest_callee(node)),
        CellKind::Expr(cell) if cell.expr.language() == Language::Shared => {
            units(second_evaluation(has_room))
        }
        CellKind::Expr(_) => units(0),
        CellKind::Agent(cell) => agent(cell, node, budgets),
        CellKind::Decide(cell) => {
            plus(units(0), attempt(&cell.dispatch, budgets), cell.dispatch.attempts() as u64)
        }
        CellKind::Recall(cell) => recall(cell, budgets),
        CellKind::Spawn => Work { steps: SATURATED, agent_calls: SATURATED, units: SATURATED },
    };
    plus(Work { steps: 1, agent_calls: 0, units: tariff::CELL + fuel(cell.kind.expression()) }, own, 1)
}

pub(super) fn edge(edge: &Edge) -> Work {
    units(fuel(edge.guard.as_ref().and_then(Guard::expression)))
}

fn fuel(expression: Option<&Expression>) -> u64 {
    expression.map_or(0, |expression| expression.language().runtime_fuel())
}

/// What an `expr` cell in the shared language may use after it has run out of room.
fn second_evaluation(has_room: bool) -> u64 {
    if has_room { Language::Extended.runtime_fuel() } else { 0 }
}

/// The units of the costliest cell that a spawned manifest could hold, and of the cells that enclose it.
pub(super) fn costliest_unknown_cell(budgets: &Budgets, has_room: bool) -> u64 {
    tariff::CELL * (budgets.max_depth as u64 + 1)
        + Language::Extended.runtime_fuel().max(Language::Shared.runtime_fuel() + second_evaluation(has_room))
        + budgets.max_agent_calls * tariff::MOST_ATTEMPT
        + *limits::MAX_TURNS.end() as u64 * tariff::MOST_TOOL_CALL
}

/// `base + part × times`.
pub(super) fn plus(base: Work, part: Work, times: u64) -> Work {
    let add = |base: u64, part: u64| base.saturating_add(part.saturating_mul(times)).min(SATURATED);
    Work {
        steps: add(base.steps, part.steps),
        agent_calls: add(base.agent_calls, part.agent_calls),
        units: add(base.units, part.units),
    }
}

fn units(units: u64) -> Work {
    Work { units, ..Work::default() }
}

fn attempt(dispatch: &Dispatch, budgets: &Budgets) -> Work {
    let context = dispatch.limits().max_context_bytes.unwrap_or(budgets.max_context_bytes);
    let output = dispatch.limits().max_output_bytes.unwrap_or(budgets.max_output_bytes);
    Work { steps: 0, agent_calls: 1, units: tariff::attempt(context + output) }
}

fn agent(agent: &AgentCell, node: &Node, budgets: &Budgets) -> Work {
    // Only a tool call leads to another turn. One made on the last turn is still charged.
    let turns = if agent.tools.is_empty() { 1 } else { agent.max_turns() };
    // A turn opens with a triage request only once the log is longer than its pinned part.
    let triage = agent.compact.as_ref().filter(|compact| !compact.elide);
    let triages = triage.map_or(0, |compact| turns.saturating_sub(1 + compact.keep_recent.unwrap_or(0)));
    let besides = turns as u64 * costliest_callee(node);
    let attempts = turns * agent.dispatch.attempts() + triages;
    plus(units(besides), attempt(&agent.dispatch, budgets), attempts as u64)
}

fn recall(recall: &RecallCell, budgets: &Budgets) -> Work {
    let reranks = recall.rerank.is_some() && recall.k.unwrap_or(RecallCell::DEFAULT_K) >= 2;
    let attempts = recall.dispatch.attempts() * if reranks { 2 } else { 1 };
    plus(units(0), attempt(&recall.dispatch, budgets), attempts as u64)
}

fn costliest_callee(node: &Node) -> u64 {
    let prices = node.callees.iter().map(|(_, callee)| match callee {
        Callee::Function(function) => function.most_cost(),
        Callee::Tool(tool) => tariff::tool_call(tool.cost, tool.max_output_bytes),
        // It has no signature here, so assume the costliest that a signature can state.
        Callee::Context => tariff::MOST_TOOL_CALL,
    });
    prices.max().unwrap_or(0)
}
