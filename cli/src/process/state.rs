//! Where a process stands, and what a person can do about it.

use algal::process::{Interruption, NOBODY, Process, Question, Status};
use algal_contract::receipt::Outcome;
use algal_contract::{Receipt, Result};

use super::advice::{advice, answers};
use crate::report::columns::paragraphs;
use crate::report::receipt::{self, readable, summary};
use crate::report::{diagnosis, spot};
use crate::terminal::{self, count, for_people, quoted};

/// Prints what [`describe`] gives, except that a file or a pipe gets a result exactly.
pub(crate) fn print(process: &Process) -> crate::exit::Result<()> {
    match result(process)? {
        Some(result) => terminal::print_value(&format!("{}\n{result}", headline(process)?)),
        None => terminal::print_styled(&describe(process)?),
    }
}

/// For people: masked, and with colour codes.
pub(crate) fn describe(process: &Process) -> Result<String> {
    let record = &process.head().record;
    let is_abandoned = process.is_abandoned()?;
    let details = match (record.status, process.receipt()?) {
        (Status::Uncertain, _) => uncertainty(process)?,
        (Status::SUSPENDED, Some(receipt)) if !is_abandoned => wait(process, &receipt)?,
        (Status::Ran(Outcome::Complete), Some(_)) => for_people(&result(process)?.unwrap_or_default()),
        (_, Some(receipt)) => {
            diagnosis::explain(process.program(), &receipt).unwrap_or_else(|| summary(&receipt) + "\n")
        }
        (_, None) if is_abandoned => "It never ran.\n".into(),
        (_, None) => advice(process, "to run it", "tick", &["--journal"]),
    };
    Ok(paragraphs([headline(process)?, details]))
}

fn headline(process: &Process) -> Result<String> {
    let record = &process.head().record;
    let standing = if process.is_abandoned()? { ", and abandoned" } else { "" };
    Ok(format!(
        "{}: {}{standing}, at generation {} of {}\n",
        record.name, record.status, record.generation, record.max_generations
    ))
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
    format!("{asked}  proposal:\n{subject}{}", answers(process, question))
}

fn wait(process: &Process, receipt: &Receipt) -> Result<String> {
    let record = &process.head().record;
    let path = receipt.waiting_at().map_or("", |path| path);
    let at = |message: &str| spot::draw(process.program(), path, "waiting", message);
    let reason = receipt
        .effects
        .last()
        .and_then(|effect| effect.result.as_ref().err())
        .map_or("", |error| &error.message);
    Ok(match process.question()? {
        _ if record.generation == record.max_generations => {
            at("it has no generation left, so it will wait for ever")
        }
        Some(question) => ask(process, &question),
        None if !record.wake.is_empty() => {
            at(reason) + "  `algal process schedule` continues it once a message has come\n"
        }
        None if receipt.effects.last().is_some_and(|effect| effect.executor == NOBODY) => {
            at(reason) + &advice(process, "to go on, add a model's flags to", "tick", &["--journal"])
        }
        None => at(reason) + &advice(process, "to ask again", "tick", &["--journal"]),
    })
}

pub(crate) fn uncertainty(process: &Process) -> Result<String> {
    if process.is_running() {
        return Ok("It is running now.\n".into());
    }
    let is_abandoned = process.is_abandoned()?;
    let abandon = if is_abandoned {
        String::new()
    } else {
        advice(process, "to retire it and keep its evidence", "abandon", &[])
    };
    let Some(Interruption { completed, recoveries_left, open, path }) = process.interruption()? else {
        return Ok(format!(
            "It was stopped while it ran, and kept no journal: any of its effects may have happened.\n{abandon}"
        ));
    };
    let at = |message: String| {
        spot::draw(process.program(), path.as_deref().unwrap_or_default(), "uncertain", &message)
    };
    let (stopped, is_safe) = match open {
        Some((executor, false)) => (
            at(format!("{executor} was called and never answered, so this may or may not have happened")),
            false,
        ),
        Some((executor, true)) => {
            (at(format!("a read by {executor} was interrupted, and is safe to repeat")), true)
        }
        None => (at("it was stopped between calls".into()), true),
    };
    let next = match (is_safe, recoveries_left) {
        (false, _) => {
            format!("  It is never sent again. Check by other means whether it took effect.\n{abandon}")
        }
        (true, 0) => format!("  It has no recovery left.\n{abandon}"),
        (true, _) if is_abandoned => String::new(),
        (true, _) => {
            let left = count(recoveries_left, "attempt");
            let purpose = format!("to go on ({left} left; use the executor flags of the stopped command)");
            advice(process, &purpose, "recover", &["--expected-intent", &process.head().digest.to_string()])
        }
    };
    Ok(format!(
        "{stopped}  journal: {} completed{}\n{next}",
        count(completed, "effect"),
        if completed > 0 { ", never to be repeated" } else { "" }
    ))
}
