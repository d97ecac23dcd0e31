//! What follows from an endpoint's options: their defaults, whether they are sound, its URLs and its digest.

use std::env;
use std::time::Duration;

use algal_contract::{Digest, Error, ErrorCode, Map, Result, Value};
use algal_options::{Executor, Preset, Provider, ResponseFormat};
use algal_runtime::ModelName;
use reqwest::Url;

use crate::web;

pub(super) const MAX_RESPONSE_BYTES: usize = 2_097_152;
const TIMEOUT_MS: u64 = 120_000;
/// The reply is read on the strength of these, so `params` cannot replace them.
const OWN_MEMBERS: [&str; 6] = ["messages", "model", "n", "response_format", "stream", "stream_options"];

/// An executor's options, once it is known that they name a model and its place.
pub(super) struct Endpoint {
    /// The name that receipts record and routes select.
    pub(super) id: String,
    /// As it was given.
    base_url: String,
    pub(super) base: Url,
    pub(super) model: String,
    pub(super) provider: Provider,
    pub(super) credential_env: Option<String>,
    pub(super) options: Executor,
}

impl Endpoint {
    pub(super) fn new(id: &str, options: &Executor) -> Result<Endpoint> {
        let (written, preset) = (options.model.as_deref().unwrap_or_default(), options.preset());
        let base_url = match (&options.base_url, preset) {
            (Some(url), _) => url.clone(),
            (None, Some((preset, model))) if model != written => usual_address(preset),
            (None, Some((preset, _))) => preset.url.into(),
            (None, None) => {
                let message = "a model needs the base URL of its endpoint, or a name that starts with `openai/`, \
                    `anthropic/` or `ollama/`";
                return Err(Error::new(ErrorCode::ParseFailed, message));
            }
        };
        let usual_key = preset.and_then(|(preset, _)| preset.key_variable).map(String::from);
        let endpoint = Endpoint {
            id: id.into(),
            base: web::address(&base_url, !options.credential_variables().is_empty())?,
            base_url,
            model: preset.map_or(written, |(_, model)| model).into(),
            provider: options.provider.or(preset.map(|(preset, _)| preset.provider)).unwrap_or_default(),
            credential_env: options.credential_env.first().cloned().or(usual_key),
            options: options.clone(),
        };
        endpoint.validate().map(|()| endpoint)
    }

    pub(super) fn response_format(&self) -> ResponseFormat {
        self.options.response_format.unwrap_or_default()
    }

    pub(super) fn timeout(&self) -> Duration {
        Duration::from_millis(self.timeout_ms())
    }

    pub(super) fn logprobs(&self) -> bool {
        self.options.logprobs.unwrap_or(true)
    }

    pub(super) fn is_azure(&self) -> bool {
        self.base.host_str().is_some_and(|host| host.ends_with(".azure.com"))
            || self.base.query_pairs().any(|(name, _)| name == "api-version")
    }

    pub(super) fn model_name(&self) -> ModelName {
        ModelName {
            provider: match self.provider {
                Provider::OpenAi if self.is_azure() => "azure.ai.openai",
                Provider::OpenAi => "openai",
                Provider::Anthropic => "anthropic",
            },
            name: self.model.clone(),
            host: self.base.host_str().unwrap_or_default().into(),
            port: self.base.port_or_known_default().unwrap_or_default(),
            token_limit: self.options.token_limit(),
        }
    }

    fn timeout_ms(&self) -> u64 {
        self.options.timeout_ms.unwrap_or(TIMEOUT_MS)
    }

    fn validate(&self) -> Result<()> {
        let is_name = |name: &str| {
            (1..=128).contains(&name.len())
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        };
        // No message quotes its value: a credential is easily pasted into the wrong setting.
        let fault = if !is_model_name(&self.model) {
            "the model's name must be 1 to 128 bytes, with no control characters".into()
        } else if !self.credential_env.as_deref().is_none_or(is_name) {
            "the credential setting must be the name of an environment variable: 1 to 128 letters, digits or `_`".into()
        } else if !(1..=600_000).contains(&self.timeout_ms()) {
            "the timeout must be from 1 to 600000 ms".into()
        } else if self.options.max_tokens == Some(0) {
            "max_tokens must be at least 1".into()
        } else if let Some(name) = OWN_MEMBERS.iter().find(|name| self.options.params.contains_key(**name)) {
            format!("`{name}` cannot be among the params, since it decides how the reply is read")
        } else {
            return Ok(());
        };
        Err(Error::new(ErrorCode::ParseFailed, fault))
    }

    pub(super) fn url(&self, resource: &str) -> Url {
        // Providers' pages show the URL of a request as often as its base.
        let (base, mut url) = (self.base.path().trim_end_matches('/'), self.base.clone());
        url.set_path(&match self.provider {
            // Ollama's address is usually written with no path, and it serves this API below one.
            Provider::OpenAi if base.is_empty() && self.base.port() == Some(11_434) => {
                format!("/v1/{resource}")
            }
            Provider::OpenAi => format!("{}/{resource}", base.trim_end_matches("/chat/completions")),
            Provider::Anthropic => {
                format!("{}/v1/{resource}", base.trim_end_matches("/v1/messages").trim_end_matches("/v1"))
            }
        });
        url
    }

    /// Settings that the reference lacks count only when they are changed, so that its digests still hold.
    pub(super) fn digest(&self) -> Digest {
        let kind = match self.provider {
            Provider::OpenAi => "openai",
            Provider::Anthropic => "anthropic",
        };
        let format = match self.response_format() {
            ResponseFormat::JsonSchema => "json_schema",
            ResponseFormat::JsonObject => "json_object",
            ResponseFormat::Prompt => "prompt",
        };
        let table = |members: Map| (!members.is_empty()).then(|| members.into());
        let Executor { headers, params, .. } = &self.options;
        let members = Map::of_present([
            ("headers", table(headers.iter().map(|(name, value)| (name.as_str(), value)).collect())),
            ("params", table(params.iter().map(|(name, value)| (name.as_str(), value)).collect())),
            ("baseUrl", Some(self.base_url.as_str().into())),
            ("credentialEnv", Some(self.credential_env.as_deref().map_or(Value::Null, Value::from))),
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

/// Where the provider's own client would go.
fn usual_address(preset: &Preset) -> String {
    let Some(given) = env::var(preset.url_variable).ok().filter(|given| !given.trim().is_empty()) else {
        return preset.url.into();
    };
    match (preset.name, given.trim().trim_end_matches('/').trim_end_matches("/v1")) {
        // Its variable may leave out the scheme and the port, and has no path.
        ("ollama", host) if host.contains("://") => format!("{host}/v1"),
        ("ollama", host) if host.contains(':') && !host.ends_with(']') => format!("http://{host}/v1"),
        ("ollama", host) => format!("http://{host}:11434/v1"),
        _ => given,
    }
}

pub(super) fn is_model_name(name: &str) -> bool {
    (1..=128).contains(&name.len()) && !name.contains(char::is_control)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(base_url: &str) -> Endpoint {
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
            Executor { params: [("seed".into(), 1.into())].into(), ..Executor::default() },
        ] {
            assert_ne!(with(&endpoint.base_url, changed).unwrap().digest(), endpoint.digest());
        }
    }

    #[test]
    fn the_url_of_a_request_serves_as_a_base() {
        for base in ["https://a.test/v1", "https://a.test/v1/chat/completions/"] {
            assert_eq!(at(base).url("models").as_str(), "https://a.test/v1/models");
        }
        for base in ["https://a.test", "https://a.test/v1/", "https://a.test/v1/messages"] {
            let endpoint =
                with(base, Executor { provider: Some(Provider::Anthropic), ..Executor::default() }).unwrap();
            assert_eq!(endpoint.url("messages").as_str(), "https://a.test/v1/messages");
        }
    }

    #[test]
    fn a_query_string_stays_at_the_end() {
        let endpoint = at("https://a.test/openai/deployments/d/chat/completions?api-version=1");
        assert_eq!(
            endpoint.url("models").as_str(),
            "https://a.test/openai/deployments/d/models?api-version=1"
        );
        assert_eq!(at("http://ollama:11434").url("models").as_str(), "http://ollama:11434/v1/models");
    }
}
