//! How to speak of a process.

use std::io::{self, IsTerminal};
use std::time::Duration;

use algal::{Map, Outcome, Program, Run, Value, value};
use algal_cli::kit::{self, Result, line};

use super::Session;
use crate::client::{Look, Temporal, Watch};
use crate::protocol::{Stage, Status};

#[derive(clap::Args)]
pub struct Output {
    /// How to write the answer [default: json; at a terminal, text for start, pending, approve, deny and settle]
    #[arg(long, value_parser = ["text", "json"], conflicts_with = "json")]
    format: Option<String>,
}

impl Output {
    pub(super) fn is_text(&self) -> bool {
        self.format.as_deref() == Some("text")
    }

    /// The same, for a command that people type.
    pub(super) fn is_for_people(&self, session: &Session) -> bool {
        self.is_text() || (self.format.is_none() && !session.json && io::stdout().is_terminal())
    }

    /// Waits until the process ends or waits, and prints that. The answer is no if it has failed, or is uncertain.
    pub(super) fn conclude(
        &self,
        session: &Session,
        temporal: &Temporal,
        name: &str,
        program: Option<&Program>,
    ) -> Result<bool> {
        let watch =
            Watch { first_look: Duration::from_millis(40), is_enough: &|_| true, tell: &|it| kit::note(&it) };
        let look = session.runtime.block_on(temporal.rest(name, watch))?;
        let (status, run) = session.runtime.block_on(ended(temporal, name, look, program))?;
        let is_complete = run.as_ref().is_some_and(|it| it.outcome() == Outcome::Complete);
        if self.is_for_people(session) {
            print_text(&status, "", run.as_ref())?;
        } else {
            let snapshot = status.head.as_map().cloned().unwrap_or_default();
            let json = match (&status.stage, &run) {
                (Stage::Asking(question), _) => snapshot.with("pending", with_commands(question)),
                (_, Some(run)) if is_complete => kit::with_outputs(&snapshot, run),
                _ => snapshot,
            };
            print_json(&status, json.into())?;
        }
        Ok(is_complete || matches!(status.stage, Stage::Asking(_) | Stage::Waiting { .. }))
    }
}

/// Its status, and its run if it has ended.
pub async fn ended(
    temporal: &Temporal,
    name: &str,
    look: Look,
    program: Option<&Program>,
) -> algal::Result<(Status, Option<Run>)> {
    match look.status.stage {
        Stage::Ended => Ok((look.status.clone(), temporal.run(name, look, program).await?)),
        _ => Ok((look.status, None)),
    }
}

/// What a record cannot say goes to standard error.
pub fn print_json(status: &Status, json: Value) -> Result<()> {
    match &status.stage {
        Stage::Waiting { what, reason } if what == "retry" => {
            kit::note(&format!("the process waits: {reason}"))
        }
        Stage::Uncertain { .. } | Stage::Abandoned { .. } => details(status).lines().for_each(kit::note),
        _ => {}
    }
    kit::print_json(&json)
}

/// `acts` stand below the headline.
pub fn print_text(status: &Status, acts: &str, run: Option<&Run>) -> Result<()> {
    let record = |key| status.head.get("process").and_then(|it| it.get(key)).cloned().unwrap_or_default();
    let word = match status.stage {
        Stage::Running => "running".into(),
        Stage::Waiting { .. } => "waiting".into(),
        Stage::Abandoned { .. } => "abandoned".into(),
        _ => record("status").as_str().unwrap_or_default().to_owned(),
    };
    let top = format!(
        "{}: {word}, at generation {} of {}\n{acts}",
        name(status),
        record("generation"),
        record("maxGenerations")
    );
    match run {
        Some(run) => kit::print_ending(&top, run),
        None => kit::print_text(format!("{top}\n{}", details(status)).trim_end()),
    }
}

fn name(status: &Status) -> &str {
    status.head.get("process").and_then(|it| it.get("name")?.as_str()).unwrap_or_default()
}

fn details(status: &Status) -> String {
    let name = name(status);
    match &status.stage {
        Stage::Running | Stage::Ended => String::new(),
        Stage::Abandoned { cause, calls } => {
            let calls: String = calls.iter().map(|it| format!("  {}\n", line(it))).collect();
            format!("It will never go on: {}\n{calls}", line(cause))
        }
        Stage::Asking(question) => ask(question),
        Stage::Waiting { what, reason } if what == "mail" => {
            let handle = |it| format!("    algal-temporal send cap:mailbox-send:{it} FILE\n");
            format!(
                "waiting: {}\n  to send it a message:\n{}",
                line(reason),
                status.mailboxes.iter().map(handle).collect::<String>()
            )
        }
        Stage::Waiting { reason, .. } => format!("waiting: {}\n", line(reason)),
        Stage::Uncertain { executor, key, location, reason } => {
            let (place, settle) =
                (at(location.as_deref()), format!("    algal-temporal settle {name} --key {key}"));
            format!(
                "uncertain: {} was called, and this may or may not have happened: {}\n{place}  \
                 It is never sent again unless you say so. Check by other means whether it took effect.\n  \
                 if it did, with its answer as JSON:\n{settle} --done OUTPUT\n  \
                 if it did not, to send it again:\n{settle} --not-done\n  \
                 to let the program meet a failure:\n{settle} --failed\n",
                line(executor),
                line(reason)
            )
        }
    }
}

pub fn ask(question: &Value) -> String {
    let text = |key| question.get(key).and_then(Value::as_str);
    let [name, prompt, since] = ["name", "question", "since"].map(|key| line(text(key).unwrap_or_default()));
    let deadline = text("deadline").map(|it| format!("  expires at {it}\n")).unwrap_or_default();
    let subject = kit::quoted(question.get("subject").unwrap_or(&Value::Null));
    let answers =
        ["approve", "deny"].map(|verb| format!("  to {verb}:\n    {}\n", command(verb, question).join(" ")));
    format!(
        "{name} asks: {prompt}\n{}  since {since}\n{deadline}  proposal:\n{subject}{}",
        at(text("location")),
        answers.concat()
    )
}

pub fn with_commands(question: &Value) -> Value {
    let commands = value!({ "approve": Value::from_iter(command("approve", question)), "deny": Value::from_iter(command("deny", question)) });
    question.as_map().unwrap_or(&Map::new()).with("commands", commands).into()
}

fn command(verb: &str, question: &Value) -> Vec<String> {
    let text = |key| question.get(key).and_then(Value::as_str).unwrap_or_default();
    ["algal-temporal", verb, text("name"), "--proposal", text("proposal")].map(String::from).into()
}

fn at(location: Option<&str>) -> String {
    location.map(|it| format!("  at {}\n", line(it))).unwrap_or_default()
}
