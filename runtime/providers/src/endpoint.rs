//! Where a model is, and how to talk to it.

/// The API that an endpoint speaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    /// OpenAI's Chat Completions, which llama.cpp, Ollama, vLLM and gateways speak too.
    OpenAi,
    /// Anthropic's Messages.
    Anthropic,
}

/// How the model is held to the shape of its answer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ResponseFormat {
    /// The provider enforces a schema.
    #[default]
    JsonSchema,
    /// The provider enforces JSON of any shape. Anthropic has no such mode, so there it is `Prompt`.
    JsonObject,
    /// The instructions alone ask for it.
    Prompt,
}

/// The settings of a `ChatExecutor`.
#[derive(Clone, Debug)]
pub struct Endpoint {
    /// The name that receipts record and routes select.
    pub id: String,
    /// The API that it speaks.
    pub protocol: Protocol,
    /// HTTPS, or HTTP to this machine.
    pub base_url: String,
    /// The provider's name for the model.
    pub model: String,
    /// The environment variable that holds the credential. It is read at each request.
    pub credential_env: Option<String>,
    /// How the model is held to the shape of its answer.
    pub response_format: ResponseFormat,
    /// The longest that one request may take.
    pub timeout_ms: u64,
    /// Overrides the figure that follows from a request's `maxOutputBytes`.
    pub max_tokens: Option<u64>,
    /// Whether `decide` asks for token probabilities.
    pub logprobs: bool,
}
