//! Runs on chat endpoints, which a mock on loopback stands in for.

mod answers;
mod attachments;
mod costs;
mod dialogues;
mod endpoints;
mod failures;
pub(crate) mod mock;
mod prompts;
mod streams;
mod traces;

use std::fs;

use algal_contract::{Value, value};
use mock::{Mock, Received, Response};

use crate::sandbox::{Ran, Sandbox, at, files_under};

const SECRET: &str = "sk-test-0123456789abcdef";
const PROVIDERS: [Provider; 2] = [Provider::OpenAi, Provider::Anthropic];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Provider {
    OpenAi,
    Anthropic,
}

impl Provider {
    fn either<T>(self, openai: T, anthropic: T) -> T {
        if self == Provider::OpenAi { openai } else { anthropic }
    }

    /// A reply in which the model wrote `text`.
    fn document(self, text: &str) -> Value {
        let message = value!({
            "type": "message",
            "model": "small-q4",
            "content": [{ "type": "thinking", "thinking": "Hm." }, { "type": "text", "text": text }],
            "stop_reason": "end_turn",
            "usage": { "input_tokens": 61, "output_tokens": 7 },
        });
        self.either(mock::completion(text), message)
    }

    fn wrote(self, text: &str) -> Response {
        Response::status(200, self.document(text))
    }

    /// A good reply with one member replaced.
    fn with(self, name: &str, member: impl Into<Value>) -> Response {
        let document = self.document(r#"{"value":"Early tide."}"#);
        Response::status(200, Value::from(document.as_map().unwrap().with(name, member)))
    }

    /// Runs `source` and stops the server. Then verifies the receipt, and looks for the credential everywhere.
    #[track_caller]
    fn run(self, source: &str, mock: Mock, flags: &str, status: i32) -> Outcome {
        let sandbox = Sandbox::new();
        sandbox.write(if source.starts_with('{') { "p.json" } else { "p.algal" }, source);
        let program = if source.starts_with('{') { "p.json" } else { "p.algal" };
        let variable = if flags.contains("--credential-env") { "" } else { "--credential-env MOCK_KEY" };
        let line = format!(
            "algal run {program} --write --dir store --provider {} --base-url {} --model small {variable} {flags}",
            self.either("openai", "anthropic"),
            mock.url(),
        );
        let mut command = sandbox.command(&line);
        command.env("MOCK_KEY", SECRET).env("BROKEN_KEY", format!("{SECRET}\nmore")).env_remove("UNSET_KEY");
        let ran = Ran::of(&mut command, status);
        let received = mock.received();
        drop(mock);
        sandbox.write("receipt.json", &ran.stdout);
        sandbox.run(&format!("algal verify receipt.json {program}"), 0);
        assert!(!files_under(&sandbox.path("store")).is_empty());
        let files = walkdir::WalkDir::new(sandbox.path("")).into_iter().map(Result::unwrap);
        let texts = files
            .filter(|file| file.file_type().is_file())
            .map(|file| String::from_utf8_lossy(&fs::read(file.path()).unwrap()).into_owned());
        for text in texts.chain([ran.stderr.clone()]) {
            assert!(!text.contains(&SECRET[..10]), "the credential is in: {text}");
        }
        Outcome { receipt: ran.json(), stderr: ran.stderr, received }
    }
}

struct Outcome {
    receipt: Value,
    stderr: String,
    received: Vec<Received>,
}

impl Outcome {
    #[track_caller]
    fn effect(&self, path: &str) -> Value {
        at(&self.receipt, &format!("effects.{path}"))
    }

    #[track_caller]
    fn says(&self, words: &str) {
        assert!(self.stderr.contains(words), "no `{words}` in: {}", self.stderr);
    }
}

fn always(response: Response) -> Mock {
    Mock::new(move |_| response.clone())
}

/// A program of one model request, which may be tried twice.
fn asking(result: &str, request: &str) -> String {
    format!(
        "program p() -> {result} {{\n  budget {{ max_agent_calls: 2 }}\n  return {request} max_attempts 2\n}}\n"
    )
}

fn error(status: u16, message: &str) -> Response {
    Response::status(
        status,
        value!({ "type": "error", "error": { "type": "api_error", "message": message } }),
    )
}

fn summary() -> String {
    asking("text", r#"generate "Summarise." using "High water 06:10""#)
}
