//! Whether each query reads relations that exist, and names the probes that give them.

use std::collections::BTreeSet;

use algal::options::{Mistake, suggest};
use algal::words::count;

use crate::folder::rules::Input;
use crate::folder::{Edition, Entry, Rules};

pub(super) fn mistakes(edition: &Edition) -> Vec<Mistake> {
    let mut found = Vec::new();
    for (table, name, entry) in edition.definition.entries() {
        for (key, path) in [("when", Some(&entry.when)), ("unless", entry.unless.as_ref())] {
            let Some(path) = path else { continue };
            let rules = edition.rules(path);
            let misread = rules.inputs().iter().filter_map(|input| misread(edition, input));
            let faults = misread.chain(unnamed_probe(edition, entry, rules));
            found.extend(
                faults.map(|fault| Mistake::in_value(&[table, name, key], format!("`{path}` {fault}"))),
            );
        }
        if let Some(other) = deadlock(edition, name) {
            let message = format!(
                "`{name}` waits for the result of `{other}`, which could oppose it, and `{other}` for that of `{name}`"
            );
            found.push(Mistake::in_value(&[table, name, "unless"], message));
        }
    }
    found
}

/// One of its objectors that in turn waits for it.
fn deadlock<'a>(edition: &'a Edition, name: &str) -> Option<&'a str> {
    edition.objectors(name).find(|first| {
        let (mut seen, mut open) = (BTreeSet::new(), vec![*first]);
        while let Some(next) = open.pop() {
            open.extend(edition.objectors(next).filter(|it| seen.insert(*it)));
        }
        seen.contains(name)
    })
}

fn misread(edition: &Edition, Input { relation, arity, is_derived }: &Input) -> Option<String> {
    let relations = &edition.schema.relations;
    let is_observed = |name| edition.gives(name).contains(relation) && edition.observes(name);
    match relations.get(relation) {
        Some(columns) if columns.len() != *arity => {
            let (terms, columns) = (count(arity, "term"), count(columns.len(), "column"));
            Some(format!("reads `{relation}` with {terms}, and it has {columns}"))
        }
        _ if *is_derived || edition.definition.actors().any(is_observed) => None,
        None => {
            Some(format!("reads an {}", suggest("relation", relation, relations.keys().map(String::as_str))))
        }
        Some(_) if edition.definition.actors().any(|name| edition.gives(name).contains(relation)) => {
            Some(format!(
                "reads `{relation}`, which only a program that asks a model gives; that is a hypothesis, and no premise"
            ))
        }
        Some(_) => Some(format!("reads `{relation}`, which no probe or procedure gives")),
    }
}

fn unnamed_probe(edition: &Edition, entry: &Entry, rules: &Rules) -> Option<String> {
    let mut probes = edition.definition.probes.keys();
    let name = probes
        .find(|name| edition.feeds(name, rules) && edition.observes(name) && !entry.probes.contains(name))?;
    Some(format!("reads what the probe `{name}` gives, so add that to `probes`"))
}
