//! A process's state from its history, with no worker: the same workflow is run here, and looked at when it is let go.

use std::cell::RefCell;
use std::mem;

use algal::Program;
use algal::relay::{Course, Errand, Relay};
use temporalio_client::WorkflowHistory;
use temporalio_sdk::workflow_replayer::{WorkflowReplayer, WorkflowReplayerOptions};

use super::{ProcessWorkflow, status};
use crate::protocol::Status;

/// A process as of the last workflow task in its history.
pub struct Replayed {
    pub relay: Relay,
    pub program: Program,
    pub under_way: Vec<Errand>,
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
                let under_way = mem::take(&mut self.under_way).into_values().collect();
                left.push(Replayed { relay, program: self.program.1.clone(), under_way });
            }
        });
    }
}

impl Replayed {
    /// A worker must have begun it. The future must have its thread to itself.
    pub async fn of(history: WorkflowHistory) -> Result<Replayed, Box<dyn std::error::Error>> {
        let replayer = WorkflowReplayer::new(
            WorkflowReplayerOptions::new().register_workflow::<ProcessWorkflow>()?.build(),
        )?;
        LEFT.set(Some(Vec::new()));
        let replayed = replayer.replay_workflow(history).await;
        let last = LEFT.take().and_then(|mut left| left.pop());
        Ok(replayed.map(|_| last)?.ok_or("it left no state")?)
    }

    /// What became of each call to a tool that its latest receipt does not have.
    pub fn loose_calls(&self) -> Vec<String> {
        let ended =
            self.relay.unreceipted().filter(|it| it.executor.starts_with("tool:")).map(|it| {
                match &it.result {
                    Ok(answer) => format!("{} answered {:.500}", it.executor, answer.canonical()),
                    Err(error) => format!("{} failed: {}", it.executor, error.message),
                }
            });
        let sent = self.under_way.iter().filter_map(|it| Some((it.target().ok()?.executor, it.key)));
        let open = sent.chain(self.relay.unsettled().map(|it| (it.executor.clone(), it.key)));
        ended
            .chain(open.map(|(executor, key)| {
                format!("{executor} may or may not have taken effect, with the key {key}")
            }))
            .collect()
    }

    pub fn status(&self) -> Status {
        status::of(&self.relay, &self.program)
    }
}
