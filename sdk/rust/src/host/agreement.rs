//! Holds what a program declares about a tool against what its host has.

use algal_contract::admit::ToolSignature;
use algal_contract::manifest::{Port, PortType};
use algal_contract::{Error, ErrorCode, Result};

use crate::program::{Program, Signatures};

pub(super) fn check(program: &Program, host: &Signatures) -> Result<()> {
    let Some(source) = &program.source else { return Ok(()) };
    for tool in program.tools() {
        if let Some(reason) = host.get(&tool.name).and_then(|real| disagreement(&tool.signature, real)) {
            let place = source.files.place(&tool.location);
            let message = format!(
                "{place}: this declaration disagrees with the host's tool \"{}\": {reason}",
                tool.name
            );
            return Err(Error::new(ErrorCode::InterfaceMismatch, message));
        }
    }
    Ok(())
}

fn disagreement(declared: &ToolSignature, real: &ToolSignature) -> Option<String> {
    if declared.effect != real.effect {
        return Some(format!(
            "it is a `{}` tool, and is declared as `{}`",
            real.effect.name(),
            declared.effect.name()
        ));
    }
    let mut needed = real.inputs.iter().filter(|(_, port)| !port.optional);
    if let Some((name, _)) = needed.find(|(name, _)| declared.inputs.get(name).is_none()) {
        return Some(format!("it needs the input `{name}`, which is not declared"));
    }
    let sides = [("input", &declared.inputs, &real.inputs), ("output", &declared.outputs, &real.outputs)];
    sides.into_iter().find_map(|(side, declared, real)| {
        declared.iter().find_map(|(name, claimed)| {
            let Some(actual) = real.get(name) else { return Some(format!("it has no {side} `{name}`")) };
            let differs = match kind(claimed).zip(kind(actual)) {
                Some((claimed, actual)) if claimed != actual => true,
                _ => side == "input" && !claimed.can_feed(actual),
            };
            let word = |port: &Port| kind(port).unwrap_or_else(|| port.to_string());
            differs.then(|| {
                format!("its {side} `{name}` is {}, and is declared as {}", word(actual), word(claimed))
            })
        })
    })
}

/// The one kind of value that a port holds, unless it allows several.
fn kind(port: &Port) -> Option<String> {
    let word = match &port.ty {
        PortType::Cap(class) => return Some(format!("cap \"{class}\"")),
        PortType::Json(schema) => schema.as_ref()?.document().get("type")?.as_str()?,
        _ => "string",
    };
    let word = match word {
        "string" => "text",
        "integer" => "number",
        "array" => "a list",
        "object" => "a record",
        other => other,
    };
    Some(word.into())
}
