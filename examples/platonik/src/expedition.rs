//! A trial in one file, and its check, which is to run it again.

use std::ops::ControlFlow;

use algal::Value;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::address::Address;
use crate::fault::{Code, Fault, Result};
use crate::genome::{Genome, STARTERS};
use crate::name;
use crate::organism::Parent;
use crate::trial::{Experiment, Outcome, Summary, Trial};
use crate::world::Rules;

/// The name of this format.
pub const FORMAT: &str = "platonik.expedition.v1";

/// All that a replay needs. It holds no notes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Expedition {
    /// `platonik.expedition.v1`.
    pub format: String,
    /// What the trial comes to, with the digests of the next two.
    pub summary: Summary,
    /// The policies, bodies, cases, seeds, wounds, limits and versions.
    pub experiment: Experiment,
    /// Every outcome in order, the failures included.
    pub outcomes: Vec<Outcome>,
}

impl Expedition {
    /// Packs a trial.
    pub fn of(trial: Trial) -> Result<Expedition> {
        let summary = trial.summary()?;
        Ok(Expedition {
            format: FORMAT.into(),
            summary,
            experiment: trial.experiment,
            outcomes: trial.outcomes,
        })
    }

    /// Reads one, and checks only its shape.
    pub fn parse(bytes: &[u8]) -> Result<Expedition> {
        let document = algal::contract::json::parse(bytes)?;
        if document.get("format").and_then(Value::as_str) != Some(FORMAT) {
            return Err(Code::Storage.fault(format!("this is not a file of the format {FORMAT}")));
        }
        Ok(algal::from_value(&document)?)
    }

    /// Runs every recorded case again, and compares. `progress` is told how many are done.
    ///
    /// The digests only make an accident quick to find. Whoever alters a file can make new ones, so nothing rests on them.
    pub fn replay(&self, mut progress: impl FnMut(usize)) -> Result<()> {
        let Expedition { summary, experiment, outcomes, .. } = self;
        if experiment.rules != Rules::current() {
            return Err(mismatch("it was recorded under rules that this version does not have"));
        } else if Address::of(experiment)? != summary.experiment {
            return Err(mismatch("`experiment` has been altered: it does not have the recorded digest"));
        } else if Address::of(outcomes)? != summary.outcomes {
            return Err(mismatch("`outcomes` has been altered: it does not have the recorded digest"));
        }
        let Experiment { name, purpose, world_seed, fuel_limit, organisms, .. } = experiment.clone();
        let made_anew = Experiment::new(&name, purpose, world_seed, organisms, Some(fuel_limit));
        let mut trial =
            Trial { experiment: made_anew.map_err(|it| mismatch(it.message))?, outcomes: Vec::new() };
        if trial.experiment != *experiment {
            return Err(mismatch(format!("its cases are not those of the world with the seed {world_seed}")));
        }
        check_names(experiment)?;
        trial.advance(|done| {
            progress(done.len());
            let agrees = done.last().is_none_or(|last| *last == outcomes[done.len() - 1]);
            if agrees && done.len() < outcomes.len() {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        })?;
        if let Some((found, recorded)) = trial.outcomes.iter().zip(outcomes).find(|(a, b)| a != b) {
            return Err(difference(found, recorded)?);
        } else if trial.outcomes.len() < outcomes.len() {
            return Err(mismatch("it has more outcomes than cases"));
        } else if trial.summary()? != *summary {
            return Err(mismatch("`summary` does not follow from the outcomes"));
        }
        Ok(())
    }
}

/// A finding is stated in names, so no organism may pass for a starter, or for another's parent.
fn check_names(Experiment { name, organisms, .. }: &Experiment) -> Result<()> {
    let (genomes, parents) =
        (organisms.iter().flat_map(|it| &it.genomes), organisms.iter().flat_map(|it| &it.parents));
    let names = organisms.iter().map(|it| &it.name).chain(genomes.clone().map(|it| &it.name));
    for name in names.chain(parents.clone().map(|it| &it.name)).chain([name]) {
        name::check(name).map_err(|rule| mismatch(format!("{name:?} is no name: {rule}")))?;
    }
    for (starter, source) in STARTERS {
        let own = organisms.iter().filter(|it| it.name == starter).flat_map(|it| &it.genomes);
        let program = Genome::admit(starter, starter, source)?.program;
        if own.chain(genomes.clone().filter(|it| it.name == starter)).any(|it| it.program != program) {
            return Err(mismatch(format!("what it calls `{starter}` is not that starter")));
        }
    }
    for Parent { name, organism } in parents {
        let entrant = organisms.iter().find(|it| it.name == *name).map(Address::of).transpose()?;
        if entrant.is_some_and(|entrant| entrant != *organism) {
            return Err(mismatch(format!("what it calls `{name}` is not the parent of that name")));
        }
    }
    Ok(())
}

fn mismatch(message: impl Into<String>) -> Fault {
    Code::Mismatch.fault(message)
}

fn difference(found: &Outcome, recorded: &Outcome) -> Result<Fault> {
    let (now, then) = (algal::to_value(found)?, algal::to_value(recorded)?);
    let fields = now.as_map().into_iter().flat_map(|map| map.iter_written());
    let differing = fields.filter_map(|(name, now)| {
        let then = then.get(name).filter(|then| *then != now)?;
        Some(format!("`{name}` is {now}, but {then} was recorded"))
    });
    let first: String = differing.take(1).collect();
    Ok(mismatch(format!("`{}` on `{}` does not run as recorded: {first}", found.organism, found.case)))
}
