//! The command protocol: a JSON request on stdin, a JSON answer on stdout, and what each failure is recorded as.

use std::sync::OnceLock;
use std::time::Duration;

use algal_contract::{Error, ErrorCode, Value, json};
use algal_runtime::{Cancel, Reply, ToolCall};

use super::exchange::{End, Terms, Transcript, exchange, was_killed};
use crate::children::time_limit;
use crate::{Launch, Notify, Secrets};

const MAX_INPUT_BYTES: usize = 1_048_576;
/// How much of its standard error a failed command tells an agent.
const MAX_REASON_BYTES: usize = 1024;
/// `EX_TEMPFAIL`.
const SUSPEND: i32 = 75;
/// What `timeout` gives when it has ended its command.
const TIMED_OUT: i32 = 124;
/// With these a shell says that it cannot run, or cannot find, a program.
const NO_PROGRAM: [i32; 2] = [126, 127];

/// A shell command that speaks the protocol.
pub(super) struct Shell {
    launch: Launch,
    max_stdout: usize,
    timeout: Duration,
    notify: Notify,
    /// Set once a check has passed.
    is_set_up: OnceLock<()>,
}

impl Shell {
    pub(super) fn new(launch: Launch, max_stdout: usize, timeout_ms: u64, notify: Notify) -> Shell {
        let timeout = Duration::from_millis(timeout_ms);
        Shell { launch, max_stdout, timeout, notify, is_set_up: OnceLock::new() }
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        if self.is_set_up.get().is_none() {
            self.launch.check()?;
            _ = self.is_set_up.set(());
        }
        Ok(())
    }

    /// Runs the command once. `subject` names it to the person.
    pub(super) fn ask(
        &self,
        subject: &str,
        request: &Value,
        cells_timeout: Option<Duration>,
        cancel: &Cancel,
        tool_call: Option<&ToolCall>,
    ) -> Reply {
        let (is_write, is_for_agent) = tool_call.map_or((false, false), |it| (it.is_write, it.is_for_agent));
        let input = request.canonical().into_bytes();
        if input.len() > MAX_INPUT_BYTES {
            let message = format!("command input exceeds {MAX_INPUT_BYTES} bytes");
            return Reply::error(ErrorCode::BudgetExhausted, message);
        }
        if let Err(lack) = self.check() {
            return Reply::from(Err(lack)).without_retry();
        }
        let (timeout, secrets) = (time_limit(self.timeout, cells_timeout), &self.launch.secrets);
        // Ending a write halfway would leave its outcome unknown.
        let cancel = if is_write { &Cancel::new() } else { cancel };
        let start = |stdin| self.launch.start(Some(stdin), Duration::ZERO);
        let terms = Terms { max_stdout: self.max_stdout, timeout, is_job: false };
        let (end, transcript) = match exchange(start, input, terms, cancel) {
            Ok(ran) => ran,
            Err(error) => {
                (self.notify)(&format!("{subject} could not be run: {error}"));
                return Reply::error(ErrorCode::EffectUnbound, "executor could not be run").without_retry();
            }
        };
        judge(&end, &transcript, timeout, secrets).unwrap_or_else(|(reply, reason)| {
            (self.notify)(&transcript.stderr.after(&format!("{subject} {reason}"), secrets));
            match reported_failure(&end) {
                None if is_write => reply.uncertain(),
                Some(code) if is_for_agent => {
                    // This goes to a model and into the receipt, and the command inherits secrets that nobody has named.
                    let secrets = secrets.and(&crate::Secrets::in_environment());
                    let lines = transcript.stderr.last_lines(MAX_REASON_BYTES, &secrets);
                    let said = if lines.is_empty() {
                        " and gave no reason".into()
                    } else {
                        format!(": {}", lines.join("\n"))
                    };
                    Reply::error(ErrorCode::EffectFailed, format!("the tool exited with status {code}{said}"))
                }
                _ => *reply,
            }
        })
    }
}

/// The status by which the command itself said that it failed. After any other ending, a write may have been made.
fn reported_failure(end: &End) -> Option<i32> {
    let End::Exited(status) = end else { return None };
    let is_own = |code: &i32| ![0, TIMED_OUT].contains(code) && !NO_PROGRAM.contains(code);
    status.code().filter(|code| is_own(code) && !was_killed(*status))
}

/// The reply to record. A failure comes with its reason for the person.
fn judge(
    end: &End,
    transcript: &Transcript,
    timeout: Duration,
    secrets: &Secrets,
) -> Result<Reply, (Box<Reply>, String)> {
    use ErrorCode::{BudgetExhausted, EffectFailed, EffectUnbound, EffectUnparseable};
    let (reply, reason) = match end {
        End::Cancelled => return Ok(Reply::cancelled()),
        End::TimedOut => (
            Reply::error(BudgetExhausted, "command cancelled or timed out").uncertain(),
            format!("was ended after {} ms", timeout.as_millis()),
        ),
        End::Overran { limit } => (
            Reply::error(BudgetExhausted, "executor response unavailable; external completion uncertain")
                .uncertain(),
            format!("wrote more than {limit} bytes to stdout"),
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
            Some(0) => match json::parse_keeping_digits(&transcript.stdout) {
                Ok(answer) if secrets.are_in(&answer) => (
                    Reply::error(EffectUnparseable, "executor stdout holds a credential"),
                    "printed a credential, so its answer is refused".into(),
                ),
                Ok(answer) => return Ok(Reply::answer(answer)),
                Err(error) => (
                    Reply::error(EffectUnparseable, "executor stdout is not JSON"),
                    format!("must print one JSON value, with text in double quotes: {}", error.message),
                ),
            },
            Some(code) => (
                Reply::error(
                    if NO_PROGRAM.contains(&code) { EffectUnbound } else { EffectFailed },
                    format!("executor exited {code}; diagnostics withheld"),
                ),
                format!("exited with status {code}"),
            ),
        },
    };
    Err((Box::new(reply), reason))
}
