//! The table of crates in `docs/architecture.md` has a row for each, and each uses only those above it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use toml::{Table, Value};

#[test]
fn a_crate_uses_only_those_above_it_in_the_table() {
    let rows = rows();
    assert_eq!(BTreeSet::from_iter(&rows), BTreeSet::from_iter(&crates()), "the rows, and the crates");
    let name = |folder: &str| manifest(folder)["package"]["name"].as_str().unwrap().to_owned();
    let places: BTreeMap<String, usize> = rows.iter().map(|folder| name(folder)).zip(0..).collect();
    let mut uses = Vec::new();
    for (own, folder) in rows.iter().enumerate() {
        let ours = dependencies(&manifest(folder)).into_iter().filter_map(|name| places.get(&name));
        uses.extend(ours.map(|used| (own, *used)));
    }
    assert!(!uses.is_empty(), "no crate was seen to use another");
    let fault = |(own, used): &(usize, usize)| format!("{} uses {}\n", rows[*own], rows[*used]);
    let faults: String = uses.iter().filter(|(own, used)| used > own).map(fault).collect();
    assert!(faults.is_empty(), "each of these uses a crate below it:\n{faults}");
}

/// A path from the top of the workspace.
pub(crate) fn in_workspace(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// The folder of each crate, also of one that has a workspace of its own.
pub(crate) fn crates() -> Vec<String> {
    let workspace = &manifest(".")["workspace"];
    let folders = ["members", "exclude"].into_iter().flat_map(|key| workspace[key].as_array().unwrap());
    folders.map(|folder| folder.as_str().unwrap().to_owned()).collect()
}

/// The folder in each row, from the top.
fn rows() -> Vec<String> {
    let page = fs::read_to_string(in_workspace("docs/architecture.md")).unwrap();
    let table = page.lines().skip_while(|line| !line.starts_with("| Floor |")).skip(2);
    let folder = |row: &str| row.split('`').nth(1).unwrap().to_owned();
    table.take_while(|line| line.starts_with('|')).map(folder).collect()
}

fn manifest(folder: &str) -> Table {
    fs::read_to_string(in_workspace(folder).join("Cargo.toml")).unwrap().parse().unwrap()
}

/// Their names, for every target. Those of tests are left out.
fn dependencies(manifest: &Table) -> Vec<String> {
    let targets = manifest.get("target").and_then(Value::as_table).into_iter().flat_map(Table::values);
    let holders = targets.filter_map(Value::as_table).chain([manifest]);
    let tables = holders.flat_map(|it| ["dependencies", "build-dependencies"].map(|key| it.get(key)));
    tables.filter_map(|table| table?.as_table()).flat_map(Table::keys).cloned().collect()
}
