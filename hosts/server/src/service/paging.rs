//! One page of a list.

use algal::{Error, Value, value};
use serde::Deserialize;

use crate::refusal::{Refusal, Result};

const USUAL: u32 = 50;
const MOST: u32 = 500;

/// What a list is asked for. An empty member counts as absent, as a form sends it.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Search {
    pub(super) q: String,
    pub(super) after: String,
    #[serde(alias = "outcome")]
    status: String,
    pub(super) process: String,
    limit: Option<u32>,
}

impl Search {
    /// A filter that is ignored would give more than was asked for.
    pub(super) fn check_has_only(&self, taken: &[&str]) -> Result<()> {
        let filters = [("q", &self.q), ("status", &self.status), ("process", &self.process)];
        let stray = filters.into_iter().find(|(name, given)| !given.is_empty() && !taken.contains(name));
        stray.map_or(Ok(()), |(name, _)| Err(Refusal::invalid(format!("this list has no filter `{name}`"))))
    }

    pub(super) fn limit(&self) -> Result<u32> {
        let limit = Some(self.limit.unwrap_or(USUAL)).filter(|it| (1..=MOST).contains(it));
        limit.ok_or_else(|| Refusal::invalid(format!("`limit` must be from 1 to {MOST}")))
    }

    pub(super) fn status(&self, known: &[&str]) -> Result<Option<&str>> {
        match &*self.status {
            "" => Ok(None),
            status if known.contains(&status) => Ok(Some(status)),
            other => Err(Refusal::invalid(format!("`{other}` is none of {}", known.join(", ")))),
        }
    }

    pub(super) fn after<'a, T>(&'a self, read: impl FnOnce(&'a str) -> Option<T>) -> Result<Option<T>> {
        let bad = || Refusal::invalid("`after` must be the `next` of an earlier page");
        (!self.after.is_empty()).then(|| read(&self.after).ok_or_else(bad)).transpose()
    }
}

/// One of a list, which may be damaged. `place` is what a later page is asked for with.
pub(super) struct Row {
    pub(super) name: String,
    pub(super) place: String,
    pub(super) item: Result<Value, Error>,
}

/// `{KEY: [...], next?, damaged?}`.
pub(super) fn page(key: &'static str, limit: u32, mut rows: impl Iterator<Item = Row>) -> Value {
    let (mut items, mut damaged, mut last) = (Vec::new(), Vec::new(), None);
    for Row { name, place, item } in rows.by_ref().take(limit as usize) {
        match item {
            Ok(item) => items.push(item),
            Err(error) => damaged.push(value!({ "name": name, "message": error.message })),
        }
        last = Some(place);
    }
    Value::of_present([
        (key, Some(items.into_iter().collect())),
        ("next", last.filter(|_| rows.next().is_some()).map(Value::from)),
        ("damaged", (!damaged.is_empty()).then(|| damaged.into_iter().collect())),
    ])
}
