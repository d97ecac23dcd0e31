//! The tables that say what is asked of source.

use std::fmt;

use algal_contract::money::Money;
use indexmap::IndexMap;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

/// The highest worst cases to accept.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Ceilings {
    /// For every program.
    pub all: Limits,
    /// For the programs that match a pattern. Each replaces those before it, one measure at a time.
    pub by_path: IndexMap<String, Limits>,
}

/// `algalc check` fails a program whose worst case is above one of these.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// The most model calls.
    pub max_agent_calls: Option<u64>,
    /// How deeply calls may nest.
    pub max_depth: Option<u64>,
    /// The most steps.
    pub max_steps: Option<u64>,
    /// The most work units, with every value at its limit.
    pub max_work: Option<u64>,
    /// The most money, at the executors' prices and with every request at its limits.
    #[cfg_attr(test, schemars(with = "Option<f64>"))]
    pub max_cost: Option<Money>,
}

/// What becomes of a lint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// It is not reported.
    Allow,
    /// It is a warning.
    Warn,
    /// It is an error.
    Deny,
}

impl Limits {
    pub(crate) const KEYS: [&str; 5] = ["max_agent_calls", "max_depth", "max_steps", "max_work", "max_cost"];

    /// These, and where one is not set, that of `wider`.
    #[must_use]
    pub fn or(self, wider: Limits) -> Limits {
        Limits {
            max_agent_calls: self.max_agent_calls.or(wider.max_agent_calls),
            max_depth: self.max_depth.or(wider.max_depth),
            max_steps: self.max_steps.or(wider.max_steps),
            max_work: self.max_work.or(wider.max_work),
            max_cost: self.max_cost.or(wider.max_cost),
        }
    }
}

/// Limits and patterns share one table. `flatten` would read that too, but lose the place of a mistake.
impl<'de> Deserialize<'de> for Ceilings {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Ceilings, D::Error> {
        deserializer.deserialize_map(Ceilings::default())
    }
}

impl<'de> Visitor<'de> for Ceilings {
    type Value = Ceilings;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a table")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut table: A) -> Result<Ceilings, A::Error> {
        while let Some(key) = table.next_key::<String>()? {
            let Limits { max_agent_calls, max_depth, max_steps, max_work, max_cost } = &mut self.all;
            let mut limits = Limits::KEYS.into_iter().zip([max_agent_calls, max_depth, max_steps, max_work]);
            match limits.find(|(name, _)| *name == key) {
                Some((_, limit)) => *limit = table.next_value()?,
                None if key == "max_cost" => *max_cost = table.next_value()?,
                None => _ = self.by_path.insert(key, table.next_value()?),
            }
        }
        Ok(self)
    }
}
