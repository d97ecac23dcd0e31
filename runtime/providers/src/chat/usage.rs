//! What a reply says that it cost.

use algal_contract::Value;
use algal_contract::receipt::Usage;

use super::conversation::object;
use super::endpoint::is_model_name;
use super::failure::Failure;

pub(super) struct Counts {
    /// Its totals include the counts below.
    pub(super) usage: Usage,
    pub(super) cached: u64,
    pub(super) cache_write: u64,
    pub(super) reasoning: u64,
}

pub(super) fn read(response: &Value, asked_for: &str) -> Result<Counts, Failure> {
    let present = |name| response.get(name).filter(|member| !member.is_null());
    let model = match present("model").filter(|model| model.as_str() != Some("")) {
        None => asked_for,
        Some(model) => model.as_str().filter(|name| is_model_name(name)).ok_or_else(|| {
            let reason =
                format!("the model's name must be 1 to 128 bytes with no control characters, but is {model}");
            Failure::malformed("returned invalid model identity", reason)
        })?,
    };
    let counts = present("usage").map(|usage| object("usage", Some(usage)).map(|_| usage)).transpose()?;
    let count = |path: &str| path.split('.').try_fold(counts?, |part, name| part.get(name))?.as_u64();
    let first = |paths: &[&str]| paths.iter().find_map(|path| count(path)).unwrap_or(0);
    // Anthropic counts what its cache read and wrote apart from the rest.
    let apart = first(&["cache_read_input_tokens"]) + first(&["cache_creation_input_tokens"]);
    let tokens_in = count("prompt_tokens").or_else(|| Some(count("input_tokens")? + apart));
    let written = count("completion_tokens").or_else(|| count("output_tokens"));
    // Gemini and xAI have thinking only in the total.
    let unlisted = count("total_tokens")
        .zip(tokens_in.zip(written))
        .map_or(0, |(all, (read, wrote))| all.saturating_sub(read + wrote));
    Ok(Counts {
        usage: Usage {
            model: Some(model.into()),
            tokens_in,
            tokens_out: written.map(|written| written + unlisted),
        },
        cached: first(&[
            "prompt_tokens_details.cached_tokens",
            "cache_read_input_tokens",
            "prompt_cache_hit_tokens",
        ]),
        cache_write: first(&["cache_creation_input_tokens", "prompt_tokens_details.cache_write_tokens"]),
        reasoning: first(&[
            "completion_tokens_details.reasoning_tokens",
            "output_tokens_details.thinking_tokens",
        ])
        .max(unlisted),
    })
}
