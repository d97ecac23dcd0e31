//! Declaring schemas and checking values against them.

use algal_contract::SchemaVersion::{V1, V2, V3};
use algal_contract::{ErrorCode, Format, Schema, SchemaVersion, Value, json, value};

use crate::vectors::{self, text};

/// Each case is a value and its mismatch, or `""` when it fits.
#[track_caller]
pub(crate) fn check(version: SchemaVersion, schema: &str, cases: &[(&str, &str)]) {
    let schema = Schema::parse(&json::parse(schema).unwrap(), version, &"schema").unwrap();
    for (value, expected) in cases {
        let mismatch = schema.check(&json::parse(value).unwrap()).err().unwrap_or_default();
        assert_eq!(mismatch, *expected, "for {value}");
    }
}

#[track_caller]
pub(crate) fn assert_refused(version: SchemaVersion, schema: &str, message: &str) {
    let error = Schema::parse(&json::parse(schema).unwrap(), version, &"s").unwrap_err();
    assert_eq!((error.code, error.message.as_str()), (ErrorCode::ParseFailed, message));
}

/// The first fault among the schemas that stand anywhere in a manifest.
fn first_fault(value: &Value, path: &str) -> Option<String> {
    if let Some(schema) = value.get("schema") {
        let version = match value.get("schemaVersion").and_then(Value::as_u64) {
            Some(3) => V3,
            Some(2) => V2,
            _ => V1,
        };
        return Some(Schema::parse(schema, version, &format_args!("{path}.schema")).err()?.message);
    }
    match value {
        Value::List(list) => (0..list.len()).find_map(|at| first_fault(&list[at], &format!("{path}[{at}]"))),
        Value::Map(map) => map.iter().find_map(|(key, member)| first_fault(member, &format!("{path}.{key}"))),
        _ => None,
    }
}

#[test]
fn recorded_declarations() {
    let mut cases = vectors::read("manifest.jsonl");
    cases.retain(|case| {
        ["schema1/", "schema2/", "schema3/"].iter().any(|p| text(case, "name").starts_with(p))
    });
    assert!(cases.len() > 40);
    for case in &cases {
        let fault = first_fault(&json::parse(text(case, "text")).unwrap(), "manifest");
        assert_eq!(fault.as_deref(), case.get("message").and_then(Value::as_str), "{}", text(case, "name"));
    }
}

#[test]
fn a_level_is_declared_before_its_children_and_children_in_byte_order() {
    let unknown_in = |path: &str| format!("{path}: unknown schema keyword \"x\"");
    assert_refused(V2, r#"{"properties":{"a":{"x":1}},"minimum":"1"}"#, "s.minimum must be a finite number");
    assert_refused(V2, r#"{"properties":{"9":{"x":1},"10":{"x":1}}}"#, &unknown_in("s.properties.10"));
    let both = r#"{"type":["array","object"],"items":{"x":1},"properties":{"z":{"x":1}}}"#;
    assert_refused(V2, both, &unknown_in("s.properties.z"));
    assert_refused(V3, r#"{"z":1,"a\n":1}"#, r#"s: unknown schema keyword "a\n""#);
}

#[test]
fn types_default_to_object_and_are_named_in_declared_order() {
    check(V1, "{}", &[("{}", ""), ("[]", "expected object"), ("null", "expected object")]);
    check(V1, r#"{"type":["string","null"]}"#, &[("null", ""), ("1", "expected string|null")]);
}

#[test]
fn version_1_enforces_no_hint() {
    check(V1, r#"{"type":"array","items":{"type":"string"},"enum":[1],"maxItems":0}"#, &[("[2]", "")]);
}

#[test]
fn only_version_3_limits_integers() {
    let integer = r#"{"type":"integer"}"#;
    check(V1, integer, &[("1e300", ""), ("1.5", "expected integer")]);
    check(V2, integer, &[("1e300", "")]);
    check(V3, integer, &[("-9007199254740991", ""), ("9007199254740992", "expected integer")]);
}

#[test]
fn required_fails_every_value_that_is_not_an_object() {
    let missing = "missing required field";
    let schema = r#"{"type":["object","null"],"required":["a"]}"#;
    check(V1, schema, &[(r#"{"a":null}"#, ""), ("{}", missing), ("null", missing)]);
}

#[test]
fn members_are_checked_required_then_undeclared_then_in_byte_order() {
    let schema = r#"{"required":["9"],"additionalProperties":false,
                     "properties":{"9":{"type":"string"},"10":{"type":"boolean"}}}"#;
    let cases = [
        (r#"{"x":1}"#, "missing required field"),
        (r#"{"9":1,"x":1}"#, "undeclared field"),
        (r#"{"9":1,"10":1}"#, "expected boolean"),
        (r#"{"9":"a"}"#, ""),
    ];
    check(V3, schema, &cases);
}

#[test]
fn allowed_values_come_before_inclusive_bounds() {
    let cases = [
        ("9", "expected an allowed value"),
        ("-1", "number below minimum"),
        ("3", "number above maximum"),
        ("-0", ""),
        ("2", ""),
    ];
    check(V2, r#"{"type":"number","enum":[-1,0,2,3],"minimum":0,"maximum":2}"#, &cases);
}

#[test]
fn length_counts_code_points_and_comes_before_format() {
    let cases = [
        (r#""🚢""#, "text shorter than minLength"),
        (r#""🚢🚢🚢""#, "text is not a slug"),
        (r#""ABCD""#, "text longer than maxLength"),
        (r#""a-1""#, ""),
    ];
    check(V3, r#"{"type":"string","minLength":2,"maxLength":3,"format":"slug"}"#, &cases);
}

#[test]
fn repeats_come_before_items_and_item_numbers_nest() {
    let schema = r#"{"type":"array","uniqueItems":true,"items":{"type":"array","items":{"type":"string"}}}"#;
    let cases = [
        (r#"[{"a":0,"b":1},{"b":1.0,"a":-0}]"#, "repeated item"),
        ("[[],[1]]", "item 1: item 0: expected string"),
        (r#"[["a","a"],[]]"#, ""),
    ];
    check(V3, schema, &cases);
}

#[test]
fn formats_match_the_whole_text() {
    let digest = value!(null).digest().to_string();
    let padded = |start: &str, length: usize| format!("{start:a<length$}");
    let cases: [(&str, &[&str], &[&str]); 4] = [
        ("digest", &[&digest], &[&digest.to_uppercase(), &digest[..69], &format!("{digest}\n")]),
        ("name", &["a--1-", &padded("", 64)], &["", "1a", "a_b", &padded("", 65)]),
        ("slug", &["1-a", &padded("", 128)], &["", "-a", "a-", "a--b", "A", &padded("", 129)]),
        (
            "uri",
            &["a+1.-:%zz", "https://a.example/?q=[1]#x", &padded("a:", 2048)],
            &["a:", ":a", "1:a", "a_:b", "a:b c", "a:é", &padded("a:", 2049)],
        ),
    ];
    for (name, matching, others) in cases {
        let format = Format::from_name(name).unwrap();
        assert_eq!(format.name(), name);
        matching.iter().for_each(|text| assert!(format.matches(text), "{text:?} is a {name}"));
        others.iter().for_each(|text| assert!(!format.matches(text), "{text:?} is not a {name}"));
    }
    assert_eq!(Format::from_name("email"), None);
}
