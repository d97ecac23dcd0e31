//! Where a process stands, and what a person can do about it.

use algal_contract::receipt::Outcome;
use algal_contract::{Map, Receipt, Result, Value};
use algal_process::{Interruption, Question, Status};

use super::Process;
use crate::host::{HostFlags, NO_EXECUTOR};
use crate::report::columns::paragraphs;
use crate::report::receipt::{readable, result, summary};
use crate::report::spot;
use crate::terminal::{self, count, for_people, mask_line, quoted};

impl Process {
    /// Prints what [`describe`](Self::describe) gives, except that a file or a pipe gets a result exactly.
    pub(crate) fn print(&mut self) -> crate::exit::Result<()> {
        match self.result()? {
            Some(result) => terminal::print_value(&format!("{}\n{result}", self.headline()?)),
            None => terminal::print_styled(&self.describe()?),
        }
    }

    /// For people: masked, and with colour codes.
    pub(crate) fn describe(&mut self) -> Result<String> {
        let record = self.head.record.clone();
        let is_abandoned = self.processes.is_abandoned(self.name())?;
        let details = match (record.status, self.processes.receipt(&record)?) {
            (Status::Uncertain, _) => self.uncertainty()?,
            (Status::SUSPENDED, Some(receipt)) if !is_abandoned => self.wait(&receipt)?,
            (Status::Ran(Outcome::Complete), Some(_)) => for_people(&self.result()?.unwrap_or_default()),
            (_, Some(receipt)) => self.program.explain(&receipt).unwrap_or_else(|| summary(&receipt) + "\n"),
            (_, None) if is_abandoned => "It never ran.\n".into(),
            (_, None) => self.advice("to run it", "tick", &["--journal"]),
        };
        Ok(paragraphs([self.headline()?, details]))
    }

    fn headline(&self) -> Result<String> {
        let record = &self.head.record;
        let standing = if self.processes.is_abandoned(self.name())? { ", and abandoned" } else { "" };
        Ok(format!(
            "{}: {}{standing}, at generation {} of {}\n",
            record.name, record.status, record.generation, record.max_generations
        ))
    }

    fn result(&self) -> Result<Option<String>> {
        if self.head.record.status != Status::Ran(Outcome::Complete) {
            return Ok(None);
        }
        Ok(self
            .processes
            .receipt(&self.head.record)?
            .and_then(|receipt| result(&receipt, &self.program.manifest)))
    }

    /// The question at its line, exactly what it is about, and the commands that answer it.
    pub(crate) fn ask(&self, question: &Question) -> String {
        let title = format!("{} asks", self.name());
        let asked = spot::draw(&self.program, &question.path, &title, &terminal::question(&question.prompt));
        let subject = quoted(&readable(&question.subject));
        format!("{asked}  proposal:\n{subject}{}", self.answers(question))
    }

    /// The commands that answer a question.
    pub(crate) fn answers(&self, question: &Question) -> String {
        let proposal = question.proposal.to_string();
        match question.decision {
            Some(made) => self.advice("decided; to go on", made.as_str(), &["--proposal", &proposal]),
            None => ["approve", "deny"]
                .map(|verb| self.advice(&format!("to {verb}"), verb, &["--proposal", &proposal]))
                .concat(),
        }
    }

    fn wait(&self, receipt: &Receipt) -> Result<String> {
        let record = &self.head.record;
        let path = receipt.waiting_at().map_or("", |path| path);
        let at = |message: &str| spot::draw(&self.program, path, "waiting", message);
        let reason = receipt
            .effects
            .last()
            .and_then(|effect| effect.result.as_ref().err())
            .map_or("", |error| &error.message);
        Ok(match self.processes.question(record)? {
            _ if record.generation == record.max_generations => {
                at("it has no generation left, so it will wait for ever")
            }
            Some(question) => self.ask(&question),
            None if !record.wake.is_empty() => {
                at(reason) + "  `algal process schedule` continues it once a message has come\n"
            }
            None if receipt.effects.last().is_some_and(|effect| effect.executor == NO_EXECUTOR) => {
                at(reason) + &self.advice("to go on, add a model's flags to", "tick", &["--journal"])
            }
            None => at(reason) + &self.advice("to ask again", "tick", &["--journal"]),
        })
    }

    pub(crate) fn uncertainty(&mut self) -> Result<String> {
        if self.processes.is_claimed(self.name()) {
            return Ok("It is running now.\n".into());
        }
        // Only the place is lost if this host cannot replay it.
        let runtime = HostFlags::default().offline(&mut self.program).unwrap_or_default();
        let is_abandoned = self.processes.is_abandoned(self.name())?;
        let abandon = if is_abandoned {
            String::new()
        } else {
            self.advice("to retire it and keep its evidence", "abandon", &[])
        };
        let Some(Interruption { completed, recoveries_left, open, path }) =
            self.processes.interruption(&self.head, &runtime)?
        else {
            return Ok(format!(
                "It was stopped while it ran, and kept no journal: any of its effects may have happened.\n{abandon}"
            ));
        };
        let at = |message: String| {
            spot::draw(&self.program, path.as_deref().unwrap_or_default(), "uncertain", &message)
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
                let purpose =
                    format!("to go on ({left} left; use the executor flags of the stopped command)");
                self.advice(&purpose, "recover", &["--expected-intent", &self.head.digest.to_string()])
            }
        };
        Ok(format!(
            "{stopped}  journal: {} completed{}\n{next}",
            count(completed, "effect"),
            if completed > 0 { ", never to be repeated" } else { "" }
        ))
    }

    fn advice(&self, purpose: &str, verb: &str, more: &[&str]) -> String {
        let words = self.command(verb, more);
        let line = shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default();
        format!("  {purpose}:\n    {}\n", mask_line(&line))
    }
}

pub(crate) fn question_value(process: &Process, question: &Question) -> Value {
    let proposal = question.proposal.to_string();
    let commands = ["approve", "deny"].map(|verb| (verb, process.command(verb, &["--proposal", &proposal])));
    Map::of_present([
        ("name", Some(process.name().into())),
        ("path", Some((&question.path).into())),
        (
            "location",
            spot::locate(&process.program, &question.path)
                .map(|(findings, location, _)| findings.place(&location).into()),
        ),
        ("question", Some((&question.prompt).into())),
        ("subject", Some(question.subject.clone())),
        ("requestDigest", Some(question.request_digest.into())),
        ("decision", question.decision.map(|decision| decision.as_str().into())),
        ("commands", Some(Map::from_iter(commands).into())),
        ("proposal", Some(proposal.into())),
    ])
    .into()
}
