//! `/openapi.json`: the routes that every project has, and two for each of its programs.

use algal::contract::json;
use algal::{Map, Value, value};

use crate::catalog::{Catalog, Served};

const SHARED: &str = include_str!("openapi.json");

pub(super) fn document(catalog: &Catalog) -> Value {
    let shared = json::parse(SHARED).expect("it is JSON");
    let members = |value: Option<&Value>| value.and_then(Value::as_map).cloned().unwrap_or_default();
    let mut paths: Map = members(shared.get("paths"));
    for served in catalog.all() {
        let name = &served.signature.name;
        paths = paths.with(format!("/v1/programs/{name}/processes"), value!({ "post": start(served) }));
        if !served.conduct.waits {
            paths = paths.with(format!("/v1/programs/{name}/runs"), value!({ "post": run(served) }));
        }
    }
    let info = value!({ "title": catalog.project(), "version": env!("CARGO_PKG_VERSION") });
    members(Some(&shared)).with("info", info).with("paths", paths).into()
}

fn run(served: &Served) -> Value {
    let content = value!({
        "application/json": { "schema": with_result("Run", served) },
        "text/event-stream": { "schema": { "type": "string" } },
    });
    let responses = value!({
        "200": { "description": "The run, which may have failed.", "content": content },
        "default": reference("responses", "Refusal"),
    });
    operation(served, "run", value!([]), responses)
}

fn start(served: &Served) -> Value {
    let content = value!({ "application/json": { "schema": with_result("Process", served) } });
    let responses = value!({
        "200": { "description": "The process that an earlier, equal request made.", "content": content.clone() },
        "202": { "description": "The process, which is stored and will be run.", "content": content },
        "default": reference("responses", "Refusal"),
    });
    let parameters = value!([reference("parameters", "newName"), reference("parameters", "idempotencyKey")]);
    operation(served, "start", parameters, responses)
}

fn operation(served: &Served, verb: &str, parameters: Value, responses: Value) -> Value {
    let signature = &served.signature;
    let content = value!({ "application/json": { "schema": signature.input_schema() } });
    let is_needed = signature.inputs.iter().any(|it| !it.optional);
    Value::of_present([
        ("operationId", Some(format!("{verb}_{}", signature.name).into())),
        ("description", served.description().map(Value::from)),
        ("tags", Some(value!(["programs"]))),
        ("parameters", Some(parameters)),
        ("requestBody", Some(value!({ "required": is_needed, "content": content }))),
        ("responses", Some(responses)),
    ])
}

fn with_result(shape: &str, served: &Served) -> Value {
    let own = value!({ "type": "object", "properties": { "result": served.signature.output_schema() } });
    value!({ "allOf": [reference("schemas", shape), own] })
}

fn reference(section: &str, name: &str) -> Value {
    value!({ "$ref": format!("#/components/{section}/{name}") })
}
