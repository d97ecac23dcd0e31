//! A runtime that can reach the world, and running a program on it.

use algal_contract::{Receipt, Result, Value};
use algal_process::Mailboxes;
use algal_runtime::{DiskStore, Runtime};

use super::{ExecutorFlags, HostFlags, IfUnbound, Progress, Project, admit, stand_ins, tools, unbound};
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
        Live::connect(runtime, executors, None, IfUnbound::Fail, progress, store)
    }

    fn connect(
        runtime: Runtime,
        executors: &ExecutorFlags,
        project: Option<&Project>,
        if_unbound: IfUnbound,
        progress: Progress,
        store: &DiskStore,
    ) -> Result<Live> {
        let (mut runtime, names) = executors.connect(runtime, project, if_unbound, &progress.notify())?;
        if if_unbound == IfUnbound::WaitForEither {
            runtime = runtime.with_executor(stand_ins::Postponer);
        }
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
        let Live { runtime, progress, names } = self.live(program, executors, IfUnbound::Fail, store)?;
        let runtime =
            stand_ins::Prompt::at_terminal(&progress).into_iter().fold(runtime, Runtime::with_executor);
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
        // A run admits its manifest, so doing that here is only worth it to explain what went wrong.
        let receipt = receipt.map_err(|error| admit(&runtime, program, store).err().unwrap_or(error))?;
        let hints = match unbound::paths(&receipt).as_slice() {
            [] => Vec::new(),
            paths => unbound::hints(&*admit(&runtime, program, store)?, paths, executors, &names),
        };
        Ok(Ran { receipt, spent, hints })
    }

    /// A runtime with the host's executors and tools. Only this ever starts a command or opens a connection.
    pub(crate) fn live(
        &self,
        program: &mut Program,
        executors: &ExecutorFlags,
        if_unbound: IfUnbound,
        store: &DiskStore,
    ) -> Result<Live> {
        let (project, progress) = (Project::around(&program.path)?, Progress::default());
        let (project, notify) = (project.as_ref(), progress.notify());
        let (registry, signatures) = self.tools(program, project)?;
        let offline = tools::declare(
            self.add_modules(Mailboxes::new(store.clone()).connect(Runtime::new()), program)?,
            signatures,
        );
        let live = Live::connect(offline.clone(), executors, project, if_unbound, progress, store)?;
        let runtime =
            tools::connect(live.runtime, registry, project, || admit(&offline, program, store), &notify)?;
        Ok(Live { runtime, ..live })
    }
}
