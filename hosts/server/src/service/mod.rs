//! What a caller can have done, over any protocol. Most of it blocks, and so is done on a thread of its own.

mod decisions;
mod mailboxes;
mod paging;
mod processes;
mod runs;

use std::sync::{Arc, Mutex};

use algal::process::Processes;
use algal::{Arguments, Host, Image, IntoArguments, RunOptions, Value};
use axum::http::StatusCode;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

pub(crate) use self::decisions::{DecisionRequest, SettlementRequest};
pub(crate) use self::mailboxes::{Letter, NewMailbox};
pub(crate) use self::paging::Search;
pub(crate) use self::processes::Naming;
pub(crate) use self::runs::CancelOnDrop;
use crate::catalog::{Catalog, Served};
use crate::refusal::{Refusal, Result};

/// How many requests that run no program are worked on at once. The rest wait their turn.
pub(crate) const MOST_ERRANDS: u32 = 16;

pub(crate) struct Service {
    pub(crate) host: Host,
    pub(crate) catalog: Catalog,
    pub(crate) processes: Processes,
    options: RunOptions,
    most_runs: u32,
    runs: Arc<Semaphore>,
    errands: Arc<Semaphore>,
    /// Held while a process is made, so that the second of two equal requests finds the first's.
    creating: Mutex<()>,
}

/// Leave to run a program.
pub(crate) struct Slot(OwnedSemaphorePermit);

impl Service {
    pub(crate) fn new(
        host: Host,
        catalog: Catalog,
        processes: Processes,
        options: RunOptions,
        most_runs: u32,
    ) -> Service {
        let [runs, errands] = [most_runs, MOST_ERRANDS].map(|most| Arc::new(Semaphore::new(most as usize)));
        Service { host, catalog, processes, options, most_runs, runs, errands, creating: Mutex::default() }
    }

    /// It never waits.
    pub(crate) fn slot(&self) -> Result<Slot> {
        self.runs.clone().try_acquire_owned().map(Slot).map_err(|_| {
            let message =
                format!("the limit of {} runs at once has been reached; nothing was run", self.most_runs);
            Refusal::new(StatusCode::TOO_MANY_REQUESTS, message)
        })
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
            self.host.image_bytes(image)?.ok_or_else(|| Refusal::invalid(absent()))?;
        }
        Ok(arguments)
    }
}
