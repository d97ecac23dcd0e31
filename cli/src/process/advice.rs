//! The commands that a person can give a process next.

use algal::options::DEFAULT_STORE;
use algal::process::{Process, Question};
use algal_contract::{Map, Value};

use crate::terminal::mask_line;

const DECISIONS: [&str; 2] = ["approve", "deny"];

/// The commands that answer a question.
pub(crate) fn answers(process: &Process, question: &Question) -> String {
    let proposal = question.proposal.to_string();
    match question.decision {
        Some(made) => advice(process, "decided; to go on", made.as_str(), &["--proposal", &proposal]),
        None => DECISIONS
            .map(|verb| advice(process, &format!("to {verb}"), verb, &["--proposal", &proposal]))
            .concat(),
    }
}

pub(crate) fn question_value(process: &Process, question: &Question) -> Value {
    let proposal = question.proposal.to_string();
    let commands = DECISIONS.map(|verb| (verb, command(process, verb, &["--proposal", &proposal])));
    Value::of_present([
        ("name", Some(process.name().into())),
        ("path", Some((&question.path).into())),
        ("location", process.program().place(&question.path).map(Value::from)),
        ("question", Some((&question.prompt).into())),
        ("subject", Some(question.subject.clone())),
        ("requestDigest", Some(question.request_digest.into())),
        ("decision", question.decision.map(|decision| decision.as_str().into())),
        ("commands", Some(Map::from_iter(commands).into())),
        ("proposal", Some(proposal.into())),
    ])
}

pub(super) fn advice(process: &Process, purpose: &str, verb: &str, more: &[&str]) -> String {
    let words = command(process, verb, more);
    let line = shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default();
    format!("  {purpose}:\n    {}\n", mask_line(&line))
}

/// The words of `algal process VERB NAME …`, with the flags that it was started with if it dispatches.
fn command(process: &Process, verb: &str, more: &[&str]) -> Vec<String> {
    let mut words = Vec::from_iter(
        ["algal", "process", verb, process.name()].iter().chain(more).map(|word| word.to_string()),
    );
    if verb != "abandon" {
        words.extend(process.flags());
    }
    if !process.is_journaled() && DECISIONS.contains(&verb) {
        words.push("--no-journal".into());
    }
    if let Some(store) = process.host().options().store.as_ref().filter(|store| *store != DEFAULT_STORE) {
        words.extend(["--dir".into(), store.to_string_lossy().into_owned()]);
    }
    words
}
