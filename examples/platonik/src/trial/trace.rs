//! One case turn by turn, and the line after each sweep with its measures.

use schemars::JsonSchema;
use serde::Serialize;

use super::outcome::Outcome;
use crate::fault::Result;
use crate::organism::{Organism, label};
use crate::world::{Activation, Case, Cell, Event, Swap};

/// Everything that happened in a case. It is made anew when asked for, and never stored.
pub struct Trace {
    /// What was run.
    pub case: Case,
    /// Who ran it.
    pub organism: Organism,
    /// How it ended.
    pub outcome: Outcome,
    /// Every turn in order.
    pub turns: Vec<Activation>,
    /// The start, and then one for each sweep. The last may be of a sweep that was not finished.
    pub frames: Vec<Frame>,
}

/// The line after a sweep.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Frame {
    /// 0 for the start.
    pub sweep: u16,
    /// The values by place.
    pub values: Vec<u8>,
    /// The label of the policy at each place.
    pub policies: String,
    /// The place of the cell that cannot act.
    pub wounded_place: Option<usize>,
    /// Pairs of cells, near or far, that are out of order.
    pub inversions: usize,
    /// The percentage of all pairs that are in order, rounded down.
    pub sortedness: usize,
    /// The percentage of neighbouring pairs that share a policy, rounded down.
    pub clustering: usize,
    /// Swaps so far.
    pub swaps: u32,
    /// Failed actions so far.
    pub failed_actions: u32,
    /// Fuel so far.
    pub fuel: u64,
    /// The cells by place, for claims.
    #[serde(skip)]
    pub cells: Vec<SeenCell>,
}

/// A cell as an observer sees it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct SeenCell {
    pub(crate) id: u8,
    value: u8,
    policy: char,
    wounded: bool,
    a: u8,
    b: u8,
}

impl Trace {
    pub(super) fn of(case: &Case, organism: &Organism, allowance: u64) -> Result<Trace> {
        let (mut living, mut turns) = (organism.live()?, Vec::new());
        let outcome = Outcome::of(case, &organism.name, &mut living, allowance, |turn| turns.push(*turn));
        let mut line = case.line(&living.body);
        let mut frames = vec![Frame::of(case, &line, 0)];
        let (mut swaps, mut failed_actions, mut fuel) = (0, 0, 0);
        for sweep in turns.chunk_by(|a, b| a.sweep == b.sweep) {
            for turn in sweep {
                apply(turn, &mut line);
                swaps += u32::from(turn.event == Event::Swapped);
                failed_actions += u32::from(turn.event.is_failure());
                fuel += turn.fuel;
            }
            frames.push(Frame { swaps, failed_actions, fuel, ..Frame::of(case, &line, sweep[0].sweep) });
        }
        Ok(Trace { case: case.clone(), organism: organism.clone(), outcome, turns, frames })
    }

    /// The line as the case left it.
    pub fn end(&self) -> &Frame {
        &self.frames[self.frames.len() - 1]
    }

    /// Whether some cell never had its turn in the last sweep.
    pub fn ends_within_a_sweep(&self) -> bool {
        !self.turns.len().is_multiple_of(self.case.ids.len())
    }

    /// The last sweep in which a cell moved, or 0.
    pub fn last_move(&self) -> u16 {
        self.turns.iter().rfind(|turn| turn.event == Event::Swapped).map_or(0, |turn| turn.sweep)
    }

    /// At most `most` frames, evenly spread, with the first and the last.
    pub fn sample(&self, most: usize) -> Vec<Frame> {
        let (count, last) = (most.min(self.frames.len()), self.frames.len() - 1);
        (0..count)
            .map(|row| self.frames[(row * last).checked_div(count - 1).unwrap_or(last)].clone())
            .collect()
    }

    /// The clustering that these cells would have on average in a random order, as a percentage.
    pub fn clustering_by_chance(&self) -> usize {
        let labels = self.end().policies.as_bytes();
        percent(pairs(labels).map(|(a, b)| a == b))
    }
}

fn apply(turn: &Activation, line: &mut [Cell]) {
    let (place, Some(decision)) = (usize::from(turn.place), turn.decision) else { return };
    line[place].registers = [decision.a, decision.b];
    if turn.event == Event::Swapped {
        line.swap(place, if decision.swap == Swap::Left { place - 1 } else { place + 1 });
    }
}

impl Frame {
    fn of(case: &Case, line: &[Cell], sweep: u16) -> Frame {
        let seen = |(place, &Cell { id, value, policy, registers: [a, b] }): (usize, &Cell)| SeenCell {
            id,
            value,
            policy: label(policy),
            wounded: case.disables(id, place, sweep),
            a,
            b,
        };
        let cells: Vec<_> = line.iter().enumerate().map(seen).collect();
        Frame {
            sweep,
            values: line.iter().map(|cell| cell.value).collect(),
            policies: cells.iter().map(|cell| cell.policy).collect(),
            wounded_place: cells.iter().position(|cell| cell.wounded),
            inversions: pairs(line).filter(|(a, b)| a.value > b.value).count(),
            sortedness: percent(pairs(line).map(|(a, b)| a.value <= b.value)),
            clustering: percent(line.windows(2).map(|pair| pair[0].policy == pair[1].policy)),
            swaps: 0,
            failed_actions: 0,
            fuel: 0,
            cells,
        }
    }
}

fn pairs<T>(items: &[T]) -> impl Iterator<Item = (&T, &T)> {
    items.iter().enumerate().flat_map(move |(index, a)| items[index + 1..].iter().map(move |b| (a, b)))
}

fn percent(tests: impl Iterator<Item = bool>) -> usize {
    let (passed, all) = tests.fold((0, 0), |(passed, all), holds| (passed + usize::from(holds), all + 1));
    (100 * passed).checked_div(all).unwrap_or(100)
}
