//! A TOML value for serde. The one in `toml` reports only prose, which quotes the value, and that may be a key.

use std::fmt::{self, Display};

use serde::de::value::StrDeserializer;
use serde::de::{self, DeserializeSeed, Expected, Unexpected, Visitor};
use serde::{Deserializer, forward_to_deserialize_any};
use toml::de::DeValue;

pub(super) struct Item<'a, 'i>(pub(super) &'a DeValue<'i>);

/// What serde refused, and the keys that lead there.
#[derive(Debug)]
pub(super) struct Refusal {
    pub(super) keys: Vec<String>,
    /// If it is one item of a list.
    pub(super) index: Option<usize>,
    pub(super) reason: Reason,
}

#[derive(Debug)]
pub(super) enum Reason {
    Expected(String),
    OneOf(&'static [&'static str]),
    /// The key is none of these.
    UnknownKey(&'static [&'static str]),
    Lacks(&'static str),
}

impl Item<'_, '_> {
    fn visit_if<'de, V: Visitor<'de>>(self, fits: bool, what: &str, visitor: V) -> Result<V::Value, Refusal> {
        if fits { self.deserialize_any(visitor) } else { Err(expected(what)) }
    }
}

impl<'de> Deserializer<'de> for Item<'_, '_> {
    type Error = Refusal;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
        match self.0 {
            DeValue::String(text) => visitor.visit_str(text),
            DeValue::Boolean(truth) => visitor.visit_bool(*truth),
            DeValue::Integer(integer) => match i64::from_str_radix(integer.as_str(), integer.radix()) {
                Ok(number) => visitor.visit_i64(number),
                Err(_) => visitor.visit_f64(finite(integer.as_str())?),
            },
            DeValue::Float(float) => visitor.visit_f64(finite(float.as_str())?),
            DeValue::Datetime(_) => Err(expected(&visitor as &dyn Expected)),
            DeValue::Array(list) => visitor.visit_seq(List(list.iter().map(|it| it.get_ref()).enumerate())),
            DeValue::Table(table) => {
                let mut entries: Vec<_> = table.iter().collect();
                entries.sort_by_key(|(key, _)| std::cmp::Reverse(key.span().start));
                let entries = entries.into_iter().map(|(key, value)| (&**key.get_ref(), value.get_ref()));
                visitor.visit_map(Table(entries.collect()))
            }
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
        let fits = self.0.is_bool();
        self.visit_if(fits, "`true` or `false`", visitor)
    }

    fn deserialize_u64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
        let number = self.0.as_integer().and_then(|it| u64::from_str_radix(it.as_str(), it.radix()).ok());
        visitor.visit_u64(number.ok_or_else(|| expected("a whole number, 0 or more"))?)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
        let fits = self.0.is_str();
        self.visit_if(fits, "a string", visitor)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
        // No option is a list of anything else.
        let strings = |refusal| Refusal { reason: Reason::Expected("a list of strings".into()), ..refusal };
        self.deserialize_any(visitor).map_err(strings)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
        let fits = self.0.is_table();
        self.visit_if(fits, "a table", visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Refusal> {
        self.deserialize_map(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        words: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Refusal> {
        visitor.visit_enum(StrDeserializer::new(self.0.as_str().ok_or(Reason::OneOf(words))?))
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
        visitor.visit_some(self)
    }

    forward_to_deserialize_any! {
        i8 i16 i32 i64 u8 u16 u32 f32 f64 char str bytes byte_buf unit unit_struct newtype_struct tuple tuple_struct
        identifier ignored_any
    }
}

fn finite(number: &str) -> Result<f64, Refusal> {
    number.parse().ok().filter(|number: &f64| number.is_finite()).ok_or_else(|| expected("a plain number"))
}

struct List<I>(I);

impl<'de, 'a, 'i: 'a, I: Iterator<Item = (usize, &'a DeValue<'i>)>> de::SeqAccess<'de> for List<I> {
    type Error = Refusal;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Refusal> {
        let Some((index, value)) = self.0.next() else { return Ok(None) };
        // Keys inside a list are of no use in finding the place.
        let here = |refusal| Refusal { keys: Vec::new(), index: Some(index), ..refusal };
        seed.deserialize(Item(value)).map(Some).map_err(here)
    }
}

/// The entries that are still to be read. The last is the next in the file.
struct Table<'a, 'i>(Vec<(&'a str, &'a DeValue<'i>)>);

impl<'de> de::MapAccess<'de> for Table<'_, '_> {
    type Error = Refusal;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Refusal> {
        let Some((key, _)) = self.0.last() else { return Ok(None) };
        seed.deserialize(StrDeserializer::new(key)).map(Some).map_err(under(key))
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Refusal> {
        let (key, value) = self.0.pop().expect("serde asks for a key first");
        seed.deserialize(Item(value)).map_err(under(key))
    }
}

fn under(key: &str) -> impl FnOnce(Refusal) -> Refusal {
    move |mut refusal| {
        refusal.keys.insert(0, key.into());
        refusal
    }
}

fn expected(what: impl Display) -> Refusal {
    Reason::Expected(what.to_string()).into()
}

impl From<Reason> for Refusal {
    fn from(reason: Reason) -> Refusal {
        Refusal { keys: Vec::new(), index: None, reason }
    }
}

impl de::Error for Refusal {
    fn custom<T: Display>(message: T) -> Refusal {
        expected(format_args!("something else: {message}"))
    }

    fn invalid_type(_: Unexpected, what: &dyn Expected) -> Refusal {
        expected(what)
    }

    fn invalid_value(_: Unexpected, what: &dyn Expected) -> Refusal {
        expected(what)
    }

    fn unknown_variant(_: &str, words: &'static [&'static str]) -> Refusal {
        Reason::OneOf(words).into()
    }

    fn unknown_field(_: &str, known: &'static [&'static str]) -> Refusal {
        Reason::UnknownKey(known).into()
    }

    fn missing_field(key: &'static str) -> Refusal {
        Reason::Lacks(key).into()
    }
}

impl Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: {:?}", self.keys.join("."), self.reason)
    }
}

impl std::error::Error for Refusal {}
