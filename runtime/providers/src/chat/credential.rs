//! The headers of a request, which hold its credentials.

use algal_contract::Result;
use algal_options::Provider;
use reqwest::header::{HeaderMap, HeaderValue};

use super::{Endpoint, anthropic};
use crate::{Secrets, headers};

/// It has no `Debug`, so that it cannot be printed by accident.
#[derive(Default)]
pub(super) struct Credential {
    pub(super) headers: HeaderMap,
    /// To keep the keys out of whatever the provider sends back.
    pub(super) secrets: Secrets,
}

impl Credential {
    /// The variables are read at each request.
    pub(super) fn read(endpoint: &Endpoint) -> Result<Credential> {
        let key = endpoint.credential_env.as_deref().map(headers::read_key).transpose()?;
        let mut headers = HeaderMap::new();
        if endpoint.provider == Provider::Anthropic {
            headers.insert("anthropic-version", HeaderValue::from_static(anthropic::VERSION));
        }
        if let Some(key) = &key {
            let own = match endpoint.provider {
                // Servers that follow an older version of the protocol read only this.
                Provider::Anthropic => Some("x-api-key"),
                Provider::OpenAi => endpoint.is_azure().then_some("api-key"),
            };
            for (name, text) in [("authorization", format!("Bearer {key}"))]
                .into_iter()
                .chain(own.map(|name| (name, key.clone())))
            {
                let mut value = HeaderValue::try_from(text).expect("a key is one line of ASCII");
                value.set_sensitive(true);
                headers.insert(name, value);
            }
        }
        let (given, secrets) = headers::resolve(&endpoint.options.headers)?;
        headers.extend(given);
        Ok(Credential { headers, secrets: secrets.and(&Secrets::of(key)) })
    }

    /// The headers, for a person.
    pub(super) fn shown(&self) -> Vec<(String, String)> {
        let show = |value: &HeaderValue| {
            value.to_str().ok().filter(|_| !value.is_sensitive()).unwrap_or("[redacted]").to_owned()
        };
        self.headers.iter().map(|(name, value)| (name.to_string(), show(value))).collect()
    }
}
