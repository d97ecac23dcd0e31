//! The providers that can be named in front of a model.

use crate::host::{Executor, Provider};

/// Where a provider usually is.
#[derive(Debug, PartialEq, Eq)]
pub struct Preset {
    /// What stands before the `/`.
    pub name: &'static str,
    /// The API that it speaks.
    pub provider: Provider,
    /// Its address.
    pub url: &'static str,
    /// The variable with which its own clients are sent elsewhere.
    pub url_variable: &'static str,
    /// The variable that holds its key.
    pub key_variable: Option<&'static str>,
}

const ANTHROPIC: Preset = Preset {
    name: "anthropic",
    provider: Provider::Anthropic,
    url: "https://api.anthropic.com",
    url_variable: "ANTHROPIC_BASE_URL",
    key_variable: Some("ANTHROPIC_API_KEY"),
};

const PRESETS: [Preset; 3] = [
    Preset {
        name: "openai",
        provider: Provider::OpenAi,
        url: "https://api.openai.com/v1",
        url_variable: "OPENAI_BASE_URL",
        key_variable: Some("OPENAI_API_KEY"),
    },
    ANTHROPIC,
    Preset {
        name: "ollama",
        provider: Provider::OpenAi,
        url: "http://localhost:11434/v1",
        url_variable: "OLLAMA_HOST",
        key_variable: None,
    },
];

impl Executor {
    /// The provider that it names in place of a URL, and its name for the model. With a URL, a `/` is part of the
    /// model's name, as it is at gateways.
    pub fn preset(&self) -> Option<(&'static Preset, &str)> {
        let model = self.model.as_deref().filter(|_| self.base_url.is_none())?;
        let named = PRESETS.iter().find_map(|it| Some((it, model.strip_prefix(it.name)?.strip_prefix('/')?)));
        named.or((self.provider == Some(Provider::Anthropic)).then_some((&ANTHROPIC, model)))
    }
}
