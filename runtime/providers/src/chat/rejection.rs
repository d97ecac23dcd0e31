//! What a server means by an error.

use algal_contract::{ErrorCode, Value, json};

use super::failure::{Failure, Fate};

/// How providers say that the money has run out, which they do with statuses that would otherwise pass.
const EXHAUSTED: [&str; 7] = [
    "insufficient_quota",
    "billing_error",
    "billing_hard_limit",
    "exceeded_current_quota",
    "credit balance is too low",
    "insufficient balance",
    "insufficient credits",
];

pub(super) struct Rejection {
    pub(super) status: u16,
    /// All that the server said, in lower case.
    pub(super) words: String,
    explanation: String,
    should_retry: Option<bool>,
}

impl Rejection {
    pub(super) fn new(status: u16, should_retry: Option<bool>, body: &[u8]) -> Rejection {
        let text = String::from_utf8_lossy(body);
        let explanation =
            json::parse(body).map_or_else(|_| text.trim().to_owned(), |document| explanation(&document));
        Rejection { status, words: text.to_lowercase(), explanation, should_retry }
    }

    /// Whether it was refused before any work, for a reason that time may mend.
    pub(super) fn can_pass(&self) -> bool {
        matches!(self.status, 408 | 409 | 429 | 500..)
            && self.should_retry != Some(false)
            && !self.is_exhausted()
    }

    fn is_exhausted(&self) -> bool {
        EXHAUSTED.iter().any(|phrase| self.words.contains(phrase))
    }

    pub(super) fn failure(&self) -> Failure {
        let Rejection { status, explanation, .. } = self;
        let reason = format!(
            "HTTP {status}: {}",
            if explanation.is_empty() { "no reason given" } else { explanation }
        );
        let fate = if self.can_pass() { Fate::Retryable } else { Fate::Final };
        Failure::new(
            ErrorCode::EffectFailed,
            format!("returned HTTP {status}; response body withheld"),
            fate,
            reason,
        )
    }
}

/// Gateways report an error with a status of success, and so does any stream once it has begun.
pub(super) fn check(part: &Value) -> Result<(), Failure> {
    let is_empty = |error: &Value| {
        error.is_null() || error.as_map().is_some_and(|it| it.is_empty()) || *error == false.into()
    };
    let Some(error) = part.get("error").filter(|error| !is_empty(error)) else { return Ok(()) };
    let status = error.get("code").and_then(Value::as_u64).and_then(|code| code.try_into().ok());
    let rejection = Rejection::new(
        status.filter(|it| (400..600).contains(it)).unwrap_or(500),
        None,
        error.canonical().as_bytes(),
    );
    let (event, reason) =
        ("reported an error in its reply", format!("the reply is an error: {}", explanation(part)));
    Err(Failure { event: event.into(), reason, ..rejection.failure() })
}

/// The message in an error document, wherever this server puts it, or else the whole document.
pub(super) fn explanation(document: &Value) -> String {
    let document = document.as_list().and_then(|list| list.first()).unwrap_or(document);
    let error = document.get("error").unwrap_or(document);
    let message = error.get("message").unwrap_or(error);
    message.as_str().map_or_else(|| message.canonical(), |text| text.trim().to_owned())
}
