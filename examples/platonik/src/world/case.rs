//! One challenge: a line, perhaps a wound, a schedule and limits.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The longest line.
pub const MAX_CELLS: usize = 64;

/// A line to sort. Every register starts at 0.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Case {
    /// Distinct among all suites.
    pub name: String,
    /// The value at each place, from 1 to 99.
    pub values: Vec<u8>,
    /// The identity of the cell at each place. They count from 0.
    pub ids: Vec<u8>,
    /// At most one, so that of two neighbours one can always act, and every case can be solved.
    pub wound: Option<Wound>,
    /// Seeds the order of every sweep.
    pub schedule_seed: u32,
    /// The most sweeps.
    pub sweep_limit: u16,
    /// The most fuel.
    pub fuel_limit: u64,
}

/// Stops a cell from acting. Its neighbours can still swap with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Wound {
    /// What `index` counts.
    pub target: Target,
    /// An identity or a place, from 0.
    pub index: u8,
    /// The first sweep in which it holds. Sweeps count from 1, and it never heals.
    pub from_sweep: u16,
}

/// What a wound is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Target {
    /// One cell, wherever it is moved.
    Cell,
    /// Whichever cell is at one place when its turn comes.
    Place,
}

/// All that a swap moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell {
    /// Who it is, which its policy cannot sense.
    pub id: u8,
    /// It never changes.
    pub value: u8,
    /// Which of its organism's policies it follows. It cannot sense that either.
    pub policy: u8,
    /// Its memory.
    pub registers: [u8; 2],
}

impl Case {
    /// The line at the start. `body` has the policy of each identity.
    pub fn line(&self, body: &[u8]) -> Vec<Cell> {
        let cell = |(&id, &value)| Cell { id, value, policy: body[usize::from(id)], registers: [0; 2] };
        self.ids.iter().zip(&self.values).map(cell).collect()
    }

    /// Whether the cell `id` cannot act if it is at `place` in this sweep.
    #[inline]
    pub fn disables(&self, id: u8, place: usize, sweep: u16) -> bool {
        self.wound.is_some_and(|wound| {
            let is_hit = match wound.target {
                Target::Cell => wound.index == id,
                Target::Place => usize::from(wound.index) == place,
            };
            is_hit && sweep >= wound.from_sweep
        })
    }
}

impl fmt::Display for Wound {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let target = if self.target == Target::Cell { "cell" } else { "place" };
        write!(formatter, "{target} {} from sweep {}", self.index, self.from_sweep)
    }
}
