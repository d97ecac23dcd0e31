//! The attributes that quote a run's values. They are sent only if someone asks, and never with a credential in them.

use algal_contract::{Error, Value, value};
use algal_providers::Secrets;
use algal_runtime::{Request, ToolCall};
use opentelemetry::KeyValue;

use crate::prompt::Prompt;

pub(super) struct Content(pub(super) Secrets);

impl Content {
    pub(super) fn request(&self, request: &Request) -> KeyValue {
        let messages = Prompt::of(request).messages.into_iter();
        // The conventions have no role for the list of an agent's tools.
        let messages =
            messages.map(|(role, text)| self.message(if role == "tools" { "system" } else { role }, &text));
        KeyValue::new("gen_ai.input.messages", Value::from_iter(messages).canonical())
    }

    pub(super) fn answer(&self, answer: &Value) -> KeyValue {
        let text = answer.as_str().map_or_else(|| answer.canonical(), String::from);
        let message = self.message("assistant", &text).with("finish_reason", "stop");
        KeyValue::new("gen_ai.output.messages", value!([message]).canonical())
    }

    pub(super) fn arguments(&self, call: &ToolCall) -> KeyValue {
        KeyValue::new("gen_ai.tool.call.arguments", self.0.redact(&Value::from(&call.inputs).canonical()))
    }

    pub(super) fn result(&self, outputs: &Value) -> KeyValue {
        KeyValue::new("gen_ai.tool.call.result", self.0.redact(&outputs.canonical()))
    }

    pub(super) fn failure(&self, error: &Error) -> String {
        self.0.redact(&error.message)
    }

    fn message(&self, role: &str, text: &str) -> algal_contract::Map {
        let parts = value!([{ "type": "text", "content": self.0.redact(text) }]);
        algal_contract::Map::new().with("role", role).with("parts", parts)
    }
}
