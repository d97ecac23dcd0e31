//! Running a program with the models and tools connected. Only this ever starts a command or opens a connection.

use std::fmt;
use std::sync::Arc;

use algal_contract::admit::Graph;
use algal_contract::manifest::{CellKind, SlotMode};
use algal_contract::receipt::Work;
use algal_contract::{Digest, Receipt, Result, Value};
use algal_process::BuiltIn;
use algal_runtime::{Allowance, Cache, Cancel, Obstacle, Runtime, Spending, Store};
use algal_store::Database;

use super::credentials::{Credentials, marked_in};
use super::offline::declare;
use super::project::locked;
use super::{Host, Prepared, tools};
use crate::event::{Event, Listener};
use crate::program::{IntoArguments, Program};
use crate::run::Run;
use crate::script::Script;

/// How to make one run.
#[derive(Clone, Default)]
pub struct RunOptions {
    /// How many model requests may be under way at once. 0 means 1.
    pub jobs: usize,
    /// Stops the run, and no other. It is suspended at the first call that it cannot finish, and can be resumed.
    /// A write that is under way is waited for.
    pub cancel: Option<Cancel>,
    /// Let [`Host::resume`] send a request again that was cancelled while a command or a coding agent had it. Without
    /// this it refuses, since they may have acted.
    pub resend: bool,
    /// Keep model answers in the store, and use them for equal requests. Only an executor with an
    /// [identity](crate::Executor::identity) takes part, which a closure lacks.
    pub cache: bool,
    /// With `cache`, keep each attempt by itself, even one that failed, so that running a program again measures the
    /// same. Equal requests of one run get their own answers, and a `let` that renumbers a cell does not lose them.
    pub cache_as_trials: bool,
    /// With `cache`, keep the answers of commands too, for only the runs that name the same occasion. So a job that is
    /// killed and begun again asks nothing twice.
    pub cache_occasion: Option<Digest>,
    /// With `cache`, use none of the answers that are kept, and replace them.
    pub renews_cache: bool,
    /// Use this earlier run's model answers for the requests that have not changed.
    pub answers_from: Option<Receipt>,
    /// Hears the beginning, the calls and the end of this run, as the host's listener does those of all runs.
    pub on_event: Option<Listener>,
    /// Do not stream text answers, although someone listens.
    pub whole_answers: bool,
    /// Counts what the run spends, with all others that share it, and suspends it at a request that has no room.
    pub allowance: Option<Allowance>,
    /// Suspend the run when a call meets an obstacle that this chooses, as in an outage, so that it can be resumed.
    /// Otherwise the call fails, and a `try` catches that.
    pub suspends_at: Option<fn(Obstacle) -> bool>,
}

pub(super) enum Start<'a> {
    Fresh(&'a Value),
    Resumed(&'a Receipt),
}

impl Host {
    /// Runs a program until it ends or waits. A run that fails is still a [`Run`].
    ///
    /// # Errors
    ///
    /// If it cannot start: an argument is wrong, or the host lacks a model, a credential or a tool that any branch
    /// needs. Or if the store is at fault.
    pub fn run(&self, program: &Program, arguments: impl IntoArguments, options: &RunOptions) -> Result<Run> {
        self.check_may_run(program)?;
        let arguments = arguments.into_arguments(program)?;
        self.ready(program, None, options, self.script(program, None)?)?.run(arguments, options)
    }

    /// Continues a suspended or cancelled run. No call that the receipt has an answer for is made again.
    pub fn resume(&self, program: &Program, checkpoint: &Receipt, options: &RunOptions) -> Result<Run> {
        let script = self.script(program, Some(checkpoint))?;
        let mut program = program.clone();
        program.recorded_credentials.extend(marked_in(checkpoint));
        self.ready(&program, Some(checkpoint), options, script)?.resume(checkpoint, options)
    }

    /// Finds a store that could not [keep](Self::keep) a run, before any effect is paid for.
    pub fn check_can_keep(&self) -> Result<()> {
        self.store()?.check_writable()
    }

    /// Stores a run's program and receipt, and gives the receipt's address.
    pub fn keep(&self, run: &Run) -> Result<Digest> {
        self.keep_program(run.program())?;
        self.store()?.put_receipt(run.receipt())
    }

    /// Stores a program with all that it calls.
    pub fn keep_program(&self, program: &Program) -> Result<()> {
        self.link(program)?.put(&mut self.store()?)
    }

    pub(super) fn check_may_run(&self, program: &Program) -> Result<()> {
        let is_rehearsal =
            self.overrides().responses.is_some() && program.objections_to_rehearsal().is_none();
        if is_rehearsal { Ok(()) } else { program.check_runnable() }
    }

    /// It lacks nothing for a run with these options.
    pub(super) fn ready(
        &self,
        program: &Program,
        checkpoint: Option<&Receipt>,
        options: &RunOptions,
        script: Option<Arc<Script>>,
    ) -> Result<Prepared> {
        let (runtime, models) = self.connected(program, script.clone())?;
        let graph = self.admit_on(&runtime, program)?;
        let servers =
            locked(&self.project(program)?.servers).values().filter(|it| it.is_running()).cloned().collect();
        let prepared = Prepared {
            host: self.clone(),
            program: program.clone(),
            runtime,
            graph,
            script,
            models,
            servers,
        };
        prepared.check_from(checkpoint, options)?;
        let store = self.store().ok().filter(|_| can_write_to_store(&prepared.graph));
        store.map_or(Ok(()), |store| store.check_writable()).map(|()| prepared)
    }

    /// The runtime for one run.
    pub(crate) fn live(
        &self,
        program: &Program,
        options: &RunOptions,
        script: Option<Arc<Script>>,
    ) -> Result<Runtime> {
        self.apply(self.connected(program, script)?.0, options)
    }

    /// A runtime with the host's executors and tools, and the names of its models.
    fn connected(&self, program: &Program, script: Option<Arc<Script>>) -> Result<(Runtime, Vec<String>)> {
        let project = self.project(program)?;
        let mut registry = self.registry(&project, program)?;
        let signatures = self.signatures(&registry, program)?;
        let mut built_in = BuiltIn::connect(self.with_modules(program)?, self.mailboxes().ok().as_ref());
        if let Some(script) = &script {
            registry.retain(|tool, _| !script.plays(tool));
            built_in = script.play_tools(built_in, &signatures);
        }
        let offline = declare(built_in, signatures);
        let credentials = Credentials::in_variables(self.credential_variables(&project, program))
            .barring(&program.barred_variables);
        let (runtime, models) = self.connect_executors(
            self.connect_images(program.guide(offline.clone())),
            &project,
            &credentials,
            Some(program),
            script,
        )?;
        let admit = || self.admit_on(&offline, program);
        let runtime =
            self.connect_tools(self.narrow(runtime, &models)?, registry, &project, &credentials, admit)?;
        Ok((runtime, models))
    }

    /// Tells of the beginning and the end of `run`, and counts what it spends. `done` is what came before it was suspended.
    pub(crate) fn announce<T: crate::traces::Ended>(
        &self,
        program: &Program,
        done: Option<Work>,
        options: &RunOptions,
        runtime: Runtime,
        run: impl FnOnce(Runtime) -> T,
    ) -> (T, Spending) {
        let tell = |event| self.listeners(options).iter().for_each(|listener| listener(event));
        // The call that was suspended is made again.
        let attempts = done.map_or(0, |work| work.agent_calls.saturating_sub(1));
        tell(Event::Began { attempts, budget: program.manifest.budgets().max_agent_calls });
        let ran = self.measured(program, runtime, run);
        tell(Event::Ended);
        ran
    }

    fn apply(&self, mut runtime: Runtime, options: &RunOptions) -> Result<Runtime> {
        let RunOptions {
            jobs,
            cancel,
            resend,
            cache,
            cache_as_trials,
            cache_occasion,
            renews_cache,
            answers_from,
            on_event: _,
            whole_answers,
            allowance,
            suspends_at,
        } = options;
        if *cache {
            let store = self.store()?;
            runtime =
                runtime.with_cache(if *renews_cache { Arc::new(WriteOnly(store)) } else { Arc::new(store) });
            runtime = if *cache_as_trials { runtime.with_cache_of_trials() } else { runtime };
            runtime = cache_occasion.iter().copied().fold(runtime, Runtime::with_cache_occasion);
        }
        runtime = answers_from.iter().fold(runtime, Runtime::with_answers_from);
        runtime = cancel.iter().cloned().fold(runtime, Runtime::with_cancel);
        runtime = if *resend { runtime.with_resending() } else { runtime };
        runtime = allowance.iter().cloned().fold(runtime, Runtime::with_allowance);
        runtime = suspends_at.iter().copied().fold(runtime, Runtime::with_suspension_at);
        let listeners = self.listeners(options);
        if !listeners.is_empty() && !whole_answers {
            runtime = runtime.with_streamed_text();
        }
        Ok(runtime
            .with_jobs((*jobs).max(1))
            .with_observer(move |call| listeners.iter().for_each(|listener| listener(Event::Call(call)))))
    }

    fn listeners(&self, options: &RunOptions) -> Vec<Listener> {
        self.shared.added.listener.iter().chain(&options.on_event).cloned().collect()
    }
}

impl Prepared {
    /// The run would refuse too, but does not know the source.
    pub(super) fn check_from(&self, checkpoint: Option<&Receipt>, options: &RunOptions) -> Result<()> {
        if options.cache {
            self.host.check_can_keep()?;
        }
        let lacks = self.host.apply(self.runtime.clone(), options)?.lacks(&self.graph, checkpoint);
        self.host.refuse_lacks(&lacks, &self.program, &self.models)
    }

    pub(super) fn execute(&self, start: Start, options: &RunOptions) -> Result<Run> {
        let Prepared { host, program, graph, .. } = self;
        let checkpoint = if let Start::Resumed(checkpoint) = start { Some(checkpoint) } else { None };
        // A server that has stopped would otherwise fail every later run of a host that lasts for months.
        let runtime = match self.servers.iter().all(|it| it.is_running()) {
            true => host.apply(self.runtime.clone(), options)?,
            false => host.live(program, options, self.script.clone())?,
        };
        if let Start::Fresh(arguments) = start {
            // Its receipt may be resumed after any process that shares them has gone.
            host.shared.images.pin_images_in(arguments)?;
        }
        let mut store = host.any_store();
        program.put_values(&mut *store)?;
        let done = checkpoint.map(|it| it.work);
        let (receipt, spent) = host.announce(program, done, options, runtime, |runtime| match start {
            Start::Fresh(arguments) if !self.is_admitted_anew() => {
                runtime.run_admitted(graph, arguments, &mut *store)
            }
            Start::Fresh(arguments) => runtime.run(&program.manifest, arguments, &mut *store),
            Start::Resumed(checkpoint) => runtime.resume(checkpoint, &program.manifest, &mut *store),
        });
        Ok(Run::new(program, host.mark_credentials(program, receipt?)?)?.having_spent(spent))
    }

    /// A run's own admission stores what a transport fetches, and counts towards the limits of what it spawns.
    fn is_admitted_anew(&self) -> bool {
        self.host.overrides().transports.is_some()
            || self.graph.any_cell(&|cell, _| matches!(cell.kind, CellKind::Spawn))
    }
}

struct WriteOnly(Database);

impl Cache for WriteOnly {
    fn answer(&self, _: Digest) -> Option<Value> {
        None
    }

    fn keep_answer(&self, key: Digest, entry: &Value) -> Result<()> {
        self.0.keep_answer(key, entry)
    }
}

fn can_write_to_store(graph: &Graph) -> bool {
    let writes = |kind: &CellKind| {
        matches!(kind, CellKind::Store | CellKind::Spawn)
            || matches!(kind, CellKind::Slot(it) if it.mode == SlotMode::Write)
    };
    graph.any_cell(&|cell, _| writes(&cell.kind))
        || BuiltIn::ALL.iter().any(|tool| tool.is_for_mail() && tools::can_call(graph, tool.name()))
}

impl fmt::Debug for RunOptions {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let RunOptions { jobs, cancel, cache, .. } = self;
        let mut shown = formatter.debug_struct("RunOptions");
        shown.field("jobs", jobs).field("cancel", cancel).field("cache", cache).finish_non_exhaustive()
    }
}
