//! Making a new process.

use std::sync::Arc;

use algal_contract::Result;
use algal_contract::admit::Graph;
use algal_contract::manifest::{CellKind, Role};
use algal_process::{BuiltIn, Claim, Plan};
use algal_runtime::envelope::Envelope;

use super::notes::Notes;
use super::{Process, ProcessError, Processes};
use crate::event::Event;
use crate::program::{IntoArguments, Program};

impl Processes {
    /// Makes a process without running it. `name` is lower-case letters, digits and `-`.
    ///
    /// # Errors
    ///
    /// If the name has ever been used in this store, an argument is wrong, or the program is not admitted.
    pub fn create(&self, name: &str, program: &Program, arguments: impl IntoArguments) -> Result<Process> {
        let (claim, notes) = self.claim_new(program, self.plan(name, program, arguments)?.1)?;
        claim.save()?;
        Process::new(&claim, notes, program, &self.host)
    }

    /// Makes a process, and runs it until it ends or waits. A mistake in the host does not use up the name.
    pub fn start(
        &self,
        name: &str,
        program: &Program,
        arguments: impl IntoArguments,
    ) -> Result<Process, ProcessError> {
        let (graph, plan) = self.plan(name, program, arguments)?;
        let allowed = self.options.max_generations;
        let needed = self.options.stops_at_max_generations.then(|| most_waits(&graph).saturating_add(1));
        if let Some(needed) = needed.filter(|needed| *needed > allowed) {
            self.host.tell(Event::Warning(&format!(
                "the program could need {needed} generations, one more than it can wait, and has {allowed}; \
                 past those it would wait for ever"
            )));
        }
        // The same process may have been created and never run.
        if self.stored()?.head(name).is_ok_and(|(_, head)| plan.is(&head)) {
            let claim = self.stored()?.claim(name)?;
            if plan.is(claim.head()) {
                return self.dispatch(claim);
            }
        }
        let runtime = self.host.live(program, &self.options.run, self.host.script(program, None)?)?;
        let (claim, notes) = self.claim_new(program, plan)?;
        let runtime = claim.hold_to(notes.limit, runtime)?;
        let process = Process::new(&claim, notes, program, &self.host)?;
        self.move_on(process, claim, runtime, |claim, runtime| claim.dispatch(runtime, &self.how()))
    }

    /// Checks everything, and writes nothing.
    fn plan(
        &self,
        name: &str,
        program: &Program,
        arguments: impl IntoArguments,
    ) -> Result<(Arc<Graph>, Plan)> {
        program.check_runnable()?;
        // Only settings that are sound are written down: a key is easily pasted into the wrong one.
        self.host.check_endpoint()?;
        let arguments = arguments.into_arguments(program)?;
        let graph = self.host.admit_on(&self.host.offline(program)?, program)?;
        let (most, is_limited) = (self.options.max_generations, self.options.stops_at_max_generations);
        Ok((graph, Plan::new(name, &program.manifest, arguments.as_map(), most, is_limited)?))
    }

    fn claim_new(&self, program: &Program, plan: Plan) -> Result<(Claim, Notes)> {
        let claim = self.stored()?.claim_new(plan, self.host.link(program)?.modules)?;
        program.put_values(&mut self.host.store()?)?;
        let notes = Notes::new(program, &self.host, self.given_limit())?;
        claim.leave_notes(notes.to_value()?);
        Ok((claim, notes))
    }
}

/// The most approvals, messages and timers that one run can wait for.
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
    let others = count(
        |kind| matches!(kind, CellKind::Tool { name, .. } if matches!(BuiltIn::named(name), Some(BuiltIn::Receive | BuiltIn::Sleep))),
    );
    approvals.min(budgets.max_agent_calls) + others.min(budgets.max_steps)
}
