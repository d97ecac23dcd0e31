//! `try`, `each` with a block, and `repeat`: each runs its block as a generated child.

use algal_contract::value;

use super::block::next;
use super::child::Given;
use super::port::{self, constant};
use super::{ArmId, Body, Branch, Gate, Lowering, Place, Producer, Role, Slot, Times, Wire};
use crate::hir::{BindingId, ExprId, Over, Repeat};
use crate::types::Declared;

impl Lowering<'_> {
    /// `ty` is the declared type that the value supplies. The body is checked against it inside, where that is caught.
    ///
    /// Fail edges on inline cells would not do: their siblings would run on, and both results could reach the merge.
    pub(super) fn try_catch(
        &mut self,
        expr: ExprId,
        slot: &Slot,
        (body, error, fallback): (ExprId, Option<BindingId>, ExprId),
        ty: Option<&Declared>,
    ) -> Producer {
        let own = Slot { id: format!("try-{}", next(&mut self.numbers.tries)).into(), ..slot.clone() };
        let lower = |this: &mut Self, block, slot: Slot| match ty {
            Some(ty) => this.checked_value(block, &slot, ty),
            None => this.value(block, &slot),
        };
        let child = self.child("try", expr, &own, None, |this| {
            vec![("result", lower(this, body, own.part("body", "try")))]
        });
        let run = Body::Child { target: child.target, times: Times::Once };
        let cell = self.push(&own, Role::Try, Place::Expr(expr), run, child.wires);
        let tried = Producer { cell, port: "result".into(), json: child.result_on_json };

        let (outer, waits) = (self.gate.take(), (self.after.take(), self.assertion.take()));
        let arm = ArmId { branch: self.plan.branches.len(), index: 1 };
        let within = outer.as_ref().map(|gate| gate.arm);
        self.plan.branches.push(Branch {
            within,
            selector: cell,
            labels: vec!["try".into(), "catch".into()],
            catches: true,
        });
        let wire = Wire { on_failure: true, ..Wire::new(tried.clone(), "failure", port::json()) };
        let output = port::record_output();
        let failure = self.expr_cell(
            &own.suffixed("failure"),
            Role::TryFailure,
            expr,
            constant!(["get", "failure"]),
            output,
            vec![wire],
        );
        self.plan.cells[failure.cell].arm = Some(arm);
        if let Some(error) = error {
            self.producers[error.0] = Some(failure.clone());
        }
        self.gate = Some(Gate { arm, selector: failure, port: port::json(), label: None });
        let caught = lower(self, fallback, own.part("catch", "catch"));
        self.gate = outer;

        let output = ty.map_or_else(|| port::output(&self.reprs[expr]), port::declared_output);
        let merged = self.merge(expr, slot, vec![(tried, body), (caught, fallback)], output);
        (self.after, self.assertion) = waits;
        merged
    }

    pub(super) fn inline_each(
        &mut self,
        expr: ExprId,
        slot: &Slot,
        item: BindingId,
        over: &Over,
        body: ExprId,
    ) -> Producer {
        let list = self.operand(over.list, slot, "list").map(|wire| Wire::inherited(wire.from, "item"));
        let own = Slot { id: format!("each-{}-body", next(&mut self.numbers.loops)).into(), ..slot.clone() };
        let given = Given { binding: item, port: "item", declared: port::reading(&self.reprs[item]) };
        let child =
            self.child("each", expr, slot, Some(given), |this| vec![("result", this.value(body, &own))]);
        self.each(
            expr,
            slot,
            child.target,
            ("item".into(), over),
            list.into_iter().chain(child.wires).collect(),
        )
    }

    pub(super) fn repeat(&mut self, expr: ExprId, slot: &Slot, repeat: &Repeat) -> Producer {
        let ty = &repeat.annotation.ty;
        let (program, wires) = self.pure(repeat.start);
        let start = self.expr_cell(
            &slot.part("start", "from"),
            Role::RepeatStart,
            repeat.start,
            program,
            port::declared_output(ty),
            wires,
        );
        let own = Slot { id: format!("repeat-{}", next(&mut self.numbers.loops)).into(), ..slot.clone() };
        let given = Given { binding: repeat.state, port: "state", declared: port::declared(ty) };
        let child = self.child("repeat", expr, slot, Some(given), |this| {
            let result = this.checked_value(repeat.body, &own.suffixed("body"), ty);
            this.producers[repeat.state.0] = Some(result.clone());
            // Only a label can stop the loop, and not a boolean.
            let (test, wires) = this.pure(repeat.until);
            let output = constant!({ "kind": "choice", "labels": ["yes", "no"] });
            let done = this.expr_cell(
                &own.part("until", "until"),
                Role::RepeatUntil,
                repeat.until,
                value!(["if", test, "yes", "no"]),
                output,
                wires,
            );
            vec![("result", result), ("done", done)]
        });
        let wires = [Wire::inherited(start, "state")].into_iter().chain(child.wires).collect();
        let run =
            Body::Child { target: child.target, times: Times::Repeat { max_rounds: repeat.max_rounds } };
        let cell = self.push(&slot.suffixed("repeat"), Role::Repeat, Place::Expr(expr), run, wires);
        let read =
            |from: &str, to| Wire::new(Producer { cell, port: from.into(), json: true }, to, port::json());
        let program = constant!({ "value": ["get", "value"], "done": ["eq", ["get", "done"], "yes"] });
        let wires = vec![read("result", "value"), read("done", "done")];
        self.expr_cell(slot, Role::RepeatResult, expr, program, port::output(&self.reprs[expr]), wires)
    }
}
