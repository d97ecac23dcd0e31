//! What follows from an endpoint's settings: whether they are sound, its URLs and its digest.

use algal_contract::{Digest, Error, ErrorCode, Map, Result, Value};
use ureq::http::Uri;

use crate::{Endpoint, Protocol, ResponseFormat};

pub(super) const MAX_RESPONSE_BYTES: u64 = 2_097_152;

impl Endpoint {
    pub(super) fn validate(&self) -> Result<()> {
        let is_name = |name: &str| {
            (1..=128).contains(&name.len())
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        };
        // No message quotes its value: a credential is easily pasted into the wrong setting.
        let fault = if let Some(fault) = self.url_fault() {
            fault
        } else if !is_model_name(&self.model) {
            "the model's name must be 1 to 128 bytes, with no control characters"
        } else if !self.credential_env.as_deref().is_none_or(is_name) {
            "the credential setting must be the name of an environment variable: 1 to 128 letters, digits or `_`"
        } else if !(1..=600_000).contains(&self.timeout_ms) {
            "the timeout must be from 1 to 600000 ms"
        } else if self.max_tokens == Some(0) {
            "max_tokens must be at least 1"
        } else {
            return Ok(());
        };
        Err(Error::new(ErrorCode::ParseFailed, fault))
    }

    fn url_fault(&self) -> Option<&'static str> {
        let uri = self.base_url.parse::<Uri>().ok();
        let parts = uri.as_ref().and_then(|uri| Some((uri.scheme_str()?, uri.authority()?)));
        // A port that is not a number would otherwise be read as the default one.
        let Some((scheme, authority)) = parts.filter(|(_, authority)| {
            !authority.host().is_empty()
                && (authority.port().is_some() || authority.as_str().ends_with(authority.host()))
        }) else {
            return Some("the base URL must be a full URL, such as http://127.0.0.1:8080/v1");
        };
        if authority.as_str().contains('@') || self.base_url.contains(['?', '#']) {
            return Some("the base URL must have no user name, password, query or fragment");
        }
        let is_private = scheme == "https" || scheme == "http" && self.is_loopback();
        (!is_private).then_some("the base URL must use HTTPS, or HTTP to localhost, 127.0.0.1 or [::1]")
    }

    pub(super) fn is_loopback(&self) -> bool {
        let host = self.base_url.parse::<Uri>().ok().and_then(|uri| uri.host().map(str::to_ascii_lowercase));
        matches!(host.as_deref(), Some("localhost" | "127.0.0.1" | "[::1]"))
    }

    pub(super) fn url(&self, resource: &str) -> String {
        // Providers' pages show the URL of a request as often as its base.
        let base = self.base_url.trim_end_matches('/');
        match self.protocol {
            Protocol::OpenAi => format!("{}/{resource}", base.trim_end_matches("/chat/completions")),
            Protocol::Anthropic => {
                format!("{}/v1/{resource}", base.trim_end_matches("/v1/messages").trim_end_matches("/v1"))
            }
        }
    }

    /// Settings that the reference lacks count only when they are changed, so that its digests still hold.
    pub(super) fn digest(&self) -> Digest {
        let kind = match self.protocol {
            Protocol::OpenAi => "openai",
            Protocol::Anthropic => "anthropic",
        };
        let format = match self.response_format {
            ResponseFormat::JsonSchema => "json_schema",
            ResponseFormat::JsonObject => "json_object",
            ResponseFormat::Prompt => "prompt",
        };
        let members = Map::of_present([
            ("baseUrl", Some(self.base_url.as_str().into())),
            ("credentialEnv", Some(self.credential_env.as_deref().map_or(Value::Null, Value::from))),
            ("kind", Some(kind.into())),
            ("logprobs", (!self.logprobs).then(|| false.into())),
            ("maxResponseBytes", Some(MAX_RESPONSE_BYTES.into())),
            ("maxTokens", self.max_tokens.map(Value::from)),
            ("model", Some(self.model.as_str().into())),
            ("responseFormat", Some(format.into())),
            ("timeoutMs", Some(self.timeout_ms.into())),
        ]);
        Value::from(members).digest()
    }
}

pub(super) fn is_model_name(name: &str) -> bool {
    (1..=128).contains(&name.len()) && !name.contains(char::is_control)
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    pub(in crate::chat) fn at(base_url: &str) -> Endpoint {
        Endpoint {
            id: "default".into(),
            protocol: Protocol::OpenAi,
            base_url: base_url.into(),
            model: "small".into(),
            credential_env: None,
            response_format: ResponseFormat::default(),
            timeout_ms: 120_000,
            max_tokens: None,
            logprobs: true,
        }
    }

    #[test]
    fn the_digest_is_the_one_that_the_reference_records() {
        let endpoint = at("http://127.0.0.1:8080/v1");
        let recorded = "sha256:9aefbefd3536c88119d2dbbc5cecd4e0c55941dffeb03dc7de42a776ffb79b1b";
        assert_eq!(endpoint.digest().to_string(), recorded);
        assert_ne!(Endpoint { max_tokens: Some(9), ..endpoint.clone() }.digest(), endpoint.digest());
        assert_ne!(Endpoint { logprobs: false, ..endpoint.clone() }.digest(), endpoint.digest());
    }

    #[test]
    fn the_url_of_a_request_serves_as_a_base() {
        for base in ["https://a.test/v1", "https://a.test/v1/chat/completions/"] {
            assert_eq!(at(base).url("models"), "https://a.test/v1/models");
        }
        for base in ["https://a.test", "https://a.test/v1/", "https://a.test/v1/messages"] {
            let endpoint = Endpoint { protocol: Protocol::Anthropic, ..at(base) };
            assert_eq!(endpoint.url("messages"), "https://a.test/v1/messages");
        }
    }

    #[test]
    fn only_private_and_plain_urls_pass() {
        for url in ["https://example.com", "http://LOCALHOST:1/v1/", "http://[::1]:1"] {
            assert!(at(url).validate().is_ok(), "{url}");
        }
        let refused = "localhost:1 /v1 http://example.com http://localhost.example.com ftp://localhost \
            https://a:b@example.com https://example.com?a https://example.com#a http://localhost:99999";
        for url in refused.split(' ') {
            assert!(at(url).validate().is_err(), "{url}");
        }
    }
}
