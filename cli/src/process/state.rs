//! Where a process stands, and what a person can do about it.

use algal::process::{NOBODY, Process, Question, Status, Time, Wait};
use algal_contract::receipt::Outcome;
use algal_contract::{Receipt, Result};

use super::advice::{advice, answers, obstacle, unattended};
use super::events;
use super::uncertainty::uncertainty;
use crate::report::columns::paragraphs;
use crate::report::receipt::{self, readable, summary};
use crate::report::{diagnosis, spot};
use crate::terminal::{self, count, for_people, mask_line, quoted};

/// Prints what [`describe`] gives, except that a file or a pipe gets a result exactly.
pub(crate) fn print(process: &Process) -> crate::exit::Result<()> {
    print_below(process, "")
}

/// The same, with what people have decided and settled.
pub(crate) fn print_with_acts(process: &Process) -> crate::exit::Result<()> {
    print_below(process, &events::acts(&process.events()?))
}

fn print_below(process: &Process, acts: &str) -> crate::exit::Result<()> {
    let top = headline(process) + acts;
    match result(process)? {
        Some(result) => terminal::print_value(&format!("{top}\n{result}")),
        None => terminal::print_styled(&paragraphs([top, details(process)?])),
    }
}

/// One line on why it has ended badly, if it has.
pub(crate) fn failure(process: &Process) -> Option<String> {
    let Status::Ran(outcome @ (Outcome::Failed | Outcome::Stuck)) = process.status() else { return None };
    let failure = process.receipt().ok().flatten().and_then(|receipt| receipt.failure);
    let place = failure.as_ref().and_then(|it| process.program().place(it.path.as_ref()?));
    let place = place.map(|place| format!(" at {place}")).unwrap_or_default();
    let cause = failure.map(|it| format!(": {}", it.error.message)).unwrap_or_default();
    Some(format!(
        "`{}` {}{place}{cause}",
        process.name(),
        if outcome == Outcome::Failed { "failed" } else { "is stuck" }
    ))
}

/// Why it waits, unless that is for a person, a message or a timer, as its program means it to.
pub(crate) fn reason_to_retry(process: &Process) -> Option<&str> {
    process.standing().reason.as_deref().filter(|_| process.standing().waits_for == Some(Wait::Retry))
}

/// For people: masked, and with colour codes.
pub(crate) fn describe(process: &Process) -> Result<String> {
    Ok(paragraphs([headline(process), details(process)?]))
}

fn details(process: &Process) -> Result<String> {
    let is_abandoned = process.is_abandoned();
    Ok(match (process.status(), process.receipt()?) {
        (Status::Uncertain, _) => uncertainty(process)?,
        (Status::SUSPENDED, Some(receipt)) if !is_abandoned => wait(process, &receipt)?,
        (Status::Ran(Outcome::Complete), Some(_)) => for_people(&result(process)?.unwrap_or_default()),
        (_, Some(receipt)) => {
            diagnosis::explain(process.program(), &receipt).unwrap_or_else(|| summary(&receipt) + "\n")
        }
        (_, None) if is_abandoned => "It never ran.\n".into(),
        (_, None) => obstacle(process) + &advice(process, "to run it", "tick", &[]),
    })
}

fn headline(process: &Process) -> String {
    let record = &process.head().record;
    let standing = if process.is_abandoned() { ", and abandoned" } else { "" };
    format!(
        "{}: {}{standing}, at generation {} of {}\n",
        record.name, record.status, record.generation, record.max_generations
    )
}

fn result(process: &Process) -> Result<Option<String>> {
    let run = process.run()?.filter(|_| process.status() == Status::Ran(Outcome::Complete));
    Ok(run.and_then(|run| receipt::result(&run)))
}

/// The question at its line, exactly what it is about, and the commands that answer it.
pub(crate) fn ask(process: &Process, question: &Question) -> String {
    let title = format!("{} asks", process.name());
    let asked = spot::draw(process.program(), &question.path, &title, &terminal::question(&question.prompt));
    let subject = quoted(&readable(&question.subject));
    let verb = if question.has_expired() { "expired" } else { "expires" };
    let deadline = question.deadline.map(|deadline| format!("  {verb} at {deadline}\n")).unwrap_or_default();
    format!(
        "{asked}  since {}\n{deadline}  proposal:\n{subject}{}",
        since(process),
        answers(process, question)
    )
}

fn since(process: &Process) -> String {
    const UNITS: [(u64, &str); 3] = [(86_400, "day"), (3_600, "hour"), (60, "minute")];
    let since = process.standing().since;
    let seconds = since.until(Time::now()).as_secs();
    let age = UNITS
        .iter()
        .find(|(length, _)| seconds >= *length)
        .map(|(length, unit)| count(seconds / length, unit));
    format!("{since}, {} ago", age.as_deref().unwrap_or("under a minute"))
}

fn wait(process: &Process, receipt: &Receipt) -> Result<String> {
    let (standing, last) = (process.standing(), receipt.effects.last());
    let path = receipt.waiting_at().map_or("", |path| path);
    let at = |message: &str| spot::draw(process.program(), path, "waiting", message);
    let recorded = last.and_then(|effect| effect.result.as_ref().err()).map_or("", |error| &error.message);
    let (mailboxes, handles) = (process.host().mailboxes()?, &process.head().record.wake);
    Ok(match (standing.waits_for, process.question()?) {
        (None, _) => {
            at("it has used all the generations that it was allowed, so it will wait for ever")
                + &advice(process, "to retire it and keep its evidence", "abandon", &[])
        }
        (_, Some(question)) => ask(process, &question),
        (Some(Wait::Mail), _) if handles.iter().all(|it| mailboxes.is_revoked(it) == Ok(true)) => {
            at("its handle has been revoked, so no message can come")
                + &advice(process, "to let that call fail", "tick", &[])
        }
        (Some(Wait::Mail), _) => {
            at(recorded) + &obstacle(process) + &unattended(process, "to go on once a message has come")
        }
        (Some(Wait::Time), _) => {
            at(recorded) + &obstacle(process) + &unattended(process, "to go on after that")
        }
        _ if process.is_at_its_limit() => {
            at(standing.reason.as_deref().unwrap_or(recorded))
                + &advice(process, "to let it spend more, add --max-cost AMOUNT to", "tick", &[])
        }
        _ => {
            let reason = standing.reason.as_deref().unwrap_or(recorded);
            let purpose = match (
                process.lost_project(),
                last.is_some_and(|it| it.executor == NOBODY) && reason == recorded,
            ) {
                (Some(folder), _) => mask_line(&format!(
                    "its project has been moved or copied from {}; add --project DIR to",
                    folder.display()
                )),
                (None, _) if !process.withheld_flags().is_empty() => "to go on".into(),
                (None, true) => "to go on, add a model's flags to".into(),
                (None, false) => "a worker tries again by itself; to try now".into(),
            };
            at(reason) + &advice(process, &purpose, "tick", &[])
        }
    })
}
