//! One organism on one case: simulated, checked and counted.

use algal::Digest;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::address::Address;
use crate::checker::{Check, check};
use crate::organism::Living;
use crate::world::{ACTIVATION_FUEL, Activation, Case, Decision, Ending, Event, Swap, simulate};

/// How one organism did on one case.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Outcome {
    /// The case's name.
    pub case: String,
    /// The organism's name.
    pub organism: String,
    /// Why the simulator stopped.
    pub ending: Ending,
    /// What the checker found, unless the case was not run.
    pub check: Option<Check>,
    /// Whether it ended as `sorted` and the checker agrees.
    pub solved: bool,
    /// The last sweep in which a cell had a turn.
    pub sweeps: u16,
    /// Swaps that happened.
    pub swaps: u32,
    /// Turns that hit a wall, faulted or overran.
    pub failed_actions: u32,
    /// All that was charged.
    pub fuel: u64,
    /// The values by place at the end.
    pub values: Vec<u8>,
    /// The digest of its turns, unless it was not run.
    pub trace: Option<Address>,
}

/// How far a trial has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    /// Every case ran to an ending of its own.
    Complete,
    /// The cap on fuel ended it, so it ranks nothing.
    Capped,
    /// It has cases left, and `resume` runs them.
    Paused,
}

impl Outcome {
    /// Runs a case, if `allowance` is enough to start. `watch` is shown every turn.
    pub fn of(
        case: &Case,
        organism: &str,
        living: &mut Living,
        allowance: u64,
        mut watch: impl FnMut(&Activation),
    ) -> Outcome {
        let mut outcome = Outcome {
            case: case.name.clone(),
            organism: organism.into(),
            ending: Ending::NotRun,
            check: None,
            solved: false,
            sweeps: 0,
            swaps: 0,
            failed_actions: 0,
            fuel: 0,
            values: Vec::new(),
            trace: None,
        };
        if allowance < ACTIVATION_FUEL {
            return outcome;
        }
        let mut stream = Vec::new();
        let ended = simulate(case, &living.body, &mut living.policies, allowance, |turn| {
            outcome.sweeps = turn.sweep;
            outcome.swaps += u32::from(turn.event == Event::Swapped);
            outcome.failed_actions += u32::from(turn.event.is_failure());
            stream.extend(encode(turn));
            watch(turn);
        });
        let values: Vec<u8> = ended.line.iter().map(|cell| cell.value).collect();
        let check = check(&case.values, &values);
        Outcome {
            ending: ended.ending,
            check: Some(check),
            solved: ended.ending == Ending::Sorted && check.permutation && check.ordered,
            fuel: ended.fuel,
            values,
            trace: Some(Address(Digest::of_bytes(&stream))),
            ..outcome
        }
    }
}

/// The bytes of a turn in a trace, which are part of the format.
fn encode(turn: &Activation) -> [u8; 10] {
    let kept = Decision { swap: Swap::None, a: turn.senses.a, b: turn.senses.b };
    let Decision { swap, a, b } = turn.decision.unwrap_or(kept);
    let (sweep, fuel) = (turn.sweep.to_be_bytes(), (turn.fuel as u16).to_be_bytes());
    [sweep[0], sweep[1], turn.cell, turn.place, turn.event as u8, swap as u8, a, b, fuel[0], fuel[1]]
}
