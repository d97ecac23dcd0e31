//! The targets that take snapshots, queries, proofs and contexts.

use algal::memory::{self, Query};
use algal_contract::Value;
use algal_memory::context;

use crate::documents::parse;

fn tuples(result: &Value) -> Vec<&Value> {
    result
        .get("rows")
        .and_then(Value::as_list)
        .into_iter()
        .flatten()
        .filter_map(|row| row.get("tuple"))
        .collect()
}

/// The engine, the checker of proofs and the explainer agree, and the checker passes no false row in `expect`.
pub(crate) fn query(data: &[u8]) {
    let Some(vector) = parse(data) else { return };
    let member = |key| vector.get(key).unwrap_or(&Value::Null);
    let snapshot = member("snapshot");
    let Ok(query) = Query::from_value(member("program").clone()) else { return };
    let explanation = memory::explain(snapshot, &query, None);
    let Ok(result) = memory::query(snapshot, &query) else { return };
    let rows = tuples(&result);
    assert!(memory::verify(snapshot, &query, &result).unwrap());
    assert_eq!(memory::check(snapshot, &query, &result).unwrap().unwrap().rows, rows.len());
    assert_eq!(explanation.unwrap().rows.len(), rows.len());

    let Some(claimed) = member("expect").as_map() else { return };
    let claimed = claimed.with("snapshot", snapshot.digest()).with("program", query.digest()).into();
    if let Ok(Ok(_)) = memory::check(snapshot, &query, &claimed) {
        assert!(tuples(&claimed).iter().all(|tuple| rows.contains(tuple)));
    }
}

/// A view fits its size, and all that it leaves out can be had again.
pub(crate) fn context(data: &[u8]) {
    let Some(vector) = parse(data) else { return };
    let Some((source, policy)) = vector.get("source").zip(vector.get("policy")) else { return };
    let Ok(view) = context::compact(source, policy) else { return };
    assert!(context::verify(source, &view).unwrap());
    assert!(view.get("items").unwrap().size() as u64 <= policy.get("maxBytes").unwrap().as_u64().unwrap());
    for elided in view.get("elided").and_then(Value::as_list).into_iter().flatten() {
        let digest = elided.get("ref").and_then(Value::as_str).and_then(algal::Digest::parse).unwrap();
        assert_eq!(context::recall(source, digest).unwrap().digest(), digest);
    }
}
