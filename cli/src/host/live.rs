//! A runtime that can reach the world, and running a program on it.

use algal_contract::admit::Graph;
use algal_contract::manifest::{CellKind, SlotMode};
use algal_contract::{Receipt, Result, Value};
use algal_process::Mailboxes;
use algal_runtime::{DiskStore, Runtime};

use super::prompt::Prompt;
use super::{Credentials, ExecutorFlags, HostFlags, Progress, Project, admit, tools, unbound};
use crate::program::Program;

pub(crate) enum Start<'a> {
    /// With these arguments.
    Fresh(&'a Value),
    Resumed(&'a Receipt),
}

pub(crate) struct Ran {
    pub(crate) receipt: Receipt,
    /// The tokens and the time that live calls took, if any were made.
    pub(crate) spent: Option<String>,
    /// How to get an answer for each request that had none.
    pub(crate) hints: Vec<String>,
}

pub(crate) struct Live {
    pub(crate) runtime: Runtime,
    pub(crate) progress: Progress,
    /// Of its executors and routes.
    names: Vec<String>,
}

impl Live {
    /// The mailbox tools and the executors of the flags, whatever `algal.toml` may lie nearby.
    pub(crate) fn without_project(executors: &ExecutorFlags, store: &DiskStore) -> Result<Live> {
        let (progress, runtime) =
            (Progress::default(), Mailboxes::new(store.clone()).connect(Runtime::new()));
        let credentials = Credentials::in_variables(executors.endpoint.credential_env.iter());
        Live::connect(runtime, executors, None, &credentials, progress, store)
    }

    fn connect(
        runtime: Runtime,
        executors: &ExecutorFlags,
        project: Option<&Project>,
        credentials: &Credentials,
        progress: Progress,
        store: &DiskStore,
    ) -> Result<Live> {
        let (runtime, names) = executors.connect(runtime, project, credentials, &progress.notify())?;
        let observer = progress.clone();
        let runtime =
            executors.economise(runtime, store)?.with_observer(move |activity| observer.observe(activity));
        Ok(Live { runtime, progress, names })
    }

    pub(crate) fn has_executor(&self) -> bool {
        !self.names.is_empty()
    }
}

impl HostFlags {
    /// Runs the program, or continues it from a `checkpoint`, with the models and tools connected.
    pub(crate) fn run(
        &self,
        program: &mut Program,
        start: Start,
        executors: &ExecutorFlags,
        store: &mut DiskStore,
    ) -> Result<Ran> {
        let Live { runtime, progress, names } = self.live(program, executors, store)?;
        let runtime = Prompt::at_terminal(&progress).into_iter().fold(runtime, Runtime::with_executor);
        let graph = admit(&runtime, program, store)?;
        let checkpoint = if let Start::Resumed(checkpoint) = start { Some(checkpoint) } else { None };
        // The run would refuse too, but knows neither the source nor the flags.
        unbound::check(&runtime.lacks(&graph, checkpoint), program, &names)?;
        let folders = folders_written(&graph);
        if !folders.is_empty() {
            store.check_writable(&folders)?;
        }
        program.put_values(store)?;
        let budget = program.manifest.budgets().max_agent_calls;
        let receipt = match start {
            Start::Fresh(args) => {
                progress.start_at(0, budget);
                runtime.run(&program.manifest, args, store)
            }
            Start::Resumed(checkpoint) => {
                progress.start_at(checkpoint.work.agent_calls.saturating_sub(1), budget);
                runtime.resume(checkpoint, &program.manifest, store)
            }
        };
        let spent = progress.finish();
        let receipt = receipt?;
        let hints = unbound::hints(&receipt, executors.responses.as_deref());
        Ok(Ran { receipt, spent, hints })
    }

    /// A runtime with the host's executors and tools. Only this ever starts a command or opens a connection.
    pub(crate) fn live(
        &self,
        program: &mut Program,
        executors: &ExecutorFlags,
        store: &DiskStore,
    ) -> Result<Live> {
        let (project, progress) = (Project::around(&program.path)?, Progress::default());
        let (project, notify) = (project.as_ref(), progress.notify());
        let (registry, signatures) = self.tools(program, project)?;
        let offline = tools::declare(
            self.add_modules(Mailboxes::new(store.clone()).connect(Runtime::new()), program)?,
            signatures,
        );
        let configured = project.into_iter().flat_map(|project| project.host().credential_variables());
        let given = executors.endpoint.credential_env.iter().chain(&program.recorded_credentials);
        let credentials = Credentials::in_variables(configured.chain(given));
        let live = Live::connect(offline.clone(), executors, project, &credentials, progress, store)?;
        let runtime = tools::connect(
            live.runtime,
            registry,
            project,
            &credentials,
            || admit(&offline, program, store),
            &notify,
        )?;
        Ok(Live { runtime, ..live })
    }
}

/// The folders of the store in which the cells of a run could write.
fn folders_written(graph: &Graph) -> Vec<&'static str> {
    let has = |test: fn(&CellKind) -> bool| graph.any_cell(&|cell, _| test(&cell.kind));
    let has_mail = Mailboxes::signatures().iter().any(|(tool, _)| tools::can_call(graph, tool));
    let needs = [
        ("values", has(|kind| matches!(kind, CellKind::Store))),
        ("slots", has(|kind| matches!(kind, CellKind::Slot(slot) if slot.mode == SlotMode::Write))),
        ("manifests", has(|kind| matches!(kind, CellKind::Spawn))),
        ("mailboxes", has_mail),
        ("locks", has_mail),
    ];
    needs.into_iter().filter_map(|(folder, is_needed)| is_needed.then_some(folder)).collect()
}
