//! Messages over Streamable HTTP. The protocol library keeps the session. Its own client would not let a reply be
//! vetted, nor say whether a request that failed had arrived.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use futures_util::stream::{BoxStream, StreamExt};
use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use reqwest::{Client, Method, RequestBuilder, Response, StatusCode, Url};
use rmcp::model::{ClientJsonRpcMessage, ErrorData, RequestId, ServerJsonRpcMessage};
use rmcp::transport::common::client_side_sse::ExponentialBackoff;
use rmcp::transport::common::http_header::{
    EVENT_STREAM_MIME_TYPE, HEADER_LAST_EVENT_ID, HEADER_SESSION_ID, JSON_MIME_TYPE,
};
use rmcp::transport::streamable_http_client::{
    StreamableHttpClient, StreamableHttpClientTransport, StreamableHttpClientTransportConfig,
    StreamableHttpError, StreamableHttpPostResponse as Posted,
};
use sse_stream::{Error as SseError, Sse, SseStream};

use super::message::{Alarm, MAX_MESSAGE_BYTES, Origin, Vetted, too_large, vet};
use crate::web;

type Fault = StreamableHttpError<io::Error>;
type Events = BoxStream<'static, Result<Sse, SseError>>;
type Extra = HashMap<HeaderName, HeaderValue>;

/// One for each thread that a host is likely to have. More calls wait their turn.
const CONCURRENT_CALLS: usize = 256;

#[derive(Clone)]
pub(super) struct Remote {
    pub(super) client: Client,
    pub(super) url: Url,
    pub(super) headers: HeaderMap,
    pub(super) alarm: Alarm,
}

impl Remote {
    pub(super) fn transport(self) -> StreamableHttpClientTransport<Remote> {
        // A broken stream is asked for again from its last event, which does not repeat its request.
        let mut resumption = ExponentialBackoff::default();
        (resumption.max_times, resumption.base_duration) = (Some(3), Duration::from_millis(100));
        let mut config = StreamableHttpClientTransportConfig::with_uri(self.url.as_str());
        (config.retry_config, config.max_concurrent_requests) = (Arc::new(resumption), CONCURRENT_CALLS);
        StreamableHttpClientTransport::with_client(self, config)
    }

    fn request(&self, method: Method, session: Option<&str>, extra: Extra) -> RequestBuilder {
        let request = (self.client.request(method, self.url.clone()))
            .header(ACCEPT, format!("{JSON_MIME_TYPE}, {EVENT_STREAM_MIME_TYPE}"))
            .headers(self.headers.clone())
            .headers(extra.into_iter().collect());
        session.into_iter().fold(request, |request, session| request.header(HEADER_SESSION_ID, session))
    }

    /// `asked` is the request whose reply is among them, if that is known.
    fn events(&self, response: Response, asked: Option<RequestId>) -> Events {
        let (pending, alarm) = (Arc::new(AtomicUsize::new(0)), self.alarm.clone());
        let counted = Arc::clone(&pending);
        let bytes = response.bytes_stream().map(move |piece| {
            let piece = piece.map_err(|error| io::Error::other(web::cause(&error)))?;
            let fits = counted.fetch_add(piece.len(), Ordering::Relaxed) + piece.len() <= MAX_MESSAGE_BYTES;
            if fits { Ok(piece) } else { Err(io::Error::other(too_large())) }
        });
        let events = SseStream::from_bytes_stream(bytes).map(move |event| {
            let is_too_large = pending.swap(0, Ordering::Relaxed) > MAX_MESSAGE_BYTES;
            let (mut event, vetted) = match event {
                Ok(event) if !matches!(event.event.as_deref(), None | Some("" | "message")) => {
                    return Ok(event);
                }
                Ok(mut event) => {
                    let data = event.data.take().unwrap_or_default();
                    (event, vet(data.as_bytes()))
                }
                Err(_) if is_too_large => (Sse::default(), Vetted::Unreadable(None, too_large())),
                Err(broken @ SseError::Body(_)) => return Err(broken),
                Err(fault) => {
                    (Sse::default(), Vetted::Unreadable(None, format!("the reply cannot be read: {fault}")))
                }
            };
            event.data = vetted.deliver(asked.as_ref(), &alarm);
            Ok(event)
        });
        events.boxed()
    }
}

impl StreamableHttpClient for Remote {
    type Error = io::Error;

    async fn post_message(
        &self,
        _: Arc<str>,
        message: ClientJsonRpcMessage,
        session: Option<Arc<str>>,
        _: Option<String>,
        extra: Extra,
    ) -> Result<Posted, Fault> {
        let request =
            self.request(Method::POST, session.as_deref(), extra).header(CONTENT_TYPE, JSON_MIME_TYPE);
        let sent = request.body(serde_json::to_vec(&message)?).send().await;
        let ClientJsonRpcMessage::Request(asked) = message else {
            // Nothing waits for it, and a server that is in trouble fails the next request too.
            return Ok(Posted::Accepted);
        };
        let response = match sent {
            Ok(response) => response,
            Err(error) => {
                let origin = if error.is_connect() { Origin::Undelivered } else { Origin::Unknown };
                return Ok(Posted::Json(origin.reply(asked.id, web::cause(&error)), None));
            }
        };
        if response.status() == StatusCode::NOT_FOUND && session.is_some() {
            return Err(Fault::SessionExpired);
        }
        let session = header(&response, HEADER_SESSION_ID).map(String::from);
        Ok(if is_stream(&response) {
            Posted::Sse(self.events(response, Some(asked.id)), session)
        } else {
            Posted::Json(reply(response, asked.id).await, session)
        })
    }

    async fn get_stream(
        &self,
        _: Arc<str>,
        session: Option<Arc<str>>,
        last_event: Option<String>,
        _: Option<String>,
        extra: Extra,
    ) -> Result<Events, Fault> {
        // A stream of its own would carry only what the server says unasked, for which a run has no use.
        let last_event = last_event.ok_or(Fault::ServerDoesNotSupportSse)?;
        let request = self.request(Method::GET, session.as_deref(), extra);
        let sent = request.header(HEADER_LAST_EVENT_ID, last_event).send().await;
        let response = Some(sent.map_err(io::Error::other)?).filter(is_stream);
        Ok(self.events(response.ok_or(Fault::ServerDoesNotSupportSse)?, None))
    }

    async fn delete_session(
        &self,
        _: Arc<str>,
        session: Arc<str>,
        _: Option<String>,
        extra: Extra,
    ) -> Result<(), Fault> {
        self.request(Method::DELETE, Some(&session), extra).send().await.map_err(io::Error::other)?;
        Ok(())
    }
}

/// The reply in a response that is no stream, or an error that stands for it.
async fn reply(response: Response, id: RequestId) -> ServerJsonRpcMessage {
    let status = response.status();
    // A gateway's error or a timeout says nothing of what the server did.
    let was_refused = status.is_client_error() && !matches!(status.as_u16(), 408 | 499);
    let unrefused = if status.is_server_error() { Origin::Outage } else { Origin::Unknown };
    let origin = if was_refused { Origin::Undelivered } else { unrefused };
    let body = match body(response).await {
        Ok(body) => body,
        Err(reason) => return origin.reply(id, reason),
    };
    if !status.is_success() {
        return match (status, serde_json::from_slice(&body)) {
            // So a server refuses a version or a call's parameters, often with no id.
            (StatusCode::BAD_REQUEST | StatusCode::NOT_FOUND, Ok(Refusal { error })) => {
                ServerJsonRpcMessage::error(Origin::Server.mark(error), Some(id))
            }
            _ => origin.reply(id, format!("HTTP {status} {}", String::from_utf8_lossy(&body)).trim().into()),
        };
    }
    let reason = match vet(&body) {
        Vetted::Message(message) => match serde_json::from_str(&message) {
            Ok(ServerJsonRpcMessage::Response(it)) => return ServerJsonRpcMessage::response(it.result, id),
            Ok(ServerJsonRpcMessage::Error(it)) => return ServerJsonRpcMessage::error(it.error, Some(id)),
            _ => None,
        },
        Vetted::Unreadable(_, reason) => Some(reason),
        Vetted::Noise => None,
    };
    // A maintenance page may come with any status.
    let origin = if body.trim_ascii_start().starts_with(b"<") { Origin::Outage } else { origin };
    origin.reply(id, reason.unwrap_or_else(|| format!("HTTP {status} came with no MCP reply")))
}

#[derive(serde::Deserialize)]
struct Refusal {
    error: ErrorData,
}

async fn body(mut response: Response) -> Result<Vec<u8>, String> {
    let mut body = Vec::new();
    while let Some(piece) = response.chunk().await.map_err(|error| web::cause(&error))? {
        body.extend(piece);
        if body.len() > MAX_MESSAGE_BYTES {
            return Err(too_large());
        }
    }
    Ok(body)
}

fn is_stream(response: &Response) -> bool {
    let kind = header(response, CONTENT_TYPE.as_str()).unwrap_or_default().to_ascii_lowercase();
    response.status().is_success() && kind.starts_with(EVENT_STREAM_MIME_TYPE)
}

fn header<'a>(response: &'a Response, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}
