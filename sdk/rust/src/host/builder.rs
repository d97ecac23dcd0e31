//! Adding what Rust supplies to what the options name.

use std::sync::Arc;

use algal_contract::money::Price;
use algal_options::{Effect, Options, OptionsError};
use algal_project::Config;
use algal_runtime::{EffectKind, Executor, Reply, Request, Tool, ToolCall};
use algal_store::Database;
use serde::de::DeserializeOwned;

use super::granted::GrantedTool;
use super::inputs::Inputs;
use super::registry::GivenTool;
use super::{Declaration, Host, Project, Remedy, Shared, advice};
use crate::convert::from_value;
use crate::event::{Event, Listener};
use crate::traces::Traces;

/// Makes a [`Host`].
#[must_use]
pub struct HostBuilder {
    options: Options,
    follows_projects: bool,
    store: Option<Database>,
    added: Additions,
}

/// What Rust supplies.
#[derive(Clone)]
pub(super) struct Additions {
    pub(super) executors: Vec<(String, Arc<dyn Executor>)>,
    pub(super) prices: Vec<(String, Price)>,
    pub(super) tools: Vec<GivenTool>,
    pub(super) granted: Vec<GrantedTool>,
    pub(super) listener: Option<Listener>,
    pub(super) traces: Option<Traces>,
    pub(super) advice: fn(Remedy) -> String,
}

impl HostBuilder {
    pub(super) fn new(options: Options) -> HostBuilder {
        let added = Additions {
            executors: Vec::new(),
            prices: Vec::new(),
            tools: Vec::new(),
            granted: Vec::new(),
            listener: None,
            traces: None,
            advice: advice::plain,
        };
        HostBuilder { options, follows_projects: false, store: None, added }
    }

    /// Gives the route `name` to an executor, in place of one of that name in the options.
    ///
    /// A request with no route goes to the first that is added here and serves its kind. An approval goes only to
    /// one that serves nothing else.
    pub fn executor(mut self, name: &str, executor: impl Executor + 'static) -> HostBuilder {
        self.added.executors.retain(|(earlier, _)| earlier != name);
        self.added.executors.push((name.into(), Arc::new(executor)));
        self
    }

    /// The same for a function that stands for a model. It may be called from several threads at once.
    pub fn model(
        self,
        name: &str,
        answer: impl Fn(&Request) -> Reply + Send + Sync + 'static,
    ) -> HostBuilder {
        self.executor(name, Model { name: name.into(), answer })
    }

    /// Says what the executor of this name charges, in place of any price in the options.
    pub fn price(mut self, name: &str, price: Price) -> HostBuilder {
        self.added.prices.push((name.into(), price));
        self
    }

    /// Adds a tool, in place of one of that name in the options. A closure from `&ToolCall` to a result is one.
    ///
    /// `signature` is a [`ToolSignature`](crate::ToolSignature), or just an [`Effect`](crate::Effect) to take the
    /// ports from each program's declaration.
    pub fn tool(
        mut self,
        name: &str,
        signature: impl Into<Declaration>,
        tool: impl Tool + 'static,
    ) -> HostBuilder {
        self.added.tools.push(GivenTool {
            name: name.into(),
            declaration: signature.into(),
            tool: Arc::new(tool),
        });
        self
    }

    /// Adds a tool that only a program [with the grant](crate::Program::with_grant) `grant` can call. `answer` is
    /// given that program's settings. The tool's ports are those that the program declares.
    pub fn granted_tool<S: DeserializeOwned>(
        mut self,
        grant: &str,
        name: &str,
        effect: Effect,
        answer: impl Fn(S, &ToolCall) -> Reply + Send + Sync + 'static,
    ) -> HostBuilder {
        let answer = Arc::new(move |settings: &_, call: &_| match from_value(settings) {
            Ok(settings) => answer(settings, call),
            Err(misfit) => Err(misfit).into(),
        });
        self.added.granted.push(GrantedTool { grant: grant.into(), name: name.into(), effect, answer });
        self
    }

    /// Gives it this store, such as one [in memory](Database::in_memory), in place of the folder in the options.
    pub fn store(self, store: Database) -> HostBuilder {
        HostBuilder { store: Some(store), ..self }
    }

    /// Tells `listener` of all that the host does, in every run.
    pub fn on_event(mut self, listener: impl Fn(Event) + Send + Sync + 'static) -> HostBuilder {
        self.added.listener = Some(Arc::new(listener));
        self
    }

    /// Sends a span for each of its runs, and for each live call in them.
    pub fn traces(mut self, traces: Traces) -> HostBuilder {
        self.added.traces = Some(traces);
        self
    }

    /// Words the advice at the end of an error, for a client whose users have other means than Rust.
    pub fn advice(mut self, advice: fn(Remedy) -> String) -> HostBuilder {
        self.added.advice = advice;
        self
    }

    /// Runs each program under the `algal.toml` that is nearest to its file, as the commands do. The host's own
    /// options then give the store and the overrides, and serve a program that has no such file.
    pub fn follow_projects(self) -> HostBuilder {
        HostBuilder { follows_projects: true, ..self }
    }

    /// Checks the options. It opens no connection, and starts no command.
    pub fn build(self) -> Result<Host, OptionsError> {
        let HostBuilder { options, follows_projects, store, added } = self;
        options.check()?;
        let store = store.or_else(|| options.store.as_ref().map(Database::at));
        let images = store.clone().unwrap_or_else(Database::in_memory);
        let inputs = Inputs::of(options.overrides.clone());
        let own = Project::new(Arc::new(Config::new(options)?));
        let (others, compiled) = (follows_projects.then(Arc::default), Arc::default());
        let shared = Arc::new(Shared { own, others, store, images, compiled, added });
        Ok(Host { shared, inputs, trial: Default::default(), attendants: Default::default() })
    }
}

impl Host {
    /// The same host, with the same connections and store, and also the executors and tools that `add` gives the
    /// builder. It is cheap enough to make for one run. Nothing else of the builder is used.
    #[doc(hidden)]
    #[must_use]
    pub fn extended(&self, add: impl FnOnce(HostBuilder) -> HostBuilder) -> Host {
        let mut shared = Shared::clone(&self.shared);
        let builder = HostBuilder { added: shared.added.clone(), ..HostBuilder::new(Options::default()) };
        let Additions { executors, tools, .. } = add(builder).added;
        (shared.added.executors, shared.added.tools) = (executors, tools);
        Host { shared: Arc::new(shared), ..self.clone() }
    }
}

struct Model<F> {
    name: String,
    answer: F,
}

impl<F: Fn(&Request) -> Reply + Send + Sync> Executor for Model<F> {
    fn id(&self) -> &str {
        &self.name
    }

    fn execute(&self, request: &Request) -> Reply {
        (self.answer)(request)
    }

    fn serves(&self, kind: EffectKind) -> bool {
        kind.is_for_model()
    }

    fn is_concurrent(&self) -> bool {
        true
    }
}
