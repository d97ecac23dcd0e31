//! Judges a final line against the first. It uses nothing else in this crate, so it shares no mistake with the simulator.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What the checker found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Check {
    /// Whether each value is there as often as at the start.
    pub permutation: bool,
    /// Whether no value is smaller than one before it.
    pub ordered: bool,
}

/// Looks only at the values.
pub fn check(start: &[u8], end: &[u8]) -> Check {
    let mut surplus = [0_i64; 256];
    start.iter().for_each(|&value| surplus[usize::from(value)] += 1);
    end.iter().for_each(|&value| surplus[usize::from(value)] -= 1);
    Check { permutation: surplus == [0; 256], ordered: end.windows(2).all(|pair| pair[0] <= pair[1]) }
}
