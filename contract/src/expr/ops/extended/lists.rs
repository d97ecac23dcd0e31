//! Counting, pairing and sorting by a key.

use super::comparing::in_order_of;
use crate::expr::call::Call;
use crate::expr::ops::Arity::Exactly;
use crate::expr::ops::{Form, Operator};
use crate::expr::{Outcome, cost};
use crate::{List, Value, value};

pub(super) const OPERATORS: &[Operator] = &[
    Operator::new("range", Exactly(1), 2, range),
    Operator::new("zip", Exactly(2), 2, zip),
    Operator::new("sortBy", Exactly(3), 2, sort_by).with_form(Form::Binding(&[1])).building(),
];

fn range(call: &mut Call) -> Outcome {
    let count = call.argument(0)?;
    let count = usize::try_from(call.whole(count, "count")?.max(0)).unwrap_or(usize::MAX);
    call.limits().list_len.check(count)?;
    call.charge(count)?;
    Ok((0..count).collect())
}

fn zip(call: &mut Call) -> Outcome {
    let (firsts, seconds): (List, List) = call.pair()?;
    let pair = |(first, second): (&Value, &Value)| {
        let pair = value!([first, second]);
        call.charge(2 + cost::holding(&pair)).map(|()| pair)
    };
    firsts.iter().zip(&seconds).map(pair).collect()
}

fn sort_by(call: &mut Call) -> Outcome {
    let list: List = call.argument(0)?;
    let key = |item: &Value| call.charge(1).and_then(|()| call.body([item.clone()]));
    let keys: Vec<Value> = list.iter().map(key).collect::<Outcome<_>>()?;
    in_order_of(call, &keys, &list)
}
