//! The digests by which objects and traces are known.

use std::fmt;

use algal::Digest;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::fault::Result;

/// `sha256:` and 64 hexadecimal digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Address(#[schemars(with = "String")] pub Digest);

impl Address {
    /// The digest of an object's canonical JSON.
    pub fn of(object: &impl Serialize) -> Result<Address> {
        Ok(Address(algal::to_value(object)?.digest()))
    }
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}
