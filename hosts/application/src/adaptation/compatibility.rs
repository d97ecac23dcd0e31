//! What a revision must keep of the incumbent, checked before any of it is run.

use std::collections::BTreeSet;

use algal::{IntoArguments, Value};
use algal_foundry::eval::Case;
use algal_foundry::improve::{has_same_parameters, has_same_signature};

use crate::folder::{Cases, Compiled, Edition, Entry, Policy};

/// A sentence for each way in which `new` has another interface, wider capabilities, or another say in its own exam.
pub(super) fn problems(old: &Edition, new: &Edition, cases: &Cases) -> Vec<String> {
    let mut problems = interface(old, new);
    if problems.is_empty() {
        problems.extend(capabilities(old, new));
        problems.extend(writes(old, new, cases));
        problems.extend(exam(old, new, cases));
    }
    problems
}

/// A revision may add cases, and may not drop or change one.
pub(super) fn lost_cases(old: &Cases, new: &Cases) -> Vec<String> {
    let substance = |case: &Case| {
        algal::value!([&case.args, &case.expect, case.split.as_deref().unwrap_or_default()]).digest()
    };
    let lost = |(name, cases): (&String, &Vec<Case>)| {
        let kept = BTreeSet::from_iter(new.get(name).into_iter().flatten().map(substance));
        let case = cases.iter().find(|case| !kept.contains(&substance(case)))?;
        Some(format!("it drops or changes the case `{}` of `{name}`", case.id))
    };
    old.iter().filter_map(lost).collect()
}

pub(super) fn unmeasured(old: &Edition, new: &Edition, cases: &Cases) -> Vec<String> {
    let tried = cases.keys().filter_map(|name| new.actor(name)).flat_map(|it| it.program.sources());
    let tried = BTreeSet::from_iter(tried.map(|(path, _)| path));
    let changed = new.files.iter().filter(|(path, text)| old.files.get(*path) != Some(text));
    changed.map(|(path, _)| path.clone()).filter(|path| !tried.contains(path)).collect()
}

/// Probes, scopes and rules are an application's own business. All else is what its users rely on.
fn interface(old: &Edition, new: &Edition) -> Vec<String> {
    let (was, is) = (&old.definition, &new.definition);
    let mut problems = Vec::new();
    let mut differs = |what: String| problems.push(format!("it has another interface: {what}"));
    if was.name != is.name {
        differs("its name differs".into());
    }
    if !was.goals.keys().eq(is.goals.keys())
        || !was.procedures.keys().eq(is.procedures.keys())
        || !was.views.keys().eq(is.views.keys())
    {
        differs("its goals, procedures and views are not the same".into());
        return problems;
    }
    for ((_, name, was), (.., is)) in was.entries().zip(is.entries()) {
        let columns = |edition: &Edition, entry: &Entry| {
            BTreeSet::from_iter(edition.rules(&entry.when).columns().map(String::from))
        };
        if columns(old, was) != columns(new, is) {
            differs(format!("the query of `{name}` has other variables"));
        }
        match (old.actor(name), new.actor(name)) {
            (Some(was), Some(is)) if has_same_signature(&was.program, &is.program) => {}
            (None, None) => {}
            _ => differs(format!("the program of `{name}` has another signature")),
        }
    }
    for ((name, was), is) in was.views.iter().zip(is.views.values()) {
        let results = |it: &Compiled| Vec::from_iter(it.signature.outputs.iter().map(|it| it.schema.clone()));
        if results(old.program(was)) != results(new.program(is)) {
            differs(format!("the view `{name}` has another type"));
        }
    }
    for name in was.probes.keys().filter(|name| is.probes.contains_key(*name)) {
        if old
            .actor(name)
            .zip(new.actor(name))
            .is_some_and(|(was, is)| !has_same_parameters(&was.program, &is.program))
        {
            differs(format!("the probe `{name}` has other parameters"));
        }
    }
    problems
}

fn capabilities(old: &Edition, new: &Edition) -> Vec<String> {
    let widenings = |was: &Compiled, is: &Compiled| {
        let (was, is) = (&was.reach, &is.reach);
        let calls = (is.agent_calls > was.agent_calls || (is.asks_model && !was.asks_model))
            .then(|| "it can make more model calls".to_owned());
        Vec::from_iter(is.gained_since(was).into_iter().chain(is.lost_since(was)).chain(calls))
    };
    let scopes = |edition: &'_ Edition| {
        Vec::from_iter(
            edition
                .definition
                .scopes
                .iter()
                .filter_map(|(name, it)| Some((name.clone(), it.program.clone()?))),
        )
    };
    let (old_scopes, new_scopes) = (scopes(old), scopes(new));
    let readers = old.definition.probes.keys().filter_map(|name| old.actor(name));
    let readers = Vec::from_iter(readers.chain(old_scopes.iter().map(|(_, path)| old.program(path))));
    let actors = new.definition.actors().filter_map(|name| Some((name, old.actor(name), new.actor(name)?)));
    let sensors = new_scopes.iter().map(|(name, path)| (name.as_str(), None, new.program(path)));
    let mut problems = Vec::new();
    for (name, was, is) in actors.chain(sensors) {
        match was {
            Some(was) => problems.extend(
                widenings(was, is).iter().map(|why| format!("`{name}` has wider capabilities: {why}")),
            ),
            None if is.reach.is_pure() || readers.iter().any(|was| widenings(was, is).is_empty()) => {}
            None => problems
                .push(format!("`{name}` has wider capabilities than any probe or scope of the incumbent")),
        }
    }
    problems
}

/// A better program must not carry in a write that nothing has measured. So all that leads to one stays as it is, but for
/// the programs that have cases and, in a migration, the rules and decoders.
fn writes(old: &Edition, new: &Edition, cases: &Cases) -> Vec<String> {
    let migrates = old.schema.digest != new.schema.digest;
    let setup = |edition: &Edition, name: &str| {
        let (definition, entry) = (&edition.definition, edition.definition.entry(name));
        let probe = definition.probes.get(name).map(|it| (&it.args, &it.scopes));
        let (args, scopes) = probe.or(entry.map(|it| (&it.args, &it.scopes)))?;
        let scope = |name: &String| {
            let scope = definition.scopes[name].clone();
            (name.clone(), scope.program.as_ref().map(|path| edition.program(path).program.digest()), scope)
        };
        let rules = entry
            .into_iter()
            .flat_map(Entry::queries)
            .map(|path| (!migrates).then(|| edition.rules(path).digest()));
        let decoder =
            definition.decoder(name).filter(|_| !migrates).map(|path| edition.program(path).program.digest());
        Some((args.clone(), Vec::from_iter(scopes.iter().map(scope)), Vec::from_iter(rules), decoder))
    };
    let mut problems = Vec::new();
    for (_, writer, _) in new.definition.entries().filter(|(_, name, _)| new.writes(name)) {
        let [was, is] = [old, new]
            .map(|it| it.suppliers(writer, it.definition.entry(writer).into_iter().flat_map(Entry::queries)));
        for name in [writer].into_iter().chain(was.union(&is).copied()) {
            let role = if name == writer {
                "which writes".into()
            } else {
                format!("on which the write of `{writer}` depends")
            };
            let [before, after] = [old, new].map(|it| it.actor(name).map(|it| it.program.digest()));
            if setup(old, name) != setup(new, name) || was.contains(name) != is.contains(name) {
                problems
                    .push(format!("it changes the queries, decoder, `args` or `scopes` of `{name}`, {role}"));
            } else if before != after
                && !cases.keys().any(|it| new.definition.program(it) == new.definition.program(name))
            {
                problems.push(format!("it changes `{name}`, {role}, and has no cases for it"));
            }
        }
    }
    problems
}

fn exam(old: &Edition, new: &Edition, cases: &Cases) -> Vec<String> {
    let mut problems = Vec::new();
    if old.policy(Policy::Scorer).identity != new.policy(Policy::Scorer).identity {
        problems.push("it changes the scorer".into());
    }
    if new.definition.evaluation.holdout_score < old.definition.evaluation.holdout_score {
        problems.push("it lowers `holdout_score`".into());
    }
    let suits = |edition: &Edition, name: &str, arguments: &Value| {
        edition.actor(name).is_some_and(|it| arguments.into_arguments(&it.program).is_ok())
    };
    for (name, cases) in cases {
        if !cases.iter().all(|case| suits(old, name, &case.args) && suits(new, name, &case.args)) {
            problems.push(format!("the cases of `{name}` do not suit both it and the incumbent"));
        }
    }
    problems
}
