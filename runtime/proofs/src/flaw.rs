//! What is wrong with a result, and reading JSON so that anything unexpected is that.

use std::fmt;

use algal_contract::Value;

/// Why a result cannot be trusted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Flaw {
    /// Where, such as `rows[2]` or `proofs.sha256:….premises[0]`.
    pub place: String,
    /// What is wrong there.
    pub cause: String,
}

impl Flaw {
    pub(crate) fn new(place: impl Into<String>, cause: impl Into<String>) -> Flaw {
        Flaw { place: place.into(), cause: cause.into() }
    }
}

impl fmt::Display for Flaw {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: {}", self.place, self.cause)
    }
}

impl std::error::Error for Flaw {}

/// A member that nothing checks could say anything to whoever reads the result.
pub(crate) fn closed(object: &Value, place: &str, keys: &[&str]) -> Result<(), Flaw> {
    let members = object.as_map().ok_or_else(|| Flaw::new(place, "it is not an object"))?;
    match members.keys().find(|key| !keys.contains(&key.as_str())) {
        Some(key) => Err(Flaw::new(place, format!("it has the unknown key `{key:.80}`"))),
        None => Ok(()),
    }
}

pub(crate) fn member<'a>(object: &'a Value, place: &str, key: &str) -> Result<&'a Value, Flaw> {
    object.get(key).ok_or_else(|| Flaw::new(place, format!("it has no `{key}`")))
}

pub(crate) fn list<'a>(object: &'a Value, place: &str, key: &str) -> Result<&'a [Value], Flaw> {
    let items = member(object, place, key)?.as_list();
    Ok(items.ok_or_else(|| Flaw::new(place, format!("its `{key}` is not a list")))?)
}
