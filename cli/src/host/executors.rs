//! The flags that say who answers model requests, and the order in which they are asked.

use std::path::PathBuf;
use std::sync::Arc;

use algal_contract::{Error, ErrorCode, Result, Text, Value};
use algal_project::host::{Chat, Command};
use algal_providers::{ChatExecutor, CommandExecutor, Notify};
use algal_runtime::{DiskStore, Executor, Runtime, ScriptedExecutor};

use super::inputs::file_flag;
use super::routes::chat;
use super::{Credentials, Project};
use crate::exit::usage;
use crate::files;

/// The route of `algal.toml` that names the executor for requests with no route.
const DEFAULT_ROUTE: &str = "default";
/// The folder of the store that `--cache-effects` uses.
const CACHE: &str = "effects";
/// Named on each flag, since `next_help_heading` would also cover the flags that follow these in a command.
const MODELS: &str = "Models";

#[derive(clap::Args, Default)]
pub(crate) struct ExecutorFlags {
    #[command(flatten)]
    pub(crate) endpoint: EndpointFlags,
    /// Scripted answers: a JSON map from cell id to an answer or a queue of answers
    #[arg(long, help_heading = MODELS, value_name = "FILE", conflicts_with = "model")]
    pub(super) responses: Option<PathBuf>,
    /// A shell command that reads a request and prints the answer; exit 75 suspends the run
    #[arg(long, help_heading = MODELS, value_name = "SHELL", conflicts_with = "model")]
    executor_cmd: Option<String>,
    /// A JSON map from route name to shell command
    #[arg(long, help_heading = MODELS, value_name = "FILE")]
    executors: Option<PathBuf>,
    /// How many requests may be under way at once
    #[arg(long, help_heading = MODELS, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=64))]
    pub(crate) jobs: Option<u8>,
    /// Keep answers in the store, and use them for equal requests
    #[arg(long, help_heading = MODELS)]
    cache_effects: bool,
    /// Use a recorded run's answers for the requests that have not changed
    #[arg(long, help_heading = MODELS, value_name = "RECEIPT")]
    responses_from: Option<PathBuf>,
}

#[derive(clap::Args, Default)]
pub(crate) struct EndpointFlags {
    /// A chat endpoint, such as http://127.0.0.1:8080/v1
    #[arg(long, help_heading = MODELS, value_name = "URL", requires = "model")]
    base_url: Option<String>,
    /// The model to ask there
    #[arg(long, help_heading = MODELS, value_name = "NAME")]
    model: Option<String>,
    /// The endpoint's protocol [default: openai]
    #[arg(long, help_heading = MODELS, value_parser = ["openai", "anthropic"], requires = "model")]
    provider: Option<String>,
    /// The environment variable that holds its key
    #[arg(long, help_heading = MODELS, value_name = "NAME", requires = "model")]
    pub(super) credential_env: Option<String>,
    /// How to ask it for JSON [default: json_schema]
    #[arg(long, help_heading = MODELS, value_name = "FORMAT", value_parser = ["json_schema", "json_object", "prompt"], requires = "model")]
    response_format: Option<String>,
    /// How long the endpoint or --executor-cmd may take [default: 120000]
    #[arg(long, help_heading = MODELS, value_name = "MS", value_parser = clap::value_parser!(u64).range(1..=600_000))]
    executor_timeout_ms: Option<u64>,
}

impl EndpointFlags {
    pub(crate) fn executor(&self, notify: &Notify) -> Result<Option<ChatExecutor>> {
        let Some(model) = self.model.clone() else { return Ok(None) };
        if self.base_url.is_none() && self.provider.as_deref() != Some("anthropic") {
            return Err(usage(
                "--model needs --base-url, such as http://127.0.0.1:8080/v1, or --provider anthropic",
            ));
        }
        let settings = Chat {
            provider: self.provider.clone(),
            base_url: self.base_url.clone(),
            model,
            credential_env: self.credential_env.clone(),
            response_format: self.response_format.clone(),
            max_tokens: None,
            logprobs: None,
            timeout_ms: self.executor_timeout_ms,
        };
        chat("default", &settings, notify)
            .map(Some)
            .map_err(|error| usage(error.message.trim_start_matches("usage: ")))
    }
}

impl ExecutorFlags {
    /// Adds the executors in the order in which they are asked, and gives their names.
    pub(super) fn connect(
        &self,
        mut runtime: Runtime,
        project: Option<&Project>,
        credentials: &Credentials,
        notify: &Notify,
    ) -> Result<(Runtime, Vec<String>)> {
        let mut executors: Vec<Arc<dyn Executor>> = Vec::new();
        executors.extend(self.endpoint.executor(notify)?.map(|chat| Arc::new(chat) as _));
        if let Some(path) = &self.responses {
            executors.push(Arc::new(
                ScriptedExecutor::new(&files::read_answers(path)?).map_err(files::about(path.display()))?,
            ));
        }
        if let Some(command) = &self.executor_cmd {
            let timeout = self.endpoint.executor_timeout_ms;
            executors.push(Arc::new(CommandExecutor::new(
                None,
                credentials.for_executor(&Command::plain(command), None),
                timeout,
                notify.clone(),
            )));
        }
        let has_default = !executors.is_empty();
        if let Some(path) = &self.executors {
            executors.extend(files::read(path, files::SMALL, |document| {
                named_commands(document, credentials, notify)
            })?);
        }
        let mut names: Vec<String> = executors.iter().map(|executor| executor.id().into()).collect();
        // Someone who scripts the answers expects no model to be called.
        if let Some(project) = project.filter(|_| self.responses.is_none()) {
            let routes = project.routes(credentials, notify)?;
            let default = routes.iter().rfind(|(route, _)| route == DEFAULT_ROUTE).or(routes.first());
            if let Some((_, default)) = default.filter(|_| !has_default) {
                runtime = runtime.with_executor(default.clone());
            }
            for (route, executor) in routes {
                if executors.iter().all(|given| given.id() != route) {
                    runtime = runtime.with_route(&route, executor);
                    names.push(route);
                }
            }
        }
        Ok((executors.into_iter().fold(runtime, Runtime::with_executor), names))
    }

    /// Those that a later dispatch may need again. A shell command is left out, since it could hold a secret.
    pub(crate) fn words(&self) -> Vec<String> {
        let EndpointFlags { base_url, model, provider, credential_env, response_format, executor_timeout_ms } =
            &self.endpoint;
        let timeout = executor_timeout_ms.map(|timeout| timeout.to_string());
        let endpoint = [
            ("--base-url", base_url),
            ("--model", model),
            ("--provider", provider),
            ("--credential-env", credential_env),
            ("--response-format", response_format),
            ("--executor-timeout-ms", &timeout),
        ];
        let given =
            endpoint.into_iter().filter_map(|(flag, value)| Some([flag.into(), value.clone()?])).flatten();
        given
            .chain(file_flag("--responses", &self.responses))
            .chain(file_flag("--executors", &self.executors))
            .collect()
    }

    /// Sets how many requests go at once, and which need not go at all.
    pub(super) fn economise(&self, mut runtime: Runtime, store: &DiskStore) -> Result<Runtime> {
        if self.cache_effects {
            store.check_writable(&[CACHE])?;
            runtime = runtime.with_cache(store.root().join(CACHE));
        }
        if let Some(path) = &self.responses_from {
            runtime = runtime.with_answers_from(&files::receipt(path, store)?);
        }
        Ok(runtime.with_jobs(self.jobs.unwrap_or(1).into()))
    }
}

fn named_commands(
    document: Value,
    credentials: &Credentials,
    notify: &Notify,
) -> Result<Vec<Arc<dyn Executor>>> {
    let entries = files::object(document, "from route name to shell command")?;
    let executor = |(name, command): (&Text, &Value)| {
        let refuse = |why| Err(Error::new(ErrorCode::ParseFailed, format!("the executor `{name}` {why}")));
        match command.as_str().filter(|command| !name.is_empty() && !command.is_empty()) {
            None => refuse("needs a name and a shell command"),
            Some(command) if matches!(command.split(':').next(), Some("jev" | "recall")) => {
                refuse("names a built-in executor of the reference implementation, which this one lacks")
            }
            Some(command) => Ok(Arc::new(CommandExecutor::new(
                Some(name),
                credentials.for_executor(&Command::plain(command), None),
                None,
                notify.clone(),
            )) as _),
        }
    };
    entries.iter_written().map(executor).collect()
}
