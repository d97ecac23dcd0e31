//! How source asks a model more than one plain question: with earlier messages, earlier attempts, or tools.
//!
//! Such a request is that of an ordinary `agent` cell. Its prompt is one of these two, and all else is in its inputs.

/// The `prompt` of a cell that must answer, and has a [`HISTORY`] or [`STEPS`].
pub const ANSWER_PROMPT: &str = "Algal source dialogue envelope v1. Follow the instruction in inputs.instruction, with \
    inputs.context as task context. inputs.history, if present, is the conversation so far: give its next turn. \
    inputs.steps, if present, lists your earlier tool calls and refused answers. Call no tool: return the answer.";

/// The `prompt` of a cell whose model may call a tool. Any response binds, and later cells check it.
pub const TURN_PROMPT: &str = "Algal source agent envelope v1. Follow the instruction in inputs.instruction, with \
    inputs.context as task context. inputs.history, if present, is the conversation so far. inputs.steps lists your \
    earlier tool calls and refused answers. Either call one of inputs.tools by returning {\"tool\": NAME, \"inputs\": \
    {...}}, or return the answer, which must fit the schema inputs.answer.";

/// The input with a conversation: `{"turns": [{"role", "content"}, …], "omitted": COUNT}`, where the count is of older
/// turns that there was no room for.
pub const HISTORY: &str = "history";

/// The input that lists what came of each earlier turn or attempt, oldest first.
///
/// | Members | Meaning |
/// | --- | --- |
/// | `tool`, `inputs`, `output` | a call and its result |
/// | `tool`, `inputs`, `error` | a call that failed or was denied |
/// | `tool`, `inputs`, `error`, `invalid: true` | a call that was not made: no such tool, or arguments that do not fit |
/// | `answer`, `error` | an answer that was refused |
/// | `error` | an attempt that gave no usable answer |
///
/// One that there was no room for has `elided: true`. It has then lost `output` or `answer`, and perhaps `inputs`; or its
/// `output` is a text that holds the start of the result's JSON.
pub const STEPS: &str = "steps";

/// The input that lists an agent's tools, as `{"name", "parameters": SCHEMA}`. Its last turn has it too.
pub const TOOLS: &str = "tools";

/// The input with the schema of the answer, in a request whose own output contract lets a tool call through.
pub const ANSWER: &str = "answer";

/// The input of a `gate` that has the length of time for which it waits.
pub const WITHIN: &str = "within";

/// The label of such a `gate` once that time has passed.
pub const EXPIRED: &str = "expired";

/// In the message with which such a `gate` suspends its run, what comes before the deadline, which is in RFC 3339.
pub const EXPIRES_AT: &str = "; the approval expires at ";

/// The name under which an expression evaluates the conditions of an `ensure`, and by which its cell is known.
pub const ENSURED: &str = "_source_ensured";
