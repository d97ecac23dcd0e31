//! Between values and their JSON: reading one from a text, measuring one and hashing one.

use super::trimmed;
use crate::expr::call::Call;
use crate::expr::cost::{BLOCK_BYTES, DECODED_BLOCK_BYTES};
use crate::expr::ops::Arity::Exactly;
use crate::expr::ops::Operator;
use crate::expr::{ExprErrorCode, Outcome};
use crate::{Text, Value, json};

pub(super) const OPERATORS: &[Operator] = &[
    Operator::new("toNumber", Exactly(1), 2, to_number),
    Operator::new("parseJson", Exactly(1), 2, parse_json),
    Operator::new("size", Exactly(1), 2, size),
    Operator::new("digest", Exactly(1), 2, digest),
];

fn to_number(call: &mut Call) -> Outcome {
    let text: Text = call.argument(0)?;
    call.charge(text.len() / DECODED_BLOCK_BYTES)?;
    let written = trimmed(&text);
    let is_rounded = json::is_rounded_in_full(written.trim_start_matches(['+', '-']).trim_start_matches('0'));
    // Besides decimals Rust reads only infinities and NaN, which become null as values.
    Ok(written.parse::<f64>().ok().filter(|_| !is_rounded).map_or(Value::Null, Value::from))
}

fn parse_json(call: &mut Call) -> Outcome {
    let text: Text = call.argument(0)?;
    call.charge(text.len() / DECODED_BLOCK_BYTES)?;
    let value = json::parse(text.as_str())
        .map_err(|error| call.explained_error(ExprErrorCode::Arg, &error.message))?;
    call.charge(value.measures().nodes as usize)?;
    Ok(value)
}

fn size(call: &mut Call) -> Outcome {
    let bytes = call.argument::<Value>(0)?.size();
    call.charge(bytes / BLOCK_BYTES)?;
    Ok(bytes.into())
}

fn digest(call: &mut Call) -> Outcome {
    let value: Value = call.argument(0)?;
    call.charge(value.size() / BLOCK_BYTES)?;
    call.charge(value.measures().nodes as usize)?;
    Ok(value.digest().into())
}
