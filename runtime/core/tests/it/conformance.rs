//! The runs and verdicts recorded from the reference implementation.

use std::fs;
use std::path::{Path, PathBuf};

use algal_runtime::contract::admit::ToolSignature;
use algal_runtime::contract::{Manifest, Receipt, Result, Value, json};
use algal_runtime::{MemoryStore, Runtime, Store, diff};

use crate::support::scripted;

#[test]
fn runs_give_the_recorded_receipts_which_verify() {
    let run = |case: &Value| {
        check_run(case, member(case, "args"), member(case, "responses"), member(case, "receipt"))
    };
    assert_all(cases("run.jsonl").iter().map(|case| (member(case, "name").to_string(), run(case))), 185);
}

#[test]
fn compiled_programs_give_the_recorded_receipts_which_verify() {
    let mut verdicts = Vec::new();
    for folder in entries(&vectors().join("source")).into_iter().filter(|folder| folder.join("runs").is_dir())
    {
        let program = load(&folder.join("expected.json"));
        for file in entries(&folder.join("runs")) {
            let Some(stem) = file.to_str().unwrap().strip_suffix(".receipt.json") else { continue };
            let part = |kind| load(Path::new(&format!("{stem}.{kind}.json")));
            verdicts.push((
                stem.to_owned(),
                check_run(&program, &part("args"), &part("responses"), &part("receipt")),
            ));
        }
    }
    assert_all(verdicts.into_iter(), 140);
}

#[test]
fn receipts_get_the_recorded_verdicts() {
    let judge = |case: &Value| {
        let (expected, verdict) = (member(member(case, "expect"), "ok") == &Value::Bool(true), verify(case));
        if expected == verdict.as_ref().is_ok_and(Vec::is_empty) {
            Ok(())
        } else {
            Err(format!("{verdict:?}"))
        }
    };
    assert_all(cases("verify.jsonl").iter().map(|case| (member(case, "name").to_string(), judge(case))), 53);
}

fn check_run(program: &Value, args: &Value, responses: &Value, expected: &Value) -> Result<(), String> {
    let (manifest, store) = (Manifest::parse(member(program, "manifest")).unwrap(), modules(program));
    let receipt =
        scripted(responses).run(&manifest, args, &mut store.clone()).map_err(|error| error.to_string())?;
    let recorded = Receipt::parse(expected).map_err(|error| error.to_string())?;
    if receipt.to_value() != *expected {
        return Err(format!(
            "{:?}, {:?} vs {:?}",
            diff(&recorded, &receipt),
            recorded.failure,
            receipt.failure
        ));
    }
    let verification =
        Runtime::new().verify(&recorded, &manifest, &store).map_err(|error| error.to_string())?;
    if verification.is_ok() { Ok(()) } else { Err(format!("does not verify: {:?}", verification.mismatches)) }
}

fn verify(case: &Value) -> Result<Vec<String>> {
    let mut runtime = Runtime::new();
    for (name, tool) in case.get("tools").and_then(Value::as_map).into_iter().flat_map(|tools| tools.iter()) {
        runtime =
            runtime.with_tool_signature(name, ToolSignature::parse(member(tool, "signature"), name).unwrap());
    }
    let manifest = Manifest::parse(member(case, "manifest")).unwrap();
    Ok(runtime.verify(&Receipt::parse(member(case, "receipt"))?, &manifest, &modules(case))?.mismatches)
}

pub(crate) fn modules(program: &Value) -> MemoryStore {
    let mut store = MemoryStore::new();
    let modules: Vec<_> = match member(program, "modules") {
        Value::Map(by_digest) => by_digest.values().collect(),
        listed => listed.as_list().unwrap().iter().collect(),
    };
    for module in modules {
        store.put_manifest(&Manifest::parse(module).unwrap()).unwrap();
    }
    store
}

fn assert_all(verdicts: impl ExactSizeIterator<Item = (String, Result<(), String>)>, at_least: usize) {
    assert!(verdicts.len() >= at_least, "found only {} cases", verdicts.len());
    let failures: Vec<_> =
        verdicts.filter_map(|(name, verdict)| Some(format!("{name}: {}", verdict.err()?))).collect();
    assert!(failures.is_empty(), "{} cases failed:\n{}", failures.len(), failures.join("\n"));
}

pub(crate) fn member<'a>(value: &'a Value, key: &str) -> &'a Value {
    value.get(key).unwrap_or_else(|| panic!("the case has no {key}"))
}

pub(crate) fn vectors() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../spec/conformance")
}

pub(crate) fn cases(file: &str) -> Vec<Value> {
    fs::read_to_string(vectors().join(file)).unwrap().lines().map(|line| json::parse(line).unwrap()).collect()
}

pub(crate) fn load(path: &Path) -> Value {
    json::parse(fs::read(path).unwrap()).unwrap()
}

pub(crate) fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}
