//! Gives the values that a cell reads the names that the author has for them.

use algal_compiler::lower::{Body, Cell, Plan, PortUse, Producer, Role, Target, Times, Wire};
use algal_contract::Text;
use algal_contract::dialogue::{ANSWER, TOOLS};

use super::caption::Captioner;

pub(super) struct Namer<'a> {
    pub(super) captioner: &'a Captioner<'a>,
    /// The file's own plan, which holds those generated for it.
    pub(super) root: &'a Plan,
}

impl Namer<'_> {
    /// Each port that brings the cell a value, with its name. One that only holds the cell back is left out.
    pub(super) fn operands(&self, plan: &Plan, cell: &Cell) -> Vec<(Text, Text)> {
        cell.wires
            .iter()
            .filter_map(|wire| Some((wire.port.clone(), self.operand(plan, cell, wire)?)))
            .collect()
    }

    fn operand(&self, plan: &Plan, cell: &Cell, Wire { from, port, .. }: &Wire) -> Option<Text> {
        let bound =
            || self.captioner.parameter(cell, port).and_then(|given| given.name).unwrap_or(port.clone());
        Some(match (&cell.body, PortUse::of(port)) {
            // The constant only keeps the cell from being skipped.
            (_, PortUse::Named) if cell.mark.role == Role::Default => return None,
            // What the compiler adds for the model is nothing that the author gave.
            (_, PortUse::Named) if cell.mark.role == Role::Turns => {
                return (!["state", TOOLS, ANSWER].contains(&port.as_str())).then(|| port.clone());
            }
            (Body::Child { times: Times::Each { over, .. }, .. }, _) if over == port => {
                format!("{} in", bound()).into()
            }
            (Body::Child { times: Times::Repeat { .. }, .. }, PortUse::Named) => {
                format!("{} from", bound()).into()
            }
            // The author named these ports, however much they look like the compiler's.
            (Body::Tool { .. } | Body::Child { target: Target::File(_), .. }, _) | (_, PortUse::Named) => {
                port.clone()
            }
            (_, PortUse::Arm | PortUse::Turn) => return None,
            (_, PortUse::Numbered) => match cell.mark.role {
                Role::ToolResult => from.port.clone(),
                Role::ResultCheck | Role::QueryRows => "value".into(),
                // In the condition, the state's name stands for what the round gave.
                Role::RepeatUntil if from.cell > 0 => {
                    self.captioner.parameter(&plan.cells[0], &"state".into())?.name?
                }
                Role::Input
                | Role::Expression
                | Role::EffectInput
                | Role::Generate
                | Role::Decide
                | Role::DecisionCheck
                | Role::BranchSelector
                | Role::BranchMerge
                | Role::CallArgument
                | Role::CallTrigger
                | Role::Call
                | Role::Each
                | Role::EachResults
                | Role::Approve
                | Role::ApprovalCheck
                | Role::Try
                | Role::TryFailure
                | Role::RepeatStart
                | Role::Repeat
                | Role::RepeatUntil
                | Role::RepeatResult
                | Role::ToolCall
                | Role::Assert
                | Role::Default
                | Role::Tool
                | Role::Turns
                | Role::TurnChoice
                | Role::ToolArguments
                | Role::TurnCheck
                | Role::TurnRecord
                | Role::QueryRules
                | Role::Query
                | Role::AnswerCheck => self.binding(plan, from)?,
            },
        })
    }

    /// The name whose value comes from here.
    fn binding(&self, plan: &Plan, from: &Producer) -> Option<Text> {
        let cell = &plan.cells[from.cell];
        match cell.mark.role {
            Role::Input => match self.captioner.parameter(cell, &from.port) {
                Some(parameter) => parameter.name,
                None => self.outer_binding(plan, &from.port),
            },
            Role::TryFailure => self.captioner.caught(cell),
            Role::Default => Some(cell.mark.title.clone()),
            Role::Expression
            | Role::Turns
            | Role::TurnChoice
            | Role::ToolArguments
            | Role::TurnCheck
            | Role::TurnRecord
            | Role::AnswerCheck
            | Role::EffectInput
            | Role::Generate
            | Role::Decide
            | Role::DecisionCheck
            | Role::BranchSelector
            | Role::BranchMerge
            | Role::CallArgument
            | Role::CallTrigger
            | Role::Call
            | Role::Each
            | Role::EachResults
            | Role::ResultCheck
            | Role::Approve
            | Role::ApprovalCheck
            | Role::Try
            | Role::RepeatStart
            | Role::Repeat
            | Role::RepeatUntil
            | Role::RepeatResult
            | Role::ToolCall
            | Role::Tool
            | Role::Assert
            | Role::QueryRules
            | Role::Query
            | Role::QueryRows
            | Role::ToolResult => Some(cell.mark.owner.clone()),
        }
    }

    /// The name that the cell which runs a generated `child` passes in on `port`.
    fn outer_binding(&self, child: &Plan, port: &Text) -> Option<Text> {
        let runs_it = |cell: &&Cell| matches!(&cell.body, Body::Child { target: Target::Generated(plan), .. } if std::ptr::eq(&**plan, child));
        self.root.with_generated().into_iter().find_map(|plan| {
            let wire = plan.cells.iter().find(runs_it)?.wires.iter().find(|wire| wire.port == *port)?;
            self.binding(plan, &wire.from)
        })
    }
}
