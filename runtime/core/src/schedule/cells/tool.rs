//! Calling functions and host tools, from a cell of their own or on a model's behalf.

use std::time::Duration;

use algal_contract::admit::{Callee, Function, FunctionBody, ToolEffect, ToolSignature};
use algal_contract::manifest::{CellBudget, CellKind, Ports};
use algal_contract::receipt::CellRecord;
use algal_contract::{ErrorCode, Map, Reason, Text, Value, tariff, value};

use super::{Activation, committed};
use crate::ToolCall;
use crate::catalog::context_tool_unsupported;
use crate::effect::Call;
use crate::ports::{check_outputs, undeclared};
use crate::schedule::{Frame, Run, Settled, Step, Stop, fail};

/// A model's wish to call one of its tools.
pub(super) struct Wish<'a> {
    pub(super) name: Text,
    pub(super) callee: &'a Callee,
    pub(super) inputs: Map,
}

impl<'a> Wish<'a> {
    /// The wish that a response expresses. Any other response is a final answer.
    pub(super) fn read(at: &Activation<'a>, response: &Value) -> Option<Wish<'a>> {
        let name = response.get("tool")?.as_text()?.clone();
        Some(Wish { callee: at.node.callee(&name)?, inputs: response.get("inputs")?.as_map()?.clone(), name })
    }

    fn check_inputs(&self, id: &str, ports: &Ports) -> Step<()> {
        let tool = &self.name;
        if let Some(name) = undeclared(ports, &self.inputs) {
            return fail(ErrorCode::TypeMismatch, format!("tool {tool} received undeclared input {name}"));
        }
        for (name, port) in ports {
            match self.inputs.get(name) {
                Some(value) => port.check(value, &format_args!("{id}.tool.{name}"))?,
                None if port.optional => {}
                None => {
                    let message =
                        format!("cell \"{id}\" tool call to {tool} missing required input \"{name}\"");
                    return fail(ErrorCode::EffectFailed, message);
                }
            }
        }
        Ok(())
    }
}

impl Run<'_> {
    /// An `fn` or `tool` cell.
    pub(super) fn call_cell(
        &mut self,
        at: &Activation,
        name: &Text,
        budget: Option<CellBudget>,
    ) -> Step<CellRecord> {
        match at.callee()? {
            Callee::Function(function) => Ok(committed(self.call_function(function, &at.inputs)?)),
            Callee::Tool(signature) => {
                let call = self.tool_request(name, signature, &at.inputs, at.path.clone(), budget);
                let call = ToolCall { is_for_agent: at.frame.is_for_agent, ..call };
                let outputs = self.call_tool(at, signature, &call, false)?;
                Ok(CellRecord { effect_digest: Some(call.digest), ..committed(outputs) })
            }
            Callee::Context => Err(Stop::Abort(context_tool_unsupported(at.id()))),
        }
    }

    /// Makes the call that a model asked for, and gives its entry in the tool log.
    pub(super) fn grant(
        &mut self,
        at: &Activation,
        wish: Wish,
        turn: usize,
        budget: Option<CellBudget>,
    ) -> Step<Value> {
        let outputs = match wish.callee {
            Callee::Function(function) => {
                wish.check_inputs(at.id(), &function.inputs)?;
                self.call_function(function, &wish.inputs)?
            }
            Callee::Tool(signature) => {
                wish.check_inputs(at.id(), &signature.inputs)?;
                let call = self.tool_request(
                    &wish.name,
                    signature,
                    &wish.inputs,
                    format!("{}/t{turn}", at.path).into(),
                    budget,
                );
                let outputs = self.call_tool(at, signature, &call, true)?;
                check_outputs(at.id(), &signature.outputs, &outputs)?;
                outputs
            }
            Callee::Context => return Err(Stop::Abort(context_tool_unsupported(at.id()))),
        };
        Ok(value!({ "fn": wish.name, "inputs": wish.inputs, "output": outputs }))
    }

    fn call_function(&mut self, function: &Function, inputs: &Map) -> Step<Map> {
        self.ledger.charge(function.cost);
        let input = |port| inputs.get(port).unwrap_or(&Value::Null);
        match function.body {
            FunctionBody::Simple(body) => Ok(body.call(inputs)?),
            FunctionBody::MemoryQuery => {
                let answer = algal_memory::answer(input("snapshot"), input("program"))?;
                self.ledger.charge(answer.work);
                Ok(Map::from_iter([("result", answer.result)]))
            }
            FunctionBody::ContextCompact => {
                let view = algal_memory::context::compact(input("source"), input("policy"))?;
                Ok(Map::from_iter([("archive", input("source").clone()), ("view", view)]))
            }
        }
    }

    fn call_tool(
        &mut self,
        at: &Activation,
        signature: &ToolSignature,
        call: &ToolCall,
        by_model: bool,
    ) -> Step<Map> {
        let purpose = if by_model { Call::ModelsTool(call) } else { Call::ToolCell(call, at.id()) };
        let output = self.effect(at.path, purpose, &|_| true)?.result.clone()?;
        let (size, max) = (output.size(), signature.max_output_bytes);
        if size > max && by_model {
            return fail(
                ErrorCode::BudgetExhausted,
                format!("tool {} output exceeds its byte bound", call.tool),
            );
        }
        if size > max {
            return Err(Reason::ToolOutputTooLarge { cell: at.id(), size, max }.into());
        }
        self.ledger.charge(tariff::tool_call(signature.cost, size));
        Ok(output.as_map().cloned().ok_or_else(|| ToolCall::not_ports(&call.tool))?)
    }

    fn tool_request(
        &self,
        tool: &Text,
        signature: &ToolSignature,
        inputs: &Map,
        path: Text,
        budget: Option<CellBudget>,
    ) -> ToolCall {
        let document = value!({
            "contract": "algal.tool-effect.v1",
            "effect": signature.effect.name(),
            "inputs": inputs,
            "path": &path,
            "tool": tool,
        });
        let timeout = budget.and_then(|budget| budget.max_effect_ms).map(Duration::from_millis);
        let (digest, is_write) = (document.digest(), signature.effect == ToolEffect::Write);
        let idempotency_key = match (&self.runtime.services.process, self.id) {
            (Some(process), _) => process.key(digest),
            (None, Some(run)) if is_write => run.key(digest),
            (None, _) => digest,
        };
        ToolCall {
            tool: tool.clone(),
            inputs: inputs.clone(),
            path,
            digest,
            is_write,
            is_for_agent: false,
            idempotency_key,
            timeout,
            cancel: self.runtime.services.cancel.clone().unwrap_or_default(),
            beside: self.runtime.services.beside.clone(),
        }
    }
}

impl Run<'_> {
    /// Whether a cell that has just failed was reading a write's answer, as the one does that holds a tool to its
    /// declaration in source. The write has been made. A replay follows its receipt.
    pub(crate) fn refuses_a_write(&self, frame: &Frame, index: usize, path: &str) -> bool {
        let (graph, is_live) = (frame.graph, !self.replay.is_offline() && self.replay.cell(path).is_none());
        let is_write_made = |producer: usize| {
            let CellKind::Tool { name, .. } = &graph.manifest().cells()[producer].kind else { return false };
            let services = &self.runtime.services;
            matches!(frame.settled[producer], Settled::Committed(_))
                && services.signatures.get(name).is_some_and(|it| it.effect == ToolEffect::Write)
                && if is_live { services.is_real(name) } else { self.replay.ending_at(path).is_some() }
        };
        matches!(graph.manifest().cells()[index].kind, CellKind::Expr(_))
            && graph.nodes()[index].incoming.iter().any(|&edge| is_write_made(graph.wires()[edge].from.cell))
    }
}
