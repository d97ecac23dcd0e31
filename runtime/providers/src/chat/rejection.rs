//! What a server means by an error.

use algal_contract::unworked::Unworked;
use algal_contract::{ErrorCode, Value, json};

use super::failure::{Failure, Fate};

/// How providers say that the money has run out, which they do with statuses that would otherwise pass.
const EXHAUSTED: [&str; 12] = [
    "insufficient_quota",
    "billing_error",
    "billing_hard_limit",
    "exceeded_current_quota",
    "credit balance is too low",
    "insufficient balance",
    "insufficient credits",
    "spending limit",
    "budget_exceeded",
    "-per-day",
    "perday",
    "limit: 0",
];
/// Errors that have no status of their own, and that sending again cannot mend.
const HOPELESS: [&str; 6] = [
    "authentication_error",
    "permission_error",
    "not_found",
    "invalid_api_key",
    "invalid_request_error",
    "unauthorized",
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

    /// Whether only another request could fare better, and no other key, address or moment.
    fn is_about_the_request(&self) -> bool {
        let is_about_the_key = self.says(&["api key", "api_key", "authentication_error", "permission_error"]);
        !matches!(self.status, 401..=409 | 429 | 500..) && !self.is_exhausted() && !is_about_the_key
    }

    fn is_exhausted(&self) -> bool {
        // Google says this of a limit for each minute too.
        self.says(&EXHAUSTED)
            || self.says(&["exceeded your current quota"]) && !self.says(&["perminute", "retry in"])
    }

    /// Groq lets the model answer, and gives an error if the answer is not the JSON that was asked for.
    pub(super) fn is_about_the_answer(&self) -> bool {
        self.says(&["json_validate_failed"])
    }

    pub(super) fn says(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.words.contains(phrase))
    }

    pub(super) fn failure(&self) -> Failure {
        let Rejection { status, explanation, .. } = self;
        let reason = format!(
            "HTTP {status}: {}",
            if explanation.is_empty() { "no reason given" } else { explanation }
        );
        if self.is_about_the_answer() {
            return Failure::malformed("structured output is invalid JSON", reason);
        }
        let fate = if self.can_pass() { Fate::Retryable } else { Fate::Final };
        let failure = Failure::unworked(ErrorCode::EffectFailed, Unworked::Status(*status), fate, reason);
        let failure = Failure { is_throttled: *status == 429, ..failure };
        if self.is_about_the_request() { failure } else { failure.not_taken() }
    }
}

/// Gateways report an error with a status of success, and so does any stream once it has begun.
pub(super) fn check(part: &Value) -> Result<(), Failure> {
    let is_empty = |error: &Value| {
        error.is_null() || error.as_map().is_some_and(|it| it.is_empty()) || *error == false.into()
    };
    let flat = Some(part).filter(|part| part.get("object").and_then(Value::as_str) == Some("error"));
    let error = part.get("error").or(flat).or_else(|| part.get("x_groq")?.get("error"));
    error.filter(|error| !is_empty(error)).map_or(Ok(()), |error| Err(within(error)))
}

/// The failure for an error that stands within a reply.
pub(super) fn within(error: &Value) -> Failure {
    let code = error.get("error").unwrap_or(error).get("code");
    let status = code.and_then(|code| code.canonical().trim_matches('"').parse().ok());
    let mut rejection = Rejection::new(500, None, error.canonical().as_bytes());
    let unstated = if rejection.says(&HOPELESS) { 400 } else { 500 };
    rejection.status = status.filter(|it| (400..600).contains(it)).unwrap_or(unstated);
    let reason = format!("the reply is an error: {}", rejection.explanation);
    // The server took the request on, so a model may have got any way along, whatever the error says.
    Failure { event: "reported an error in its reply".into(), reason, is_free: false, ..rejection.failure() }
}

/// The message in an error document, wherever this server puts it, or else the whole document.
pub(super) fn explanation(document: &Value) -> String {
    let document = document.as_list().and_then(|list| list.first()).unwrap_or(document);
    let error = document.get("error").unwrap_or(document);
    let message = error.get("message").unwrap_or(error);
    message.as_str().map_or_else(|| message.canonical(), |text| text.trim().to_owned())
}
