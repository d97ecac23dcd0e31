//! Reading the closed objects that processes are made of.

use std::ops::RangeInclusive;

use algal_contract::names::is_id;
use algal_contract::{Digest, Error, ErrorCode, Map, Result, Text, Value};

const MAX_DEPTH: u16 = 64;

pub(crate) struct Fields<'a> {
    members: &'a Map,
    what: &'a str,
}

impl<'a> Fields<'a> {
    /// An object with no keys but these. `what` is its name in messages.
    pub(crate) fn closed(value: &'a Value, what: &'a str, keys: &[&str]) -> Result<Fields<'a>> {
        let members = value.as_map().ok_or_else(|| malformed(format!("{what} must be an object")))?;
        match members.keys().find(|key| !keys.contains(&key.as_str())) {
            Some(key) => Err(malformed(format!("{what} has the unknown key {key:?}"))),
            None => Ok(Fields { members, what }),
        }
    }

    /// The same, for an object that also names its `contract`.
    pub(crate) fn of(value: &'a Value, contract: &'a str, keys: &[&str]) -> Result<Fields<'a>> {
        if value.get("contract").and_then(Value::as_str) != Some(contract) {
            return Err(malformed(format!("expected an object whose contract is \"{contract}\"")));
        }
        Fields::closed(value, contract, &[keys, &["contract"]].concat())
    }

    /// What `read` makes of a member. `expected` says what that takes.
    pub(crate) fn get<T>(
        &self,
        key: &str,
        expected: &str,
        read: impl FnOnce(&'a Value) -> Option<T>,
    ) -> Result<T> {
        self.members
            .get(key)
            .and_then(read)
            .ok_or_else(|| malformed(format!("{}: `{key}` must be {expected}", self.what)))
    }

    pub(crate) fn optional<T>(
        &self,
        key: &str,
        read: impl FnOnce(&Self, &str) -> Result<T>,
    ) -> Result<Option<T>> {
        self.members.contains_key(key).then(|| read(self, key)).transpose()
    }

    pub(crate) fn value(&self, key: &str) -> Result<&'a Value> {
        self.get(key, "present", Some)
    }

    pub(crate) fn map(&self, key: &str) -> Result<&'a Map> {
        self.get(key, "an object", Value::as_map)
    }

    pub(crate) fn text(&self, key: &str) -> Result<Text> {
        self.get(key, "a string", Value::as_text).cloned()
    }

    pub(crate) fn name(&self, key: &str) -> Result<Text> {
        self.get(key, "a name", |value| value.as_text().filter(|name| is_id(name))).cloned()
    }

    pub(crate) fn digest(&self, key: &str) -> Result<Digest> {
        self.get(key, "a digest", |value| Digest::parse(value.as_str()?))
    }

    pub(crate) fn count(&self, key: &str, range: RangeInclusive<u64>) -> Result<u64> {
        let expected = format!("a whole number from {} to {}", range.start(), range.end());
        self.get(key, &expected, |value| value.as_u64().filter(|count| range.contains(count)))
    }

    /// At most `most` strings that `read` accepts, distinct and in order.
    pub(crate) fn sorted<T>(
        &self,
        key: &str,
        most: usize,
        read: impl Fn(&Text) -> Option<T>,
    ) -> Result<Vec<T>> {
        self.get(key, &format!("a sorted list of at most {most} distinct, well-formed strings"), |value| {
            let texts: Vec<&Text> = value.as_list()?.iter().map(Value::as_text).collect::<Option<_>>()?;
            (texts.len() <= most && texts.is_sorted_by(|a, b| a < b)).then_some(())?;
            texts.into_iter().map(read).collect()
        })
    }
}

pub(crate) fn malformed(message: String) -> Error {
    Error::new(ErrorCode::ParseFailed, message)
}

/// A name becomes a folder, so nothing else may get that far.
pub(crate) fn check_name(noun: &str, name: &str) -> Result<()> {
    let message = || {
        format!(
            "{name:?} cannot name a {noun}: use up to 64 of a to z, digits and `-`, starting with a letter"
        )
    };
    is_id(name).then_some(()).ok_or_else(|| malformed(message()))
}

pub(crate) fn check_size(what: &str, value: &Value, bytes: usize, nodes: u32) -> Result<()> {
    let measures = value.measures();
    let limits = [
        (measures.size, bytes, "bytes"),
        (measures.nodes as usize, nodes as usize, "values"),
        (measures.depth.into(), MAX_DEPTH.into(), "levels"),
    ];
    limits.into_iter().find(|(found, limit, _)| found > limit).map_or(Ok(()), |(found, limit, unit)| {
        let message = format!("there are {found} {unit} in {what}, and the limit is {limit}");
        Err(Error::new(ErrorCode::BudgetExhausted, message))
    })
}

/// The class and the digest of a handle, `cap:CLASS:DIGEST`.
pub(crate) fn handle_parts(handle: &str) -> Option<(&str, Digest)> {
    let (class, digest) = handle.strip_prefix("cap:")?.split_once(':')?;
    is_id(class).then_some(class).zip(Digest::parse(digest))
}
