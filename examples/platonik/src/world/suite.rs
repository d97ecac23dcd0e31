//! The sets of cases, which follow from the world's seed.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::case::{Case, MAX_CELLS, Target, Wound};
use super::random::Random;
use crate::fault::{Fault, Result};

/// The suite for exploring.
pub const TRAINING: &str = "wound-training";
/// The suite for confirming.
pub const RESERVED: &str = "wound-reserved";
/// The name of every suite.
pub const SUITES: [&str; 3] = [TRAINING, RESERVED, "wound-long"];
/// What goes with every result on the reserved suite.
pub const RESERVED_NOTICE: &str = "The reserved set is locally inspectable: anyone with this save can read its cases. \
                                   It is not an authoritative hidden evaluation.";

struct Recipe {
    prefix: &'static str,
    lines: usize,
    cells: usize,
    sweep_limit: u16,
    fuel_limit: u64,
}

const RECIPES: [Recipe; SUITES.len()] = [
    Recipe { prefix: "train", lines: 4, cells: 12, sweep_limit: 40, fuel_limit: 160_000 },
    Recipe { prefix: "reserved", lines: 8, cells: 12, sweep_limit: 40, fuel_limit: 160_000 },
    Recipe { prefix: "long", lines: 80, cells: MAX_CELLS, sweep_limit: 400, fuel_limit: 8_000_000 },
];

/// Lines, each three times with one schedule: healthy, with a wounded cell, and with a wounded place.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Suite {
    /// What `--suite` calls it.
    pub name: String,
    /// In the order in which they run.
    pub cases: Vec<Case>,
}

impl Suite {
    /// The suite of this name in the world with this seed.
    pub fn new(name: &str, world_seed: u32) -> Result<Suite> {
        let number = SUITES.iter().position(|it| *it == name);
        let number = number.ok_or_else(|| Fault::unknown("suite", name, SUITES))?;
        let (recipe, mut random) =
            (&RECIPES[number], Random::new((number as u64) << 32 | u64::from(world_seed)));
        let cases = (1..=recipe.lines).flat_map(|line| recipe.cases(line, &mut random)).collect();
        Ok(Suite { name: name.into(), cases })
    }
}

impl Recipe {
    fn cases(&self, line: usize, random: &mut Random) -> [Case; 3] {
        let (mut values, mut ids) = (Vec::from_iter(1..=99), Vec::from_iter(0..self.cells as u8));
        random.shuffle(&mut values);
        values.truncate(self.cells);
        random.shuffle(&mut ids);
        let schedule_seed = (random.bits() >> 32) as u32;
        let mut wound = |target| {
            Some(Wound {
                target,
                index: random.below(self.cells) as u8,
                from_sweep: 1 + random.below(3) as u16,
            })
        };
        [("healthy", None), ("cell", wound(Target::Cell)), ("place", wound(Target::Place))].map(
            |(kind, wound)| Case {
                name: format!("{}-{line}-{kind}", self.prefix),
                values: values.clone(),
                ids: ids.clone(),
                wound,
                schedule_seed,
                sweep_limit: self.sweep_limit,
                fuel_limit: self.fuel_limit,
            },
        )
    }
}
