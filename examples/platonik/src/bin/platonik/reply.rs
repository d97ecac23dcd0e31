//! What every command answers with, and the exit status that goes with it.

use std::io::{self, Write};
use std::process::ExitCode;

use platonik::fault::{Code, Fault, Result};
use platonik::save::Changed;
use schemars::JsonSchema;
use serde::Serialize;

use crate::progress;
use crate::text::harmless;

pub(crate) const SCHEMA: &str = "platonik.reply.v1";

/// A command's result.
pub(crate) trait Report: Serialize {
    /// For a person. It may quote anything, since it is made harmless before it is printed.
    fn text(&self) -> String;

    /// Printed first and as it is, with its colours, so it must hold nothing that a player wrote.
    fn picture(&self) -> String {
        String::new()
    }
}

/// What a command has to say, in both forms.
pub(crate) struct Answer {
    json: serde_json::Value,
    text: String,
    revision: Option<u64>,
    request_id: Option<String>,
    is_retry: bool,
    is_cancelled: bool,
}

/// The one JSON object that a command writes with `--json`.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Reply {
    /// `platonik.reply.v1`.
    schema: &'static str,
    /// The command's name, unless its flags could not be read.
    command: Option<String>,
    /// Whether the command was carried out. A trial's own status is in its result.
    status: Status,
    /// The revision that was read, or that the change made.
    revision: Option<u64>,
    /// The id of a change.
    request_id: Option<String>,
    /// As `platonik schema COMMAND` describes.
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<serde_json::Value>,
    /// Why it was refused.
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<Fault>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Status {
    Ok,
    Error,
}

impl Answer {
    pub(crate) fn of(report: &impl Report, revision: Option<u64>) -> Answer {
        Answer {
            json: serde_json::to_value(report).expect("every report has a form in JSON"),
            text: report.picture() + &harmless(&report.text()),
            revision,
            request_id: None,
            is_retry: false,
            is_cancelled: false,
        }
    }

    /// A trial may have got to its end in spite of Ctrl-C.
    pub(crate) fn noting_pause(self) -> Answer {
        Answer { is_cancelled: progress::is_cancelled() && self.json["status"] == "paused", ..self }
    }

    pub(crate) fn of_change(
        Changed { request_id, revision, is_retry, result }: Changed<impl Report>,
    ) -> Answer {
        let mut answer = Answer::of(&result, Some(revision));
        let verb = if is_retry { "That was saved earlier" } else { "Saved" };
        answer.text += &format!("{verb} as revision {revision}, by the request {request_id}.\n");
        Answer { request_id: Some(request_id), is_retry, ..answer }
    }
}

pub(crate) fn print(command: Option<String>, outcome: Result<Answer>, as_json: bool) -> ExitCode {
    let status = match &outcome {
        Ok(answer) if answer.is_cancelled => 130,
        Ok(_) => 0,
        Err(fault) if fault.code == Code::Usage => 2,
        Err(_) => 1,
    };
    let written = match outcome {
        _ if as_json => write_json(command, outcome),
        Ok(answer) => {
            if answer.is_retry {
                _ = writeln!(io::stderr(), "This request was made before. Here is its first result.");
            }
            write!(anstream::stdout(), "{}", answer.text)
        }
        Err(fault) => writeln!(io::stderr(), "error: {}", harmless(&fault.to_string())),
    };
    match written {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            _ = writeln!(io::stderr(), "error: the reply cannot be written: {error}");
            ExitCode::FAILURE
        }
        _ => ExitCode::from(status),
    }
}

fn write_json(command: Option<String>, outcome: Result<Answer>) -> io::Result<()> {
    let blank = Reply {
        schema: SCHEMA,
        command,
        status: Status::Ok,
        revision: None,
        request_id: None,
        result: None,
        error: None,
    };
    let reply = match outcome {
        Ok(Answer { json, revision, request_id, .. }) => {
            Reply { result: Some(json), revision, request_id, ..blank }
        }
        Err(fault) => Reply { status: Status::Error, error: Some(fault), ..blank },
    };
    writeln!(io::stdout(), "{}", serde_json::to_string(&reply)?)
}
