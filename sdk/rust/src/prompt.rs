//! A request as the messages of a chat.

use algal_contract::{Digest, ErrorCode, Text, Value};
use algal_prompt::{Enforcer, Task};
use algal_runtime::{EffectKind, Reply, Request};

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
        Prompt::of_task(&task(request), request)
    }

    /// The same for any chat endpoint: the only roles are `system`, `user` and `assistant`, and an agent's tools are
    /// described in words. A further attempt ends with the refused answer and its fault.
    pub fn in_words(request: &Request) -> Prompt {
        let task = task(request).with_tools_in_words();
        let mut prompt = Prompt::of_task(&task, request);
        if let Some((answer, fault)) =
            request.refused.as_ref().and_then(|it| Some((it.answer.as_ref()?, &it.fault)))
        {
            prompt.messages.extend([("assistant", task.written(answer)), ("user", task.correction(fault))]);
        }
        prompt
    }

    /// The reply to a request, from what a model wrote for its prompt [in words](Self::in_words). That is text, which
    /// is read as an endpoint's is, or JSON that has been parsed already.
    pub fn read(request: &Request, written: &Value) -> Reply {
        let task = task(request).with_tools_in_words();
        let is_whole = request.kind == EffectKind::Decide && written.get("answers").is_some();
        let read = match written.as_str() {
            Some(text) => task.read(text, &[]),
            None if task.is_text() || is_whole => return Reply::answer(written),
            None => task.read(&written.canonical(), &[]),
        };
        match read {
            Ok(answer) => Reply::answer(answer.value),
            Err(refusal) => Reply::error(ErrorCode::EffectUnparseable, refusal.reason),
        }
    }

    fn of_task(task: &Task, request: &Request) -> Prompt {
        let images = task.images().iter().map(|it| (it.image.digest, it.image.media_type)).collect();
        Prompt { path: request.path.clone(), messages: task.messages(), schema: task.schema(), images }
    }
}

fn task(request: &Request) -> Task {
    match request.may_call_tools {
        true => Task::with_tools(&request.document, &request.guide()),
        false => Task::new(&request.document, &request.guide(), Some(Enforcer::OpenAi)),
    }
}
