//! Reading what came before a request: its history, and its earlier steps.

use algal_contract::{Map, Value};

use crate::data;
use crate::images::{Attachment, Gallery};
use crate::tools::Tools;

/// The tool of a response that stands for a reply which is neither a call nor an answer. No tool has this name, so the
/// program sends it back, where it might take the bare text for an answer.
pub(crate) const NO_TOOL: &str = "";

/// The conversation so far.
#[derive(Default)]
pub(crate) struct History {
    /// Whether each is the user's, and its text.
    pub(crate) turns: Vec<(bool, String)>,
    omitted: u64,
}

impl History {
    pub(crate) fn read(history: Option<&Value>) -> History {
        let Some(history) = history else { return History::default() };
        let turn = |turn: &Value| {
            let is_user = turn.get("role").and_then(Value::as_str) != Some("assistant");
            (is_user, text(turn.get("content").unwrap_or(turn)))
        };
        let given = history.get("turns").unwrap_or(history);
        // The editor has a stand-in for the list.
        let turns = given.as_list().map_or(std::slice::from_ref(given), |turns| &turns[..]);
        History {
            turns: turns.iter().map(turn).collect(),
            omitted: history.get("omitted").and_then(Value::as_u64).unwrap_or(0),
        }
    }

    /// What the model is told of the turns that it does not get.
    pub(crate) fn note(&self) -> String {
        // A chat may have dropped more than the program knows of, so there is no count.
        let note = "Earlier messages of this conversation are left out for lack of room.";
        if self.omitted == 0 { String::new() } else { note.into() }
    }
}

/// What came of an earlier turn or attempt.
pub(crate) enum Step {
    Call {
        tool: String,
        inputs: Value,
        result: String,
        is_error: bool,
        images: Vec<Attachment>,
    },
    /// An answer that was refused.
    Refused {
        answer: Value,
        error: String,
    },
    /// An answer for which there is no room.
    Elided {
        error: String,
    },
    /// A turn whose reply was of no use.
    Unusable {
        wrote: String,
    },
    /// A turn that was lost through no fault of the model, which is not told of it.
    Lost,
    /// An attempt that gave no answer. What it wrote is known only to the executor that asked.
    Failed {
        wrote: String,
        error: String,
    },
}

impl Step {
    pub(crate) fn read(step: &Value, tools: &Tools, gallery: &mut Gallery) -> Step {
        let is = |flag| step.get(flag) == Some(&true.into());
        let (error, inputs) = (step.get("error").map(text), step.get("inputs"));
        let Some(name) = step.get("tool").map(text) else {
            let error = error.unwrap_or_default();
            return match step.get("answer") {
                Some(answer) => Step::Refused { answer: answer.clone(), error },
                None if is("elided") => Step::Elided { error },
                None => Step::Failed { wrote: String::new(), error },
            };
        };
        if name == NO_TOOL {
            return match inputs {
                Some(Value::Text(wrote)) => Step::Unusable { wrote: wrote.to_string() },
                _ => Step::Lost,
            };
        }
        let mut result = match (&error, step.get("output")) {
            (Some(error), _) if is("invalid") => {
                format!("The call was not made: {}", tools.fault(&name, inputs).as_ref().unwrap_or(error))
            }
            (Some(error), _) => format!("The call failed: {error}"),
            (None, Some(start)) if is("elided") => {
                format!("{}\n[The rest of this result is left out for lack of room.]", text(start))
            }
            (None, Some(output)) => text(&gallery.labelled(&data::ordered(output, &Default::default()))),
            (None, None) => "[This result is left out for lack of room.]".into(),
        };
        if is("elided") && inputs.is_none() {
            result += "\n[The arguments of this call are left out for lack of room.]";
        }
        // Servers refuse an earlier call whose arguments are no object.
        let inputs = inputs.filter(|inputs| inputs.as_map().is_some());
        Step::Call {
            tool: tools.sent_name(&name),
            inputs: inputs.map_or_else(|| Map::new().into(), |it| data::ordered(it, &Default::default())),
            result,
            is_error: error.is_some(),
            images: gallery.take_new(),
        }
    }
}

fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| crate::in_order(value), String::from)
}
