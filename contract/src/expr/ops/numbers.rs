//! Arithmetic on doubles.

use super::Arity::{AtLeast, Exactly};
use super::Operator;
use crate::expr::call::Call;
use crate::expr::{ExprErrorCode, Outcome};

pub(super) const OPERATORS: &[Operator] = &[
    Operator::number("add", AtLeast(1), 2, |call| combine(call, 0.0, |a, b| a + b)),
    Operator::number("mul", AtLeast(1), 2, |call| combine(call, 1.0, |a, b| a * b)),
    Operator::number("min", AtLeast(1), 2, |call| combine(call, f64::INFINITY, f64::min)),
    Operator::number("max", AtLeast(1), 2, |call| combine(call, f64::NEG_INFINITY, f64::max)),
    Operator::number("sub", Exactly(2), 2, subtract),
    Operator::number("div", Exactly(2), 2, |call| divide(call, |a, b| a / b)),
    Operator::number("mod", Exactly(2), 2, |call| divide(call, |a, b| a % b)),
    Operator::number("neg", Exactly(1), 2, |call| unary(call, |number| -number)),
    Operator::number("abs", Exactly(1), 2, |call| unary(call, f64::abs)),
    Operator::number("floor", Exactly(1), 2, |call| unary(call, f64::floor)),
    Operator::number("ceil", Exactly(1), 2, |call| unary(call, f64::ceil)),
    Operator::number("round", Exactly(1), 2, |call| unary(call, round_half_up)),
    Operator::number("clamp", Exactly(3), 2, clamp),
];

fn combine(call: &mut Call, identity: f64, operation: impl Fn(f64, f64) -> f64) -> Outcome<f64> {
    let result = if call.argument_count() == 2 {
        let (a, b) =
            call.both(|_, a, b| Ok((a, b)), |call, a, b| Ok((call.cast(0, a)?, call.cast(1, b)?)))?;
        operation(operation(identity, a), b)
    } else {
        call.all()?.into_iter().fold(identity, operation)
    };
    finite(call, result)
}

fn subtract(call: &mut Call) -> Outcome<f64> {
    let (a, b): (f64, f64) = call.pair()?;
    finite(call, a - b)
}

fn divide(call: &mut Call, operation: impl Fn(f64, f64) -> f64) -> Outcome<f64> {
    let (dividend, divisor) = call.pair()?;
    if divisor == 0.0 {
        return Err(call.error(ExprErrorCode::DivZero));
    }
    finite(call, operation(dividend, divisor))
}

fn unary(call: &mut Call, operation: fn(f64) -> f64) -> Outcome<f64> {
    Ok(operation(call.argument(0)?))
}

/// Adding a half and flooring would round twice, which is wrong just below 0.5 and above 2^52.
fn round_half_up(number: f64) -> f64 {
    let floor = number.floor();
    if number - floor >= 0.5 { floor + 1.0 } else { floor }
}

fn clamp(call: &mut Call) -> Outcome<f64> {
    let (number, low, high): (f64, f64, f64) = (call.argument(0)?, call.argument(1)?, call.argument(2)?);
    if low > high {
        return Err(call.explained_error(ExprErrorCode::Arg, "clamp lo must be <= hi"));
    }
    Ok(number.max(low).min(high))
}

fn finite(call: &Call, number: f64) -> Outcome<f64> {
    if number.is_finite() { Ok(number) } else { Err(call.error(ExprErrorCode::Num)) }
}
