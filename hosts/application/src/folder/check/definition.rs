//! The mistakes that `application.toml` shows by itself: in names, counts and references.

use std::collections::BTreeSet;

use algal::options::{Mistake, suggest};

use crate::folder::{Definition, Policy};

/// Of each table.
const MAX_ENTRIES: usize = 64;
const MAX_COLUMNS: usize = 8;
const MAX_ATTEMPTS: u64 = 16;
/// It must leave room in the name of a process.
const MAX_NAME: usize = 32;

pub(in crate::folder) fn mistakes(definition: &Definition) -> Vec<Mistake> {
    let mut found = names(definition);
    for (name, columns) in &definition.memory.relations {
        let keys = ["memory", "relations", name];
        if columns.len() > MAX_COLUMNS {
            found.push(Mistake::in_value(&keys, format!("a relation may have {MAX_COLUMNS} columns")));
        }
        for (at, column) in columns.iter().enumerate().filter(|(at, it)| columns[..*at].contains(it)) {
            found.push(Mistake::in_item(&keys, at, format!("`{name}` has the column `{column}` twice")));
        }
    }
    for (name, scope) in &definition.scopes {
        if scope.files.is_empty() == scope.program.is_none()
            || !scope.files.is_empty() && !scope.args.is_empty()
        {
            let message = format!("`{name}` needs either `files`, or a `program` with its `args`");
            found.push(Mistake::in_key(&["scopes", name], message));
        }
    }
    let scopes = Vec::from_iter(definition.scopes.keys());
    for (name, probe) in &definition.probes {
        found.extend(references(["probes", name, "scopes"], &probe.scopes, "scope", &scopes));
        if !(1..=MAX_ATTEMPTS).contains(&probe.max_attempts) {
            let message = format!("`max_attempts` must be from 1 to {MAX_ATTEMPTS}");
            found.push(Mistake::in_value(&["probes", name, "max_attempts"], message));
        }
    }
    let probes = Vec::from_iter(definition.probes.keys());
    for (table, name, entry) in definition.entries() {
        found.extend(references([table, name, "scopes"], &entry.scopes, "scope", &scopes));
        found.extend(references([table, name, "probes"], &entry.probes, "probe", &probes));
        let would_run = entry.decoder.is_some() || !entry.args.is_empty() || !entry.scopes.is_empty();
        if entry.program.is_none() && (table == "procedures" || would_run) {
            found.push(Mistake::in_key(&[table, name], format!("`{name}` needs `program`")));
        }
    }
    // The proposer and the scorer judge the others, and are not judged.
    let judges = [Policy::Proposer, Policy::Scorer].map(Policy::as_str);
    let targets = Vec::from_iter(definition.actors().filter(|name| !judges.contains(name)));
    for name in definition.evaluation.cases.keys().filter(|name| !targets.contains(&name.as_str())) {
        found
            .push(Mistake::in_key(&["evaluation", "cases", name], suggest("program", name, targets.clone())));
    }
    let least = definition.evaluation.holdout_score;
    if least <= 0.0 || least > 1.0 {
        let message = "`holdout_score` must be more than 0, and at most 1";
        found.push(Mistake::in_value(&["evaluation", "holdout_score"], message));
    }
    found
}

fn names(definition: &Definition) -> Vec<Mistake> {
    let rule = |joiners: &str| {
        format!(
            "a name has up to {MAX_NAME} lower-case letters, digits and {joiners}, and starts with a letter"
        )
    };
    let mut found = Vec::new();
    if !is_name(&definition.name, "_-") {
        found.push(Mistake::in_value(&["name"], rule("`_` or `-`")));
    }
    let tables: [(&[&str], Vec<&String>); 6] = [
        (&["memory", "relations"], definition.memory.relations.keys().collect()),
        (&["scopes"], definition.scopes.keys().collect()),
        (&["views"], definition.views.keys().collect()),
        (&["probes"], definition.probes.keys().collect()),
        (&["goals"], definition.goals.keys().collect()),
        (&["procedures"], definition.procedures.keys().collect()),
    ];
    let mut taken = BTreeSet::from(Policy::ALL.map(Policy::as_str));
    for (table, names) in tables {
        if names.len() > MAX_ENTRIES {
            let message = format!("an application may have {MAX_ENTRIES} {}", table[table.len() - 1]);
            found.push(Mistake::in_key(table, message));
        }
        // A relation is also a field in source, and a word in rules.
        let (joiners, said) = if table[0] == "memory" { ("_", "`_`") } else { ("_-", "`_` or `-`") };
        for name in names {
            let keys = [table, &[name]].concat();
            if !is_name(name, joiners) {
                found.push(Mistake::in_key(&keys, rule(said)));
            } else if ["probes", "goals", "procedures"].contains(&table[0]) && !taken.insert(name) {
                let message = format!("`{name}` is already the name of a probe, a goal or a policy");
                found.push(Mistake::in_key(&keys, message));
            }
        }
    }
    found
}

fn is_name(text: &str, joiners: &str) -> bool {
    text.len() <= MAX_NAME
        && text.starts_with(|first: char| first.is_ascii_lowercase())
        && text.chars().all(|it| it.is_ascii_lowercase() || it.is_ascii_digit() || joiners.contains(it))
}

fn references(keys: [&str; 3], names: &[String], noun: &str, known: &[&String]) -> Vec<Mistake> {
    let explain = |name: &String| match known {
        [] => format!("unknown {noun} `{name}`; describe it under `[{noun}s.{name}]`"),
        _ => suggest(noun, name, known.iter().map(|it| it.as_str())),
    };
    let unknown = names.iter().enumerate().filter(|(_, name)| !known.contains(name));
    unknown.map(|(at, name)| Mistake::in_item(&keys, at, explain(name))).collect()
}
