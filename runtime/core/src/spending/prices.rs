//! Each executor's price, and what a recorded call comes to.

use std::collections::BTreeMap;

use algal_contract::dialogue::EXPIRED;
use algal_contract::money::{Price, Tokens};
use algal_contract::receipt::{Effect, Usage};
use algal_contract::unworked::Unworked;
use algal_contract::{Error, ErrorCode, Reason, Receipt};
use serde::{Deserialize, Serialize};

use super::Spending;

/// The price of each executor that has one, by the id that receipts record.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Prices(BTreeMap<String, Price>);

impl Prices {
    /// That of one executor.
    pub fn get(&self, executor: &str) -> Option<&Price> {
        self.0.get(executor)
    }

    /// Whether no executor has one.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// What a recorded run's model calls come to at these prices, also those that are marked `cached`.
    ///
    /// A receipt does not say which tokens came from a provider's cache, so all have the price of `input`.
    pub fn of(&self, receipt: &Receipt) -> Spending {
        receipt.effects.iter().map(|effect| self.of_effect(effect)).sum()
    }

    /// The same less the answers that are marked `cached`, which its run did not pay for.
    pub fn paid_in(&self, receipt: &Receipt) -> Spending {
        receipt.effects.iter().filter(|effect| !effect.cached).map(|effect| self.of_effect(effect)).sum()
    }

    /// What one effect comes to.
    pub fn of_effect(&self, effect: &Effect) -> Spending {
        let is_verdict = |answer: &str| ["approve", "deny", EXPIRED].contains(&answer);
        let is_modelless = match &effect.result {
            Ok(answer) => answer.as_str().is_some_and(is_verdict) && self.get(&effect.executor).is_none(),
            Err(error) => was_not_made(error) || Unworked::of(error).is_some(),
        };
        match &*effect.executor {
            executor if executor.starts_with("tool:") => Spending::default(),
            _ if is_modelless && effect.usage.is_none() => Spending::default(),
            "scripted" => Spending { calls: 1, ..Spending::default() },
            executor => of_call(self.get(executor), effect.usage.as_ref(), Tokens::default()),
        }
    }
}

impl<S: Into<String>> FromIterator<(S, Price)> for Prices {
    fn from_iter<I: IntoIterator<Item = (S, Price)>>(prices: I) -> Prices {
        Prices(prices.into_iter().map(|(executor, price)| (executor.into(), price)).collect())
    }
}

/// One call that a model worked on. Of `cache`, only the counts that concern a provider's cache are read.
pub(crate) fn of_call(price: Option<&Price>, usage: Option<&Usage>, cache: Tokens) -> Spending {
    let (input, output) = usage.map_or((None, None), |usage| (usage.tokens_in, usage.tokens_out));
    let tokens = Tokens { input: input.unwrap_or(0), output: output.unwrap_or(0), ..cache };
    let is_known = price.is_some_and(|price| price.is_free() || input.and(output).is_some());
    Spending {
        calls: 1,
        tokens_in: tokens.input,
        cached_in: tokens.cached_input.min(tokens.input),
        tokens_out: tokens.output,
        money: price.map(|price| price.of(tokens)),
        unpriced: u64::from(!is_known),
    }
}

/// Whether the call was put off, or had nobody to make it.
pub(crate) fn was_not_made(error: &Error) -> bool {
    matches!(error.code, ErrorCode::EffectSuspended | ErrorCode::EffectUnbound)
        && Reason::of(error) != Some(Reason::CutOff)
}
