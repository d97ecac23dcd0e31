//! What the message of an [`Error`] says, as a typed value.
//!
//! A receipt keeps only a code and a message, so the message is all there is to read. Each wording stands here once,
//! and serves both to write the message and to read it.
//!
//! ```
//! use algal_contract::{Error, Reason};
//!
//! let error = Error::from(Reason::AnswerTooLarge { size: 70, max: 64 });
//! assert_eq!(error.to_string(), "BUDGET_EXHAUSTED: effect output 70B exceeds maxOutputBytes 64B");
//! assert_eq!(Reason::of(&error), Some(Reason::AnswerTooLarge { size: 70, max: 64 }));
//! ```

pub mod unworked;
mod wording;

use std::fmt;
use std::ops::Range;

use wording::{Blanks, reasons};

use crate::expr::ExprErrorCode;
use crate::{Digest, Error, ErrorCode, ExprError};

// The fields of each stand in the order of their blanks.
reasons! {
    /// `maxSteps` is used up.
    NoStepsLeft = BudgetExhausted, "maxSteps exhausted";
    /// `maxAgentCalls` is used up.
    NoCallsLeft = BudgetExhausted, "maxAgentCalls exhausted";
    /// `maxWork` has been passed.
    NoWorkLeft = BudgetExhausted, "maxWork exhausted";
    /// The context of a model cell has too many bytes.
    ContextTooLarge { size: usize, max: usize } =
        BudgetExhausted, "context view {size}B exceeds maxContextBytes {max}B";
    /// So has that of a `recall`, a `recall rerank` or a `compaction`.
    OtherContextTooLarge { purpose: &'a str, size: usize, max: usize } =
        BudgetExhausted, "{purpose} context {size}B exceeds maxContextBytes {max}B";
    /// A model's answer has too many bytes.
    AnswerTooLarge { size: usize, max: usize } =
        BudgetExhausted, "effect output {size}B exceeds maxOutputBytes {max}B";
    /// The output of a `tool` cell has more bytes than its signature allows.
    ToolOutputTooLarge { cell: &'a str, size: usize, max: usize } =
        BudgetExhausted, "tool cell \"{cell}\" output {size}B exceeds {max}B";

    /// A run has outgrown the largest receipt.
    ReceiptTooLarge { excess: &'a str } = BudgetExhausted, "receipt {excess}";
    /// So a process ends at the last call that a receipt can tell of. Nothing handles this failure.
    NoRoom = BudgetExhausted, "the call was made, but no receipt has room for its answer and what follows from it";

    /// An `each` was given something other than a list.
    EachNeedsList { cell: &'a str, port: &'a str } =
        TypeMismatch, "each cell \"{cell}\" over \"{port}\" expected a list";
    /// An `each` was given too long a list.
    TooManyItems { cell: &'a str, items: usize, max: usize } =
        BudgetExhausted, "each cell \"{cell}\" got {items} items, maxItems {max}";

    /// A model's answer, given here as JSON, is none of the cell's labels.
    AnswerNotALabel { cell: &'a str, answer: &'a str } =
        EffectUnparseable, "cell \"{cell}\": output {answer} is not a declared label";
    /// A text is none of a port's labels.
    ValueNotALabel { place: &'a str, label: &'a str } =
        TypeMismatch, "{place}: \"{label}\" not in declared labels";
    /// A cell produced a port that it does not have.
    UndeclaredOutput { cell: &'a str, port: &'a str } =
        TypeMismatch, "{cell}: produced undeclared output \"{port}\"";

    /// The host cancelled the run, which can be resumed.
    Cancelled = EffectSuspended, "the run was cancelled";
    /// The same, or a worker was stopped, while a command or a coding agent had the request. Only a person may have
    /// it sent again.
    CutOff = EffectSuspended, "the run was stopped while its executor had the request, so that may have acted";
    /// The host's limit on money or on calls has no room for a request. The run can be resumed.
    AllowanceSpent = EffectSuspended, "stopped before the limit on cost or calls could be passed";
    /// A process waits for a timer. The time is in RFC 3339.
    Sleeping { until: &'a str } = EffectSuspended, "sleeping until {until}";
    /// The connection to a model broke while it had the request. `what` ends in `request` or `response`.
    BrokeOff { what: &'a str } = EffectFailed, "{what} transport failed; external completion uncertain";
    /// An endpoint refused a request, or failed at it.
    HttpStatus { provider: &'a str, status: usize } =
        EffectFailed, "{provider} provider returned HTTP {status}; response body withheld";
    /// An endpoint reported success with something other than JSON, such as a maintenance page.
    ReplyNotJson { provider: &'a str } = EffectUnparseable, "{provider} provider returned invalid JSON";
    /// An MCP server, or a gateway before it, answered a read with HTTP 5xx or with a page.
    ServerOutOfService { tool: &'a str } = ToolFailed, "{tool}: the MCP server is out of service; diagnostics withheld";
    /// No executor serves a request.
    NoExecutor = EffectUnbound, "no host-admitted executor for this request";
    /// A script has no answer for a request.
    AnswerNotScripted { cell: &'a str, request: Digest } =
        EffectUnbound, "no scripted response for cell \"{cell}\" (digest {request})";
    /// A script has no output for a tool call. Long inputs are cut short.
    OutputNotScripted { tool: &'a str, inputs: &'a str } =
        ToolFailed, "{tool}: no scripted output for inputs {inputs}";
    /// The host has no such tool. `mention` is all that comes first, such as `cell "fetch" references`.
    UnknownTool { mention: &'a str, tool: &'a str } = ToolUnknown, "{mention} unknown tool \"{tool}\"";

    /// The store lacks the value that a ref names.
    ValueMissing { place: &'a str, digest: Digest } = InputMissing, "{place}: ref {digest} not in store";
    /// The store lacks a child that names no transport.
    ChildMissing { cell: &'a str, digest: Digest } =
        StoreMiss, "organism cell \"{cell}\" manifest {digest} not in store";
    /// The store lacks a child, and so does its transport.
    BundleMissing { cell: &'a str, transport: &'a str, digest: Digest } =
        StoreMiss, "cell \"{cell}\": transport \"{transport}\" has no bundle rooted at {digest}";
    /// The store lacks a child, and the host lacks its transport.
    TransportMissing { cell: &'a str, digest: Digest, transport: &'a str } =
        StoreMiss, "cell \"{cell}\" manifest {digest} not in store and transport \"{transport}\" is not configured";
}

impl Reason<'_> {
    /// The value or manifest that was not found.
    pub fn missing(self) -> Option<Digest> {
        match self {
            Reason::ValueMissing { digest, .. }
            | Reason::ChildMissing { digest, .. }
            | Reason::BundleMissing { digest, .. }
            | Reason::TransportMissing { digest, .. } => Some(digest),
            _ => None,
        }
    }
}

const UNCERTAIN_WRITE: &str = "uncertain write: ";

/// The errors that wrap another, and what can be read from many wordings alike.
impl Error {
    /// The failure of an `expr` cell.
    ///
    /// What a program gives to `fail` is the whole message. So no [`Reason`] may have the code `EXPR_FAILED`.
    pub fn of_expr_cell(cause: &ExprError) -> Error {
        match cause.assertion() {
            Some("") => Error::new(ErrorCode::ExprFailed, "assertion failed"),
            Some(message) => Error::new(ErrorCode::ExprFailed, message),
            None => Error::of_expression("expr", cause),
        }
    }

    /// The failure of any of a cell's programs, which the message calls `what`.
    pub fn of_expression(what: &str, cause: &ExprError) -> Error {
        let is_out_of_fuel = cause.code() == ExprErrorCode::Fuel;
        let code = if is_out_of_fuel { ErrorCode::BudgetExhausted } else { ErrorCode::ExprFailed };
        Error::new(code, format!("{what} {}", cause.to_value()))
    }

    /// The failure of a write whose outcome is unknown.
    pub fn of_uncertain_write(tool: &str, key: Digest, cause: &Error) -> Error {
        Error::new(cause.code, format!("{UNCERTAIN_WRITE}{tool} with the key {key}: {}", cause.message))
    }

    pub(crate) fn is_uncertain_write(&self) -> bool {
        self.message.starts_with(UNCERTAIN_WRITE)
    }

    /// Whether it refuses the value on this port, or an item of that value. A schema's message names no port.
    pub fn is_about_port(&self, cell: &str, port: &str) -> bool {
        let rest = self.message.strip_prefix(&format!("{cell}.{port}"));
        self.code != ErrorCode::ExprFailed && rest.is_some_and(|rest| rest.starts_with([':', '[']))
    }

    /// Whether an `EXPR_FAILED` starts as the runtime's do. Any other is a program's own text.
    fn is_worded_as_ours(&self) -> bool {
        ["expr {\"", "labelsExpr {\"", "recall query {\"", "recall cell \"", "cell \""]
            .iter()
            .any(|start| self.message.starts_with(start))
    }

    /// The bytes of the message that repeat a value of the run, which a report may have to hide. A program's own
    /// text may do so anywhere.
    pub fn quoted_value(&self) -> Option<Range<usize>> {
        // These are looked for anywhere, since one message can hold another.
        const AROUND: [(&str, &str); 4] = [
            (": output ", " is not a declared label"),
            (": ", " not in declared labels"),
            ("\"what\":\"index ", " out of range "),
            (": produced undeclared output \"", "\""),
        ];
        if self.code == ErrorCode::ExprFailed && !self.is_worded_as_ours() {
            return Some(0..self.message.len());
        }
        AROUND.iter().find_map(|(before, after)| {
            let start = self.message.find(before)? + before.len();
            Some(start..start + self.message[start..].rfind(after)?)
        })
    }
}
