//! The tables that say who answers a program: executors, MCP servers and tools.

use std::collections::BTreeMap;

use algal_contract::Value;
use algal_contract::money::Price;
use serde::{Deserialize, Serialize};

use crate::headers::Headers;
use crate::values::{Variables, milliseconds, text, within};

/// A chat endpoint, if it has a `model`, a shell command, if it has a `command`, or a coding agent, if it has `acp`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Executor {
    /// Where the endpoint is, with any query string. A credential goes only over HTTPS, or to this machine.
    #[serde(deserialize_with = "text")]
    pub base_url: Option<String>,
    /// The endpoint's name for the model. With no `base_url`, `openai/NAME`, `anthropic/NAME` and `ollama/NAME` use
    /// that provider's usual address and key.
    #[serde(deserialize_with = "text")]
    pub model: Option<String>,
    /// The API that the endpoint speaks. Default: `openai`.
    pub provider: Option<Provider>,
    /// The environment variable that holds the key. A command may name several.
    pub credential_env: Variables,
    /// More headers, such as `{ api-key = "${AZURE_KEY}" }`. Each variable in them counts as a credential.
    pub headers: Headers,
    /// How the model is held to the shape of its answer. Default: `json_schema`, and a looser one if the server
    /// refuses that.
    pub response_format: Option<ResponseFormat>,
    /// The most tokens in a reply, thinking included, up to 1,000,000. Default: none, or 20,000 where one is required.
    #[serde(deserialize_with = "within::<_, 1, 1_000_000>")]
    pub max_tokens: Option<u64>,
    /// The most tokens that the model can read. It lowers the worst case of a request, and is not sent.
    #[serde(deserialize_with = "within::<_, 1, 100_000_000>")]
    pub context_tokens: Option<u64>,
    /// What a million tokens cost, such as `{ input = 3, cached_input = 0.3, output = 15 }`. `cached_input` and
    /// `cache_write` are for those read from and written to the provider's cache, and default to `input`.
    #[cfg_attr(test, schemars(with = "BTreeMap<String, ()>"))]
    pub price: Option<Price>,
    /// Whether `decide` asks for token probabilities. Default: `true`.
    pub logprobs: Option<bool>,
    /// More members for the body of each request, such as `{ temperature = 0, reasoning_effort = "low" }`.
    #[cfg_attr(test, schemars(with = "BTreeMap<String, ()>"))]
    pub params: BTreeMap<String, Value>,
    /// How often a request that was refused before any work is sent again, up to 10. Default: 2.
    #[serde(deserialize_with = "within::<_, 0, 10>")]
    pub max_retries: Option<u64>,
    /// How long one request may take, up to 600,000. Default: 120,000, or 600,000 for `acp`.
    #[serde(deserialize_with = "milliseconds")]
    pub timeout_ms: Option<u64>,
    /// A shell command that reads a request and prints the answer. It takes only `credential_env`, `price` and
    /// `timeout_ms`.
    #[serde(deserialize_with = "text")]
    pub command: Option<String>,
    /// A shell command that starts a coding agent, which speaks the Agent Client Protocol. It takes the same
    /// keys as `command`.
    #[serde(deserialize_with = "text")]
    pub acp: Option<String>,
}

impl Executor {
    /// The limit on a reply's tokens for a protocol that demands one. Anthropic's SDK refuses much more without a stream.
    pub const ROOMY_LIMIT: u64 = 20_000;

    /// The limit on a reply's tokens that no request of its goes without, if there is one.
    pub fn standing_limit(&self) -> Option<u64> {
        let provider = self.provider.or(self.preset().map(|(preset, _)| preset.provider));
        self.token_limit().or((provider == Some(Provider::Anthropic)).then_some(Executor::ROOMY_LIMIT))
    }

    /// The most tokens in a reply, if `max_tokens` or `params` says.
    pub fn token_limit(&self) -> Option<u64> {
        let param = |name| self.params.get(name).and_then(Value::as_u64);
        // A server that is sent both names may follow either.
        param("max_tokens").or(self.max_tokens).max(param("max_completion_tokens"))
    }

    /// The environment variables that hold its credentials.
    pub fn credential_variables(&self) -> Vec<String> {
        let usual = self
            .preset()
            .and_then(|(preset, _)| preset.key_variable)
            .filter(|_| self.credential_env.is_empty());
        self.credential_env
            .iter()
            .cloned()
            .chain(usual.map(String::from))
            .chain(self.headers.variables())
            .collect()
    }
}

/// The API that a chat endpoint speaks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Provider {
    /// OpenAI's Chat Completions, which llama.cpp, Ollama, vLLM and gateways speak too.
    #[default]
    OpenAi,
    /// Anthropic's Messages.
    Anthropic,
}

/// How a model is held to the shape of its answer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum ResponseFormat {
    /// The provider enforces a schema.
    #[default]
    JsonSchema,
    /// The provider enforces JSON of any shape. Anthropic has no such mode, so there it is `prompt`.
    JsonObject,
    /// The instructions alone ask for it.
    Prompt,
}

/// An MCP server. It has a `command` or a `url`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Server {
    /// The shell command that starts it, to speak over standard input and output.
    #[serde(deserialize_with = "text")]
    pub command: Option<String>,
    /// The variables with credentials that the command needs. It inherits no other that a `credential_env` names.
    pub credential_env: Variables,
    /// Where it speaks Streamable HTTP. A credential goes only over HTTPS, or to this machine.
    #[serde(deserialize_with = "text")]
    pub url: Option<String>,
    /// Headers for the URL, such as `{ Authorization = "Bearer ${TOKEN}" }`. Each variable counts as a credential.
    pub headers: Headers,
    /// Those of its tools that a program may call with no table under `[tools]`. Default: all.
    pub tools: Option<Vec<String>>,
    /// How long it may take to start, and then each call, up to 600,000. Default: 30,000.
    #[serde(deserialize_with = "milliseconds")]
    pub timeout_ms: Option<u64>,
}

impl Server {
    /// The environment variables that hold its credentials.
    pub fn credential_variables(&self) -> Vec<String> {
        [self.credential_env.to_vec(), self.headers.variables()].concat()
    }
}

/// A tool. It has an `effect`, and exactly one of `command`, `scripted` and `mcp`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Tool {
    /// A shell command that reads the call and prints the outputs.
    #[serde(deserialize_with = "text")]
    pub command: Option<String>,
    /// The variables with credentials that the command needs. It inherits no other that a `credential_env` names.
    pub credential_env: Variables,
    /// A JSON file of answers.
    #[serde(deserialize_with = "text")]
    pub scripted: Option<String>,
    /// The server under `[mcp]` that has the tool.
    #[serde(deserialize_with = "text")]
    pub mcp: Option<String>,
    /// What that server calls it. Default: its name here.
    #[serde(deserialize_with = "text")]
    pub name: Option<String>,
    /// Whether a call can change anything.
    pub effect: Option<Effect>,
    /// Its input ports, such as `{ query = "text", limit = "json" }`. Default: those that the program declares.
    #[cfg_attr(test, schemars(with = "BTreeMap<String, ()>"))]
    pub inputs: Option<Value>,
    /// Its output ports, in the same way.
    #[cfg_attr(test, schemars(with = "BTreeMap<String, ()>"))]
    pub outputs: Option<Value>,
    /// The work units that a call is charged, up to 1,000,000. Default: 0.
    #[serde(deserialize_with = "within::<_, 0, 1_000_000>")]
    pub cost: Option<u64>,
    /// The size of its largest answer. The default, 262,144, is also the most.
    #[serde(deserialize_with = "within::<_, 1, 262_144>")]
    pub max_output_bytes: Option<u64>,
    /// How long the command may take, up to 600,000. Default: 30,000.
    #[serde(deserialize_with = "milliseconds")]
    pub timeout_ms: Option<u64>,
}

/// Whether a tool can change anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Effect {
    /// It is safe to repeat.
    Read,
    /// It is never sent twice.
    Write,
}
