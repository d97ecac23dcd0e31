//! The programs that keep what a model is shown of the past, and keep it within the room that a request has.
//!
//! [`algal_contract::dialogue`] describes their values. The ports that they read each hold a list of what came, if
//! anything did.

use algal_contract::dialogue::STEPS;
use algal_contract::{Value, value};

use super::port::constant;

/// The label of the arm in which a model has answered.
pub(super) const ANSWERED: &str = "answer";

/// Bytes for the rest of a request's context, and for the least that is left of each step.
pub(super) fn overhead(steps: u64) -> u64 {
    192 * (1 + steps)
}

fn came(port: &str) -> Value {
    value!(["gt", ["len", ["get", port]], 0])
}

/// The arguments in a model's call, which may have none.
pub(super) fn inputs_of(response: Value) -> Value {
    let inputs = constant!(["get", "_source_call", "inputs"]);
    value!(["let", "_source_call", response, ["if", ["isNull", &inputs], {}, &inputs]])
}

fn refused_answer() -> Value {
    // A condition that could not be evaluated fails in the evaluator's words, which would tell a model nothing.
    let (message, plain) =
        (constant!(["get", "failure", 0, "message"]), "It lacks something that is needed to check it.");
    value!({ "answer": ["get", "response", 0], "error": ["if", ["starts", &message, "expr {"], plain, &message] })
}

/// A list of the step that an attempt adds. An outage is nothing that a model needs to hear of.
pub(super) fn of_attempt() -> Value {
    let is_unreadable = constant!(["eq", ["get", "failure", 0, "code"], "EFFECT_UNPARSEABLE"]);
    let unanswered =
        value!(["if", is_unreadable, ["list", { "error": ["get", "failure", 0, "message"] }], ["list"]]);
    value!(["if", came("response"), ["list", refused_answer()], unanswered])
}

/// A list of the step that an agent's turn adds.
pub(super) fn of_turn() -> Value {
    let endings = [
        (came("output"), value!({ "output": ["get", "output", 0] })),
        (came("failure"), value!({ "error": ["get", "failure", 0, "message"] })),
        (came("misfit"), value!({ "error": ["get", "misfit", 0, "message"], "invalid": true })),
        (
            value!(["starts", ["get", "choice", 0], "call "]),
            value!({ "error": "A person has denied this call, so it was not made." }),
        ),
    ];
    let unknown = value!({ "error": "There is no such tool.", "invalid": true });
    let ending = endings
        .into_iter()
        .rfold(unknown, |otherwise, (test, ending)| value!(["if", test, ending, otherwise]));
    let call = value!({ "tool": ["slice", ["get", "response", 0, "tool"], 0, 64], "inputs": inputs_of(value!(["get", "response", 0])) });
    value!([
        "list",
        ["if", ["eq", ["get", "choice", 0], ANSWERED], refused_answer(), ["merge", call, ending]]
    ])
}

/// The state after a round: the answer alone if one was accepted, or else the steps with `added`, cut to `room`.
pub(super) fn next(added: Value, room: Value) -> Value {
    let (left, kept) = (constant!(["get", "_source_acc", "left"]), constant!(["get", "_source_acc", "kept"]));
    let fitted = constant!(["get", "_source_value"]);
    let keep =
        value!({ "left": ["sub", &left, ["size", &fitted]], "kept": ["concat", ["list", &fitted], &kept] });
    let newest_first = value!(["reverse", ["concat", ["get", STEPS], added]]);
    let body = value!(["let", "_source_value", shortened(&left, value!(["eq", ["len", &kept], 0])), keep]);
    let all = value!(["fold", newest_first, { "left": room, "kept": ["list"] }, "_source_acc", "_source_item", body]);
    let steps = value!(["let", "_source_value", all, ["get", "_source_value", "kept"]]);
    value!(["if", came("accepted"), ["list", { "answer": ["get", "accepted", 0] }], steps])
}

/// The most of the step `_source_item` that fits in `left` bytes. Only the newest is worth showing in part.
fn shortened(left: &Value, is_newest: Value) -> Value {
    let step = constant!(["get", "_source_item"]);
    let without = |names: Value, changes: Value| value!(["omitNull", ["merge", &step, changes], ["quote", { "drop": names }]]);
    // A code point takes one byte in most text, and at most four once it is JSON.
    let cut = |share: f64, inputs: Value| {
        let length = value!(["max", 0, ["floor", ["mul", left, share]]]);
        let start = value!(["slice", ["toText", ["get", "_source_item", "output"]], 0, length]);
        without(value!(["inputs"]), value!({ "elided": true, "inputs": inputs, "output": start }))
    };
    let inputs = constant!(["get", "_source_item", "inputs"]);
    let cuts = value!(["list", cut(0.7, inputs.clone()), cut(0.2, inputs), cut(0.2, Value::Null)]);
    let parts = value!(["if", ["and", is_newest, ["has", &step, "output"]], cuts, ["list"]]);
    let lean =
        without(value!(["answer", "output"]), value!({ "answer": null, "elided": true, "output": null }));
    let error =
        value!(["if", ["has", &step, "error"], ["slice", ["get", "_source_item", "error"], 0, 80], null]);
    let bare = without(
        value!(["answer", "error", "inputs", "output"]),
        value!({ "answer": null, "elided": true, "error": error, "inputs": null, "output": null }),
    );
    let fitting = value!([
        "filter",
        ["concat", parts, ["list", lean]],
        "_source_part",
        ["lte", ["size", ["get", "_source_part"]], left]
    ]);
    value!(["if", ["lte", ["size", &step], left], &step, ["nth", ["concat", fitting, ["list", bare]], 0]])
}

/// `"yes"` once the state is an accepted answer.
pub(super) fn is_answered() -> Value {
    let shapes = value!(["map", ["get", STEPS], "_source_item", ["keys", ["get", "_source_item"]]]);
    value!(["if", ["eq", shapes, ["quote", [["answer"]]]], "yes", "no"])
}

/// The latest of `messages` that fit in `room` bytes. The very last is always among them.
pub(super) fn latest(messages: Value, room: Value) -> Value {
    let all = constant!(["get", "_source_messages"]);
    let bare =
        constant!({ "content": ["get", "_source_item", "content"], "role": ["get", "_source_item", "role"] });
    let left =
        constant!(["sub", ["get", "_source_acc", "left"], ["add", 1, ["size", ["get", "_source_item"]]]]);
    let count = value!(["add", ["get", "_source_acc", "count"], ["if", ["lt", &left, 0], 0, 1]]);
    let counted = value!(["fold", ["reverse", &all], { "count": 0, "left": room }, "_source_acc", "_source_item", { "count": count, "left": left }]);
    let kept = value!(["let", "_source_value", counted, ["max", 1, ["get", "_source_value", "count"]]]);
    let omitted = constant!(["get", "_source_omitted"]);
    let history = value!(["let", "_source_omitted", ["max", 0, ["sub", ["len", &all], kept]], { "omitted": &omitted, "turns": ["drop", &all, &omitted] }]);
    value!(["let", "_source_messages", ["map", messages, "_source_item", bare], history])
}
