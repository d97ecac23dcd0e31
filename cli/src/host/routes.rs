//! The executors that `algal.toml` names, and the routes that lead to them.

use std::sync::Arc;

use algal_contract::{Error, ErrorCode, Result};
use algal_project::host::{self, Chat};
use algal_providers::{ChatExecutor, CommandExecutor, Endpoint, Notify, Protocol, ResponseFormat};
use algal_runtime::Executor;

use super::{Credentials, Project};

const ANTHROPIC_URL: &str = "https://api.anthropic.com";
const TIMEOUT_MS: u64 = 120_000;

impl Project {
    /// Each executor under its own name, and then under those of its routes.
    pub(super) fn routes(
        &self,
        credentials: &Credentials,
        notify: &Notify,
    ) -> Result<Vec<(String, Arc<dyn Executor>)>> {
        let mut routes: Vec<(String, Arc<dyn Executor>)> = Vec::new();
        for (key, settings) in &self.host().executors {
            let executor: Arc<dyn Executor> = match settings {
                host::Executor::Chat(settings) => {
                    Arc::new(chat(&key.name, settings, notify).map_err(self.blame(key))?)
                }
                host::Executor::Command(command) => {
                    let launch = credentials.for_executor(command, Some(self.folder()));
                    Arc::new(CommandExecutor::new(
                        Some(&key.name),
                        launch,
                        command.timeout_ms,
                        notify.clone(),
                    ))
                }
            };
            routes.push((key.name.clone(), executor));
        }
        let alias = |(route, name): &(host::Key, String)| {
            Some((route.name.clone(), routes.iter().find(|(own, _)| own == name)?.1.clone()))
        };
        let aliases: Vec<_> = self.host().routes.iter().filter_map(alias).collect();
        Ok([routes, aliases].concat())
    }

    /// Each executor by name: a chat endpoint, or `None` for a command.
    pub(crate) fn endpoints(&self, notify: &Notify) -> Result<Vec<(String, Option<ChatExecutor>)>> {
        let endpoint = |(key, settings): &(host::Key, host::Executor)| match settings {
            host::Executor::Chat(settings) => {
                Ok((key.name.clone(), Some(chat(&key.name, settings, notify).map_err(self.blame(key))?)))
            }
            host::Executor::Command(_) => Ok((key.name.clone(), None)),
        };
        self.host().executors.iter().map(endpoint).collect()
    }
}

pub(super) fn chat(name: &str, settings: &Chat, notify: &Notify) -> Result<ChatExecutor> {
    let is_anthropic = settings.provider.as_deref() == Some("anthropic");
    let base_url = settings.base_url.clone().or_else(|| is_anthropic.then(|| ANTHROPIC_URL.into()));
    let endpoint = Endpoint {
        id: name.into(),
        protocol: if is_anthropic { Protocol::Anthropic } else { Protocol::OpenAi },
        base_url: base_url.ok_or_else(|| {
            Error::new(ErrorCode::ParseFailed, "a model needs the base URL of its endpoint")
        })?,
        model: settings.model.clone(),
        credential_env: settings.credential_env.clone(),
        response_format: match settings.response_format.as_deref() {
            Some("json_object") => ResponseFormat::JsonObject,
            Some("prompt") => ResponseFormat::Prompt,
            _ => ResponseFormat::JsonSchema,
        },
        timeout_ms: settings.timeout_ms.unwrap_or(TIMEOUT_MS),
        max_tokens: settings.max_tokens,
        logprobs: settings.logprobs.unwrap_or(true),
    };
    ChatExecutor::new(endpoint, notify.clone())
}
