//! The documents of OpenAI's Chat Completions API.

use algal_contract::{ErrorCode, Map, Value, value};
use algal_options::ResponseFormat;
use algal_prompt::{Alternative, Attachment, Call, Token, Tool, Turn, in_order};

use super::conversation::{
    Completion, Conversation, Delta, check_length, check_stop, merged, message, no_answer, object, parts,
    text_of,
};
use super::dialect::Dialect;
use super::failure::{Failure, Fate, NO_TEXT};
use super::pictures::Pictures;
use super::{Endpoint, rejection};

/// The most that OpenAI gives for one token.
const ALTERNATIVES: u64 = 20;

pub(super) fn request(
    conversation: &Conversation,
    pictures: &Pictures,
    endpoint: &Endpoint,
    dialect: Dialect,
) -> Map {
    let Conversation { task, turns, streams, token_limit } = conversation;
    let has_tools = !task.tools().is_empty();
    let may_call = has_tools && task.is_turn();
    let format = match task.schema() {
        Some(schema) => {
            let named =
                value!({ "name": "algal_cell_output", "strict": task.can_be_strict(), "schema": schema });
            Some(value!({ "type": "json_schema", "json_schema": named }))
        }
        None => (dialect.format == ResponseFormat::JsonObject && !task.is_text() && !may_call)
            .then(|| value!({ "type": "json_object" })),
    };
    let is_unwanted = endpoint.options.params.get("logprobs") == Some(&false.into());
    let logprobs = dialect.logprobs && task.is_decision() && !is_unwanted;
    Map::of_present([
        ("model", Some(endpoint.model.as_str().into())),
        ("messages", Some(turns.iter().flat_map(|turn| messages(turn, pictures)).collect())),
        ("tools", has_tools.then(|| task.tools().iter().map(tool).collect())),
        ("tool_choice", (has_tools && !may_call).then(|| "none".into())),
        ("parallel_tool_calls", (may_call && dialect.limits_calls).then(|| false.into())),
        ("response_format", format),
        (dialect.limit_name, token_limit.map(Value::from)),
        ("logprobs", logprobs.then(|| true.into())),
        ("top_logprobs", logprobs.then(|| ALTERNATIVES.into())),
        ("stream", streams.then(|| true.into())),
        ("stream_options", (*streams && dialect.counts_streams).then(|| value!({ "include_usage": true }))),
    ])
}

fn messages(turn: &Turn, pictures: &Pictures) -> Vec<Map> {
    vec![match turn {
        Turn::System { fixed, data } if data.is_empty() => message("system", fixed),
        Turn::System { fixed, data } => message("system", format!("{fixed}\n\n{data}")),
        Turn::User(text, images) if images.is_empty() => message("user", text),
        Turn::User(text, images) => {
            message("user", Value::from_iter(parts(text, images, |image| part(image, pictures))))
        }
        Turn::Assistant(text) => message("assistant", text),
        Turn::Call(Call { id, tool, inputs, result, .. }) => {
            let function = value!({ "name": tool, "arguments": in_order(inputs) });
            let calls = value!([{ "id": id, "type": "function", "function": function }]);
            return vec![
                message("assistant", Value::Null).with("tool_calls", calls),
                message("tool", result).with("tool_call_id", id),
            ];
        }
    }]
}

fn part(attachment: &Attachment, pictures: &Pictures) -> Value {
    let url = format!("data:{};base64,{}", attachment.image.media_type, pictures.encoded(attachment));
    match attachment.is_pdf() {
        true => {
            let name = format!("document-{}.pdf", attachment.number);
            value!({ "type": "file", "file": { "filename": name, "file_data": url } })
        }
        false => value!({ "type": "image_url", "image_url": { "url": url } }),
    }
}

fn tool(Tool { name, description, parameters, .. }: &Tool) -> Value {
    let function = Value::of_present([
        ("name", Some(name.into())),
        ("description", description.as_ref().map(Value::from)),
        ("parameters", Some(parameters.clone())),
    ]);
    value!({ "type": "function", "function": function })
}

/// `has_tools` if the request had, since only then is a call looked for.
pub(super) fn completion(response: &Value, has_tools: bool) -> Result<Completion, Failure> {
    let Some([choice]) = response.get("choices").and_then(Value::as_list).map(|choices| &choices[..]) else {
        return Err(no_answer("response must contain one choice", response));
    };
    rejection::check(choice)?;
    let choice = object("choice", Some(choice))?;
    let stop = choice.get("finish_reason");
    if let Some(word @ ("error" | "insufficient_system_resource")) = stop.and_then(Value::as_str) {
        let reason = format!("the model stopped for \"{word}\"");
        return Err(Failure::new(
            ErrorCode::EffectFailed,
            "reported an error in its reply",
            Fate::Retryable,
            reason,
        ));
    }
    let call = choice.get("message").and_then(|it| it.get("tool_calls")?.as_list()?.first()?.get("function"));
    if let Some(call) = call.filter(|_| has_tools) {
        // A server may close the arguments of a call that was cut off.
        stop.into_iter().chain(choice.get("native_finish_reason")).try_for_each(check_length)?;
        return Ok(Completion::of_call(call.get("name"), call.get("arguments")));
    }
    check_stop(stop)?;
    // A gateway may call any end a normal one, and pass the model's own word on beside it.
    choice.get("native_finish_reason").map_or(Ok(()), check_length)?;
    let message = object("message", choice.get("message"))?;
    let mut parts = message.get("content").and_then(Value::as_list).into_iter().flatten();
    if let Some(why) = parts.find_map(|part| part.get("refusal")?.as_str()) {
        return Err(Failure::incomplete(format!("the model refused: {why}")));
    }
    let refusal = message.get("refusal").and_then(Value::as_str).filter(|refusal| !refusal.is_empty());
    let Some(text) =
        message.get("content").and_then(text_of).filter(|text| refusal.is_none() || !text.is_empty())
    else {
        let reason = refusal.map_or_else(
            || "the model's reply has no text".to_owned(),
            |why| format!("the model refused: {why}"),
        );
        return Err(Failure::malformed(NO_TEXT, reason));
    };
    let tokens = choice
        .get("logprobs")
        .and_then(|logprobs| logprobs.get("content")?.as_list()?.iter().map(token).collect());
    Ok(Completion { text, tokens: tokens.unwrap_or_default(), call: None })
}

/// Takes one chunk of a stream into `reply`, which gathers all of a whole reply but its text.
pub(super) fn gather(reply: &mut Map, chunk: &Value) -> Result<Delta, Failure> {
    let choice =
        chunk.get("choices").and_then(Value::as_list).and_then(|all| all.first()).unwrap_or(&Value::Null);
    rejection::check(choice)?;
    let delta = |name| choice.get("delta")?.get(name).and_then(text_of).filter(|text| !text.is_empty());
    let refusal = delta("refusal").map(|more| {
        Value::from(reply.get("refusal").and_then(Value::as_str).unwrap_or_default().to_owned() + &more)
    });
    let said = |part: &Value, name| part.get(name).filter(|it| it.as_str() != Some("")).cloned();
    let parts = [
        ("model", said(chunk, "model")),
        ("usage", said(chunk, "usage")),
        // A server may follow its reason with a chunk that has the usual one.
        ("stop_reason", said(choice, "finish_reason").filter(|_| !reply.contains_key("stop_reason"))),
        ("native_reason", said(choice, "native_finish_reason")),
        ("refusal", refusal),
    ];
    *reply = merged(reply, parts.iter().filter_map(|(name, part)| Some((*name, part.as_ref()?))));
    Ok(Delta { text: delta("content").unwrap_or_default(), is_last: false })
}

/// The reply that the gathered stream stands for.
pub(super) fn assemble(reply: &Map, text: &str) -> Map {
    let member = |name| reply.get(name).cloned().unwrap_or_default();
    let message = value!({ "content": text, "refusal": member("refusal") });
    let choice = value!({ "finish_reason": member("stop_reason"), "native_finish_reason": member("native_reason"), "message": message });
    reply.with("choices", value!([choice]))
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
    // Rounding may pass 0 by a little. What passes it by more is no logarithm.
    let logarithm = entry.get("logprob")?.as_number().filter(|it| *it < 1e-3)?;
    Some(Alternative { bytes, probability: logarithm.min(0.0).exp() })
}
