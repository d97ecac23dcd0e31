//! Comparisons, Boolean logic and tests of kind.

use std::cmp::Ordering;

use super::Arity::{AtLeast, Exactly};
use super::{Operator, order};
use crate::expr::call::{Call, kind};
use crate::expr::{Outcome, cost};
use crate::{Value, names};

pub(super) const OPERATORS: &[Operator] = &[
    Operator::new("eq", Exactly(2), 2, |call| Ok(equal(call)?.into())),
    Operator::new("neq", Exactly(2), 2, |call| Ok((!equal(call)?).into())),
    Operator::new("lt", Exactly(2), 2, |call| Ok(compare(call)?.is_lt().into())),
    Operator::new("lte", Exactly(2), 2, |call| Ok(compare(call)?.is_le().into())),
    Operator::new("gt", Exactly(2), 2, |call| Ok(compare(call)?.is_gt().into())),
    Operator::new("gte", Exactly(2), 2, |call| Ok(compare(call)?.is_ge().into())),
    Operator::new("and", AtLeast(1), 1, |call| stop_at(call, false)),
    Operator::new("or", AtLeast(1), 1, |call| stop_at(call, true)),
    Operator::new("not", Exactly(1), 1, |call| Ok((!call.argument::<bool>(0)?).into())),
    Operator::new("isText", Exactly(1), 1, |call| is(call, "text")),
    Operator::new("isNum", Exactly(1), 1, |call| is(call, "number")),
    Operator::new("isBool", Exactly(1), 1, |call| is(call, "bool")),
    Operator::new("isList", Exactly(1), 1, |call| is(call, "list")),
    Operator::new("isMap", Exactly(1), 1, |call| is(call, "map")),
    Operator::new("isNull", Exactly(1), 1, |call| is(call, "null")),
];

fn equal(call: &mut Call) -> Outcome<bool> {
    let (a, b) = call.both()?;
    call.charge(nodes(&a) + nodes(&b))?;
    Ok(a == b)
}

fn nodes(value: &Value) -> usize {
    match value {
        Value::List(_) | Value::Map(_) => value.measures().nodes as usize,
        _ => 1,
    }
}

fn compare(call: &mut Call) -> Outcome<Ordering> {
    match &call.both()? {
        (Value::Number(a), Value::Number(b)) => Ok(order::of_numbers(*a, *b)),
        (Value::Text(a), Value::Text(b)) => {
            call.surcharge(|| cost::blocks(a.len().min(b.len())))?;
            Ok(names::utf16_order(a, b))
        }
        (a, b) => Err(call.type_error(0, "two numbers or two strings", &format!("{},{}", kind(a), kind(b)))),
    }
}

fn stop_at(call: &mut Call, decisive: bool) -> Outcome {
    for position in 0..call.argument_count() {
        if call.argument::<bool>(position)? == decisive {
            return Ok(decisive.into());
        }
    }
    Ok((!decisive).into())
}

fn is(call: &mut Call, wanted: &str) -> Outcome {
    Ok((kind(&call.argument(0)?) == wanted).into())
}
