//! The four things that a run uses up.

use crate::diagnostic::words::counted;
use crate::hir::BudgetKey;

/// An amount of each [`Measure`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Bounds {
    /// Executor attempts.
    pub agent_calls: u64,
    /// How deep child runs nest.
    pub depth: u64,
    /// Cells that run, at any depth.
    pub steps: u64,
    /// Work units. As a worst case, this assumes that every value is as large as the runtime lets it be.
    pub work: u64,
}

/// Something that a budget limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Measure {
    /// Executor attempts.
    AgentCalls,
    /// How deep child runs nest.
    Depth,
    /// Cells that run.
    Steps,
    /// Work units.
    Work,
}

impl Bounds {
    /// The amount of one measure.
    pub fn get(self, measure: Measure) -> u64 {
        match measure {
            Measure::AgentCalls => self.agent_calls,
            Measure::Depth => self.depth,
            Measure::Steps => self.steps,
            Measure::Work => self.work,
        }
    }

    pub fn from_fn(amount: impl FnMut(Measure) -> u64) -> Bounds {
        let [agent_calls, depth, steps, work] = Measure::ALL.map(amount);
        Bounds { agent_calls, depth, steps, work }
    }
}

impl Measure {
    /// All four.
    pub const ALL: [Measure; 4] = [Measure::AgentCalls, Measure::Depth, Measure::Steps, Measure::Work];

    /// An amount in words: "1 model call", "1,200 work units".
    pub fn words(self, amount: u64) -> String {
        let noun = match self {
            Measure::AgentCalls => "model call",
            Measure::Depth => "level",
            Measure::Steps => "step",
            Measure::Work => "work unit",
        };
        counted(amount, noun)
    }

    /// Its key in a `budget` block.
    pub fn key(self) -> BudgetKey {
        match self {
            Measure::AgentCalls => BudgetKey::AgentCalls,
            Measure::Depth => BudgetKey::Depth,
            Measure::Steps => BudgetKey::Steps,
            Measure::Work => BudgetKey::Work,
        }
    }

    /// What two cells use when both run. Depth is given back when a child ends; the rest is spent.
    pub fn both(self, a: u64, b: u64) -> u64 {
        if self == Measure::Depth { a.max(b) } else { a.saturating_add(b) }
    }
}
