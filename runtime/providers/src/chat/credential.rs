//! Reading the credential, and keeping it out of whatever the provider sends back.

use std::env;

use algal_contract::{ErrorCode, Map, Value};

use super::failure::{Failure, Fate};

const MASK: &str = "[redacted]";

/// It has no `Debug`, so that it cannot be printed by accident.
#[derive(Default)]
pub(super) struct Credential(Option<String>);

impl Credential {
    pub(super) fn read(variable: Option<&str>) -> Result<Credential, Failure> {
        let Some(name) = variable else { return Ok(Credential(None)) };
        let unbound = |event, reason| Failure::new(ErrorCode::EffectUnbound, event, Fate::Retryable, reason);
        let Some(value) = env::var_os(name) else {
            let reason = format!("the environment variable {name} is not set");
            return Err(unbound("provider credential environment variable is not configured", reason));
        };
        let is_header =
            |text: &&str| text.len() <= 8192 && text.bytes().all(|byte| matches!(byte, b' '..=b'~'));
        // A server drops the spaces around a header, and would echo the rest.
        match value.to_str().filter(is_header).map(str::trim).filter(|secret| !secret.is_empty()) {
            Some(secret) => Ok(Credential(Some(secret.to_owned()))),
            None => Err(unbound(
                "invalid provider credential configuration",
                format!("the environment variable {name} must hold one line of 1 to 8192 ASCII characters"),
            )),
        }
    }

    pub(super) fn secret(&self) -> Option<&str> {
        self.0.as_deref()
    }

    pub(super) fn redact(&self, text: &str) -> String {
        let Some(secret) = self.secret() else { return text.to_owned() };
        // A reason may quote JSON, in which the credential is escaped.
        let quoted = Value::from(secret).canonical();
        let escaped = &quoted[1..quoted.len() - 1];
        let text = text.replace(secret, MASK);
        let text = if escaped == secret { text } else { text.replace(escaped, MASK) };
        if secret.contains('/') { text.replace(&escaped.replace('/', "\\/"), MASK) } else { text }
    }

    pub(super) fn redact_value(&self, value: &Value) -> Value {
        match value {
            Value::Text(text) => self.redact(text).into(),
            Value::List(items) => items.iter().map(|item| self.redact_value(item)).collect(),
            Value::Map(members) => {
                let members =
                    members.iter_written().map(|(key, member)| (self.redact(key), self.redact_value(member)));
                members.collect::<Map>().into()
            }
            _ => value.clone(),
        }
    }
}
