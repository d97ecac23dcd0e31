//! The shared operators that compare values, here paying for what a comparison can read.

use crate::expr::call::Call;
use crate::expr::ops::Arity::Exactly;
use crate::expr::ops::Operator;
use crate::expr::ops::order::sorted_positions;
use crate::expr::{Outcome, cost};
use crate::{List, Text, Value};

pub(in crate::expr::ops) const OPERATORS: &[Operator] = &[
    Operator::new("eq", Exactly(2), 2, |call| Ok(equal(call)?.into())),
    Operator::new("neq", Exactly(2), 2, |call| Ok((!equal(call)?).into())),
    Operator::new("contains", Exactly(2), 2, contains),
    Operator::new("unique", Exactly(1), 2, unique).building(),
    Operator::new("sort", Exactly(1), 2, sort).building(),
    Operator::new("starts", Exactly(2), 2, |call| affix(call, |text, part| text.starts_with(part))),
    Operator::new("ends", Exactly(2), 2, |call| affix(call, |text, part| text.ends_with(part))),
];

fn equal(call: &mut Call) -> Outcome<bool> {
    let (a, b): (Value, Value) = call.pair()?;
    call.charge(cost::comparing(&a, &b))?;
    Ok(a == b)
}

fn contains(call: &mut Call) -> Outcome {
    let (list, wanted): (List, Value) = call.pair()?;
    for item in &list {
        call.charge(cost::comparing(item, &wanted))?;
        if *item == wanted {
            return Ok(true.into());
        }
    }
    Ok(false.into())
}

fn unique(call: &mut Call) -> Outcome {
    let list: List = call.argument(0)?;
    call.charge(cost::sorting(&list))?;
    // The sort is stable, so each run of equal items starts with the earliest.
    let mut firsts = sorted_positions(&list);
    firsts.dedup_by_key(|position| &list[*position]);
    firsts.sort_unstable();
    Ok(firsts.into_iter().map(|position| &list[position]).collect())
}

fn sort(call: &mut Call) -> Outcome {
    let list: List = call.argument(0)?;
    in_order_of(call, &list, &list)
}

pub(super) fn in_order_of(call: &mut Call, keys: &[Value], items: &[Value]) -> Outcome {
    call.charge(cost::sorting(keys))?;
    Ok(sorted_positions(keys).into_iter().map(|position| &items[position]).collect())
}

fn affix(call: &mut Call, has: fn(&str, &str) -> bool) -> Outcome {
    let (text, part): (Text, Text) = call.pair()?;
    call.charge_text(part.len())?;
    Ok(has(&text, &part).into())
}
