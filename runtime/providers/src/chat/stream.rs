//! Reading a reply that comes in pieces, and passing its text on as it does.

use std::time::Duration;

use algal_contract::{Map, Value, json};
use algal_options::Provider;
use algal_runtime::Request;

use super::endpoint::MAX_RESPONSE_BYTES;
use super::failure::Failure;
use super::http::{self, Response};
use super::{anthropic, openai, rejection};
use crate::Secrets;
use crate::showing::Showing;

/// The whole reply, as the protocol has it without a stream.
pub(super) fn read(
    response: Response,
    provider: Provider,
    request: &Request,
    secrets: &Secrets,
) -> Result<Value, Failure> {
    let (mut reply, mut text, mut is_ended) = (Map::new(), String::new(), false);
    let showing = Showing::new(request, secrets);
    response.events(|name, data| {
        if name == "error" {
            return Err(rejection::within(&json::parse(data).unwrap_or_else(|_| data.into())));
        }
        if data.trim().is_empty() {
            return Ok(true);
        }
        if data.trim() == "[DONE]" {
            is_ended = true;
            return Ok(false);
        }
        let event = json::parse(data).map_err(|_| {
            Failure::malformed("returned invalid JSON", format!("an event is not JSON: {data}"))
        })?;
        rejection::check(&event)?;
        let delta = match provider {
            Provider::OpenAi => openai::gather(&mut reply, &event)?,
            Provider::Anthropic => anthropic::gather(&mut reply, &event),
        };
        text += &delta.text;
        if text.len() > MAX_RESPONSE_BYTES {
            return Err(http::cut_short(&http::too_long(MAX_RESPONSE_BYTES), Duration::ZERO));
        }
        showing.so_far(&text);
        is_ended = delta.is_last;
        Ok(!is_ended)
    })?;
    if !is_ended && !reply.contains_key("stop_reason") {
        return Err(http::broke_off(&"the stream ended before the model did"));
    }
    showing.whole(&text);
    Ok(match provider {
        Provider::OpenAi => openai::assemble(&reply, &text),
        Provider::Anthropic => anthropic::assemble(&reply, &text),
    }
    .into())
}
