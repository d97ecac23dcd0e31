//! One `key = value` of a TOML table, read as a given type or refused at its place.

use algal_contract::{Map, Value};
use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

/// What is wrong at a byte of the file.
pub(super) struct Mistake {
    pub(super) at: usize,
    pub(super) message: String,
}

#[derive(Clone, Copy)]
pub(super) struct Item<'a> {
    key: &'a Spanned<DeString<'a>>,
    value: &'a Spanned<DeValue<'a>>,
}

impl<'a> Item<'a> {
    /// The items of a table, in the order of the file.
    pub(super) fn all(table: &'a DeTable<'a>) -> Vec<Item<'a>> {
        let mut items: Vec<_> = table.iter().map(|(key, value)| Item { key, value }).collect();
        items.sort_by_key(Item::key_at);
        items
    }

    pub(super) fn key(&self) -> &'a str {
        self.key.get_ref()
    }

    pub(super) fn key_at(&self) -> usize {
        self.key.span().start
    }

    pub(super) fn is_table(&self) -> bool {
        self.value.get_ref().is_table()
    }

    pub(super) fn table(&self) -> Result<Vec<Item<'a>>, Mistake> {
        self.value.get_ref().as_table().map(Item::all).ok_or_else(|| self.expected("a table"))
    }

    pub(super) fn flag(&self) -> Result<bool, Mistake> {
        self.value.get_ref().as_bool().ok_or_else(|| self.expected("`true` or `false`"))
    }

    pub(super) fn count(&self) -> Result<u64, Mistake> {
        let integer = self.value.get_ref().as_integer();
        let count = integer.and_then(|integer| u64::from_str_radix(integer.as_str(), integer.radix()).ok());
        count.ok_or_else(|| self.expected("a whole number, 0 or more"))
    }

    pub(super) fn text(&self) -> Result<&'a str, Mistake> {
        self.value.get_ref().as_str().ok_or_else(|| self.expected("a string"))
    }

    /// The value as JSON would have it.
    pub(super) fn json(&self) -> Result<Value, Mistake> {
        let number =
            |number: Option<f64>| number.map(Value::from).ok_or_else(|| self.expected("a plain number"));
        match self.value.get_ref() {
            DeValue::String(text) => Ok(text.as_ref().into()),
            DeValue::Boolean(truth) => Ok((*truth).into()),
            DeValue::Integer(integer) => {
                number(integer.as_str().parse().ok().filter(|_| integer.radix() == 10))
            }
            DeValue::Float(float) => number(float.as_str().parse().ok()),
            DeValue::Array(list) => list.iter().map(|value| Item { value, ..*self }.json()).collect(),
            DeValue::Table(table) => {
                let members = Item::all(table).into_iter().map(|item| Ok((item.key(), item.json()?)));
                members.collect::<Result<Map, _>>().map(Value::from)
            }
            DeValue::Datetime(_) => Err(self.expected("a JSON value")),
        }
    }

    /// A list of strings, each with its offset.
    pub(super) fn texts(&self) -> Result<Vec<(usize, &'a str)>, Mistake> {
        let wrong = |value| Item { value, ..*self }.expected("a list of strings");
        let list = self.value.get_ref().as_array().ok_or_else(|| wrong(self.value))?;
        let text = |value: &'a Spanned<DeValue>| value.get_ref().as_str().ok_or_else(|| wrong(value));
        list.iter().map(|value| Ok((value.span().start, text(value)?))).collect()
    }

    pub(super) fn bad_key(&self, message: String) -> Mistake {
        Mistake { at: self.key_at(), message }
    }

    pub(super) fn bad_value(&self, message: String) -> Mistake {
        Mistake { at: self.value.span().start, message }
    }

    pub(super) fn expected(&self, what: &str) -> Mistake {
        self.bad_value(format!("`{}` must be {what}", self.key()))
    }

    /// The key is none of `known`.
    pub(super) fn unknown<'k>(&self, noun: &str, known: impl IntoIterator<Item = &'k str>) -> Mistake {
        let (key, known) = (self.key(), Vec::from_iter(known));
        let distances = known.iter().map(|name| (strsim::osa_distance(&key.to_lowercase(), name), name));
        let near =
            distances.filter(|(distance, name)| *distance <= name.len() / 3).min().map(|(_, name)| name);
        let hint = match near.or_else(|| known.iter().find(|name| key.len() > 2 && name.ends_with(key))) {
            Some(name) => format!("did you mean `{name}`?"),
            None => format!("the {noun}s are `{}`", known.join("`, `")),
        };
        self.bad_key(format!("unknown {noun} `{key}`; {hint}"))
    }
}
