//! What a host says about one of its tools.

use std::fmt::Display;

use crate::field::Field;
use crate::manifest::parse;
use crate::manifest::{Ports, limits};
use crate::{Result, Value, value};

/// The reserved tool through which a model reads back its own context.
pub const CONTEXT_TOOL: &str = "agent.context.local.v1";

/// The ports and the price of a tool.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ToolSignature {
    /// What it takes.
    pub inputs: Ports,
    /// What it gives.
    pub outputs: Ports,
    /// Whether it changes anything.
    pub effect: ToolEffect,
    /// The work units of one call, on top of the size of its output.
    pub cost: u64,
    /// The most canonical bytes of outputs that one call may give.
    pub max_output_bytes: usize,
}

/// Whether a tool changes anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ToolEffect {
    /// It only looks.
    Read,
    /// It may change the world.
    Write,
}

impl ToolEffect {
    /// The effect as signatures spell it.
    pub fn name(self) -> &'static str {
        match self {
            ToolEffect::Read => "read",
            ToolEffect::Write => "write",
        }
    }
}

impl ToolSignature {
    /// Reads a signature, which messages call `path`.
    ///
    /// # Errors
    ///
    /// `PARSE_FAILED` for a missing, unknown or malformed member.
    pub fn parse(document: &Value, path: &dyn Display) -> Result<ToolSignature> {
        let signature =
            Field::root(document, path).closed(&["inputs", "outputs", "effect", "cost", "maxOutputBytes"])?;
        Ok(ToolSignature {
            inputs: parse::input_ports(signature.required("inputs")?)?,
            outputs: parse::output_ports(signature.required("outputs")?)?,
            effect: effect(signature.required("effect")?)?,
            cost: signature.required("cost")?.integer(limits::TOOL_COST)?,
            max_output_bytes: signature.required("maxOutputBytes")?.integer(limits::MAX_BYTES)?,
        })
    }

    /// The signature with its ports in normal form.
    pub fn to_value(&self) -> Value {
        value!({
            "cost": self.cost,
            "effect": self.effect.name(),
            "inputs": self.inputs.to_value(),
            "maxOutputBytes": self.max_output_bytes,
            "outputs": self.outputs.to_value(),
        })
    }
}

fn effect(field: Field<'_>) -> Result<ToolEffect> {
    match field.value.as_str() {
        Some("read") => Ok(ToolEffect::Read),
        Some("write") => Ok(ToolEffect::Write),
        _ => field.fail(r#" must be "read" or "write""#),
    }
}
