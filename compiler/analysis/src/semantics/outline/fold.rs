//! Folds the cells that the compiler adds into the step that they serve.

use algal_compiler::lower::{ArmId, Body, Cell, Plan, PortUse, Role, Target};
use algal_contract::Text;

use super::caption::{Captioner, defaulted_port};
use super::{Construct, Flow, Link, Part, Step};

/// A step before it has a block to stand in.
struct Seed {
    cell: usize,
    /// For a parameter, which port of the input cell it is.
    port: Option<Text>,
}

struct Folder<'a> {
    captioner: &'a Captioner<'a>,
    plan: &'a Plan,
    seeds: Vec<Seed>,
    /// For each cell, the cell that stands for its step.
    mains: Vec<usize>,
}

pub(super) fn flow(captioner: &Captioner, plan: &Plan) -> Flow {
    flow_of(captioner, plan, |_| true)
}

/// The steps whose main cells are `wanted`.
fn flow_of(captioner: &Captioner, plan: &Plan, wanted: fn(&Cell) -> bool) -> Flow {
    let mains: Vec<usize> = (0..plan.cells.len()).map(|cell| main_cell(plan, cell)).collect();
    let mut seeds = Vec::new();
    for (index, cell) in
        plan.cells.iter().enumerate().filter(|(index, cell)| mains[*index] == *index && wanted(cell))
    {
        match &cell.body {
            Body::Input(ports) => {
                let named = ports.iter().filter(|(port, _)| captioner.parameter(cell, port).is_some());
                seeds.extend(named.map(|(port, _)| Seed { cell: index, port: Some(port.clone()) }));
            }
            Body::Expr { .. }
            | Body::Model { .. }
            | Body::Child { .. }
            | Body::Tool { .. }
            | Body::Constant(_)
            | Body::Query => seeds.push(Seed { cell: index, port: None }),
        }
    }
    Folder { captioner, plan, seeds, mains }.block(None)
}

fn main_cell(plan: &Plan, index: usize) -> usize {
    let cell = &plan.cells[index];
    let served = match cell.mark.role {
        Role::EffectInput | Role::CallArgument | Role::CallTrigger | Role::RepeatStart | Role::QueryRules => {
            plan.cells.iter().position(|later| later.wires.iter().any(|wire| wire.from.cell == index))
        }
        Role::DecisionCheck
        | Role::ApprovalCheck
        | Role::EachResults
        | Role::ResultCheck
        | Role::RepeatResult
        | Role::QueryRows
        | Role::TryFailure => cell.wires.first().map(|wire| wire.from.cell),
        Role::BranchMerge => {
            let mut selectors = plan.branches.iter().map(|branch| branch.selector);
            selectors.find(|selector| plan.cells[*selector].mark.place.expr() == cell.mark.place.expr())
        }
        Role::Default => plan.cells.iter().position(|other| other.mark.role == Role::Input),
        Role::ToolResult => plan.cells.iter().position(|other| other.mark.role == Role::Tool),
        Role::Generate | Role::TurnChoice | Role::TurnCheck | Role::TurnRecord | Role::AnswerCheck => {
            beside(plan, cell, Role::Turns)
                .or_else(|| beside(plan, cell, Role::Generate))
                .filter(|main| *main != index)
        }
        // The next cell is the approval or the call.
        Role::ToolArguments => Some(index + 1),
        Role::Input
        | Role::Expression
        | Role::Decide
        | Role::BranchSelector
        | Role::Call
        | Role::Each
        | Role::Approve
        | Role::Try
        | Role::Repeat
        | Role::RepeatUntil
        | Role::ToolCall
        | Role::Tool
        | Role::Assert
        | Role::Turns
        | Role::Query => None,
    };
    served.map_or(index, |served| main_cell(plan, served))
}

/// The cell that has `role` in the same expression.
fn beside(plan: &Plan, cell: &Cell, role: Role) -> Option<usize> {
    plan.cells
        .iter()
        .position(|other| other.mark.role == role && other.mark.place.expr() == cell.mark.place.expr())
}

/// Whether the branch that this cell chooses for is the compiler's own.
fn is_unwritten(selector: &Cell) -> bool {
    matches!(selector.mark.role, Role::Turns | Role::TurnChoice)
}

fn inner_cell(cell: &Cell) -> Option<Text> {
    let (Role::Call | Role::ToolCall, Body::Child { target: Target::Generated(plan), .. }) =
        (cell.mark.role, &cell.body)
    else {
        return None;
    };
    plan.cells
        .iter()
        .find(|inner| matches!(inner.mark.role, Role::Call | Role::Tool))
        .map(|inner| inner.id.clone())
}

impl Folder<'_> {
    fn block(&self, arm: Option<ArmId>) -> Flow {
        let here: Vec<&Seed> = self.seeds.iter().filter(|seed| self.arm(seed.cell) == arm).collect();
        let find = |cell: usize, port: &Text| {
            let outer = self.holder(cell, arm)?;
            let port = defaulted_port(&self.plan.cells[cell]).unwrap_or(port);
            here.iter()
                .position(|seed| seed.cell == outer && seed.port.as_ref().is_none_or(|own| own == port))
        };
        let mut links: Vec<Link> = Vec::new();
        // What a turn notes for the next would be a link back to its model.
        for (index, cell) in self
            .plan
            .cells
            .iter()
            .enumerate()
            .filter(|(_, it)| !matches!(it.mark.role, Role::Default | Role::TurnRecord))
        {
            for wire in &cell.wires {
                let ends = find(wire.from.cell, &wire.from.port).zip(find(index, &wire.port));
                let Some((from, to)) = ends.filter(|(from, to)| from != to) else { continue };
                let carries_value = PortUse::of(&wire.port) != PortUse::Turn;
                match links.iter_mut().find(|link| (link.from, link.to) == (from, to)) {
                    Some(known) => known.carries_value |= carries_value,
                    None => links.push(Link { from, to, carries_value }),
                }
            }
        }
        Flow { steps: here.into_iter().map(|seed| self.step(seed)).collect(), links }
    }

    /// The main cell of the step that stands directly in `arm` and holds this cell.
    fn holder(&self, cell: usize, arm: Option<ArmId>) -> Option<usize> {
        let outwards = |cell: &usize| Some(self.plan.branches[self.arm(*cell)?.branch].selector);
        std::iter::successors(Some(self.mains[cell]), outwards).find(|cell| self.arm(*cell) == arm)
    }

    /// The innermost written arm that a cell lies in.
    fn arm(&self, cell: usize) -> Option<ArmId> {
        let arm = self.plan.cells[cell].arm?;
        let branch = &self.plan.branches[arm.branch];
        if is_unwritten(&self.plan.cells[branch.selector]) { branch.within } else { Some(arm) }
    }

    fn step(&self, seed: &Seed) -> Step {
        let cell = &self.plan.cells[seed.cell];
        if let Some(port) = &seed.port
            && let Some(mut parameter) = self.captioner.parameter(cell, port)
        {
            parameter.cells.extend(self.default_cells(port));
            return parameter;
        }
        let own = self.plan.cells.iter().zip(&self.mains).filter(|(_, main)| **main == seed.cell);
        let step = self.captioner.step(cell);
        let is_one_turn =
            cell.mark.role == Role::Generate && beside(self.plan, cell, Role::TurnCheck).is_some();
        let last_turn = beside(self.plan, cell, Role::Generate)
            .filter(|_| cell.mark.role == Role::Turns && step.construct == Construct::Agent);
        Step {
            calls: if is_one_turn { 1 } else { step.calls },
            last_turn: last_turn.map(|last| self.plan.cells[last].id.clone()),
            cells: own.map(|(cell, _)| cell.id.clone()).collect(),
            inner_cell: inner_cell(cell),
            parts: self.body(cell).into_iter().chain(self.arms(seed.cell)).collect(),
            ..step
        }
    }

    /// The cell that supplies a parameter's default, after the constant that all such cells share.
    fn default_cells(&self, port: &Text) -> Vec<Text> {
        let Some(own) = self.plan.cells.iter().find(|cell| defaulted_port(cell) == Some(port)) else {
            return Vec::new();
        };
        let read = own.wires.iter().map(|wire| &self.plan.cells[wire.from.cell]);
        read.filter(|cell| cell.mark.role == Role::Default).chain([own]).map(|cell| cell.id.clone()).collect()
    }

    #[expect(clippy::wildcard_enum_match_arm, reason = "no other child holds what the author wrote")]
    fn body(&self, cell: &Cell) -> Option<Part> {
        let Body::Child { target: Target::Generated(plan), .. } = &cell.body else { return None };
        let label = match cell.mark.role {
            Role::Try => "try",
            Role::Each => "for each item",
            Role::Repeat => "in each round",
            Role::Turns => {
                let flow = flow_of(self.captioner, plan, |cell| cell.mark.offer.is_some());
                let label = "the model may call".into();
                return (!flow.steps.is_empty()).then_some(Part { label, is_child: true, flow });
            }
            _ => return None,
        };
        Some(Part { label: label.into(), is_child: true, flow: flow(self.captioner, plan) })
    }

    fn arms(&self, selector: usize) -> Vec<Part> {
        let mut branches =
            self.plan.branches.iter().enumerate().filter(|_| !is_unwritten(&self.plan.cells[selector]));
        let Some((number, branch)) = branches.find(|(_, branch)| branch.selector == selector) else {
            return Vec::new();
        };
        // The first arm of a `try` is empty: its body is a child.
        let arms = branch.labels.iter().enumerate().skip(usize::from(branch.catches));
        arms.map(|(index, label)| Part {
            label: self.captioner.arm(&self.plan.cells[selector], index).unwrap_or(label).into(),
            is_child: false,
            flow: self.block(Some(ArmId { branch: number, index })),
        })
        .collect()
    }
}
