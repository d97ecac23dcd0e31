//! A branch with effects: a selector, arms that it holds back, and a merge.

use algal_contract::{Text, Value, value};

use super::port::constant;
use super::{ArmId, Branch, Gate, Lowering, Producer, Role, Slot, Wire};
use crate::hir::{ExprId, ExprKind};
use crate::types::{Type, texts};

impl Lowering<'_> {
    pub(super) fn branch(&mut self, expr: ExprId, slot: &Slot, output: Value) -> Producer {
        let (program, wires, labels, arms) = self.selection(expr);
        let branch = self.plan.branches.len();
        let outer = self.gate.clone();
        let within = outer.as_ref().map(|gate| gate.arm);
        self.plan.branches.push(Branch {
            within,
            selector: self.plan.cells.len(),
            labels: arms.iter().map(|(label, _)| label.clone()).collect(),
        });

        let own = Slot { id: format!("branch-{}", branch + 1).into(), title: slot.title.clone() };
        let choice = value!({ "kind": "choice", "labels": &labels });
        let selector =
            self.expr_cell(&own.suffixed("select"), Role::BranchSelector, expr, program, choice, wires);
        let port = value!({ "type": "choice", "labels": labels });
        let mut results = Vec::new();
        for (index, (label, arm)) in arms.into_iter().enumerate() {
            let slot = own.part(&format!("arm-{}", index + 1), &label);
            self.gate = Some(Gate {
                arm: ArmId { branch, index },
                selector: selector.clone(),
                port: port.clone(),
                label,
            });
            results.push((self.value(arm, &slot), arm));
        }
        self.gate = outer;
        self.merge(expr, slot, results, output)
    }

    /// The selector's program, edges and labels, and the arms with the label of each.
    fn selection(&mut self, expr: ExprId) -> (Value, Vec<Wire>, Value, Vec<(Text, ExprId)>) {
        match &self.module[expr].kind {
            ExprKind::If { condition, then, otherwise } => {
                let (test, wires) = self.pure(*condition);
                let arms = vec![("yes".into(), *then), ("no".into(), *otherwise)];
                (value!(["if", test, "yes", "no"]), wires, constant!(["yes", "no"]), arms)
            }
            ExprKind::Match { subject, arms } => {
                let (program, wires) = self.pure(*subject);
                let labels = match &self.checked[*subject] {
                    Type::Choice(labels) => texts(labels).collect(),
                    _ => Value::Null,
                };
                (program, wires, labels, arms.iter().map(|arm| (arm.name.text.clone(), arm.value)).collect())
            }
            _ => (Value::Null, Vec::new(), Value::Null, Vec::new()),
        }
    }

    /// The cell that passes on the one result that arrives.
    fn merge(
        &mut self,
        expr: ExprId,
        slot: &Slot,
        results: Vec<(Producer, ExprId)>,
        output: Value,
    ) -> Producer {
        let on_json = results.iter().find(|(result, _)| result.json).map(|(_, arm)| *arm);
        let port = self.port_for(&self.checked[expr], on_json.is_some(), on_json.unwrap_or(expr));
        let many: Value = port.as_map().map_or(Value::Null, |port| port.with("many", true).into());
        let wires = results.into_iter().map(|(from, _)| Wire::new(from, "selected", many.clone())).collect();
        let program = constant!([
            "nth",
            ["if", ["eq", ["len", ["get", "selected"]], 1], ["get", "selected"], ["list"]],
            0
        ]);
        self.expr_cell(slot, Role::BranchMerge, expr, program, output, wires)
    }
}
