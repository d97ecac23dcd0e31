//! One repair: starting its process, moving that on, and reading it.

use std::path::PathBuf;

use algal::process::{Attributed, OpenCall, Process, ProcessError, Settlement};
use algal::{Error, Host, Outcome, Program, Result, Value, from_value, to_value};

use crate::checkout::check_agent;
use crate::packet::Packet;
use crate::request::Request;
use crate::setup::{GRANT, Setup, real};
use crate::{agent, patch};

/// The files of the program that decides, the entry first.
pub const PROGRAM: [(&str, &str); 4] = [
    ("main.algal", include_str!("../program/main.algal")),
    ("facts.algal", include_str!("../program/facts.algal")),
    ("verdict.algal", include_str!("../program/verdict.algal")),
    ("samples.algal", include_str!("../program/samples.algal")),
];

/// A repair, as its process now stands.
#[derive(Debug)]
pub struct Repair {
    /// What holds its history.
    pub process: Process,
    /// Why its adapter could not settle an unknown outcome just now.
    pub lookup_trouble: Option<String>,
    setup: Setup,
}

impl Repair {
    /// Runs a repair until it ends or needs a person, on a host that is [equipped](crate::equip). The same request
    /// under the same name again [resumes](Self::resume) it.
    pub fn start(host: &Host, name: &str, program: Program, mut request: Request) -> Result<Repair> {
        request.check()?;
        request.repo = real(&request.repo)?;
        if let Ok(same) = Repair::open(host, name)
            && (&same.setup.request, same.process.program().digest()) == (&request, program.digest())
            && !same.is_outdated()
        {
            return same.resume();
        }
        let setup = Setup::fix(name, request)?;
        check_agent(&setup)?;
        let started = host.processes().start(name, &program.with_grant(GRANT, &setup)?, setup.arguments()?);
        Repair { process: even_if_uncertain(started)?, lookup_trouble: None, setup }.reconcile()
    }

    /// Whether its verdict is on another commit than its request would now name.
    fn is_outdated(&self) -> bool {
        self.process.has_ended()
            && self.setup.request.resolve_commit().is_ok_and(|now| now != self.setup.commit)
    }

    /// Reads one, and runs nothing.
    pub fn open(host: &Host, name: &str) -> Result<Repair> {
        let process = host.processes().open(name)?;
        let setup = process.program().grant(GRANT).map_err(algal::files::about(format_args!("`{name}`")))?;
        Ok(Repair { process, lookup_trouble: None, setup })
    }

    /// Goes on after a kill or an obstacle. An agent that may have been launched is never launched again.
    pub fn resume(mut self) -> Result<Repair> {
        self.process = even_if_uncertain(self.process.host().processes().carry_on(self.process.clone()))?;
        self.reconcile()
    }

    /// Settles each launch whose outcome is unknown and that the adapter can tell of.
    fn reconcile(mut self) -> Result<Repair> {
        while let Some((script, call)) = self.setup.request.lookup.as_ref().zip(self.open_launch()?) {
            let launch = match agent::look_up(&self.setup, script, call.idempotency_key) {
                Ok(launch) => launch,
                Err(trouble) => return Ok(Repair { lookup_trouble: Some(trouble), ..self }),
            };
            let settlement = Attributed {
                what: Settlement::Done(to_value(&launch)?),
                by: Some("lookup".into()),
                note: None,
            };
            let processes = self.process.host().processes();
            let settled = processes.settle(&self.setup.name, Some(call.idempotency_key), settlement);
            self.process = even_if_uncertain(settled)?;
        }
        Ok(self)
    }

    /// The launch whose outcome is unknown, if it has stopped at one.
    pub fn open_launch(&self) -> Result<Option<OpenCall>> {
        let is_stopped = !self.process.is_running() && !self.process.has_ended();
        let open = self.process.interruption()?.and_then(|stop| stop.open);
        Ok(open.filter(|call| is_stopped && call.executor == "tool:repair.agent.v1"))
    }

    /// What was asked for.
    pub fn request(&self) -> &Request {
        &self.setup.request
    }

    /// The commit that the patch applies to.
    pub fn commit(&self) -> &str {
        &self.setup.commit
    }

    /// Where the agent's work is. It goes when the repair ends, unless it has changes that no patch holds.
    pub fn checkout(&self) -> Option<PathBuf> {
        Some(self.setup.agents_checkout()).filter(|folder| folder.is_dir())
    }

    /// The program's result, once there is one.
    pub fn result(&self) -> Result<Option<Value>> {
        self.process
            .run()?
            .filter(|run| run.outcome() == Outcome::Complete)
            .map(|run| run.output())
            .transpose()
    }

    /// The same, by its parts.
    pub fn packet(&self) -> Result<Option<Packet>> {
        self.result()?.as_ref().map(from_value).transpose()
    }

    /// What `git apply` takes, checked against the packet's digest. `None` if the packet names no patch.
    pub fn patch(&self) -> Result<Option<Vec<u8>>> {
        let digest = self.packet()?.and_then(|packet| packet.patch?.digest);
        digest.map(|digest| patch::kept(&self.process.host().store()?, digest)).transpose()
    }
}

/// An unknown outcome is where a repair stands, and no fault.
fn even_if_uncertain(moved: Result<Process, ProcessError>) -> Result<Process, Error> {
    moved.or_else(|stopped| {
        stopped.process.filter(|it| it.needs_settling()).map(|it| *it).ok_or(stopped.error)
    })
}
