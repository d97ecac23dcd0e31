//! The error that receipts record: a code from a closed set, and a message.

use std::fmt;

use crate::{Value, value};

/// The UTF-16 units of the longest error message in an effect.
pub const MAX_MESSAGE_UNITS: usize = 2_048;

/// A result whose error is an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure. Both parts can enter a receipt, so a message's wording is often part of the format.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// What kind of failure it is.
    pub code: ErrorCode,
    /// What happened.
    pub message: String,
}

impl Error {
    /// An error with this code and message.
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Error {
        Error { code, message: message.into() }
    }

    /// The failure record `{"code", "message"}`.
    pub fn to_value(&self) -> Value {
        value!({ "code": self.code.as_str(), "message": &self.message })
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: {}", self.code, self.message)
    }
}

impl std::error::Error for Error {}

impl fmt::Display for ErrorCode {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.as_str())
    }
}

macro_rules! error_codes {
    ($($(#[$doc:meta])* $variant:ident = $wire:literal,)*) => {
        /// The kinds of failure. The format fixes this set.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum ErrorCode {
            $($(#[$doc])* $variant,)*
        }

        impl ErrorCode {
            /// The code as receipts spell it.
            pub fn as_str(self) -> &'static str {
                match self {
                    $(ErrorCode::$variant => $wire,)*
                }
            }

            /// The code with this spelling.
            pub fn parse(text: &str) -> Option<ErrorCode> {
                match text {
                    $($wire => Some(ErrorCode::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

error_codes! {
    /// A document has the wrong shape, an unknown key, or a field out of range.
    ParseFailed = "PARSE_FAILED",
    /// Cells, ports, edges or views do not fit together.
    ManifestInvalid = "MANIFEST_INVALID",
    /// The edges form a cycle.
    GraphCycle = "GRAPH_CYCLE",
    /// Two ports are incompatible, or a value does not fit its port.
    TypeMismatch = "TYPE_MISMATCH",
    /// A guard does not suit its producer, or its program failed.
    GuardInvalid = "GUARD_INVALID",
    /// A scoring program is faulty. Only ever read, never raised here.
    ScorerInvalid = "SCORER_INVALID",
    /// An evaluation axis is faulty. Only ever read, never raised here.
    AxisInvalid = "AXIS_INVALID",
    /// An interface is missing or names something that is not there.
    InterfaceMismatch = "INTERFACE_MISMATCH",
    /// Manifests nest too deeply.
    DepthExceeded = "DEPTH_EXCEEDED",
    /// A needed input, stored value or slot is absent.
    InputMissing = "INPUT_MISSING",
    /// There is no such function.
    FnUnknown = "FN_UNKNOWN",
    /// A function refused its inputs.
    FnFailed = "FN_FAILED",
    /// An expression failed at run time.
    ExprFailed = "EXPR_FAILED",
    /// There is no such tool.
    ToolUnknown = "TOOL_UNKNOWN",
    /// A tool failed.
    ToolFailed = "TOOL_FAILED",
    /// An executor failed.
    EffectFailed = "EFFECT_FAILED",
    /// An answer does not meet the output contract.
    EffectUnparseable = "EFFECT_UNPARSEABLE",
    /// Nothing can serve a request.
    EffectUnbound = "EFFECT_UNBOUND",
    /// The answer is not ready, so the run pauses.
    EffectSuspended = "EFFECT_SUSPENDED",
    /// A handle or a reserved name is refused.
    CapabilityDenied = "CAPABILITY_DENIED",
    /// A mailbox is at capacity.
    MailboxFull = "MAILBOX_FULL",
    /// A budget or size limit was passed.
    BudgetExhausted = "BUDGET_EXHAUSTED",
    /// Cells remain but none can run.
    Stuck = "STUCK",
    /// A digest is not in the store.
    StoreMiss = "STORE_MISS",
    /// Content does not hash to its claimed digest.
    DigestMismatch = "DIGEST_MISMATCH",
    /// A replay differs from its receipt.
    ReceiptMismatch = "RECEIPT_MISMATCH",
    /// The host could not read or write.
    IoFailed = "IO_FAILED",
    /// A fault that has no other code.
    Internal = "INTERNAL",
}
