//! Joining a body's literals, from left to right, and counting the work as the format does.

use std::mem;

use algal_contract::Result;

use crate::atoms::Tuple;
use crate::limits::{self, Limit, Meter};
use crate::plan::{Place, Step};
use crate::relation::{Known, Relation, TupleId};

/// The tuple that each literal so far has matched. The variables' values are read from them.
pub(crate) type Binding = [TupleId; limits::BODY];

/// `base`, with each of these positions given its variable's value.
pub(crate) fn fill(base: Tuple, variables: &[(usize, Place)], binding: &Binding, known: &[Known]) -> Tuple {
    variables.iter().fold(base, |tuple, (position, place)| {
        tuple.with(*position, known[binding[place.literal].index()].tuple.at(place.position))
    })
}

/// Room for bindings, which one join after another uses.
#[derive(Default)]
pub(crate) struct Joiner {
    reached: Vec<Binding>,
    survivors: Vec<Binding>,
}

impl Joiner {
    /// The bindings that match the whole body, in order.
    pub(crate) fn join(
        &mut self,
        body: &[Step],
        relations: &mut [Relation],
        known: &[Known],
        meter: &mut Meter,
    ) -> Result<&[Binding]> {
        self.reached.clear();
        self.reached.push(Binding::default());
        for (literal, step) in body.iter().enumerate() {
            if self.reached.is_empty() {
                break;
            }
            let relation = &mut relations[step.relation];
            if !step.shared.is_empty() {
                meter.charge(relation.visible)?;
            }
            let index = relation.index(step.shared_mask, known);
            self.survivors.clear();
            for binding in &self.reached {
                for &id in index.agreeing_with(fill(Tuple::default(), &step.shared, binding, known)) {
                    meter.charge(1)?;
                    if step.accepts(known[id.index()].tuple) {
                        self.survivors.push_mut(*binding)[literal] = id;
                        meter.limits.admit(Limit::Bindings, self.survivors.len())?;
                    }
                }
            }
            mem::swap(&mut self.reached, &mut self.survivors);
        }
        Ok(&self.reached)
    }
}
