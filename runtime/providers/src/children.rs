//! Child processes. Each leads a process group, so that whatever it starts can be ended with it.

use std::collections::BTreeSet;
use std::io::{self, PipeReader, Read};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

/// How many of a child's last lines of diagnostics the person is shown.
const SHOWN_LINES: usize = 10;
/// The most bytes of them.
pub(crate) const SHOWN_BYTES: usize = 4096;

struct Registry {
    leaders: BTreeSet<u32>,
    ended: bool,
}

static REGISTRY: Mutex<Registry> = Mutex::new(Registry { leaders: BTreeSet::new(), ended: false });

/// Kills every running command and MCP server, with all that they started. The caller must then exit.
///
/// From here on, a call that was waiting for a child or would start one never returns. So an interrupted run
/// cannot record the interruption as a failure of its tool, or carry on into a `catch`.
pub fn end_children() {
    let mut registry = registry();
    registry.ended = true;
    registry.leaders.iter().copied().for_each(kill_group);
}

fn registry() -> MutexGuard<'static, Registry> {
    REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
}

fn registry_unless_ended() -> MutexGuard<'static, Registry> {
    let registry = registry();
    if registry.ended {
        drop(registry);
        loop {
            thread::park();
        }
    }
    registry
}

/// Never returns once [`end_children`] has been called.
pub(crate) fn halt_if_ended() {
    drop(registry_unless_ended());
}

/// A process group, which [`end_children`] reaches for as long as this value lives.
pub(crate) struct Group {
    leader: u32,
}

impl Group {
    /// Starts `sh -c SCRIPT`, with its output and diagnostics piped.
    pub(crate) fn start(
        script: &str,
        folder: Option<&Path>,
        stdin: Option<PipeReader>,
    ) -> io::Result<(Group, Child)> {
        let mut command = Command::new("sh");
        command.arg("-c").arg(script).stdout(Stdio::piped()).stderr(Stdio::piped());
        command.stdin(stdin.map_or_else(Stdio::piped, Stdio::from));
        // The parent of a bare file name is the empty path.
        if let Some(folder) = folder.filter(|folder| !folder.as_os_str().is_empty()) {
            command.current_dir(folder);
        }
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        // Held across the start, so that an interruption cannot miss this child.
        let mut registry = registry_unless_ended();
        let child = command.spawn()?;
        registry.leaders.insert(child.id());
        Ok((Group { leader: child.id() }, child))
    }

    pub(crate) fn kill(&self) {
        kill_group(self.leader);
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        registry().leaders.remove(&self.leader);
    }
}

#[cfg(unix)]
fn kill_group(leader: u32) {
    use rustix::process::{Pid, Signal, kill_process_group};
    if let Some(leader) = Pid::from_raw(leader.cast_signed()) {
        // It fails only if the group has already gone.
        _ = kill_process_group(leader, Signal::KILL);
    }
}

#[cfg(not(unix))]
fn kill_group(leader: u32) {
    _ = Command::new("taskkill").args(["/F", "/T", "/PID", &leader.to_string()]).output();
}

/// Hands over each piece that comes from a pipe, until it closes or `take` returns false.
pub(crate) fn drain(mut pipe: impl Read, mut take: impl FnMut(&[u8]) -> bool) {
    let mut buffer = [0; 16_384];
    loop {
        match pipe.read(&mut buffer) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Ok(length @ 1..) if take(&buffer[..length]) => {}
            _ => return,
        }
    }
}

/// A child's own time limit or the cell's, whichever is less.
pub(crate) fn time_limit(own: Duration, cells: Option<Duration>) -> Duration {
    cells.map_or(own, |cells| cells.min(own))
}

/// `headline`, followed by the last lines of a child's diagnostics.
pub(crate) fn with_last_lines(headline: &str, diagnostics: &[u8]) -> String {
    let text = String::from_utf8_lossy(&diagnostics[diagnostics.len().saturating_sub(SHOWN_BYTES)..]);
    let lines: Vec<&str> = text.lines().filter(|line| !line.trim().is_empty()).collect();
    let last = &lines[lines.len().saturating_sub(SHOWN_LINES)..];
    last.iter().fold(headline.to_owned(), |message, line| format!("{message}\n  {line}"))
}
