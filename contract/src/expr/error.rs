//! The errors of the expression language.

use std::fmt;

use crate::{Value, value};

/// Why a program was refused or failed.
///
/// It displays as the code and then the details, as in `EXPR_OP {"op":"bake"}`, which is how a manifest's
/// parse error quotes it. A failure at run time quotes [`ExprError::to_value`] instead.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ExprError(Box<Fault>);

/// Boxed, so that the result of each step of an evaluation is no larger than its value.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Fault {
    code: ExprErrorCode,
    details: Value,
}

/// The kinds of [`ExprError`]. The format fixes this set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ExprErrorCode {
    /// A call has no operator name, or a binder is not an identifier.
    Parse,
    /// There is no such operator.
    Op,
    /// An operator has the wrong number of arguments.
    Arity,
    /// An argument is of the wrong kind.
    Type,
    /// A name is unbound, or an index is past the end.
    Path,
    /// An argument is of the right kind but cannot be used.
    Arg,
    /// A result is not a finite number.
    Num,
    /// A divisor is zero.
    DivZero,
    /// The fuel ran out.
    Fuel,
    /// A program or a value is past a size limit.
    Bounds,
    /// The program called `fail`.
    Assert,
}

impl ExprErrorCode {
    /// The code as messages spell it.
    pub fn as_str(self) -> &'static str {
        match self {
            ExprErrorCode::Parse => "EXPR_PARSE",
            ExprErrorCode::Op => "EXPR_OP",
            ExprErrorCode::Arity => "EXPR_ARITY",
            ExprErrorCode::Type => "EXPR_TYPE",
            ExprErrorCode::Path => "EXPR_PATH",
            ExprErrorCode::Arg => "EXPR_ARG",
            ExprErrorCode::Num => "EXPR_NUM",
            ExprErrorCode::DivZero => "EXPR_DIV_ZERO",
            ExprErrorCode::Fuel => "EXPR_FUEL",
            ExprErrorCode::Bounds => "EXPR_BOUNDS",
            ExprErrorCode::Assert => "EXPR_ASSERT",
        }
    }
}

impl ExprError {
    /// What kind of error it is.
    pub fn code(&self) -> ExprErrorCode {
        self.0.code
    }

    /// An object of the members other than `code`, such as `op`, `what` and `max`.
    pub fn details(&self) -> &Value {
        &self.0.details
    }

    /// The whole error object, such as `{"code":"EXPR_DIV_ZERO","op":"div"}`.
    pub fn to_value(&self) -> Value {
        self.0.details.as_map().cloned().unwrap_or_default().with("code", self.0.code.as_str()).into()
    }

    /// The text that the program gave to `fail`, if that is how it ended.
    pub fn assertion(&self) -> Option<&str> {
        self.0.details.get("message")?.as_str()
    }

    /// Whether a value was too large, as opposed to too deep, or to the program's being too large.
    pub fn is_lack_of_room(&self) -> bool {
        let what = self.0.details.get("what").and_then(Value::as_str).unwrap_or_default();
        // Only the size of a value makes one charge that high.
        let cost = self.0.details.get("cost").and_then(Value::as_u64).unwrap_or_default();
        let sizes = ["string-bytes", "output-bytes", "env-bytes", "value-bytes", "list-len", "object-keys"];
        (self.0.code == ExprErrorCode::Bounds && sizes.contains(&what))
            || (self.0.code == ExprErrorCode::Fuel && cost > super::MAX_LIST_ITEMS as u64)
    }

    #[cold]
    pub(super) fn new(code: ExprErrorCode, details: Value) -> ExprError {
        ExprError(Box::new(Fault { code, details }))
    }

    pub(super) fn explained(code: ExprErrorCode, operator: &str, what: impl Into<Value>) -> ExprError {
        ExprError::new(code, value!({ "op": operator, "what": what.into() }))
    }

    pub(super) fn unbound(name: &str) -> ExprError {
        ExprError::explained(ExprErrorCode::Path, "get", format!("unbound name \"{name}\""))
    }
}

impl fmt::Display for ExprErrorCode {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.as_str())
    }
}

impl fmt::Display for ExprError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", self.0.code, self.0.details)
    }
}

impl std::error::Error for ExprError {}
