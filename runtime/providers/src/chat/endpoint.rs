//! What follows from an endpoint's options: their defaults, whether they are sound, its URLs and its digest.

use algal_contract::{Digest, Error, ErrorCode, Map, Result, Value};
use algal_options::{Executor, Provider, ResponseFormat};
use ureq::http::Uri;

pub(super) const MAX_RESPONSE_BYTES: u64 = 2_097_152;
const ANTHROPIC_URL: &str = "https://api.anthropic.com";
const TIMEOUT_MS: u64 = 120_000;

/// An executor's options, once it is known that they name a model and its place.
pub(super) struct Endpoint {
    /// The name that receipts record and routes select.
    pub(super) id: String,
    pub(super) base_url: String,
    pub(super) model: String,
    pub(super) options: Executor,
}

impl Endpoint {
    pub(super) fn new(id: &str, options: &Executor) -> Result<Endpoint> {
        let own = (options.provider == Some(Provider::Anthropic)).then_some(ANTHROPIC_URL);
        let nowhere = || Error::new(ErrorCode::ParseFailed, "a model needs the base URL of its endpoint");
        let endpoint = Endpoint {
            id: id.into(),
            base_url: options.base_url.as_deref().or(own).ok_or_else(nowhere)?.into(),
            model: options.model.clone().unwrap_or_default(),
            options: options.clone(),
        };
        endpoint.validate().map(|()| endpoint)
    }

    pub(super) fn provider(&self) -> Provider {
        self.options.provider.unwrap_or_default()
    }

    pub(super) fn response_format(&self) -> ResponseFormat {
        self.options.response_format.unwrap_or_default()
    }

    /// It is read at each request.
    pub(super) fn credential_env(&self) -> Option<&str> {
        self.options.credential_env.first().map(String::as_str)
    }

    pub(super) fn timeout_ms(&self) -> u64 {
        self.options.timeout_ms.unwrap_or(TIMEOUT_MS)
    }

    pub(super) fn logprobs(&self) -> bool {
        self.options.logprobs.unwrap_or(true)
    }

    fn validate(&self) -> Result<()> {
        let is_name = |name: &str| {
            (1..=128).contains(&name.len())
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        };
        // No message quotes its value: a credential is easily pasted into the wrong setting.
        let fault = if let Some(fault) = self.url_fault() {
            fault
        } else if !is_model_name(&self.model) {
            "the model's name must be 1 to 128 bytes, with no control characters"
        } else if !self.credential_env().is_none_or(is_name) {
            "the credential setting must be the name of an environment variable: 1 to 128 letters, digits or `_`"
        } else if !(1..=600_000).contains(&self.timeout_ms()) {
            "the timeout must be from 1 to 600000 ms"
        } else if self.options.max_tokens == Some(0) {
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
        match self.provider() {
            Provider::OpenAi => format!("{}/{resource}", base.trim_end_matches("/chat/completions")),
            Provider::Anthropic => {
                format!("{}/v1/{resource}", base.trim_end_matches("/v1/messages").trim_end_matches("/v1"))
            }
        }
    }

    /// Settings that the reference lacks count only when they are changed, so that its digests still hold.
    pub(super) fn digest(&self) -> Digest {
        let kind = match self.provider() {
            Provider::OpenAi => "openai",
            Provider::Anthropic => "anthropic",
        };
        let format = match self.response_format() {
            ResponseFormat::JsonSchema => "json_schema",
            ResponseFormat::JsonObject => "json_object",
            ResponseFormat::Prompt => "prompt",
        };
        let members = Map::of_present([
            ("baseUrl", Some(self.base_url.as_str().into())),
            ("credentialEnv", Some(self.credential_env().map_or(Value::Null, Value::from))),
            ("kind", Some(kind.into())),
            ("logprobs", (!self.logprobs()).then(|| false.into())),
            ("maxResponseBytes", Some(MAX_RESPONSE_BYTES.into())),
            ("maxTokens", self.options.max_tokens.map(Value::from)),
            ("model", Some(self.model.as_str().into())),
            ("responseFormat", Some(format.into())),
            ("timeoutMs", Some(self.timeout_ms().into())),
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
        with(base_url, Executor::default()).unwrap()
    }

    fn with(base_url: &str, options: Executor) -> Result<Endpoint> {
        Endpoint::new(
            "default",
            &Executor { base_url: Some(base_url.into()), model: Some("small".into()), ..options },
        )
    }

    #[test]
    fn the_digest_is_the_one_that_the_reference_records() {
        let endpoint = at("http://127.0.0.1:8080/v1");
        let recorded = "sha256:9aefbefd3536c88119d2dbbc5cecd4e0c55941dffeb03dc7de42a776ffb79b1b";
        assert_eq!(endpoint.digest().to_string(), recorded);
        for changed in [
            Executor { max_tokens: Some(9), ..Executor::default() },
            Executor { logprobs: Some(false), ..Executor::default() },
        ] {
            assert_ne!(with(&endpoint.base_url, changed).unwrap().digest(), endpoint.digest());
        }
    }

    #[test]
    fn the_url_of_a_request_serves_as_a_base() {
        for base in ["https://a.test/v1", "https://a.test/v1/chat/completions/"] {
            assert_eq!(at(base).url("models"), "https://a.test/v1/models");
        }
        for base in ["https://a.test", "https://a.test/v1/", "https://a.test/v1/messages"] {
            let endpoint =
                with(base, Executor { provider: Some(Provider::Anthropic), ..Executor::default() }).unwrap();
            assert_eq!(endpoint.url("messages"), "https://a.test/v1/messages");
        }
    }

    #[test]
    fn only_private_and_plain_urls_pass() {
        for url in ["https://example.com", "http://LOCALHOST:1/v1/", "http://[::1]:1"] {
            assert!(with(url, Executor::default()).is_ok(), "{url}");
        }
        let refused = "localhost:1 /v1 http://example.com http://localhost.example.com ftp://localhost \
            https://a:b@example.com https://example.com?a https://example.com#a http://localhost:99999";
        for url in refused.split(' ') {
            assert!(with(url, Executor::default()).is_err(), "{url}");
        }
    }
}
