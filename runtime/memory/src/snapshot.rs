//! Making snapshots.

use algal_contract::{Digest, Value, value};

use crate::SNAPSHOT_CONTRACT;

/// The snapshot with no facts.
pub fn empty() -> Value {
    snapshot(Vec::new())
}

/// The snapshot of these facts, which are not checked.
pub fn snapshot(facts: Vec<Value>) -> Value {
    value!({ "contract": SNAPSHOT_CONTRACT, "facts": facts })
}

/// A fact with one source, which is not checked.
pub fn fact(relation: &str, tuple: &Value, source: Digest) -> Value {
    value!({ "relation": relation, "sources": [source], "tuple": tuple })
}
