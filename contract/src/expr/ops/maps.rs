//! Reading and merging maps.

use std::collections::BTreeMap;

use super::Arity::{AtLeast, Exactly};
use super::Operator;
use crate::expr::Outcome;
use crate::expr::call::Call;
use crate::expr::limits::OBJECT_KEYS;
use crate::{Map, Text, Value};

pub(super) const OPERATORS: &[Operator] = &[
    Operator::new("has", Exactly(2), 2, has),
    Operator::new("keys", Exactly(1), 2, |call| Ok(call.argument::<Map>(0)?.keys().collect())),
    Operator::new("values", Exactly(1), 2, |call| Ok(call.argument::<Map>(0)?.values().collect())),
    Operator::new("merge", AtLeast(1), 2, merge),
];

fn has(call: &mut Call) -> Outcome {
    let (map, key): (Map, Text) = call.pair()?;
    Ok(map.contains_key(&key).into())
}

fn merge(call: &mut Call) -> Outcome {
    let mut merged = BTreeMap::new();
    for (position, argument) in call.all()?.into_iter().enumerate() {
        let map: Map = call.cast(position, argument)?;
        call.charge(map.len())?;
        merged.extend(map.iter().map(|(key, value)| (key.clone(), value.clone())));
        OBJECT_KEYS.check(merged.len())?;
    }
    Ok(Value::Map(merged.into_iter().collect()))
}
