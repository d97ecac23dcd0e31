//! One HTTP exchange, never repeated and never redirected.

use std::error::Error as _;
use std::sync::Arc;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, SystemTime};
use std::{io, iter};

use algal_contract::ErrorCode;
use algal_contract::unworked::Unworked;
use algal_runtime::Cancel;
use futures_util::stream::BoxStream;
use futures_util::{FutureExt, StreamExt, TryStreamExt};
use reqwest::header::{CONTENT_TYPE, HeaderMap};
use reqwest::{Method, Url};
use sse_stream::SseStream;

use super::endpoint::MAX_RESPONSE_BYTES;
use super::failure::{Failure, Fate};
use super::pause;
use crate::background::Background;
use crate::web;

const REQUEST_FAILED: &str = "request transport failed; external completion uncertain";
/// A stream wraps each token in some hundred bytes, and so do token probabilities.
const MAX_WRAPPED_BYTES: usize = 32 * MAX_RESPONSE_BYTES;

/// All the threads that use one share its connections. It starts nothing until the first request.
pub(super) struct Client {
    server: Url,
    started: Mutex<Option<Arc<(reqwest::Client, Background)>>>,
}

pub(super) struct Exchange<'a> {
    pub(super) url: Url,
    pub(super) headers: &'a HeaderMap,
    /// A `POST` if there is one, or else a `GET`.
    pub(super) body: Option<String>,
    pub(super) timeout: Duration,
    pub(super) cancel: &'a Cancel,
}

/// A response whose body has yet to be read.
pub(super) struct Response {
    pub(super) status: u16,
    pub(super) wait: Option<Duration>,
    /// The server's own word on whether to send the request again.
    pub(super) should_retry: Option<bool>,
    pub(super) is_stream: bool,
    inner: reqwest::Response,
    started: Arc<(reqwest::Client, Background)>,
    timeout: Duration,
    cancel: Cancel,
}

pub(super) enum Unanswered {
    /// There was no connection, and may be one later.
    Unreachable(Failure),
    Failed(Failure),
}

impl Client {
    pub(super) fn new(server: &Url) -> Client {
        Client { server: server.clone(), started: Mutex::default() }
    }

    pub(super) fn send(
        &self,
        Exchange { url, headers, body, timeout, cancel }: Exchange,
    ) -> Result<Response, Unanswered> {
        let started =
            self.start().map_err(|error| Unanswered::Failed(not_sent(error.code, error.message)))?;
        let mut request =
            started.0.request(if body.is_some() { Method::POST } else { Method::GET }, url.clone());
        if let Some(body) = body {
            request = request.header(CONTENT_TYPE, "application/json").body(body);
        }
        let request = request.headers(headers.clone()).timeout(timeout);
        let sent = started
            .1
            .wait(cancel, async { request.send().await })
            .ok_or(Unanswered::Failed(Failure::cancelled()))?;
        let inner = sent.map_err(|error| unanswered(&error, &url, timeout))?;
        let status = inner.status().as_u16();
        if inner.status().is_redirection() {
            let reason = format!("{url} redirects with HTTP {status}; set the base URL to the final address");
            let failure = Failure::new(ErrorCode::EffectFailed, REQUEST_FAILED, Fate::Final, reason);
            return Err(Unanswered::Failed(Failure { is_free: true, ..failure.not_taken() }));
        }
        let header = |name| inner.headers().get(name)?.to_str().ok();
        Ok(Response {
            status,
            wait: pause::asked(inner.headers(), SystemTime::now()),
            should_retry: header("x-should-retry").and_then(|word| word.parse().ok()),
            is_stream: header("content-type").is_some_and(|kind| kind.starts_with("text/event-stream")),
            inner,
            started,
            timeout,
            cancel: cancel.clone(),
        })
    }

    fn start(&self) -> algal_contract::Result<Arc<(reqwest::Client, Background)>> {
        let mut started = self.started.lock().unwrap_or_else(PoisonError::into_inner);
        match &*started {
            Some(started) => Ok(started.clone()),
            None => Ok(started.insert(Arc::new((web::client(&self.server)?, Background::start()?))).clone()),
        }
    }
}

impl Response {
    pub(super) fn is_success(&self) -> bool {
        self.inner.status().is_success()
    }

    /// `has_tokens` if it may hold token probabilities.
    pub(super) fn bytes(self, has_tokens: bool) -> Result<Vec<u8>, Failure> {
        let limit = if has_tokens { MAX_WRAPPED_BYTES } else { MAX_RESPONSE_BYTES };
        if self.inner.content_length().is_some_and(|length| length > limit as u64) {
            let reason = too_long(limit).to_string();
            return Err(Failure::new(
                ErrorCode::BudgetExhausted,
                "response exceeds byte limit",
                Fate::Uncertain,
                reason,
            ));
        }
        // A short body comes with its headers, and then no other thread need wake.
        let mut whole = chunks(self.inner, limit).try_concat();
        let read = (&mut whole).now_or_never().or_else(|| self.started.1.wait(&self.cancel, whole));
        read.ok_or_else(Failure::cancelled)?.map_err(|error| cut_short(&error, self.timeout))
    }

    /// Gives `hear` the name and the data of each event, on this thread, until it returns false or the stream ends.
    pub(super) fn events(
        self,
        mut hear: impl FnMut(&str, &str) -> Result<bool, Failure>,
    ) -> Result<(), Failure> {
        let bytes = chunks(self.inner, MAX_WRAPPED_BYTES).map_ok(io::Cursor::new);
        let mut stream = SseStream::from_bytes_stream(bytes).boxed();
        loop {
            let (event, rest) =
                self.started.1.wait(&self.cancel, stream.into_future()).ok_or_else(Failure::cancelled)?;
            let event = event.transpose().map_err(|error| match error {
                sse_stream::Error::Body(ref cause) if let Some(error) = cause.downcast_ref() => {
                    cut_short(error, self.timeout)
                }
                other => broke_off(&other),
            })?;
            let Some(event) = event else { return Ok(()) };
            let [name, data] = [event.event, event.data].map(Option::unwrap_or_default);
            if !hear(&name, &data)? {
                return Ok(());
            }
            stream = rest;
        }
    }
}

fn chunks(response: reqwest::Response, limit: usize) -> BoxStream<'static, io::Result<Vec<u8>>> {
    let mut total = 0;
    let checked = response.bytes_stream().map(move |chunk| {
        let chunk = chunk.map_err(|error| {
            io::Error::new(
                if error.is_timeout() { io::ErrorKind::TimedOut } else { io::ErrorKind::Other },
                web::cause(&error),
            )
        })?;
        total += chunk.len();
        if total > limit { Err(too_long(limit)) } else { Ok(chunk.to_vec()) }
    });
    checked.boxed()
}

fn unanswered(error: &reqwest::Error, url: &Url, timeout: Duration) -> Unanswered {
    let reason = |detail: &str| format!("no reply from {url}{detail}");
    let cause = format!(": {}", web::cause(error));
    if !error.is_connect() {
        let (code, detail) = match error.is_timeout() {
            true => (ErrorCode::BudgetExhausted, format!(" within {} ms", timeout.as_millis())),
            false => (ErrorCode::EffectFailed, cause),
        };
        return Unanswered::Failed(Failure::new(code, REQUEST_FAILED, Fate::Uncertain, reason(&detail)));
    }
    // An `io::Error` hides what it wraps from the chain of sources.
    let mut causes = iter::successors(error.source(), |&cause| match cause.downcast_ref::<io::Error>() {
        Some(error) => error.get_ref().map(|inner| inner as _),
        None => cause.source(),
    });
    let not_sent = |cause: String| not_sent(ErrorCode::EffectFailed, reason(&cause));
    match causes.find_map(|cause| cause.downcast_ref::<rustls::Error>()) {
        Some(rustls::Error::InvalidCertificate(_)) => {
            Unanswered::Failed(not_sent(cause + "; SSL_CERT_FILE can name the authority of a private server"))
        }
        Some(_) => Unanswered::Failed(not_sent(cause)),
        None => Unanswered::Unreachable(not_sent(cause)),
    }
}

fn not_sent(code: ErrorCode, reason: String) -> Failure {
    Failure::unworked(code, Unworked::Unreachable, Fate::Final, reason).not_taken()
}

pub(super) fn cut_short(error: &io::Error, timeout: Duration) -> Failure {
    let reason = match error.kind() {
        io::ErrorKind::FileTooLarge => error.to_string(),
        io::ErrorKind::TimedOut => format!("the reply did not end within {} ms", timeout.as_millis()),
        _ => return broke_off(error),
    };
    let event = "response cancelled or exceeded byte limit; external completion uncertain";
    Failure::new(ErrorCode::BudgetExhausted, event, Fate::Uncertain, reason)
}

pub(super) fn broke_off(cause: &dyn std::fmt::Display) -> Failure {
    let event = "response transport failed; external completion uncertain";
    Failure::new(ErrorCode::EffectFailed, event, Fate::Uncertain, format!("the reply broke off: {cause}"))
}

pub(super) fn too_long(limit: usize) -> io::Error {
    io::Error::new(io::ErrorKind::FileTooLarge, format!("the reply is longer than {limit} bytes"))
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader, Write};
    use std::net::TcpListener;
    use std::sync::{Arc, Barrier};
    use std::thread;

    use super::*;

    const THREADS: usize = 8;

    /// A server that answers `THREADS` requests at a time, each with the number of its connection.
    fn server() -> Url {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/v1", listener.local_addr().unwrap()).parse().unwrap();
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
        url
    }

    /// How many connections carry five rounds of requests.
    fn connections_used(server_url: &str) -> usize {
        let (client, url) = (Client::new(&server_url.parse().unwrap()), server());
        let ask = || {
            let (headers, cancel, timeout) = (&HeaderMap::new(), &Cancel::new(), Duration::from_secs(60));
            client
                .send(Exchange { url: url.clone(), headers, body: None, timeout, cancel })
                .ok()
                .unwrap()
                .bytes(false)
                .unwrap()
        };
        let round =
            |_| thread::scope(|scope| [(); THREADS].map(|()| scope.spawn(ask)).map(|it| it.join().unwrap()));
        (0..5).flat_map(round).collect::<std::collections::BTreeSet<_>>().len()
    }

    #[test]
    fn connections_to_another_machine_are_kept_and_shared_between_threads() {
        // Only the policy comes from this URL. The requests go to the server above.
        // A connection goes back to the pool just after its reply, so a round may open a few more.
        assert!(connections_used("http://a.test/v1") < 3 * THREADS);
    }

    #[test]
    fn each_request_to_this_machine_has_its_own_connection() {
        assert_eq!(connections_used("http://localhost/v1"), 5 * THREADS);
    }
}
