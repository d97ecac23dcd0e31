//! Whether each program suits its part: what it may touch, what it is given and what it gives.

use algal::options::{Mistake, suggest};
use algal::{Field, Value};
use algal_foundry::eval::SCORER_INPUTS;
use algal_foundry::improve::PROPOSER_INPUTS;

use crate::folder::definition::Table;
use crate::folder::{Compiled, Edition, Policy};

/// What a program in some part may do.
#[derive(Clone, Copy, PartialEq)]
enum Licence {
    Compute,
    Read,
    ReadAndAsk,
    Write,
}

/// One program in one part.
struct Part<'a> {
    keys: Vec<&'a str>,
    /// Such as `a probe`.
    noun: &'static str,
    licence: Licence,
    compiled: &'a Compiled,
    /// The parameters that the kernel fills.
    offered: Vec<&'a str>,
    args: Option<&'a Table<Value>>,
    gives_facts: bool,
}

const BELIEFS: [&str; 5] = ["goals", "procedures", "probes", "facts", "hypotheses"];

pub(super) fn mistakes(edition: &Edition) -> Vec<Mistake> {
    let mut found = Vec::new();
    for part in parts(edition) {
        let path = part.compiled.program.path().display();
        let facts = part.gives_facts.then(|| misfit_facts(edition, part.compiled)).flatten();
        let faults = [part.trespass(), part.unfilled(), facts].into_iter().flatten();
        found.extend(faults.map(|fault| Mistake::in_value(&part.keys, format!("`{path}` {fault}"))));
        found.extend(part.misfit_args());
    }
    for (name, probe) in &edition.definition.probes {
        let compiled = edition.program(&probe.program);
        let fault = match compiled.reach.asks_model {
            false if compiled.reach.tools.is_empty() => "calls no tool, and so observes nothing",
            // Its own answer would make it stale.
            true if compiled.takes("hypotheses") => "asks a model, and so cannot take `hypotheses`",
            _ => continue,
        };
        found.push(Mistake::in_value(&["probes", name, "program"], format!("`{}` {fault}", probe.program)));
    }
    for policy in [Policy::Investigator, Policy::Planner] {
        if !edition.policy(policy).takes("options") {
            let message = format!("the {} must take `options`", policy.as_str());
            found.push(Mistake::in_value(&["policies", policy.as_str()], message));
        }
        let kind = edition.policy(policy).signature.outputs.first().and_then(|it| it.schema.get("type"));
        if kind.and_then(Value::as_str).is_some_and(|kind| kind != "array") {
            let message = format!("the {} must give a list of the `id`s that it chooses", policy.as_str());
            found.push(Mistake::in_value(&["policies", policy.as_str()], message));
        }
    }
    found
}

fn parts(edition: &Edition) -> Vec<Part<'_>> {
    let definition = &edition.definition;
    let part = |keys, noun, licence, path: &str, offered: &[&'static str]| Part {
        keys,
        noun,
        licence,
        compiled: edition.program(path),
        offered: offered.into(),
        args: None,
        gives_facts: false,
    };
    let decoder = |table, name| {
        let keys = vec![table, name, "decoder"];
        let part = part(keys, "a decoder", Licence::Compute, definition.decoder(name)?, &["output", "row"]);
        Some(Part { gives_facts: true, ..part })
    };
    let mut parts = Vec::new();
    if let Some(path) = &definition.memory.migration {
        let migration = part(vec!["memory", "migration"], "a migration", Licence::Compute, path, &["facts"]);
        parts.push(Part { gives_facts: true, ..migration });
    }
    for (name, scope) in &definition.scopes {
        let Some(path) = &scope.program else { continue };
        let own = part(vec!["scopes", name, "program"], "a scope", Licence::Read, path, &[]);
        parts.push(Part { args: Some(&scope.args), ..own });
    }
    for (name, probe) in &definition.probes {
        let keys = vec!["probes", name, "program"];
        let own = part(keys, "a probe", Licence::ReadAndAsk, &probe.program, &["hypotheses"]);
        parts.push(Part { args: Some(&probe.args), gives_facts: probe.decoder.is_none(), ..own });
        parts.extend(decoder("probes", name));
    }
    for (table, name, entry) in definition.entries() {
        let Some(path) = &entry.program else { continue };
        let own = part(vec![table, name, "program"], "a procedure", Licence::Write, path, &[]);
        parts.push(Part {
            args: Some(&entry.args),
            offered: edition.rules(&entry.when).columns().collect(),
            ..own
        });
        parts.extend(decoder(table, name));
    }
    for (name, path) in &definition.views {
        let offered = [&BELIEFS[..], &["work", "costs"]].concat();
        parts.push(part(vec!["views", name], "a view", Licence::Compute, path, &offered));
    }
    for policy in Policy::ALL {
        let offered = match policy {
            Policy::Investigator | Policy::Planner => [&["options"], &BELIEFS[..]].concat(),
            Policy::Proposer => PROPOSER_INPUTS.into(),
            Policy::Scorer => SCORER_INPUTS.into(),
        };
        let keys = vec!["policies", policy.as_str()];
        parts.push(part(keys, "this policy", Licence::ReadAndAsk, definition.policy(policy), &offered));
    }
    parts
}

impl Part<'_> {
    fn trespass(&self) -> Option<String> {
        let (reach, noun) = (&self.compiled.reach, self.noun);
        match (self.licence, reach.write_tool()) {
            (Licence::Write, _) => None,
            (Licence::Compute, _) if !reach.is_pure() => {
                Some(format!("calls a tool, a model or a person, and {noun} may only compute"))
            }
            (_, Some(tool)) => Some(format!("calls the write tool `{tool}`, and {noun} may only read")),
            (Licence::Read, _) if reach.agent_calls > 0 => {
                Some(format!("asks a model or a person, and {noun} is read at every step"))
            }
            _ => None,
        }
    }

    fn unfilled(&self) -> Option<String> {
        let is_given =
            |name: &str| self.offered.contains(&name) || self.args.is_some_and(|it| it.contains_key(name));
        let lacking = self.compiled.signature.inputs.iter().find(|it| !it.optional && !is_given(&it.name))?;
        let offered = self.offered.iter().map(|name| format!("`{name}`"));
        let given = Vec::from_iter(offered.chain(self.args.map(|_| "what is under `args`".into())));
        Some(format!("takes `{}`, and is given only {}", lacking.name, given.join(", ")))
    }

    fn misfit_args(&self) -> Vec<Mistake> {
        let misfit = |(name, value): (&String, &Value)| {
            let keys = [self.keys[0], self.keys[1], "args", name];
            match self.compiled.program.parameter(name) {
                _ if self.offered.contains(&name.as_str()) => {
                    Some(Mistake::in_key(&keys, format!("`{name}` comes from the application's state")))
                }
                Err(unknown) => Some(Mistake::in_key(&keys, unknown.message)),
                Ok(it) => Some(Mistake::in_value(
                    &keys,
                    it.port.check(value, &format_args!("`{name}`")).err()?.message,
                )),
            }
        };
        self.args.into_iter().flatten().filter_map(misfit).collect()
    }
}

/// Its declared result says which relations it gives, so that the kernel knows which probe a premise needs.
fn misfit_facts(edition: &Edition, Compiled { signature, .. }: &Compiled) -> Option<String> {
    let relations = &edition.schema.relations;
    let ([Field { schema, .. }], [_, ..]) = (&signature.outputs[..], &signature.result_fields[..]) else {
        return Some(
            "must declare its result as a record, with a list for each relation that it gives".into(),
        );
    };
    signature.result_fields.iter().find_map(|relation| {
        let Some(columns) = relations.get(relation) else {
            return Some(format!(
                "gives an {}",
                suggest("relation", relation, relations.keys().map(String::as_str))
            ));
        };
        let list = schema.get("properties")?.get(relation)?;
        if list.get("type").and_then(Value::as_str).is_some_and(|kind| kind != "array") {
            return Some(format!("must give `{relation}` as a list of records"));
        }
        let fields = list.get("items")?.get("properties")?.as_map()?;
        let is_same = fields.len() == columns.len() && columns.iter().all(|it| fields.contains_key(it));
        let given = Vec::from_iter(fields.keys().map(|key| key.as_str())).join("`, `");
        (!is_same).then(|| {
            format!("gives `{relation}` with `{given}`, and its columns are `{}`", columns.join("`, `"))
        })
    })
}
