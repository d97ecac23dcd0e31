//! `call` and `each` of an imported program.

use algal_contract::{Text, Value, value};

use super::port::{self, constant};
use super::{Body, Cell, Lowering, Place, Plan, Producer, Role, Slot, Target, Times, Wire};
use crate::hir::{Callee, Effect, ExprId, ExprKind, Over, answer_type, kebab};
use crate::repr::Repr;
use crate::types::Declared;
use crate::{imports, interface};

impl<'db> Lowering<'db> {
    pub(super) fn call(
        &mut self,
        expr: ExprId,
        slot: &Slot,
        callee: &Callee,
        arguments: ExprId,
        over: Option<&Over>,
    ) -> Producer {
        let file = callee.import.and_then(|import| imports::linked(self.db, self.file, import));
        let mut target = file.map_or(Target::Unknown, Target::File);
        if let Some(over) = over {
            let wires = self.arguments(slot, callee, arguments, Some(over));
            let port = over.parameter.as_ref().map(|name| kebab(&name.text)).unwrap_or_default();
            return self.each(expr, slot, target, (port, over), wires);
        }
        // A child cell takes no extra edge. Its argument cells hold it back, and a capability has none.
        let parameters =
            interface::of_callee(self.db, self.file, callee).map(|interface| &interface.parameters[..]);
        let is_held = file.is_some() && self.holds().next().is_some();
        let wires = match parameters.filter(|_| is_held) {
            Some([]) => {
                let output = port::output(&Repr::Boolean);
                let trigger = self.expr_cell(
                    &slot.suffixed("trigger"),
                    Role::CallTrigger,
                    expr,
                    true.into(),
                    output,
                    Vec::new(),
                );
                target = Target::Generated(Box::new(triggered(target, expr, slot)));
                vec![Wire::inherited(trigger, "trigger")]
            }
            Some(parameters) if parameters.iter().all(|(_, ty)| matches!(ty, Declared::Cap(_))) => {
                let inner = Slot { id: "call".into(), ..slot.clone() };
                let child = self.child("call", expr, slot, None, |this| {
                    vec![("result", this.call(expr, &inner, callee, arguments, None))]
                });
                target = child.target;
                child.wires
            }
            _ => self.arguments(slot, callee, arguments, None),
        };
        let cell =
            self.push(slot, Role::Call, Place::Expr(expr), Body::Child { target, times: Times::Once }, wires);
        Producer {
            cell,
            port: "result".into(),
            json: file.is_some_and(|file| super::result_on_json(self.db, file)),
        }
    }

    /// The `each` cell that gives every item to the child's `port`, and the cell that collects the results.
    pub(super) fn each(
        &mut self,
        expr: ExprId,
        slot: &Slot,
        target: Target,
        (port, over): (Text, &Over),
        wires: Vec<Wire>,
    ) -> Producer {
        let known_items =
            if let Repr::Tuple(items) = &self.reprs[over.list] { items.len() as u64 } else { 0 };
        let times = Times::Each {
            over: port,
            max_items: over.max_items,
            least_items: known_items.min(over.max_items),
        };
        let cell = self.push(
            &slot.suffixed("each"),
            Role::Each,
            Place::Expr(expr),
            Body::Child { target, times },
            wires,
        );
        let items = Wire::new(Producer { cell, port: "result".into(), json: true }, "items", port::json());
        let output = port::list_output();
        self.expr_cell(slot, Role::EachResults, expr, constant!(["get", "items"]), output, vec![items])
    }

    /// A cell for each of the callee's parameters, in its order, and the edges from them.
    pub(super) fn arguments(
        &mut self,
        slot: &Slot,
        callee: &Callee,
        arguments: ExprId,
        over: Option<&Over>,
    ) -> Vec<Wire> {
        let interface = interface::of_callee(self.db, self.file, callee);
        let (Some(interface), ExprKind::Record(entries)) = (interface, &self.module[arguments].kind) else {
            return Vec::new();
        };
        let mut wires = Vec::new();
        for (index, (parameter, ty)) in interface.parameters.iter().enumerate() {
            let list =
                over.filter(|over| over.parameter.as_ref().is_some_and(|name| name.text == parameter.text));
            let given = entries.iter().find(|entry| entry.name.text == parameter.text);
            let slot = slot.part(&format!("arg-{}", index + 1), &parameter.text);
            let (value, ty) = match list {
                Some(over) => (Some(over.list), &Declared::Json),
                None => (given.map(|entry| entry.value), ty),
            };
            let from = match (ty, value.map(|value| &self.module[value].kind)) {
                // A capability cannot enter an `expr` cell.
                (Declared::Cap(_), Some(ExprKind::Name(binding))) => self.producer(*binding),
                _ => {
                    let (program, wires) = match value {
                        Some(value) => self.argument(value, ty, callee),
                        None => (
                            super::pure::constant(interface.default(&parameter.text).unwrap_or(&Value::Null)),
                            Vec::new(),
                        ),
                    };
                    // A program checks a schema on its own port, but a host's tool may not.
                    let is_checked_inside = ty.has_schema() && callee.tool.is_none();
                    let output =
                        if is_checked_inside { port::output(&Repr::Json) } else { port::declared_output(ty) };
                    Some(self.expr_cell(
                        &slot,
                        Role::CallArgument,
                        value.unwrap_or(arguments),
                        program,
                        output,
                        wires,
                    ))
                }
            };
            wires.extend(from.map(|from| Wire::inherited(from, kebab(&parameter.text))));
        }
        wires
    }

    fn argument(&mut self, value: ExprId, ty: &Declared, callee: &Callee) -> (Value, Vec<Wire>) {
        let (program, wires) = self.pure(value);
        let is_in_doubt = *ty == Declared::TEXT && callee.tool.is_none() && !self.reprs[value].is_textual();
        (if is_in_doubt { value!(["sconcat", "", program]) } else { program }, wires)
    }

    /// The type that an effect's own value has been checked against.
    pub(super) fn enforced(&self, effect: &'db Effect) -> Option<&'db Declared> {
        match effect {
            Effect::Call { callee, over: None, .. } => {
                Some(&interface::of_callee(self.db, self.file, callee)?.result)
            }
            Effect::Generate { output, .. } => Some(answer_type(output.as_ref())),
            Effect::Decide { .. }
            | Effect::Approve { .. }
            | Effect::Call { .. }
            | Effect::Try { .. }
            | Effect::Loop { .. }
            | Effect::Repeat(_) => None,
        }
    }
}

/// A wrapper that runs a child without parameters once its `trigger` arrives.
fn triggered(target: Target, expr: ExprId, slot: &Slot) -> Plan {
    let cell = |id: &str, role, body| Cell {
        id: id.into(),
        body,
        wires: Vec::new(),
        arm: None,
        mark: slot.mark(role, Place::Expr(expr)),
    };
    let input = cell("input", Role::Input, Body::Input(vec![("trigger".into(), port::json())]));
    let call = cell("call", Role::Call, Body::Child { target, times: Times::Once });
    Plan {
        key: "organism:source-call-trigger".into(),
        name: "Guarded parameterless call".into(),
        cells: vec![input, call],
        outputs: vec![("result", Producer { cell: 1, port: "result".into(), json: true })],
        ..Plan::default()
    }
}
