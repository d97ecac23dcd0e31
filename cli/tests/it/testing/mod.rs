//! `algalc test`.

mod agents;
mod coverage;
mod from_receipt;
mod mistakes;
mod reports;
mod verdicts;

use algal_contract::Value;

use crate::sandbox::{Sandbox, at, text_at};

const TITLE: &str = r#"program title(article: text) -> text {
  budget { max_agent_calls: 2 }
  let draft = generate "Write a title." using article max_attempts 2
  return trim(draft)
}
"#;

fn project(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    files.iter().for_each(|(name, text)| sandbox.write(name, text));
    sandbox
}

/// [`TITLE`] with one test of this body.
fn titled(body: &str) -> String {
    format!("{TITLE}test \"it\" using {{ article: \"Tides\" }} {{\n  {body}\n}}\n")
}

fn items(value: &Value, path: &str) -> Vec<Value> {
    at(value, path).as_list().unwrap().to_vec()
}
