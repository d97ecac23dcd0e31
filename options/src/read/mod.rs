//! From TOML text to options, or to a mistake at its bytes.

mod item;
mod wording;

use std::ops::Range;

use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use self::item::{Item, Refusal};
use crate::mistake::{Mistake, Part};

/// Some bytes of a text, and what is wrong there.
type Placed = (Range<usize>, String);

/// Reads a TOML file other than `algal.toml`, with mistakes worded as that one's are.
///
/// # Errors
///
/// The bytes of `text` that are at fault, and why.
pub fn read_toml<T: DeserializeOwned>(text: &str) -> Result<T, Placed> {
    read(text, |refusal, _| wording::plainly(refusal))
}

pub(crate) fn options<T: DeserializeOwned>(text: &str) -> Result<T, Placed> {
    read(text, wording::explain)
}

fn read<T: DeserializeOwned>(text: &str, explain: fn(Refusal, bool) -> Mistake) -> Result<T, Placed> {
    let table = DeTable::parse(text).map_err(|error| {
        let at = error.span().unwrap_or(0..0);
        let before = text.get(..at.start).unwrap_or_default();
        let line = text[before.rfind('\n').map_or(0, |end| end + 1)..].lines().next().unwrap_or_default();
        (at, wording::syntax(error.message(), line))
    })?;
    let document = DeValue::Table(table.into_inner());
    T::deserialize(Item(&document)).map_err(|refusal| {
        let is_table = find(&document, &refusal.keys).is_some_and(|(_, value)| value.get_ref().is_table());
        let mistake = explain(refusal, is_table);
        (range_in(&document, &mistake).unwrap_or(0..0), mistake.message)
    })
}

impl Mistake {
    /// The bytes at which `text` has the entry that it is about, if it has that entry.
    pub fn range(&self, text: &str) -> Option<Range<usize>> {
        range_in(&DeValue::Table(DeTable::parse(text).ok()?.into_inner()), self)
    }
}

fn range_in(document: &DeValue, mistake: &Mistake) -> Option<Range<usize>> {
    let (key, value) = find(document, &mistake.keys)?;
    Some(match mistake.part {
        Part::Key => key,
        Part::Value => value.span(),
        Part::Item(index) => value.get_ref().as_array()?.get(index)?.span(),
    })
}

/// Where the last key stands, and its value.
fn find<'a, 'i>(table: &'a DeValue<'i>, keys: &[String]) -> Option<(Range<usize>, &'a Spanned<DeValue<'i>>)> {
    let (first, rest) = keys.split_first()?;
    let (key, value) = table.as_table()?.iter().find(|(key, _)| key.get_ref() == first)?;
    if rest.is_empty() { Some((key.span(), value)) } else { find(value.get_ref(), rest) }
}
