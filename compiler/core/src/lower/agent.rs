//! The tools of an agent: what its model is told of them, and the cells that call the one that it chooses.

use algal_contract::dialogue::{ANSWER, TOOLS};
use algal_contract::{Map, Text, Value, value};

use super::child::add_input;
use super::dialogue::Request;
use super::port::{self, constant};
use super::{ArmId, Body, Branch, Gate, Lowering, Place, Producer, Role, Slot, Target, Times, Wire, steps};
use crate::hir::{Agent, Callee, Dispatch, ExprId, Offer, kebab};
use crate::repr::Repr;
use crate::types::{Declared, Symbol};
use crate::{imports, interface, order};

const CALL: &str = "call ";
const NO_SUCH_TOOL: &str = "no such tool";

impl Lowering<'_> {
    /// The inputs that describe the tools and the answer.
    pub(super) fn offered(&mut self, request: &Request, agent: &Agent) -> [Wire; 2] {
        let tool = |Offer { callee, .. }: &Offer| {
            let parameters = interface::arguments(self.db, self.file, callee).schema().document;
            value!({ "name": &callee.name.text, "parameters": parameters })
        };
        let tools: Value = agent.offers.iter().map(tool).collect();
        [(TOOLS, tools), (ANSWER, request.answer.schema().document)].map(|(name, described)| {
            self.may_outgrow = true;
            let (slot, output) = (request.slot.part(name, name), port::output(&Repr::Json));
            let from = self.expr_cell(
                &slot,
                Role::EffectInput,
                request.expr,
                value!(["quote", described]),
                output,
                Vec::new(),
            );
            Wire::new(from, name, port::json())
        })
    }

    /// The branch on what the model has chosen. It gives the edges that bring every way in which that can end.
    pub(super) fn choice(&mut self, request: &Request, agent: &Agent, response: &Producer) -> Vec<Wire> {
        let &Request { expr, slot, .. } = request;
        let names: Vec<&Text> = agent.offers.iter().map(|offer| &offer.callee.name.text).collect();
        let calls = names.iter().map(|name| Text::from(format!("{CALL}{name}")));
        let labels: Vec<Text> = calls.chain([steps::ANSWERED.into(), NO_SUCH_TOOL.into()]).collect();
        let port = value!({ "type": "choice", "labels": labels.clone() });
        let output = value!({ "kind": "choice", "labels": labels.clone() });
        let read = Wire::new(response.clone(), "response", port::json());
        let selector = self.expr_cell(
            &slot.suffixed("select"),
            Role::TurnChoice,
            expr,
            chosen(&names, request.answer),
            output,
            vec![read],
        );
        let branch = self.plan.branches.len();
        self.plan.branches.push(Branch {
            within: None,
            selector: selector.cell,
            labels: labels.clone(),
            catches: false,
        });
        let arm = |index: usize| Gate {
            arm: ArmId { branch, index },
            selector: selector.clone(),
            port: port.clone(),
            label: Some(labels[index].clone()),
        };

        let mut outcomes = vec![Wire::if_given(&selector, "choice")];
        for (index, offer) in agent.offers.iter().enumerate() {
            self.gate = Some(arm(index));
            let title = format!("{} › {}", slot.title, offer.callee.name.text).into();
            outcomes.extend(self.chosen_call(
                expr,
                &Slot { title, offer: Some(index), ..slot.clone() },
                offer,
                response,
            ));
        }
        self.gate = Some(arm(agent.offers.len()));
        let checked = self.turn_check(request, response);
        self.gate = None;
        outcomes.extend([Wire::if_given(&checked, "accepted"), Wire::if_failed(&checked, "failure")]);
        outcomes.sort_by(|a, b| a.port.cmp(&b.port));
        outcomes
    }

    /// One arm: the arguments are checked, then perhaps approved, and then used.
    fn chosen_call(&mut self, expr: ExprId, slot: &Slot, offer: &Offer, response: &Producer) -> Vec<Wire> {
        let (callee, number) = (&offer.callee, slot.offer.unwrap_or(0) + 1);
        let part = |what: &str| slot.suffixed(&format!("{what}-{number}"));
        let interface = interface::of_callee(self.db, self.file, callee);
        let defaults: Map =
            interface.iter().flat_map(|interface| interface.defaults.iter().cloned()).collect();
        let given = constant!(["get", "_source_value"]);
        let completed = value!(["if", ["isMap", &given], ["merge", ["quote", defaults], &given], &given]);
        let program =
            value!(["let", "_source_value", steps::inputs_of(constant!(["get", "response"])), completed]);
        let (output, read) = (
            port::declared_output(&interface::arguments(self.db, self.file, callee)),
            Wire::new(response.clone(), "response", port::json()),
        );
        self.may_outgrow = true;
        let arguments = self.expr_cell(&part("args"), Role::ToolArguments, expr, program, output, vec![read]);

        if order::needs_approval(self.db, self.file, offer) {
            let name = &callee.name.text;
            let own = Slot { owner: format!("{}{name}", Offer::APPROVAL_PREFIX).into(), ..part("approve") };
            let shown = vec![Wire::new(arguments.clone(), "context", port::json())];
            let question = format!("May the agent call {name} with these arguments?");
            let decision = self.gate(expr, &own, &question, shown, &Dispatch { route: None, attempts: 1 });
            let (selector, port) = (decision.from, decision.declared.unwrap_or_default());
            self.gate =
                self.gate.take().map(|gate| Gate { selector, port, label: Some("approve".into()), ..gate });
        }

        let (kind, role) =
            if callee.tool.is_some() { ("tool", Role::ToolCall) } else { ("call", Role::Call) };
        let child =
            self.child(kind, expr, slot, None, |this| vec![("result", this.call_with(expr, slot, callee))]);
        let wires =
            [Wire::inherited(arguments.clone(), "arguments")].into_iter().chain(child.wires).collect();
        let run = Body::Child { target: child.target, times: Times::Once };
        let cell = self.push(&part("call"), role, Place::Expr(expr), run, wires);
        let result = Producer { cell, port: "result".into(), json: true };
        vec![
            Wire::if_failed(&arguments, "misfit"),
            Wire::if_given(&result, "output"),
            Wire::if_failed(&result, "failure"),
        ]
    }

    /// The cells of the child that spreads a record of arguments over the ports of a tool or a program.
    fn call_with(&mut self, expr: ExprId, slot: &Slot, callee: &Callee) -> Producer {
        let record = add_input(&mut self.plan, "arguments".into(), port::json());
        let spread = |this: &mut Self, own: &Slot| {
            let parameters =
                interface::of_callee(this.db, this.file, callee).into_iter().flat_map(|it| &it.parameters);
            let argument = |(index, (name, ty)): (usize, &(Symbol, Declared))| {
                let (own, read) = (
                    own.part(&format!("arg-{}", index + 1), &name.text),
                    Wire::new(record.clone(), "arguments", port::json()),
                );
                let (program, output) = (value!(["get", "arguments", &name.text]), port::declared_output(ty));
                Wire::inherited(
                    this.expr_cell(&own, Role::CallArgument, expr, program, output, vec![read]),
                    kebab(&name.text),
                )
            };
            parameters.enumerate().map(argument).collect()
        };
        if let Some(declaration) = callee.tool {
            return self.tool(expr, slot, declaration, spread);
        }
        let file = callee.import.and_then(|import| imports::linked(self.db, self.file, import));
        let own = Slot { id: "call".into(), ..slot.clone() };
        let (wires, run) = (
            spread(self, &own),
            Body::Child { target: file.map_or(Target::Unknown, Target::File), times: Times::Once },
        );
        Producer {
            cell: self.push(&own, Role::Call, Place::Expr(expr), run, wires),
            port: "result".into(),
            json: true,
        }
    }
}

/// The program that gives the label of the arm for `response`.
fn chosen(names: &[&Text], answer: &Declared) -> Value {
    let tool = constant!(["get", "response", "tool"]);
    let is_known = value!(["contains", ["quote", names.to_vec()], &tool]);
    let call = value!(["sconcat", CALL, &tool]);
    let answer = answer.static_type();
    let fields = answer.member_names();
    let declares = |name: &str| fields.iter().any(|field| field == name);
    let (is_call, is_stray) = if answer.is_dynamic() || declares("tool") {
        // An answer may look like a call, so a call must look just like one. A provider names no tool for an unusable reply.
        let is_bare = value!(["eq", ["keys", ["get", "response"]], ["quote", ["inputs", "tool"]]]);
        let is_named = if declares("inputs") { value!(["eq", &tool, ""]) } else { value!(["isText", &tool]) };
        (
            value!(["and", is_known, ["has", ["get", "response"], "inputs"]]),
            value!(["and", is_named, is_bare]),
        )
    } else {
        (is_known, value!(["isText", &tool]))
    };
    value!(["if", is_call, call, ["if", is_stray, NO_SUCH_TOOL, steps::ANSWERED]])
}
