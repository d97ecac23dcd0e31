//! Schema version 100, which the reference implementation does not have.

use algal_contract::SchemaVersion::{Extended, V2, V3};
use algal_contract::admit::ToolSignature;
use algal_contract::{Format, Manifest, Map, Result, Schema, Value, value};

use crate::schema::{assert_refused, check};

fn variant(label: &str, fields: &[(&str, Value)]) -> Value {
    let tag = ("kind", value!({ "type": "string", "enum": [label] }));
    let properties: Map = fields.iter().cloned().chain([tag]).collect();
    value!({ "type": "object", "required": properties.keys().collect::<Value>(), "properties": properties })
}

fn union(variants: impl IntoIterator<Item = Value>) -> Value {
    value!({ "type": "object", "anyOf": variants.into_iter().collect::<Value>() })
}

fn labels(count: usize) -> impl Iterator<Item = String> {
    (0..count).map(|number| format!("l{number}"))
}

fn manifest(cell: Value) -> Result<Manifest> {
    Manifest::parse(
        &value!({ "contract": "algal.organism.v1", "key": "organism:a", "name": "A", "cells": [cell] }),
    )
}

#[test]
fn the_length_of_a_list_comes_before_its_items() {
    let schema = r#"{"type":["array","null"],"minItems":1,"maxItems":2,"items":{"type":"string"}}"#;
    let cases = [
        ("[]", "list shorter than minItems"),
        ("[1,2,3]", "list longer than maxItems"),
        ("[1]", "item 0: expected string"),
        (r#"["a","b"]"#, ""),
        ("null", ""),
    ];
    check(Extended, schema, &cases);
    assert_refused(V3, schema, r#"s: unknown schema keyword "maxItems""#);
    assert_refused(Extended, r#"{"minItems":1}"#, "s.minItems and maxItems require type array");
    assert_refused(Extended, r#"{"type":"array","minItems":2,"maxItems":1}"#, "s.minItems exceeds maxItems");
    let too_many = r#"{"type":"array","maxItems":1000001}"#;
    assert_refused(Extended, too_many, "s.maxItems must be an integer from 0 to 1000000");
}

#[test]
fn a_date_is_a_real_day_in_one_spelling() {
    for day in ["0001-01-01", "2024-02-29", "9999-12-31"] {
        assert!(Format::Date.matches(day), "{day}");
    }
    let others = [
        "0000-01-01",
        "2023-02-29",
        "20240101",
        "2024-1-1",
        "2024-01-01T00:00",
        "+002024-01-01",
        "-000001-01-01",
        "",
    ];
    for other in others {
        assert!(!Format::Date.matches(other), "{other}");
    }
    let schema = r#"{"type":"string","format":"date"}"#;
    check(Extended, schema, &[(r#""2024-02-29""#, ""), (r#""2024-02-30""#, "text is not a date")]);
    assert_refused(V3, schema, "s.format must name digest, name, slug, or uri");
    assert_refused(V2, schema, r#"s: unknown schema keyword "format""#);
}

#[test]
fn an_enum_has_256_values_and_null() {
    let schema = |count, null: Option<Value>| {
        let values: Value = labels(count).map(Value::from).chain(null).collect();
        value!({ "type": ["string", "null"], "enum": values }).to_string()
    };
    let cases = [(r#""l255""#, ""), ("null", ""), (r#""l256""#, "expected an allowed value")];
    check(Extended, &schema(256, Some(Value::Null)), &cases);
    assert_refused(
        Extended,
        &schema(257, None),
        "s.enum must list 1 to 256 distinct values, and perhaps null",
    );
    assert_refused(V3, &schema(32, Some(Value::Null)), "s.enum must list 1 to 32 distinct values");
}

#[test]
fn required_is_asked_only_of_objects() {
    let schema = r#"{"type":["object","null"],"required":["a"]}"#;
    check(Extended, schema, &[("null", ""), ("{}", "missing required field")]);
}

#[test]
fn the_kind_picks_the_variant() {
    let variants = [variant("refund", &[("cents", value!({ "type": "integer" }))]), variant("escalate", &[])];
    let schema = value!({ "type": ["object", "null"], "anyOf": variants.into_iter().collect::<Value>() });
    let cases = [
        (r#"{"kind":"refund","cents":1}"#, ""),
        (r#"{"kind":"escalate","cents":"any"}"#, ""),
        ("null", ""),
        (r#"{"kind":"refund"}"#, "missing required field"),
        (r#"{"kind":"refund","cents":"1"}"#, "expected integer"),
        ("{}", "missing kind: expected refund|escalate"),
        (r#"{"kind":"Refund"}"#, "unknown kind: expected refund|escalate"),
        (r#"{"kind":1}"#, "unknown kind: expected refund|escalate"),
        (r#""refund""#, "expected object|null"),
    ];
    check(Extended, &schema.to_string(), &cases);
    assert_refused(V3, &schema.to_string(), r#"s: unknown schema keyword "anyOf""#);
}

#[test]
fn a_union_has_1_to_256_variants() {
    let schema = |count| union(labels(count).map(|label| variant(&label, &[]))).to_string();
    let cases = [(r#"{"kind":"l255"}"#, ""), ("{}", "missing kind: expected one of 256 labels")];
    check(Extended, &schema(256), &cases);
    assert_refused(Extended, &schema(0), "s.anyOf must list 1 to 256 variants");
    assert_refused(Extended, &schema(257), "s.anyOf must list 1 to 256 variants");
}

#[test]
fn only_tagged_objects_are_variants() {
    let good = variant("a", &[]);
    let with = |schema: &Value, key: &str, member| Value::from(schema.as_map().unwrap().with(key, member));
    let refused = |schema: Value, message: &str| assert_refused(Extended, &schema.to_string(), message);
    let two_labels = value!({ "kind": { "type": "string", "enum": ["a", "b"] } });
    let others = [
        value!(1),
        with(&good, "required", value!([])),
        with(&good, "type", value!(["object", "null"])),
        with(&good, "properties", two_labels),
    ];
    for other in others {
        refused(union([other]), "s.anyOf[0] must be an object schema that requires a kind of one label");
    }
    refused(union([good.clone(), good.clone()]), r#"s.anyOf[1] repeats the kind "a""#);
    let nested = with(&good, "anyOf", value!([&good]));
    refused(union([nested]), "s.anyOf[0].anyOf allows no keyword beside it but type");
    refused(with(&union([good]), "type", value!("null")), "s.anyOf requires type object, alone or with null");
}

#[test]
fn a_union_is_no_level_of_its_own() {
    let nested = |unions| {
        (0..unions).fold(value!({ "type": "string" }), |inner, _| union([variant("a", &[("b", inner)])]))
    };
    assert!(Schema::parse(&nested(7), Extended, &"s").is_ok());
    let error = Schema::parse(&nested(8), Extended, &"s").unwrap_err();
    assert!(error.message.ends_with("schema exceeds 8 nested levels"), "{error}");
}

#[test]
fn a_decide_cell_of_version_100_has_256_criteria() {
    let decide = |count, version: Option<u32>| {
        let criteria: Map = labels(count).map(|label| (label, Value::Null)).collect();
        let questions = value!({ "q": { "type": "choice", "instructions": "Which?", "criteria": criteria } });
        let members = [("id", value!("d")), ("kind", value!("decide")), ("questions", questions)];
        let version = version.map(|version| ("schemaVersion", version.into()));
        manifest(members.into_iter().chain(version).collect::<Map>().into())
    };
    let extended = decide(256, Some(100)).unwrap();
    assert_eq!(Manifest::parse(&extended.to_value()).unwrap().extensions(), ["schema version 100"]);
    assert!(decide(32, None).unwrap().extensions().is_empty());
    let fault = |count, version| decide(count, version).unwrap_err().message;
    assert!(fault(257, Some(100)).ends_with("criteria requires 1..256 entries"));
    assert!(fault(33, None).ends_with("criteria requires 1..32 entries"));
    assert!(fault(2, Some(3)).ends_with(r#"has unknown key "schemaVersion""#));
}

#[test]
fn version_100_is_found_on_ports_and_outputs_and_not_in_values() {
    for version in [3, 100] {
        let port = value!({ "type": "json", "schemaVersion": version, "schema": {} });
        let output = value!({ "kind": "json", "schemaVersion": version, "schema": {} });
        let cells = [
            value!({ "id": "a", "kind": "input", "outputs": { "x": &port } }),
            value!({ "id": "a", "kind": "agent", "prompt": "", "output": output }),
            value!({ "id": "a", "kind": "agent", "prompt": "", "inputs": { "x": &port }, "output": { "kind": "text" } }),
        ];
        for cell in cells {
            assert_eq!(manifest(cell).unwrap().uses_extended_schemas(), version == 100);
        }
        let constant =
            value!({ "id": "a", "kind": "const", "outputs": { "x": { "type": "json", "value": &port } } });
        assert!(!manifest(constant).unwrap().uses_extended_schemas());
        let tool = value!({ "inputs": { "x": &port }, "outputs": {}, "effect": "read", "cost": 1, "maxOutputBytes": 9 });
        assert_eq!(ToolSignature::parse(&tool, &"tool").unwrap().to_value(), tool);
    }
}

#[test]
fn a_mismatch_is_explained_with_its_place() {
    let days =
        value!({ "type": "array", "minItems": 1, "items": { "type": ["string", "null"], "format": "date" } });
    let topic = value!({ "type": "string", "enum": labels(77).collect::<Value>() });
    let closed = value!({ "properties": {}, "additionalProperties": false });
    let variants = [
        variant("plan", &[("days", days)]),
        variant("file", &[("topic", topic)]),
        variant("none", &[("at", closed)]),
    ];
    let schema = Schema::parse(&union(variants), Extended, &"s").unwrap();
    for (value, sentence) in [
        (value!({ "kind": "plan", "days": [null] }), ""),
        (value!("plan"), "`a` must be an object with a `kind`"),
        (value!({}), r#"`a.kind` must be one of "plan", "file", "none""#),
        (value!({ "kind": "plan" }), "`a.days` is missing"),
        (value!({ "kind": "plan", "days": [] }), "`a.days` must be a list (length at least 1)"),
        (
            value!({ "kind": "plan", "days": [null, "May"] }),
            "`a.days[1]` must be a real date as YYYY-MM-DD or null",
        ),
        (value!({ "kind": "none", "at": { "x": 1 } }), "`a.at.x` is not a declared field"),
        (
            value!({ "kind": "file", "topic": 1 }),
            r#"`a.topic` must be one of "l0", "l1", "l2", "l3", "l4", "l5", "l6", "l7" and 69 more"#,
        ),
    ] {
        assert_eq!(schema.explain(&value, "a").unwrap_or_default(), sentence);
    }
}
