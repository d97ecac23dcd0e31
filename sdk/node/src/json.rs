//! Values and failures as they cross to JavaScript.

use algal::Value;
use algal::contract::json::parse_exact;
use algal_bridge::Failure;

/// `what` names the value for the error.
pub(crate) fn read(what: &str, text: &str) -> napi::Result<Value> {
    parse_exact(text).map_err(|error| thrown(Failure::argument(format!("{what}: {}", error.message))))
}

pub(crate) fn settings(text: &str) -> napi::Result<Value> {
    read("the options", text)
}

pub(crate) fn thrown(failure: Failure) -> napi::Error {
    napi::Error::from_reason(failure.to_value().canonical())
}
