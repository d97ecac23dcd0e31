//! Where a process stands, for its clients.

use algal::process::Question;
use algal::relay::{Relay, Unsettled};
use algal::{Program, Value};

use crate::protocol::{Stage, Status};

pub fn of(relay: &Relay, program: &Program) -> Status {
    Status {
        head: relay.head().to_value(),
        since: relay.since().to_string(),
        stage: stage(relay, program),
        acts: relay.acts().into(),
        mailboxes: relay.course().mailboxes(),
    }
}

pub fn stage(relay: &Relay, program: &Program) -> Stage {
    if let Some(question) = relay.question() {
        Stage::Asking(asked(relay, question, program))
    } else if let Some(Unsettled { turn, key, executor, reason }) = relay.unsettled().cloned() {
        Stage::Uncertain { executor, key, location: program.place(&turn.path), reason }
    } else if let Some((what, reason)) = relay.waits_for() {
        Stage::Waiting { what: what.as_str().into(), reason: reason.into() }
    } else if relay.receipt().is_some() {
        Stage::Ended
    } else {
        Stage::Running
    }
}

fn asked(relay: &Relay, question: &Question, program: &Program) -> Value {
    Value::of_present([
        ("name", Some((&relay.head().record.name).into())),
        ("path", Some((&question.path).into())),
        ("location", program.place(&question.path).map(Value::from)),
        ("question", Some((&question.prompt).into())),
        ("subject", Some(question.subject.clone())),
        ("requestDigest", Some(question.request_digest.into())),
        ("since", Some(relay.since().to_string().into())),
        ("deadline", question.deadline.map(|deadline| deadline.to_string().into())),
        ("proposal", Some(question.proposal.into())),
    ])
}
