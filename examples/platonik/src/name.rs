//! What organisms, trials, notes and requests may be called.

/// A name stands in tables and in commands, so it holds nothing that either would read in another way.
pub fn check(text: &str) -> Result<(), &'static str> {
    let is_name = text.len() <= 64
        && text.starts_with(|first: char| first.is_ascii_alphanumeric())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte));
    is_name
        .then_some(())
        .ok_or("use up to 64 ASCII letters, digits, `.`, `_` and `-`, with a letter or digit first")
}
