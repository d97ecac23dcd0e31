//! A task as the messages of a conversation.

use algal_contract::{Value, value};

use crate::dialogue::Step;
use crate::images::{Attachment, Gallery};
use crate::task::{Task, paragraphs};
use crate::{data, in_order};

const LAST_TURN: &str = "You can call no more tools. Give your answer now, from what you have.";

/// One message, or a call with its result. No text is blank, unless images go with it.
#[derive(Clone, Debug, PartialEq)]
pub enum Turn {
    /// It comes first, if at all.
    System {
        /// The same for all the items of a loop.
        fixed: String,
        /// What follows it, and may be empty.
        data: String,
    },
    /// The user's text, and the images that go before it.
    User(String, Vec<Attachment>),
    /// The model's text.
    Assistant(String),
    /// A call through the provider's own tool calling.
    Call(Call),
}

/// An earlier call of a tool, and what came of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    /// Nine letters and digits, as Mistral demands. It depends only on the call's place.
    pub id: String,
    /// The tool's name.
    pub tool: String,
    /// An object.
    pub inputs: Value,
    /// The output, or what went wrong.
    pub result: String,
    /// Whether it went wrong.
    pub is_error: bool,
}

impl Task {
    /// The whole conversation. It ends with the user's turn or a call's result.
    ///
    /// Without a role for the system, it starts with the user, and no role speaks twice in a row.
    pub fn turns(&self, has_system: bool) -> Vec<Turn> {
        let mut turns = self.opening();
        for (index, step) in self.steps.iter().enumerate() {
            self.add_step(&mut turns, index, step);
        }
        if self.must_answer() {
            join(&mut turns, Turn::User(LAST_TURN.into(), Vec::new()));
        }
        if has_system {
            return turns;
        }
        turns.into_iter().fold(Vec::new(), |mut joined, turn| {
            let turn = match turn {
                Turn::System { fixed, data } => Turn::User(paragraphs([fixed, data]), Vec::new()),
                other => other,
            };
            join(&mut joined, turn);
            joined
        })
    }

    /// Each role and its text, for a person. `tools` lists those of an agent, and `tool` has the result of a call.
    pub fn messages(&self) -> Vec<(&'static str, String)> {
        let tools = (!self.tools().is_empty()).then(|| ("tools", self.tools.listing()));
        let shown = self.turns(true).into_iter().flat_map(|turn| match turn {
            Turn::System { fixed, data } => vec![("system", paragraphs([fixed, data]))],
            Turn::User(text, images) => {
                let line =
                    |it: &Attachment| format!("{} {}, {}", it.label(), it.image.media_type, it.image.digest);
                vec![("user", paragraphs([images.iter().map(line).collect::<Vec<_>>().join("\n"), text]))]
            }
            Turn::Assistant(text) => vec![("assistant", text)],
            Turn::Call(call) => vec![("assistant", written(&call.tool, &call.inputs)), ("tool", call.result)],
        });
        tools.into_iter().chain(shown).collect()
    }

    /// The instruction, the data and the history.
    fn opening(&self) -> Vec<Turn> {
        let (fixed, data, images) = (self.fixed(), self.data.clone(), self.data_images.clone());
        let note = self.history.note();
        let mut turns: Vec<Turn> = (self.history.turns.iter())
            .map(|(is_user, text)| match is_user {
                true => Turn::User(filled(text, "(empty)"), Vec::new()),
                false => Turn::Assistant(filled(text, "(empty)")),
            })
            .collect();
        let beside = match turns.last_mut() {
            Some(Turn::User(_, attached)) => {
                *attached = images;
                paragraphs([data, note])
            }
            None if fixed.is_empty() || data.is_empty() => {
                return vec![Turn::User(paragraphs([fixed, note, data]), images)];
            }
            _ => {
                turns.push(Turn::User(filled(&data, "(Go on.)"), images));
                note
            }
        };
        match (fixed.is_empty(), beside.is_empty()) {
            (true, true) => {}
            (true, false) => turns.insert(0, Turn::System { fixed: beside, data: String::new() }),
            (false, _) => turns.insert(0, Turn::System { fixed, data: beside }),
        }
        turns
    }

    fn add_step(&self, turns: &mut Vec<Turn>, index: usize, step: &Step) {
        let (wrote, fault) = match step {
            Step::Call { tool, inputs, result, is_error, images } if self.tools().is_empty() => {
                let name = if *is_error { "error" } else { "result" };
                let result =
                    data::delimited(&result.into(), Some(name), &Default::default(), &mut Gallery::default());
                return turns
                    .extend([Turn::Assistant(written(tool, inputs)), Turn::User(result, images.clone())]);
            }
            Step::Call { tool, inputs, result, is_error, images } => {
                turns.push(Turn::Call(Call {
                    id: format!("call{:05}", index + 1),
                    tool: tool.clone(),
                    inputs: inputs.clone(),
                    result: filled(result, "(empty)"),
                    is_error: *is_error,
                }));
                return turns.extend((!images.is_empty()).then(|| Turn::User(String::new(), images.clone())));
            }
            Step::Refused { answer, error } => match (self.misfit(answer), answer.as_str()) {
                // An agent's turn passes on a reply that it cannot read.
                (Some(_), Some(text))
                    if !self.tools.0.is_empty()
                        && let Some(fault) = self.unreadable(text) =>
                {
                    (text.into(), fault)
                }
                // The runtime's own words for a misfit name no field.
                (misfit, _) => (self.written(answer), misfit.unwrap_or_else(|| error.clone())),
            },
            Step::Elided { error } => ("(This answer is left out for lack of room.)".into(), error.clone()),
            Step::Unusable { wrote } => {
                let fault = self.unreadable(wrote).unwrap_or_else(|| "it is cut short or malformed".into());
                (wrote.clone(), fault)
            }
            Step::Lost => return,
            Step::Failed { wrote, error } => (wrote.clone(), error.clone()),
        };
        turns.extend(self.retry(&wrote, &fault));
    }

    /// What the model wrote, and what it is told about that.
    pub fn retry(&self, wrote: &str, fault: &str) -> [Turn; 2] {
        [Turn::Assistant(filled(wrote, "(no answer)")), Turn::User(self.correction(fault), Vec::new())]
    }
}

/// Adds a turn, as a part of the last one if that has the same role.
fn join(turns: &mut Vec<Turn>, turn: Turn) {
    match (turns.last_mut(), turn) {
        (Some(Turn::User(text, images)), Turn::User(more, more_images)) => {
            *text = paragraphs([std::mem::take(text), more]);
            images.extend(more_images);
        }
        (Some(Turn::Assistant(text)), Turn::Assistant(more)) => {
            *text = paragraphs([std::mem::take(text), more])
        }
        (_, turn) => turns.push(turn),
    }
}

/// Anthropic refuses a blank message.
fn filled(text: &str, stand_in: &str) -> String {
    if text.trim().is_empty() { stand_in } else { text }.into()
}

fn written(tool: &str, inputs: &Value) -> String {
    in_order(&value!({ "tool": tool, "inputs": inputs }))
}
