//! The documents of Anthropic's Messages API.

use algal_contract::{Map, Value, value};
use algal_prompt::{Attachment, Call, Tool, Turn};

use super::Endpoint;
use super::conversation::{
    Completion, Conversation, Delta, check_length, check_stop, members, merged, message, no_answer, parts,
    text_of, text_part,
};
use super::dialect::Dialect;
use super::failure::{Failure, NO_TEXT};
use super::pictures::Pictures;

/// The version of the API that these documents follow.
pub(super) const VERSION: &str = "2026-10-21";

pub(super) fn request(
    conversation: &Conversation,
    pictures: &Pictures,
    endpoint: &Endpoint,
    dialect: Dialect,
) -> Map {
    let Conversation { task, turns, streams, token_limit } = conversation;
    let system = match turns.first() {
        Some(Turn::System { fixed, data }) => {
            let fixed = if dialect.marks_cache { marked(&text_part(fixed)) } else { text_part(fixed) };
            Some(content([fixed].into_iter().chain((!data.is_empty()).then(|| text_part(data))).collect()))
        }
        _ => None,
    };
    let has_tools = !task.tools().is_empty();
    let choice = match task.is_turn() {
        true => value!({ "type": "auto", "disable_parallel_tool_use": true }),
        false => value!({ "type": "none" }),
    };
    let config = |schema| value!({ "format": { "type": "json_schema", "schema": schema } });
    Map::of_present([
        ("model", Some(endpoint.model.as_str().into())),
        ("system", system),
        ("messages", Some(messages(turns, pictures, dialect.marks_cache && task.is_turn()))),
        ("tools", has_tools.then(|| task.tools().iter().map(tool).collect())),
        ("tool_choice", has_tools.then_some(choice)),
        ("output_config", task.schema().map(config)),
        ("max_tokens", token_limit.map(Value::from)),
        ("stream", streams.then(|| true.into())),
    ])
}

/// The roles alternate, from the user's on. `goes_on` if the next request will start with all of these.
fn messages(turns: &[Turn], pictures: &Pictures, goes_on: bool) -> Value {
    let mut messages: Vec<(&str, Vec<Value>)> = Vec::new();
    let mut add = |role, blocks: Vec<Value>| match messages.last_mut() {
        Some((last, earlier)) if *last == role => earlier.extend(blocks),
        None if role != "user" => {
            messages.extend([("user", vec![text_part("(The conversation starts.)")]), (role, blocks)]);
        }
        _ => messages.push((role, blocks)),
    };
    for turn in turns {
        match turn {
            Turn::System { .. } => {}
            Turn::User(text, images) => add("user", parts(text, images, |image| block(image, pictures))),
            Turn::Assistant(text) => add("assistant", vec![text_part(text)]),
            Turn::Call(Call { id, tool, inputs, result, is_error }) => {
                add(
                    "assistant",
                    vec![value!({ "type": "tool_use", "id": id, "name": tool, "input": inputs })],
                );
                let result = value!({ "type": "tool_result", "tool_use_id": id, "content": result, "is_error": *is_error });
                add("user", vec![result]);
            }
        }
    }
    if let Some(last) = messages.last_mut().and_then(|(_, blocks)| blocks.last_mut()).filter(|_| goes_on) {
        *last = marked(last);
    }
    messages.into_iter().map(|(role, blocks)| message(role, content(blocks))).collect()
}

/// A text alone needs no block.
fn content(blocks: Vec<Value>) -> Value {
    match &blocks[..] {
        [only]
            if only.get("cache_control").is_none()
                && let Some(text) = only.get("text") =>
        {
            text.clone()
        }
        _ => blocks.into_iter().collect(),
    }
}

fn marked(block: &Value) -> Value {
    block.as_map().cloned().unwrap_or_default().with("cache_control", value!({ "type": "ephemeral" })).into()
}

fn block(attachment: &Attachment, pictures: &Pictures) -> Value {
    let (kind, data) = (if attachment.is_pdf() { "document" } else { "image" }, pictures.encoded(attachment));
    value!({ "type": kind, "source": { "type": "base64", "media_type": attachment.image.media_type, "data": data } })
}

fn tool(Tool { name, description, parameters, .. }: &Tool) -> Value {
    Value::of_present([
        ("name", Some(name.into())),
        ("description", description.as_ref().map(Value::from)),
        ("input_schema", Some(parameters.clone())),
    ])
}

/// `has_tools` if the request had, since only then is a call looked for.
pub(super) fn completion(response: &Value, has_tools: bool) -> Result<Completion, Failure> {
    if response.get("stop_reason").and_then(Value::as_str) == Some("refusal") {
        let why = response.get("stop_details").and_then(|details| details.get("explanation")?.as_str());
        return Err(Failure::incomplete(format!("the model refused: {}", why.unwrap_or("no reason given"))));
    }
    let mut blocks = response.get("content").and_then(Value::as_list).into_iter().flatten();
    if let Some(call) = blocks.find(|block| has_tools && block.get("type") == Some(&"tool_use".into())) {
        // A call that was cut off still has an object for its input.
        response.get("stop_reason").map_or(Ok(()), check_length)?;
        return Ok(Completion::of_call(call.get("name"), call.get("input")));
    }
    check_stop(response.get("stop_reason"))?;
    let text = response.get("content").and_then(text_of);
    Ok(Completion { text: text.ok_or_else(|| no_answer(NO_TEXT, response))?, tokens: Vec::new(), call: None })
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
