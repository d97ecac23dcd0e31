//! `generate` and `agent`: one request, after a loop of those that may be taken back.
//!
//! An agent's turns and the attempts to meet an `ensure` are the same thing. All but the last run in a `repeat`, whose
//! state is the list of steps that the model is shown. The last stands outside it, so that it cannot call a tool, and
//! its failure is the run's.

use algal_contract::dialogue::{ANSWER, ANSWER_PROMPT, ENSURED, HISTORY, STEPS, TURN_PROMPT};
use algal_contract::expr::Language;
use algal_contract::guide::GENERATE_PROMPT;
use algal_contract::{Text, Value, value};

use super::child::add_input;
use super::model::model;
use super::port::{self, constant};
use super::{ArmId, Body, Branch, Gate, Lowering, Place, Producer, Role, Slot, Times, Wire, steps};
use crate::hir::{Budget, BudgetKey, Dialogue, Dispatch, ExprId};
use crate::repr::Repr;
use crate::types::Declared;

const LABELS: &str = "labels";

pub(super) struct Request<'a> {
    pub(super) expr: ExprId,
    pub(super) slot: &'a Slot,
    pub(super) answer: &'a Declared,
    pub(super) dialogue: &'a Dialogue,
    pub(super) dispatch: &'a Dispatch,
}

impl Request<'_> {
    fn rounds(&self) -> u64 {
        self.dialogue.rounds(self.dispatch)
    }
}

impl Lowering<'_> {
    pub(super) fn generate(&mut self, request: &Request, instruction: ExprId, context: ExprId) -> Producer {
        let &Request { expr, slot, answer, dialogue, .. } = request;
        let operands =
            [self.operand(instruction, slot, "instruction"), self.operand(context, slot, "context")];
        let mut inputs: Vec<Wire> = operands.into_iter().flatten().collect();
        inputs.extend(dialogue.agent.iter().flat_map(|agent| self.offered(request, agent)));
        if let Some((turns, ty)) = &dialogue.history {
            inputs.push(self.history(request, *turns, ty, &inputs));
        }
        inputs.extend(dialogue.labels.and_then(|labels| self.operand(labels, slot, LABELS)));
        if request.rounds() == 0 && dialogue.conditions.is_empty() {
            return self.ask(request, slot, inputs, false);
        }
        let own = slot.suffixed("ask");
        if request.rounds() == 0 {
            let asked = self.ask(request, &own, inputs, false);
            let (program, mut wires) = self.ensured(expr, constant!(["get", "raw"]));
            wires.insert(0, Wire::new(asked, "raw", port::json()));
            return self.expr_cell(
                slot,
                Role::AnswerCheck,
                expr,
                program,
                port::declared_output(answer),
                wires,
            );
        }

        let earlier = self.turns(request, &inputs);
        let outer = (self.gate.take(), self.after.take(), self.assertion.take());
        let arm = ArmId { branch: self.plan.branches.len(), index: 1 };
        let within = outer.0.as_ref().map(|gate| gate.arm);
        self.plan.branches.push(Branch {
            within,
            selector: earlier.cell,
            labels: vec!["yes".into(), "no".into()],
            catches: false,
        });
        let done = Producer { port: "done".into(), json: false, ..earlier.clone() };
        let port = constant!({ "type": "choice", "labels": ["yes", "no"] });
        self.gate = Some(Gate { arm, selector: done, port, label: Some("no".into()) });
        inputs.push(Wire::new(earlier.clone(), STEPS, port::json()));
        let last = self.ask(request, &own, inputs, false);
        (self.gate, self.after, self.assertion) = outer;

        let (checked, names) = self.ensured(expr, constant!(["get", "last", 0]));
        let program =
            value!(["if", ["eq", ["len", ["get", "last"]], 0], ["get", "earlier", 0, "answer"], checked]);
        let wires = [Wire::new(earlier, "earlier", port::json()), Wire::if_given(&last, "last")];
        self.expr_cell(
            slot,
            Role::AnswerCheck,
            expr,
            program,
            port::declared_output(answer),
            wires.into_iter().chain(names).collect(),
        )
    }

    /// The cell that asks the model.
    fn ask(&mut self, request: &Request, slot: &Slot, mut inputs: Vec<Wire>, may_call: bool) -> Producer {
        inputs.retain(|wire| may_call || wire.port != ANSWER);
        let shown: Vec<&Text> = inputs.iter().map(|wire| &wire.port).filter(|port| *port != LABELS).collect();
        let prompt = match shown.len() {
            _ if may_call => TURN_PROMPT,
            ..=2 => GENERATE_PROMPT,
            _ => ANSWER_PROMPT,
        };
        let output = match request.dialogue.labels {
            _ if may_call => port::output(&Repr::Json),
            Some(_) => {
                let labels = value!({ "contract": Language::Extended.contract(), "program": ["unique", ["get", LABELS]] });
                value!({ "kind": "choice", "labelsExpr": labels })
            }
            None => port::declared_output(request.answer),
        };
        let json = port::is_json(&output);
        let members = [
            ("kind", "agent".into()),
            ("output", output),
            ("prompt", Text::new_static(prompt).into()),
            ("view", value!({ "inputs": shown })),
        ];
        let Dispatch { route, attempts } = request.dispatch;
        let attempts = if request.rounds() == 0 { *attempts } else { 1 };
        let body = model(members, &Dispatch { route: route.clone(), attempts });
        Producer {
            cell: self.push_held(slot, Role::Generate, request.expr, body, inputs),
            port: "out".into(),
            json,
        }
    }

    /// A program that gives `answer` if it meets the conditions, and an edge for each name that those read.
    fn ensured(&mut self, expr: ExprId, answer: Value) -> (Value, Vec<Wire>) {
        let (conditions, wires) = self.pure_conditions(expr);
        (value!(["let", "it", answer, ["let", ENSURED, conditions, ["get", "it"]]]), wires)
    }

    /// The cell that checks an answer in the loop. Its port checks the type, which the conditions rely on.
    pub(super) fn turn_check(&mut self, request: &Request, response: &Producer) -> Producer {
        let (program, mut wires) = self.ensured(request.expr, constant!(["get", "raw"]));
        let port = if response.json { request.answer.schema().attach("type") } else { port::json() };
        wires.insert(0, Wire::new(response.clone(), "raw", port));
        let output = port::declared_output(request.answer);
        self.expr_cell(&request.slot.suffixed("check"), Role::TurnCheck, request.expr, program, output, wires)
    }

    /// The loop, and the steps that it ends with.
    fn turns(&mut self, request: &Request, inputs: &[Wire]) -> Producer {
        let &Request { expr, slot, .. } = request;
        let start = self.expr_cell(
            &slot.suffixed("start"),
            Role::TurnRecord,
            expr,
            constant!(["list"]),
            port::list_output(),
            Vec::new(),
        );
        let child = self.child("turn", expr, slot, None, |this| {
            let state = add_input(&mut this.plan, "state".into(), port::json());
            let inner = |wire: &Wire| {
                let declared = wire.declared.clone().unwrap_or_else(port::json);
                Wire { from: add_input(&mut this.plan, wire.port.clone(), declared), ..wire.clone() }
            };
            let inputs = inputs.iter().map(inner).collect();
            this.turn(request, state, inputs)
        });
        let passed = inputs.iter().map(|wire| Wire::inherited(wire.from.clone(), wire.port.clone()));
        let wires = [Wire::inherited(start, "state")].into_iter().chain(passed).chain(child.wires).collect();
        let run = Body::Child { target: child.target, times: Times::Repeat { max_rounds: request.rounds() } };
        let cell = self.push(&slot.suffixed("turns"), Role::Turns, Place::Expr(expr), run, wires);
        Producer { cell, port: "result".into(), json: true }
    }

    fn turn(
        &mut self,
        request: &Request,
        state: Producer,
        inputs: Vec<Wire>,
    ) -> Vec<(&'static str, Producer)> {
        let &Request { expr, slot, dialogue, .. } = request;
        let earlier = Wire::new(state, STEPS, port::json());
        let shown = inputs.iter().chain([&earlier]).cloned().collect();
        let response = self.ask(request, &slot.suffixed("ask"), shown, dialogue.agent.is_some());
        let (step, outcomes) = match &dialogue.agent {
            Some(agent) => (steps::of_turn(), self.choice(request, agent, &response)),
            None => {
                let checked = self.turn_check(request, &response);
                let failures = [&response, &checked].map(|from| Wire::if_failed(from, "failure"));
                (
                    steps::of_attempt(),
                    [Wire::if_given(&checked, "accepted")].into_iter().chain(failures).collect(),
                )
            }
        };
        let program = steps::next(step, self.room(request, &inputs));
        let wires = inputs
            .into_iter()
            .chain([earlier, Wire::if_given(&response, "response")])
            .chain(outcomes)
            .collect();
        let next = self.expr_cell(
            &slot.suffixed("steps"),
            Role::TurnRecord,
            expr,
            program,
            port::list_output(),
            wires,
        );
        let (output, read) = (
            constant!({ "kind": "choice", "labels": ["yes", "no"] }),
            Wire::new(next.clone(), STEPS, port::json()),
        );
        let done = self.expr_cell(
            &slot.suffixed("until"),
            Role::TurnRecord,
            expr,
            steps::is_answered(),
            output,
            vec![read],
        );
        vec![("result", next), ("done", done)]
    }

    /// The cell that keeps as many of the latest messages as fit beside `others`.
    fn history(&mut self, request: &Request, turns: ExprId, ty: &Declared, others: &[Wire]) -> Wire {
        let (messages, names) = self.pure(turns);
        let room = self.room(request, others);
        // The steps get the other half.
        let room = if request.rounds() == 0 { room } else { value!(["div", room, 2]) };
        let schema = value!({ "type": "object", "properties": { "turns": ty.schema().document } });
        let output = value!({ "kind": "json", "schema": schema, "schemaVersion": 2 });
        let wires = others.iter().cloned().chain(names).collect();
        let slot = request.slot.part(HISTORY, HISTORY);
        let from =
            self.expr_cell(&slot, Role::EffectInput, turns, steps::latest(messages, room), output, wires);
        Wire::new(from, HISTORY, port::json())
    }

    /// A program for the bytes of context that are left beside these inputs.
    fn room(&self, request: &Request, inputs: &[Wire]) -> Value {
        let budget = self.module.program.as_ref().map(|program| &program.budget);
        let most = budget.unwrap_or(&Budget::default()).get(BudgetKey::ContextBytes);
        let sizes = inputs
            .iter()
            .filter(|wire| wire.port != LABELS)
            .map(|wire| value!(["size", ["get", &wire.port]]));
        let taken: Value =
            ["add".into(), steps::overhead(request.rounds()).into()].into_iter().chain(sizes).collect();
        value!(["sub", most, taken])
    }
}
