//! Keeping credentials out of receipts, and out of what the person is shown.

use std::env;
use std::sync::Arc;

use algal_contract::Value;

const MASK: &str = "[redacted]";
/// What the documents of local servers tell people to give where a key is required and not checked.
const PLACEHOLDERS: [&str; 5] = ["lm-studio", "no-key", "not-needed", "placeholder", "sk-no-key-required"];
/// So is a word that is no longer than this, such as `ollama` or `EMPTY`, which an honest answer may well hold.
const LONGEST_WORD: usize = 7;

/// The values of credentials. It has no `Debug`, so that it cannot be printed by accident.
#[derive(Clone, Default)]
pub struct Secrets(Arc<[String]>);

impl Secrets {
    /// Those in these environment variables.
    pub fn in_variables(names: &[String]) -> Secrets {
        Secrets::of(names.iter().filter_map(|name| env::var(name).ok()))
    }

    pub(crate) fn of(values: impl IntoIterator<Item = String>) -> Secrets {
        let mut spellings = Vec::new();
        for value in values {
            let secret = value.trim();
            let is_word =
                secret.len() <= LONGEST_WORD && secret.bytes().all(|byte| byte.is_ascii_alphabetic());
            if !is_word && !PLACEHOLDERS.contains(&secret) {
                // A message may quote JSON, in which the credential is escaped.
                let quoted = Value::from(secret).canonical();
                let escaped = &quoted[1..quoted.len() - 1];
                spellings.extend([escaped.replace('/', "\\/"), escaped.into(), secret.into()]);
            }
        }
        // One may hold another, whose mask would leave the rest of it showing.
        spellings.sort_by_key(|spelling: &String| usize::MAX - spelling.len());
        spellings.dedup();
        Secrets(spellings.into())
    }

    /// For messages. An answer is never changed: one that [holds](Self::are_in) a credential is refused.
    pub(crate) fn redact(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, secret| text.replace(secret, MASK))
    }

    pub(crate) fn are_in(&self, answer: &Value) -> bool {
        !self.0.is_empty() && {
            let text = answer.canonical();
            self.0.iter().any(|secret| text.contains(secret))
        }
    }
}
