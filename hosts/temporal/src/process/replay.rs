//! A process's state from its history, with no worker: the same workflow is run here, and looked at when it is let go.

use std::cell::RefCell;
use std::mem;

use algal::Program;
use algal::relay::{Course, Relay};
use temporalio_client::WorkflowHistory;
use temporalio_sdk::workflow_replayer::{WorkflowReplayer, WorkflowReplayerOptions};

use super::{ProcessWorkflow, status};
use crate::protocol::Status;

/// A process as of the last workflow task in its history.
pub struct Replayed {
    pub relay: Relay,
    pub program: Program,
}

thread_local! {
    /// It is there while this thread replays. The SDK hands out nothing of a workflow's state.
    static LEFT: RefCell<Option<Vec<Replayed>>> = const { RefCell::new(None) };
}

impl Drop for ProcessWorkflow {
    fn drop(&mut self) {
        LEFT.with_borrow_mut(|left| {
            if let Some(left) = left {
                let relay = mem::replace(&mut self.relay, Relay::new(Course::blank(), self.now));
                left.push(Replayed { relay, program: self.program.1.clone() });
            }
        });
    }
}

impl Replayed {
    /// `None` if no worker has begun it. The future must have its thread to itself.
    pub async fn of(history: WorkflowHistory) -> Result<Option<Replayed>, Box<dyn std::error::Error>> {
        let replayer = WorkflowReplayer::new(
            WorkflowReplayerOptions::new().register_workflow::<ProcessWorkflow>()?.build(),
        )?;
        LEFT.set(Some(Vec::new()));
        let replayed = replayer.replay_workflow(history).await;
        let last = LEFT.take().and_then(|mut left| left.pop());
        Ok(replayed.map(|_| last)?)
    }

    pub fn status(&self) -> Status {
        status::of(&self.relay, &self.program)
    }
}
