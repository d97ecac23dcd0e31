//! Checking edges and resolving their ends.

use super::error::refuse;
use super::{AdmitError, Node, PortIndex, Site, Wire};
use crate::ErrorCode::{GuardInvalid, ManifestInvalid, TypeMismatch};
use crate::manifest::{Edge, Guard, Manifest, Port, PortType};
use crate::{Error, Result};

/// The wire of each edge. Each node also learns which edges touch it.
pub(super) fn resolve(manifest: &Manifest, nodes: &mut [Node]) -> Result<Vec<Wire>, AdmitError> {
    let mut wires = Vec::with_capacity(manifest.edges().len());
    for (index, edge) in manifest.edges().iter().enumerate() {
        let wire = check(manifest, nodes, &wires, index)
            .map_err(|error| AdmitError::new(error, manifest, Site::Edge(index)))?;
        nodes[wire.from.cell].handled |= edge.on_fail;
        nodes[wire.to.cell].incoming.push(index);
        wires.push(wire);
    }
    Ok(wires)
}

/// Checks the edge at `index`, given the wires of those before it.
fn check(manifest: &Manifest, nodes: &[Node], earlier: &[Wire], index: usize) -> Result<Wire> {
    let numbered = |error: Error| Error::new(error.code, format!("edge {index}: {}", error.message));
    let invalid = |message| Error::new(ManifestInvalid, message);
    let edge @ Edge { from, to, .. } = &manifest.edges()[index];
    let cell = |end, id: &str| {
        manifest.position(id).ok_or_else(|| numbered(invalid(format!(r#"unknown {end} cell "{id}""#))))
    };
    let (producer, consumer) = (cell("from", &from.cell)?, cell("to", &to.cell)?);
    // This one message goes without the edge's number.
    let output = (nodes[producer].outputs.position(&from.port))
        .ok_or_else(|| invalid(format!(r#"cell "{}" has no output port "{}""#, from.cell, from.port)))?;
    let input = (nodes[consumer].inputs.position(&to.port))
        .ok_or_else(|| numbered(invalid(format!(r#"cell "{}" has no input port "{}""#, to.cell, to.port))))?;
    let wire = Wire {
        from: PortIndex { cell: producer, port: output },
        to: PortIndex { cell: consumer, port: input },
    };

    let (given, taken) = (&nodes[producer].outputs[output].1, &nodes[consumer].inputs[input].1);
    check_types(edge, given, taken).map_err(numbered)?;
    if let Some(&rival) = nodes[consumer].incoming.iter().find(|&&other| earlier[other].to == wire.to) {
        check_sharing(edge, &manifest.edges()[rival], taken).map_err(numbered)?;
    }
    Ok(wire)
}

fn check_types(Edge { from, to, guard, on_fail }: &Edge, given: &Port, taken: &Port) -> Result<()> {
    match (on_fail, guard) {
        (true, Some(_)) => refuse(GuardInvalid, r#"guard is not valid on an on:"fail" edge"#),
        (true, None) if taken.ty.is_json() => Ok(()),
        (true, None) => refuse(
            TypeMismatch,
            format!(
                r#"on:"fail" delivers a failure record — consumer port "{to}" must be json, got {taken}"#
            ),
        ),
        (false, _) if !given.can_feed(taken) => {
            refuse(TypeMismatch, format!("{from} ({given}) cannot feed {to} ({taken})"))
        }
        (false, Some(guard)) => check_guard(guard, given),
        (false, None) => Ok(()),
    }
}

fn check_guard(guard: &Guard, given: &Port) -> Result<()> {
    let message = match guard {
        Guard::Field { .. } if !given.ty.is_json() => {
            format!("field guard requires a json producer, got {given}")
        }
        Guard::Label(_) if !matches!(given.ty, PortType::Choice(_)) => {
            format!("guard requires a choice producer, got {given}")
        }
        Guard::Label(label) if given.ty.excludes(label) => {
            format!(r#"guard label "{label}" not in producer labels"#)
        }
        _ => return Ok(()),
    };
    refuse(GuardInvalid, message)
}

/// Checks that `edge` may lead into the port that `rival` already leads into.
fn check_sharing(edge: &Edge, rival: &Edge, taken: &Port) -> Result<()> {
    let fault = if edge.on_fail != rival.on_fail {
        r#"mixes normal and on:"fail" edges"#
    } else if !taken.many {
        "already has an edge; inputs are single-assignment"
    } else {
        return Ok(());
    };
    refuse(ManifestInvalid, format!(r#"input port "{}" {fault}"#, edge.to))
}
