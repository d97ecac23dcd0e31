//! Building, slicing, searching and looping over lists.

use super::Arity::{AtLeast, Exactly};
use super::order::SortKey;
use super::{Form, Operator};
use crate::expr::call::Call;
use crate::expr::limits::Tally;
use crate::expr::{ExprErrorCode, Outcome};
use crate::{List, Value};

pub(super) const OPERATORS: &[Operator] = &[
    Operator::new("list", AtLeast(0), 1, |call| Ok(Value::List(call.all()?.into()))).building(),
    Operator::new("len", Exactly(1), 2, |call| Ok(call.argument::<List>(0)?.len().into())),
    Operator::new("nth", Exactly(2), 2, nth),
    Operator::new("take", Exactly(2), 2, |call| slice(call, |items, count| &items[..count])).building(),
    Operator::new("drop", Exactly(2), 2, |call| slice(call, |items, count| &items[count..])).building(),
    Operator::new("reverse", Exactly(1), 2, reverse).building(),
    Operator::new("concat", AtLeast(1), 2, concat).building(),
    Operator::new("flat", Exactly(1), 2, flat).building(),
    Operator::new("contains", Exactly(2), 2, contains),
    Operator::new("unique", Exactly(1), 2, unique),
    Operator::new("sort", Exactly(1), 2, sort),
    Operator::new("map", Exactly(3), 2, map).with_form(Form::Binding(&[1])).building(),
    Operator::new("filter", Exactly(3), 2, filter).with_form(Form::Binding(&[1])).building(),
    Operator::new("fold", Exactly(5), 2, fold).with_form(Form::Binding(&[2, 3])),
];

fn nth(call: &mut Call) -> Outcome {
    let (list, index): (List, _) = (call.argument(0)?, call.index(1, "index")?);
    list.get(index.position()).cloned().ok_or_else(|| {
        let what = format!("index {} out of range {}", Value::from(index.0), list.len());
        call.explained_error(call.language().pick(ExprErrorCode::Path, ExprErrorCode::Arg), &what)
    })
}

fn slice(call: &mut Call, part: fn(&[Value], usize) -> &[Value]) -> Outcome {
    let (list, count): (List, _) = (call.argument(0)?, call.index(1, "count")?);
    let kept = part(&list, count.position().min(list.len()));
    call.surcharge(|| kept.len())?;
    Ok(kept.iter().collect())
}

fn reverse(call: &mut Call) -> Outcome {
    let list: List = call.argument(0)?;
    call.surcharge(|| list.len())?;
    Ok(list.iter().rev().collect())
}

fn concat(call: &mut Call) -> Outcome {
    let lists = call.all()?;
    join(call, &lists)
}

fn flat(call: &mut Call) -> Outcome {
    let outer: List = call.argument(0)?;
    call.surcharge(|| outer.len())?;
    let lists = call.cast_all(outer.iter().cloned())?;
    join(call, &lists)
}

fn join(call: &mut Call, lists: &[List]) -> Outcome {
    let length = lists.iter().map(|list| list.len()).sum();
    call.charge(length)?;
    call.limits().list_len.check(length)?;
    Ok(lists.iter().flatten().collect())
}

fn contains(call: &mut Call) -> Outcome {
    let (list, wanted): (List, Value) = call.pair()?;
    Ok(search(call, &list, &wanted)?.into())
}

fn unique(call: &mut Call) -> Outcome {
    let mut kept = Vec::new();
    for item in &call.argument::<List>(0)? {
        if !search(call, &kept, item)? {
            kept.push(item.clone());
        }
    }
    Ok(Value::List(kept.into()))
}

/// Pays for each comparison apart, so the fuel can run out in the middle.
fn search(call: &mut Call, items: &[Value], wanted: &Value) -> Outcome<bool> {
    for item in items {
        call.charge(1)?;
        if item == wanted {
            return Ok(true);
        }
    }
    Ok(false)
}

fn sort(call: &mut Call) -> Outcome {
    let list: List = call.argument(0)?;
    call.charge(list.len())?;
    let mut items: Vec<&Value> = list.iter().collect();
    items.sort_by_cached_key(|item| SortKey::of(item));
    Ok(items.into_iter().collect())
}

fn map(call: &mut Call) -> Outcome {
    let list: List = call.argument(0)?;
    let mut tally = Tally::new(call.language());
    let mut results = Vec::with_capacity(list.len());
    for item in &list {
        call.charge(1)?;
        let result = call.body([item.clone()])?;
        tally.item(&result)?;
        results.push(result);
    }
    Ok(Value::List(results.into()))
}

fn filter(call: &mut Call) -> Outcome {
    let mut kept = Vec::new();
    for (index, item) in call.argument::<List>(0)?.iter().enumerate() {
        call.charge(1)?;
        let verdict = call.body([item.clone()])?;
        if call.cast(index, verdict)? {
            kept.push(item.clone());
        }
    }
    Ok(Value::List(kept.into()))
}

fn fold(call: &mut Call) -> Outcome {
    let (list, initial): (List, Value) = call.pair()?;
    list.iter().try_fold(initial, |accumulated, item| {
        call.charge(1)?;
        call.body([accumulated, item.clone()])
    })
}
