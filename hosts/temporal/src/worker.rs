//! A worker: its task queues, and how it stops.

use std::collections::BTreeMap;

use algal::{Host, Result};
use algal_cli::kit;
use futures::future::try_join_all;
use temporalio_sdk::runtime::PollerBehavior;
use temporalio_sdk::runtime::worker_tuner::{FixedSizeSlotSupplier, TunerHolder};
use temporalio_sdk::{Runtime, Worker, WorkerOptions};
use tracing_subscriber::filter::LevelFilter;

use crate::activities::{Activities, HEARTBEAT};
use crate::batch::parent::BatchWorkflow;
use crate::client::{Temporal, failed};
use crate::process::ProcessWorkflow;

/// Workflow tasks take turns on one thread, so more would only wait here where another worker could have them.
const WORKFLOW_SLOTS: usize = 32;
const ACTIVITY_POLLERS: usize = 4;

/// Serves until a signal, and then finishes the calls under way. Each executor with a rate has a task queue of its own,
/// which the server holds to that rate across all its workers.
pub async fn serve(temporal: Temporal, host: Host, slots: usize, rates: BTreeMap<String, f64>) -> Result<()> {
    // Only the SDK knows of a task that fails, or a server that cannot be reached.
    tracing_subscriber::fmt()
        .with_writer(std::io::stderr)
        .with_ansi(false)
        .with_max_level(LevelFilter::WARN)
        .init();
    temporal.add_attributes().await?;
    let runtime = Runtime::from_current_tokio(Default::default()).map_err(failed)?;
    let queue_of = |executor: &String| format!("{}/{executor}", temporal.queue);
    let queues = rates.keys().map(|it| (it.clone(), queue_of(it))).collect();
    let activities = Activities { host, temporal: temporal.clone(), queues };
    let options = |queue: String| {
        let tuner = TunerHolder::builder()
            .workflow_task_slot_supplier(FixedSizeSlotSupplier::new(WORKFLOW_SLOTS))
            .activity_task_slot_supplier(FixedSizeSlotSupplier::new(slots))
            .local_activity_task_slot_supplier(FixedSizeSlotSupplier::new(WORKFLOW_SLOTS))
            .nexus_task_slot_supplier(FixedSizeSlotSupplier::new(1));
        WorkerOptions::new(queue)
            .register_activities(activities.clone())
            .tuner(tuner.build())
            // A poll that is open when its worker is killed can take a call with it.
            .activity_task_poller_behavior(PollerBehavior::SimpleMaximum(ACTIVITY_POLLERS))
            .max_heartbeat_throttle_interval(HEARTBEAT)
    };
    let own = options(temporal.queue.clone()).register_workflow::<ProcessWorkflow>().map_err(failed)?;
    let own = own.register_workflow::<BatchWorkflow>().map_err(failed)?.build();
    let rated = rates
        .iter()
        .map(|(name, rate)| options(queue_of(name)).max_task_queue_activities_per_second(*rate).build());
    let start = |options| Worker::new(&runtime, temporal.client.clone(), options).map_err(failed);
    let mut workers = [own].into_iter().chain(rated).map(start).collect::<Result<Vec<_>>>()?;
    let stops: Vec<_> = workers.iter().map(Worker::shutdown_handle).collect();
    let mut signals = Signals::new().map_err(failed)?;
    kit::note(&format!(
        "serving the task queue `{}` of the namespace `{}`",
        temporal.queue,
        temporal.namespace()
    ));
    let stop = async {
        signals.next().await;
        kit::note("stopping once the calls under way have finished; a second signal stops at once");
        stops.iter().for_each(|stop| stop());
        signals.next().await;
    };
    tokio::select! {
        ran = try_join_all(workers.iter_mut().map(Worker::run)) => ran.map(drop).map_err(failed),
        () = stop => Err(failed("stopped with calls under way")),
    }
}

/// Ctrl-C and, where there is one, `SIGTERM`.
struct Signals(#[cfg(unix)] tokio::signal::unix::Signal);

impl Signals {
    fn new() -> std::io::Result<Signals> {
        Ok(Signals(
            #[cfg(unix)]
            tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())?,
        ))
    }

    async fn next(&mut self) {
        #[cfg(unix)]
        let terminated = self.0.recv();
        #[cfg(not(unix))]
        let terminated = std::future::pending::<()>();
        tokio::select! {
            _ = tokio::signal::ctrl_c() => {}
            _ = terminated => {}
        }
    }
}
