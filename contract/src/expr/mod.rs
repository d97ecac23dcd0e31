//! Pure expressions written as JSON, evaluated under an exact fuel limit.
//!
//! The constants here, [`check`] and [`evaluate`] are those of `algal.expr.v1`. [`Language`] offers
//! `algal.expr.ext.v1` beside it.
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
mod constant;
pub mod cost;
mod error;
mod language;
mod limits;
mod machine;
mod ops;
mod pattern;
mod resolved;
mod shape;
mod tree;

pub use error::{ExprError, ExprErrorCode};
pub use language::Language;
pub use pattern::PatternCost;
pub use resolved::Resolved;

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
/// The longest text and the largest list or map that the extended language can hold on the way to a result.
pub const MAX_EXTENDED_BYTES: usize = 1_048_576;

type Outcome<T = Value> = Result<T, ExprError>;

/// What came of evaluating a program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Evaluation {
    /// The value, or the first failure.
    pub result: Result<Value, ExprError>,
    /// The fuel used, whether or not the evaluation succeeded.
    pub fuel: u64,
}

/// [`Language::check`] for `algal.expr.v1`.
///
/// # Errors
///
/// The first rule broken.
pub fn check(program: &Value, names: &[&str]) -> Result<(), ExprError> {
    Language::Shared.check(program, names)
}

/// [`Language::evaluate`] for `algal.expr.v1`.
pub fn evaluate(program: &Value, env: &Map, fuel: u64) -> Evaluation {
    Language::Shared.evaluate(program, env, fuel)
}

/// Checks a pattern for `matches` or `findAll`.
///
/// # Errors
///
/// Why it cannot be used, in one line.
pub fn check_pattern(pattern: &str) -> Result<(), String> {
    pattern::Parsed::new(pattern)?.compile().map(drop)
}
