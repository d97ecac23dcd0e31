//! Failing on purpose, and making a value fit its declared type.

use crate::error::MAX_MESSAGE_UNITS;
use crate::expr::call::Call;
use crate::expr::constant::{Constant, ConstantKind};
use crate::expr::cost::{self, SCHEMA_BLOCK_BYTES};
use crate::expr::ops::Arity::Exactly;
use crate::expr::ops::{Form, Operator};
use crate::expr::shape::Shape;
use crate::expr::{ExprError, ExprErrorCode, Outcome};
use crate::{Map, Text, Value, names, value};

pub(super) const OPERATORS: &[Operator] = &[
    Operator::new("fail", Exactly(1), 2, fail),
    Operator::new("conform", Exactly(2), 2, conform).with_form(Form::Constant(ConstantKind::Schema)),
    Operator::new("omitNull", Exactly(2), 2, omit_null).with_form(Form::Constant(ConstantKind::Shape)),
];

fn fail(call: &mut Call) -> Outcome {
    let message: Text = call.argument(0)?;
    let details = value!({ "message": names::cut_to_units(&message, MAX_MESSAGE_UNITS) });
    Err(ExprError::new(ExprErrorCode::Assert, details))
}

fn conform(call: &mut Call) -> Outcome {
    let Some(Constant::Schema(schema)) = call.constant() else { unreachable!("the static check read it") };
    let value = call.argument(0)?;
    // Each part of the value may be tried against a list of names or of allowed values.
    call.charge(cost::weight(&value) * (1 + schema.document().size() / SCHEMA_BLOCK_BYTES))?;
    schema.check(&value).map_err(|mismatch| call.explained_error(ExprErrorCode::Arg, &mismatch))?;
    Ok(value)
}

fn omit_null(call: &mut Call) -> Outcome {
    let Some(Constant::Shape(shape)) = call.constant() else { unreachable!("the static check read it") };
    let value = call.argument(0)?;
    without_nulls(call, &value, shape)
}

fn without_nulls(call: &mut Call, value: &Value, shape: &Shape) -> Outcome {
    match (value, &shape.items) {
        (Value::List(items), Some(of_items)) => {
            call.charge(items.len() + cost::holding(value))?;
            items.iter().map(|item| without_nulls(call, item, of_items)).collect()
        }
        (Value::Map(map), _) => {
            call.charge(map.len() + cost::holding(value))?;
            let kept = map.iter().filter(|(key, member)| !(member.is_null() && shape.drop.contains(*key)));
            let cleaned = kept.map(|(key, member)| match shape.fields.get(key) {
                Some(of_field) => Ok((key.clone(), without_nulls(call, member, of_field)?)),
                None => Ok((key.clone(), member.clone())),
            });
            let cleaned = cleaned.collect::<Outcome<Map>>()?.into();
            match map.get("kind").and_then(|kind| shape.variants.get(kind.as_str()?)) {
                Some(of_variant) => without_nulls(call, &cleaned, of_variant),
                None => Ok(cleaned),
            }
        }
        _ => Ok(value.clone()),
    }
}
