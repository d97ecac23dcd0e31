//! Values that serde's own types would let through too easily. No error quotes one, since it may be a key.

use std::fmt;
use std::ops::Deref;

use serde::de::{Error, SeqAccess, Unexpected, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// The names of environment variables: one, or a list.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(inline, title = "a name, or a list of names"))]
pub struct Variables(pub Vec<String>);

impl Variables {
    pub(crate) const EXPECTED: &str = "the name of an environment variable, or a list of them";
}

impl Deref for Variables {
    type Target = [String];

    fn deref(&self) -> &[String] {
        &self.0
    }
}

impl<S: Into<String>> FromIterator<S> for Variables {
    fn from_iter<I: IntoIterator<Item = S>>(names: I) -> Variables {
        Variables(names.into_iter().map(Into::into).collect())
    }
}

impl Serialize for Variables {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self[..] {
            [only] => only.serialize(serializer),
            names => names.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Variables {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Variables, D::Error> {
        struct OneOrMany;

        impl<'de> Visitor<'de> for OneOrMany {
            type Value = Variables;

            fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str(Variables::EXPECTED)
            }

            fn visit_str<E>(self, name: &str) -> Result<Variables, E> {
                Ok(Variables(vec![name.into()]))
            }

            fn visit_seq<A: SeqAccess<'de>>(self, mut names: A) -> Result<Variables, A::Error> {
                let names = std::iter::from_fn(|| names.next_element::<String>().transpose());
                names.collect::<Result<_, _>>().map_err(|_| expected(Variables::EXPECTED))
            }
        }

        deserializer.deserialize_any(OneOrMany)
    }
}

pub(crate) fn text<'de, D: Deserializer<'de>, T: From<String>>(deserializer: D) -> Result<T, D::Error> {
    let text = String::deserialize(deserializer)?;
    if text.is_empty() { Err(expected("a string that is not empty")) } else { Ok(text.into()) }
}

pub(crate) fn within<'de, D: Deserializer<'de>, const LEAST: u64, const MOST: u64>(
    deserializer: D,
) -> Result<Option<u64>, D::Error> {
    match u64::deserialize(deserializer) {
        Ok(number) if (LEAST..=MOST).contains(&number) => Ok(Some(number)),
        _ => Err(expected(&format!("a whole number from {LEAST} to {MOST}"))),
    }
}

pub(crate) fn milliseconds<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u64>, D::Error> {
    within::<D, 1, 600_000>(deserializer)
}

fn expected<E: Error>(what: &str) -> E {
    E::invalid_value(Unexpected::Other("this value"), &what)
}
