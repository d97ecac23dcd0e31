//! `decide` and `approve`, and what every cell that asks has in common.

use algal_contract::dialogue::{EXPIRED, WITHIN};
use algal_contract::manifest::limits::LABELS;
use algal_contract::schema::EXTENDED_VERSION;
use algal_contract::{Map, Text, Value, value};

use super::port::{self, constant};
use super::{Body, Lowering, Producer, Role, Slot, Wire};
use crate::hir::{DecideForm, Dispatch, ExprId, ExprKind, REFERENCE_COUNT};
use crate::repr::Repr;

impl Lowering<'_> {
    pub(super) fn decide(
        &mut self,
        expr: ExprId,
        slot: &Slot,
        (question, context, form): (&Text, ExprId, &DecideForm),
        dispatch: &Dispatch,
    ) -> Producer {
        let wires = self.operand(context, slot, "context").into_iter().collect();
        let (check, output) = match form {
            DecideForm::Missing | DecideForm::Noul => (noul_check(), port::output(&Repr::Number)),
            DecideForm::Choice(choices) => {
                let labels: Vec<&Text> = choices.iter().map(|(label, _)| &label.text).collect();
                let declared =
                    value!(["contains", ["quote", labels.clone()], ["get", "_source_decision", "choice"]]);
                (decision_check(&labels, declared, ("value", "choice")), decision_output("value", "string"))
            }
            DecideForm::Score(levels) => {
                let labels: Vec<&Text> = levels.iter().map(|level| &level.text).collect();
                let numeric = value!(["isNum", ["get", "_source_decision", "score"]]);
                (decision_check(&labels, numeric, ("score", "score")), decision_output("score", "number"))
            }
        };
        let members = [
            ("kind", "decide".into()),
            ("questions", questions(question, form)),
            ("view", constant!({ "inputs": ["context"] })),
        ];
        let labels = if let DecideForm::Choice(choices) = form { choices.len() } else { 0 };
        let version = (labels > LABELS).then(|| ("schemaVersion", EXTENDED_VERSION.into()));
        let body = model(members.into_iter().chain(version), dispatch);
        self.may_outgrow = labels > REFERENCE_COUNT;
        let cell = self.push_held(&slot.suffixed("decide"), Role::Decide, expr, body, wires);
        let raw = Wire::new(Producer { cell, port: "out".into(), json: true }, "raw", port::json());
        self.expr_cell(slot, Role::DecisionCheck, expr, check, output, vec![raw])
    }

    pub(super) fn approve(
        &mut self,
        expr: ExprId,
        slot: &Slot,
        (question, context, within): (&Text, ExprId, Option<ExprId>),
        dispatch: &Dispatch,
    ) -> Producer {
        let context = self.operand(context, slot, "context");
        let within = within.and_then(|within| self.operand(within, slot, WITHIN));
        let wires = context.into_iter().chain(within).collect();
        let raw = self.gate(expr, &slot.suffixed("approve"), question, wires, dispatch);
        let approved = constant!(["eq", ["get", "raw"], "approve"]);
        self.expr_cell(slot, Role::ApprovalCheck, expr, approved, port::output(&Repr::Boolean), vec![raw])
    }

    /// A cell that shows a person what `wires` bring. It gives the edge that reads the decision.
    pub(super) fn gate(
        &mut self,
        expr: ExprId,
        slot: &Slot,
        question: &str,
        wires: Vec<Wire>,
        dispatch: &Dispatch,
    ) -> Wire {
        let expired = wires.iter().any(|wire| wire.port == WITHIN).then_some(EXPIRED);
        let labels: Value = ["approve", "deny"].into_iter().chain(expired).collect();
        let members = [
            ("kind", "gate".into()),
            ("output", value!({ "kind": "choice", "labels": &labels })),
            ("prompt", question.into()),
            ("view", value!({ "inputs": wires.iter().map(|wire| &wire.port).collect::<Value>() })),
        ];
        let cell = self.push_held(slot, Role::Approve, expr, model(members, dispatch), wires);
        Wire::new(
            Producer { cell, port: "out".into(), json: false },
            "raw",
            value!({ "type": "choice", "labels": labels }),
        )
    }

    /// The edge into an effect's port. Anything but a bare name gets a cell of its own.
    pub(super) fn operand(&mut self, expr: ExprId, slot: &Slot, name: &'static str) -> Option<Wire> {
        if let ExprKind::Name(binding) = self.module[expr].kind {
            return self.read(binding, expr, name);
        }
        let ty = &self.reprs[expr];
        let (program, wires) = self.pure(expr);
        let from =
            self.expr_cell(&slot.part(name, name), Role::EffectInput, expr, program, port::output(ty), wires);
        Some(Wire::new(from, name, port::reading(ty)))
    }
}

/// The `questions` of the cell that a `decide` compiles to.
pub fn questions(question: &Text, form: &DecideForm) -> Value {
    let asked = match form {
        DecideForm::Missing | DecideForm::Noul => value!({ "type": "noul", "instructions": question }),
        DecideForm::Choice(choices) => {
            let criteria: Map =
                choices.iter().map(|(label, description)| (label.text.clone(), description)).collect();
            value!({ "type": "choice", "instructions": question, "criteria": criteria })
        }
        DecideForm::Score(levels) => {
            let labels: Value = levels.iter().map(|level| &level.text).collect();
            value!({ "type": "score", "instructions": question, "criteria": labels })
        }
    };
    value!({ "answer": asked })
}

pub(super) fn model(
    members: impl IntoIterator<Item = (&'static str, Value)>,
    Dispatch { route, attempts }: &Dispatch,
) -> Body {
    let route = route.as_ref().map(|route| ("route", value!({ "preset": route })));
    let retry = (*attempts > 1).then(|| ("retry", value!({ "attempts": *attempts })));
    Body::Model { members: members.into_iter().chain(route).chain(retry).collect(), attempts: *attempts }
}

/// A program that gives `answer` if `valid` holds, and otherwise fails by indexing an empty list.
fn only_if(valid: Value, answer: Value) -> Value {
    value!(["nth", ["if", valid, ["list", answer], ["list"]], 0])
}

/// The tests that `number` lies from 0 to 1.
fn is_probability(number: Value) -> [Value; 3] {
    [value!(["isNum", &number]), value!(["gte", &number, 0]), value!(["lte", number, 1])]
}

fn all(tests: impl IntoIterator<Item = Value>) -> Value {
    std::iter::once("and".into()).chain(tests).collect()
}

fn noul_check() -> Value {
    let probability = value!(["get", "_source_probability"]);
    let checked = only_if(all(is_probability(probability.clone())), probability);
    value!(["let", "_source_probability", ["get", "raw", "answers", "answer", "noul"], checked])
}

/// Checks a choice or a score. `verdict` is the field that holds it in the result and in the answer.
fn decision_check(labels: &[&Text], verdict_is_valid: Value, verdict: (&'static str, &'static str)) -> Value {
    let confidence = constant!(["get", "_source_decision", "confidence"]);
    let this_label = constant!([
        "and",
        ["get", "_source_valid"],
        [
            "let",
            "_source_probability",
            ["get", "_source_decision", "probabilities", ["get", "_source_label"]],
            all(is_probability(value!(["get", "_source_probability"])))
        ]
    ]);
    let every_label =
        value!(["fold", ["quote", labels.to_vec()], true, "_source_valid", "_source_label", this_label]);
    let valid =
        all([verdict_is_valid].into_iter().chain(is_probability(confidence.clone())).chain([every_label]));
    let probability =
        |label: &&Text| (Text::clone(label), value!(["get", "_source_decision", "probabilities", *label]));
    let answer = Map::from_iter([
        (verdict.0, value!(["get", "_source_decision", verdict.1])),
        ("confidence", confidence),
        ("probabilities", labels.iter().map(probability).collect::<Map>().into()),
    ]);
    value!(["let", "_source_decision", ["get", "raw", "answers", "answer"], only_if(valid, answer.into())])
}

fn decision_output(verdict: &'static str, kind: &str) -> Value {
    let properties = Map::from_iter([
        (verdict, value!({ "type": kind })),
        ("confidence", constant!({ "type": "number" })),
        ("probabilities", constant!({ "type": "object" })),
    ]);
    let required = value!([verdict, "confidence", "probabilities"]);
    value!({ "kind": "json", "schema": { "type": "object", "required": required, "properties": properties } })
}
