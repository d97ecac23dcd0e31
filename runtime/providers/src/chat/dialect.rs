//! The optional parts of a request that one server takes. Servers differ, and say so only by refusing.

use algal_contract::Value;
use algal_options::{Executor, Provider, ResponseFormat};
use algal_prompt::Enforcer;

use super::Endpoint;
use super::rejection::Rejection;

/// For a server whose context is smaller than the usual limit on a reply, in turn.
const MODEST_LIMITS: [u64; 2] = [4_096, 1_024];

/// As Gemma's template, Google and OpenAI put it.
const NO_SYSTEM: [&str; 6] = [
    "system role",
    "system message",
    "system prompt",
    "roles must alternate",
    "developer instruction",
    "support 'system'",
];

/// The last two are from servers that want a call back with the reasoning that led to it, which no receipt keeps.
const ABOUT_TOOLS: [&str; 4] = ["tool", "function", "thought_signature", "reasoning_content"];

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Dialect {
    pub(super) format: ResponseFormat,
    pub(super) logprobs: bool,
    pub(super) streams: bool,
    /// Whether a stream may be asked to end with its usage.
    pub(super) counts_streams: bool,
    pub(super) marks_cache: bool,
    pub(super) has_system: bool,
    /// Whether it has tool calling of its own.
    pub(super) has_tools: bool,
    /// Whether it can be told to make one call at a time.
    pub(super) limits_calls: bool,
    /// What Chat Completions calls the limit on tokens. Ollama ignores the newer name, and so is never told it.
    pub(super) limit_name: &'static str,
    /// The limit on tokens for Anthropic's protocol, unless one is set.
    pub(super) limit: u64,
}

/// One step down.
pub(super) struct Concession {
    pub(super) dialect: Dialect,
    /// What is left out from now on.
    pub(super) dropped: &'static str,
    /// False if the fault lay with this request's schema, so that others are still to be tried with theirs.
    pub(super) is_lasting: bool,
}

impl Dialect {
    pub(super) fn first(endpoint: &Endpoint) -> Dialect {
        let is_openai = endpoint.base.host_str() == Some("api.openai.com");
        Dialect {
            format: endpoint.response_format(),
            logprobs: endpoint.logprobs(),
            streams: true,
            counts_streams: true,
            marks_cache: true,
            has_system: true,
            has_tools: endpoint.response_format() != ResponseFormat::Prompt,
            limits_calls: true,
            limit_name: if is_openai { "max_completion_tokens" } else { "max_tokens" },
            limit: Executor::ROOMY_LIMIT,
        }
    }

    pub(super) fn enforcer(self, provider: Provider) -> Option<Enforcer> {
        (self.format == ResponseFormat::JsonSchema).then_some(match provider {
            Provider::OpenAi => Enforcer::OpenAi,
            Provider::Anthropic => Enforcer::Anthropic,
        })
    }

    /// Without the part of `body` that the server complains of, if that is an optional one of ours.
    pub(super) fn concede(
        self,
        body: &Value,
        rejection: &Rejection,
        endpoint: &Endpoint,
    ) -> Option<Concession> {
        let says = |phrases: &[&str]| rejection.says(phrases);
        let sent = |member: &str| body.get(member).is_some() && !endpoint.options.params.contains_key(member);
        // llama.cpp has used 500 for what it lacks, and OpenAI 403 for token probabilities.
        let is_refusal = matches!(rejection.status, 400 | 403 | 422 | 501)
            || rejection.status == 500 && says(&["unsupported", "not supported"])
            || matches!(rejection.status, 404 | 500) && sent("tools") && says(&["--jinja", "support tool"]);
        let has_schema =
            sent("response_format") || body.get("output_config").is_some_and(|it| it.get("format").is_some());
        let about_schema = [
            "response_format",
            "response format",
            "response mime type",
            "outputconfig",
            "json_schema",
            "json_object",
            "json mode",
            "output_config",
            "structured output",
            "schema",
            "grammar",
        ];
        let mut next = self;
        let dropped = if !is_refusal || rejection.is_about_the_answer() {
            return None;
        } else if sent("logprobs") && says(&["logprob", "log prob"]) {
            next.logprobs = false;
            "logprobs"
        } else if sent("max_tokens")
            && endpoint.provider == Provider::OpenAi
            && says(&["max_completion_tokens"])
            && !says(&["too large"])
        {
            next.limit_name = "max_completion_tokens";
            "the name max_tokens"
        } else if sent("max_tokens")
            && endpoint.options.max_tokens.is_none()
            && says(&["max_tokens", "context length"])
        {
            next.limit = MODEST_LIMITS.into_iter().find(|limit| *limit < self.limit)?;
            "so high a limit on tokens"
        } else if sent("stream_options") && says(&["stream_options", "include_usage"]) {
            next.counts_streams = false;
            "stream_options"
        } else if sent("stream") && rejection.words.replace("upstream", "").contains("stream") {
            next.streams = false;
            "streaming"
        } else if endpoint.provider == Provider::Anthropic && self.marks_cache && says(&["cache_control"]) {
            next.marks_cache = false;
            "cache_control"
        } else if self.has_system && says(&NO_SYSTEM) {
            next.has_system = false;
            "the role of the system"
        } else if sent("parallel_tool_calls") && says(&["parallel_tool_calls"]) {
            next.limits_calls = false;
            "parallel_tool_calls"
        } else if sent("tools") && (says(&ABOUT_TOOLS) || !has_schema && says(&["schema", "grammar"])) {
            next.has_tools = false;
            "its own tool calling"
        } else if has_schema && says(&about_schema) {
            let has_json_mode =
                self.format == ResponseFormat::JsonSchema && endpoint.provider == Provider::OpenAi;
            next.format = if has_json_mode { ResponseFormat::JsonObject } else { ResponseFormat::Prompt };
            if self.format == ResponseFormat::JsonSchema { "json_schema" } else { "json_object" }
        } else {
            return None;
        };
        let is_this_schema = says(&["invalid schema", "too complex", "too large", "grammar"]);
        let is_lasting = match next.has_tools == self.has_tools {
            true => next.format == self.format || !is_this_schema,
            // It may take tools, only not together with a schema.
            false => !has_schema && !is_this_schema,
        };
        (next != self).then_some(Concession { dialect: next, dropped, is_lasting })
    }

    /// What both take. Requests on several threads may each learn of another refusal.
    pub(super) fn and(self, other: Dialect) -> Dialect {
        Dialect {
            format: if other.format as u8 > self.format as u8 { other.format } else { self.format },
            logprobs: self.logprobs && other.logprobs,
            streams: self.streams && other.streams,
            counts_streams: self.counts_streams && other.counts_streams,
            marks_cache: self.marks_cache && other.marks_cache,
            has_system: self.has_system && other.has_system,
            has_tools: self.has_tools && other.has_tools,
            limits_calls: self.limits_calls && other.limits_calls,
            limit_name: if self.limit_name == "max_tokens" { other.limit_name } else { self.limit_name },
            limit: self.limit.min(other.limit),
        }
    }
}
