//! What a program takes and gives, as JSON Schema.

use std::collections::{BTreeMap, BTreeSet};

use algal_analysis::Questions;
use algal_analysis::typing::{Shape, Slot, Typing};
use algal_compiler::interface::interface;
use algal_compiler::types::Declared;
use algal_contract::manifest::{Endpoint, Port, PortType};
use algal_contract::{Digest, Map, Value, json, value};

use super::{Parameter, Program};

/// A program seen as a function.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Signature {
    /// The manifest's key, with `_` for `-`.
    pub name: String,
    /// The `///` comment above the program, or else the manifest's note or name.
    pub description: String,
    /// Its parameters, in the order of the source.
    pub inputs: Vec<Field>,
    /// Its results. Source has one. There are none if the manifest has no interface, or needs a host to be admitted.
    pub outputs: Vec<Field>,
    /// The default of each parameter that source gives one, as JSON text.
    pub defaults: BTreeMap<String, String>,
    /// The type that source declares for its result, as it is written.
    pub result_type: Option<String>,
    /// The names of that type's fields in their order, if it is a record.
    pub result_fields: Vec<String>,
    /// The path of each field in those types. A schema leaves out an optional one of the type `json`.
    field_paths: BTreeSet<String>,
}

/// A parameter or a result.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Field {
    /// What arguments and outputs call it.
    pub name: String,
    /// Its JSON Schema. `///` comments on a parameter and on its fields are descriptions there.
    pub schema: Value,
    /// Its cell and port.
    pub target: Endpoint,
    /// Whether it may be left out, as a parameter with a default may.
    pub optional: bool,
}

impl Signature {
    /// The JSON Schema of its arguments by name, with their defaults.
    pub fn input_schema(&self) -> Value {
        let property = |Field { name, schema, .. }: &Field| {
            let default = self.defaults.get(name).and_then(|text| json::parse(text).ok());
            let with_default =
                schema.as_map().zip(default).map(|(it, default)| it.with("default", default).into());
            (name.clone(), with_default.unwrap_or_else(|| schema.clone()))
        };
        let properties: Map = self.inputs.iter().map(property).collect();
        let required: Value = self.inputs.iter().filter(|it| !it.optional).map(|it| &it.name).collect();
        value!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
    }

    /// The JSON Schema of [its result](crate::Run::result).
    pub fn output_schema(&self) -> Value {
        match &self.outputs[..] {
            [] => value!({}),
            [only] => only.schema.clone(),
            several => {
                let properties: Map = several.iter().map(|it| (it.name.clone(), &it.schema)).collect();
                value!({ "type": "object", "properties": properties })
            }
        }
    }

    /// It changes with the names and types that a caller depends on, and not with a comment, a prompt or a default's value.
    pub fn digest(&self) -> Digest {
        let input = |it: &Field| value!([&it.name, it.optional, without_descriptions(&it.schema)]);
        let paths: Value = self.field_paths.iter().collect();
        value!([self.inputs.iter().map(input).collect::<Value>(), self.output_schema(), paths]).digest()
    }
}

/// Undoes [`describe`].
fn without_descriptions(schema: &Value) -> Value {
    let Some(mut keywords) = schema.as_map().map(|it| it.without("description")) else {
        return schema.clone();
    };
    if let Some(items) = schema.get("items") {
        keywords = keywords.with("items", without_descriptions(items));
    }
    let properties = schema.get("properties").and_then(Value::as_map).into_iter().flat_map(Map::iter);
    let properties: Map = properties
        .map(|(name, property)| (name.clone(), without_descriptions(property)))
        .filter(|(_, property)| *property != value!({}))
        .collect();
    if properties.is_empty() {
        keywords.without("properties")
    } else {
        keywords.with("properties", properties)
    }
    .into()
}

impl Program {
    /// The manifest's key, with `_` for `-`. For source, that is the name after `program`.
    pub fn name(&self) -> String {
        name_of(self.manifest.key())
    }

    /// What it takes and gives.
    pub fn signature(&self) -> Signature {
        let compiled = self.compiled();
        let typing = compiled.as_ref().and_then(|(files, compiler)| compiler.typing(&files.entry));
        let (slots, result) =
            typing.as_ref().and_then(Typing::program).map(|it| (it.parameters, it.result)).unzip();
        let result = result.flatten();
        let record = result.iter().filter(|shape| shape.variants().is_empty());
        let in_source = self.compilation().map_or(&[][..], |compiled| &compiled.parameters);
        let position = |target: &Endpoint| in_source.iter().position(|it| it.port == target.port);
        let input = |Parameter { name, target, port }: Parameter| {
            let slot = position(&target).and_then(|index| slots.as_ref()?.get(index));
            let described =
                typing.as_ref().zip(slot).map(|(typing, slot)| describe(typing, slot, &schema(port)));
            Field { name, schema: described.unwrap_or_else(|| schema(port)), target, optional: port.optional }
        };
        let mut inputs: Vec<Field> = self.parameters().into_iter().map(input).collect();
        inputs.sort_by_key(|field| position(&field.target));
        // Other comments are the author's own notes, and no model should see them.
        let written = typing.as_ref().and_then(|typing| typing.parse().root().program()?.description());
        let manifest = &self.manifest;
        Signature {
            name: self.name(),
            description: written.unwrap_or_else(|| manifest.note().unwrap_or(manifest.name()).to_string()),
            inputs,
            outputs: self.outputs().unwrap_or_default(),
            defaults: slots
                .iter()
                .flatten()
                .filter_map(|it| Some((it.name.to_string(), it.default.clone()?)))
                .collect(),
            result_fields: record.flat_map(Shape::fields).map(|field| field.name.to_string()).collect(),
            result_type: result.map(|shape| shape.to_string()),
            field_paths: self.field_paths().unwrap_or_default(),
        }
    }

    fn field_paths(&self) -> Option<BTreeSet<String>> {
        let (files, compiler) = self.compiled()?;
        let declared = interface(compiler.db(), compiler.file(&files.entry)?)?;
        let parameters = declared.parameters.iter().map(|(name, ty)| (name.text.as_str(), ty));
        Some(parameters.chain([("", &declared.result)]).flat_map(|(name, ty)| paths_in(name, ty)).collect())
    }

    /// The type of an output follows from the cells before it, so the manifest must be admitted.
    fn outputs(&self) -> Option<Vec<Field>> {
        let graph = self.admit_alone().ok()?;
        let outputs = self.manifest.interface()?.outputs.iter().map(|(name, target)| {
            let port = graph.outputs().ports.get(name)?;
            Some(Field {
                name: name.to_string(),
                schema: schema(port),
                target: target.clone(),
                optional: port.optional,
            })
        });
        outputs.collect()
    }
}

fn paths_in(path: &str, ty: &Declared) -> Vec<String> {
    let records = match ty {
        Declared::List { item: inner, .. } | Declared::Optional(inner) => return paths_in(path, inner),
        Declared::Record(record) => vec![(path.to_owned(), record)],
        Declared::Union(union) => {
            union.variants.iter().map(|it| (format!("{path}/{}", it.name.text), it)).collect()
        }
        _ => Vec::new(),
    };
    let mut paths = Vec::new();
    for (owner, record) in records {
        for field in &record.fields {
            let path = format!("{owner}.{}", field.name.text);
            paths.extend(paths_in(&path, &field.ty));
            paths.push(path);
        }
    }
    paths
}

pub(crate) fn name_of(key: &str) -> String {
    key.trim_start_matches("organism:").replace('-', "_")
}

pub(crate) fn schema(port: &Port) -> Value {
    let one = match &port.ty {
        PortType::Json(None) => value!({}),
        PortType::Json(Some(schema)) => schema.document().clone(),
        PortType::Choice(Some(labels)) => {
            value!({ "type": "string", "enum": labels.iter().collect::<Value>() })
        }
        PortType::Ref => value!({ "type": "string", "pattern": "^sha256:[0-9a-f]{64}$" }),
        PortType::Text | PortType::Choice(None) | PortType::Cap(_) => value!({ "type": "string" }),
    };
    if port.many { value!({ "type": "array", "items": one }) } else { one }
}

fn describe(typing: &Typing, slot: &Slot, schema: &Value) -> Value {
    let schema = describe_parts(typing, &slot.shape, schema);
    match schema.as_map().zip(typing.description(slot)) {
        Some((keywords, text)) => keywords.with("description", text).into(),
        None => schema,
    }
}

fn describe_parts(typing: &Typing, shape: &Shape, schema: &Value) -> Value {
    let Some(keywords) = schema.as_map() else { return schema.clone() };
    if let Some((item, items)) = shape.item().zip(keywords.get("items")) {
        return keywords.with("items", describe_parts(typing, &item, items)).into();
    }
    let mut properties = keywords.get("properties").and_then(Value::as_map).cloned().unwrap_or_default();
    for field in shape.fields() {
        // A `json` field has no schema of its own.
        let bare = properties.get(&field.name).cloned().unwrap_or_else(|| value!({}));
        let described = describe(typing, &field, &bare);
        if described != bare {
            properties = properties.with(field.name, described);
        }
    }
    if properties.is_empty() { schema.clone() } else { keywords.with("properties", properties).into() }
}
