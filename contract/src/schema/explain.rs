//! Telling a person where a value does not fit. The messages that receipts record name no place.

use super::{Bounds, Format, Kind, Rules, Schema, SchemaVersion, TAG};
use crate::{Map, Value};

/// The most allowed values that a sentence names.
const MAX_NAMED: usize = 8;

impl Schema {
    /// A sentence about the first part of `value`, here called `name`, that [`check`](Self::check) refuses.
    /// It repeats no text of the value but the name of a field.
    ///
    /// ```
    /// use algal_contract::{Schema, SchemaVersion, value};
    ///
    /// let document = value!({ "type": "array", "items": { "type": "integer", "minimum": 1 } });
    /// let schema = Schema::parse(&document, SchemaVersion::V2, &"schema")?;
    /// assert_eq!(schema.explain(&value!([1, 0]), "counts").unwrap(), "`counts[1]` must be an integer (at least 1)");
    /// # Ok::<(), algal_contract::Error>(())
    /// ```
    pub fn explain(&self, value: &Value, name: &str) -> Option<String> {
        self.0.rules.explain(value, name, self.0.version)
    }
}

impl Rules {
    fn explain(&self, value: &Value, place: &str, version: SchemaVersion) -> Option<String> {
        self.check(value, version).err()?;
        let within = match value {
            Value::Map(members) if self.kinds.contains(&Kind::Object) => match &self.union {
                Some(union) => match union.pick(value) {
                    Ok(variant) => variant.explain(value, place, version),
                    Err(_) => {
                        Some(format!("`{place}.{TAG}` must be {}", one_of(union.labels().map(Value::from))))
                    }
                },
                None => self.explain_members(members, place, version),
            },
            Value::List(list) => self.items.as_ref().and_then(|rules| {
                let mut items = list.iter().enumerate();
                items.find_map(|(index, item)| rules.explain(item, &format!("{place}[{index}]"), version))
            }),
            _ => None,
        };
        Some(within.unwrap_or_else(|| format!("`{place}` must be {}", self.wanted(version))))
    }

    fn explain_members(&self, members: &Map, place: &str, version: SchemaVersion) -> Option<String> {
        if let Some(name) = self.required.iter().find(|name| !members.contains_key(name)) {
            return Some(format!("`{place}.{name}` is missing"));
        }
        let is_declared = |name| self.properties.iter().any(|(declared, _)| declared == name);
        if let Some(name) = members.keys().find(|name| self.closed && !is_declared(*name)) {
            return Some(format!("`{place}.{name:.64}` is not a declared field"));
        }
        let mut properties = self.properties.iter();
        properties
            .find_map(|(name, rules)| rules.explain(members.get(name)?, &format!("{place}.{name}"), version))
    }

    /// For use after "must be".
    fn wanted(&self, version: SchemaVersion) -> String {
        if let Some(allowed) = &self.allowed {
            return one_of(allowed.iter().filter(|value| self.check(value, version).is_ok()).cloned());
        }
        let takes_only_objects = !self.required.is_empty() && version < SchemaVersion::Extended;
        if takes_only_objects {
            return "an object".into();
        }
        self.kinds.iter().map(|&kind| self.wanted_of(kind)).collect::<Vec<_>>().join(" or ")
    }

    fn wanted_of(&self, kind: Kind) -> String {
        match kind {
            Kind::Object if self.union.is_some() => format!("an object with a `{TAG}`"),
            Kind::Object => "an object".into(),
            Kind::Array if self.unique_items => self.count.qualify("a list without repeats", "length "),
            Kind::Array => self.count.qualify("a list", "length "),
            Kind::String => match self.format {
                None => self.length.qualify("text", "length "),
                Some(Format::Date) => "a real date as YYYY-MM-DD".into(),
                Some(format) => self.length.qualify(&format!("a {}", format.name()), "length "),
            },
            Kind::Number => self.range.qualify("a number", ""),
            Kind::Integer => self.range.qualify("an integer", ""),
            Kind::Boolean => "true or false".into(),
            Kind::Null => "null".into(),
        }
    }
}

impl Bounds {
    fn qualify(self, noun: &str, measure: &str) -> String {
        match (self.least.map(Value::from), self.most.map(Value::from)) {
            (Some(least), Some(most)) => format!("{noun} ({measure}{least} to {most})"),
            (Some(least), None) => format!("{noun} ({measure}at least {least})"),
            (None, Some(most)) => format!("{noun} ({measure}at most {most})"),
            (None, None) => noun.into(),
        }
    }
}

fn one_of(mut values: impl Iterator<Item = Value>) -> String {
    let named: Vec<String> = values.by_ref().take(MAX_NAMED).map(|value| value.canonical()).collect();
    match values.count() {
        0 => format!("one of {}", named.join(", ")),
        rest => format!("one of {} and {rest} more", named.join(", ")),
    }
}
