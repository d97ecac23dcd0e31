//! What a caller can have done, over any protocol. Most of it blocks, and so is done on a thread of its own.

mod decisions;
mod mailboxes;
mod paging;
mod processes;
mod runs;

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use algal::process::{Process, ProcessError, ProcessOptions, Processes};
use algal::{Arguments, Cancel, Host, Image, IntoArguments, RunOptions, Value};
use axum::http::StatusCode;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_util::sync::CancellationToken;

pub(crate) use self::decisions::{DecisionRequest, SettlementRequest};
pub(crate) use self::mailboxes::{Letter, NewMailbox};
pub(crate) use self::paging::Search;
pub(crate) use self::processes::Naming;
pub(crate) use self::runs::CancelOnDrop;
use crate::catalog::{Catalog, Served};
use crate::refusal::{Refusal, Result};

/// How many requests that run no program are worked on at once. The rest wait their turn.
pub(crate) const MOST_ERRANDS: u32 = 16;

/// They have places of their own, so that no flood of runs keeps a person from answering in time.
pub(crate) const MOST_DECISIONS: u32 = 256;

pub(crate) struct Service {
    pub(crate) host: Host,
    pub(crate) catalog: Catalog,
    pub(crate) processes: Processes,
    options: RunOptions,
    most_runs: u32,
    runs: Arc<Semaphore>,
    decisions: Arc<Semaphore>,
    errands: Arc<Semaphore>,
    /// The processes that its callers have started or asked after, if its worker is to run no others.
    own: Option<Mutex<BTreeSet<String>>>,
    pub(crate) stopping: CancellationToken,
    /// Held while a process is made, so that the second of two equal requests finds the first's.
    creating: Mutex<()>,
}

/// Leave to work.
pub(crate) struct Slot(OwnedSemaphorePermit);

/// What came of a dispatch.
pub type Moved = Result<Process, ProcessError>;

impl Slot {
    fn of(places: &Arc<Semaphore>, limit: std::fmt::Arguments) -> Result<Slot> {
        places.clone().try_acquire_owned().map(Slot).map_err(|_| {
            let message = format!("the limit of {limit} at once has been reached; nothing was done");
            Refusal::new(StatusCode::TOO_MANY_REQUESTS, message)
        })
    }
}

impl Service {
    pub(crate) fn new(
        host: Host,
        catalog: Catalog,
        options: ProcessOptions,
        most_runs: u32,
        is_for_all: bool,
    ) -> Service {
        let [runs, decisions, errands] =
            [most_runs, MOST_DECISIONS, MOST_ERRANDS].map(|most| Arc::new(Semaphore::new(most as usize)));
        Service {
            processes: host.processes().with(options.clone()),
            host,
            catalog,
            options: options.run,
            most_runs,
            runs,
            decisions,
            errands,
            own: (!is_for_all).then(Mutex::default),
            stopping: CancellationToken::new(),
            creating: Mutex::default(),
        }
    }

    /// Leave to make a run. It never waits.
    pub(crate) fn slot(&self) -> Result<Slot> {
        Slot::of(&self.runs, format_args!("{} runs", self.most_runs))
    }

    /// The same for a decision or a settlement.
    pub(crate) fn slot_for_person(&self) -> Result<Slot> {
        Slot::of(&self.decisions, format_args!("{MOST_DECISIONS} decisions"))
    }

    pub(crate) fn adopt(&self, process: &str) {
        self.own
            .iter()
            .for_each(|own| _ = own.lock().unwrap_or_else(PoisonError::into_inner).insert(process.into()));
    }

    /// Runs processes until it is told to `stop`.
    pub(crate) fn work(
        &self,
        concurrency: usize,
        stop: &Cancel,
        report: impl Fn(Moved) + Sync,
    ) -> algal::Result<()> {
        match &self.own {
            None => self.processes.serve(concurrency, stop, report),
            Some(own) => {
                let is_own = |name: &str| own.lock().unwrap_or_else(PoisonError::into_inner).contains(name);
                self.processes.serve_only(Some(&is_own), concurrency, stop, report)
            }
        }
    }

    /// Does work that may call models and tools. It begins at once, and goes on even if nobody waits for it.
    pub(crate) fn in_slot<T: Send + 'static, F: FnOnce(&Service) -> Result<T> + Send + 'static>(
        self: &Arc<Self>,
        Slot(permit): Slot,
        work: F,
    ) -> impl Future<Output = Result<T>> + use<T, F> {
        let service = self.clone();
        let working = tokio::task::spawn_blocking(move || {
            let _held = permit;
            work(&service)
        });
        async {
            working
                .await
                .map_err(|_| Refusal::new(StatusCode::INTERNAL_SERVER_ERROR, "the server has a bug"))?
        }
    }

    /// Does work that needs only the store or the disk.
    pub(crate) async fn errand<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Service) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let permit = self.errands.clone().acquire_owned().await.expect("it is never closed");
        self.in_slot(Slot(permit), work).await
    }

    /// Waits until no work is under way.
    pub(crate) async fn idle(&self) {
        _ = self.runs.acquire_many(self.most_runs).await;
        _ = self.decisions.acquire_many(MOST_DECISIONS).await;
        _ = self.errands.acquire_many(MOST_ERRANDS).await;
    }

    /// All that is wrong with them is found before anything is run or stored.
    fn arguments(&self, served: &Served, given: &Value) -> Result<Arguments> {
        let arguments = given.into_arguments(&served.program)?;
        let misfits: Vec<String> = arguments.misfits(&served.program.parameters()).collect();
        if !misfits.is_empty() {
            return Err(Refusal::invalid(misfits.join(". ")));
        }
        for image in Image::all_in(given) {
            let absent =
                || format!("the image {} is not in the store; send it to /v1/images first", image.digest);
            let kept =
                Image::of_bytes(&self.host.image_bytes(image)?.ok_or_else(|| Refusal::invalid(absent()))?)?;
            if kept != image {
                return Err(Refusal::invalid(format!("the image {} is {}", image.digest, kept.media_type)));
            }
        }
        Ok(arguments)
    }
}
