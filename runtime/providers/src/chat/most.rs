//! The most tokens that one attempt can use.

use algal_contract::money::MostTokens;
use algal_options::{Provider, ResponseFormat};
use algal_prompt::in_order;

use super::attempt::Attempt;
use super::dialect::Dialect;
use super::endpoint::Endpoint;
use super::pictures::Pictures;

/// A model works on one of an attempt's requests, but a refusal may change their form. So the longest form counts.
pub(super) fn tokens(attempt: &Attempt, endpoint: &Endpoint, known: Dialect) -> MostTokens {
    let in_words = Dialect { has_tools: false, ..known };
    let plainest = Dialect { format: ResponseFormat::Prompt, ..in_words };
    let read = |dialect| {
        let conversation = attempt.conversation(dialect);
        let images = conversation.task.images();
        let pictures = images.iter().filter(|image| !image.is_pdf()).count();
        let bytes = in_order(&attempt.body(&conversation, &Pictures::default(), dialect)).len();
        MostTokens::read(bytes as u64, pictures as u64, pictures < images.len())
    };
    let input = read(known).max(read(in_words)).max(read(plainest));
    MostTokens {
        input: input.min(endpoint.options.context_tokens.unwrap_or(u64::MAX)),
        output: endpoint.options.token_limit(),
    }
}

/// The limit on tokens that a request states, unless `params` replaces it.
pub(super) fn limit(endpoint: &Endpoint, dialect: Dialect, asked: Option<u64>) -> Option<u64> {
    let usual = (endpoint.provider == Provider::Anthropic).then_some(dialect.limit);
    endpoint.options.max_tokens.or(asked.map(|asked| asked.min(dialect.limit))).or(usual)
}
