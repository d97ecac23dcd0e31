//! Port types, port maps and output contracts.

use std::sync::Arc;

use super::{Field, KIND_UNITS, Object, names, program};
use crate::manifest::{Labels, Output, Port, PortType, Ports, limits};
use crate::schema::holder::{schema, schema_version};
use crate::{Map, Result, Text, Value};

/// The keys of a constant's port. Every other port has all but the first.
const CONSTANT_KEYS: &[&str] =
    &["value", "type", "optional", "many", "labels", "schemaVersion", "schema", "capability"];

pub(crate) fn input_ports(field: Field<'_>) -> Result<Ports> {
    Ok(port_map(field, port)?.into_iter().collect())
}

pub(crate) fn output_ports(field: Field<'_>) -> Result<Ports> {
    Ok(port_map(field, |field| single(field, port(field)?))?.into_iter().collect())
}

/// A cell's `inputs`, which may be left out.
pub(super) fn declared_inputs(cell: &Object<'_>) -> Result<Ports> {
    Ok(cell.read("inputs", input_ports)?.unwrap_or_default())
}

/// The ports of a `const` cell, and their values.
pub(super) fn constants(field: Field<'_>) -> Result<(Ports, Map)> {
    let constants = port_map(field, constant)?;
    let values = constants.iter().map(|(name, (_, value))| (name.clone(), value)).collect();
    Ok((constants.into_iter().map(|(name, (port, _))| (name, port)).collect(), values))
}

/// A map from port names to whatever `read` gives.
pub(super) fn port_map<T>(field: Field<'_>, read: impl Fn(Field<'_>) -> Result<T>) -> Result<Vec<(Text, T)>> {
    let ports = field.object()?;
    if ports.map.len() > limits::PORTS {
        return field.fail(format_args!(" exceeds {} ports", limits::PORTS));
    }
    let entry = |(name, field)| Ok((ports.describe(&Value::from(name), "port name").id()?, read(field)?));
    ports.members().map(entry).collect()
}

fn constant(field: Field<'_>) -> Result<(Port, Value)> {
    let object = field.object()?;
    let value = object.required("value")?.value.clone();
    object.allow(CONSTANT_KEYS)?;
    let port = spelt_out(&object)?;
    if matches!(port.ty, PortType::Cap(_)) {
        return field.fail(": const cells cannot mint capability handles");
    }
    Ok((single(field, port)?, value))
}

fn single(field: Field<'_>, port: Port) -> Result<Port> {
    if port.many { field.fail(": many is only valid on input ports") } else { Ok(port) }
}

fn port(field: Field<'_>) -> Result<Port> {
    match field.value.as_str() {
        None => spelt_out(&field.closed(&CONSTANT_KEYS[1..])?),
        Some("text") => Ok(Port::TEXT),
        Some("json") => Ok(Port::JSON),
        Some("choice") => Ok(Port::new(PortType::Choice(None))),
        Some("ref") => Ok(Port::REF),
        Some("cap") => field.fail(": cap ports require a capability class"),
        Some(other) => field.fail(format_args!(r#": unknown port type "{other}""#)),
    }
}

fn spelt_out(port: &Object<'_>) -> Result<Port> {
    let ty = port.required("type")?.text(KIND_UNITS)?;
    if !["text", "json", "choice", "ref", "cap"].contains(&ty.as_str()) {
        return port.fail(format_args!(r#".type: unknown "{ty}""#));
    }
    let needs = |field: Field<'_>, wanted: &str| match ty == wanted {
        true => Ok(()),
        false => field.fail(format_args!(r#" requires type "{wanted}""#)),
    };
    let (optional, many) = (port.flag("optional")?, port.flag("many")?);
    let labels = port.read("labels", |field| {
        let labels = port_labels(field)?;
        needs(field, "choice").map(|()| labels)
    })?;
    let version = schema_version(port)?;
    let schema = port.read("schema", |field| needs(field, "json").and_then(|()| schema(field, version)))?;
    let class = port.read("capability", |field| needs(field, "cap").and_then(|()| field.id()))?;
    let ty = match (ty.as_str(), class) {
        ("text", _) => PortType::Text,
        ("json", _) => PortType::Json(schema),
        ("choice", _) => PortType::Choice(labels),
        ("ref", _) => PortType::Ref,
        (_, Some(class)) => PortType::Cap(class),
        (_, None) => return port.fail(r#".capability is required for type "cap""#),
    };
    Ok(Port { ty, optional, many })
}

fn port_labels(field: Field<'_>) -> Result<Arc<[Text]>> {
    let labels = field.items(|label| label.label())?;
    if labels.len() > limits::LABELS {
        return field.fail(format_args!(" exceeds {}", limits::LABELS));
    }
    Ok(labels.into())
}

/// The output contract of a cell with these inputs.
pub(super) fn output(field: Field<'_>, inputs: &Ports) -> Result<Output> {
    let output = field.object()?;
    match output.required("kind")?.text(KIND_UNITS)?.as_str() {
        "text" => output.allow(&["kind"]).map(|()| Output::Text),
        "json" => {
            output.allow(&["kind", "schemaVersion", "schema"])?;
            let version = schema_version(&output)?;
            schema(output.required("schema")?, version).map(Output::Json)
        }
        "choice" => choice(&output, inputs),
        other => output.fail(format_args!(r#".kind: unknown "{other}""#)),
    }
}

fn choice(output: &Object<'_>, inputs: &Ports) -> Result<Output> {
    output.allow(&["kind", "labels", "labelsExpr", "onMiss"])?;
    let labels = match output.optional("labelsExpr") {
        Some(_) if output.has("labels") => return output.fail(" declares labels or labelsExpr, not both"),
        Some(field) => Labels::Computed(program(field, &names(inputs))?),
        None => {
            let labels = output.required("labels")?;
            Labels::Fixed(labels.distinct(limits::LABELS, |label| label.label(), |label| label)?.into())
        }
    };
    match output.read("onMiss", Field::label)? {
        Some(label) if labels.exclude(&label) => {
            output.fail(format_args!(r#".onMiss "{label}" is not a declared label"#))
        }
        on_miss => Ok(Output::Choice { labels, on_miss }),
    }
}
