//! Running the rules to their fixed point: every tuple that holds, each with its one witness.

use std::slice;

use algal_contract::{Result, Text, Value};

use crate::atoms::{Atoms, Tuple};
use crate::join::{Binding, Joiner, fill};
use crate::limits::{Limit, Meter};
use crate::plan::{Plan, Planner, Step};
use crate::relation::{Known, Relation, TupleId};
use crate::shape::Fact;
use crate::{Program, Rule, validate};

/// All that follows from a snapshot by a program's rules.
pub struct Model {
    program: Program,
    atoms: Atoms,
    names: Vec<Text>,
    relations: Vec<Relation>,
    known: Vec<Known>,
    /// The fact behind each of the first tuples.
    facts: Vec<Value>,
    /// The rule and the binding behind each of the rest.
    derivations: Vec<(usize, Binding)>,
    query: Step,
    pub(crate) meter: Meter,
    pub(crate) rounds: usize,
}

/// Why a tuple holds.
#[derive(Clone, Copy, Debug)]
pub enum Witness<'a> {
    /// The snapshot has this fact.
    Fact(&'a Value),
    /// The rule gave it, from one premise for each literal of its body.
    Rule(&'a Rule, &'a [TupleId]),
}

/// When a rule was last joined, and at what cost.
#[derive(Clone, Copy)]
struct LastJoin {
    /// The first tuple that it did not see.
    horizon: TupleId,
    work: usize,
}

impl Model {
    /// Runs the rules, but not the query.
    ///
    /// # Errors
    ///
    /// The first fault of either input, or `BUDGET_EXHAUSTED` for a limit that is passed.
    pub fn of(snapshot: &Value, program: &Value) -> Result<Model> {
        let (facts, program) = validate::read(snapshot, program)?;
        let (mut model, plans) = Model::load(&facts, program);
        model.saturate(&plans)?;
        Ok(model)
    }

    /// The program that was run.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// The arity of a relation that the snapshot or the program names.
    pub fn arity(&self, relation: &str) -> Option<usize> {
        self.named(relation).map(|relation| relation.arity)
    }

    /// Every relation that the snapshot or the program names.
    pub fn relations(&self) -> &[Text] {
        &self.names
    }

    /// The tuples of a relation, in text order.
    pub fn members(&self, relation: &str) -> Vec<TupleId> {
        let mut members = self.named(relation).map(|it| it.members.clone()).unwrap_or_default();
        members.sort_unstable_by_key(|id| self.known[id.index()].order);
        members
    }

    /// The relation that a tuple is in.
    pub fn relation(&self, id: TupleId) -> &Text {
        &self.names[self.known[id.index()].relation]
    }

    /// The atoms of a tuple.
    pub fn tuple(&self, id: TupleId) -> impl Iterator<Item = &Value> {
        let known = &self.known[id.index()];
        self.atoms.values(known.tuple, self.relations[known.relation].arity)
    }

    /// A tuple's fact if it has one, and otherwise its first derivation.
    pub fn witness(&self, id: TupleId) -> Witness<'_> {
        let Some(derived) = id.index().checked_sub(self.facts.len()) else {
            return Witness::Fact(&self.facts[id.index()]);
        };
        let (rule, premises) = &self.derivations[derived];
        let rule = &self.program.rules[*rule];
        Witness::Rule(rule, &premises[..rule.body.len()])
    }

    /// How many distinct tuples were loaded, and how many the rules added.
    pub(crate) fn counts(&self) -> (usize, usize) {
        (self.facts.len(), self.derivations.len())
    }

    /// Joins the query, and gives its rows in text order.
    pub(crate) fn ask(&mut self) -> Result<Vec<TupleId>> {
        let mut joiner = Joiner::default();
        let rows =
            joiner.join(slice::from_ref(&self.query), &mut self.relations, &self.known, &mut self.meter)?;
        self.meter.limits.admit(Limit::Rows, rows.len())?;
        Ok(rows.iter().map(|binding| binding[0]).collect())
    }

    fn named(&self, relation: &str) -> Option<&Relation> {
        self.names.iter().position(|name| name == relation).map(|at| &self.relations[at])
    }

    fn load(facts: &[Fact], program: Program) -> (Model, Vec<Plan>) {
        let mut planner = Planner::default();
        let plans = program.rules.iter().map(|rule| planner.rule(rule)).collect();
        let query = planner.query(&program.query);
        let mut loaded = Vec::with_capacity(facts.len());
        for &Fact { relation, tuple, value: fact, .. } in facts {
            let relation = planner.relation(relation, tuple.len());
            let tuple: Tuple = tuple.iter().map(|value| planner.atoms.atom(value)).collect();
            loaded.push((Known { tuple, order: 0, relation }, fact));
        }
        let Planner { atoms, relations, names, .. } = planner;
        let atoms = atoms.finish();
        for (known, _) in &mut loaded {
            known.order = atoms.order(known.tuple, relations[known.relation].arity);
        }
        loaded.sort_unstable_by_key(|(known, _)| (known.relation, known.order));

        let meter = Meter { limits: program.limits, work: 0 };
        let (known, facts, derivations) = Default::default();
        let mut model =
            Model { program, atoms, names, relations, known, facts, derivations, query, meter, rounds: 0 };
        for same in loaded.chunk_by(|(a, _), (b, _)| (a.relation, a.tuple) == (b.relation, b.tuple)) {
            let (Known { relation, tuple, .. }, first) = same[0];
            // Hashing is most of what a fact costs, so only rivals are hashed here.
            let rivals = same.iter().map(|(_, fact)| *fact).filter(|_| same.len() > 1);
            model.facts.push(rivals.min_by_key(|fact| fact.digest()).unwrap_or(first).clone());
            model.learn(relation, tuple);
        }
        (model, plans)
    }

    /// Adds a tuple, which joins see from the next round. False if it was known.
    fn learn(&mut self, relation: usize, tuple: Tuple) -> bool {
        let Relation { arity, members, tuples, .. } = &mut self.relations[relation];
        let is_new = tuples.insert(tuple);
        if is_new {
            members.push(TupleId(self.known.len() as u32));
            self.known.push(Known { tuple, order: self.atoms.order(tuple, *arity), relation });
        }
        is_new
    }

    fn saturate(&mut self, plans: &[Plan]) -> Result<()> {
        let mut joiner = Joiner::default();
        let mut last_joins = vec![None; plans.len()];
        loop {
            self.rounds += 1;
            self.meter.limits.admit(Limit::Rounds, self.rounds)?;
            for relation in &mut self.relations {
                relation.visible = relation.members.len();
            }
            let horizon = TupleId(self.known.len() as u32);
            for (rule, (plan, last)) in plans.iter().zip(&mut last_joins).enumerate() {
                let before = self.meter.work;
                self.apply(rule, plan, *last, &mut joiner)?;
                *last = Some(LastJoin { horizon, work: self.meter.work - before });
            }
            if self.known.len() == horizon.index() {
                return Ok(());
            }
        }
    }

    /// The format charges for every rule in full in every round. What can give nothing new is only charged.
    fn apply(&mut self, rule: usize, plan: &Plan, last: Option<LastJoin>, joiner: &mut Joiner) -> Result<()> {
        let is_new = |id: &TupleId| last.is_none_or(|last| *id >= last.horizon);
        let has_grown = |step: &Step| {
            let relation = &self.relations[step.relation];
            relation.members[..relation.visible].last().is_some_and(is_new)
        };
        if let Some(last) = last.filter(|_| !plan.body.iter().any(has_grown)) {
            return self.meter.charge(last.work);
        }
        for binding in joiner.join(&plan.body, &mut self.relations, &self.known, &mut self.meter)? {
            self.meter.charge(1)?;
            if binding[..plan.body.len()].iter().any(is_new)
                && self.learn(
                    plan.head_relation,
                    fill(plan.head_constants, &plan.head_variables, binding, &self.known),
                )
            {
                self.derivations.push((rule, *binding));
                self.meter.limits.admit(Limit::Derived, self.derivations.len())?;
            }
        }
        Ok(())
    }
}
