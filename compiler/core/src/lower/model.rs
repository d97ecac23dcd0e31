//! `generate`, `decide` and `approve`.

use algal_contract::guide::GENERATE_PROMPT;
use algal_contract::manifest::limits::LABELS;
use algal_contract::schema::EXTENDED_VERSION;
use algal_contract::{Map, Text, Value, value};

use super::port::{self, constant};
use super::{Body, Lowering, Producer, Role, Slot, Wire};
use crate::hir::{DecideForm, Dispatch, ExprId, ExprKind, REFERENCE_COUNT};
use crate::repr::Repr;
use crate::types::Declared;

impl Lowering<'_> {
    pub(super) fn generate(
        &mut self,
        expr: ExprId,
        slot: &Slot,
        (instruction, context, ty): (ExprId, ExprId, &Declared),
        dispatch: &Dispatch,
    ) -> Producer {
        let wires = [self.operand(instruction, slot, "instruction"), self.operand(context, slot, "context")];
        let output = port::declared_output(ty);
        let json = port::is_json(&output);
        let members = [
            ("kind", "agent".into()),
            ("output", output),
            ("prompt", Text::new_static(GENERATE_PROMPT).into()),
            ("view", constant!({ "inputs": ["instruction", "context"] })),
        ];
        let body = model(members, dispatch);
        let cell = self.push_held(slot, Role::Generate, expr, body, wires.into_iter().flatten().collect());
        Producer { cell, port: "out".into(), json }
    }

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
        (question, context): (&Text, ExprId),
        dispatch: &Dispatch,
    ) -> Producer {
        let wires = self.operand(context, slot, "context").into_iter().collect();
        let members = [
            ("kind", "gate".into()),
            ("output", constant!({ "kind": "choice", "labels": ["approve", "deny"] })),
            ("prompt", question.into()),
            ("view", constant!({ "inputs": ["context"] })),
        ];
        let cell =
            self.push_held(&slot.suffixed("approve"), Role::Approve, expr, model(members, dispatch), wires);
        let port = constant!({ "type": "choice", "labels": ["approve", "deny"] });
        let raw = Wire::new(Producer { cell, port: "out".into(), json: false }, "raw", port);
        let approved = constant!(["eq", ["get", "raw"], "approve"]);
        self.expr_cell(slot, Role::ApprovalCheck, expr, approved, port::output(&Repr::Boolean), vec![raw])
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

fn model(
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
