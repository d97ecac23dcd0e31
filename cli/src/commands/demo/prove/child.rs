//! Child processes of this same executable.

use std::io::{self, BufRead, BufReader};
use std::process::{Command, ExitStatus, Stdio};
use std::thread;
use std::time::Duration;

use algal_contract::{Error, ErrorCode, Result, Value, json};

use crate::commands::demo::crash::STALLED;
use crate::commands::demo::report::executable;

/// The child's answer, or the `{error, message}` that it refused with.
pub(super) fn attempt(words: &[&str]) -> Result<std::result::Result<Value, Value>> {
    let output = Command::new(executable()?).args(words).stdin(Stdio::null()).output().map_err(lost)?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    let answer = match output.status.code() {
        Some(0 | 1) => json::parse(&output.stdout).map(Ok),
        _ => json::parse(complaint.lines().last().unwrap_or_default()).map(Err),
    };
    answer.map_err(|_| failed(words, format_args!("{}: {complaint}", output.status)))
}

pub(super) fn run(words: &[&str]) -> Result<Value> {
    attempt(words)?
        .map_err(|refusal| failed(words, refusal.get("message").and_then(Value::as_str).unwrap_or_default()))
}

/// Waits until the child has stalled, calls `look`, and kills it. The flag is whether the kill was what ended it.
pub(super) fn kill_when_stalled<T>(words: &[&str], look: impl FnOnce() -> Result<T>) -> Result<(T, bool)> {
    let mut command = Command::new(executable()?);
    let mut child = command.args(words).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().map_err(lost)?;
    let mut line = String::new();
    let heard = child.stdout.as_mut().map(|stdout| BufReader::new(stdout).read_line(&mut line));
    let seen = match heard {
        Some(Ok(_)) if line == STALLED => look(),
        _ => Err(failed(words, "it ended before it could be killed")),
    };
    let ended = child.kill().and_then(|()| child.wait()).map_err(lost)?;
    Ok((seen?, was_killed(ended)))
}

/// Kills the child as soon as `is_due`. True if the kill was what ended it.
pub(super) fn kill_once(words: &[&str], is_due: impl Fn() -> bool) -> Result<bool> {
    let mut command = Command::new(executable()?);
    command.args(words).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    let mut child = command.spawn().map_err(lost)?;
    while !is_due() {
        if child.try_wait().map_err(lost)?.is_some() {
            return Err(failed(words, "it ended before it could be killed"));
        }
        thread::sleep(Duration::from_millis(10));
    }
    child.kill().and_then(|()| child.wait()).map(was_killed).map_err(lost)
}

#[cfg(unix)]
fn was_killed(status: ExitStatus) -> bool {
    const SIGKILL: i32 = 9;
    std::os::unix::process::ExitStatusExt::signal(&status) == Some(SIGKILL)
}

#[cfg(not(unix))]
fn was_killed(status: ExitStatus) -> bool {
    !status.success()
}

fn failed(words: &[&str], why: impl std::fmt::Display) -> Error {
    Error::new(ErrorCode::IoFailed, format!("the step `algal {}` failed: {why}", words.join(" ")))
}

fn lost(error: io::Error) -> Error {
    Error::new(ErrorCode::IoFailed, format!("cannot run a child process: {error}"))
}
