//! `algal batch`, `eval` and `improve`.

mod batch;
mod eval;
mod improve;
mod outages;
mod tables;
mod writes;

use algal_contract::{Value, json};

use crate::providers::mock::{Mock, Response, completion};
use crate::sandbox::{Sandbox, at};

const ECHO: &str = r#"program echo(word: text) -> text {
  budget { max_agent_calls: 1 }
  let reply = generate "Shout this." using word
  return reply
}
"#;

/// Writes the table of an executor at `mock`, which never sends a request twice by itself.
fn executor(name: &str, mock: &Mock) -> String {
    format!(
        "[executors.{name}]\nbase_url = \"{}\"\nmodel = \"{name}\"\nmax_retries = 0\nprice = {{ input = 1000, output = 1000 }}\n",
        mock.url()
    )
}

/// A reply of plain text.
fn says(text: &str) -> Response {
    Response::status(200, completion(text))
}

/// `w1` to `wN`, under a header.
fn words(count: usize) -> String {
    (1..=count).fold("word\n".into(), |file, number| format!("{file}w{number}\n"))
}

fn lines(sandbox: &Sandbox, file: &str) -> Vec<Value> {
    sandbox.read(file).lines().map(|line| json::parse(line).unwrap()).collect()
}

/// One member of each line of `out.jsonl`, as a list.
fn column(sandbox: &Sandbox, name: &str) -> Value {
    lines(sandbox, "out.jsonl").iter().map(|line| line.get(name).cloned().unwrap_or_default()).collect()
}

#[track_caller]
fn number_at(value: &Value, path: &str) -> f64 {
    at(value, path).as_number().unwrap()
}
