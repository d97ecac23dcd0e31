//! Why a request was not carried out.

use algal::{Error, ErrorCode, Value, value};
use axum::http::StatusCode;

pub(crate) type Result<T, E = Refusal> = std::result::Result<T, E>;

#[derive(Debug)]
pub(crate) struct Refusal {
    pub(crate) status: StatusCode,
    code: &'static str,
    pub(crate) message: String,
    /// Of a run that the store could not keep. There is no other copy.
    receipt: Option<Value>,
}

impl Refusal {
    pub(crate) fn new(status: StatusCode, message: impl Into<String>) -> Refusal {
        let code = match status {
            StatusCode::UNAUTHORIZED => "UNAUTHORIZED",
            StatusCode::FORBIDDEN => "FORBIDDEN",
            StatusCode::NOT_FOUND => "NOT_FOUND",
            StatusCode::CONFLICT => "CONFLICT",
            StatusCode::PAYLOAD_TOO_LARGE => "TOO_LARGE",
            StatusCode::UNPROCESSABLE_ENTITY => "INVALID",
            StatusCode::TOO_MANY_REQUESTS => "BUSY",
            _ if status.is_client_error() => "BAD_REQUEST",
            _ => ErrorCode::Internal.as_str(),
        };
        Refusal { status, code, message: message.into(), receipt: None }
    }

    pub(crate) fn forbidden(message: impl Into<String>) -> Refusal {
        Refusal::new(StatusCode::FORBIDDEN, message)
    }

    pub(crate) fn missing(message: impl Into<String>) -> Refusal {
        Refusal::new(StatusCode::NOT_FOUND, message)
    }

    pub(crate) fn conflict(message: impl Into<String>) -> Refusal {
        Refusal::new(StatusCode::CONFLICT, message)
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Refusal {
        Refusal::new(StatusCode::UNPROCESSABLE_ENTITY, message)
    }

    pub(crate) fn with_receipt(self, receipt: Value) -> Refusal {
        Refusal { receipt: Some(receipt), ..self }
    }

    pub(crate) fn to_value(&self) -> Value {
        Value::of_present([
            ("error", Some(value!({ "code": self.code, "message": &self.message }))),
            ("receipt", self.receipt.clone()),
        ])
    }
}

impl From<Error> for Refusal {
    fn from(Error { code, message }: Error) -> Refusal {
        let status = match code {
            ErrorCode::ParseFailed | ErrorCode::TypeMismatch | ErrorCode::InputMissing => {
                StatusCode::UNPROCESSABLE_ENTITY
            }
            ErrorCode::StoreMiss => StatusCode::NOT_FOUND,
            ErrorCode::CapabilityDenied => StatusCode::CONFLICT,
            ErrorCode::BudgetExhausted => StatusCode::PAYLOAD_TOO_LARGE,
            ErrorCode::MailboxFull => StatusCode::TOO_MANY_REQUESTS,
            // Clients send a request again after a 5xx, which no missing model or tool would mend.
            ErrorCode::EffectUnbound | ErrorCode::ToolUnknown => StatusCode::FAILED_DEPENDENCY,
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Refusal { status, code: code.as_str(), message, receipt: None }
    }
}
