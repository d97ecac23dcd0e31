//! The end of what a child writes to its standard error.

use crate::Secrets;

/// How many of a child's last lines the person is shown.
const SHOWN_LINES: usize = 10;
/// The most bytes of them.
pub(crate) const SHOWN_BYTES: usize = 4096;
/// Far more than is shown, so that a credential which this cuts in half is not among it.
const KEPT_BYTES: usize = 65_536;

#[derive(Default)]
pub(crate) struct Diagnostics(Vec<u8>);

impl Diagnostics {
    pub(crate) fn add(&mut self, piece: &[u8]) {
        self.0.extend(piece);
        self.0.drain(..self.0.len().saturating_sub(KEPT_BYTES));
    }

    /// `headline`, followed by the last lines.
    pub(crate) fn after(&self, headline: &str, secrets: &Secrets) -> String {
        let lines = self.last_lines(SHOWN_BYTES, secrets);
        lines.iter().fold(headline.to_owned(), |message, line| format!("{message}\n  {line}"))
    }

    /// Those that hold anything, in at most `bytes`, with the secrets masked.
    pub(crate) fn last_lines(&self, bytes: usize, secrets: &Secrets) -> Vec<String> {
        let text = secrets.redact(&String::from_utf8_lossy(&self.0));
        let text = &text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..];
        let lines: Vec<&str> = text.lines().filter(|line| !line.trim().is_empty()).collect();
        lines[lines.len().saturating_sub(SHOWN_LINES)..].iter().map(|line| line.to_string()).collect()
    }
}
