//! Arithmetic on doubles.

use super::Arity::{AtLeast, Exactly};
use super::Operator;
use crate::expr::call::Call;
use crate::expr::{ExprErrorCode, Outcome};

pub(super) const OPERATORS: &[Operator] = &[
    Operator::new("add", AtLeast(1), 2, |call| combine(call, 0.0, |a, b| a + b)),
    Operator::new("mul", AtLeast(1), 2, |call| combine(call, 1.0, |a, b| a * b)),
    Operator::new("min", AtLeast(1), 2, |call| combine(call, f64::INFINITY, f64::min)),
    Operator::new("max", AtLeast(1), 2, |call| combine(call, f64::NEG_INFINITY, f64::max)),
    Operator::new("sub", Exactly(2), 2, subtract),
    Operator::new("div", Exactly(2), 2, |call| divide(call, |a, b| a / b)),
    Operator::new("mod", Exactly(2), 2, |call| divide(call, |a, b| a % b)),
    Operator::new("neg", Exactly(1), 2, |call| unary(call, |number| -number)),
    Operator::new("abs", Exactly(1), 2, |call| unary(call, f64::abs)),
    Operator::new("floor", Exactly(1), 2, |call| unary(call, f64::floor)),
    Operator::new("ceil", Exactly(1), 2, |call| unary(call, f64::ceil)),
    Operator::new("round", Exactly(1), 2, |call| unary(call, round_half_up)),
    Operator::new("clamp", Exactly(3), 2, clamp),
];

fn combine(call: &mut Call, identity: f64, operation: impl Fn(f64, f64) -> f64) -> Outcome {
    let result = if call.argument_count() == 2 {
        let (a, b) = call.both()?;
        operation(operation(identity, call.cast(0, a)?), call.cast(1, b)?)
    } else {
        call.all()?.into_iter().fold(identity, operation)
    };
    finite(call, result)
}

fn subtract(call: &mut Call) -> Outcome {
    let (a, b): (f64, f64) = call.pair()?;
    finite(call, a - b)
}

fn divide(call: &mut Call, operation: fn(f64, f64) -> f64) -> Outcome {
    let (dividend, divisor) = call.pair()?;
    if divisor == 0.0 {
        return Err(call.error(ExprErrorCode::DivZero));
    }
    finite(call, operation(dividend, divisor))
}

fn unary(call: &mut Call, operation: fn(f64) -> f64) -> Outcome {
    Ok(operation(call.argument(0)?).into())
}

/// Adding a half and flooring would round twice, which is wrong just below 0.5 and above 2^52.
fn round_half_up(number: f64) -> f64 {
    let floor = number.floor();
    if number - floor >= 0.5 { floor + 1.0 } else { floor }
}

fn clamp(call: &mut Call) -> Outcome {
    let (number, low, high): (f64, f64, f64) = (call.argument(0)?, call.argument(1)?, call.argument(2)?);
    if low > high {
        return Err(call.explained_error(ExprErrorCode::Arg, "clamp lo must be <= hi"));
    }
    Ok(number.max(low).min(high).into())
}

fn finite(call: &Call, number: f64) -> Outcome {
    if number.is_finite() { Ok(number.into()) } else { Err(call.error(ExprErrorCode::Num)) }
}
