//! From TOML text to options, or to a mistake at its byte.

mod item;
mod wording;

use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use self::item::Item;
use crate::mistake::{Mistake, Part};

/// An error is a byte of `text`, and what is wrong there.
pub(crate) fn toml<T: DeserializeOwned>(text: &str) -> Result<T, (usize, String)> {
    let table = DeTable::parse(text)
        .map_err(|error| (error.span().map_or(0, |span| span.start), error.message().to_owned()))?;
    let document = DeValue::Table(table.into_inner());
    T::deserialize(Item(&document)).map_err(|refusal| {
        let is_table = find(&document, &refusal.keys).is_some_and(|(_, value)| value.get_ref().is_table());
        let mistake = wording::explain(refusal, is_table);
        (offset_in(&document, &mistake).unwrap_or(0), mistake.message)
    })
}

/// The byte at which `text` has the entry that a mistake is about, if it has that entry.
pub(crate) fn offset(text: &str, mistake: &Mistake) -> Option<usize> {
    offset_in(&DeValue::Table(DeTable::parse(text).ok()?.into_inner()), mistake)
}

fn offset_in(document: &DeValue, mistake: &Mistake) -> Option<usize> {
    let (key, value) = find(document, &mistake.keys)?;
    Some(match mistake.part {
        Part::Key => key,
        Part::Value => value.span().start,
        Part::Item(index) => value.get_ref().as_array()?.get(index)?.span().start,
    })
}

/// Where the last key stands, and its value.
fn find<'a, 'i>(table: &'a DeValue<'i>, keys: &[String]) -> Option<(usize, &'a Spanned<DeValue<'i>>)> {
    let (first, rest) = keys.split_first()?;
    let (key, value) = table.as_table()?.iter().find(|(key, _)| key.get_ref() == first)?;
    if rest.is_empty() { Some((key.span().start, value)) } else { find(value.get_ref(), rest) }
}
