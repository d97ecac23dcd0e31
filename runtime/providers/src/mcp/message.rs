//! A server's messages on their way to the protocol library, which would drop one that it cannot read, round a whole
//! number past 64 bits, and give its own failures the form of the server's.

use std::time::Duration;

use algal_contract::json;
use rmcp::model::{ErrorData, JsonRpcError, RequestId, ServerJsonRpcMessage};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use tokio::sync::watch;

pub(super) const MAX_MESSAGE_BYTES: usize = 32 << 20;
/// The member of an error's data that holds its [`Origin`].
const ORIGIN: &str = "algal/origin";
/// What looked like a broken reply may have been a server's log of the one that follows.
const SECOND_THOUGHTS: Duration = Duration::from_millis(250);

/// Where an error comes from, which says whether its request was carried out.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Origin {
    /// The server answered with it.
    Server,
    /// The request never got as far as the server's tools.
    Undelivered,
    /// The request may have been carried out.
    Unknown,
    /// The same, and the service is plainly in trouble.
    Outage,
}

impl Origin {
    pub(super) fn of(error: &ErrorData) -> Origin {
        let mark = error.data.as_ref().and_then(|data| Origin::deserialize(data.get(ORIGIN)?).ok());
        mark.unwrap_or(Origin::Unknown)
    }

    /// What stands for the reply to a request.
    pub(super) fn reply(self, id: RequestId, reason: String) -> ServerJsonRpcMessage {
        ServerJsonRpcMessage::error(self.mark(ErrorData::internal_error(reason, None)), Some(id))
    }

    pub(super) fn mark(self, mut error: ErrorData) -> ErrorData {
        error.data.take_if(|data| !data.is_object());
        error.data.get_or_insert_default()[ORIGIN] = json!(self);
        error
    }
}

pub(super) enum Vetted {
    /// JSON on one line, which the library can read.
    Message(String),
    /// A reply that cannot be used, with the request that it answers if that shows.
    Unreadable(Option<RequestId>, String),
    /// No reply, such as a line of a log.
    Noise,
}

/// All that is needed of a message to say whose it is. Reading it passes over bad text and deep nesting.
#[derive(Deserialize)]
struct Envelope {
    jsonrpc: Option<IgnoredAny>,
    id: Option<RequestId>,
    method: Option<IgnoredAny>,
}

pub(super) fn vet(bytes: &[u8]) -> Vetted {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let fault = match read(bytes) {
        Ok(message) => return Vetted::Message(message),
        Err(fault) => format!("the reply cannot be read: {fault}"),
    };
    let text = String::from_utf8_lossy(bytes);
    let has = |key: &str| text.contains(&format!("\"{key}\""));
    match serde_json::from_str(&text) {
        Ok(Envelope { method: Some(_), .. }) => Vetted::Noise,
        Ok(Envelope { jsonrpc: Some(_), id, .. }) => Vetted::Unreadable(id, fault),
        _ if has("jsonrpc") && !has("method")
            || has("id") && (has("result") || has("error") && has("code")) =>
        {
            Vetted::Unreadable(None, fault)
        }
        _ => Vetted::Noise,
    }
}

fn read(bytes: &[u8]) -> Result<String, String> {
    let mut message: Json =
        serde_json::from_slice(&json::quote_rounded(bytes)).map_err(|it| it.to_string())?;
    // The order must not depend on whether another crate turns on serde_json's `preserve_order`.
    message.sort_all_objects();
    match ServerJsonRpcMessage::deserialize(&message) {
        Ok(ServerJsonRpcMessage::Error(JsonRpcError { id: None, error, .. })) => {
            Err(format!("it is an error that names no request: {}", error.message))
        }
        Ok(ServerJsonRpcMessage::Error(JsonRpcError { id, error, .. })) => {
            Ok(json!(ServerJsonRpcMessage::error(Origin::Server.mark(error), id)).to_string())
        }
        Ok(_) => Ok(message.to_string()),
        Err(_) => Err("it is no JSON-RPC message".into()),
    }
}

pub(super) fn too_large() -> String {
    format!("an MCP message is larger than the limit of {} MiB", MAX_MESSAGE_BYTES >> 20)
}

/// Ends the wait of every request under way, for an unreadable reply that could be any one's.
#[derive(Clone, Default)]
pub(super) struct Alarm(watch::Sender<String>);

impl Alarm {
    pub(super) fn raise(&self, reason: String) {
        self.0.send_replace(reason);
    }

    /// What `work` gives, or the reason for an alarm that was raised during it.
    pub(super) async fn guard<T>(&self, work: impl Future<Output = T>) -> Result<T, String> {
        let mut raised = self.0.subscribe();
        let alarm = async {
            _ = raised.changed().await;
            tokio::time::sleep(SECOND_THOUGHTS).await;
        };
        tokio::select! {
            biased;
            done = work => Ok(done),
            () = alarm => Err(self.0.borrow().clone()),
        }
    }
}

impl Vetted {
    /// What the library is to get for it. `asked` is the only request that it could answer, if there is just one.
    pub(super) fn deliver(self, asked: Option<&RequestId>, alarm: &Alarm) -> Option<String> {
        match self {
            Vetted::Message(message) => return Some(message),
            Vetted::Unreadable(id, reason) => match asked.cloned().or(id) {
                Some(id) => return Some(json!(Origin::Unknown.reply(id, reason)).to_string()),
                None => alarm.raise(reason),
            },
            Vetted::Noise => {}
        }
        None
    }
}
