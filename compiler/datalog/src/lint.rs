//! Remarks on clauses that have a program. A misspelt name is no error in Datalog: it only changes the rows.

use std::collections::BTreeSet;

use algal_contract::Text;

use crate::tree::Clause;
use crate::{Problem, ProblemKind};

pub(crate) fn clauses(clauses: &[Clause]) -> Vec<Problem> {
    let rules = clauses.iter().filter(|clause| clause.head.is_some());
    rules.flat_map(lone_variables).chain(unused_rules(clauses)).collect()
}

fn lone_variables(rule: &Clause) -> impl Iterator<Item = Problem> {
    let is_alone = |name: &Text| rule.variables().filter(|(other, _)| *other == name).count() == 1;
    rule.variables().filter(move |(name, _)| !name.starts_with('_') && is_alone(name)).map(|(name, range)| {
        Problem::new(ProblemKind::LoneVariable, range, format!("the variable `{name}` is used only once"))
            .help(format!("it matches anything: if that is meant, write `_` or `_{name}`"))
            .offer("_")
    })
}

fn unused_rules(clauses: &[Clause]) -> Vec<Problem> {
    let mut needed: BTreeSet<&Text> = BTreeSet::new();
    let mut waiting: Vec<&Clause> = clauses.iter().collect();
    while let Some(at) = waiting
        .iter()
        .position(|clause| clause.head.as_ref().is_none_or(|head| needed.contains(&head.relation)))
    {
        needed.extend(waiting.remove(at).body.iter().map(|literal| &literal.relation));
    }
    let heads = waiting.iter().filter_map(|rule| rule.head.as_ref());
    heads
        .map(|head| {
            let message = format!("the query does not depend on `{}`", head.relation);
            Problem::new(ProblemKind::UnusedRule, head.relation_range, message)
                .help("look for a misspelt relation, or remove the rule: it costs work and gives no row")
        })
        .collect()
}
