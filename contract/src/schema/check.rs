//! Checking a value. The order of the checks and their wording are part of the receipt format.

use std::collections::BTreeSet;

use super::{Bounds, Rules, SchemaVersion};
use crate::{List, Map, Value};

type Checked = Result<(), String>;

impl Rules {
    #[inline]
    pub(super) fn check(&self, value: &Value, version: SchemaVersion) -> Checked {
        // The commonest case, which need not pay for the rest.
        let is_plain_number = matches!(value, Value::Number(_))
            && self.kinds.first().is_some_and(|kind| kind.admits(value, version))
            && self.allowed.is_none()
            && self.range.is_open()
            && self.required.is_empty();
        if is_plain_number { Ok(()) } else { self.check_fully(value, version) }
    }

    fn check_fully(&self, value: &Value, version: SchemaVersion) -> Checked {
        if !self.kinds.iter().any(|kind| kind.admits(value, version)) {
            let names: Vec<&str> = self.kinds.iter().map(|kind| kind.name()).collect();
            return Err(format!("expected {}", names.join("|")));
        }
        ensure(self.allowed.as_ref().is_none_or(|list| list.contains(value)), "expected an allowed value")?;
        match value {
            Value::Number(number) => {
                self.range.check(|| *number, "number below minimum", "number above maximum")?;
            }
            Value::Text(text) => self.check_text(text)?,
            _ => {}
        }
        // In the reference's versions a value that is not an object has no members, so it fails here too.
        if value.as_map().is_some() || version < SchemaVersion::Extended {
            ensure(self.required.iter().all(|name| value.get(name).is_some()), "missing required field")?;
        }
        match value {
            Value::Map(map) => match &self.union {
                Some(union) => union.pick(value)?.check(value, version),
                None => self.check_members(map, version),
            },
            Value::List(list) => self.check_items(list, version),
            _ => Ok(()),
        }
    }

    fn check_text(&self, text: &str) -> Checked {
        let code_points = || text.chars().count() as f64;
        self.length.check(code_points, "text shorter than minLength", "text longer than maxLength")?;
        match self.format {
            Some(format) if !format.matches(text) => Err(format!("text is not a {}", format.name())),
            _ => Ok(()),
        }
    }

    fn check_members(&self, map: &Map, version: SchemaVersion) -> Checked {
        let mut present = self.properties.iter().filter_map(|(name, rules)| Some((rules, map.get(name)?)));
        ensure(!self.closed || present.clone().count() == map.len(), "undeclared field")?;
        present.try_for_each(|(rules, member)| rules.check(member, version))
    }

    fn check_items(&self, list: &List, version: SchemaVersion) -> Checked {
        self.count.check(|| list.len() as f64, "list shorter than minItems", "list longer than maxItems")?;
        if self.unique_items {
            let mut seen = BTreeSet::new();
            ensure(list.iter().all(|item| seen.insert(item.canonical())), "repeated item")?;
        }
        let Some(rules) = &self.items else { return Ok(()) };
        list.iter().enumerate().try_for_each(|(index, item)| {
            rules.check(item, version).map_err(|mismatch| format!("item {index}: {mismatch}"))
        })
    }
}

impl Bounds {
    fn check(self, measure: impl Fn() -> f64, too_low: &str, too_high: &str) -> Checked {
        ensure(self.least.is_none_or(|least| measure() >= least), too_low)?;
        ensure(self.most.is_none_or(|most| measure() <= most), too_high)
    }
}

#[inline]
fn ensure(holds: bool, mismatch: &str) -> Checked {
    if holds { Ok(()) } else { Err(mismatch.to_owned()) }
}
