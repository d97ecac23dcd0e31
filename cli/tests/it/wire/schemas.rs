//! The JSON Schemas in `spec/schemas` agree with the vectors and with the parsers.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use algal_contract::{Bundle, Manifest, Receipt};
use serde_json::{Value, json};

use crate::sandbox::{INBOX, Sandbox, files_under, repository};

/// The kinds of rule that the manifest's schema cannot state, with the vectors that break only such a rule.
const BEYOND_A_SCHEMA: &[(&str, &[&str])] = &[
    (
        "one value against another",
        &[
            "classifier/shadow-undeclared",
            "output/on-miss-undeclared",
            "recall/take-above-k",
            "schema2/range-reversed",
            "schema3/length-reversed",
            "view/cells-repeat",
        ],
    ),
    (
        "names in scope",
        &["expr/unbound-name", "guard/expr-unbound", "output/labels-expr-unbound", "recall/query-unbound"],
    ),
    ("length in UTF-16 units", &["top/name-121-units"]),
    ("size and depth of free-form JSON", &["schema2/enum-257-bytes", "top/json-depth-65"]),
];

/// What the parsers say about rules beyond a schema, as far as the edits of [`variants`] can break them.
const MESSAGES_BEYOND_A_SCHEMA: &[&str] = &[
    "unbound name",
    "a declared label",
    "minimum exceeds maximum",
    "minLength exceeds maxLength",
    "minItems exceeds maxItems",
    "repeats the kind",
    "rerank.take must be an integer in",
    "hashes to",
    "not among its manifests",
];

struct Schema(boon::Schemas, boon::SchemaIndex);

impl Schema {
    /// Compiling also checks the file against the draft's own schema.
    fn load(name: &str) -> Schema {
        let file = repository().join(format!("spec/schemas/{name}.schema.json"));
        let mut schemas = boon::Schemas::new();
        let index = boon::Compiler::new().compile(file.to_str().unwrap(), &mut schemas).unwrap();
        Schema(schemas, index)
    }

    fn allows(&self, document: &Value) -> bool {
        self.0.validate(document, self.1).is_ok()
    }

    #[track_caller]
    fn expect_valid(&self, name: &str, document: &Value) {
        self.0.validate(document, self.1).unwrap_or_else(|error| panic!("{name}: {error:#}"));
    }
}

fn read(file: &Path) -> Value {
    serde_json::from_slice(&fs::read(file).unwrap()).unwrap()
}

fn cases(file: &str) -> Vec<(String, Value)> {
    let text = fs::read_to_string(repository().join("spec/conformance").join(file)).unwrap();
    let cases = text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    cases.map(|case| (case["name"].as_str().unwrap().to_owned(), case)).collect()
}

/// The files of the source vectors whose names end so.
fn source_files(ending: &str) -> Vec<(String, Value)> {
    let files = files_under(&repository().join("spec/conformance/source"));
    let named = files.iter().map(|file| (file.display().to_string(), file));
    let found: Vec<_> =
        named.filter(|(name, _)| name.ends_with(ending)).map(|(name, file)| (name, read(file))).collect();
    assert!(!found.is_empty());
    found
}

/// A case's manifest as written, unless it holds a number that no double can.
fn written(case: &Value) -> Option<Value> {
    serde_json::from_str(case["text"].as_str().unwrap()).ok()
}

#[test]
fn manifests_that_parse_are_valid_as_written_and_normalised() {
    let schema = Schema::load("manifest");
    for (name, case) in cases("manifest.jsonl").iter().filter(|(_, case)| case["expect"]["stage"] != "parse")
    {
        schema.expect_valid(name, &written(case).unwrap());
        for manifest in case["modules"].as_array().unwrap().iter().chain(case["expect"].get("normalized")) {
            schema.expect_valid(name, manifest);
        }
    }
}

#[test]
fn manifests_that_were_run_or_compiled_are_valid() {
    let schema = Schema::load("manifest");
    for (name, case) in [cases("run.jsonl"), cases("verify.jsonl"), source_files("expected.json")].concat() {
        schema.expect_valid(&name, &case["manifest"]);
        children(&case["modules"]).iter().for_each(|(_, module)| schema.expect_valid(&name, module));
    }
}

#[test]
fn manifests_that_do_not_parse_are_invalid_unless_the_rule_is_beyond_a_schema() {
    let schema = Schema::load("manifest");
    let cases = cases("manifest.jsonl");
    let refused = cases.iter().filter(|(_, case)| case["expect"]["stage"] == "parse");
    let let_through =
        refused.filter(|(_, case)| written(case).is_some_and(|manifest| schema.allows(&manifest)));
    assert_eq!(
        let_through.map(|(name, _)| name.as_str()).collect::<BTreeSet<_>>(),
        BEYOND_A_SCHEMA.iter().flat_map(|(_, names)| names.iter().copied()).collect()
    );
    let index = fs::read_to_string(repository().join("spec/README.md")).unwrap();
    for (kind, _) in BEYOND_A_SCHEMA {
        assert!(index.contains(&format!("| {kind} |")), "spec/README.md does not list: {kind}");
    }
}

#[test]
fn the_added_operators_are_valid_only_in_the_extended_language() {
    let schema = Schema::load("manifest");
    // An unoptimised validator has too little stack for the deepest program.
    let is_wanted = |name: &str| !name.starts_with("static/") && name != "room/depth";
    for (name, case) in cases("expr-ext.jsonl").iter().filter(|(name, _)| is_wanted(name)) {
        let inputs: Value = children(&case["env"]).into_iter().map(|(name, _)| (name, "json")).collect();
        for contract in ["algal.expr.v1", "algal.expr.ext.v1"] {
            let manifest = json!({
                "contract": "algal.organism.v1", "key": "organism:a", "name": "A",
                "cells": [{ "id": "e", "kind": "expr", "inputs": inputs, "output": { "kind": "text" },
                            "expr": { "contract": contract, "program": case["program"] } }],
            });
            let parsed = Manifest::parse(&algal_contract::json::parse(manifest.to_string()).unwrap());
            let lacks_an_operator = parsed.is_err_and(|error| error.message.contains("EXPR_OP"));
            assert_eq!(schema.allows(&manifest), !lacks_an_operator, "{name} in {contract}");
        }
    }
}

#[test]
fn recorded_receipts_are_valid_and_malformed_ones_are_not() {
    let schema = Schema::load("receipt");
    let (malformed, others): (Vec<_>, Vec<_>) =
        receipts().into_iter().partition(|(name, _)| name.starts_with("malformed/"));
    others.iter().for_each(|(name, receipt)| schema.expect_valid(name, receipt));
    assert!(!malformed.is_empty());
    for (name, receipt) in malformed {
        assert!(!schema.allows(&receipt), "{name}");
    }
}

fn receipts() -> Vec<(String, Value)> {
    let cases = [cases("run.jsonl"), cases("verify.jsonl")].concat();
    let receipts = cases.into_iter().map(|(name, mut case)| (name, case["receipt"].take()));
    receipts.chain(source_files(".receipt.json")).collect()
}

#[test]
fn the_schema_and_the_parser_agree_on_edited_manifests() {
    let manifests = cases("manifest.jsonl").into_iter().filter_map(|(_, case)| written(&case));
    expect_agreement("manifest", manifests.collect(), |document| Manifest::parse(document).map(drop));
}

#[test]
fn the_schema_and_the_parser_agree_on_edited_receipts() {
    let receipts = receipts().into_iter().map(|(_, receipt)| receipt);
    expect_agreement("receipt", receipts.collect(), |document| Receipt::parse(document).map(drop));
}

#[test]
fn the_schema_and_the_parser_agree_on_a_bundle_and_its_edits() {
    let packed = Sandbox::with_examples().run(&format!("algal pack {INBOX}"), 0).stdout;
    let bundle = serde_json::from_str(&packed).unwrap();
    Schema::load("bundle").expect_valid(INBOX, &bundle);
    expect_agreement("bundle", vec![bundle], |document| Bundle::parse(document).map(drop));
}

#[test]
fn the_schema_and_the_parser_agree_on_version_100() {
    let mut manifest: Value = serde_json::from_str(crate::extended_schemas::INTAKE).unwrap();
    let criteria: Vec<String> = (0..33).map(|level| level.to_string()).collect();
    let question = json!({ "type": "score", "instructions": "How late?", "criteria": criteria });
    let decide =
        json!({ "id": "ask", "kind": "decide", "schemaVersion": 100, "questions": { "q": question } });
    manifest["cells"].as_array_mut().unwrap().push(decide);
    Schema::load("manifest").expect_valid("intake", &manifest);
    expect_agreement("manifest", vec![manifest], |document| {
        algal_contract::Manifest::parse(document).map(drop)
    });
}

/// Edits each sort of place once, in the smallest sound document that has it, and asks both judges.
fn expect_agreement(
    name: &str,
    mut documents: Vec<Value>,
    parse: fn(&algal_contract::Value) -> algal_contract::Result<()>,
) {
    let schema = Schema::load(name);
    let parse =
        |document: &Value| algal_contract::json::parse(document.to_string()).and_then(|it| parse(&it));
    documents.retain(|document| parse(document).is_ok());
    documents.sort_by_cached_key(|document| document.to_string().len());
    let mut seen = BTreeSet::new();
    let mut faults = Vec::new();
    for document in &documents {
        for (pointer, _) in places(document, "", "").into_iter().filter(|(_, sort)| seen.insert(sort.clone()))
        {
            for variant in variants(document.pointer(&pointer).unwrap()) {
                let mut edited = document.clone();
                *edited.pointer_mut(&pointer).unwrap() = variant;
                let fault = match (parse(&edited), schema.allows(&edited)) {
                    (Ok(()), false) => "only the schema refuses it".to_owned(),
                    (Err(error), true) => error.message,
                    _ => continue,
                };
                if !MESSAGES_BEYOND_A_SCHEMA.iter().any(|words| fault.contains(words)) {
                    faults.push(format!(
                        "{pointer} = {:.200}: {fault}",
                        edited.pointer(&pointer).unwrap().to_string()
                    ));
                }
            }
        }
    }
    assert!(seen.len() > 10 && faults.is_empty(), "{} places\n{}", seen.len(), faults.join("\n"));
}

/// Members whose keys the author chooses.
const TABLES: &[&str] =
    &["args", "carry", "cells", "criteria", "inputs", "manifests", "outputs", "properties", "questions"];
/// Members that hold free-form JSON or a program, and so have endless sorts of place.
const FREE: &[&str] = &["args", "default", "output", "program", "shadowOut", "toolCalls", "value"];

/// A JSON pointer to each place in `value`, with its sort: the last steps to it, less names and indexes.
fn places(value: &Value, pointer: &str, sort: &str) -> Vec<(String, String)> {
    let mut found = vec![(pointer.to_owned(), sort.to_owned())];
    let last = sort.rsplit('/').next().unwrap();
    let is_record = value.get("kind").is_some();
    if FREE.contains(&last) && !is_record || sort.ends_with("cells/*/outputs") {
        return found;
    }
    let kind = value.get("kind").and_then(Value::as_str).map_or(String::new(), |kind| format!("/{kind}"));
    for (key, child) in children(value) {
        let step = if value.is_array() || TABLES.contains(&last) { "*" } else { &key };
        let sort = format!("{sort}{kind}/{step}");
        let start = sort.rmatch_indices('/').nth(2).map_or(0, |(start, _)| start);
        let pointer = format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1"));
        found.extend(places(child, &pointer, &sort[start..]));
    }
    found
}

fn children(value: &Value) -> Vec<(String, &Value)> {
    match value {
        Value::Array(items) => items.iter().enumerate().map(|(at, item)| (at.to_string(), item)).collect(),
        Value::Object(members) => members.iter().map(|(key, member)| (key.clone(), member)).collect(),
        _ => Vec::new(),
    }
}

/// What to put in place of a value: other types, other magnitudes, one member more or one fewer.
fn variants(value: &Value) -> Vec<Value> {
    let mut variants = vec![json!(null), json!(true), json!(0), json!("Not an id"), json!([]), json!({})];
    match value {
        Value::Number(_) => variants.extend([json!(-1), json!(1.5), json!(33), json!(1e16)]),
        Value::String(_) => variants.extend([0, 65, 129, 8193].map(|length| json!("a".repeat(length)))),
        Value::Array(items) if !items.is_empty() => variants.push([items, &items[..1]].concat().into()),
        Value::Object(members) => {
            let without = |key| members.clone().into_iter().filter(|(other, _)| other != key).collect();
            variants.extend(members.keys().take(12).map(without));
            variants.push(members.clone().into_iter().chain([("extra".to_owned(), json!(1))]).collect());
        }
        _ => {}
    }
    variants
}
