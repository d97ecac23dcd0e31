//! A host for one `algal.toml`, and starting jobs on it.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::{mem, process};

use algal::options::DEFAULT_STORE;
use algal::store::Database;
use algal::{Cancel, Event, Host, Image, Options, Prepared, Remedy, RunOptions, Value, client};

use crate::failure::{Failure, Result};
use crate::functions::Functions;
use crate::job::{Job, Message, Outbox, Output};
use crate::settings::{self, JobSettings, ProjectSettings};
use crate::threads::{Threads, locked, surviving};

/// The models, tools and store that programs run with. Its clones share one set of connections.
///
/// It can be used on both sides of a `fork`, provided that none of its methods is running then.
#[derive(Clone)]
pub struct Project(Arc<Shared>);

struct Shared {
    options: Options,
    is_in_memory: bool,
    functions: Functions,
    live: Mutex<Option<Arc<Live>>>,
}

/// All that belongs to one process of the operating system.
pub(crate) struct Live {
    pid: u32,
    pub(crate) host: Host,
    /// By the address of each loaded program.
    pub(crate) prepared: Mutex<BTreeMap<usize, Arc<Prepared>>>,
    threads: Arc<Threads>,
    running: Arc<Running>,
}

/// The jobs under way, oldest first.
type Running = Mutex<BTreeMap<u64, Arc<Outbox>>>;

/// What a job works with.
pub(crate) struct Context {
    pub(crate) live: Arc<Live>,
    /// It has the language's functions.
    pub(crate) host: Host,
    pub(crate) has_functions: bool,
    pub(crate) settings: JobSettings,
    pub(crate) options: RunOptions,
    pub(crate) outbox: Arc<Outbox>,
}

impl Project {
    /// The project of the nearest `algal.toml` at or above `folder`. It opens no connection, and starts no command.
    ///
    /// | Member of `settings` | Meaning |
    /// | --- | --- |
    /// | `tools` | the language's tools, each `{name, effect?}`. By default the effect is as a program declares it |
    /// | `executors` | its executors, each `{name, price?}`. The first gets the requests that have no route |
    /// | `model` | a table as under `[executors]` in `algal.toml`, which gets those requests before any other |
    /// | `responses` | a file of scripted answers, in place of every model |
    /// | `store` | its folder. By default `.algal` beside `algal.toml` or, lacking one, in `folder` |
    /// | `storeInMemory` | write nothing to the disk |
    pub fn open(folder: &Path, settings: &Value) -> Result<Project> {
        let ProjectSettings { store, store_in_memory, responses, model, tools, executors } =
            settings::read(settings)?;
        let mut options = Options::discover(folder)?;
        // The working directory may change.
        let absolute = |path| std::path::absolute(path).map_err(|error| Failure::argument(error.to_string()));
        let beside = options.folder().map(|folder| folder.join(DEFAULT_STORE));
        options.store = store.map(absolute).transpose()?.or(beside).or(options.store);
        options.overrides.responses = responses.map(absolute).transpose()?;
        if model.as_ref().is_some_and(|it| it.model.is_none() && it.command.is_none()) {
            return Err(Failure::argument(
                "`model` needs a `model` or a `command`, as an executor in algal.toml does",
            ));
        }
        options.overrides.executor = model.unwrap_or_default();
        let functions = Functions { tools, executors };
        let project = Project(Arc::new(Shared {
            options,
            is_in_memory: store_in_memory,
            functions,
            live: Mutex::default(),
        }));
        project.live()?.host.check_endpoint()?;
        Ok(project)
    }

    /// Keeps a PNG, JPEG, WebP or PDF in the store, and gives the value for a parameter of type `image`.
    pub fn image(&self, bytes: &[u8]) -> Result<Value> {
        Ok(self.live()?.host.image(bytes)?.into())
    }

    /// The bytes of such a value, if the store has them.
    pub fn image_bytes(&self, image: &Value) -> Result<Option<Vec<u8>>> {
        let image =
            Image::from_value(image).ok_or_else(|| Failure::argument("this value is not an image"))?;
        Ok(self.live()?.host.image_bytes(image)?)
    }

    /// Call this before a `fork`: SQLite loses its locks if a connection is open across one.
    pub fn before_fork(&self) {
        if let Some(store) = self.current().and_then(|live| live.host.store().ok()) {
            store.disconnect();
        }
    }

    /// A host that knows the language's tools, for what calls nothing.
    pub(crate) fn offline(&self) -> Result<Host> {
        Ok(self.0.functions.added_to(&self.live()?.host, &Outbox::new(Box::new(drop))))
    }

    /// What this process has made, if anything.
    pub(crate) fn current(&self) -> Option<Arc<Live>> {
        locked(&self.0.live).clone().filter(|live| live.pid == process::id())
    }

    pub(crate) fn live(&self) -> Result<Arc<Live>> {
        let mut live = locked(&self.0.live);
        disown(&mut live);
        match &*live {
            Some(live) => Ok(live.clone()),
            None => Ok(live.insert(Arc::new(self.0.connect()?)).clone()),
        }
    }

    pub(crate) fn start(
        &self,
        settings: &Value,
        callback: impl Fn(Message) + Send + 'static,
        work: impl FnOnce(Context) -> Result<Output> + Send + 'static,
    ) -> Result<Job> {
        let cancel = Cancel::new();
        let context = self.context(settings, callback, cancel.clone())?;
        let (threads, outbox) = (context.live.threads.clone(), context.outbox.clone());
        threads.run(Box::new(move |release| {
            let ended = context.carry_out(work);
            release();
            outbox.send(Message::Done(ended));
        }))?;
        Ok(Job { cancel })
    }

    pub(crate) fn context(
        &self,
        settings: &Value,
        callback: impl Fn(Message) + Send + 'static,
        cancel: Cancel,
    ) -> Result<Context> {
        let (settings, live) = (JobSettings::read(settings)?, self.live()?);
        let outbox = Outbox::new(Box::new(callback));
        let mut options = RunOptions { cancel: Some(cancel), ..settings.run_options() };
        if settings.events {
            let outbox = outbox.clone();
            let pass_on = move |event: Event| {
                client::event(event).into_iter().for_each(|it| outbox.send(Message::Event(it)))
            };
            options.on_event = Some(Arc::new(pass_on));
        }
        let host = self.0.functions.added_to(&live.host, &outbox);
        Ok(Context { live, host, has_functions: self.has_functions(), settings, options, outbox })
    }

    pub(crate) fn has_functions(&self) -> bool {
        !self.0.functions.is_empty()
    }
}

impl Context {
    /// Does the work on this thread, as one of the jobs under way.
    pub(crate) fn carry_out<T>(self, work: impl FnOnce(Context) -> Result<T>) -> Result<T> {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        let (number, running) = (NEXT.fetch_add(1, Ordering::Relaxed), self.live.running.clone());
        locked(&running).insert(number, self.outbox.clone());
        let ended = surviving(|| work(self));
        locked(&running).remove(&number);
        ended
    }
}

impl Shared {
    fn connect(&self) -> Result<Live> {
        let running = Arc::<Running>::default();
        let audience = running.clone();
        // A connection serves many jobs, so a notice does not say which it is about.
        let hear = move |event: Event| {
            if let Event::Notice(text) | Event::Warning(text) = event
                && let Some(newest) = locked(&audience).values().next_back()
            {
                newest.send(Message::Notice(text.into()));
            }
        };
        let mut builder = Host::builder(self.options.clone()).advice(advice).on_event(hear);
        if self.is_in_memory {
            builder = builder.store(Database::in_memory());
        }
        let prices = self.functions.executors.iter().filter_map(|it| Some((&it.name, it.price?)));
        let host = prices.fold(builder, |builder, (name, price)| builder.price(name, price)).build()?;
        Ok(Live { pid: process::id(), host, prepared: Mutex::default(), threads: Arc::default(), running })
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        disown(&mut locked(&self.live));
    }
}

/// After a `fork` the threads are gone, and the sockets and servers are still the parent's, so none may be used or ended.
fn disown(live: &mut Option<Arc<Live>>) {
    mem::forget(live.take_if(|live| live.pid != process::id()));
}

fn advice(remedy: Remedy) -> String {
    match remedy {
        Remedy::Tool | Remedy::DeclaredTool => "add it to algal.toml, or give a function in `tools`",
        Remedy::Approver => "start the program as a process, which waits for the answer",
        Remedy::Model(_) => "name one in algal.toml or as `model`, or give a function in `executors`",
        Remedy::Project => "open the project that it was started in",
        Remedy::Withheld(_) => "give the same `model` again",
    }
    .into()
}
