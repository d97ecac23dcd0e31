//! The documents of Anthropic's Messages API.

use algal_contract::{Map, Value, value};

use super::Endpoint;
use super::conversation::{
    Completion, Conversation, Delta, check_stop, members, merged, messages, no_answer, text_of,
};
use super::dialect::Dialect;
use super::failure::Failure;

/// The version of the API that these documents follow.
pub(super) const VERSION: &str = "2026-10-21";

pub(super) fn request(conversation: &Conversation, endpoint: &Endpoint, dialect: Dialect) -> Map {
    let Conversation { task, streams, .. } = conversation;
    let mut turns = conversation.turns(dialect);
    let system = (turns[0].0 == "system").then(|| turns.remove(0).1).map(|fixed| match dialect.marks_cache {
        true => value!([{ "type": "text", "text": fixed, "cache_control": { "type": "ephemeral" } }]),
        false => fixed.into(),
    });
    let config = |schema| value!({ "format": { "type": "json_schema", "schema": schema } });
    Map::of_present([
        ("model", Some(endpoint.model.as_str().into())),
        ("system", system),
        ("messages", Some(messages(&turns))),
        ("output_config", task.schema().map(config)),
        ("max_tokens", Some(endpoint.options.max_tokens.unwrap_or(dialect.limit).into())),
        ("stream", streams.then(|| true.into())),
    ])
}

pub(super) fn completion(response: &Value) -> Result<Completion, Failure> {
    if response.get("stop_reason").and_then(Value::as_str) == Some("refusal") {
        let why = response.get("stop_details").and_then(|details| details.get("explanation")?.as_str());
        return Err(Failure::incomplete(format!("the model refused: {}", why.unwrap_or("no reason given"))));
    }
    check_stop(response.get("stop_reason"))?;
    let text = response.get("content").and_then(text_of);
    Ok(Completion {
        text: text.ok_or_else(|| no_answer("message content must be text", response))?,
        tokens: Vec::new(),
    })
}

/// Takes one event of a stream into `reply`, which gathers all of a whole reply but its text.
pub(super) fn gather(reply: &mut Map, event: &Value) -> Delta {
    let (kind, part) =
        (event.get("type").and_then(Value::as_str), |name| event.get(name).and_then(Value::as_map));
    let text = match kind {
        Some("message_start" | "message_delta") => {
            let own = part("message").or(part("delta")).into_iter().flat_map(members);
            *reply = merged(reply, own.chain(event.get("usage").map(|usage| ("usage", usage))));
            None
        }
        // Thinking has no member of this name.
        _ => part("delta").or(part("content_block")).and_then(|part| part.get("text")?.as_str()),
    };
    Delta { text: text.unwrap_or_default().into(), is_last: kind == Some("message_stop") }
}

/// The reply that the gathered stream stands for.
pub(super) fn assemble(reply: &Map, text: &str) -> Map {
    reply.with("content", text)
}
