//! The recorded vectors: same manifests, same source maps, same refusals.

use std::path::Path;

use algal_compiler::{Compiler, Dialect, Program};
use algal_contract::{Map, Value, json, value};

use crate::fixture::{Folder, entries, read, read_json, repository};

const DIALECTS: [Dialect; 2] = [Dialect::Strict, Dialect::Extended];

/// A compiler for a case's source root, and the key of its entry if that lies below the root.
fn open(case: &Path, expected: &Value) -> (Compiler, Option<String>) {
    let entry = case.join(expected.get("entry").unwrap().as_str().unwrap());
    let root = expected
        .get("sourceRoot")
        .map_or(entry.parent().unwrap().into(), |root| case.join(root.as_str().unwrap()));
    let key = entry.strip_prefix(&root).ok().map(|key| key.to_str().unwrap().to_owned());
    (Compiler::new(Folder(root)), key)
}

fn compiled(compiler: &Compiler, key: &str, dialect: Dialect, name: &str) -> Program {
    let compilation = compiler.compile(key, dialect);
    compilation.program.unwrap_or_else(|| panic!("{name}: {:#?}", compilation.diagnostics))
}

fn assert_members(name: &str, found: &Value, expected: &Value) {
    for (member, value) in found.as_map().unwrap().iter() {
        assert_eq!(Some(value), expected.get(member), "{name}: {member}");
    }
}

fn figures(program: &Program) -> Value {
    value!({
        "digest": program.manifest.digest(),
        "maxAgentCalls": program.bounds.agent_calls,
        "requiredDepth": program.bounds.depth,
    })
}

#[test]
fn projects_compile_to_the_recorded_manifests_and_source_maps() {
    for case in entries(&repository("spec/conformance/source")) {
        let (name, expected) = (case.display().to_string(), read_json(&case.join("expected.json")));
        let (compiler, key) = open(&case, &expected);
        let key = key.unwrap();
        for dialect in DIALECTS {
            let program = compiled(&compiler, &key, dialect, &name);
            let modules: Map = program
                .modules
                .iter()
                .map(|module| (module.digest().to_string(), module.to_value()))
                .collect();
            let found = value!({ "manifest": program.manifest.to_value(), "modules": modules, "files": program.files.len() });
            assert_members(&name, &found, &expected);
            assert_members(&name, &figures(&program), &expected);
        }
        let map = compiler.source_map(&key).unwrap().to_value();
        let cells = map.get("cells").unwrap().as_list().unwrap().iter();
        let cells: Value = cells.map(|cell| cell.as_map().unwrap().without("annotation")).collect();
        assert_members(
            &name,
            &value!({ "cells": cells, "sourceDigest": map.get("sourceDigest").unwrap() }),
            &expected,
        );
    }
}

#[test]
fn generated_projects_have_the_recorded_digests() {
    for line in read(&repository("spec/conformance/source-random.jsonl")).lines() {
        let case = json::parse(line).unwrap();
        let text = |member| case.get(member).unwrap().as_str().unwrap();
        let files = case.get("files").unwrap().as_map().unwrap().iter();
        let compiler = Compiler::new(
            files.map(|(key, text)| (key.clone(), text.as_text().unwrap().clone())).collect::<Vec<_>>(),
        );
        for dialect in DIALECTS {
            assert_members(
                text("name"),
                &figures(&compiled(&compiler, text("entry"), dialect, text("name"))),
                &case,
            );
        }
    }
}

#[test]
fn faulty_projects_are_refused_in_the_recorded_file() {
    for case in entries(&repository("spec/conformance/source-errors")) {
        let (name, expected) = (case.display().to_string(), read_json(&case.join("expected.json")));
        // An entry outside its root has no key; that refusal is the project loader's.
        let (compiler, Some(key)) = open(&case, &expected) else { continue };
        let compilation = compiler.compile(&key, Dialect::Strict);
        assert!(compilation.program.is_none(), "{name} compiled");
        let first = &compilation.diagnostics[0];
        assert_members(
            &name,
            &value!({ "source": &first.location.source, "imports": first.imports.len() }),
            &expected,
        );
    }
}
