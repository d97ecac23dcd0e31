//! What the engine takes for granted in a save. A digest finds an accident, but whoever edits a save can make new ones.

use super::journal::Entry;
use crate::name;
use crate::organism::Organism;
use crate::trial::{Experiment, Trial};

/// The error says what is wrong.
type Verdict = Result<(), String>;

pub(super) fn journal(entries: &[Entry]) -> Verdict {
    let events = || entries.iter().flat_map(|entry| &entry.events);
    let mut names = events().map(|event| &event.name).chain(entries.iter().map(|entry| &entry.request_id));
    names.try_for_each(|text| name::check(text).map_err(|_| format!("`{text:.80}` is no name")))?;
    require(
        (1..).zip(entries).all(|(revision, entry)| entry.revision == revision),
        "its revisions are out of order",
    )?;
    let spent = events().try_fold(0, |sum: u64, event| sum.checked_add(event.fuel));
    require(spent.is_some(), "it charges more fuel than can be counted")
}

pub(super) fn organism(name: &str, organism: &Organism) -> Verdict {
    require(organism.name == name && name::check(name).is_ok(), "an organism has the wrong name")?;
    organism.indices().map(drop).map_err(|fault| fault.message)
}

/// Only running a case again shows that its outcome is true.
pub(super) fn trial(name: &str, Trial { experiment, outcomes }: &Trial) -> Verdict {
    let Experiment { purpose, world_seed, fuel_limit, organisms, .. } = experiment.clone();
    let made_anew = Experiment::new(name, purpose, world_seed, organisms, Some(fuel_limit));
    let made_anew = made_anew.map_err(|fault| fault.message)?;
    require(made_anew == *experiment, "its name, rules or cases are not those that it was started with")?;
    experiment.organisms.iter().try_for_each(|it| organism(&it.name, it))?;
    require(outcomes.len() <= experiment.runs().count(), "it has more outcomes than cases")?;
    experiment.runs().zip(outcomes).try_for_each(|((_, case, entrant), outcome)| {
        let is_its_own = outcome.case == case.name && outcome.organism == experiment.organisms[entrant].name;
        require(
            is_its_own && outcome.fuel <= case.fuel_limit,
            &format!("an outcome does not fit `{}`", case.name),
        )
    })
}

fn require(holds: bool, otherwise: &str) -> Verdict {
    holds.then_some(()).ok_or_else(|| otherwise.into())
}
