//! What is sent for one attempt, and what comes back, whichever protocol carries them.

use algal_contract::{Map, Value};
use algal_prompt::{Attachment, Task, Token, Turn};

use super::failure::Failure;

const CUT_OFF: [&str; 5] =
    ["length", "max_tokens", "max_output_tokens", "model_length", "model_context_window_exceeded"];

pub(super) struct Conversation {
    pub(super) task: Task,
    /// Those of the task, and any about its last attempt.
    pub(super) turns: Vec<Turn>,
    /// Whether the reply is wanted as it comes.
    pub(super) streams: bool,
    /// The most tokens that it may have.
    pub(super) token_limit: Option<u64>,
}

/// What the model wrote, less any thinking that the protocol keeps apart.
pub(super) struct Completion {
    pub(super) text: String,
    pub(super) tokens: Vec<Token>,
    /// The name and the arguments of the first tool that it called.
    pub(super) call: Option<(String, Value)>,
}

/// What one event of a stream adds to the reply.
pub(super) struct Delta {
    pub(super) text: String,
    pub(super) is_last: bool,
}

impl Completion {
    pub(super) fn of_call(name: Option<&Value>, arguments: Option<&Value>) -> Completion {
        let name = name.and_then(Value::as_str).unwrap_or_default().into();
        let call = Some((name, arguments.cloned().unwrap_or_default()));
        Completion { text: String::new(), tokens: Vec::new(), call }
    }
}

pub(super) fn message(role: &str, content: impl Into<Value>) -> Map {
    Map::new().with("role", role).with("content", content)
}

/// Both protocols have it so.
pub(super) fn text_part(text: &str) -> Value {
    Map::new().with("type", "text").with("text", text).into()
}

/// Each image after its label, and then the text.
pub(super) fn parts(text: &str, images: &[Attachment], part: impl Fn(&Attachment) -> Value) -> Vec<Value> {
    let images = images.iter().flat_map(|image| [text_part(&image.label()), part(image)]);
    images.chain((!text.is_empty()).then(|| text_part(text))).collect()
}

/// A text, or the text parts of a list. Thinking is a part of another type.
pub(super) fn text_of(content: &Value) -> Option<String> {
    let part = |part: &Value| match part.get("type").and_then(Value::as_str) {
        _ if part.get("thought") == Some(&true.into()) => None,
        None | Some("text" | "output_text") => part.get("text").unwrap_or(part).as_str().map(String::from),
        Some(_) => None,
    };
    content.as_str().map(String::from).or_else(|| Some(content.as_list()?.iter().filter_map(part).collect()))
}

/// What the model wrote in a reply of either protocol, whole or not.
pub(super) fn written(response: &Value) -> Option<String> {
    let message = || response.get("choices")?.as_list()?.first()?.get("message");
    text_of(message().unwrap_or(response).get("content")?)
}

/// Only a known word for a normal stop will do, since any other may mean that the reply is not whole.
pub(super) fn check_stop(reason: Option<&Value>) -> Result<(), Failure> {
    let Some(reason) = reason.filter(|reason| !reason.is_null()) else { return Ok(()) };
    check_length(reason)?;
    let word = reason.as_str().map(str::to_lowercase);
    match word.as_deref().map(|word| word.trim_start_matches("finish_reason_")) {
        Some(
            "" | "stop" | "stopped" | "stop_sequence" | "stop_word" | "stop_token" | "eos" | "eos_token"
            | "eot" | "end" | "end_turn" | "end_of_turn" | "complete" | "completed" | "finished" | "done"
            | "success" | "normal" | "natural",
        ) => Ok(()),
        _ => Err(Failure::incomplete(format!("the model stopped for {reason}"))),
    }
}

pub(super) fn check_length(reason: &Value) -> Result<(), Failure> {
    let word = reason.as_str().unwrap_or_default().to_lowercase();
    if !CUT_OFF.contains(&word.trim_start_matches("finish_reason_")) {
        return Ok(());
    }
    Err(Failure::incomplete(
        "the reply was cut off, at its limit on tokens or at the end of the model's context; raise max_tokens or ask for less",
    ))
}

pub(super) fn object<'a>(part: &str, value: Option<&'a Value>) -> Result<&'a Map, Failure> {
    value.and_then(Value::as_map).ok_or_else(|| {
        let found = value.map_or_else(|| "missing".to_owned(), Value::canonical);
        Failure::malformed(format!("{part} must be an object"), format!("the {part} is {found}"))
    })
}

pub(super) fn no_answer(event: &str, response: &Value) -> Failure {
    Failure::malformed(event, format!("the reply holds no single answer: {response}"))
}

/// `base`, with each member of `more` that is not null. Objects within them are merged too.
pub(super) fn merged<'a>(base: &Map, more: impl IntoIterator<Item = (&'a str, &'a Value)>) -> Map {
    more.into_iter().filter(|(_, value)| !value.is_null()).fold(base.clone(), |all, (name, value)| match all
        .get(name)
        .and_then(Value::as_map)
        .zip(value.as_map())
    {
        Some((old, new)) => all.with(name, merged(old, members(new))),
        None => all.with(name, value),
    })
}

pub(super) fn members(map: &Map) -> impl Iterator<Item = (&str, &Value)> {
    map.iter_written().map(|(name, value)| (name.as_str(), value))
}
