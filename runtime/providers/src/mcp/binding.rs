//! How a signature's ports meet the parameters and results of a server's tool.

use std::collections::BTreeMap;

use algal_contract::admit::{ToolEffect, ToolSignature};
use algal_contract::manifest::{Port, PortType};
use algal_contract::{Map, Text, Value, json};
use rmcp::model::{CallToolResult, JsonObject, Tool};
use serde_json::Value as Json;

pub(super) struct Binding {
    /// The server's name for each input port.
    parameters: BTreeMap<Text, String>,
    outputs: Vec<(Text, Port)>,
}

impl Binding {
    /// The error says how the two disagree.
    pub(super) fn new(signature: &ToolSignature, tool: &Tool) -> Result<Binding, String> {
        let read_only = tool.annotations.as_ref().and_then(|annotations| annotations.read_only_hint);
        if signature.effect == ToolEffect::Read && read_only == Some(false) {
            return Err("it is declared `read`, but the server says that it is not read-only".into());
        }
        let outputs: Vec<_> =
            signature.outputs.iter().map(|(name, port)| (name.clone(), port.clone())).collect();
        if let Some(schema) = &tool.output_schema {
            for (name, port) in &outputs {
                member_for("output", name, port, schema)?;
            }
        }
        let mut parameters = BTreeMap::new();
        let required = tool.input_schema.get("required").and_then(Json::as_array);
        let mut unmet: Vec<&str> = required.into_iter().flatten().filter_map(Json::as_str).collect();
        for (name, port) in signature.inputs.iter() {
            let parameter = member_for("input", name, port, &tool.input_schema)?;
            if port.optional && unmet.contains(&parameter.as_str()) {
                return Err(format!("input `{name}` is optional, but the server requires it"));
            }
            unmet.retain(|required| *required != parameter);
            parameters.insert(name.clone(), parameter);
        }
        match unmet.first() {
            Some(parameter) => Err(format!("the server requires `{parameter}`, and no input supplies it")),
            None => Ok(Binding { parameters, outputs }),
        }
    }

    pub(super) fn arguments(&self, inputs: &Map) -> serde_json::Result<JsonObject> {
        // Through canonical text, so that a whole number reaches an `integer` parameter with no fraction.
        let given = self.parameters.iter().filter_map(|(port, name)| Some((name, inputs.get(port)?)));
        given.map(|(name, value)| Ok((name.clone(), serde_json::from_str(&value.canonical())?))).collect()
    }

    /// The values for the output ports, if the result has them.
    pub(super) fn outputs(&self, result: &CallToolResult) -> Option<Map> {
        let structured = result.structured_content.as_ref().and_then(|it| json::parse(it.to_string()).ok());
        let text = text_of(result);
        let whole = structured.or_else(|| json::parse_keeping_digits(text.as_ref()?).ok());
        let picked = whole.as_ref().and_then(|whole| self.pick(whole.as_map()?));
        picked.or_else(|| match self.outputs.as_slice() {
            [] => Some(Map::new()),
            [(name, port)] => {
                let text = text.map(Value::from);
                let value = if port_types(port) == ["string"] { text } else { whole.or(text) };
                Some(Map::from_iter([(name.clone(), value?)]))
            }
            _ => None,
        })
    }

    fn pick(&self, members: &Map) -> Option<Map> {
        let mut outputs = Vec::new();
        for (name, port) in &self.outputs {
            let member = matching(name, members.keys().map(Text::as_str)).and_then(|key| members.get(key));
            match member {
                None | Some(Value::Null) if port.optional => {}
                member => outputs.push((name.clone(), member?.clone())),
            }
        }
        Some(outputs.into())
    }
}

/// The text blocks of a result, if it has any.
pub(super) fn text_of(result: &CallToolResult) -> Option<String> {
    let blocks: Vec<&str> =
        result.content.iter().filter_map(|it| Some(it.as_text()?.text.as_str())).collect();
    (!blocks.is_empty()).then(|| blocks.join("\n"))
}

/// `a`, `b`, or the word for none.
pub(super) fn listed<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let names: Vec<String> = names.map(|name| format!("`{name}`")).collect();
    if names.is_empty() { "none".into() } else { names.join(", ") }
}

/// The name of the member of an object schema that a port stands for.
fn member_for(side: &str, name: &str, port: &Port, schema: &JsonObject) -> Result<String, String> {
    let properties = schema.get("properties").and_then(Json::as_object);
    let names = || properties.into_iter().flat_map(JsonObject::keys).map(String::as_str);
    let Some((member, published)) = matching(name, names()).and_then(|key| properties?.get_key_value(key))
    else {
        let open = schema.get("additionalProperties").is_some_and(|others| *others != false);
        if open || (side == "output" && properties.is_none()) {
            return Ok(name.replace('-', "_"));
        }
        return Err(format!("the server has no {side} `{name}`; it has {}", listed(names())));
    };
    let (ours, theirs) = (port_types(port), schema_types(published));
    if ours.is_empty() || theirs.is_empty() || ours.iter().any(|ty| theirs.contains(ty)) {
        return Ok(member.clone());
    }
    let [ours, theirs] = [ours, theirs].map(|types| types.join(" or "));
    Err(format!("{side} `{name}` is declared as {ours}, but the server's is {theirs}"))
}

/// The name that is the port's own, or else the same in snake_case or camelCase.
fn matching<'a>(port: &str, mut names: impl Iterator<Item = &'a str> + Clone) -> Option<&'a str> {
    let letters = |name: &str| name.replace(['-', '_'], "").to_ascii_lowercase();
    names
        .clone()
        .find(|name| name.replace('_', "-") == port)
        .or_else(|| names.find(|name| letters(name) == letters(port)))
}

/// The JSON types that a port holds. None stands for any.
fn port_types(port: &Port) -> Vec<String> {
    match &port.ty {
        _ if port.many => vec!["array".into()],
        PortType::Json(None) => Vec::new(),
        PortType::Json(Some(schema)) => {
            serde_json::to_value(schema.document()).map(|schema| schema_types(&schema)).unwrap_or_default()
        }
        _ => vec!["string".into()],
    }
}

/// The JSON types that a schema plainly names. None stands for any.
fn schema_types(schema: &Json) -> Vec<String> {
    let name = |ty: &Json| ty.as_str().map(|ty| if ty == "integer" { "number" } else { ty }.to_owned());
    match (schema.get("type"), schema.get("anyOf").or(schema.get("oneOf"))) {
        (Some(Json::Array(types)), _) => types.iter().filter_map(name).collect(),
        (Some(ty), _) => name(ty).into_iter().collect(),
        (None, Some(Json::Array(choices))) => {
            let choices: Vec<_> = choices.iter().map(schema_types).collect();
            if choices.iter().any(Vec::is_empty) { Vec::new() } else { choices.concat() }
        }
        _ => Vec::new(),
    }
}
