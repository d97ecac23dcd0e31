//! Starting processes, and reading them.

use std::sync::PoisonError;

use algal::contract::names::is_id;
use algal::process::{Mailboxes, Process, ProcessError, ProcessEvent, Question, Status, Time};
use algal::{Text, Value, client, value};

use super::paging::{Row, page};
use super::{Search, Service};
use crate::catalog::Served;
use crate::refusal::{Refusal, Result};

/// Of a program's name, at the front of a name that is made up.
const MOST_LETTERS: usize = 39;
const DIGITS: usize = 24;

/// How a new process gets its name. A request that leads to a name in use is a retry, or a mistake.
pub(crate) enum Naming {
    Given(String),
    /// One caller's keys have nothing to do with another's.
    Keyed {
        caller: String,
        key: String,
    },
    Random,
}

impl Naming {
    fn name(self, program: &str) -> Result<String> {
        let digest = match self {
            Naming::Given(name) if is_id(&name) => return Ok(name),
            Naming::Given(_) => {
                let rule =
                    "`name` must be up to 64 lower-case letters, digits and `-`, and begin with a letter";
                return Err(Refusal::invalid(rule));
            }
            Naming::Keyed { caller, key } => value!([caller, program, key]).digest(),
            Naming::Random => Mailboxes::random()?,
        };
        let letters = program.chars().take(MOST_LETTERS).map(|it| it.to_ascii_lowercase());
        let front: String = letters.map(|it| if it.is_ascii_alphanumeric() { it } else { '-' }).collect();
        let name = format!("{front}-{}", &digest.hex()[..DIGITS]);
        Ok(if is_id(&name) { name } else { format!("process-{}", &digest.hex()[..DIGITS]) })
    }
}

impl Service {
    /// Once this returns, the process is on the disk, for the worker to run. It also says whether it is new.
    pub(crate) fn start(&self, served: &Served, given: &Value, naming: Naming) -> Result<(Process, bool)> {
        let (arguments, name) = (self.arguments(served, given)?, naming.name(&served.signature.name)?);
        let _turn = self.creating.lock().unwrap_or_else(PoisonError::into_inner);
        if !self.processes.is_used(&name)? {
            match self.processes.create(&name, &served.program, arguments.clone()) {
                // Another server has made it meanwhile.
                Err(_) if self.processes.is_used(&name)? => {}
                made => return Ok((made.inspect(|_| self.adopt(&name))?, true)),
            }
        }
        let earlier = self.processes.open(&name).map_err(|error| Refusal::conflict(error.message))?;
        // The source may have been edited between a request and its retry.
        let is_same = earlier.program().name() == served.signature.name
            && Value::from(&earlier.head().record.args).digest() == Value::from(arguments.as_map()).digest();
        let taken =
            || format!("the process `{name}` was started with other arguments, or from another program");
        is_same.then_some((earlier, false)).ok_or_else(|| Refusal::conflict(taken()))
    }

    pub(crate) fn open(&self, name: &str) -> Result<Process> {
        if !is_id(name) {
            return Err(Refusal::missing(format!("there is no process `{name}` in this store")));
        }
        Ok(self.processes.open(name)?)
    }

    pub(crate) fn evidence(&self, name: &str) -> Result<Value> {
        let process = self.open(name)?;
        process.export().map_err(|error| match process.status() {
            Status::Uncertain => Refusal::conflict(error.message),
            _ => error.into(),
        })
    }

    pub(crate) fn list(&self, search: &Search) -> Result<Value> {
        search.check_has_only(&["q", "status"])?;
        let status =
            search.status(&["ready", "running", "uncertain", "suspended", "complete", "failed", "stuck"])?;
        let after = search.after(|it| {
            let (since, name) = it.split_once('.')?;
            Some((Time(since.parse().ok()?), name))
        })?;
        let row = |((Time(since), name), process): ((Time, Text), algal::Result<Process>)| Row {
            name: name.to_string(),
            place: format!("{since}.{name}"),
            item: process.map(|it| client::standing(&it)),
        };
        // The store has one word for two of them, and only a process's lock tells them apart.
        let (stored, limit) =
            (status.map(|it| if it == "running" { "uncertain" } else { it }), search.limit()?);
        let most = if stored == Some("uncertain") { u32::MAX } else { limit + 1 };
        let is_wanted = |row: &Row| match (&row.item, status) {
            (Ok(item), Some(status)) if stored == Some("uncertain") => {
                item.get("status") == Some(&status.into())
            }
            _ => true,
        };
        Ok(page(
            "processes",
            limit,
            self.processes.latest(search.q.trim(), stored, after, most)?.map(row).filter(is_wanted),
        ))
    }

    pub(crate) fn pending(&self, search: &Search) -> Result<Value> {
        search.check_has_only(&[])?;
        let row = |found: Result<(Process, Question), ProcessError>| {
            let (name, item) = match found {
                Ok((process, question)) => (process.name().into(), Ok(client::question(&process, &question))),
                Err(damage) => (damage.name.to_string(), Err(damage.error)),
            };
            Row { place: name.clone(), name, item }
        };
        Ok(page("pending", search.limit()?, self.processes.pending_after(&search.after)?.map(row)))
    }

    /// `last` is what to ask for the next with. With no `after` and no process, it is all that is given.
    pub(crate) fn events(&self, search: &Search) -> Result<Value> {
        search.check_has_only(&["process"])?;
        let name = Some(&*search.process).filter(|it| !it.is_empty());
        let after = match search.after(|it| it.parse::<u32>().ok())? {
            Some(after) => after.into(),
            None if name.is_some() => 0,
            None => self.processes.before_last_events(0)?,
        };
        let events = self.processes.events(name, after, search.limit()?)?;
        let last = events.last().map_or(after, |it| it.id);
        Ok(value!({ "events": events.iter().map(ProcessEvent::to_value).collect::<Value>(), "last": last }))
    }
}
