//! Children that the compiler generates, and how outer names reach their cells.

use std::mem::{replace, take};

use algal_contract::{Text, Value};

use super::{Body, Lowering, Place, Plan, Producer, Role, Slot, Target, Wire, port};
use crate::hir::{BindingId, ExprId};

/// A generated child, and the edges that its cell needs.
pub(super) struct Child {
    pub(super) target: Target,
    pub(super) wires: Vec<Wire>,
    pub(super) result_on_json: bool,
}

/// A name that a child is given on a port of its own: the item of an `each`, or the state of a `repeat`.
pub(super) struct Given {
    pub(super) binding: BindingId,
    pub(super) port: &'static str,
    pub(super) declared: Value,
}

impl Lowering<'_> {
    /// Lowers `body` into a manifest of its own. `body` gives its outputs, `result` first.
    pub(super) fn child(
        &mut self,
        kind: &str,
        expr: ExprId,
        slot: &Slot,
        given: Option<Given>,
        body: impl FnOnce(&mut Self) -> Vec<(&'static str, Producer)>,
    ) -> Child {
        let fresh = Plan {
            key: format!("organism:source-{kind}"),
            name: format!("Source {kind}").into(),
            ..Plan::default()
        };
        let (outer_plan, outer_captured) = (replace(&mut self.plan, fresh), take(&mut self.captured));
        let outer_holds = (self.gate.take(), self.after.take(), self.assertion.take());
        self.enclosing.push(replace(&mut self.producers, vec![None; self.module.bindings.len()]));
        let input = Slot { id: "input".into(), ..slot.clone() };
        self.push(&input, Role::Input, Place::Expr(expr), Body::Input(Vec::new()), Vec::new());
        if let Some(Given { binding, port, declared }) = given {
            self.producers[binding.0] = Some(add_input(&mut self.plan, port.into(), declared));
        }
        self.plan.outputs = body(self);

        let mut plan = replace(&mut self.plan, outer_plan);
        let captured = replace(&mut self.captured, outer_captured);
        (self.gate, self.after, self.assertion) = outer_holds;
        self.producers = self.enclosing.pop().unwrap_or_default();
        let passed = captured
            .into_iter()
            .filter_map(|(binding, port)| Some(Wire::inherited(self.producer(binding)?, port)));
        let mut wires: Vec<Wire> = passed.collect();
        // The child never reads these, but as required inputs they hold its cell back.
        for mut wire in self.holds() {
            add_input(&mut plan, wire.port.clone(), wire.declared.take().unwrap_or_else(port::json));
            wires.push(wire);
        }
        Child { result_on_json: plan.result_on_json(), target: Target::Generated(Box::new(plan)), wires }
    }

    /// Where a name's value comes from in the plan being built. An outer name becomes an input when first read.
    pub(super) fn producer(&mut self, binding: BindingId) -> Option<Producer> {
        if self.producers[binding.0].is_none() {
            let outer = self.enclosing.iter().rev().find_map(|producers| producers[binding.0].as_ref())?;
            let declared = if outer.json { port::json() } else { port::reading(&self.reprs[binding]) };
            let name = port::numbered(self.captured.len());
            self.captured.push((binding, name.clone()));
            self.producers[binding.0] = Some(add_input(&mut self.plan, name, declared));
        }
        self.producers[binding.0].clone()
    }
}

pub(super) fn add_input(plan: &mut Plan, name: Text, declared: Value) -> Producer {
    let producer = Producer { cell: 0, port: name.clone(), json: port::is_json(&declared) };
    if let Some(Body::Input(ports)) = plan.cells.first_mut().map(|cell| &mut cell.body) {
        ports.push((name, declared));
    }
    producer
}
