//! Rules with their names resolved: relations and atoms are numbers, and a variable is the place that binds it.

use algal_contract::Text;

use crate::atoms::{Atom, Interner, Tuple};
use crate::relation::Relation;
use crate::{HashMap, Literal, Rule, Term};

/// Where a variable first stands in a body.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub(crate) literal: usize,
    pub(crate) position: usize,
}

/// What one body literal asks of a tuple.
#[derive(Default)]
pub(crate) struct Step {
    pub(crate) relation: usize,
    /// The positions whose variables an earlier literal has bound.
    pub(crate) shared: Vec<(usize, Place)>,
    pub(crate) shared_mask: Tuple,
    constants: Tuple,
    constant_mask: Tuple,
    /// Pairs of positions that hold the same new variable.
    repeats: Vec<(usize, usize)>,
}

impl Step {
    /// Whether a tuple that agrees at the shared positions matches at the rest.
    pub(crate) fn accepts(&self, tuple: Tuple) -> bool {
        tuple.masked(self.constant_mask) == self.constants
            && self.repeats.iter().all(|&(first, again)| tuple.at(first) == tuple.at(again))
    }
}

pub(crate) struct Plan {
    pub(crate) body: Vec<Step>,
    pub(crate) head_relation: usize,
    pub(crate) head_constants: Tuple,
    pub(crate) head_variables: Vec<(usize, Place)>,
}

#[derive(Default)]
pub(crate) struct Planner<'a> {
    pub(crate) atoms: Interner<'a>,
    pub(crate) relations: Vec<Relation>,
    pub(crate) names: Vec<Text>,
    numbers: HashMap<&'a str, usize>,
}

impl<'a> Planner<'a> {
    pub(crate) fn relation(&mut self, name: &'a Text, arity: usize) -> usize {
        *self.numbers.entry(name).or_insert_with(|| {
            self.names.push(name.clone());
            self.relations.push(Relation::of_arity(arity));
            self.relations.len() - 1
        })
    }

    pub(crate) fn rule(&mut self, rule: &'a Rule) -> Plan {
        let mut places = HashMap::default();
        let body = rule.body.iter().enumerate().map(|(at, it)| self.step(it, at, &mut places)).collect();
        // A safe rule's head shares each of its variables with the body.
        let head = self.step(&rule.head, rule.body.len(), &mut places);
        Plan {
            body,
            head_relation: head.relation,
            head_constants: head.constants,
            head_variables: head.shared,
        }
    }

    pub(crate) fn query(&mut self, query: &'a Literal) -> Step {
        self.step(query, 0, &mut HashMap::default())
    }

    fn step(&mut self, literal: &'a Literal, at: usize, places: &mut HashMap<&'a str, Place>) -> Step {
        let mut step =
            Step { relation: self.relation(&literal.relation, literal.terms.len()), ..Step::default() };
        for (position, term) in literal.terms.iter().enumerate() {
            match term {
                Term::Atom(value) => {
                    step.constants = step.constants.with(position, self.atoms.atom(value));
                    step.constant_mask = step.constant_mask.with(position, Atom::MAX);
                }
                Term::Variable(name) => {
                    let first = *places.entry(name).or_insert(Place { literal: at, position });
                    if first.literal < at {
                        step.shared.push((position, first));
                        step.shared_mask = step.shared_mask.with(position, Atom::MAX);
                    } else if first.position < position {
                        step.repeats.push((first.position, position));
                    }
                }
            }
        }
        step
    }
}
