//! Matching literals against all that holds, and finding how near a rule comes to giving a goal.

use std::collections::BTreeMap;

use algal_contract::Text;
use algal_memory::{Literal, Model, Rule, Term, TupleId};

/// How many tuples may be tried for one rule before the search settles for what it has.
const TRIES_PER_RULE: usize = 100_000;
const WAYS_PER_RULE: usize = 256;

/// How each literal of a body fares, in the body's order.
pub(super) type Way = Vec<Outcome>;

#[derive(Clone, PartialEq)]
pub(super) enum Outcome {
    Holds(TupleId),
    Missing(Literal),
    Open(Literal),
}

pub(super) struct Search<'a> {
    model: &'a Model,
    members: BTreeMap<Text, Vec<TupleId>>,
    /// How many tuples have been tried in all.
    pub(super) tries: usize,
}

/// The ways found for one rule.
#[derive(Default)]
pub(super) struct Ways {
    pub(super) found: Vec<Way>,
    pub(super) is_cut: bool,
    deadline: usize,
}

impl<'a> Search<'a> {
    pub(super) fn new(model: &'a Model) -> Search<'a> {
        Search { model, members: BTreeMap::new(), tries: 0 }
    }

    /// The tuples that match, in text order.
    pub(super) fn matches(&mut self, literal: &Literal) -> Vec<TupleId> {
        let model = self.model;
        let members = self.members.entry(literal.relation.clone());
        let members = members.or_insert_with(|| model.members(&literal.relation));
        self.tries += members.len();
        let fits = |id: &TupleId| {
            literal.terms.iter().zip(model.tuple(*id)).all(|(term, atom)| match term {
                Term::Atom(wanted) => wanted == atom,
                Term::Variable(_) => {
                    let first = literal.terms.iter().position(|other| other == term);
                    first.and_then(|first| model.tuple(*id).nth(first)) == Some(atom)
                }
            })
        };
        members.iter().copied().filter(fits).collect()
    }

    /// The ways in which `rule` fails to give `goal`, those that miss least first. None if its head does not fit.
    pub(super) fn ways(&mut self, rule: &Rule, goal: &Literal) -> Ways {
        let mut ways = Ways { deadline: self.tries + TRIES_PER_RULE, ..Ways::default() };
        if let Some(body) = body_for(rule, goal) {
            self.extend(&body, vec![None; body.len()], &mut ways);
        }
        ways.found.sort_by_key(|way| missing(way).count());
        ways
    }

    /// Decides one more literal. It takes the most constrained, so that the goal's own atoms lead the search.
    fn extend(&mut self, body: &[Literal], mut outcomes: Vec<Option<Outcome>>, ways: &mut Ways) {
        let undecided = (0..body.len()).filter(|at| outcomes[*at].is_none());
        let rank = |at: &usize| {
            let free = body[*at].variables().count();
            (free > 0, free == body[*at].terms.len(), free)
        };
        let Some(at) = undecided.min_by_key(rank) else {
            let way: Way = outcomes.into_iter().flatten().collect();
            if !ways.found.iter().any(|other| missing(other).eq(missing(&way))) {
                ways.found.push(way);
            }
            return;
        };
        let (literal, matches) = (&body[at], self.matches(&body[at]));
        let hangs_on = |outcome: &Outcome| match outcome {
            Outcome::Missing(other) | Outcome::Open(other) => {
                other.variables().any(|name| literal.variables().any(|own| own == name))
            }
            Outcome::Holds(_) => false,
        };
        if matches.is_empty() || outcomes.iter().flatten().any(hangs_on) {
            let outcome = if matches.is_empty() { Outcome::Missing } else { Outcome::Open };
            outcomes[at] = Some(outcome(literal.clone()));
            return self.extend(body, outcomes, ways);
        }
        for id in matches {
            if !ways.found.is_empty() && (self.tries > ways.deadline || ways.found.len() >= WAYS_PER_RULE) {
                ways.is_cut = true;
                return;
            }
            self.tries += 1;
            let mut bound = body.to_vec();
            for (term, atom) in literal.terms.iter().zip(self.model.tuple(id)) {
                substitute(&mut bound, term, &Term::Atom(atom.clone()));
            }
            outcomes[at] = Some(Outcome::Holds(id));
            self.extend(&bound, outcomes.clone(), ways);
        }
    }
}

fn missing(way: &Way) -> impl Iterator<Item = &Outcome> {
    way.iter().filter(|outcome| matches!(outcome, Outcome::Missing(_)))
}

/// The rule's body, with what follows from its head being `goal` filled in.
fn body_for(rule: &Rule, goal: &Literal) -> Option<Vec<Literal>> {
    if rule.head.relation != goal.relation {
        return None;
    }
    let mut clause: Vec<Literal> = rule.body.iter().chain([&rule.head]).cloned().collect();
    for (position, wanted) in goal.terms.iter().enumerate() {
        let head = &clause[rule.body.len()].terms;
        // The goal's variables are not the rule's. One that repeats only asks that two positions agree.
        let wanted = match wanted {
            Term::Atom(_) => wanted.clone(),
            Term::Variable(_) => head[goal.terms.iter().position(|other| other == wanted)?].clone(),
        };
        match (head[position].clone(), wanted) {
            (variable @ Term::Variable(_), other) | (other, variable @ Term::Variable(_)) => {
                substitute(&mut clause, &variable, &other);
            }
            (own, wanted) if own == wanted => {}
            _ => return None,
        }
    }
    clause.pop();
    Some(clause)
}

fn substitute(literals: &mut [Literal], term: &Term, replacement: &Term) {
    let terms = literals.iter_mut().flat_map(|literal| &mut literal.terms);
    terms.filter(|other| *other == term).for_each(|other| *other = replacement.clone());
}
