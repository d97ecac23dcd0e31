//! What a host gives its runs.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use algal_contract::admit::ToolSignature;
use algal_contract::guide::Guide;
use algal_contract::image::Image;
use algal_contract::receipt::{Effect, EventKind};
use algal_contract::{Digest, Manifest, Receipt, Result, Text};

use crate::effect::Services;
use crate::effect::errand::{Errand, Performed, Route, Target};
use crate::{Activity, Allowance, Cache, Cancel, EffectKind, Executor, Obstacle, Prices, Tool, Transport};

/// A host's executors, tools, modules and transports. It keeps nothing from one run to the next.
#[derive(Clone, Default)]
pub struct Runtime {
    pub(crate) services: Services,
    pub(crate) modules: BTreeMap<Digest, Manifest>,
    pub(crate) transports: BTreeMap<Text, Arc<dyn Transport>>,
    pub(crate) jobs: usize,
    pub(crate) cache: Option<Arc<dyn Cache>>,
    pub(crate) caches_trials: bool,
    pub(crate) resends: bool,
    pub(crate) cache_occasion: Option<Digest>,
    pub(crate) earlier_answers: BTreeMap<Digest, Vec<Effect>>,
    /// The ids of the cells that asked for them.
    pub(crate) earlier_askers: BTreeSet<Text>,
}

impl Runtime {
    /// A runtime that has no executor, tool, module or transport.
    pub fn new() -> Runtime {
        Runtime::default()
    }

    /// Adds an executor. A request with no route goes to the first that serves its kind.
    #[must_use]
    pub fn with_executor(mut self, executor: impl Executor + 'static) -> Runtime {
        self.services.executors.push(Arc::new(executor));
        self
    }

    /// Sends the requests whose route has this name to `executor`, which gets no others.
    #[must_use]
    pub fn with_route(mut self, name: &str, executor: impl Executor + 'static) -> Runtime {
        self.services.routes.insert(name.into(), Arc::new(executor));
        self
    }

    /// Sends `executor` every model request or, if it is no model, every approval, whatever their routes say.
    #[must_use]
    pub fn with_sole_executor(mut self, executor: impl Executor + 'static) -> Runtime {
        self.services.sole.push(Arc::new(executor));
        self
    }

    /// The model that the route `name` leads to.
    pub fn model(&self, name: &str) -> Option<Arc<dyn Executor>> {
        self.services
            .executor_for(EffectKind::Agent, [None, Some(name)])
            .filter(|it| !it.is_script())
            .cloned()
    }

    /// Suspends a run whose call meets one of the `chosen` obstacles, so that no `try` takes an outage for an answer.
    #[must_use]
    pub fn with_suspension_at(mut self, chosen: fn(Obstacle) -> bool) -> Runtime {
        self.services.suspends_at = Some(chosen);
        self
    }

    /// Adds a host tool.
    #[must_use]
    pub fn with_tool(mut self, name: &str, signature: ToolSignature, tool: impl Tool + 'static) -> Runtime {
        self.services.tools.insert(name.into(), Arc::new(tool));
        self.with_tool_signature(name, signature)
    }

    /// Declares a host tool that cannot be called, which is enough to admit and to verify.
    #[must_use]
    pub fn with_tool_signature(mut self, name: &str, signature: ToolSignature) -> Runtime {
        self.services.signatures.insert(name.into(), Arc::new(signature));
        self
    }

    /// Makes a child manifest known without writing it to any store.
    #[must_use]
    pub fn with_module(mut self, module: Manifest) -> Runtime {
        self.modules.insert(module.digest(), module);
        self
    }

    /// Adds the transport that cells name with `via`.
    #[must_use]
    pub fn with_transport(mut self, name: &str, transport: impl Transport + 'static) -> Runtime {
        self.transports.insert(name.into(), Arc::new(transport));
        self
    }

    /// Lets up to `jobs` model requests be under way at once. The receipt is the same as with one.
    ///
    /// A request goes out before its turn only if its executor [is concurrent](Executor::is_concurrent), no tool
    /// call or approval can come before it, and `maxAgentCalls` covers the worst that the run can still do.
    /// A program with a `slot` or `spawn` cell runs one request at a time.
    #[must_use]
    pub fn with_jobs(self, jobs: usize) -> Runtime {
        Runtime { jobs, ..self }
    }

    /// Keeps each model answer that a cell accepts in `cache`, and gives it, marked `cached`, to an equal request
    /// to an executor of the same [identity](Executor::identity). Approvals are never kept.
    #[must_use]
    pub fn with_cache(self, cache: Arc<dyn Cache>) -> Runtime {
        Runtime { cache: Some(cache), ..self }
    }

    /// Has the cache keep each attempt that a model worked on, good or bad, under its cell's path. Asking again only
    /// after a bad answer would raise a score with every evaluation.
    #[must_use]
    pub fn with_cache_of_trials(self) -> Runtime {
        Runtime { caches_trials: true, ..self }
    }

    /// Has the cache keep the answers of commands too, for only the runs that name the same occasion.
    #[must_use]
    pub fn with_cache_occasion(self, occasion: Digest) -> Runtime {
        Runtime { cache_occasion: Some(occasion), ..self }
    }

    /// Gives each model answer of an earlier run, once and marked `cached`, to an equal request that accepts it.
    /// A number in the id of the asking cell may have changed. Tools and approvals are asked again.
    #[must_use]
    pub fn with_answers_from(mut self, receipt: &Receipt) -> Runtime {
        for effect in &receipt.effects {
            self.earlier_answers.entry(effect.request_digest).or_default().push(effect.clone());
        }
        let paths = receipt
            .events
            .iter()
            .filter(|event| event.kind == EventKind::Effect)
            .flat_map(|event| &event.path);
        self.earlier_askers.extend(paths.filter_map(|path| path.rsplit('/').next()).map(Text::from));
        self
    }

    /// Tells `observer` of each live call, from whichever thread makes it.
    #[must_use]
    pub fn with_observer(mut self, observer: impl Fn(Activity) + Send + Sync + 'static) -> Runtime {
        self.services.beside.observer = Some(Arc::new(observer));
        self
    }

    /// Tells `observer` too, after the one that it has.
    #[must_use]
    pub fn and_observer(self, observer: impl Fn(Activity) + Send + Sync + 'static) -> Runtime {
        let first = self.services.beside.observer.clone();
        self.with_observer(move |activity| {
            first.iter().for_each(|first| first(activity));
            observer(activity);
        })
    }

    /// Has executors that can do so tell the observer of a text answer as it comes.
    #[must_use]
    pub fn with_streamed_text(mut self) -> Runtime {
        self.services.beside.hears_text = true;
        self
    }

    /// Gives executors what the source knows of the cell at each path. It is asked only when one wants to know.
    #[must_use]
    pub fn with_guides(mut self, guides: impl Fn(&str) -> Option<Guide> + Send + Sync + 'static) -> Runtime {
        self.services.beside.guides = Some(Arc::new(guides));
        self
    }

    /// Gives executors and tools the bytes of images, by digest. Verifying needs none.
    #[must_use]
    pub fn with_images(
        mut self,
        images: impl Fn(Digest) -> Result<Option<Vec<u8>>> + Send + Sync + 'static,
    ) -> Runtime {
        self.services.beside.images = Some(Arc::new(images));
        self
    }

    /// Gives `keep` the bytes of each image that a tool makes.
    #[must_use]
    pub fn with_image_keeper(
        mut self,
        keep: impl Fn(&[u8]) -> Result<Image> + Send + Sync + 'static,
    ) -> Runtime {
        self.services.beside.keeper = Some(Arc::new(keep));
        self
    }

    /// Lets `cancel` stop its runs. To stop one run alone, give a token to a clone of the runtime.
    ///
    /// A cancelled run starts no call. It is suspended at the first one that it cannot finish, with a receipt that
    /// [says so](Receipt::is_cancelled), verifies, and can be [resumed](Self::resume) with another token or none.
    /// A run that needs no further call ends as usual.
    ///
    /// A model request or a read that is under way has a moment to end, and is then abandoned. Its answer is kept if
    /// it comes by then; otherwise resuming asks again, but a command or a coding agent only
    /// [if told to](Self::with_resending). A write is waited for, and recorded as it ends.
    ///
    /// With a token, each model request and each read is made on a thread of its own.
    #[must_use]
    pub fn with_cancel(mut self, cancel: Cancel) -> Runtime {
        self.services.cancel = Some(cancel);
        self
    }

    /// Lets [`resume`](Self::resume) send a request again that was [cut off](Effect::is_cut_off).
    #[must_use]
    pub fn with_resending(self) -> Runtime {
        Runtime { resends: true, ..self }
    }

    /// Says what its executors' tokens cost.
    #[must_use]
    pub fn with_prices(mut self, prices: Prices) -> Runtime {
        self.services.meter.prices = Arc::new(prices);
        self
    }

    /// Holds its live model requests to `allowance`, and then to any that it has already. Under a limit on cost, each
    /// model needs a price.
    #[must_use]
    pub fn with_allowance(mut self, allowance: Allowance) -> Runtime {
        self.services.meter.allowances.insert(0, allowance);
        self
    }

    /// Also adds what they cost to `tally`, whose limits do not apply.
    #[doc(hidden)]
    #[must_use]
    pub fn with_tally(mut self, tally: Allowance) -> Runtime {
        self.services.meter.tally = Some(tally);
        self
    }

    /// Makes its runs those of a durable process.
    #[doc(hidden)]
    #[must_use]
    pub fn within(mut self, process: crate::durable::Process) -> Runtime {
        self.services.process = Some(Arc::new(process));
        self
    }

    /// The executor that a request with this route would go to.
    pub fn target(&self, route: &Route) -> Result<Target> {
        self.services.target(route)
    }

    /// Makes one try at a call, as a process's own dispatch would. If the asker takes it to be `repeatable`, and here it
    /// is not, nothing is sent.
    pub fn perform(&self, errand: &Errand, repeatable: bool) -> Performed {
        self.services.run_errand(errand, repeatable)
    }
}
