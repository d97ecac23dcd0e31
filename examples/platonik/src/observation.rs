//! What a trace shows about a wound and about a stall.

use schemars::JsonSchema;
use serde::Serialize;

use crate::fault::Result;
use crate::organism::{Living, label};
use crate::trial::{Outcome, Trace, Trial};
use crate::world::{Activation, Ending, Event, MAX_WORK, Swap};

/// The most pairs that a stall is explained by.
const MAX_PAIRS: usize = 6;

/// What became of a line after its wound.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Recovery {
    /// Whether the line was sorted in spite of it. Not known if the case was cut off.
    pub recovered: Option<bool>,
    /// Pairs out of order when it struck.
    pub inversions_at_wound: usize,
    /// Pairs out of order at the end.
    pub inversions_at_end: usize,
    /// The sweeps in which it held.
    pub wounded_sweeps: u16,
    /// The turns that it cost.
    pub missed_turns: usize,
    /// How often a neighbour swapped with the cell that could not act.
    pub carried: usize,
    /// The same organism on the same line and schedule with no wound, if that has run.
    pub healthy_control: Option<Outcome>,
}

/// Two neighbours that ended out of order.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct StuckPair {
    /// The place of the one on the left.
    pub place: usize,
    /// Their values.
    pub values: [u8; 2],
    /// The last turn of each that had one.
    pub last_turns: Vec<Turn>,
}

/// A turn, with what it means.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Turn {
    /// The facts.
    #[serde(flatten)]
    pub activation: Activation,
    /// The label of the cell's policy.
    pub policy: char,
    /// The turn in words. For a fault, it quotes the policy.
    pub account: String,
}

impl Recovery {
    /// `None` unless a wound struck before the case ended.
    pub fn of(trace: &Trace, trial: &Trial) -> Option<Recovery> {
        let (case, end) = (&trace.case, trace.end());
        let wound = case.wound.filter(|wound| wound.from_sweep <= end.sweep)?;
        let control = trial.experiment.runs().zip(&trial.outcomes).find(|((_, other, _), outcome)| {
            other.wound.is_none()
                && (&other.values, other.schedule_seed) == (&case.values, case.schedule_seed)
                && outcome.organism == trace.organism.name
        });
        let (mut ids, mut carried) = (case.ids.clone(), 0);
        for turn in trace.turns.iter().filter(|turn| turn.event == Event::Swapped) {
            let place = usize::from(turn.place);
            let other = if turn.decision?.swap == Swap::Left { place - 1 } else { place + 1 };
            carried += usize::from(case.disables(ids[other], other, turn.sweep));
            ids.swap(place, other);
        }
        Some(Recovery {
            recovered: trace.outcome.ending.is_known().then_some(trace.outcome.solved),
            inversions_at_wound: trace.frames[usize::from(wound.from_sweep - 1)].inversions,
            inversions_at_end: end.inversions,
            wounded_sweeps: end.sweep + 1 - wound.from_sweep,
            missed_turns: trace.turns.iter().filter(|turn| turn.event == Event::Wounded).count(),
            carried,
            healthy_control: control
                .map(|(_, outcome)| outcome.clone())
                .filter(|it| it.ending != Ending::NotRun),
        })
    }
}

/// The first few pairs of neighbours that ended out of order.
pub fn stuck_pairs(trace: &Trace) -> Result<Vec<StuckPair>> {
    let (end, mut living) = (trace.end(), trace.organism.live()?);
    let places = (1..end.values.len()).filter(|&right| end.values[right - 1] > end.values[right]);
    let pair = |right: usize| {
        let cells = end.cells[right - 1..=right].iter();
        let turns = cells.filter_map(|cell| trace.turns.iter().rfind(|turn| turn.cell == cell.id));
        let last_turns = turns.map(|turn| Turn::of(turn, &mut living)).collect();
        StuckPair { place: right - 1, values: [end.values[right - 1], end.values[right]], last_turns }
    };
    Ok(places.take(MAX_PAIRS).map(pair).collect())
}

/// The turns of one sweep, in order.
pub fn turns(trace: &Trace, sweep: u16) -> Result<Vec<Turn>> {
    let mut living = trace.organism.live()?;
    Ok(trace
        .turns
        .iter()
        .filter(|turn| turn.sweep == sweep)
        .map(|turn| Turn::of(turn, &mut living))
        .collect())
}

impl Turn {
    fn of(turn: &Activation, living: &mut Living) -> Turn {
        let side = if turn.decision.is_some_and(|it| it.swap == Swap::Left) { "left" } else { "right" };
        let policy = living.body[usize::from(turn.cell)];
        let account = match turn.event {
            Event::Rested => "asked for no swap".into(),
            Event::Swapped => format!("swapped {side}"),
            Event::HitWall => format!("asked to swap {side}, into the wall"),
            Event::Wounded => "was wounded, and could not act".into(),
            Event::Overran => format!("used more than {MAX_WORK} fuel"),
            Event::Faulted => {
                let failure = living.policies[usize::from(policy)].failure(turn.senses);
                format!("faulted: {}", failure.unwrap_or_default())
            }
        };
        Turn { activation: *turn, policy: label(policy), account }
    }
}
