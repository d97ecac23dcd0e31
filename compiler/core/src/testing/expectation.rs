//! Judging one `expect`, and finding the values that explain it.

use std::collections::BTreeMap;

use algal_contract::receipt::Outcome;
use algal_contract::{Map, Text, Value};

use super::Test;
use super::term::{Shape, Term, reason};
use crate::diagnostic::Location;

/// One `expect` statement.
#[derive(Clone, Debug)]
pub struct Expectation {
    /// Its condition.
    pub location: Location,
    /// Whether it reads `outcome`, by which a test accepts that its run may fail.
    pub reads_outcome: bool,
    pub(super) reads_result: bool,
    /// The names under `calls` that it can read. An expression's names are limited in size, so it gets no others.
    pub(super) queues: Vec<Text>,
    pub(super) condition: Term,
}

/// What an `expect` can read of a run.
#[derive(Clone, Debug)]
pub struct Observation {
    /// The program's result, or null.
    pub result: Value,
    /// How the run ended.
    pub outcome: Outcome,
    /// The receipt's `failure`, or null.
    pub failure: Value,
    /// The inputs of each attempt, by the dotted name of its effect or tool.
    pub calls: BTreeMap<Text, Vec<Value>>,
}

/// Why an `expect` does not hold.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Unmet {
    /// The condition or, of conditions joined by `&&`, the first that is not true.
    pub location: Location,
    /// Why it is neither true nor false, if it is not.
    pub error: Option<String>,
    /// Whether `operands` are the two sides of a comparison.
    pub is_comparison: bool,
    /// The values that it was made of.
    pub operands: Vec<Operand>,
}

/// A part of a condition, with its value.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Operand {
    /// Where it is written.
    pub location: Location,
    /// What it came to.
    pub value: Value,
}

impl Test {
    /// What does not hold in a test that [runs no program](Test::runs_program).
    pub fn unmet(&self) -> Vec<Unmet> {
        let conditions = self.expectations.iter().map(|expectation| expectation.condition.conjuncts());
        conditions
            .filter_map(|all| all.into_iter().find_map(|conjunct| judge(conjunct, &Map::new())))
            .collect()
    }
}

impl Expectation {
    /// Nothing if it holds for this run.
    pub fn unmet(&self, run: &Observation) -> Option<Unmet> {
        let calls = self.queues.iter().fold(Map::new(), |calls, name| {
            with_path(&calls, name, run.calls.get(name).into_iter().flatten().cloned().collect())
        });
        let names = Map::from_iter([
            ("result", if self.reads_result { run.result.clone() } else { Value::Null }),
            ("outcome", run.outcome.as_str().into()),
            ("failure", run.failure.clone()),
            ("calls", calls.into()),
        ]);
        self.condition.conjuncts().into_iter().find_map(|conjunct| judge(conjunct, &names))
    }
}

/// `map` with `value` at a dotted path.
fn with_path(map: &Map, path: &str, value: Value) -> Map {
    let Some((first, rest)) = path.split_once('.') else { return map.with(path, value) };
    match map.get(first) {
        // A program can have the name of one of its imports, and then the name is the program's.
        Some(Value::List(_)) => map.clone(),
        Some(Value::Map(inner)) => map.with(first, with_path(inner, rest, value)),
        _ => map.with(first, with_path(&Map::new(), rest, value)),
    }
}

fn judge(condition: &Term, names: &Map) -> Option<Unmet> {
    let error = match condition.evaluate(names) {
        Ok(Value::Bool(true)) => return None,
        Ok(Value::Bool(false)) => None,
        Ok(_) => Some("it is neither true nor false".to_owned()),
        Err(error) => Some(reason(&error)),
    };
    let is_comparison = error.is_none() && matches!(condition.shape, Shape::Equal(_) | Shape::Ordering);
    let mut operands = Vec::new();
    if is_comparison {
        operands.extend(condition.parts.iter().filter_map(|side| operand(side, names)));
    } else if condition.shape == Shape::Selection || condition.parts.is_empty() {
        gather(condition, names, &mut operands);
    } else {
        condition.parts.iter().for_each(|part| gather(part, names, &mut operands));
    }
    Some(Unmet { location: condition.location.clone(), error, is_comparison, operands })
}

fn operand(term: &Term, names: &Map) -> Option<Operand> {
    Some(Operand { location: term.location.clone(), value: term.evaluate(names).ok()? })
}

/// Adds the value of `term` or, where that would tell nothing, the values of its parts.
fn gather(term: &Term, names: &Map, operands: &mut Vec<Operand>) {
    let is_test = |value: &Value| value.as_bool().is_some() && !term.parts.is_empty();
    match (&term.shape, operand(term, names)) {
        (Shape::Constant(_), _) => {}
        (shape, Some(found)) if *shape == Shape::Selection || !is_test(&found.value) => operands.push(found),
        _ => term.parts.iter().for_each(|part| gather(part, names, operands)),
    }
}
