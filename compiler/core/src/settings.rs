//! What a project asks of its programs beyond compiling.

use std::collections::BTreeMap;

use algal_contract::money::Money;

use crate::bounds::{Measure, Rates};
use crate::diagnostic::{Code, Level};

/// How [`Compiler::check`](crate::Compiler::check) judges a program. None of it changes a manifest.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Settings {
    /// The language to accept.
    pub dialect: Dialect,
    /// Lints whose level is not their default.
    pub levels: BTreeMap<Code, Level>,
    /// The highest worst cases to accept.
    pub ceilings: Ceilings,
    /// What its executors charge.
    pub rates: Rates,
}

/// Which language to accept.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    /// Only what the reference compiler accepts.
    Strict,
    /// That, and this toolchain's extensions.
    #[default]
    Extended,
}

/// Limits on inferred bounds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Ceilings {
    /// On executor attempts.
    pub agent_calls: Option<u64>,
    /// On depth.
    pub depth: Option<u64>,
    /// On steps.
    pub steps: Option<u64>,
    /// On work units.
    pub work: Option<u64>,
    /// On money.
    pub cost: Option<Money>,
}

impl Settings {
    pub(crate) fn level(&self, lint: Code) -> Level {
        self.levels.get(&lint).copied().unwrap_or(lint.default_level())
    }
}

impl Ceilings {
    /// The ceiling on one measure.
    pub fn get(self, measure: Measure) -> Option<u64> {
        match measure {
            Measure::AgentCalls => self.agent_calls,
            Measure::Depth => self.depth,
            Measure::Steps => self.steps,
            Measure::Work => self.work,
        }
    }
}
