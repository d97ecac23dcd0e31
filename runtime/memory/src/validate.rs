//! Checking a snapshot and a program. The first fault wins, so the order of the checks is part of the format.

use algal_contract::{Digest, Map, Text, Value};

use crate::limits::{self, Limit, Limits};
use crate::shape::{self, Fact, each};
use crate::{
    Document, Fault, HashMap, Literal, PROGRAM_CONTRACT, Program, Rule, SNAPSHOT_CONTRACT, Term, empty,
};

const SNAPSHOT_KEYS: [&str; 2] = ["contract", "facts"];

/// Checks both inputs of a query, without running it.
///
/// # Errors
///
/// The first fault, with its place.
pub fn validate(snapshot: &Value, program: &Value) -> Result<(), Fault> {
    read(snapshot, program).map(drop)
}

/// Checks a snapshot by itself.
///
/// # Errors
///
/// The first fault, with its place.
pub fn validate_snapshot(snapshot: &Value) -> Result<(), Fault> {
    let check = || {
        within(snapshot, limits::SNAPSHOT_BYTES)?;
        let members = shape::object(snapshot, &SNAPSHOT_KEYS)?;
        has_contract(members, SNAPSHOT_CONTRACT)?;
        Arities::default().facts(&shaped_facts(members)?)
    };
    check().map_err(|fault| fault.of(Document::Snapshot))
}

/// Reads a program by itself.
///
/// # Errors
///
/// The first fault, with its place.
pub fn read_program(program: &Value) -> Result<Program, Fault> {
    Ok(read(&empty(), program)?.1)
}

pub(crate) fn read<'a>(snapshot: &'a Value, program: &Value) -> Result<(Vec<Fact<'a>>, Program), Fault> {
    let of_snapshot = |fault: Fault| fault.of(Document::Snapshot);
    within(snapshot, limits::SNAPSHOT_BYTES).map_err(of_snapshot)?;
    within(program, limits::PROGRAM_BYTES)?;
    let snapshot = shape::object(snapshot, &SNAPSHOT_KEYS).map_err(of_snapshot)?;
    let program = shape::object(program, &["contract", "limits", "query", "rules"])?;
    has_contract(snapshot, SNAPSHOT_CONTRACT).map_err(of_snapshot)?;
    has_contract(program, PROGRAM_CONTRACT)?;

    let facts = shaped_facts(snapshot).map_err(of_snapshot)?;
    let rules = each("rules", shape::bounded_list(program, "rules", limits::RULES)?, shape::rule)?;
    let query = shape::literal(shape::member(program, "query")?).map_err(|fault| fault.under("query"))?;
    let limits = read_limits(program.get("limits")).map_err(|fault| fault.under("limits"))?;

    let mut arities = Arities::default();
    let rules = arities.rules(&rules)?;
    let query = arities.literal(&query).map_err(|fault| fault.under("query"))?;
    arities.facts(&facts).map_err(of_snapshot)?;
    Ok((facts, Program { rules, query, limits }))
}

fn shaped_facts(snapshot: &Map) -> Result<Vec<Fact<'_>>, Fault> {
    each("facts", shape::bounded_list(snapshot, "facts", limits::FACTS)?, shape::fact)
}

fn within(document: &Value, most: usize) -> Result<(), Fault> {
    match document.size() {
        size if size > most => Err(Fault::too_large("memory/query input bytes", size, "bytes", most)),
        _ => Ok(()),
    }
}

fn has_contract(document: &Map, contract: &str) -> Result<(), Fault> {
    if document.get("contract").and_then(Value::as_str) == Some(contract) {
        return Ok(());
    }
    Err(Fault::malformed("memory/query contract")
        .because(format!("it must be \"{contract}\""))
        .under("contract"))
}

fn read_limits(value: Option<&Value>) -> Result<Limits, Fault> {
    let limits = Limits(shape::limits(value)?);
    match Limit::ALL.into_iter().find(|limit| !(1..=limit.ceiling()).contains(&limits.get(*limit))) {
        Some(limit) => Err(Fault::malformed(format!("invalid memory limit {}", limit.key()))
            .because(format!("it must be from 1 to {}", limit.ceiling()))
            .under(limit.key())),
        None => Ok(limits),
    }
}

/// The arity with which each relation was first seen.
#[derive(Default)]
struct Arities<'a>(HashMap<&'a str, usize>);

impl<'a> Arities<'a> {
    fn rules(&mut self, written: &[shape::Rule<'a>]) -> Result<Vec<Rule>, Fault> {
        let mut sorted: Vec<_> = written.iter().enumerate().collect();
        sorted.sort_by_key(|(_, rule)| rule.id);
        let mut rules: Vec<Rule> = Vec::new();
        for (index, rule) in sorted {
            let is_repeat = rules.last().is_some_and(|last| last.id == *rule.id);
            rules.push(self.rule(rule, is_repeat).map_err(|fault| fault.under_item("rules", index))?);
        }
        Ok(rules)
    }

    fn rule(&mut self, rule: &shape::Rule<'a>, is_repeat: bool) -> Result<Rule, Fault> {
        shape::id(rule.id).map_err(|fault| fault.under("id"))?;
        let out_of_bounds = |detail: String| Err(Fault::malformed("rule id/body bound").because(detail));
        if is_repeat {
            return out_of_bounds(format!("another rule has the id {}", rule.id));
        }
        if !(1..=limits::BODY).contains(&rule.body.len()) {
            return out_of_bounds(format!(
                "a body has 1 to {} literals, not {}",
                limits::BODY,
                rule.body.len()
            ));
        }
        let head = self.literal(&rule.head).map_err(|fault| fault.under("head"))?;
        let body = each("body", &rule.body, |literal| self.literal(literal))?;
        let is_bound = |name: &Text| body.iter().flat_map(Literal::variables).any(|bound| bound == name);
        if let Some(name) = head.variables().find(|name| !is_bound(name)) {
            let fault = Fault::malformed("unsafe rule: every head variable must occur in the body");
            return Err(fault.because(format!("the variable {name} does not")).under("head"));
        }
        Ok(Rule { id: rule.id.clone(), head, body })
    }

    fn literal(&mut self, literal: &shape::Literal<'a>) -> Result<Literal, Fault> {
        self.relation(literal.relation, literal.terms.len())?;
        let terms = each("terms", literal.terms, |term| {
            Ok(variable(term)?.map_or_else(|| Term::Atom(term.clone()), |name| Term::Variable(name.clone())))
        })?;
        Ok(Literal { relation: literal.relation.clone(), terms })
    }

    fn facts(&mut self, facts: &[Fact<'a>]) -> Result<(), Fault> {
        each("facts", facts, |fact| self.fact(fact)).map(drop)
    }

    fn fact(&mut self, fact: &Fact<'a>) -> Result<(), Fault> {
        self.relation(fact.relation, fact.tuple.len())?;
        each("tuple", fact.tuple, |term| variable(term).map(drop))?;
        each("tuple", fact.tuple, |term| term.as_map().map_or(Ok(()), |_| Err(not_an_atom())))?;
        if !(1..=limits::SOURCES).contains(&fact.sources.len()) {
            let fault = Fault::malformed("fact requires 1..16 source digests");
            return Err(fault.because(format!("it has {}", fact.sources.len())).under("sources"));
        }
        let digest = |source: &Value| match source.as_str().and_then(Digest::parse) {
            Some(_) => Ok(()),
            None => Err(Fault::malformed("expected sha256:<64 lowercase hex> digest")),
        };
        each("sources", fact.sources, digest).map(drop)
    }

    fn relation(&mut self, name: &'a str, arity: usize) -> Result<(), Fault> {
        shape::id(name).map_err(|fault| fault.under("relation"))?;
        if arity > limits::ARITY {
            return Err(Fault::too_large("relation arity", arity, "terms", limits::ARITY));
        }
        match *self.0.entry(name).or_insert(arity) {
            first if first == arity => Ok(()),
            first => Err(Fault::malformed("inconsistent relation arity")
                .because(format!("{name} has arity {arity} here, and {first} where it was first used"))),
        }
    }
}

/// The name of a term that is a variable, and nothing for an atom.
fn variable(term: &Value) -> Result<Option<&Text>, Fault> {
    if let Some(name) = term.get("var").and_then(Value::as_text) {
        shape::object(term, &["var"])?;
        shape::id(name)?;
        return Ok(Some(name));
    }
    match term {
        Value::List(_) | Value::Map(_) => Err(not_an_atom()),
        atom if atom.size() > limits::ATOM_BYTES => {
            Err(Fault::too_large("memory atom bytes", atom.size(), "bytes as JSON", limits::ATOM_BYTES))
        }
        _ => Ok(None),
    }
}

fn not_an_atom() -> Fault {
    Fault::malformed("memory atoms must be JSON primitives")
}
