//! Comparisons, Boolean logic and tests of kind.

use std::cmp::Ordering;

use super::Arity::{AtLeast, Exactly};
use super::{Operator, order};
use crate::expr::call::{Call, kind};
use crate::expr::{Outcome, cost};
use crate::{Value, names};

pub(super) const OPERATORS: &[Operator] = &[
    Operator::truth("eq", Exactly(2), 2, equal),
    Operator::truth("neq", Exactly(2), 2, |call| Ok(!equal(call)?)),
    Operator::truth("lt", Exactly(2), 2, |call| Ok(compare(call)?.is_lt())),
    Operator::truth("lte", Exactly(2), 2, |call| Ok(compare(call)?.is_le())),
    Operator::truth("gt", Exactly(2), 2, |call| Ok(compare(call)?.is_gt())),
    Operator::truth("gte", Exactly(2), 2, |call| Ok(compare(call)?.is_ge())),
    Operator::truth("and", AtLeast(1), 1, |call| stop_at(call, false)),
    Operator::truth("or", AtLeast(1), 1, |call| stop_at(call, true)),
    Operator::truth("not", Exactly(1), 1, |call| Ok(!call.argument::<bool>(0)?)),
    Operator::truth("isText", Exactly(1), 1, |call| is(call, "text")),
    Operator::truth("isNum", Exactly(1), 1, |call| is(call, "number")),
    Operator::truth("isBool", Exactly(1), 1, |call| is(call, "bool")),
    Operator::truth("isList", Exactly(1), 1, |call| is(call, "list")),
    Operator::truth("isMap", Exactly(1), 1, |call| is(call, "map")),
    Operator::truth("isNull", Exactly(1), 1, |call| is(call, "null")),
];

fn equal(call: &mut Call) -> Outcome<bool> {
    call.both(
        |call, a, b| call.charge(2).map(|()| a == b),
        |call, a, b| call.charge(nodes(&a) + nodes(&b)).map(|()| a == b),
    )
}

fn nodes(value: &Value) -> usize {
    match value {
        Value::List(_) | Value::Map(_) => value.measures().nodes as usize,
        _ => 1,
    }
}

fn compare(call: &mut Call) -> Outcome<Ordering> {
    call.both(|_, a, b| Ok(order::of_numbers(a, b)), compare_values)
}

fn compare_values(call: &mut Call, a: Value, b: Value) -> Outcome<Ordering> {
    match (&a, &b) {
        (Value::Number(a), Value::Number(b)) => Ok(order::of_numbers(*a, *b)),
        (Value::Text(a), Value::Text(b)) => {
            call.surcharge(|| cost::blocks(a.len().min(b.len())))?;
            Ok(names::utf16_order(a, b))
        }
        (a, b) => Err(call.type_error(0, "two numbers or two strings", &format!("{},{}", kind(a), kind(b)))),
    }
}

fn stop_at(call: &mut Call, decisive: bool) -> Outcome<bool> {
    for position in 0..call.argument_count() {
        if call.argument::<bool>(position)? == decisive {
            return Ok(decisive);
        }
    }
    Ok(!decisive)
}

fn is(call: &mut Call, wanted: &str) -> Outcome<bool> {
    Ok(kind(&call.argument(0)?) == wanted)
}
