//! A request as the messages of a chat.

use algal_contract::{Digest, Text, Value};
use algal_prompt::{Enforcer, Task};
use algal_runtime::Request;

/// A request as a chat model gets it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Prompt {
    /// The asking cell.
    pub path: Text,
    /// Each role and its text: `system`, `user` or `assistant`. An agent's request starts with `tools`, which lists
    /// them, and has each earlier call as the assistant's `{"tool", "inputs"}`, followed by its result as `tool`.
    pub messages: Vec<(&'static str, String)>,
    /// The schema that OpenAI's protocol would hold the reply to. Plain text has none.
    pub schema: Option<Value>,
    /// The digest and the media type of `[image 1]`, `[PDF 2]` and so on. [`Request::image`] gives the bytes.
    pub images: Vec<(Digest, &'static str)>,
}

impl Prompt {
    /// What an executor in Rust could send for this request.
    pub fn of(request: &Request) -> Prompt {
        let task = match request.may_call_tools {
            true => Task::with_tools(&request.document, &request.guide()),
            false => Task::new(&request.document, &request.guide(), Some(Enforcer::OpenAi)),
        };
        let images = task.images().iter().map(|it| (it.image.digest, it.image.media_type)).collect();
        Prompt { path: request.path.clone(), messages: task.messages(), schema: task.schema(), images }
    }
}
