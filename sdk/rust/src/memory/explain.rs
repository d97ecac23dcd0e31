//! Building an explanation.

use std::collections::BTreeMap;

use algal_contract::{Digest, Error, ErrorCode, Result, Value};
use algal_datalog::{write_literal, write_relation, write_rule, write_tuple};
use algal_memory::{Literal, Model, Rule, TupleId, Witness};

use super::explanation::{Attempt, Explanation, Gap, Premise, Proof, RuleText, Support};
use super::query::{Goal, Query};
use super::search::{Outcome, Search};
use crate::words::{count, unknown};

const ATTEMPTS_PER_RULE: usize = 8;
/// Past either of these, gaps are named but no longer followed. The nearest to the goal are followed first.
const MOST_GAPS: usize = 200;
const MOST_TRIES: usize = 2_000_000;

/// Why a goal holds, or why not. It may be of any relation, and without one it is the program's own query.
///
/// # Errors
///
/// Those of [`query()`](super::query()), but for the limits on its rows, and `PARSE_FAILED` for a goal of the wrong arity.
pub fn explain(snapshot: &Value, query: &Query, goal: Option<&Goal>) -> Result<Explanation> {
    let model = Model::of(snapshot, query.document())?;
    let goal = goal.map_or(&model.program().query, |goal| &goal.0);
    let (name, given) = (write_relation(&goal.relation), goal.terms.len());
    let remark = match model.arity(&goal.relation) {
        Some(arity) if arity != given => {
            let message = format!("`{name}` has {}, and the goal gives it {given}", count(arity, "term"));
            return Err(Error::new(ErrorCode::ParseFailed, message));
        }
        Some(_) => None,
        None => {
            let known: Vec<String> = model.relations().iter().map(|id| write_relation(id)).collect();
            Some(unknown("relation", &name, known.iter().map(String::as_str)))
        }
    };
    let mut builder = Builder {
        model: &model,
        search: Search::new(&model),
        proven: BTreeMap::new(),
        proofs: Vec::new(),
        missing: Vec::new(),
    };
    let rows: Vec<usize> = builder.search.matches(goal).into_iter().map(|id| builder.proof(id)).collect();
    let mut gaps = Vec::new();
    builder.missing.extend(rows.is_empty().then(|| goal.clone()));
    while let Some(literal) = builder.missing.get(gaps.len()).cloned() {
        gaps.push(builder.gap(&literal));
    }
    Ok(Explanation { goal: literal_text(goal), rows, proofs: builder.proofs, gaps, remark })
}

struct Builder<'a> {
    model: &'a Model,
    search: Search<'a>,
    proven: BTreeMap<TupleId, usize>,
    proofs: Vec<Proof>,
    /// The literal of each gap, those that are yet to be followed included.
    missing: Vec<Literal>,
}

impl Builder<'_> {
    /// It recurses no deeper than there were rounds.
    fn proof(&mut self, id: TupleId) -> usize {
        if let Some(index) = self.proven.get(&id) {
            return *index;
        }
        let support = match self.model.witness(id) {
            Witness::Fact(fact) => {
                let sources = fact.get("sources").and_then(Value::as_list).into_iter().flatten();
                Support::Fact { sources: sources.filter_map(|it| Digest::parse(it.as_str()?)).collect() }
            }
            Witness::Rule(rule, premises) => Support::Rule {
                rule: rule_text(rule),
                premises: premises.iter().map(|it| self.proof(*it)).collect(),
            },
        };
        let (relation, tuple) =
            (self.model.relation(id).clone(), self.model.tuple(id).cloned().collect::<Vec<_>>());
        self.proven.insert(id, self.proofs.len());
        self.proofs.push(Proof { text: write_tuple(&relation, &tuple), relation, tuple, support });
        self.proofs.len() - 1
    }

    fn gap(&mut self, literal: &Literal) -> Gap {
        let rules = &self.model.program().rules;
        let is_derived = rules.iter().any(|rule| rule.head.relation == literal.relation);
        let is_followed = self.missing.len() <= MOST_GAPS && self.search.tries <= MOST_TRIES;
        let (mut attempts, mut is_cut) = (Vec::new(), is_derived && !is_followed);
        for rule in rules.iter().filter(|_| is_followed) {
            let ways = self.search.ways(rule, literal);
            is_cut |= ways.is_cut || ways.found.len() > ATTEMPTS_PER_RULE;
            for way in ways.found.into_iter().take(ATTEMPTS_PER_RULE) {
                let premises = way.into_iter().map(|outcome| self.premise(outcome)).collect();
                attempts.push(Attempt { rule: rule_text(rule), premises });
            }
        }
        let terms = literal.terms.iter().map(algal_memory::Term::to_value).collect();
        Gap {
            relation: literal.relation.clone(),
            terms,
            text: literal_text(literal),
            is_derived,
            attempts,
            is_cut,
        }
    }

    fn premise(&mut self, outcome: Outcome) -> Premise {
        match outcome {
            Outcome::Holds(id) => Premise::Holds(self.proof(id)),
            Outcome::Open(literal) => Premise::Open(literal_text(&literal)),
            Outcome::Missing(literal) => Premise::Missing(
                self.missing.iter().position(|known| *known == literal).unwrap_or_else(|| {
                    self.missing.push(literal);
                    self.missing.len() - 1
                }),
            ),
        }
    }
}

fn rule_text(rule: &Rule) -> RuleText {
    RuleText { id: rule.id.clone(), text: write_rule(&rule.to_value()).unwrap_or_default() }
}

fn literal_text(literal: &Literal) -> String {
    write_literal(&literal.to_value()).unwrap_or_default()
}
