//! Standard input and output. The protocol library stops at the first message that it cannot decode, so each one
//! is read here first, and passed on only if it is sound.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufRead, Read, Write};
use std::pin::Pin;
use std::sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError};
use std::task::{Context, Poll};

use serde::Deserialize;
use serde_json::Value;
use tokio::io::{AsyncWrite, AsyncWriteExt};
use tokio::runtime::Handle;
use tower_lsp_server::jsonrpc::{Error, Id, Request, Response};
use tower_lsp_server::ls_types::notification::Notification;

use crate::{Ending, mend};

const MAX_HEADER_BYTES: u64 = 4096;
const MAX_BODY_BYTES: u64 = 4 << 20;
/// Each object takes most of a kilobyte once it is read, however short its text.
const MAX_BRACES: usize = 65_536;

/// Standard output. Each write is whole messages, so threads can share it.
#[derive(Clone, Default)]
pub(crate) struct Output {
    first_reply: Arc<OnceLock<()>>,
}

/// Passes messages from standard input to `server` until `exit` or the end of input, but for those that `take` takes.
///
/// `exit` itself is kept back: at the end of its input the library answers what is pending, and on `exit` it does not.
pub(crate) fn relay(
    mut server: impl AsyncWrite + Unpin,
    take: impl Fn(&Value) -> bool,
    output: &Output,
    runtime: &Handle,
) -> Ending {
    let mut input = io::stdin().lock();
    let mut ending = Ending::Abrupt;
    while let Some(body) = read_frame(&mut input) {
        let message = match body.map_err(|error| (Id::Null, Box::new(error))).and_then(|body| decode(&body)) {
            Ok(message) => message,
            Err((id, error)) => {
                let reply = serde_json::to_string(&Response::from_error(id, *error)).unwrap_or_default();
                _ = write(frame(&reply).as_bytes());
                continue;
            }
        };
        let method = message["method"].as_str();
        if method == Some("exit") {
            break;
        }
        if take(&message) {
            continue;
        }
        _ = runtime.block_on(server.write_all(frame(&message.to_string()).as_bytes()));
        match method.filter(|_| message.get("id").is_some()) {
            // Whatever reached the library before its answer would be dropped.
            Some("initialize") => _ = output.first_reply.wait(),
            Some("shutdown") => ending = Ending::Orderly,
            _ => {}
        }
    }
    _ = runtime.block_on(server.shutdown());
    ending
}

/// The body of the next message. Lines that are no part of one are skipped.
fn read_frame(input: &mut impl BufRead) -> Option<Result<Vec<u8>, Error>> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        input.take(MAX_HEADER_BYTES).read_until(b'\n', &mut line).ok().filter(|read| *read > 0)?;
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        if let Some((_, value)) = line.rsplit_once("content-length:") {
            length = value.trim().parse().ok();
        } else if let Some(length) = length.filter(|_| line.trim().is_empty()) {
            if length > MAX_BODY_BYTES {
                io::copy(&mut input.take(length), &mut io::sink()).ok()?;
                return Some(Err(too_large(format_args!("{} MiB", MAX_BODY_BYTES >> 20))));
            }
            let mut body = Vec::new();
            input.take(length).read_to_end(&mut body).ok()?;
            return (body.len() as u64 == length).then_some(Ok(body));
        }
    }
}

fn too_large(limit: impl Display) -> Error {
    let message = format!("a message is larger than the limit of {limit}");
    Error { message: message.into(), ..Error::invalid_request() }
}

fn decode(body: &[u8]) -> Result<Value, (Id, Box<Error>)> {
    if body.iter().filter(|byte| **byte == b'{').count() > MAX_BRACES {
        return Err((Id::Null, too_large(format_args!("{MAX_BRACES} opening braces")).into()));
    }
    let mut message: Value = serde_json::from_slice(body)
        .or_else(|_| serde_json::from_str(&mend::text(body)))
        .map_err(|_| (Id::Null, Error::parse_error().into()))?;
    mend::message(&mut message);
    if message.get("method").is_some() {
        let id = || Id::deserialize(&message["id"]).unwrap_or(Id::Null);
        Request::deserialize(&message).map_err(|_| (id(), Error::invalid_request().into()))?;
    } else if !message.is_object() || Response::deserialize(&message).is_err() {
        return Err((Id::Null, Error::invalid_request().into()));
    }
    Ok(message)
}

/// Writes a notification from this thread, which saves waking another.
pub(crate) fn notify<N: Notification>(params: &N::Params) {
    let params = serde_json::to_string(params).unwrap_or_default();
    _ = write(
        frame(&format!(r#"{{"jsonrpc":"2.0","method":"{}","params":{params}}}"#, N::METHOD)).as_bytes(),
    );
}

fn frame(body: &str) -> String {
    format!("Content-Length: {}\r\n\r\n{body}", body.len())
}

fn write(bytes: &[u8]) -> io::Result<()> {
    // The standard handle would write up to the last line end and then the rest, and so wake the editor twice.
    static OUTPUT: LazyLock<Mutex<io::Result<File>>> = LazyLock::new(|| {
        #[cfg(unix)]
        let handle = std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned();
        #[cfg(windows)]
        let handle = std::os::windows::io::AsHandle::as_handle(&io::stdout()).try_clone_to_owned();
        Mutex::new(handle.map(File::from))
    });
    OUTPUT
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .as_mut()
        .map_err(|error| error.kind())?
        .write_all(bytes)
}

/// It blocks, which saves two thread switches a message. Input is still read meanwhile, so no client can deadlock.
impl AsyncWrite for Output {
    fn poll_write(self: Pin<&mut Self>, _: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.first_reply.get_or_init(|| ());
        Poll::Ready(write(bytes).map(|()| bytes.len()))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}
