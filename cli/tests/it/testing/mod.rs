//! `algalc test`.

mod agents;
mod coverage;
mod from_receipt;
mod mistakes;
mod reports;
mod verdicts;

use algal_contract::Value;

use crate::sandbox::{Sandbox, at, list_at, text_at, with_files};

const TITLE: &str = r#"program title(article: text) -> text {
  budget { max_agent_calls: 2 }
  let draft = generate "Write a title." using article max_attempts 2
  return trim(draft)
}
"#;

/// [`TITLE`] with one test of this body.
fn titled(body: &str) -> String {
    format!("{TITLE}test \"it\" using {{ article: \"Tides\" }} {{\n  {body}\n}}\n")
}
