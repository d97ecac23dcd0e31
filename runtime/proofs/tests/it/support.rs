//! The recorded results, and ways to change one.

use algal_contract::{Map, Value, json};
use algal_proofs::{Flaw, Sound, check};

pub(crate) struct Case {
    pub(crate) name: String,
    pub(crate) snapshot: Value,
    pub(crate) program: Value,
    pub(crate) result: Value,
}

impl Case {
    pub(crate) fn all() -> Vec<Case> {
        let case = |line| {
            let case = json::parse(line).unwrap();
            let [name, snapshot, program, result] =
                ["name", "snapshot", "program", "expect"].map(|key| case.get(key).cloned());
            Some(Case {
                name: name?.as_str()?.into(),
                snapshot: snapshot?,
                program: program?,
                result: result?,
            })
        };
        include_str!("../../../../spec/conformance/memory.jsonl").lines().filter_map(case).collect()
    }

    pub(crate) fn check(&self, result: &Value) -> Result<Sound, Flaw> {
        check(&self.snapshot, &self.program, result)
    }
}

pub(crate) fn with(object: &Value, key: &str, member: impl Into<Value>) -> Value {
    object.as_map().unwrap().with(key, member).into()
}

pub(crate) fn items<'a>(object: &'a Value, key: &str) -> &'a [Value] {
    object.get(key).and_then(Value::as_list).map_or(&[], |items| items)
}

pub(crate) fn proofs(result: &Value) -> &Map {
    result.get("proofs").unwrap().as_map().unwrap()
}

/// What a careful forger does: gives each changed node its new digest, wherever it is named.
pub(crate) fn rekeyed(result: &Value) -> Value {
    let mut result = result.clone();
    // A forged cycle never settles.
    for _ in 0..40 {
        let Some(nodes) = result.get("proofs").and_then(Value::as_map) else { break };
        let stale =
            nodes.iter().map(|(key, node)| (key, node.digest().to_string())).find(|(old, new)| *old != new);
        let Some((old, new)) = stale else { break };
        result = json::parse(result.canonical().replace(old.as_str(), &new)).unwrap();
    }
    result
}
