//! One call as an activity.

use std::pin::Pin;
use std::time::Duration;

use algal::relay::{Errand, Performed, label};
use temporalio_common::RetryPolicy;
use temporalio_common::error::TimeoutType;
use temporalio_sdk::{
    ActivityCancellationType, ActivityExecutionError, ActivityOptions, WorkflowCancellationToken,
    WorkflowContext,
};

use super::ProcessWorkflow;
use crate::protocol::{Call, Carried, Way, activity};

/// After this long with no sign of its worker, a call is taken for lost.
const SILENCE: Duration = Duration::from_secs(30);
/// More than the longest timeout of an executor, with all its own retries.
const LONGEST_CALL: Duration = Duration::from_secs(3 * 3_600);
/// No worker may serve a queue with a rate any more. The call is then routed anew.
const LONGEST_QUEUE: Duration = Duration::from_secs(3_600);

pub struct Flight<'a> {
    pub errand: Errand,
    pub is_repeatable: bool,
    /// Takes it back, if no worker has it yet. One that has it finishes it.
    pub recall: WorkflowCancellationToken,
    pub landing: Pin<Box<dyn Future<Output = Performed> + 'a>>,
}

/// Temporal makes a repeatable call again if its worker is lost. Any other has one attempt.
pub fn launch(
    context: &WorkflowContext<ProcessWorkflow>,
    errand: Errand,
    Way { target, queue }: Way,
    is_inline: bool,
) -> Flight<'_> {
    let (program, summary, letter) =
        context.state(|it| (it.program.0, label(&it.program.1, &errand.turn.path), it.relay.letter(&errand)));
    // A mailbox takes each key once.
    let is_repeatable = target.is_repeatable || letter.is_some();
    let policy = RetryPolicy::builder()
        .maximum_attempts(u32::from(!is_repeatable))
        .maximum_interval(Duration::from_secs(300));
    let recall = WorkflowCancellationToken::new();
    let options = ActivityOptions::with_start_to_close_timeout(LONGEST_CALL)
        .activity_id(format!("{}#{}", errand.turn.path, errand.turn.number + 1))
        .summary(summary)
        .heartbeat_timeout(SILENCE)
        .maybe_schedule_to_start_timeout(queue.as_ref().map(|_| LONGEST_QUEUE))
        .maybe_task_queue(queue)
        .cancellation_token(recall.clone())
        .cancellation_type(ActivityCancellationType::WaitCancellationCompleted)
        // Else this worker would take it whatever the others have to spare, and whatever the rate.
        .do_not_eagerly_execute(true)
        .retry_policy(policy.build())
        .build();
    let carried = if is_inline {
        Carried::Whole(Box::new(errand.clone()))
    } else {
        Carried::ByTurn(errand.turn.clone())
    };
    let call = Call { program, repeatable: target.is_repeatable, errand: carried };
    let activity: Pin<Box<dyn Future<Output = _>>> = match errand.tool() {
        None => Box::pin(context.execute_activity(activity::Model, call, options)),
        Some(_) if letter.is_some() => Box::pin(context.execute_activity(activity::Mail, call, options)),
        Some(_) if is_repeatable => Box::pin(context.execute_activity(activity::Read, call, options)),
        Some(_) => Box::pin(context.execute_activity(activity::Write, call, options)),
    };
    let lost = move |error: ActivityExecutionError| {
        let timeout = error.as_timeout().map(|it| it.timeout_type());
        let reason = match timeout {
            Some(TimeoutType::ScheduleToStart) => {
                return Performed::obstructed("no worker has taken the call");
            }
            Some(_) => "its worker fell silent".into(),
            None if error.as_cancelled().is_some() => {
                return Performed::obstructed("it was cancelled before it began");
            }
            None => error.to_string(),
        };
        if is_repeatable {
            Performed::obstructed(reason)
        } else {
            Performed::Unknown { executor: target.executor, reason }
        }
    };
    Flight { errand, is_repeatable, recall, landing: Box::pin(async { activity.await.unwrap_or_else(lost) }) }
}
