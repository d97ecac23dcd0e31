//! What every route shares: its state, reading a request, and writing an answer.

use std::sync::Arc;
use std::time::Duration;

use algal::contract::json;
use algal::{Digest, Map, Value};
use axum::body::{Body, Bytes, HttpBody};
use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::{self, HeaderMap, HeaderValue};
use axum::response::{IntoResponse, Response};
use serde::de::DeserializeOwned;
use tokio::sync::Semaphore;

use crate::access::Tokens;
use crate::pages::Pages;
use crate::refusal::{Refusal, Result};
use crate::service::Service;

/// Of any body but an image, as for a run's arguments.
pub(super) const MOST_BYTES: usize = 1 << 20;
const MOST_UPLOADS: usize = 8;
const MOST_KEY_BYTES: usize = 255;
const BODY_TIMEOUT: Duration = Duration::from_secs(60);
const JSON: &str = "application/json";

pub(super) struct Site {
    pub(super) service: Arc<Service>,
    pub(super) pages: Box<dyn Pages>,
    pub(super) tokens: Tokens,
    /// The names that it may be called by.
    pub(super) hosts: Vec<String>,
    /// The secret of its links.
    pub(super) seal: Digest,
    pub(super) uploads: Semaphore,
}

impl Site {
    pub(super) fn new(
        service: Arc<Service>,
        pages: Box<dyn Pages>,
        tokens: Tokens,
        hosts: Vec<String>,
        seal: Digest,
    ) -> Site {
        Site { service, pages, tokens, hosts, seal, uploads: Semaphore::new(MOST_UPLOADS) }
    }
}

pub(super) type Shared = Arc<Site>;
pub(super) type At = State<Shared>;
pub(super) type Answer = Result<Json>;

/// It is written canonically, so that a receipt's bytes are those of the commands.
pub(super) struct Json(pub(super) Value);

impl IntoResponse for Json {
    fn into_response(self) -> Response {
        ([(header::CONTENT_TYPE, JSON)], self.0.canonical() + "\n").into_response()
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let advice = match self.status {
            StatusCode::UNAUTHORIZED => Some([(header::WWW_AUTHENTICATE, "Bearer")]),
            StatusCode::TOO_MANY_REQUESTS => Some([(header::RETRY_AFTER, "1")]),
            _ => None,
        };
        (self.status, advice, Json(self.to_value())).into_response()
    }
}

/// A body that says that it is too long is not read at all.
pub(super) async fn bytes(body: Body, most: usize) -> Result<Bytes> {
    let too_large = || {
        let message = format!("the body is larger than the limit of {} MiB", most >> 20);
        Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, message)
    };
    if body.size_hint().lower() > most as u64 {
        return Err(too_large());
    }
    let read = tokio::time::timeout(BODY_TIMEOUT, axum::body::to_bytes(body, most)).await;
    let slow = format!("the body took more than {} seconds to arrive", BODY_TIMEOUT.as_secs());
    // The only other way to fail is a broken connection, over which nobody hears the answer.
    read.map_err(|_| Refusal::new(StatusCode::REQUEST_TIMEOUT, slow))?.map_err(|_| too_large())
}

/// An object, whatever type the request gives it. No body is an empty one.
pub(super) async fn object(body: Body) -> Result<Value> {
    let bytes = bytes(body, MOST_BYTES).await?;
    let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    if text.trim_ascii().is_empty() {
        return Ok(Map::new().into());
    }
    let unread =
        |error: algal::Error| Refusal::new(StatusCode::BAD_REQUEST, format!("the body: {}", error.message));
    let object = Some(json::parse_exact(text).map_err(unread)?).filter(|it| it.as_map().is_some());
    object.ok_or_else(|| Refusal::invalid("the body must be a JSON object"))
}

pub(super) async fn form<T: DeserializeOwned>(body: Body) -> Result<T> {
    Ok(algal::from_value(&object(body).await?)?)
}

pub(super) fn idempotency_key(headers: &HeaderMap) -> Result<Option<String>> {
    let read = |key: &HeaderValue| {
        let key = key.to_str().ok().filter(|it| (1..=MOST_KEY_BYTES).contains(&it.len()));
        let rule = || format!("Idempotency-Key must be 1 to {MOST_KEY_BYTES} characters of ASCII");
        key.map(String::from).ok_or_else(|| Refusal::invalid(rule()))
    };
    headers.get("idempotency-key").map(read).transpose()
}

/// Gives the router's own refusals the form of ours, and tells a browser to keep, guess and run nothing.
pub(super) async fn finish(mut response: Response) -> Response {
    let (status, is_json) =
        (response.status(), response.headers().get(header::CONTENT_TYPE).is_some_and(|it| it == JSON));
    if status.is_client_error() && !is_json {
        let (mut head, body) = response.into_parts();
        let said = bytes(body, MOST_BYTES).await.unwrap_or_default();
        let said = if said.is_empty() { status.to_string() } else { String::from_utf8_lossy(&said).into() };
        head.headers.remove(header::CONTENT_LENGTH);
        head.headers.insert(header::CONTENT_TYPE, HeaderValue::from_static(JSON));
        response = Response::from_parts(head, Refusal::new(status, said).into_response().into_body());
    }
    for (name, usual) in [
        (header::CACHE_CONTROL, "no-store"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CONTENT_SECURITY_POLICY, "default-src 'none'; frame-ancestors 'none'"),
    ] {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(usual));
    }
    response
}
