//! The documents of Anthropic's Messages API.

use algal_contract::{Map, Value, value};

use super::Endpoint;
use super::failure::Failure;
use super::task::{Task, incomplete, no_answer};

/// The version of the API that these documents follow.
pub(super) const VERSION: &str = "2026-10-21";

/// This version of the API takes no temperature.
pub(super) fn request(task: &Task, endpoint: &Endpoint) -> Value {
    let config = |schema| value!({ "format": { "type": "json_schema", "schema": schema } });
    Map::of_present([
        ("max_tokens", Some(task.max_tokens.into())),
        ("messages", Some(value!([{ "role": "user", "content": task.user.as_str() }]))),
        ("model", Some(endpoint.model.as_str().into())),
        ("output_config", task.schema.as_ref().map(config)),
        ("system", Some(task.system.as_str().into())),
    ])
    .into()
}

/// What the model wrote, without its thinking.
pub(super) fn completion(response: &Value, task: &Task) -> Result<String, Failure> {
    match response.get("stop_reason").and_then(Value::as_str) {
        None | Some("end_turn" | "stop_sequence") => {}
        Some("max_tokens" | "model_context_window_exceeded") => return Err(task.truncated()),
        Some("refusal") => {
            let why = response.get("stop_details").and_then(|details| details.get("explanation")?.as_str());
            return Err(incomplete(format!("the model refused: {}", why.unwrap_or("no reason given"))));
        }
        Some(reason) => return Err(incomplete(format!("the model stopped for \"{reason}\""))),
    }
    let blocks = response.get("content").and_then(Value::as_list);
    let blocks = blocks.ok_or_else(|| no_answer("message content must be text", response))?;
    let texts = blocks.iter().filter(|block| block.get("type").and_then(Value::as_str) == Some("text"));
    Ok(texts.filter_map(|block| block.get("text")?.as_str()).collect())
}
