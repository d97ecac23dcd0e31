//! All the source in the repository.

use std::fs;
use std::path::{Path, PathBuf};

use algal_contract::{Value, json};

/// Files that compile together, as key and text, and the key of the entry.
pub(crate) struct Project {
    pub(crate) files: Vec<(String, String)>,
    pub(crate) entry: usize,
}

fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

pub(crate) fn vectors(name: &str) -> Vec<Value> {
    let text = fs::read_to_string(repository("spec/conformance").join(name)).unwrap();
    text.lines().map(|line| json::parse(line).unwrap()).collect()
}

pub(crate) fn text(case: &Value, member: &str) -> String {
    case.get(member).unwrap().as_str().unwrap().to_owned()
}

/// The `.algal` files under a folder, by their paths from it.
pub(crate) fn sources(folder: &str) -> Vec<(String, String)> {
    let mut found = Vec::new();
    for entry in fs::read_dir(repository(folder)).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if entry.path().is_dir() {
            found.extend(
                sources(&format!("{folder}/{name}"))
                    .into_iter()
                    .map(|(key, text)| (format!("{name}/{key}"), text)),
            );
        } else if name.ends_with(".algal") {
            found.push((name, fs::read_to_string(entry.path()).unwrap()));
        }
    }
    found.sort();
    found
}

/// Every file of the vectors, the examples and the library, each as the entry of a project.
pub(crate) fn projects() -> Vec<Project> {
    let mut groups: Vec<Vec<(String, String)>> = Vec::new();
    for folder in ["spec/conformance/source", "examples", "stdlib"] {
        let top = |(key, _): &(String, String)| key.split('/').next().map(str::to_owned);
        groups.extend(
            sources(folder).chunk_by(|a, b| folder == "stdlib" || top(a) == top(b)).map(<[_]>::to_vec),
        );
    }
    groups
        .extend(vectors("format.jsonl").iter().map(|case| vec![("main.algal".into(), text(case, "input"))]));
    for case in vectors("source-random.jsonl") {
        let files = case.get("files").unwrap().as_map().unwrap().iter();
        groups.push(files.map(|(key, text)| (key.to_string(), text.as_str().unwrap().to_owned())).collect());
    }
    let projects =
        groups.iter().flat_map(|files| (0..files.len()).map(|entry| Project { files: files.clone(), entry }));
    // One vector shows that a file which is never imported need not be a program.
    projects
        .filter(|project| algal_syntax::parse(&project.files[project.entry].1).errors().is_empty())
        .collect()
}
