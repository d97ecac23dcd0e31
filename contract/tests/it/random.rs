//! Seeded random values, weighted toward the awkward ones.

use algal_contract::{Map, Value};
use fastrand::Rng;

const KEYS: &[&str] = &["a", "b", "", "0", "9", "10", "01", "4294967294", "4294967295", "\u{ff5e}", "🚢"];
const CHARACTERS: &[char] = &['a', 'Z', ' ', '"', '\\', '/', '\n', '\u{1}', '\u{7f}', 'é', '\u{2028}', '🚢'];
const NUMBERS: &[f64] = &[-0.0, 0.5, -4.5, 1e21, 1e-7, 9_007_199_254_740_992.0, f64::MAX, 5e-324];

/// A value with at most `depth` containers around any part.
pub(crate) fn value(rng: &mut Rng, depth: usize) -> Value {
    match rng.u8(..if depth == 0 { 4 } else { 7 }) {
        0 => Value::Null,
        1 => rng.bool().into(),
        2 => number(rng),
        3 => text(rng),
        4 | 5 => (0..rng.usize(..5)).map(|_| value(rng, depth - 1)).collect(),
        _ => map(rng, |rng| value(rng, depth - 1)),
    }
}

pub(crate) fn number(rng: &mut Rng) -> Value {
    match rng.u8(..4) {
        0 => pick(rng, NUMBERS).into(),
        1 => f64::from_bits(rng.u64(..)).into(),
        _ => rng.i32(-1..5).into(),
    }
}

pub(crate) fn text(rng: &mut Rng) -> Value {
    (0..rng.usize(..6)).map(|_| pick(rng, CHARACTERS)).collect::<String>().into()
}

pub(crate) fn map(rng: &mut Rng, member: impl Fn(&mut Rng) -> Value) -> Value {
    (0..rng.usize(..5)).map(|_| (pick(rng, KEYS), member(rng))).collect::<Map>().into()
}

pub(crate) fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}
