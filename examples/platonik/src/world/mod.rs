//! The sorting world: its cases, its rules and its costs. It does not know that policies are ALGAL programs.

mod case;
mod mind;
mod random;
mod simulator;
mod suite;

pub use case::{Case, Cell, MAX_CELLS, Target, Wound};
pub use mind::{Decision, LEFT_WALL, Mind, RIGHT_WALL, Senses, Swap, Thought};
pub use random::Random;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use simulator::{ACTIVATION_FUEL, Activation, Ended, Ending, Event, MAX_WORK, SWAP_FUEL, simulate};
pub use suite::{RESERVED, RESERVED_NOTICE, SUITES, Suite, TRAINING};

/// The only world.
pub const NAME: &str = "wound";

/// The version of each rule that decides an outcome. A change to a rule needs a new version.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Rules {
    /// The schedule, activations, wounds, endings and the bytes of a trace.
    pub simulator: String,
    /// What a policy senses and answers, and how registers overflow.
    pub sensors: String,
    /// What is charged.
    pub cost_model: String,
    /// The generator, and how suites are made with it.
    pub random: String,
}

impl Rules {
    /// Those of this build.
    pub fn current() -> Rules {
        Rules {
            simulator: "platonik.simulator.v1".into(),
            sensors: "platonik.sensors.v1".into(),
            cost_model: "platonik.cost.v1".into(),
            random: "platonik.random.v1".into(),
        }
    }
}
