//! `algal.expr.v1`: pure expressions written as JSON, evaluated under an exact fuel limit.
//!
//! The result, the error and the fuel used all reach receipts, so the order of charges and of checks
//! is part of the format.
//!
//! ```
//! use algal_contract::{Map, expr, value};
//!
//! let env = Map::new().with("price", 20);
//! let evaluation = expr::evaluate(&value!(["mul", ["get", "price"], 3]), &env, expr::RUNTIME_FUEL);
//! assert_eq!(evaluation.result, Ok(value!(60)));
//! assert_eq!(evaluation.fuel, 7);
//! ```

mod call;
mod error;
mod limits;
mod machine;
mod ops;
mod tree;

pub use error::{ExprError, ExprErrorCode};
use machine::Machine;

use crate::{Map, Value};

/// The name of the language, as a manifest spells it beside each program.
pub const CONTRACT: &str = "algal.expr.v1";
/// The most canonical bytes in a program, quoted data included.
pub const MAX_PROGRAM_BYTES: usize = 16_384;
/// The most JSON nodes in a program, operator and binder names included.
pub const MAX_PROGRAM_NODES: usize = 512;
/// How deeply expressions may nest. The root has depth 1.
pub const MAX_PROGRAM_DEPTH: usize = 16;
/// The longest text, in bytes.
pub const MAX_TEXT_BYTES: usize = 65_536;
/// The most items in a list.
pub const MAX_LIST_ITEMS: usize = 1_024;
/// The most keys in an object.
pub const MAX_MAP_KEYS: usize = 256;
/// The largest result, in bytes of canonical JSON.
pub const MAX_OUTPUT_BYTES: usize = 65_536;
/// The fuel that a run gives each evaluation.
pub const RUNTIME_FUEL: u64 = 100_000;
/// The highest fuel limit that [`evaluate`] accepts.
pub const MAX_FUEL: u64 = 1_000_000;

type Outcome<T = Value> = Result<T, ExprError>;

/// What came of evaluating a program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Evaluation {
    /// The value, or the first failure.
    pub result: Result<Value, ExprError>,
    /// The fuel used, whether or not the evaluation succeeded.
    pub fuel: u64,
}

/// The fuel that an operator costs before its arguments and its data do. `None` if there is no such operator.
pub fn base_fuel(operator: &str, arguments: usize) -> Option<u64> {
    ops::find(operator).map(|operator| operator.base_cost(arguments) as u64)
}

/// Checks a program's size, operators, argument counts and names, in every branch. It checks no types.
///
/// # Errors
///
/// The first rule broken.
pub fn check(program: &Value, names: &[&str]) -> Result<(), ExprError> {
    tree::read(program, &|name| names.contains(&name)).map(drop)
}

/// Checks `program` against the names in `env`, then evaluates it with at most `fuel`.
pub fn evaluate(program: &Value, env: &Map, fuel: u64) -> Evaluation {
    let mut machine = Machine::new(env, fuel);
    let result =
        prepare(program, env, fuel).and_then(|root| machine.evaluate(&root)).and_then(limits::output);
    Evaluation { result, fuel: fuel - machine.fuel_left() }
}

fn prepare<'a>(program: &'a Value, env: &Map, fuel: u64) -> Outcome<tree::Expr<'a>> {
    limits::environment(env)?;
    let root = tree::read(program, &|name| env.contains_key(name))?;
    limits::FUEL.check(usize::try_from(fuel).unwrap_or(usize::MAX))?;
    Ok(root)
}
