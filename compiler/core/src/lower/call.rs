//! `call` and `each`.

use algal_contract::{Text, value};

use super::port::{self, constant};
use super::{Body, Cell, Lowering, Mark, Place, Plan, Producer, Role, Slot, Target, Times, Wire};
use crate::bounds::{self, Meter};
use crate::hir::{Budget, BudgetKey, Callee, Effect, ExprId, ExprKind, Over, kebab};
use crate::types::{Declared, Type};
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
        let mut wires = self.arguments(slot, callee, arguments, over);
        if let Some(over) = over {
            return self.each(expr, slot, target, over, wires);
        }
        // A child cell takes no control edge, so in an arm it needs some input to wait for.
        if wires.is_empty() && self.gate.is_some() && file.is_some() {
            let output = port::output(&Type::Boolean);
            let trigger = self.expr_cell(
                &slot.suffixed("trigger"),
                Role::CallTrigger,
                expr,
                true.into(),
                output,
                Vec::new(),
            );
            wires.push(Wire::inherited(trigger, "trigger"));
            target = Target::Generated(Box::new(self.triggered(target, Place::Expr(expr), &slot.title)));
        }
        let cell =
            self.push(slot, Role::Call, Place::Expr(expr), Body::Child { target, times: Times::Once }, wires);
        Producer {
            cell,
            port: "result".into(),
            json: file.is_some_and(|file| bounds::summary(self.db, file).result_on_json),
        }
    }

    fn each(&mut self, expr: ExprId, slot: &Slot, target: Target, over: &Over, wires: Vec<Wire>) -> Producer {
        let port = over.parameter.as_ref().map(|name| kebab(&name.text)).unwrap_or_default();
        let known_items =
            if let Type::Tuple(items) = &self.checked[over.list] { items.len() as u64 } else { 0 };
        let times = Times::Each {
            over: port,
            max_items: over.max_items,
            least_items: known_items.min(over.max_items),
        };
        let body = Body::Child { target, times };
        let cell = self.push(&slot.suffixed("each"), Role::Each, Place::Expr(expr), body, wires);
        let items = Wire::new(Producer { cell, port: "result".into(), json: true }, "items", port::json());
        let output = port::output(&Type::list_of(Type::Json));
        self.expr_cell(slot, Role::EachResults, expr, constant!(["get", "items"]), output, vec![items])
    }

    /// A cell for each of the callee's parameters, in its order, and the edges from them.
    fn arguments(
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
            let (value, ty) = match list {
                Some(over) => (over.list, &Declared::Json),
                None => (given.map_or(arguments, |entry| entry.value), ty),
            };
            let from = self.argument(&slot.part(&format!("arg-{}", index + 1), &parameter.text), value, ty);
            wires.push(Wire::inherited(from, kebab(&parameter.text)));
        }
        wires
    }

    fn argument(&mut self, slot: &Slot, value: ExprId, ty: &Declared) -> Producer {
        let (mut program, wires) = self.pure(value);
        let mut output = port::output(&Type::Json);
        if *ty == Declared::TEXT {
            output = port::declared_output(ty);
            if !self.checked[value].is_textual() {
                program = value!(["sconcat", "", program]);
            }
        }
        self.expr_cell(slot, Role::CallArgument, value, program, output, wires)
    }

    /// A wrapper that runs a child without parameters once its `trigger` arrives.
    fn triggered(&self, target: Target, place: Place, title: &Text) -> Plan {
        let cell = |id: &str, role, body| Cell {
            id: id.into(),
            body,
            wires: Vec::new(),
            arm: None,
            mark: Mark { role, place, title: title.clone() },
        };
        let input = cell("input", Role::Input, Body::Input(vec![("trigger".into(), port::json())]));
        let call = cell("call", Role::Call, Body::Child { target, times: Times::Once });
        let plan = Plan {
            key: "organism:source-call-trigger".into(),
            name: "Guarded parameterless call".into(),
            cells: vec![input, call],
            outputs: vec![("result", Producer { cell: 1, port: "result".into(), json: true })],
            ..Plan::default()
        };
        self.with_inferred_budgets(plan)
    }

    /// Gives a generated child the default budgets, with the calls and depth that it needs.
    fn with_inferred_budgets(&self, plan: Plan) -> Plan {
        let most = Meter::new(self.db, self.file).plan(&plan).most;
        let budgets = BudgetKey::ALL.map(|key| match key {
            BudgetKey::AgentCalls => most.agent_calls.min(*key.range().end()),
            BudgetKey::Depth => most.depth.min(*key.range().end()),
            _ => Budget::default().get(key),
        });
        Plan { budgets, ..plan }
    }

    /// The type that the child of a plain `call` has already checked its result against.
    pub(super) fn declared_result(&self, effect: &Effect) -> Option<&'db Declared> {
        let Effect::Call { callee, over: None, .. } = effect else { return None };
        Some(&interface::of_callee(self.db, self.file, callee)?.result)
    }
}
