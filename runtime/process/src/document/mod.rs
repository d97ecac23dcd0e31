//! Reading the closed objects that processes are made of.

mod deserializer;
pub(crate) mod member;

use algal_contract::{Error, ErrorCode, Result, Value};
use deserializer::Strict;
use serde::de::DeserializeOwned;

const MAX_DEPTH: u16 = 64;

/// Reads an object that names this `contract`, from its other members.
pub(crate) fn read<T: DeserializeOwned>(document: &Value, contract: &str) -> Result<T> {
    let is_named = document.get("contract").and_then(Value::as_str) == Some(contract);
    let Some(members) = document.as_map().filter(|_| is_named) else {
        return Err(malformed(format!("expected an object whose contract is \"{contract}\"")));
    };
    serde_path_to_error::deserialize(Strict(&members.without("contract").into())).map_err(|error| {
        let (path, complaint) = (error.path(), error.inner());
        malformed(match path.iter().next() {
            Some(_) => format!("{contract}: `{}` {complaint}", path.to_string().escape_debug()),
            None => format!("{contract} {complaint}"),
        })
    })
}

pub(crate) fn malformed(message: String) -> Error {
    Error::new(ErrorCode::ParseFailed, message)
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

#[cfg(test)]
mod tests {
    use algal_contract::{Digest, Text, value};
    use serde::Deserialize;

    use super::*;

    #[derive(Debug, Deserialize, PartialEq)]
    #[serde(deny_unknown_fields)]
    struct Outer {
        #[serde(deserialize_with = "member::count::<_, 1, 8>")]
        count: u64,
        previous: Option<Digest>,
        inner: Option<Inner>,
    }

    #[derive(Debug, Deserialize, PartialEq)]
    #[serde(deny_unknown_fields)]
    struct Inner {
        #[serde(deserialize_with = "member::name")]
        name: Text,
    }

    fn sound() -> Value {
        value!({ "contract": "test.v1", "count": 8 })
    }

    #[test]
    fn an_optional_member_may_be_left_out() {
        assert_eq!(read(&sound(), "test.v1"), Ok(Outer { count: 8, previous: None, inner: None }));
    }

    #[test]
    fn a_refusal_names_the_member_and_what_it_must_be() {
        for (key, member, message) in [
            ("contract", value!("test.v2"), "expected an object whose contract is \"test.v1\""),
            ("count", value!(9), "test.v1: `count` must be a whole number from 1 to 8"),
            ("count", value!(1.5), "test.v1: `count` must be a whole number from 1 to 8"),
            ("previous", Value::Null, "test.v1: `previous` must be a digest"),
            ("previous", value!("sha256:00"), "test.v1: `previous` must be a digest"),
            ("inner", value!(["desk"]), "test.v1: `inner` must be an object"),
            ("inner", value!({}), "test.v1: `inner` lacks the key `name`"),
            ("inner", value!({ "name": "../up" }), "test.v1: `inner.name` must be a name"),
            ("ex\ntra", value!(1), "test.v1: `ex\\ntra` is an unknown key"),
        ] {
            let document = sound().as_map().unwrap().with(key, member).into();
            assert_eq!(read::<Outer>(&document, "test.v1"), Err(malformed(message.into())));
        }
        let empty = read::<Outer>(&value!({ "contract": "test.v1" }), "test.v1");
        assert_eq!(empty, Err(malformed("test.v1 lacks the key `count`".into())));
    }
}
