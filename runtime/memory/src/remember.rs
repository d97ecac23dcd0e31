//! Adding a fact to a snapshot.

use algal_contract::{Digest, Error, ErrorCode, Result, Value, value};

use crate::{PROGRAM_CONTRACT, SNAPSHOT_CONTRACT, fact, query};

/// The snapshot with one more fact, unless it has that very fact. The same tuple from another source is another fact.
///
/// # Errors
///
/// `PARSE_FAILED` if this is no snapshot, and whatever a query would say of the new one.
pub fn remember(snapshot: &Value, relation: &str, tuple: &Value, source: Digest) -> Result<Value> {
    let refusal = |message| Error::new(ErrorCode::ParseFailed, message);
    let members =
        snapshot.as_map().filter(|members| members.get("contract") == Some(&SNAPSHOT_CONTRACT.into()));
    let members = members.ok_or_else(|| refusal("memory contract"))?;
    let facts = members.get("facts").and_then(Value::as_list).ok_or_else(|| refusal("memory facts"))?;
    let new = Some(fact(relation, tuple, source)).filter(|fact| !facts.contains(fact));
    let extended = members.with("facts", facts.iter().chain(&new).collect::<Value>()).into();
    let literal = value!({ "relation": relation, "terms": tuple });
    query(&extended, &value!({ "contract": PROGRAM_CONTRACT, "query": literal, "rules": [] }))?;
    Ok(extended)
}
