//! Branches, names and quotation.

use super::Arity::{AtLeast, Exactly};
use super::{Apply, Form, Operator};
use crate::Value;
use crate::expr::call::{Call, Index, Operand, kind};
use crate::expr::{Outcome, cost};

pub(super) const OPERATORS: &[Operator] = &[
    Operator::new("get", AtLeast(1), 2, get).with_form(Form::Lookup),
    Operator::of("if", Exactly(3), 1, Apply::Choice(branch)),
    Operator::of("let", Exactly(3), 1, Apply::Choice(bind)).with_form(Form::Binding(&[0])),
    // Its argument is a literal, which pays the one unit that a quotation costs.
    Operator::new("quote", Exactly(1), 0, |call| call.argument(0)).with_form(Form::Quotation),
];

fn branch(call: &mut Call) -> Outcome {
    let taken = if call.argument(0)? { 1 } else { 2 };
    call.value(taken)
}

fn bind(call: &mut Call) -> Outcome {
    let value = call.argument(1)?;
    call.body([value])
}

fn get(call: &mut Call) -> Outcome {
    let start = match call.argument(0)? {
        Value::Text(name) => {
            call.surcharge(|| cost::blocks(name.len())).and_then(|()| call.look_up(&name))?
        }
        other => return Err(call.type_error(0, "name string", kind(&other))),
    };
    let mut current = &start;
    for position in 1..call.argument_count() {
        let next = match Index::from_value(call.argument(position)?) {
            Ok(index) => current.as_list().and_then(|list| list.get(index.position())),
            Err(Value::Text(key)) => {
                call.surcharge(|| cost::blocks(key.len())).map(|()| current.get(&key))?
            }
            Err(number @ Value::Number(_)) => {
                return Err(call.not_an_index(position, "index", "nonneg integer index", &number));
            }
            Err(other) => {
                return Err(call.type_error(position, "string key or nonneg integer index", kind(&other)));
            }
        };
        // After a miss the remaining steps are neither evaluated nor paid for.
        let Some(next) = next else { return Ok(Value::Null) };
        current = next;
    }
    Ok(current.clone())
}
