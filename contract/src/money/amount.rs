//! An exact amount of money.

use std::fmt;
use std::iter::Sum;
use std::ops::{Add, AddAssign};
use std::str::FromStr;

use serde::de::{self, Unexpected, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Error, ErrorCode};

const DECIMALS: usize = 9;
const ONE: u64 = 1_000_000_000;
const EXPECTED: &str = "an amount of money, 0 or more, such as 0.5";

/// An amount in billionths of a dollar, or of whatever the prices are in. Sums are exact, and stop at the largest.
///
/// It displays rounded up, and exactly with `{:#}`. For serde it is a number, which is exact up to 8 million.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Money(u64);

impl Money {
    /// Nothing.
    pub const ZERO: Money = Money(0);

    /// So many billionths.
    pub const fn from_nanos(nanos: u64) -> Money {
        Money(nanos)
    }

    /// In billionths.
    pub const fn nanos(self) -> u64 {
        self.0
    }

    /// The nearest number, for plots and averages.
    pub fn to_f64(self) -> f64 {
        self.0 as f64 / ONE as f64
    }

    /// What is left after `other`, or nothing.
    #[must_use]
    pub fn saturating_sub(self, other: Money) -> Money {
        Money(self.0.saturating_sub(other.0))
    }
}

impl Add for Money {
    type Output = Money;

    fn add(self, other: Money) -> Money {
        Money(self.0.saturating_add(other.0))
    }
}

impl AddAssign for Money {
    fn add_assign(&mut self, other: Money) {
        *self = *self + other;
    }
}

impl Sum for Money {
    fn sum<I: Iterator<Item = Money>>(amounts: I) -> Money {
        amounts.fold(Money::ZERO, Money::add)
    }
}

impl FromStr for Money {
    type Err = Error;

    fn from_str(text: &str) -> Result<Money, Error> {
        let refusal = |message: &str| Error::new(ErrorCode::ParseFailed, message);
        let number = text.strip_prefix('$').unwrap_or(text);
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        let digits = [whole, fraction].concat();
        if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return Err(refusal(&format!("expected {EXPECTED}")));
        }
        let fraction = fraction.trim_end_matches('0');
        if fraction.len() > DECIMALS {
            return Err(refusal("an amount of money has at most 9 decimals"));
        }
        let nanos = format!("{whole}{fraction:0<DECIMALS$}").parse();
        nanos.map(Money).map_err(|_| refusal("an amount of money is at most 18 billion"))
    }
}

impl fmt::Display for Money {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let step = match self.0 {
            _ if formatter.alternate() => 1,
            ONE.. => ONE / 100,
            _ => ONE / 1_000_000,
        };
        let shown = self.0.div_ceil(step).saturating_mul(step);
        let fraction = format!("{:0DECIMALS$}", shown % ONE);
        formatter.pad(&format!("${}.{:0<2}", shown / ONE, fraction.trim_end_matches('0')))
    }
}

impl Serialize for Money {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 % ONE {
            0 => serializer.serialize_u64(self.0 / ONE),
            _ => serializer.serialize_f64(self.to_f64()),
        }
    }
}

impl<'de> Deserialize<'de> for Money {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Money, D::Error> {
        deserializer.deserialize_any(Amount)
    }
}

struct Amount;

impl Visitor<'_> for Amount {
    type Value = Money;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(EXPECTED)
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Money, E> {
        // The shortest decimal is the one that was written. One that was computed may need rounding.
        let read = number.to_string().parse().or_else(|_| format!("{number:.DECIMALS$}").parse());
        read.map_err(|_| E::invalid_value(Unexpected::Float(number), &self))
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Money, E> {
        self.visit_f64(number as f64)
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Money, E> {
        self.visit_f64(number as f64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn money(text: &str) -> Money {
        text.parse().unwrap()
    }

    #[test]
    fn sums_are_exact() {
        assert_eq!(money("0.1") + money("$.2"), money("0.30"));
        assert_eq!(Money(u64::MAX) + money("1"), Money(u64::MAX));
    }

    #[test]
    fn only_a_plain_amount_is_read() {
        for text in ["", "$", ".", "-1", "+1", "1e3", "1,5", "1.2.3", "NaN", "0.0000000001", "99999999999"] {
            assert!(text.parse::<Money>().is_err(), "{text}");
        }
    }

    #[test]
    fn what_is_shown_is_never_too_low() {
        let shown =
            ["0", "0.5", "0.0066", "0.000000001", "0.9999999", "12.341"].map(|it| money(it).to_string());
        assert_eq!(shown, ["$0.00", "$0.50", "$0.0066", "$0.000001", "$1.00", "$12.35"]);
        assert_eq!(format!("{:#}", money("12.341")), "$12.341");
    }

    #[test]
    fn json_gives_back_the_same_amount() {
        let mut random = fastrand::Rng::with_seed(20);
        for _ in 0..10_000 {
            let amount = Money(random.u64(..8_000_000 * ONE) >> random.u32(..50));
            assert_eq!(
                serde_json::from_str::<Money>(&serde_json::to_string(&amount).unwrap()).unwrap(),
                amount
            );
        }
        assert_eq!(serde_json::from_str::<Money>("0.30000000000000004").unwrap(), money("0.3"));
        assert!(serde_json::from_str::<Money>("-0.5").is_err());
    }
}
