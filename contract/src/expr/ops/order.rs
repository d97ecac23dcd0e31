//! The total order that `sort` puts values in.

use std::cmp::Ordering;

use crate::{Value, names};

/// A value's place in the order: kinds rank as the variants do.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum SortKey<'a> {
    Null,
    Bool(bool),
    Scalar(Scalar<'a>),
    List(Vec<SortKey<'a>>),
    /// Canonical JSON, written once rather than at every comparison.
    Map(String),
}

impl SortKey<'_> {
    pub(super) fn of(value: &Value) -> SortKey<'_> {
        match value {
            Value::Null => SortKey::Null,
            Value::Bool(truth) => SortKey::Bool(*truth),
            Value::Number(number) => SortKey::Scalar(Scalar::Number(*number)),
            Value::Text(text) => SortKey::Scalar(Scalar::Text(text)),
            Value::List(list) => SortKey::List(list.iter().map(SortKey::of).collect()),
            Value::Map(_) => SortKey::Map(value.canonical()),
        }
    }
}

/// The positions of `keys` in ascending order of what they hold. Equal keys keep their order.
pub(super) fn sorted_positions(keys: &[Value]) -> Vec<usize> {
    let mut positions: Vec<usize> = (0..keys.len()).collect();
    positions.sort_by_cached_key(|&position| SortKey::of(&keys[position]));
    positions
}

/// The two kinds whose order is not the one Rust would derive.
#[derive(PartialEq)]
pub(super) enum Scalar<'a> {
    Number(f64),
    Text(&'a str),
}

impl Eq for Scalar<'_> {}

impl Ord for Scalar<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Scalar::Number(a), Scalar::Number(b)) => of_numbers(*a, *b),
            (Scalar::Number(_), Scalar::Text(_)) => Ordering::Less,
            (Scalar::Text(_), Scalar::Number(_)) => Ordering::Greater,
            (Scalar::Text(a), Scalar::Text(b)) => names::utf16_order(a, b),
        }
    }
}

impl PartialOrd for Scalar<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Numeric order, in which the two zeros are equal.
pub(super) fn of_numbers(a: f64, b: f64) -> Ordering {
    if a == b { Ordering::Equal } else { a.total_cmp(&b) }
}
