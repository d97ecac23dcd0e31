//! Reading and merging maps.

use std::collections::BTreeMap;

use super::Arity::{AtLeast, Exactly};
use super::Operator;
use crate::expr::call::Call;
use crate::expr::{Outcome, cost};
use crate::{Map, Text, Value};

pub(super) const OPERATORS: &[Operator] = &[
    Operator::new("has", Exactly(2), 2, has),
    Operator::new("keys", Exactly(1), 2, |call| listed(call, |map| map.keys().collect())).building(),
    Operator::new("values", Exactly(1), 2, |call| listed(call, |map| map.values().collect())).building(),
    Operator::new("merge", AtLeast(1), 2, merge).building(),
];

fn has(call: &mut Call) -> Outcome {
    let (map, key): (Map, Text) = call.pair()?;
    call.surcharge(|| cost::blocks(key.len()))?;
    Ok(map.contains_key(&key).into())
}

fn listed(call: &mut Call, list: fn(&Map) -> Value) -> Outcome {
    let map: Map = call.argument(0)?;
    call.surcharge(|| map.len())?;
    Ok(list(&map))
}

fn merge(call: &mut Call) -> Outcome {
    let mut merged = BTreeMap::new();
    for (position, argument) in call.all()?.into_iter().enumerate() {
        let map: Map = call.cast(position, argument)?;
        call.charge(map.len())?;
        call.surcharge(|| cost::blocks(map.keys().map(Text::len).sum()))?;
        merged.extend(map.iter().map(|(key, value)| (key.clone(), value.clone())));
        call.limits().object_keys.check(merged.len())?;
    }
    Ok(Value::Map(merged.into_iter().collect()))
}
