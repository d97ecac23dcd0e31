//! A branch with effects: a selector, arms that it holds back, and a merge.

use algal_contract::manifest::limits::LABELS;
use algal_contract::{Text, Value, value};

use super::block::next;
use super::port::constant;
use super::{ArmId, Branch, Gate, Lowering, Producer, Role, Slot, Wire};
use crate::diagnostic::{Code, Finding};
use crate::hir::{Entry, ExprId, ExprKind};
use crate::operation;
use crate::repr::Repr;
use crate::types::texts;

/// What chooses an arm.
struct Selection {
    program: Value,
    wires: Vec<Wire>,
    /// What the program can give.
    labels: Value,
    arms: Vec<(Text, ExprId)>,
}

impl Lowering<'_> {
    pub(super) fn branch(&mut self, expr: ExprId, slot: &Slot, output: Value) -> Producer {
        let Selection { program, wires, labels, arms } = self.selection(expr);
        let own = Slot { id: format!("branch-{}", next(&mut self.numbers.branches)).into(), ..slot.clone() };
        let choice = value!({ "kind": "choice", "labels": &labels });
        let selector =
            self.expr_cell(&own.suffixed("select"), Role::BranchSelector, expr, program, choice, wires);

        // The selector has waited its turn, and all else waits for it.
        let (outer, waits) = (self.gate.clone(), (self.after.take(), self.assertion.take()));
        let branch = self.plan.branches.len();
        self.plan.branches.push(Branch {
            within: outer.as_ref().map(|gate| gate.arm),
            selector: selector.cell,
            labels: arms.iter().map(|(label, _)| label.clone()).collect(),
            catches: false,
        });
        let port = value!({ "type": "choice", "labels": labels });
        let mut results = Vec::new();
        for (index, (label, arm)) in arms.into_iter().enumerate() {
            let slot =
                own.part(&format!("arm-{}", index + 1), self.module.arm_label(expr, index).unwrap_or(&label));
            self.gate = Some(Gate {
                arm: ArmId { branch, index },
                selector: selector.clone(),
                port: port.clone(),
                label: Some(label),
            });
            results.push((self.value(arm, &slot), arm));
        }
        self.gate = outer;
        let merged = self.merge(expr, slot, results, output);
        (self.after, self.assertion) = waits;
        merged
    }

    fn selection(&mut self, expr: ExprId) -> Selection {
        match &self.module[expr].kind {
            ExprKind::Match { subject, arms, ends_in_else } => {
                self.match_selection(*subject, arms, *ends_in_else)
            }
            ExprKind::If { condition, then, otherwise } => {
                let (test, wires) = self.pure(*condition);
                let arms = vec![("yes".into(), *then), ("no".into(), *otherwise)];
                Selection {
                    program: value!(["if", test, "yes", "no"]),
                    wires,
                    labels: constant!(["yes", "no"]),
                    arms,
                }
            }
            operation!() | ExprKind::Block(_) | ExprKind::Effect(_) => {
                Selection { program: Value::Null, wires: Vec::new(), labels: Value::Null, arms: Vec::new() }
            }
        }
    }

    fn match_selection(&mut self, subject: ExprId, written: &[Entry], ends_in_else: bool) -> Selection {
        let (mut program, wires) = self.pure_label(subject);
        let known = if let Repr::Choice(labels) = &self.reprs[subject] {
            Some(labels.clone())
        } else {
            self.checked[subject].labels()
        };
        let mut labels: Vec<&Text> = known.iter().flat_map(|labels| texts(labels)).collect();
        let mut arms: Vec<(Text, ExprId)> =
            written.iter().map(|arm| (arm.name.text.clone(), arm.value)).collect();
        // The remaining labels all become the first of them, so that the `else` arm is lowered once.
        if let (true, [named @ .., (last, _)]) = (ends_in_else, &mut arms[..]) {
            let rest: Vec<&Text> =
                labels.iter().copied().filter(|label| named.iter().all(|(name, _)| name != *label)).collect();
            *last = rest.first().map(|first| Text::clone(first)).unwrap_or_default();
            let remains = value!(["contains", ["quote", rest], ["get", "_source_match"]]);
            program =
                value!(["let", "_source_match", program, ["if", remains, &*last, ["get", "_source_match"]]]);
        }
        // A port holds only so many, and the selector gives none but those of the arms.
        if labels.len() > LABELS {
            labels.retain(|label| arms.iter().any(|(own, _)| own == *label));
        }
        if let Some(extra) = written.get(LABELS) {
            let finding = Finding::new(
                Code::SourceLimit,
                extra.loc,
                format!("a `match` with effects has at most {LABELS} arms"),
            );
            self.findings
                .push(finding.help("let a pure `match` choose what differs, and have one effect use that"));
        }
        Selection { program, wires, labels: labels.into(), arms }
    }

    /// The cell that passes on the one result that arrives.
    pub(super) fn merge(
        &mut self,
        expr: ExprId,
        slot: &Slot,
        results: Vec<(Producer, ExprId)>,
        output: Value,
    ) -> Producer {
        let on_json = results.iter().find(|(result, _)| result.json).map(|(_, arm)| *arm);
        let port = self.port_for(&self.reprs[expr], on_json.is_some(), on_json.unwrap_or(expr));
        let many = super::port::flagged(&port, "many");
        let wires = results.into_iter().map(|(from, _)| Wire::new(from, "selected", many.clone())).collect();
        let program = constant!([
            "nth",
            ["if", ["eq", ["len", ["get", "selected"]], 1], ["get", "selected"], ["list"]],
            0
        ]);
        self.expr_cell(slot, Role::BranchMerge, expr, program, output, wires)
    }
}
