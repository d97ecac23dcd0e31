//! A server's process: its diagnostics, and its end.

use std::io;
use std::path::Path;
use std::process::{ChildStdin, ChildStdout};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use crate::children::{Group, SHOWN_BYTES, drain, halt_if_ended, with_last_lines};

/// How long a server has to leave by itself once its input is closed, or to finish its last words.
const FAREWELL: Duration = Duration::from_millis(500);

pub(super) struct Process {
    /// Until it is ended.
    running: Mutex<Option<Running>>,
    diagnostics: Arc<Mutex<Vec<u8>>>,
}

struct Running {
    group: Group,
    /// Closes when the server has exited and its diagnostics are read.
    gone: Receiver<()>,
}

impl Process {
    pub(super) fn start(script: &str, folder: &Path) -> io::Result<(Process, ChildStdout, ChildStdin)> {
        let (group, mut child) = Group::start(script, Some(folder), None)?;
        let pipes = child.stdout.take().zip(child.stdin.take()).zip(child.stderr.take());
        let ((stdout, stdin), stderr) = pipes.expect("they are piped");
        let diagnostics = Arc::<Mutex<Vec<u8>>>::default();
        let (kept, (present, gone)) = (Arc::clone(&diagnostics), mpsc::channel());
        thread::spawn(move || {
            drain(stderr, |piece| {
                let mut kept = lock(&kept);
                kept.extend(piece);
                let excess = kept.len().saturating_sub(SHOWN_BYTES);
                kept.drain(..excess);
                true
            });
            _ = child.wait();
            drop(present);
        });
        Ok((Process { running: Mutex::new(Some(Running { group, gone })), diagnostics }, stdout, stdin))
    }

    pub(super) fn was_ended(&self) -> bool {
        lock(&self.running).is_none()
    }

    /// Kills the server, and gives `headline` with the last that it said.
    pub(super) fn abandon(&self, headline: &str) -> String {
        halt_if_ended();
        if let Some(Running { group, gone }) = lock(&self.running).take() {
            group.kill();
            _ = gone.recv_timeout(FAREWELL);
        }
        with_last_lines(headline, &lock(&self.diagnostics))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if let Some(Running { group, gone }) = lock(&self.running).take() {
            _ = gone.recv_timeout(FAREWELL);
            group.kill();
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
