//! A trial's counts, and the ranking and comparison that only a complete one has.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::comparison::{Comparison, Matchup, Results, is_solved, score};
use super::experiment::{Experiment, Purpose};
use super::outcome::{Outcome, Status};
use crate::address::Address;
use crate::fault::Result;
use crate::world::{Ending, RESERVED, RESERVED_NOTICE, Suite, Target};

/// What a trial comes to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Summary {
    /// Its name.
    pub trial: String,
    /// How far it has come.
    pub status: Status,
    /// The digest of all that decides its outcomes.
    pub experiment: Address,
    /// The digest of its outcomes so far.
    pub outcomes: Address,
    /// Cases times organisms.
    pub planned: usize,
    /// How many of those a paused trial has yet to take.
    pub pending: usize,
    /// All that has been charged.
    pub fuel: u64,
    /// The cap on that.
    pub fuel_limit: u64,
    /// One for each organism on each suite.
    pub standings: Vec<Standing>,
    /// The child against each of the others, if this is a complete comparison.
    pub comparisons: Vec<Comparison>,
    /// What to know of the reserved set, if it is used.
    pub notice: Option<String>,
}

/// One organism on one suite.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Standing {
    /// The suite's name.
    pub suite: String,
    /// The organism's name.
    pub organism: String,
    /// From 1, by most solved and then least `score_fuel`. Only a complete trial has ranks.
    pub rank: Option<usize>,
    /// Of all its cases.
    pub all: Tally,
    /// Of those with no wound.
    pub healthy: Tally,
    /// Of those with a wounded cell.
    pub wounded_cell: Tally,
    /// Of those with a wounded place.
    pub wounded_place: Tally,
    /// How many cases had each ending.
    pub endings: BTreeMap<Ending, usize>,
    /// What it was charged.
    pub fuel: u64,
    /// The same, but with each unsolved case at its limit, so that giving up early gains nothing. Only if complete.
    pub score_fuel: Option<u64>,
}

/// Solved cases.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Tally {
    /// How many were.
    pub solved: usize,
    /// How many the suite has, run or not.
    pub of: usize,
}

impl Summary {
    pub(super) fn of(experiment: &Experiment, outcomes: &[Outcome], status: Status) -> Result<Summary> {
        let (organisms, is_complete) = (&experiment.organisms, status == Status::Complete);
        let results = |suite: &Suite, organism: usize| -> Results {
            let own = experiment
                .runs()
                .enumerate()
                .filter(|(_, run)| run.0.name == suite.name && run.2 == organism);
            own.map(|(index, run)| (run.1, outcomes.get(index))).collect()
        };
        let mut standings = Vec::new();
        for suite in &experiment.suites {
            let all: Vec<_> = (0..organisms.len()).map(|organism| results(suite, organism)).collect();
            for (organism, own) in organisms.iter().zip(&all) {
                let rank =
                    is_complete.then(|| 1 + all.iter().filter(|other| score(other) < score(own)).count());
                standings.push(Standing::of(&suite.name, &organism.name, own, rank));
            }
        }
        let mut comparisons = Vec::new();
        if let (Purpose::Compare {}, [training, reserved], true) =
            (&experiment.purpose, &experiment.suites[..], is_complete)
        {
            for (index, other) in organisms.iter().enumerate().skip(1) {
                let matchups =
                    [training, reserved].map(|it| Matchup::of(&results(it, 0), &results(it, index)));
                comparisons.push(Comparison::of(&organisms[0].name, &other.name, matchups));
            }
        }
        let planned = experiment.runs().count();
        Ok(Summary {
            trial: experiment.name.clone(),
            status,
            experiment: Address::of(experiment)?,
            outcomes: Address::of(&outcomes)?,
            planned,
            pending: planned - outcomes.len(),
            fuel: outcomes.iter().map(|outcome| outcome.fuel).sum(),
            fuel_limit: experiment.fuel_limit,
            standings,
            comparisons,
            notice: experiment.suites.iter().any(|it| it.name == RESERVED).then(|| RESERVED_NOTICE.into()),
        })
    }
}

impl Standing {
    fn of(suite: &str, organism: &str, results: &Results, rank: Option<usize>) -> Standing {
        let tally = |counts: &dyn Fn(Option<Target>) -> bool| {
            let chosen = results.iter().filter(|(case, _)| counts(case.wound.map(|wound| wound.target)));
            Tally { of: chosen.clone().count(), solved: chosen.filter(|(_, it)| is_solved(*it)).count() }
        };
        let (outcomes, mut endings) = (results.iter().filter_map(|(_, outcome)| *outcome), BTreeMap::new());
        outcomes.clone().for_each(|outcome| *endings.entry(outcome.ending).or_default() += 1);
        Standing {
            suite: suite.into(),
            organism: organism.into(),
            rank,
            all: tally(&|_| true),
            healthy: tally(&|target| target.is_none()),
            wounded_cell: tally(&|target| target == Some(Target::Cell)),
            wounded_place: tally(&|target| target == Some(Target::Place)),
            endings,
            fuel: outcomes.map(|outcome| outcome.fuel).sum(),
            score_fuel: rank.map(|_| score(results).1),
        }
    }
}
