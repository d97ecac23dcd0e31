//! A failed attempt: what the receipt records, and what only the person is told.

use std::time::Duration;

use algal_contract::ErrorCode;
use algal_contract::unworked::{ANTHROPIC_SUBJECT, OPENAI_SUBJECT, Unworked};
use algal_runtime::Reply;

use algal_options::Provider;

pub(super) const NO_TEXT: &str = "message content must be text";
const INCOMPLETE: &str = "did not complete the output";

/// Whether a failed request may be sent again.
#[derive(Clone, Copy, Debug)]
pub(super) enum Fate {
    Retryable,
    Final,
    Uncertain,
}

#[derive(Debug)]
pub(super) struct Failure {
    pub(super) code: ErrorCode,
    /// Fixed words, with nothing in them that the provider wrote.
    pub(super) event: String,
    pub(super) fate: Fate,
    /// May quote the provider, and so the credential.
    pub(super) reason: String,
    /// As in [`Reply::not_taken`].
    pub(super) not_taken: Option<Duration>,
    /// Whether it is certain that no model worked on the request.
    pub(super) is_free: bool,
    /// Whether it is for too many requests.
    pub(super) is_throttled: bool,
}

impl Failure {
    pub(super) fn new(
        code: ErrorCode,
        event: impl Into<String>,
        fate: Fate,
        reason: impl Into<String>,
    ) -> Failure {
        Failure {
            code,
            event: event.into(),
            fate,
            reason: reason.into(),
            not_taken: None,
            is_free: false,
            is_throttled: false,
        }
    }

    /// One that costs nothing, in the words by which a receipt shows that.
    pub(super) fn unworked(code: ErrorCode, why: Unworked, fate: Fate, reason: impl Into<String>) -> Failure {
        Failure { is_free: true, ..Failure::new(code, why.to_string(), fate, reason) }
    }

    /// No model worked on the request, and time or a person can remove the obstacle.
    pub(super) fn not_taken(self) -> Failure {
        Failure { not_taken: Some(Duration::ZERO), ..self }
    }

    pub(super) fn malformed(event: impl Into<String>, reason: impl Into<String>) -> Failure {
        Failure::new(ErrorCode::EffectUnparseable, event, Fate::Retryable, reason)
    }

    pub(super) fn incomplete(reason: impl Into<String>) -> Failure {
        Failure::malformed(INCOMPLETE, reason)
    }

    /// Whether the fault lies with what the model wrote, and not with the server.
    pub(super) fn is_the_models(&self) -> bool {
        [INCOMPLETE, NO_TEXT].contains(&self.event.as_str())
    }

    /// The run records a cancelled call in its own words.
    pub(super) fn cancelled() -> Failure {
        Failure::new(ErrorCode::EffectFailed, "was not waited for", Fate::Final, "cancelled")
    }

    pub(super) fn reply(&self, provider: Provider) -> Reply {
        let subject = match provider {
            Provider::OpenAi => OPENAI_SUBJECT,
            Provider::Anthropic => ANTHROPIC_SUBJECT,
        };
        let mut reply = Reply::error(self.code, format!("{subject}{}", self.event));
        (reply.not_taken, reply.is_free) = (self.not_taken, Some(self.is_free));
        match self.fate {
            Fate::Retryable => reply,
            Fate::Final => reply.without_retry(),
            Fate::Uncertain => reply.uncertain(),
        }
    }
}
