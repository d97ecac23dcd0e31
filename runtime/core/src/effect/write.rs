//! What keeps a write from being made twice, or dropped as the repeat of another.

use algal_contract::admit::{Callee, Graph, ToolEffect, ToolSignature};
use algal_contract::manifest::CellKind;
use algal_contract::receipt::RUNTIME_VERSION;
use algal_contract::{Digest, Error, ErrorCode, Reason, Receipt, Result, Text, Value, value};

use super::{Reply, Services, ToolCall};
use crate::ports::check_outputs;

/// In `runtime.version`, which replay takes as recorded, this comes before the id.
const ID_MARK: &str = "+run.";

/// Tells a run outside a process from every other, also from one with the same arguments and answers.
#[derive(Clone, Copy)]
pub(crate) struct RunId(Digest);

impl RunId {
    /// `None` for a run that needs none, so that its receipt holds nothing random.
    pub(crate) fn new(graph: &Graph, services: &Services) -> Result<Option<RunId>> {
        if services.process.is_some() || !services.can_write(graph) {
            return Ok(None);
        }
        Ok(Some(RunId(crate::random::digest()?)))
    }

    /// That of the run which a checkpoint continues.
    pub(crate) fn of(checkpoint: &Receipt) -> Option<RunId> {
        Digest::from_hex(checkpoint.runtime_version.split_once(ID_MARK)?.1).map(RunId)
    }

    /// The `runtime.version` of a receipt from which the run may be continued.
    pub(crate) fn stamp(self) -> Text {
        format!("{RUNTIME_VERSION}{ID_MARK}{}", self.0.hex()).into()
    }

    pub(crate) fn key(self, request: Digest) -> Digest {
        value!({ "contract": "algal.run-effect.v1", "run": self.0, "requestDigest": request }).digest()
    }
}

impl Services {
    pub(crate) fn is_real(&self, tool: &str) -> bool {
        self.tools.get(tool).is_some_and(|tool| !tool.is_script())
    }

    /// Whether a run of this graph could change the world. A spawned manifest could name any tool.
    pub(crate) fn can_write(&self, graph: &Graph) -> bool {
        let writes = |name: &Text, signature: &ToolSignature| {
            signature.effect == ToolEffect::Write && self.is_real(name)
        };
        graph.any_cell(&|cell, node| match cell.kind {
            CellKind::Spawn => self.signatures.iter().any(|(name, signature)| writes(name, signature)),
            _ => node
                .callees
                .iter()
                .any(|(name, callee)| matches!(callee, Callee::Tool(it) if writes(name, it))),
        })
    }
}

/// The reply of a write tool, as it is recorded. An answer that the run would refuse leaves the outcome as unknown
/// as no answer does: as an ordinary failure, it would invite a `catch` to write again.
pub(super) fn settle(call: &ToolCall, signature: &ToolSignature, mut reply: Reply) -> Reply {
    let cause = match &reply.result {
        Ok(answer) => check_answer(&call.tool, signature, answer)
            .err()
            .map(|misfit| Error::new(misfit.code, format!("{}; it answered {answer}", misfit.message))),
        // It may have got any way along, and as a suspension it would be sent again.
        Err(error) if Reason::of(error) == Some(Reason::Cancelled) => {
            Some(Error::new(ErrorCode::ToolFailed, &error.message))
        }
        Err(error) => (reply.uncertain && error.code != ErrorCode::EffectSuspended).then(|| error.clone()),
    };
    let Some(cause) = cause else { return reply };
    reply.result = Err(Error::of_uncertain_write(&call.tool, call.idempotency_key, &cause));
    reply.uncertain()
}

/// Whether a tool with this signature could have given this answer.
pub fn check_answer(tool: &str, signature: &ToolSignature, answer: &Value) -> Result<()> {
    let outputs = answer.as_map().ok_or_else(|| ToolCall::not_ports(tool))?;
    let (size, most) = (answer.size(), signature.max_output_bytes);
    if size > most {
        return Err(Error::new(ErrorCode::BudgetExhausted, format!("output {size}B exceeds {most}B")));
    }
    super::live::check_depth(answer.clone())?;
    check_outputs("output", &signature.outputs, outputs)?;
    match signature.outputs.iter().find(|(name, port)| !port.optional && !outputs.contains_key(name)) {
        Some((name, _)) => Err(Error::new(ErrorCode::TypeMismatch, format!("output.{name} is missing"))),
        None => Ok(()),
    }
}
