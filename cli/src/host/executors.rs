//! The flags that say who answers model requests.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use algal::options::{Executor, Overrides, Provider, ResponseFormat};
use algal::store::Database;
use algal::{Price, RunOptions};
use algal_contract::{Result, Value, json};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde::de::DeserializeOwned;

use super::allowance::{MaxCostFlag, plainly};
use crate::exit::usage;
use crate::files;

/// Named on each flag, since `next_help_heading` would also cover the flags that follow these in a command.
pub(super) const MODELS: &str = "Models";

#[derive(clap::Args, Default)]
pub(crate) struct ExecutorFlags {
    #[command(flatten)]
    endpoint: EndpointFlags,
    /// Scripted answers: a JSON map from an effect's name, as in a test, to an answer or a queue of answers
    #[arg(long, help_heading = MODELS, value_name = "FILE", conflicts_with = "model")]
    responses: Option<PathBuf>,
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
    #[command(flatten)]
    pub(crate) cost: MaxCostFlag,
    /// Print what is sent, without secrets. With no executor, `run` prints its first requests and sends nothing
    #[arg(long, help_heading = MODELS)]
    pub(crate) show_requests: bool,
}

#[derive(clap::Args, Default)]
pub(crate) struct EndpointFlags {
    /// A chat endpoint, such as http://127.0.0.1:8080/v1
    #[arg(long, help_heading = MODELS, value_name = "URL", requires = "model")]
    base_url: Option<String>,
    /// The model to ask there. With no URL: openai/NAME, anthropic/NAME or ollama/NAME
    #[arg(long, help_heading = MODELS, value_name = "NAME")]
    model: Option<String>,
    /// The endpoint's protocol [default: openai]
    #[arg(long, help_heading = MODELS, value_parser = one_of::<Provider>(&["openai", "anthropic"]), requires = "model")]
    provider: Option<Provider>,
    /// The environment variable that holds its key
    #[arg(long, help_heading = MODELS, value_name = "NAME", requires = "model")]
    credential_env: Option<String>,
    /// How to ask it for JSON [default: json_schema]
    #[arg(long, help_heading = MODELS, value_name = "FORMAT", value_parser = one_of::<ResponseFormat>(&["json_schema", "json_object", "prompt"]), requires = "model")]
    response_format: Option<ResponseFormat>,
    /// The most tokens in a reply, thinking included
    #[arg(long, help_heading = MODELS, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=1_000_000), requires = "model")]
    max_tokens: Option<u64>,
    /// What a million of its tokens cost, such as input=3,cached_input=0.3,output=15
    #[arg(long, help_heading = MODELS, value_name = "PRICE", value_parser = plainly::<Price>, requires = "model")]
    price: Option<Price>,
    /// One more member for the body of each request, such as temperature=0
    #[arg(long, help_heading = MODELS, value_name = "NAME=VALUE", value_parser = parameter, requires = "model")]
    param: Vec<(String, Value)>,
    /// How often a request that was refused before any work is sent again [default: 2]
    #[arg(long, help_heading = MODELS, value_name = "N", value_parser = clap::value_parser!(u64).range(0..=10), requires = "model")]
    max_retries: Option<u64>,
    /// How long the endpoint or --executor-cmd may take [default: 120000]
    #[arg(long, help_heading = MODELS, value_name = "MS", value_parser = clap::value_parser!(u64).range(1..=600_000))]
    executor_timeout_ms: Option<u64>,
}

impl EndpointFlags {
    pub(crate) fn options(&self) -> Result<Executor> {
        let options = Executor {
            base_url: self.base_url.clone(),
            model: self.model.clone(),
            provider: self.provider,
            credential_env: self.credential_env.iter().collect(),
            response_format: self.response_format,
            timeout_ms: self.executor_timeout_ms,
            params: self.param.iter().cloned().collect(),
            max_retries: self.max_retries,
            max_tokens: self.max_tokens,
            price: self.price,
            ..Executor::default()
        };
        if self.model.is_some() && self.base_url.is_none() && options.preset().is_none() {
            return Err(usage(
                "--model needs --base-url, such as http://127.0.0.1:8080/v1, or a provider in front: openai/NAME, \
                 anthropic/NAME or ollama/NAME",
            ));
        }
        Ok(options)
    }
}

impl ExecutorFlags {
    pub(crate) fn of(
        endpoint: EndpointFlags,
        executor_cmd: Option<String>,
        show_requests: bool,
    ) -> ExecutorFlags {
        ExecutorFlags { endpoint, executor_cmd, show_requests, ..ExecutorFlags::default() }
    }

    /// Whether any answer is to come from a file.
    pub(crate) fn has_script(&self) -> bool {
        self.responses.is_some() || self.responses_from.is_some()
    }

    /// Whether a script stands in for every model.
    pub(crate) fn is_rehearsal(&self) -> bool {
        self.responses.is_some()
    }

    pub(super) fn apply(&self, overrides: &mut Overrides) -> Result<()> {
        overrides.executor = Executor { command: self.executor_cmd.clone(), ..self.endpoint.options()? };
        if self.cost.max_cost.is_some() && self.endpoint.model.is_some() && self.endpoint.price.is_none() {
            return Err(usage("--max-cost needs a price for --model, such as --price input=3,output=15"));
        }
        overrides.responses = self.responses.clone();
        overrides.executors = self.executors.clone();
        Ok(())
    }

    pub(super) fn run_options(&self, store: &Database) -> Result<RunOptions> {
        Ok(RunOptions {
            jobs: self.jobs.unwrap_or(1).into(),
            cache: self.cache_effects,
            answers_from: self.responses_from.as_ref().map(|path| files::receipt(path, store)).transpose()?,
            whole_answers: !io::stderr().is_terminal(),
            allowance: self.cost.allowance(),
            ..RunOptions::default()
        })
    }
}

/// Takes one of these words, and reads it as `algal.toml` does.
fn one_of<T: DeserializeOwned + Clone + Send + Sync + 'static>(
    words: &'static [&'static str],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(words).try_map(|word| algal::from_value(&word.into()))
}

/// A value that is not JSON is text, so that `reasoning_effort=low` needs no quotes.
fn parameter(assignment: &str) -> std::result::Result<(String, Value), &'static str> {
    let (name, text) = assignment.split_once('=').ok_or("expected NAME=VALUE")?;
    Ok((name.into(), json::parse_keeping_digits(text).unwrap_or_else(|_| text.into())))
}
