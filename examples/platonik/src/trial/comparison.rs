//! Which of two organisms did better on the same cases.

use std::cmp::{Ordering, Reverse};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::outcome::Outcome;
use crate::world::Case;

/// The child against one other organism.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Comparison {
    /// The child's name.
    pub child: String,
    /// The other's name.
    pub against: String,
    /// On the training suite.
    pub training: Matchup,
    /// On the reserved suite.
    pub reserved: Matchup,
    /// What that says of the claim that the child is an improvement.
    pub finding: Finding,
}

/// Two organisms on the same cases.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Matchup {
    /// How the child ranks beside the other.
    pub verdict: Verdict,
    /// Whether both solved as many cases, so that fuel alone decided.
    pub on_fuel: bool,
    /// The cases that only the child solved.
    pub gained: Vec<String>,
    /// The cases that only the other solved.
    pub lost: Vec<String>,
}

/// How one organism ranks beside another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// It solved more, or as many for less fuel.
    Better,
    /// It solved as many for the same fuel.
    Same,
    /// The other is better.
    Worse,
}

/// Whether a child is an improvement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Finding {
    /// It is better on both suites.
    Confirmed,
    /// It is better on only one.
    Unconfirmed,
    /// It is better on neither.
    Refuted,
}

/// A suite's cases, each with one organism's outcome if it has one yet.
pub(super) type Results<'a> = Vec<(&'a Case, Option<&'a Outcome>)>;

impl Comparison {
    pub(super) fn of(child: &str, against: &str, [training, reserved]: [Matchup; 2]) -> Comparison {
        let finding = match [&training, &reserved].map(|it| it.verdict == Verdict::Better) {
            [true, true] => Finding::Confirmed,
            [false, false] => Finding::Refuted,
            _ => Finding::Unconfirmed,
        };
        Comparison { child: child.into(), against: against.into(), training, reserved, finding }
    }
}

impl Matchup {
    pub(super) fn of(child: &Results, other: &Results) -> Matchup {
        let only = |first: &Results, second: &Results| {
            let cases = first.iter().zip(second).filter(|(a, b)| is_solved(a.1) && !is_solved(b.1));
            cases.map(|((case, _), _)| case.name.clone()).collect()
        };
        let verdict = match score(child).cmp(&score(other)) {
            Ordering::Less => Verdict::Better,
            Ordering::Equal => Verdict::Same,
            Ordering::Greater => Verdict::Worse,
        };
        let on_fuel = verdict != Verdict::Same && score(child).0 == score(other).0;
        Matchup { verdict, on_fuel, gained: only(child, other), lost: only(other, child) }
    }
}

pub(super) fn is_solved(outcome: Option<&Outcome>) -> bool {
    outcome.is_some_and(|outcome| outcome.solved)
}

/// The least is the best.
pub(super) fn score(results: &Results) -> (Reverse<usize>, u64) {
    let fuel =
        results.iter().map(|(case, it)| it.filter(|it| it.solved).map_or(case.fuel_limit, |it| it.fuel));
    (Reverse(results.iter().filter(|(_, it)| is_solved(*it)).count()), fuel.sum())
}
