//! Gives the values that a cell reads and gives the names that the author has for them.

use algal_compiler::hir::kebab;
use algal_compiler::interface;
use algal_compiler::lower::{Body, Cell, Plan, PortUse, Producer, Role, Target, Times, Wire};
use algal_compiler::types::{Declared, Interface};
use algal_contract::Text;
use algal_contract::dialogue::{ANSWER, TOOLS};

use super::caption::Captioner;
use super::{PortName, PortNames, Step};

pub(super) struct Namer<'a> {
    pub(super) captioner: &'a Captioner<'a>,
    /// The file's own plan, which holds those generated for it.
    pub(super) root: &'a Plan,
}

fn untyped(port: Text, name: Text) -> PortName {
    PortName { port, name, ty: None }
}

impl Namer<'_> {
    pub(super) fn ports(&self, plan: &Plan, cell: &Cell) -> PortNames {
        let input = |wire: &Wire| Some(untyped(wire.port.clone(), self.operand(plan, cell, wire)?));
        PortNames { inputs: cell.wires.iter().filter_map(input).collect(), outputs: self.outputs(plan, cell) }
    }

    fn outputs(&self, plan: &Plan, cell: &Cell) -> Vec<PortName> {
        match &cell.body {
            Body::Input(ports) => ports.iter().filter_map(|(port, _)| self.given(plan, cell, port)).collect(),
            Body::Tool { .. } => {
                let Some(Declared::Record(result)) = self.callee(cell).map(|it| &it.result) else {
                    return Vec::new();
                };
                result.fields.iter().map(|it| untyped(kebab(&it.name.text), it.name.text.clone())).collect()
            }
            Body::Expr { .. } | Body::Model { .. } => vec![untyped("out".into(), "value".into())],
            Body::Child { .. } | Body::Constant(_) | Body::Query => Vec::new(),
        }
    }

    /// A parameter, or a name from outside a generated child, on a port of its input cell.
    fn given(&self, plan: &Plan, input: &Cell, port: &Text) -> Option<PortName> {
        if let Some(Step { name, head, .. }) = self.captioner.parameter(input, port) {
            return Some(PortName { port: port.clone(), name: name?, ty: Some(head) });
        }
        let name = match PortUse::of(port) {
            PortUse::Named => port.clone(),
            PortUse::Numbered => self.outer_binding(plan, port)?,
            PortUse::Arm | PortUse::Turn => return None,
        };
        Some(untyped(port.clone(), name))
    }

    fn callee(&self, cell: &Cell) -> Option<&Interface> {
        let Captioner { db, file, module, .. } = self.captioner;
        interface::of_callee(*db, *file, cell.callee(module)?)
    }

    /// The parameter of the cell's callee that has this port, or else the port.
    fn argument(&self, cell: &Cell, port: &Text) -> Text {
        let mut names =
            self.callee(cell).into_iter().flat_map(|it| &it.parameters).map(|(name, _)| &name.text);
        names.find(|name| kebab(name) == *port).unwrap_or(port).clone()
    }

    fn operand(&self, plan: &Plan, cell: &Cell, Wire { from, port, .. }: &Wire) -> Option<Text> {
        let bound = || {
            let binder = self.captioner.parameter(cell, port).and_then(|given| given.name);
            binder.unwrap_or_else(|| self.argument(cell, port))
        };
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
                self.argument(cell, port)
            }
            (_, PortUse::Arm | PortUse::Turn) => return None,
            (_, PortUse::Numbered) => match cell.mark.role {
                Role::ToolResult => {
                    let mut fields = self.outputs(plan, &plan.cells[from.cell]).into_iter();
                    fields.find(|field| field.port == from.port).map_or(from.port.clone(), |field| field.name)
                }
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
