//! Waiting for a process to end or to wait, through restarts of the server.

use std::fmt::Display;
use std::pin::pin;
use std::time::Duration;

use algal::{ErrorCode, Program, Result, Run};
use temporalio_client::WorkflowExecutionStatus;
use temporalio_client::errors::WorkflowGetResultError;
use tokio::time::{Instant, sleep, timeout};

use super::{Temporal, failed, unknown, unread};
use crate::process::replay::Replayed;
use crate::protocol::{Document, NOTHING, Stage, Status, WAITS_FOR};

const LONGEST_OUTAGE: Duration = Duration::from_secs(120);
const LONGEST_GLANCE: Duration = Duration::from_secs(3);
/// A worker that is there has answered long before this.
const UNSERVED: Duration = Duration::from_secs(10);

const NO_ANSWER: &str = "no answer yet; is `algal-temporal worker` running, with the right --task-queue?";

pub struct Watch<'a> {
    pub first_look: Duration,
    /// Whether this wait is one to return at.
    pub is_enough: &'a (dyn Fn(&Stage) -> bool + Sync),
    pub tell: &'a (dyn Fn(String) + Sync),
}

/// Where a process stands and, if that has been replayed, all of its state.
pub struct Look {
    pub status: Status,
    replayed: Option<Box<Replayed>>,
}

/// Bears with failures of the server for a while.
#[derive(Default)]
pub struct Patience(Option<Instant>);

impl Patience {
    pub async fn bear(&mut self, error: impl Display) -> Result<()> {
        let cause = error.to_string();
        if self.0.get_or_insert_with(Instant::now).elapsed() > LONGEST_OUTAGE {
            return Err(failed(format_args!(
                "gave up after {} minutes with no answer from the server: {}; what was started there goes on once it is back",
                LONGEST_OUTAGE.as_secs() / 60,
                cause.trim_start_matches("Temporal: ")
            )));
        }
        sleep(Duration::from_secs(1)).await;
        Ok(())
    }
}

/// What the server itself knows of a workflow.
struct Glance {
    is_open: bool,
    is_waiting: bool,
    is_untouched: bool,
}

impl Temporal {
    pub async fn exists(&self, name: &str) -> Result<bool> {
        let mut patience = Patience::default();
        loop {
            match self.glance(name).await {
                Err(error) if error.code == ErrorCode::IoFailed => patience.bear(error.message).await?,
                Err(error) if error.code != ErrorCode::StoreMiss => return Err(error),
                found => return Ok(found.is_ok()),
            }
        }
    }

    /// Where it stands now. This needs no worker.
    pub async fn look(&self, name: &str) -> Result<Look> {
        if !self.glance(name).await?.is_open {
            return self.closed(name).await;
        }
        let replayed = self.replay(name).await?;
        Ok(Look { status: replayed.status(), replayed: Some(Box::new(replayed)) })
    }

    /// The same, once it has ended or waits.
    pub async fn rest(&self, name: &str, watch: Watch<'_>) -> Result<Look> {
        let mut patience = Patience::default();
        loop {
            let rested = tokio::select! {
                closed = self.closed(name) => closed,
                waiting = self.waiting(name, &watch, &mut patience) => waiting.map(|status| Look { status, replayed: None }),
            };
            match rested {
                Err(error) if error.code == ErrorCode::IoFailed => patience.bear(error.message).await?,
                rested => return rested,
            }
        }
    }

    /// Its latest run, if it has finished one. `program` is used if it is what was run, since it knows where its files are.
    pub async fn run(&self, name: &str, look: Look, program: Option<&Program>) -> Result<Option<Run>> {
        let Replayed { relay, program: own, .. } = match look.replayed {
            Some(replayed) => *replayed,
            None => self.replay(name).await?,
        };
        relay
            .latest_receipt()?
            .map(|it| Run::new(program.filter(|it| it.digest() == own.digest()).unwrap_or(&own), it))
            .transpose()
    }

    /// Does something that only a worker can answer, and says so if that takes long.
    pub async fn with_notice<T>(&self, work: impl Future<Output = T>, tell: &(dyn Fn(String) + Sync)) -> T {
        let mut work = pin!(work);
        if let Ok(done) = timeout(UNSERVED, work.as_mut()).await {
            return done;
        }
        tell(NO_ANSWER.into());
        work.await
    }

    async fn glance(&self, name: &str) -> Result<Glance> {
        match self.process(name).describe(Default::default()).await {
            Ok(it) => Ok(Glance {
                is_open: it.status() == WorkflowExecutionStatus::Running,
                is_waiting: it.search_attributes().get(&WAITS_FOR).is_some_and(|it| it != NOTHING),
                is_untouched: it.history_length() <= 2,
            }),
            Err(error) => Err(unread(name, error)),
        }
    }

    /// Waits for its workflow to close.
    async fn closed(&self, name: &str) -> Result<Look> {
        let cause = match self.process(name).get_result(Default::default()).await {
            Err(WorkflowGetResultError::NotFound(_)) => return Err(unknown(name)),
            Err(error) if !error.is_workflow_outcome() => return Err(failed(error)),
            Err(WorkflowGetResultError::Failed(failure)) => failure.failure().message.clone(),
            _ => "its workflow was cancelled or terminated".into(),
        };
        let replayed = self.replay(name).await?;
        let status = replayed.status();
        let stage = match status.stage {
            Stage::Ended => Stage::Ended,
            _ => Stage::Abandoned { cause, calls: replayed.loose_calls() },
        };
        Ok(Look { status: Status { stage, ..status }, replayed: Some(Box::new(replayed)) })
    }

    /// Only the server is asked until it shows a wait.
    async fn waiting(&self, name: &str, watch: &Watch<'_>, patience: &mut Patience) -> Result<Status> {
        let (mut pause, mut silent_since) = (watch.first_look, Some(Instant::now()));
        loop {
            sleep(pause).await;
            pause = (pause * 3 / 2).min(LONGEST_GLANCE);
            let glance = self.glance(name).await?;
            if silent_since.take_if(|it| glance.is_untouched && it.elapsed() > UNSERVED).is_some() {
                (watch.tell)(NO_ANSWER.into());
            }
            if glance.is_open && glance.is_waiting {
                let status: Status = self.read(name, Document::Status).await?;
                if status.stage.waits_for().is_some() && (watch.is_enough)(&status.stage) {
                    return Ok(status);
                }
            }
            if glance.is_open {
                *patience = Patience::default();
            }
        }
    }
}
