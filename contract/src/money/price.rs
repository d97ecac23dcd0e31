//! From tokens to money: what a call did cost, and the most that one can.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::Money;
use crate::{Error, ErrorCode};

const MILLION: u128 = 1_000_000;

/// Under a limit on cost, the limit on a reply that has no other. A provider's own could cost dollars.
pub const REPLY_TOKENS: u64 = 4_096;
/// What a server may add to a request: its chat template, and its own words about tools and schemas.
const FRAME_TOKENS: u64 = 600;
/// The dearest known is 48,169, for a large picture at `gpt-4o-mini`.
const PICTURE_TOKENS: u64 = 50_000;
/// A PDF's size says nothing of its pages, so it may fill the model's context.
const PDF_TOKENS: u64 = 1 << 20;

/// What a million tokens cost. As text it is `input=3,cached_input=0.3,output=15`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Price {
    /// For those that the model reads.
    pub input: Money,
    /// For those of them that come from the provider's cache, if that differs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cached_input: Option<Money>,
    /// For those of them that go into that cache, if that differs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cache_write: Option<Money>,
    /// For those that it writes, thinking included.
    pub output: Money,
}

/// What one call used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tokens {
    /// All that were read.
    pub input: u64,
    /// Those of them that came from the provider's cache.
    pub cached_input: u64,
    /// Those of them that went into it.
    pub cache_write: u64,
    /// All that were written.
    pub output: u64,
}

/// The most that one call can use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MostTokens {
    /// To be read.
    pub input: u64,
    /// To be written. `None` if nothing limits them but the limit that a request may be given.
    pub output: Option<u64>,
}

impl MostTokens {
    /// The most that a model reads of a request. No token is shorter than a byte.
    pub fn read(text_bytes: u64, pictures: u64, has_pdf: bool) -> u64 {
        let attached =
            pictures.saturating_mul(PICTURE_TOKENS).saturating_add(u64::from(has_pdf) * PDF_TOKENS);
        text_bytes.saturating_add(FRAME_TOKENS).saturating_add(attached)
    }
}

impl Price {
    /// What a call costs, rounded up to a billionth.
    pub fn of(&self, tokens: Tokens) -> Money {
        let cached = tokens.cached_input.min(tokens.input);
        let written = tokens.cache_write.min(tokens.input - cached);
        total(&[
            (tokens.input - cached - written, self.input),
            (cached, self.cached_input.unwrap_or(self.input)),
            (written, self.cache_write.unwrap_or(self.input)),
            (tokens.output, self.output),
        ])
    }

    /// The most that a call with so many tokens costs, whatever the provider's cache does.
    pub fn most(&self, input: u64, output: u64) -> Money {
        let dearest = self.cached_input.max(self.cache_write).unwrap_or_default().max(self.input);
        total(&[(input, dearest), (output, self.output)])
    }

    /// How many tokens a call that reads `input` can write for this amount.
    pub fn affordable_output(&self, input: u64, amount: Money) -> u64 {
        let left = u128::from(amount.saturating_sub(self.most(input, 0)).nanos()) * MILLION;
        left.checked_div(self.output.nanos().into()).and_then(|it| it.try_into().ok()).unwrap_or(u64::MAX)
    }

    /// Whether nothing costs anything.
    pub fn is_free(&self) -> bool {
        self.most(1, 1) == Money::ZERO
    }
}

fn total(parts: &[(u64, Money)]) -> Money {
    let each = parts.iter().map(|(tokens, rate)| u128::from(*tokens) * u128::from(rate.nanos()));
    Money::from_nanos(each.fold(0, u128::saturating_add).div_ceil(MILLION).try_into().unwrap_or(u64::MAX))
}

const KEYS: [&str; 4] = ["input", "cached_input", "cache_write", "output"];

impl FromStr for Price {
    type Err = Error;

    fn from_str(text: &str) -> Result<Price, Error> {
        let refusal = || {
            let message =
                "expected input=AMOUNT,output=AMOUNT, and perhaps cached_input or cache_write, each once";
            Error::new(ErrorCode::ParseFailed, message)
        };
        let mut amounts = [None; 4];
        for part in text.split(',') {
            let (key, amount) = part.split_once('=').ok_or_else(refusal)?;
            let at = KEYS.iter().position(|known| *known == key.trim()).ok_or_else(refusal)?;
            if amounts[at].replace(amount.trim().parse()?).is_some() {
                return Err(refusal());
            }
        }
        let [Some(input), cached_input, cache_write, Some(output)] = amounts else { return Err(refusal()) };
        Ok(Price { input, cached_input, cache_write, output })
    }
}

impl fmt::Display for Price {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let amounts = [Some(self.input), self.cached_input, self.cache_write, Some(self.output)];
        let part =
            |(key, amount): (&str, Option<Money>)| Some(format!("{key}={:#}", amount?).replace('$', ""));
        formatter.write_str(&KEYS.into_iter().zip(amounts).filter_map(part).collect::<Vec<_>>().join(","))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn price() -> Price {
        "input=3, cached_input=0.3,cache_write=3.75,output=$15".parse().unwrap()
    }

    #[test]
    fn each_kind_of_token_has_its_price() {
        let tokens = Tokens { input: 1_000, cached_input: 600, cache_write: 100, output: 10 };
        assert_eq!(price().of(tokens), "0.001605".parse().unwrap());
        assert_eq!(price().most(1_000, 10), "0.0039".parse().unwrap());
        // A server's counts need not fit together.
        assert_eq!(price().of(Tokens { input: 10, ..tokens }), "0.000153".parse().unwrap());
        assert_eq!(price().most(u64::MAX, u64::MAX), Money::from_nanos(u64::MAX));
    }

    #[test]
    fn what_is_affordable_fits() {
        let amount = "0.01".parse().unwrap();
        let output = price().affordable_output(777, amount);
        assert!(price().most(777, output) <= amount && price().most(777, output + 1) > amount);
    }

    #[test]
    fn its_text_is_read_back() {
        assert_eq!(price().to_string().parse::<Price>().unwrap(), price());
        for text in ["", "3,15", "input=3", "input=3,output=1,input=2", "input=3,output=x", "in=3,output=1"] {
            assert!(text.parse::<Price>().is_err(), "{text}");
        }
    }
}
