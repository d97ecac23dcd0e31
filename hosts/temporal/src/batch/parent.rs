//! The workflow whose children are a batch's rows. It holds the program, which is then sent once and not with each row.

use std::time::Duration;

use algal::Value;
use serde::{Deserialize, Serialize};
use temporalio_common::data_converters::RawValue;
use temporalio_macros::{workflow, workflow_methods};
use temporalio_sdk::workflows::{join_all, select};
use temporalio_sdk::{
    ChildWorkflowOptions, ChildWorkflowStartError, ContinueAsNewOptions, ParentClosePolicy,
    StartChildWorkflowExecutionFailedCause, SyncWorkflowContext, WorkflowContext, WorkflowContextView,
    WorkflowIdReusePolicy, WorkflowResult,
};

use crate::limits::size_of;
use crate::process::ProcessWorkflow;
use crate::protocol::Start;

/// With a page more, these keep a run far from 2,000 pending children, 2,000 updates and 50 MB.
const ROWS_IN_A_RUN: u64 = 250;
const BYTES_IN_A_RUN: usize = 8_000_000;
/// Its command may have been killed. One that has not starts it again.
const LONGEST_IDLE: Duration = Duration::from_secs(3_600);

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Opening {
    /// Each child's input, but for its arguments.
    pub start: Start,
    pub task_seconds: u64,
    /// How many rows the runs before this one have started.
    pub started: u64,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Row {
    pub name: String,
    pub args: Value,
}

#[workflow]
pub struct BatchWorkflow {
    opening: Opening,
    rows: u64,
    bytes: usize,
    is_closed: bool,
}

#[workflow_methods]
impl BatchWorkflow {
    #[init]
    fn new(_: &WorkflowContextView, opening: Opening) -> Self {
        BatchWorkflow { opening, rows: 0, bytes: 0, is_closed: false }
    }

    /// Gives how many rows it has started. They outlast it, and may wait for months.
    #[run(name = "algal.batch")]
    pub async fn run(context: &mut WorkflowContext<Self>) -> WorkflowResult<u64> {
        let is_full = |it: &Self| it.rows >= ROWS_IN_A_RUN || it.bytes >= BYTES_IN_A_RUN;
        select! {
            woken = context.wait_condition(|it| it.is_closed || is_full(it)) => woken?,
            _ = context.timer(LONGEST_IDLE) => {}
        }
        context.wait_condition(|_| context.all_handlers_finished()).await?;
        let next =
            context.state(|it| Opening { started: it.opening.started + it.rows, ..it.opening.clone() });
        if context.state(|it| it.rows > 0 && !it.is_closed) {
            context.continue_as_new(next.clone(), ContinueAsNewOptions::default())?;
        }
        Ok(next.started)
    }

    /// Returns once each row has a process, or with why one has not.
    #[update]
    pub async fn rows(context: &mut WorkflowContext<Self>, rows: Vec<Row>) -> Option<String> {
        let Opening { start, task_seconds, .. } = context.state(|it| it.opening.clone());
        let (count, bytes) = (rows.len() as u64, rows.len() * size_of(&start) + 2 * size_of(&rows));
        let child = |Row { name, args }| {
            let options = ChildWorkflowOptions::builder()
                .workflow_id(name)
                .id_reuse_policy(WorkflowIdReusePolicy::RejectDuplicate)
                .parent_close_policy(ParentClosePolicy::Abandon)
                .task_timeout(Duration::from_secs(task_seconds));
            context.start_child_workflow(
                ProcessWorkflow::run,
                Start { args, ..start.clone() },
                options.build(),
            )
        };
        let started = join_all(rows.into_iter().map(child)).await;
        context.state_mut(|it| (it.rows, it.bytes) = (it.rows + count, it.bytes + bytes));
        started.into_iter().filter_map(Result::err).find(|it| !is_repeat(it)).map(|it| it.to_string())
    }

    #[signal]
    pub fn close(&mut self, _: &mut SyncWorkflowContext<Self>, _ignored: RawValue) {
        self.is_closed = true;
    }
}

/// An update that was cut off is sent again.
fn is_repeat(error: &ChildWorkflowStartError) -> bool {
    use StartChildWorkflowExecutionFailedCause::WorkflowAlreadyExists;
    matches!(error, ChildWorkflowStartError::StartFailed { cause: WorkflowAlreadyExists, .. })
}
