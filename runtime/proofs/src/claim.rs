//! A tuple in a relation, and matching a literal against one.

use std::collections::BTreeMap;
use std::fmt;

use algal_contract::Value;

/// What a node shows to hold.
pub(crate) struct Claim<'a> {
    pub(crate) relation: &'a Value,
    pub(crate) tuple: Vec<&'a Value>,
}

impl fmt::Display for Claim<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let atoms: Vec<String> = self.tuple.iter().map(|atom| atom.canonical()).collect();
        write!(formatter, "{}({})", self.relation.as_str().unwrap_or_default(), atoms.join(", "))
    }
}

/// The values that one use of a rule gives its variables.
#[derive(Default)]
pub(crate) struct Bindings<'a>(BTreeMap<&'a str, &'a Value>);

impl<'a> Bindings<'a> {
    /// Whether the literal stands for the claim, once its new variables are bound.
    pub(crate) fn matches(&mut self, literal: &'a Value, claim: &Claim<'a>) -> bool {
        let Some((relation, terms)) = parts(literal) else { return false };
        let agrees = |(term, atom): (&'a Value, &&'a Value)| match variable(term) {
            Some(name) => self.0.entry(name).or_insert(atom) == atom,
            None => term == *atom,
        };
        relation == claim.relation
            && terms.len() == claim.tuple.len()
            && terms.iter().zip(&claim.tuple).all(agrees)
    }

    /// The literal with its variables replaced, if all of them are bound.
    pub(crate) fn instance(&self, literal: &'a Value) -> Option<Claim<'a>> {
        let (relation, terms) = parts(literal)?;
        let atom = |term: &'a Value| variable(term).map_or(Some(term), |name| self.0.get(name).copied());
        Some(Claim { relation, tuple: terms.iter().map(atom).collect::<Option<_>>()? })
    }
}

fn parts(literal: &Value) -> Option<(&Value, &[Value])> {
    Some((literal.get("relation")?, literal.get("terms")?.as_list()?))
}

fn variable(term: &Value) -> Option<&str> {
    term.get("var")?.as_str()
}
