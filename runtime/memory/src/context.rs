//! Context compaction: old items give way to their digests until the list fits. Nothing is summarised.

use std::ops::RangeInclusive;

use algal_contract::{Digest, Error, ErrorCode, Map, Result, Text, Value, value};

use crate::{Fault, shape};

/// Canonical bytes of a source.
pub const SOURCE_BYTES: usize = 1_048_576;
/// Items in a source.
pub const ITEMS: usize = 64;
/// What a policy's `maxBytes` may be.
pub const MAX_BYTES: RangeInclusive<usize> = 128..=262_144;
/// What a policy's `keepRecent` may be.
pub const KEEP_RECENT: RangeInclusive<usize> = 0..=ITEMS;

const SOURCE_CONTRACT: &str = "algal.context.v1";
const VIEW_CONTRACT: &str = "algal.context-view.v1";
const CANNOT_FIT: &str =
    "protected context cannot fit; request a larger budget or explicit new task boundary";

struct Item<'a> {
    value: &'a Value,
    id: &'a Text,
    role: &'a Text,
    is_protected: bool,
}

/// The policy `{maxBytes, keepRecent}`.
pub fn policy(max_bytes: usize, keep_recent: usize) -> Value {
    value!({ "keepRecent": keep_recent, "maxBytes": max_bytes })
}

/// The `algal.context-view.v1` of a source under a policy.
///
/// # Errors
///
/// `BUDGET_EXHAUSTED` if the source is too large or cannot be made to fit, and `PARSE_FAILED` for any other fault.
pub fn compact(source: &Value, policy: &Value) -> Result<Value> {
    let items = read_source(source)?;
    let (max_bytes, keep_recent) = read_policy(policy).map_err(|fault| fault.under("policy").located())?;
    let mut shown: Vec<Value> = items.iter().map(|item| item.value.clone()).collect();
    let before = Value::from(shown.clone()).size();
    let (mut size, mut elided) = (before, Vec::new());
    for (item, slot) in items.iter().zip(&mut shown).take(items.len().saturating_sub(keep_recent)) {
        if size <= max_bytes {
            break;
        }
        if item.is_protected {
            continue;
        }
        let digest = item.value.digest();
        let stub = value!({ "id": item.id, "ref": digest, "role": item.role });
        if stub.size() < slot.size() {
            size -= slot.size() - stub.size();
            *slot = stub;
            elided.push(value!({ "id": item.id, "ref": digest }));
        }
    }
    if size > max_bytes {
        return Err(Error::new(ErrorCode::BudgetExhausted, CANNOT_FIT));
    }
    Ok(value!({
        "afterBytes": size,
        "beforeBytes": before,
        "contract": VIEW_CONTRACT,
        "elided": elided,
        "items": shown,
        "policy": policy,
        "semanticSummary": false,
        "source": source.digest(),
    }))
}

/// The items of a source.
///
/// # Errors
///
/// What [`compact`] says of a faulty source.
pub fn items(source: &Value) -> Result<Vec<&Value>> {
    Ok(read_source(source)?.iter().map(|item| item.value).collect())
}

/// The item of a source that has this digest.
///
/// # Errors
///
/// `STORE_MISS` if there is none, and what [`compact`] says of a faulty source.
pub fn recall(source: &Value, reference: Digest) -> Result<Value> {
    let found = items(source)?.into_iter().find(|item| item.digest() == reference).cloned();
    found.ok_or_else(|| Error::new(ErrorCode::StoreMiss, format!("the context has no item {reference}")))
}

/// Whether compacting the source again, under the view's own policy, gives this very view.
///
/// # Errors
///
/// Those of [`compact`].
pub fn verify(source: &Value, view: &Value) -> Result<bool> {
    let policy =
        view.get("policy").ok_or_else(|| Error::new(ErrorCode::ParseFailed, "the view has no policy"))?;
    Ok(compact(source, policy)? == *view)
}

fn read_source(source: &Value) -> Result<Vec<Item<'_>>> {
    let read = || {
        if source.size() > SOURCE_BYTES {
            return Err(Fault::too_large("context bytes", source.size(), "bytes", SOURCE_BYTES));
        }
        let members = shape::object(source, &["contract", "items"])?;
        if shape::text(members, "contract")? != SOURCE_CONTRACT {
            return Err(Fault::malformed(format!("expected \"{SOURCE_CONTRACT}\"")).under("contract"));
        }
        let mut ids = Vec::new();
        shape::each("items", shape::bounded_list(members, "items", ITEMS)?, |value| {
            let item = read_item(value)?;
            if ids.contains(&item.id) {
                return Err(Fault::malformed(format!("another item has the id {}", item.id)));
            }
            ids.push(item.id);
            Ok(item)
        })
    };
    read().map_err(|fault| fault.under("source").located())
}

fn read_item(value: &Value) -> Result<Item<'_>, Fault> {
    let members = shape::object(value, &["content", "id", "pinned", "role"])?;
    let (id, role) = (shape::text(members, "id")?, shape::text(members, "role")?);
    shape::id(id).map_err(|fault| fault.under("id"))?;
    shape::member(members, "content")?;
    let is_pinned = members.get("pinned").map_or(Some(false), Value::as_bool);
    let is_pinned = is_pinned.ok_or_else(|| Fault::malformed("expected true or false").under("pinned"))?;
    match role.as_str() {
        "system" | "user" => Ok(Item { value, id, role, is_protected: true }),
        "assistant" | "tool" => Ok(Item { value, id, role, is_protected: is_pinned }),
        _ => Err(Fault::malformed("expected system, user, assistant or tool").under("role")),
    }
}

fn read_policy(policy: &Value) -> Result<(usize, usize), Fault> {
    let members = shape::object(policy, &["keepRecent", "maxBytes"])?;
    Ok((whole(members, "maxBytes", MAX_BYTES)?, whole(members, "keepRecent", KEEP_RECENT)?))
}

fn whole(members: &Map, key: &str, range: RangeInclusive<usize>) -> Result<usize, Fault> {
    let number = shape::member(members, key)?.as_u64().and_then(|number| usize::try_from(number).ok());
    number.filter(|number| range.contains(number)).ok_or_else(|| {
        Fault::malformed(format!("expected a whole number from {} to {}", range.start(), range.end()))
            .under(key)
    })
}
