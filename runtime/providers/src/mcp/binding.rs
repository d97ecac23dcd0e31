//! How a signature's ports meet the parameters and results of a server's tool.

use std::collections::BTreeMap;

use algal_contract::admit::ToolSignature;
use algal_contract::manifest::Port;
use algal_contract::{Map, Text};
use algal_runtime::ToolCall;
use rmcp::model::JsonObject;
use serde_json::Value as Json;

use super::listing::McpListing;
use super::names::{mcp_listed, mcp_member};
use super::outputs::{Outputs, WRAPPER, schema_of};
use super::schema::McpSchema;
use super::{content, images};

pub(super) struct Binding {
    /// The server's name for each input port.
    parameters: BTreeMap<Text, String>,
    input_schema: Json,
    pub(super) outputs: Outputs,
}

impl Binding {
    /// The error says how the two disagree.
    pub(super) fn new(signature: &ToolSignature, tool: &McpListing) -> Result<Binding, String> {
        let is_wrapped = check_outputs(signature, tool.output_schema.as_ref().map(McpSchema::new))?;
        let (schema, mut parameters) = (McpSchema::new(&tool.input_schema), BTreeMap::new());
        let mut unmet = schema.required();
        for (name, port) in signature.inputs.iter() {
            let parameter = member_for("input", name, port, schema)?;
            if port.optional && unmet.contains(&parameter.as_str()) {
                return Err(format!("input `{name}` is optional, but the server requires it"));
            }
            unmet.retain(|required| *required != parameter);
            parameters.insert(name.clone(), parameter);
        }
        if let Some(parameter) = unmet.first() {
            return Err(format!("the server requires `{parameter}`, and no input supplies it"));
        }
        let outputs = Outputs::new(signature, is_wrapped);
        Ok(Binding { parameters, input_schema: tool.input_schema.clone(), outputs })
    }

    pub(super) fn arguments(&self, inputs: &Map) -> serde_json::Result<JsonObject> {
        let (schema, mut arguments) = (McpSchema::new(&self.input_schema), JsonObject::new());
        for (port, name) in &self.parameters {
            // A call must give every parameter, so null is a program's only way to leave one out.
            let is_required = || schema.required().contains(&name.as_str());
            let Some(value) = inputs.get(port).filter(|value| !value.is_null() || is_required()) else {
                continue;
            };
            // Through canonical text, so that a whole number reaches an `integer` parameter with no fraction.
            let mut value = serde_json::from_str(&value.canonical())?;
            if let Some(member) = schema.members().find(|member| member.name == name) {
                member.schema.drop_nulls(&mut value);
            }
            arguments.insert(name.clone(), value);
        }
        Ok(arguments)
    }

    /// Gives the arguments the bytes of their images.
    pub(super) fn embed_images(
        &self,
        arguments: &mut JsonObject,
        call: &ToolCall,
    ) -> algal_contract::Result<()> {
        let schema = McpSchema::new(&self.input_schema);
        arguments.iter_mut().try_for_each(|(name, value)| images::embed(value, schema.member(name), call))
    }
}

/// Whether the ports are to be filled from inside the wrapper that Python's SDK puts round a function's result.
fn check_outputs(signature: &ToolSignature, schema: Option<McpSchema>) -> Result<bool, String> {
    let Some(schema) = schema else { return Ok(false) };
    let ports: Vec<_> = signature
        .outputs
        .iter()
        .filter(|(name, port)| !content::is_view(name) && images::held_by(port).is_none())
        .collect();
    let check =
        |schema| ports.iter().try_for_each(|(name, port)| member_for("output", name, port, schema).map(drop));
    let members: Vec<_> = schema.members().collect();
    let inner = match members[..] {
        [only] if only.name == WRAPPER && ports.iter().all(|(name, _)| *name != WRAPPER) => only.schema,
        _ => return check(schema).map(|()| false),
    };
    let types = inner.types();
    // Text may hold a JSON object.
    let can_have_members = types.is_empty() || types.contains(&"object") || types.contains(&"string");
    let by_name = if can_have_members { check(inner) } else { check(schema) };
    match ports[..] {
        [(name, port)] => by_name.or_else(|_| check_type("output", name, port, inner)),
        _ => by_name,
    }
    .map(|()| true)
}

/// The name of the member of an object schema that a port stands for.
fn member_for(side: &str, name: &str, port: &Port, schema: McpSchema) -> Result<String, String> {
    let names = || schema.members().map(|member| member.name);
    let found = mcp_member(name, names()).and_then(|key| schema.members().find(|member| member.name == key));
    let Some(member) = found else {
        let is_open = !matches!(schema.keyword("additionalProperties"), Json::Null | Json::Bool(false));
        if is_open || (side == "output" && schema.keyword("properties").is_null()) {
            return Ok(name.replace('-', "_"));
        }
        return Err(format!("the server has no {side} `{name}`; it has {}", mcp_listed(names())));
    };
    check_type(side, name, port, member.schema).map(|()| member.name.into())
}

fn check_type(side: &str, name: &str, port: &Port, published: McpSchema) -> Result<(), String> {
    let declared = schema_of(port);
    let [ours, theirs] = [McpSchema::new(&declared), published].map(|schema| {
        schema.types().into_iter().map(|ty| if ty == "integer" { "number" } else { ty }).collect::<Vec<_>>()
    });
    let is_base64 = images::held_by(port) == Some(images::Holds::One) && theirs.contains(&"string");
    if is_base64 || ours.is_empty() || theirs.is_empty() || ours.iter().any(|ty| theirs.contains(ty)) {
        return Ok(());
    }
    let [ours, theirs] = [ours, theirs].map(|types| types.join(" or "));
    Err(format!("{side} `{name}` is declared as {ours}, but the server's is {theirs}"))
}
