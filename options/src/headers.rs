//! HTTP headers whose values come from the environment.

use std::collections::BTreeMap;
use std::ops::Deref;

use serde::{Deserialize, Serialize};

use crate::mistake::Mistake;

/// A header that plainly carries a key must take it from the environment.
const FOR_KEYS: [&str; 4] = ["authorization", "key", "token", "secret"];

/// The value of each header, in which `${NAME}` stands for that environment variable.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(inline))]
#[serde(transparent)]
pub struct Headers(pub BTreeMap<String, String>);

impl Headers {
    /// Every variable that they name.
    pub fn variables(&self) -> Vec<String> {
        let mut names = Vec::new();
        for template in self.values() {
            _ = Headers::fill::<()>(template, |name| Ok(names.push_mut(name.to_owned()).clone()));
        }
        names
    }

    /// One value, with what `read` gives in place of each `${NAME}`.
    pub fn fill<E>(template: &str, mut read: impl FnMut(&str) -> Result<String, E>) -> Result<String, E> {
        let (mut filled, mut rest) = (String::new(), template);
        while let Some((before, (name, after))) =
            rest.split_once("${").and_then(|(a, b)| Some((a, b.split_once('}')?)))
        {
            filled += before;
            filled += &read(name)?;
            rest = after;
        }
        Ok(filled + rest)
    }

    /// `table` and `entry` lead to them. No error quotes a value, since it may be a key.
    pub(crate) fn check(&self, table: &str, entry: &str) -> Result<(), Mistake> {
        let is_word = |text: &str, joiner: &[u8]| {
            !text.is_empty() && text.bytes().all(|it| it.is_ascii_alphanumeric() || joiner.contains(&it))
        };
        for (name, template) in self.iter() {
            let (keys, lower) = ([table, entry, "headers", name], name.to_lowercase());
            if !is_word(name, b"-_") {
                return Err(Mistake::in_key(&keys, "a header's name has only letters, digits, `-` and `_`"));
            }
            let fixed =
                Headers::fill(template, |variable| is_word(variable, b"_").then(String::new).ok_or(()));
            let fault = match fixed {
                Ok(fixed) if !fixed.bytes().all(|it| matches!(it, b' '..=b'~')) => {
                    "must be one line of ASCII"
                }
                Ok(fixed) if fixed == *template && FOR_KEYS.iter().any(|word| lower.ends_with(word)) => {
                    "must come from the environment, as in \"${MY_KEY}\": a credential does not belong in this file"
                }
                Ok(fixed) if !fixed.contains('$') => continue,
                _ => "must write a variable as ${NAME}, with only letters, digits and `_`",
            };
            return Err(Mistake::in_value(&keys, format!("the header `{name}` {fault}")));
        }
        Ok(())
    }
}

impl Deref for Headers {
    type Target = BTreeMap<String, String>;

    fn deref(&self) -> &BTreeMap<String, String> {
        &self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn one(name: &str, value: &str) -> Headers {
        Headers([(name.into(), value.into())].into())
    }

    #[test]
    fn variables_are_filled_in_once() {
        assert_eq!(
            Headers::fill::<()>("a ${B}-${C}", |name| Ok(format!("${{{name}{name}}}"))),
            Ok("a ${BB}-${CC}".into())
        );
        assert_eq!(one("x", "${A} and ${B}").variables(), ["A", "B"]);
    }

    #[test]
    fn a_key_in_the_file_and_a_misspelt_variable_are_refused() {
        for (name, value) in [("Authorization", "Bearer ${KEY}"), ("X-Title", "My app")] {
            assert!(one(name, value).check("executors", "a").is_ok(), "{value}");
        }
        for (name, value) in [
            ("api-key", "AZURE_KEY"),
            ("x", "$KEY"),
            ("x", "${KEY"),
            ("x", "${a b}"),
            ("x", "a\nb"),
            ("a b", "c"),
        ] {
            assert!(one(name, value).check("executors", "a").is_err(), "{value}");
        }
    }
}
