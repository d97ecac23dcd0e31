//! One HTTP exchange, never repeated and never redirected.

use std::io::ErrorKind;
use std::sync::OnceLock;
use std::time::{Duration, SystemTime};

use algal_contract::{ErrorCode, Value, json};
use ureq::{Agent, Error, RequestBuilder, Timeout};

use super::credential::Credential;
use super::endpoint::MAX_RESPONSE_BYTES;
use super::failure::{Failure, Fate};
use super::{Endpoint, Provider, anthropic, pause};

const REQUEST_FAILED: &str = "request transport failed; external completion uncertain";
/// One for each of the most jobs that a run can have.
const KEPT_CONNECTIONS: usize = 64;
/// A server that closes a kept connection just as it is used leaves the request's fate unknown. Common servers wait
/// 5 seconds or more before they close one.
const LONGEST_IDLE: Duration = Duration::from_secs(3);

/// All the threads that use one share its connections.
pub(super) struct Client {
    agent: OnceLock<Agent>,
    kept_connections: usize,
}

pub(super) struct Response {
    pub(super) status: u16,
    pub(super) wait: Option<Duration>,
    pub(super) body: Vec<u8>,
}

impl Client {
    pub(super) fn for_endpoint(endpoint: &Endpoint) -> Client {
        // On this machine a new connection costs next to nothing, and an idle one can block a simple server.
        let kept_connections = if endpoint.is_loopback() { 0 } else { KEPT_CONNECTIONS };
        Client { agent: OnceLock::new(), kept_connections }
    }

    /// A `POST` if there is a body, or else a `GET`.
    pub(super) fn exchange(
        &self,
        endpoint: &Endpoint,
        credential: &Credential,
        resource: &str,
        body: Option<&Value>,
        timeout: Duration,
    ) -> Result<Response, Failure> {
        let (agent, url) =
            (self.agent.get_or_init(|| agent(endpoint, self.kept_connections)), endpoint.url(resource));
        let sent = match body {
            Some(body) => prepare(agent.post(&url), endpoint.provider(), credential, timeout)
                .content_type("application/json")
                .send(body.canonical()),
            None => prepare(agent.get(&url), endpoint.provider(), credential, timeout).call(),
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

fn agent(endpoint: &Endpoint, kept_connections: usize) -> Agent {
    // This fails only if a provider is installed already.
    #[expect(deprecated, reason = "`ring` lacks post-quantum key exchange, but builds far faster")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let config = Agent::config_builder()
        .http_status_as_error(false)
        .max_redirects(0)
        .max_idle_connections(kept_connections)
        .max_idle_connections_per_host(kept_connections)
        .max_idle_age(LONGEST_IDLE)
        .user_agent(concat!("algal/", env!("CARGO_PKG_VERSION")));
    if endpoint.is_loopback() { config.proxy(None) } else { config }.build().into()
}

fn prepare<B>(
    request: RequestBuilder<B>,
    provider: Provider,
    credential: &Credential,
    timeout: Duration,
) -> RequestBuilder<B> {
    let request = request.config().timeout_global(Some(timeout)).build();
    let request = match provider {
        Provider::OpenAi => request,
        Provider::Anthropic => request.header("anthropic-version", anthropic::VERSION),
    };
    match credential.key.as_deref() {
        // Servers that follow an older version of the protocol read only `x-api-key`.
        Some(secret) if provider == Provider::Anthropic => {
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

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader, Write};
    use std::net::TcpListener;
    use std::sync::{Arc, Barrier};
    use std::thread;

    use super::super::endpoint::tests::at;
    use super::*;

    const THREADS: usize = 8;

    /// A server that answers `THREADS` requests at a time, each with the number of its connection.
    fn server() -> Endpoint {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let endpoint = at(&format!("http://{}/v1", listener.local_addr().unwrap()));
        let all_asked = Arc::new(Barrier::new(THREADS));
        thread::spawn(move || {
            for (number, stream) in listener.incoming().flatten().enumerate() {
                let all_asked = all_asked.clone();
                thread::spawn(move || {
                    for _ in BufReader::new(&stream).lines().map_while(Result::ok).filter(String::is_empty) {
                        all_asked.wait();
                        let reply = format!("HTTP/1.1 200 OK\r\ncontent-length: 4\r\n\r\n{number:04}");
                        (&stream).write_all(reply.as_bytes()).unwrap();
                    }
                });
            }
        });
        endpoint
    }

    /// How many connections carry five rounds of requests.
    fn connections_used(client: &Client) -> usize {
        let (endpoint, credential) = (server(), Credential::read(None).unwrap());
        let ask =
            || client.exchange(&endpoint, &credential, "models", None, Duration::from_secs(60)).unwrap().body;
        let round =
            |_| thread::scope(|scope| [(); THREADS].map(|()| scope.spawn(ask)).map(|it| it.join().unwrap()));
        (0..5).flat_map(round).collect::<std::collections::BTreeSet<_>>().len()
    }

    #[test]
    fn connections_to_another_machine_are_kept_and_shared_between_threads() {
        // Only the policy comes from this URL. The requests go to the server above.
        assert_eq!(connections_used(&Client::for_endpoint(&at("https://a.test/v1"))), THREADS);
    }

    #[test]
    fn each_request_to_this_machine_has_its_own_connection() {
        assert_eq!(connections_used(&Client::for_endpoint(&at("http://localhost/v1"))), 5 * THREADS);
    }
}
