//! The commands that a person can give a process next.

use std::path::Path;

use algal::options::DEFAULT_STORE;
use algal::process::{Process, Question};
use algal::store::Database;
use algal_contract::{Map, Value};

use crate::terminal::{mask_line, shown_command};

const DECISIONS: [&str; 2] = ["approve", "deny"];

/// The commands that answer a question.
pub(crate) fn answers(process: &Process, question: &Question) -> String {
    let proposal = question.proposal.to_string();
    match question.decision {
        Some(made) => advice(process, "decided; to go on", made.as_str(), &["--proposal", &proposal]),
        None if question.has_expired() => unattended(process, "to go on without the approval"),
        None => DECISIONS
            .map(|verb| advice(process, &format!("to {verb}"), verb, &["--proposal", &proposal]))
            .concat(),
    }
}

pub(crate) fn question_value(process: &Process, question: &Question) -> Value {
    let proposal = question.proposal.to_string();
    let commands = DECISIONS.map(|verb| (verb, command(process, verb, &["--proposal", &proposal])));
    let withheld = Some(process.withheld_flags()).filter(|flags| !flags.is_empty());
    Value::of_present([
        ("name", Some(process.name().into())),
        ("path", Some((&question.path).into())),
        ("location", process.program().place(&question.path).map(Value::from)),
        ("question", Some((&question.prompt).into())),
        ("subject", Some(question.subject.clone())),
        ("requestDigest", Some(question.request_digest.into())),
        ("since", Some(process.standing().since.to_string().into())),
        ("deadline", question.deadline.map(|deadline| deadline.to_string().into())),
        ("expired", question.has_expired().then(|| true.into())),
        ("decision", question.decision.map(|decision| decision.as_str().into())),
        ("commands", Some(Map::from_iter(commands).into())),
        (
            "withheldFlags",
            withheld.map(|flags| Value::from_iter(flags.iter().map(|it| Value::from(it.as_str())))),
        ),
        ("proposal", Some(proposal.into())),
    ])
}

pub(super) fn advice(process: &Process, purpose: &str, verb: &str, more: &[&str]) -> String {
    let reminder = if verb == "abandon" { String::new() } else { reminder(process) };
    format!("  {purpose}{reminder}:\n    {}\n", shown_command(&command(process, verb, more)))
}

/// It stands outside the command, where a placeholder would be pasted and run.
fn reminder(process: &Process) -> String {
    match process.withheld_flags() {
        [] => String::new(),
        flags => format!(" (add {} again)", mask_line(&flags.join(", "))),
    }
}

/// What kept a worker or a pass from dispatching it.
pub(super) fn obstacle(process: &Process) -> String {
    let reason = process.standing().reason.as_ref();
    reason
        .map(|reason| format!("  the last try could not go on: {}\n", mask_line(reason)))
        .unwrap_or_default()
}

/// The two commands that continue whichever processes are due.
pub(super) fn unattended(process: &Process, purpose: &str) -> String {
    let [pass, worker] = [&["algal", "process", "schedule"][..], &["algal", "worker"]]
        .map(|it| shown_command(&in_store(process, it)));
    format!("  {purpose}{}:\n    {pass}\n  or keep this running:\n    {worker}\n", reminder(process))
}

/// The commands' stores are all in folders.
pub(crate) fn folder_of(store: &Database) -> &Path {
    store.root().unwrap_or(Path::new(DEFAULT_STORE))
}

/// The words of `algal process VERB NAME …`. The process remembers its other flags.
fn command(process: &Process, verb: &str, more: &[&str]) -> Vec<String> {
    in_store(process, &[&["algal", "process", verb, process.name()], more].concat())
}

pub(crate) fn in_store(process: &Process, words: &[&str]) -> Vec<String> {
    let folder = process.host().store().ok().map(|store| folder_of(&store).to_string_lossy().into_owned());
    let flag = folder.filter(|folder| folder != DEFAULT_STORE).map(|folder| ["--dir".into(), folder]);
    words.iter().map(|word| word.to_string()).chain(flag.into_iter().flatten()).collect()
}
