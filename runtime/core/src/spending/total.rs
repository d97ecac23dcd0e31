//! What some model calls used.

use std::fmt;
use std::iter::Sum;
use std::ops::AddAssign;

use algal_contract::money::Money;
use serde::{Deserialize, Serialize};

/// What some model calls used. Approvals, tools, and requests that no model worked on are not among them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Spending {
    /// How many there were. A script's answers count, and are free.
    pub calls: u64,
    /// The tokens that they read.
    pub tokens_in: u64,
    /// Those of them that came from a provider's cache.
    pub cached_in: u64,
    /// The tokens that they wrote.
    pub tokens_out: u64,
    /// What they cost, less the `unpriced` ones. `None` if none had a price.
    pub money: Option<Money>,
    /// The calls whose cost is not known: their executor has no price, or did not say what they used.
    #[serde(default)]
    pub unpriced: u64,
}

impl Spending {
    /// The money for a person, such as `$0.25` or `$0.25 and 2 calls of unknown cost`. `None` if nothing had a price.
    pub fn cost(&self) -> Option<String> {
        Some(match (self.money?, self.unpriced) {
            (money, 0) => money.to_string(),
            (money, 1) => format!("{money} and 1 call of unknown cost"),
            (money, calls) => format!("{money} and {calls} calls of unknown cost"),
        })
    }
}

impl AddAssign for Spending {
    fn add_assign(&mut self, more: Spending) {
        *self = Spending {
            calls: self.calls.saturating_add(more.calls),
            tokens_in: self.tokens_in.saturating_add(more.tokens_in),
            cached_in: self.cached_in.saturating_add(more.cached_in),
            tokens_out: self.tokens_out.saturating_add(more.tokens_out),
            money: self.money.into_iter().chain(more.money).reduce(|one, other| one + other),
            unpriced: self.unpriced.saturating_add(more.unpriced),
        };
    }
}

impl Sum for Spending {
    fn sum<I: Iterator<Item = Spending>>(parts: I) -> Spending {
        let mut total = Spending::default();
        parts.for_each(|part| total += part);
        total
    }
}

/// `2 calls, 1200 tokens in (300 cached), 80 out, $0.00399`.
impl fmt::Display for Spending {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Spending { calls, tokens_in, cached_in, tokens_out, .. } = *self;
        write!(formatter, "{calls} call{}", if calls == 1 { "" } else { "s" })?;
        if tokens_in > 0 || tokens_out > 0 {
            let cached = if cached_in == 0 { String::new() } else { format!(" ({cached_in} cached)") };
            write!(formatter, ", {tokens_in} tokens in{cached}, {tokens_out} out")?;
        }
        self.cost().map_or(Ok(()), |cost| write!(formatter, ", {cost}"))
    }
}
