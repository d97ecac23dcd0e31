//! What each kind of cell does once the scheduler has let it run.

mod agent;
mod ask;
mod child;
mod compact;
mod decide;
mod ensure;
mod expr;
mod recall;
mod state;
mod tool;
mod view;

use algal_contract::admit::{Callee, Node, PortIndex};
use algal_contract::manifest::{Cell, CellKind};
use algal_contract::receipt::{CellRecord, Status};
use algal_contract::{Error, ErrorCode, Map, Text, Value};
pub(crate) use state::slot_use;

use crate::ports::{check_outputs, check_ports};
use crate::schedule::{Frame, Run, Step, Stop};

/// A cell that is running.
pub(crate) struct Activation<'a> {
    pub(crate) frame: &'a Frame<'a>,
    pub(crate) index: usize,
    pub(crate) cell: &'a Cell,
    pub(crate) node: &'a Node,
    pub(crate) path: &'a Text,
    pub(crate) inputs: Map,
}

impl Activation<'_> {
    fn id(&self) -> &Text {
        &self.cell.id
    }

    /// The value on a required port. Without one the cell would have been skipped.
    fn input(&self, port: &str) -> &Value {
        self.inputs.get(port).unwrap_or(&Value::Null)
    }

    /// A member of the cell's normal form, which is how requests quote it.
    fn declared(&self, keys: &[&str]) -> Option<Value> {
        let manifest = self.frame.graph.manifest().to_value();
        let cell = manifest.get("cells")?.as_list()?.get(self.index)?;
        keys.iter().try_fold(cell, |part, key| part.get(key)).cloned()
    }

    fn argument(&self, port: usize) -> Option<&Value> {
        let target = PortIndex { cell: self.index, port };
        self.frame.args.iter().rfind(|(given, _)| *given == target).map(|(_, value)| value)
    }

    fn callee(&self) -> Step<&Callee> {
        self.node.callees.first().map(|(_, callee)| callee).ok_or_else(|| self.unresolved())
    }

    /// For what admission rules out.
    fn unresolved(&self) -> Stop {
        Stop::Abort(Error::new(
            ErrorCode::Internal,
            format!("cell \"{}\" was admitted unresolved", self.id()),
        ))
    }
}

impl Run<'_> {
    /// Checks the inputs, does the cell's work and checks the outputs. The record's `work` is left at 0.
    pub(crate) fn activate(&mut self, at: &Activation) -> Step<CellRecord> {
        check_ports(at.id(), &at.node.inputs, &at.inputs)?;
        let record = match &at.cell.kind {
            // These check their outputs as they go, because a missing ref ranks with a wrong type.
            CellKind::Input { .. } => return self.source(at, |index, _| at.argument(index)),
            CellKind::Const { values, .. } => return self.source(at, |_, name| values.get(name)),
            CellKind::Fn { name } => self.call_cell(at, name, None)?,
            CellKind::Tool { name, budget } => self.call_cell(at, name, *budget)?,
            CellKind::Expr(cell) => produced("out", self.expr(at, &cell.expr)?),
            CellKind::Agent(agent) => self.agent(at, agent)?,
            CellKind::Decide(decide) => self.decide(at, decide)?,
            CellKind::Recall(recall) => self.recall(at, recall)?,
            CellKind::Store => self.store_value(at)?,
            CellKind::Load => self.load_value(at)?,
            CellKind::Slot(slot) => self.slot(at, slot)?,
            CellKind::Spawn => self.spawn(at)?,
            CellKind::Child(child) => self.embedded(at, child)?,
        };
        if let Some(outputs) = &record.outputs {
            check_outputs(at.id(), &at.node.outputs, outputs)?;
        }
        Ok(record)
    }
}

fn committed(outputs: Map) -> CellRecord {
    CellRecord { outputs: (!outputs.is_empty()).then_some(outputs), ..CellRecord::new(Status::Committed) }
}

fn produced(port: &'static str, value: Value) -> CellRecord {
    committed(Map::from(vec![(Text::new_static(port), value)]))
}
