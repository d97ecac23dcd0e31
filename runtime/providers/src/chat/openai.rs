//! The documents of OpenAI's Chat Completions API.

use algal_contract::{Map, Value, value};

use super::failure::Failure;
use super::logprobs::{Alternative, Token};
use super::task::{Task, incomplete, no_answer, object};
use super::{Endpoint, ResponseFormat};

/// The most that OpenAI gives for one token.
const ALTERNATIVES: u64 = 20;

pub(super) fn request(task: &Task, endpoint: &Endpoint) -> Value {
    let format = match &task.schema {
        Some(schema) => {
            let named = value!({ "name": "algal_cell_output", "strict": true, "schema": schema });
            Some(value!({ "type": "json_schema", "json_schema": named }))
        }
        None => (endpoint.response_format() == ResponseFormat::JsonObject)
            .then(|| value!({ "type": "json_object" })),
    };
    let message = |role: &str, content: &str| value!({ "role": role, "content": content });
    let logprobs = endpoint.logprobs() && task.questions.is_some();
    Map::of_present([
        ("logprobs", logprobs.then(|| true.into())),
        ("max_tokens", Some(task.max_tokens.into())),
        ("messages", Some(vec![message("system", &task.system), message("user", &task.user)].into())),
        ("model", Some(endpoint.model.as_str().into())),
        ("response_format", format),
        ("temperature", Some(0.into())),
        ("top_logprobs", logprobs.then(|| ALTERNATIVES.into())),
    ])
    .into()
}

/// What the model wrote, and its tokens if the server gives them.
pub(super) fn completion(response: &Value, task: &Task) -> Result<(String, Vec<Token>), Failure> {
    let Some([choice]) = response.get("choices").and_then(Value::as_list).map(|choices| &choices[..]) else {
        return Err(no_answer("response must contain one choice", response));
    };
    let choice = object("choice", Some(choice))?;
    match choice.get("finish_reason").filter(|reason| !reason.is_null()) {
        Some(reason) if reason.as_str() == Some("length") => return Err(task.truncated()),
        Some(reason) if reason.as_str() != Some("stop") => {
            return Err(incomplete(format!("the model stopped for {reason}")));
        }
        _ => {}
    }
    let message = object("message", choice.get("message"))?;
    let text = |name| message.get(name).and_then(Value::as_str);
    let refusal = text("refusal").filter(|refusal| !refusal.is_empty());
    let Some(content) = text("content").filter(|content| refusal.is_none() || !content.is_empty()) else {
        let reason = refusal.map_or_else(
            || "the model's reply has no text".to_owned(),
            |why| format!("the model refused: {why}"),
        );
        return Err(Failure::malformed("message content must be text", reason));
    };
    let tokens = choice
        .get("logprobs")
        .and_then(|logprobs| logprobs.get("content")?.as_list()?.iter().map(token).collect());
    Ok((content.to_owned(), tokens.unwrap_or_default()))
}

fn token(entry: &Value) -> Option<Token> {
    let others = entry.get("top_logprobs").and_then(Value::as_list).into_iter().flatten();
    Some(Token { written: alternative(entry)?, likeliest: others.filter_map(alternative).collect() })
}

fn alternative(entry: &Value) -> Option<Alternative> {
    // A token may end inside a character, which its text cannot show.
    let bytes = match entry.get("bytes").and_then(Value::as_list) {
        Some(bytes) => bytes.iter().map(|byte| u8::try_from(byte.as_u64()?).ok()).collect::<Option<_>>()?,
        None => entry.get("token")?.as_str()?.as_bytes().to_vec(),
    };
    Some(Alternative { bytes, probability: entry.get("logprob")?.as_number()?.min(0.0).exp() })
}
