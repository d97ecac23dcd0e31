//! Runs one case: sweep after sweep, each cell once in a seeded order.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::case::{Case, Cell};
use super::mind::{Decision, LEFT_WALL, Mind, RIGHT_WALL, Senses, Swap};
use super::random::Random;

/// The most work that a policy may do in one activation.
pub const MAX_WORK: u64 = 2_000;
/// The charge for asking for a swap, whether or not it happens.
pub const SWAP_FUEL: u64 = 20;
/// The most that an activation is charged. None starts with less than this left, so no limit is ever passed.
pub const ACTIVATION_FUEL: u64 = MAX_WORK + SWAP_FUEL;

/// One cell's turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Activation {
    /// From 1.
    pub sweep: u16,
    /// The cell's identity.
    pub cell: u8,
    /// Where it was.
    pub place: u8,
    /// What it could sense.
    pub senses: Senses,
    /// What its policy answered, if it did.
    pub decision: Option<Decision>,
    /// What came of it.
    pub event: Event,
    /// What was charged.
    pub fuel: u64,
}

/// What came of a turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Event {
    /// It asked for no swap.
    Rested = 0,
    /// It changed places with a neighbour.
    Swapped = 1,
    /// It asked to swap with a wall.
    HitWall = 2,
    /// Its policy failed, as by dividing by zero, and nothing changed.
    Faulted = 3,
    /// Its policy went past the limit of one activation, which ends the case.
    Overran = 4,
    /// A wound kept its policy from running.
    Wounded = 5,
}

/// Why a case ended. Only `sorted` is a success, and none of the others shows that the case cannot be solved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Ending {
    /// The line was in order at the end of a sweep.
    Sorted,
    /// A whole sweep changed nothing, so no later one would.
    Stalled,
    /// It used all its sweeps.
    OutOfSweeps,
    /// It had too little of its own fuel left for another activation.
    OutOfFuel,
    /// A policy went past the limit of one activation.
    Overran,
    /// The trial's fuel ran out in the middle of it, so its outcome is not known.
    CutOff,
    /// The trial's fuel ran out before it.
    NotRun,
}

/// The state in which a case ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ended {
    /// Why it did.
    pub ending: Ending,
    /// The cells by place.
    pub line: Vec<Cell>,
    /// All that was charged.
    pub fuel: u64,
}

/// Runs a case with at most `allowance` of its fuel. `body` has an index into `minds` for each identity, and `watch`
/// is shown every turn.
pub fn simulate(
    case: &Case,
    body: &[u8],
    minds: &mut [impl Mind],
    allowance: u64,
    mut watch: impl FnMut(&Activation),
) -> Ended {
    let mut line = Line::new(case.line(body));
    let mut random = Random::new(case.schedule_seed.into());
    let mut order = vec![0; case.ids.len()];
    let (limit, mut fuel, mut sweep) = (case.fuel_limit.min(allowance), 0, 0);
    let ending = 'case: loop {
        if line.cells.is_sorted_by_key(|cell| cell.value) {
            break Ending::Sorted;
        } else if sweep > 0 && !line.has_changed {
            break Ending::Stalled;
        } else if sweep == case.sweep_limit {
            break Ending::OutOfSweeps;
        }
        (sweep, line.has_changed) = (sweep + 1, false);
        // The order is one of identities, so a cell that moves gets no second turn.
        order.iter_mut().zip(0..).for_each(|(turn, id)| *turn = id);
        random.shuffle(&mut order);
        for &id in &order {
            if limit - fuel < ACTIVATION_FUEL {
                let has_own_fuel = case.fuel_limit - fuel >= ACTIVATION_FUEL;
                break 'case if has_own_fuel { Ending::CutOff } else { Ending::OutOfFuel };
            }
            let activation = line.activate(case, id, sweep, minds);
            fuel += activation.fuel;
            watch(&activation);
            if activation.event == Event::Overran {
                break 'case Ending::Overran;
            }
        }
    };
    Ended { ending, line: line.cells, fuel }
}

struct Line {
    cells: Vec<Cell>,
    /// By identity.
    places: Vec<usize>,
    /// Whether a cell has moved or a register has changed in this sweep.
    has_changed: bool,
}

impl Line {
    fn new(cells: Vec<Cell>) -> Line {
        let mut places = vec![0; cells.len()];
        cells.iter().enumerate().for_each(|(place, cell)| places[usize::from(cell.id)] = place);
        Line { cells, places, has_changed: false }
    }

    fn activate(&mut self, case: &Case, id: u8, sweep: u16, minds: &mut [impl Mind]) -> Activation {
        let place = self.places[usize::from(id)];
        let Cell { value, policy, registers: [a, b], .. } = self.cells[place];
        let left = place.checked_sub(1).map_or(LEFT_WALL, |left| self.cells[left].value);
        let right = self.cells.get(place + 1).map_or(RIGHT_WALL, |right| right.value);
        let senses = Senses { value, left, right, a, b };
        let (decision, event, fuel) = if case.disables(id, place, sweep) {
            (None, Event::Wounded, 0)
        } else {
            let thought = minds[usize::from(policy)].think(senses);
            match thought.decision {
                _ if thought.work > MAX_WORK => (None, Event::Overran, MAX_WORK),
                None => (None, Event::Faulted, thought.work),
                Some(decision) => {
                    let asking = if decision.swap == Swap::None { 0 } else { SWAP_FUEL };
                    (Some(decision), self.carry_out(place, decision), thought.work + asking)
                }
            }
        };
        Activation { sweep, cell: id, place: place as u8, senses, decision, event, fuel }
    }

    #[inline]
    fn carry_out(&mut self, place: usize, Decision { swap, a, b }: Decision) -> Event {
        self.has_changed |= self.cells[place].registers != [a, b];
        self.cells[place].registers = [a, b];
        let other = match swap {
            Swap::None => return Event::Rested,
            Swap::Left if place > 0 => place - 1,
            Swap::Right if place + 1 < self.cells.len() => place + 1,
            Swap::Left | Swap::Right => return Event::HitWall,
        };
        self.places.swap(self.cells[place].id.into(), self.cells[other].id.into());
        self.cells.swap(place, other);
        self.has_changed = true;
        Event::Swapped
    }
}

impl Event {
    /// Whether it was charged for something that did not happen.
    pub fn is_failure(self) -> bool {
        matches!(self, Event::HitWall | Event::Faulted | Event::Overran)
    }
}

impl Ending {
    /// Its name in JSON.
    pub fn as_str(self) -> &'static str {
        match self {
            Ending::Sorted => "sorted",
            Ending::Stalled => "stalled",
            Ending::OutOfSweeps => "out-of-sweeps",
            Ending::OutOfFuel => "out-of-fuel",
            Ending::Overran => "overran",
            Ending::CutOff => "cut-off",
            Ending::NotRun => "not-run",
        }
    }

    /// Whether the case got all that it is allowed, so that it counts for or against its organism.
    pub fn is_known(self) -> bool {
        !matches!(self, Ending::CutOff | Ending::NotRun)
    }
}
