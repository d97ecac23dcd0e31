//! The shape of the document, before anything in its tables is checked.

use algal_contract::bundle::MAX_ENTRIES;
use algal_contract::{Digest, Map, Value};
use serde::{Deserialize, Deserializer};

use crate::document::member;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Parts {
    pub(super) head: Digest,
    #[serde(deserialize_with = "member::object")]
    pub(super) records: Map,
    #[serde(deserialize_with = "member::object")]
    pub(super) receipts: Map,
    /// A [`Program`], which names its own contract.
    pub(super) program: Value,
    #[serde(deserialize_with = "member::object")]
    pub(super) tools: Map,
    pub(super) missing: Missing,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Program {
    pub(super) root: Digest,
    #[serde(deserialize_with = "member::object")]
    pub(super) manifests: Map,
    #[serde(deserialize_with = "member::object")]
    pub(super) values: Map,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Missing {
    #[serde(deserialize_with = "digests")]
    pub(super) manifests: Vec<Digest>,
    #[serde(deserialize_with = "digests")]
    pub(super) values: Vec<Digest>,
}

fn digests<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<Digest>, D::Error> {
    member::sorted(input, MAX_ENTRIES, |digest| Digest::parse(digest))
}
