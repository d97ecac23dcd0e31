//! A program that has been checked, admitted and connected once, for many runs.

use std::sync::Arc;

use algal_contract::admit::Graph;
use algal_contract::manifest::CellKind;
use algal_contract::{Receipt, Result};
use algal_runtime::Runtime;

use super::providers::Server;
use super::running::Start;
use super::{Host, RunOptions};
use crate::program::{IntoArguments, Program};
use crate::run::Run;
use crate::script::Script;

/// Runs one program from any number of threads, at less cost for each run than [`Host::run`].
///
/// A queue of scripted answers goes on from one run to the next.
pub struct Prepared {
    pub(super) host: Host,
    pub(super) program: Program,
    pub(super) runtime: Runtime,
    pub(super) graph: Arc<Graph>,
    pub(super) script: Option<Arc<Script>>,
    /// The names of the host's models.
    pub(super) models: Vec<String>,
    /// The MCP servers that its runtime may call.
    pub(super) servers: Vec<Arc<dyn Server>>,
}

impl Host {
    /// Does all that the runs of a program have in common.
    ///
    /// # Errors
    ///
    /// As for [`Host::run`], if no run could start.
    pub fn prepare(&self, program: &Program) -> Result<Prepared> {
        self.check_may_run(program)?;
        self.ready(program, None, &RunOptions::default(), self.script(program, None)?)
    }
}

impl Prepared {
    /// As [`Host::run`].
    pub fn run(&self, arguments: impl IntoArguments, options: &RunOptions) -> Result<Run> {
        let arguments = arguments.into_arguments(&self.program)?;
        self.execute(Start::Fresh(&arguments.as_map().into()), options)
    }

    /// Finds what a run with these options would lack, such as the price that a limit on cost needs.
    pub fn check(&self, options: &RunOptions) -> Result<()> {
        self.check_from(None, options)
    }

    /// As [`Host::resume`].
    pub fn resume(&self, checkpoint: &Receipt, options: &RunOptions) -> Result<Run> {
        self.execute(Start::Resumed(checkpoint), options)
    }

    /// Prepares another program on the same host, which takes its scripted answers from the same queues.
    pub fn beside(&self, other: &Program) -> Result<Prepared> {
        self.host.check_may_run(other)?;
        let share = |first: &Arc<Script>| {
            Ok(Arc::new(Script::new(self.host.responses()?, other)?.going_on_from(first)))
        };
        let script: Option<Result<_>> = self.script.as_ref().map(share);
        self.host.ready(other, None, &RunOptions::default(), script.transpose()?)
    }

    /// What it runs.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// Where it runs.
    pub fn host(&self) -> &Host {
        &self.host
    }

    /// Whether a run could ask a coding agent, which can act as a write does.
    #[doc(hidden)]
    pub fn may_ask_coding_agent(&self) -> Result<bool> {
        let project = self.host.project(&self.program)?;
        let mut agents = project.options().executors.iter().filter(|(_, it)| it.acp.is_some());
        Ok(agents.any(|(name, _)| self.runtime.may_ask(&self.graph, name)))
    }

    /// Whether a run can depend on those before it, through a script's queues or a slot.
    pub fn takes_turns(&self) -> bool {
        let keeps_state = |kind: &CellKind| matches!(kind, CellKind::Slot(_) | CellKind::Spawn);
        self.script.is_some() || self.graph.any_cell(&|cell, _| keeps_state(&cell.kind))
    }
}
