//! The recorded conformance vectors.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use algal_syntax::Stage;
use serde_json::Value;

use crate::{parse, parse_valid};

fn vectors(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../spec/conformance").join(name)
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path())
}

fn sources(folder: &Path) -> Vec<PathBuf> {
    let found = entries(folder).flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] });
    found.filter(|path| path.extension().is_some_and(|extension| extension == "algal")).collect()
}

fn expected(case: &Path) -> Value {
    serde_json::from_slice(&fs::read(case.join("expected.json")).unwrap()).unwrap()
}

/// Resolves an import as text: a folder that it steps in and out of need not exist.
fn resolve(importer: &Path, path: &str) -> PathBuf {
    path.split('/').fold(importer.parent().unwrap().to_owned(), |folder, segment| match segment {
        ".." => folder.parent().unwrap().to_owned(),
        _ => folder.join(segment),
    })
}

#[test]
fn accepted_projects_parse() {
    let mut pending: Vec<_> = entries(&vectors("source"))
        .map(|case| case.join(expected(&case)["entry"].as_str().unwrap()))
        .collect();
    let mut seen = BTreeSet::new();
    while let Some(file) = pending.pop() {
        if seen.insert(file.clone()) {
            let imports = parse_valid(&fs::read_to_string(&file).unwrap()).root().imports();
            pending.extend(imports.map(|import| resolve(&file, &import.path().unwrap().string().unwrap())));
        }
    }
    assert!(seen.len() > 100);
}

#[test]
fn random_projects_parse() {
    let lines = fs::read_to_string(vectors("source-random.jsonl")).unwrap();
    assert!(lines.lines().count() > 50);
    for line in lines.lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        for text in case["files"].as_object().unwrap().values() {
            parse_valid(text.as_str().unwrap());
        }
    }
}

const MET_WHILE_LOADING: [&str; 9] = [
    "astral-character",
    "bad-escape",
    "limit-file-bytes",
    "limit-tokens",
    "non-ascii-identifier",
    "raw-tab-in-string",
    "single-quotes",
    "unterminated-comment",
    "unterminated-string",
];

const MET_LATER: [&str; 21] = [
    "allowed-not-a-string",
    "bound-not-a-number",
    "empty-file",
    "import-after-record",
    "infinite-number",
    "leading-zero",
    "limit-nesting",
    "limit-nodes",
    "limit-type-brackets",
    "lone-surrogate-literal",
    "long-binding-name",
    "max-items-not-a-literal",
    "missing-budget",
    "missing-closing-brace",
    "missing-else",
    "missing-operand",
    "missing-return",
    "question-not-literal",
    "reserved-binding",
    "reserved-prototype-key",
    "two-programs",
];

/// Cases where our error is tighter than the recorded one, and so need not touch it.
const POINTS_AT_THE_CHARACTER: [&str; 1] = ["bad-escape"];

#[test]
fn rejected_projects_have_one_error_in_the_recorded_place_or_none_of_ours() {
    let mut caught = 0;
    for folder in entries(&vectors("source-errors")) {
        let name = folder.file_name().unwrap().to_str().unwrap();
        let expected = expected(&folder);
        let file =
            sources(&folder).into_iter().find(|file| file.ends_with(expected["source"].as_str().unwrap()));
        let Some(text) = file.and_then(|file| fs::read_to_string(file).ok()) else { continue };
        let parse = parse(&text);
        if !MET_WHILE_LOADING.contains(&name) && !MET_LATER.contains(&name) {
            assert!(parse.errors().is_empty() || name.starts_with("order-"), "{name}: {:?}", parse.errors());
            continue;
        }
        let [error] = parse.errors() else { panic!("{name}: {:?}", parse.errors()) };
        assert_eq!(error.stage == Stage::Load, MET_WHILE_LOADING.contains(&name), "{name}");
        let units = |offset| text[..usize::from(offset)].encode_utf16().count() as u64;
        let recorded = |end: &str| expected["span"][end]["offset"].as_u64().unwrap();
        let touches =
            units(error.range.start()) <= recorded("end") && recorded("start") <= units(error.range.end());
        assert!(touches || POINTS_AT_THE_CHARACTER.contains(&name), "{name}: {error:?}");
        caught += 1;
    }
    assert_eq!(caught, MET_WHILE_LOADING.len() + MET_LATER.len());
}
