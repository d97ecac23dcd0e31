//! A trial: some organisms on the same cases, under one cap on fuel.

mod comparison;
mod experiment;
mod outcome;
mod summary;
mod trace;

use std::ops::ControlFlow;

pub use comparison::{Comparison, Finding, Matchup, Verdict};
pub use experiment::{Experiment, MAX_ORGANISMS, Purpose};
pub use outcome::{Outcome, Status};
pub use summary::{Standing, Summary, Tally};
pub use trace::{Frame, SeenCell, Trace};

use crate::fault::{Code, Result};
use crate::organism::Organism;
use crate::world::ACTIVATION_FUEL;

/// An experiment, and as much of it as has been done.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trial {
    /// What was asked for.
    pub experiment: Experiment,
    /// In the order of [`Experiment::runs`].
    pub outcomes: Vec<Outcome>,
}

impl Trial {
    /// Runs cases until none is left or `go_on`, which is shown those that are done, says to stop.
    ///
    /// A case depends only on the fuel that those before it left, so where a trial is paused changes nothing.
    pub fn advance(&mut self, mut go_on: impl FnMut(&[Outcome]) -> ControlFlow<()>) -> Result<()> {
        let mut living = self.experiment.organisms.iter().map(Organism::live).collect::<Result<Vec<_>>>()?;
        let mut allowance = self.experiment.fuel_limit.saturating_sub(self.fuel());
        for (_, case, organism) in self.experiment.runs().skip(self.outcomes.len()) {
            // Once the fuel is spent there is nothing to pause for.
            if allowance >= ACTIVATION_FUEL && go_on(&self.outcomes).is_break() {
                break;
            }
            let name = &self.experiment.organisms[organism].name;
            let outcome = Outcome::of(case, name, &mut living[organism], allowance, |_| ());
            allowance -= outcome.fuel;
            self.outcomes.push(outcome);
        }
        Ok(())
    }

    /// It follows from the outcomes, and is never taken on trust.
    pub fn status(&self) -> Status {
        if self.outcomes.len() < self.experiment.runs().count() {
            Status::Paused
        } else if self.outcomes.iter().all(|outcome| outcome.ending.is_known()) {
            Status::Complete
        } else {
            Status::Capped
        }
    }

    /// All that has been charged.
    pub fn fuel(&self) -> u64 {
        self.outcomes.iter().map(|outcome| outcome.fuel).sum()
    }

    /// Its counts and, if it is complete, its ranking.
    pub fn summary(&self) -> Result<Summary> {
        Summary::of(&self.experiment, &self.outcomes, self.status())
    }

    /// Runs the outcome at `index` again to see every turn of it. `None` if it has not run.
    pub fn trace(&self, index: usize) -> Result<Option<Trace>> {
        let recorded = self.outcomes.get(index).filter(|outcome| outcome.trace.is_some());
        let Some((recorded, (_, case, organism))) = recorded.zip(self.experiment.runs().nth(index)) else {
            return Ok(None);
        };
        let before: u64 = self.outcomes[..index].iter().map(|outcome| outcome.fuel).sum();
        let allowance = self.experiment.fuel_limit.saturating_sub(before);
        let trace = Trace::of(case, &self.experiment.organisms[organism], allowance)?;
        if trace.outcome != *recorded {
            return Err(
                Code::Mismatch.fault(format!("the case `{}` no longer runs as it was recorded", case.name))
            );
        }
        Ok(Some(trace))
    }
}
