//! Making a new process.

use std::sync::Arc;

use algal_contract::admit::Graph;
use algal_contract::manifest::{CellKind, Role};
use algal_contract::{Error, ErrorCode, Result};
use algal_process::{Mailboxes, Snapshot};
use algal_runtime::envelope::Envelope;

use super::notes::Notes;
use super::{Process, ProcessError, Processes};
use crate::event::Event;
use crate::host::Remedy;
use crate::program::{IntoArguments, Program};

impl Processes {
    /// Makes a process without running it. `name` is lower-case letters, digits and `-`.
    ///
    /// # Errors
    ///
    /// If the name has ever been used in this store, an argument is wrong, or the program is not admitted.
    pub fn create(&self, name: &str, program: &Program, arguments: impl IntoArguments) -> Result<Process> {
        let (_, origin) = self.plan(name, program, arguments)?;
        self.write(program, &origin)?;
        self.at(origin)
    }

    /// Makes a process, and runs it until it ends or waits. A mistake in the host does not use up the name.
    pub fn start(
        &self,
        name: &str,
        program: &Program,
        arguments: impl IntoArguments,
    ) -> Result<Process, ProcessError> {
        let (graph, origin) = self.plan(name, program, arguments)?;
        let how = self.how(None)?;
        if how.recoveries.is_some() {
            algal_process::Processes::check_can_journal(&graph)
                .map_err(|error| self.host.advise(error, Remedy::NoJournal))?;
        }
        let (needed, allowed) = (most_waits(&graph).saturating_add(1), self.options.max_generations);
        if needed > allowed {
            self.host.tell(Event::Warning(&format!(
                "the program could need {needed} generations, one more than it can wait, and has {allowed}; \
                 past those it would wait for ever"
            )));
        }
        let (runtime, stored) = (self.connect(program)?, self.stored()?);
        // The same call may have been killed between creating and running.
        if stored.head(name)?.as_ref() != Some(&origin) {
            self.write(program, &origin)?;
        }
        let claim = stored.claim(name)?;
        if *claim.head() != origin {
            let message = format!("the process `{name}` has been started by another command");
            return Err(Error::new(ErrorCode::IoFailed, message).into());
        }
        let head = self.move_on(program, claim, |claim| claim.dispatch(runtime, how))?;
        Ok(self.at(head)?)
    }

    /// Checks everything, and writes nothing.
    fn plan(
        &self,
        name: &str,
        program: &Program,
        arguments: impl IntoArguments,
    ) -> Result<(Arc<Graph>, Snapshot)> {
        program.check_runnable()?;
        let arguments = arguments.into_arguments(program)?;
        let graph = self.host.admit_on(&self.host.offline(program)?, program)?;
        let generations = self.options.max_generations;
        Ok((
            graph,
            algal_process::Processes::origin(name, &program.manifest, arguments.as_map(), generations)?,
        ))
    }

    fn write(&self, program: &Program, origin: &Snapshot) -> Result<()> {
        // Only settings that are sound are written down: a key is easily pasted into the wrong one.
        self.host.check_endpoint()?;
        let (tools, overrides) = (self.host.tool_signatures(program)?, &self.host.options().overrides);
        let notes = Notes::write(program, &tools, overrides, self.options.recoveries.is_none())?;
        self.host.link(program)?.put(&mut self.host.store()?)?;
        self.stored()?.create(origin, Some(&notes))
    }
}

/// The most approvals and mailbox messages that one run can wait for.
fn most_waits(graph: &Arc<Graph>) -> u64 {
    let envelope = Envelope::of(graph);
    let count = |waits: fn(&CellKind) -> bool| {
        let at_each = envelope.occurrences().iter().map(|at| {
            at.max_runs.saturating_mul(at.graph.cells().filter(|(cell, _)| waits(&cell.kind)).count() as u64)
        });
        at_each.fold(0, u64::saturating_add)
    };
    let budgets = graph.manifest().budgets();
    let approvals = count(|kind| matches!(kind, CellKind::Agent(agent) if agent.role == Role::Gate));
    let messages =
        count(|kind| matches!(kind, CellKind::Tool { name, .. } if name == Mailboxes::RECEIVE_TOOL));
    approvals.min(budgets.max_agent_calls) + messages.min(budgets.max_steps)
}
