//! One HTTP exchange, never repeated and never redirected.

use std::io::ErrorKind;
use std::sync::OnceLock;
use std::time::{Duration, SystemTime};

use algal_contract::{ErrorCode, Value, json};
use ureq::{Agent, Error, RequestBuilder, Timeout};

use super::credential::Credential;
use super::endpoint::MAX_RESPONSE_BYTES;
use super::failure::{Failure, Fate};
use super::{Endpoint, Protocol, anthropic, pause};

const REQUEST_FAILED: &str = "request transport failed; external completion uncertain";

#[derive(Default)]
pub(super) struct Client(OnceLock<Agent>);

pub(super) struct Response {
    pub(super) status: u16,
    pub(super) wait: Option<Duration>,
    pub(super) body: Vec<u8>,
}

impl Client {
    /// A `POST` if there is a body, or else a `GET`.
    pub(super) fn exchange(
        &self,
        endpoint: &Endpoint,
        credential: &Credential,
        resource: &str,
        body: Option<&Value>,
        timeout: Duration,
    ) -> Result<Response, Failure> {
        let (agent, url) = (self.0.get_or_init(|| agent(endpoint)), endpoint.url(resource));
        let sent = match body {
            Some(body) => prepare(agent.post(&url), endpoint.protocol, credential, timeout)
                .content_type("application/json")
                .send(body.canonical()),
            None => prepare(agent.get(&url), endpoint.protocol, credential, timeout).call(),
        };
        let (head, mut body) = sent.map_err(|error| unanswered(&error, &url, timeout))?.into_parts();
        if head.status.is_redirection() {
            let reason = format!(
                "{url} redirects with HTTP {}; set the base URL to the final address",
                head.status.as_u16()
            );
            return Err(Failure::new(ErrorCode::EffectFailed, REQUEST_FAILED, Fate::Uncertain, reason));
        }
        let bytes = if body.content_length().is_some_and(|length| length > MAX_RESPONSE_BYTES) {
            Err(Failure::new(
                ErrorCode::BudgetExhausted,
                "response exceeds byte limit",
                Fate::Uncertain,
                too_long(),
            ))
        } else {
            body.with_config()
                .limit(MAX_RESPONSE_BYTES)
                .read_to_vec()
                .map_err(|error| cut_short(&error, timeout))
        };
        // An error's status settles the request, whatever becomes of its explanation.
        let body = if head.status.is_success() { bytes? } else { bytes.unwrap_or_default() };
        Ok(Response {
            status: head.status.as_u16(),
            wait: pause::asked(&head.headers, SystemTime::now()),
            body,
        })
    }
}

impl Response {
    pub(super) fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    pub(super) fn rejection(&self) -> Failure {
        let said = json::parse(&self.body).map_or_else(
            |_| String::from_utf8_lossy(&self.body).into_owned(),
            |document| explanation(&document),
        );
        let event = format!("returned HTTP {}; response body withheld", self.status);
        let reason = format!(
            "HTTP {}: {}",
            self.status,
            if said.trim().is_empty() { "no reason given" } else { said.trim() }
        );
        Failure::new(ErrorCode::EffectFailed, event, Fate::Retryable, reason)
    }
}

/// The message in an error document, wherever this server puts it, or else the whole document.
pub(super) fn explanation(document: &Value) -> String {
    let error = document.get("error").unwrap_or(document);
    let message = error.get("message").unwrap_or(error);
    message.as_str().map_or_else(|| message.canonical(), str::to_owned)
}

fn agent(endpoint: &Endpoint) -> Agent {
    // This fails only if a provider is installed already.
    #[expect(deprecated, reason = "`ring` lacks post-quantum key exchange, but builds far faster")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let config = Agent::config_builder()
        .http_status_as_error(false)
        .max_redirects(0)
        // A kept connection that the server has just closed would make a request's fate unknown.
        .max_idle_connections(0)
        .user_agent(concat!("algal/", env!("CARGO_PKG_VERSION")));
    if endpoint.is_loopback() { config.proxy(None) } else { config }.build().into()
}

fn prepare<B>(
    request: RequestBuilder<B>,
    protocol: Protocol,
    credential: &Credential,
    timeout: Duration,
) -> RequestBuilder<B> {
    let request = request.config().timeout_global(Some(timeout)).build();
    let request = match protocol {
        Protocol::OpenAi => request,
        Protocol::Anthropic => request.header("anthropic-version", anthropic::VERSION),
    };
    match credential.key.as_deref() {
        // Servers that follow an older version of the protocol read only `x-api-key`.
        Some(secret) if protocol == Protocol::Anthropic => {
            request.header("authorization", format!("Bearer {secret}")).header("x-api-key", secret)
        }
        Some(secret) => request.header("authorization", format!("Bearer {secret}")),
        None => request,
    }
}

fn unanswered(error: &Error, url: &str, timeout: Duration) -> Failure {
    let never_sent = match error {
        Error::Io(error) => error.kind() == ErrorKind::ConnectionRefused,
        Error::HostNotFound | Error::ConnectionFailed | Error::ConnectProxyFailed(_) => true,
        Error::Timeout(stage) => matches!(stage, Timeout::Resolve | Timeout::Connect),
        _ => false,
    };
    let (code, reason) = match error {
        Error::Timeout(_) => {
            (ErrorCode::BudgetExhausted, format!("no reply from {url} within {} ms", timeout.as_millis()))
        }
        Error::Io(error) => (ErrorCode::EffectFailed, format!("no reply from {url}: {error}")),
        _ => (ErrorCode::EffectFailed, format!("no reply from {url}: {error}")),
    };
    Failure::new(code, REQUEST_FAILED, if never_sent { Fate::Final } else { Fate::Uncertain }, reason)
}

fn cut_short(error: &Error, timeout: Duration) -> Failure {
    let cancelled = (
        ErrorCode::BudgetExhausted,
        "response cancelled or exceeded byte limit; external completion uncertain",
    );
    let ((code, event), reason) = match error {
        Error::BodyExceedsLimit(_) => (cancelled, too_long()),
        Error::Timeout(_) => (cancelled, format!("the reply did not end within {} ms", timeout.as_millis())),
        _ => (
            (ErrorCode::EffectFailed, "response transport failed; external completion uncertain"),
            format!("the reply broke off: {error}"),
        ),
    };
    Failure::new(code, event, Fate::Uncertain, reason)
}

fn too_long() -> String {
    format!("the reply is longer than {MAX_RESPONSE_BYTES} bytes")
}
