//! The command protocol: a JSON request on stdin, a JSON answer on stdout, and what each failure is recorded as.

use std::path::PathBuf;
use std::time::Duration;

use algal_contract::{ErrorCode, Value, json};
use algal_runtime::Reply;

use super::exchange::{End, Transcript, exchange};
use crate::Notify;
use crate::children::{time_limit, with_last_lines};

const MAX_INPUT_BYTES: usize = 1_048_576;
/// `EX_TEMPFAIL`.
const SUSPEND: i32 = 75;

/// A shell command that speaks the protocol.
pub(super) struct Shell {
    pub(super) script: String,
    pub(super) folder: Option<PathBuf>,
    pub(super) max_stdout: usize,
    pub(super) timeout: Duration,
    pub(super) notify: Notify,
}

impl Shell {
    /// Runs the command once. `subject` names it to the person.
    pub(super) fn ask(&self, subject: &str, request: &Value, cells_timeout: Option<Duration>) -> Reply {
        let input = request.canonical().into_bytes();
        if input.len() > MAX_INPUT_BYTES {
            let message = format!("command input exceeds {MAX_INPUT_BYTES} bytes");
            return Reply::error(ErrorCode::BudgetExhausted, message);
        }
        let timeout = time_limit(self.timeout, cells_timeout);
        match exchange(&self.script, self.folder.as_deref(), input, self.max_stdout, timeout) {
            Ok((end, transcript)) => judge(&end, &transcript, timeout).unwrap_or_else(|(reply, reason)| {
                (self.notify)(&with_last_lines(&format!("{subject} {reason}"), &transcript.stderr));
                *reply
            }),
            Err(error) => {
                (self.notify)(&format!("{subject} could not be run: {error}"));
                Reply::error(ErrorCode::EffectFailed, "executor could not be run")
            }
        }
    }
}

/// The reply to record. A failure comes with its reason for the person.
fn judge(end: &End, transcript: &Transcript, timeout: Duration) -> Result<Reply, (Box<Reply>, String)> {
    use ErrorCode::{BudgetExhausted, EffectFailed, EffectUnparseable};
    let (reply, reason) = match end {
        End::TimedOut => (
            Reply::error(BudgetExhausted, "command cancelled or timed out").uncertain(),
            format!("was ended after {} ms", timeout.as_millis()),
        ),
        End::Overran { stream, limit } => (
            Reply::error(BudgetExhausted, "executor response unavailable; external completion uncertain")
                .uncertain(),
            format!("wrote more than {limit} bytes to {stream}"),
        ),
        End::Exited(status) => match status.code() {
            None => (
                Reply::error(EffectFailed, "executor terminated by signal; external completion uncertain")
                    .uncertain(),
                format!("was killed ({status})"),
            ),
            Some(SUSPEND) => {
                return Ok(Reply::suspend("executor asked the host to suspend the run").without_retry());
            }
            Some(0) if !transcript.delivered => (
                Reply::error(EffectFailed, "executor closed stdin before request delivery"),
                "exited without reading its request".into(),
            ),
            Some(0) => match json::parse(&transcript.stdout) {
                Ok(answer) => return Ok(Reply::answer(answer)),
                Err(error) => (
                    Reply::error(EffectUnparseable, "executor stdout is not JSON"),
                    format!("must print one JSON value, with text in double quotes: {}", error.message),
                ),
            },
            Some(code) => (
                Reply::error(EffectFailed, format!("executor exited {code}; diagnostics withheld")),
                format!("exited with status {code}"),
            ),
        },
    };
    Err((Box::new(reply), reason))
}
