//! Keeping credentials out of receipts, and out of what the person is shown.

use std::env;
use std::path::Path;
use std::sync::Arc;

use algal_contract::Value;

const MASK: &str = "[redacted]";
/// What people give where a key is required and not checked. An honest answer may well hold one.
const PLACEHOLDERS: [&str; 13] = [
    "anything",
    "dummy",
    "empty",
    "llama",
    "lm-studio",
    "local",
    "no-key",
    "not-needed",
    "ollama",
    "placeholder",
    "postgres",
    "sk-no-key-required",
    "unused",
];
/// Nothing this short, such as `x` or `none`, keeps anyone out.
const LONGEST_TRIFLE: usize = 4;
/// Nobody has said that such a variable holds a credential, and a short word turns up anywhere.
const SHORTEST_GUESSED: usize = 8;
const LONGEST_WORD: usize = 20;

/// The values of credentials. It has no `Debug`, so that it cannot be printed by accident.
#[derive(Clone, Default)]
pub struct Secrets(Arc<[String]>);

impl Secrets {
    /// Those in these environment variables.
    pub fn in_variables(names: &[String]) -> Secrets {
        Secrets::of(names.iter().filter_map(|name| env::var(name).ok()))
    }

    /// Those that the environment [seems to hold](Self::guess), for a child that inherits all of it.
    pub fn in_environment() -> Secrets {
        Secrets::of(guessed().map(|(_, secret)| secret))
    }

    /// The variable of the first of those that shows in the text.
    pub fn variable_in(text: &str) -> Option<String> {
        guessed().find(|(_, secret)| Secrets::of([secret.clone()]).show_in(text)).map(|(name, _)| name)
    }

    /// The secret in a setting: the password of a URL, or the value of one that is named like `GH_TOKEN` or
    /// `PGPASSWORD`. A short value or a file's path is none, and nor is a `KEY` that is a word.
    pub fn guess<'a>(name: &str, value: &'a str) -> Option<&'a str> {
        let (name, endings) =
            (name.to_ascii_uppercase(), ["TOKEN", "SECRET", "PASSWORD", "PASSWD", "CREDENTIALS", "_PAT"]);
        let is_word = value.len() < LONGEST_WORD && !value.contains(|it: char| it.is_ascii_digit());
        let is_named =
            endings.iter().any(|ending| name.ends_with(ending)) || (name.ends_with("KEY") && !is_word);
        let password =
            || Some(value.split_once("://")?.1.split('/').next()?.rsplit_once('@')?.0.split_once(':')?.1);
        let secret = if is_named && !Path::new(value).is_absolute() { Some(value) } else { password() };
        secret.filter(|secret| secret.len() >= SHORTEST_GUESSED)
    }

    fn show_in(&self, text: &str) -> bool {
        self.0.iter().any(|secret| text.contains(secret))
    }

    pub(crate) fn of(values: impl IntoIterator<Item = String>) -> Secrets {
        let mut spellings = Vec::new();
        for value in values {
            // A server may echo a header's key without its scheme.
            let is_scheme =
                |word: &str| ["bearer", "basic", "token"].iter().any(|it| it.eq_ignore_ascii_case(word));
            let key = value.trim().split_once(' ').filter(|(first, _)| is_scheme(first));
            let secret = key.map_or(&*value, |(_, key)| key).trim();
            if secret.len() > LONGEST_TRIFLE && !PLACEHOLDERS.iter().any(|it| it.eq_ignore_ascii_case(secret))
            {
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

    /// For messages. An answer is never changed: one that holds a credential is refused.
    pub fn redact(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, secret| text.replace(secret, MASK))
    }

    #[cfg(any(feature = "chat", feature = "command", feature = "mcp"))]
    pub(crate) fn and(&self, others: &Secrets) -> Secrets {
        let mut spellings = [&self.0[..], &others.0].concat();
        spellings.sort_by_key(|spelling| usize::MAX - spelling.len());
        Secrets(spellings.into())
    }

    /// Redacts a text that is still coming, and holds back an end that may be the start of a credential.
    #[cfg(any(feature = "acp", feature = "chat"))]
    pub(crate) fn redact_so_far(&self, text: &str) -> String {
        let mut text = self.redact(text);
        let longest = self.0.first().map_or(0, String::len);
        let mut starts =
            (text.len().saturating_sub(longest)..text.len()).filter(|at| text.is_char_boundary(*at));
        let held = starts.find(|at| self.0.iter().any(|secret| secret.starts_with(&text[*at..])));
        text.truncate(held.unwrap_or(text.len()));
        text
    }

    pub(crate) fn are_in(&self, answer: &Value) -> bool {
        !self.0.is_empty() && self.show_in(&answer.canonical())
    }
}

fn guessed() -> impl Iterator<Item = (String, String)> {
    env::vars_os().filter_map(|(name, value)| {
        let name = name.into_string().ok()?;
        let secret = Secrets::guess(&name, value.to_str()?)?.into();
        Some((name, secret))
    })
}

#[cfg(all(test, feature = "chat"))]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_told_from_a_setting() {
        assert_eq!(Secrets::guess("PGPASSWORD", "correcthorse"), Some("correcthorse"));
        assert_eq!(
            Secrets::guess("DATABASE_URL", "postgres://u:hunter2hunter2@db/x"),
            Some("hunter2hunter2")
        );
        for (name, value) in [
            ("CACHE_KEY", "production"),
            ("SSH_KEY", "/keys/id_25519"),
            ("URL", "https://a.example:8443/@someone"),
        ] {
            assert_eq!(Secrets::guess(name, value), None);
        }
    }

    #[test]
    fn a_key_is_known_without_its_scheme() {
        assert_eq!(Secrets::of(["Bearer sk-12345".to_owned()]).redact("bad sk-12345"), "bad [redacted]");
    }

    #[test]
    fn a_text_that_is_still_coming_never_shows_the_start_of_a_credential() {
        let (secrets, text) = (Secrets::of(["sk-12345".to_owned()]), "é sk-9 sk-12345.");
        let shown: Vec<_> = text.char_indices().map(|(end, _)| secrets.redact_so_far(&text[..end])).collect();
        assert!(shown.iter().all(|start| "é sk-9 [redacted].".starts_with(start)), "{shown:?}");
        assert_eq!(shown.last().unwrap(), "é sk-9 [redacted]");
    }
}
