//! Edges, guards and the interface.

use super::port::port_map;
use super::{Field, program};
use crate::Result;
use crate::manifest::{Edge, Endpoint, Guard, Interface};

pub(super) fn edge(field: Field<'_>) -> Result<Edge> {
    let edge = field.closed(&["from", "to", "guard", "on"])?;
    Ok(Edge {
        from: endpoint(edge.required("from")?)?,
        to: endpoint(edge.required("to")?)?,
        guard: edge.read("guard", guard)?,
        on_fail: edge.read("on", check_on)?.is_some(),
    })
}

pub(super) fn interface(field: Field<'_>) -> Result<Interface> {
    let interface = field.closed(&["inputs", "outputs"])?;
    let side = |key| interface.read(key, |field| port_map(field, endpoint)).map(Option::unwrap_or_default);
    Ok(Interface { inputs: side("inputs")?, outputs: side("outputs")? })
}

fn endpoint(field: Field<'_>) -> Result<Endpoint> {
    let endpoint = field.closed(&["cell", "port"])?;
    Ok(Endpoint { cell: endpoint.required("cell")?.id()?, port: endpoint.required("port")?.id()? })
}

fn guard(field: Field<'_>) -> Result<Guard> {
    let guard = field.closed(&["equals", "field", "expr"])?;
    if let Some(envelope) = guard.optional("expr") {
        if guard.map.len() > 1 {
            return guard.fail(": expr cannot mix with equals/field");
        }
        return program(envelope, &["value"]).map(Guard::Expr);
    }
    let equals = guard.required("equals")?.label()?;
    Ok(match guard.read("field", Field::id)? {
        Some(field) => Guard::Field { field, equals },
        None => Guard::Label(equals),
    })
}

fn check_on(field: Field<'_>) -> Result<()> {
    let given = match field.value.as_str() {
        Some("fail") => return Ok(()),
        Some(other) => other.to_owned(),
        None => field.value.canonical(),
    };
    field.fail(format_args!(r#": unknown "{given}" — the only value is "fail""#))
}
