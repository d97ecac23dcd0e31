//! The `budget` block.

use std::ops::RangeInclusive;

use algal_contract::limits::{MAX_AGENT_CALLS, MAX_BYTES, MAX_DEPTH, MAX_STEPS, MAX_WORK};
use algal_contract::manifest::Budgets;

use crate::diagnostic::Change;
use crate::origin::Loc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BudgetKey {
    AgentCalls,
    Steps,
    Work,
    ContextBytes,
    OutputBytes,
    Depth,
}

impl BudgetKey {
    pub const ALL: [BudgetKey; 6] = {
        use BudgetKey::*;
        [AgentCalls, Steps, Work, ContextBytes, OutputBytes, Depth]
    };

    pub fn name(self) -> &'static str {
        self.facts().0
    }

    pub(crate) fn manifest_field(self) -> &'static str {
        self.facts().1
    }

    pub fn range(self) -> RangeInclusive<u64> {
        self.facts().2
    }

    /// What it limits, in Markdown.
    pub fn meaning(self) -> &'static str {
        match self {
            BudgetKey::AgentCalls => "The most attempts at a model that a run may make, in children too.",
            BudgetKey::Steps => "The most cells that may run, in children too.",
            BudgetKey::Work => "The most work units that a run may use. They are not tokens or money.",
            BudgetKey::ContextBytes => "The most bytes of context in one request.",
            BudgetKey::OutputBytes => "The most bytes in one answer.",
            BudgetKey::Depth => "How deep calls, loops and `try` blocks may nest.",
        }
    }

    fn default_value(self) -> u64 {
        self.facts().3
    }

    fn facts(self) -> (&'static str, &'static str, RangeInclusive<u64>, u64) {
        let usual = Budgets::default();
        let wide = |range: RangeInclusive<usize>| *range.start() as u64..=*range.end() as u64;
        match self {
            // Source must state it.
            BudgetKey::AgentCalls => ("max_agent_calls", "maxAgentCalls", MAX_AGENT_CALLS, 0),
            BudgetKey::Steps => ("max_steps", "maxSteps", MAX_STEPS, usual.max_steps),
            BudgetKey::Work => ("max_work", "maxWork", MAX_WORK, usual.max_work),
            BudgetKey::ContextBytes => {
                ("max_context_bytes", "maxContextBytes", wide(MAX_BYTES), usual.max_context_bytes as u64)
            }
            BudgetKey::OutputBytes => {
                ("max_output_bytes", "maxOutputBytes", wide(MAX_BYTES), usual.max_output_bytes as u64)
            }
            BudgetKey::Depth => ("max_depth", "maxDepth", wide(MAX_DEPTH), usual.max_depth as u64),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Budget {
    /// The whole block, if there is one.
    pub loc: Option<Loc>,
    pub entries: Vec<BudgetEntry>,
    /// Something in it was refused, so what it allows is unknown.
    pub faulty: bool,
    /// The program has an `agent`.
    pub is_for_agent: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BudgetEntry {
    pub key: BudgetKey,
    pub value: u64,
    pub value_loc: Loc,
    pub loc: Loc,
}

impl Budget {
    pub fn entry(&self, key: BudgetKey) -> Option<&BudgetEntry> {
        self.entries.iter().find(|entry| entry.key == key)
    }

    /// The declared value, or the default.
    pub fn get(&self, key: BudgetKey) -> u64 {
        self.entry(key).map_or(self.default_of(key), |entry| entry.value)
    }

    /// What `key` is in this program when it is left out.
    pub fn default_of(&self, key: BudgetKey) -> u64 {
        // Each turn pays for its whole context again, so the usual default would end an agent halfway.
        const AGENT_WORK: u64 = 20_000_000;
        if self.is_for_agent && key == BudgetKey::Work { AGENT_WORK } else { key.default_value() }
    }

    /// Whether `max_context_bytes` is past the room that the shared expression language has.
    pub(crate) fn gives_extended_room(&self) -> bool {
        self.get(BudgetKey::ContextBytes) > algal_contract::expr::MAX_TEXT_BYTES as u64
    }

    /// The change that gives `key` a value in this budget, which stands at `block`.
    pub(crate) fn setting(&self, block: Loc, key: BudgetKey, value: u64) -> Change {
        match self.entry(key) {
            Some(entry) => Change::Replace(entry.value_loc, value.to_string()),
            None => Change::AddEntries {
                list: block,
                last: self.entries.last().map(|entry| entry.loc),
                entries: vec![format!("{}: {value}", key.name())],
            },
        }
    }
}
