//! A server's process: its diagnostics, and its end.

use std::io;
use std::process::{ChildStdin, ChildStdout};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use crate::children::{Diagnostics, Family, drain};
use crate::{Launch, Secrets};

/// How long a server has to leave by itself once its input is closed, or to finish its last words.
const FAREWELL: Duration = Duration::from_millis(500);
/// How long it has between `SIGTERM` and `SIGKILL`.
const GRACE: Duration = Duration::from_secs(2);

pub(super) struct Process {
    /// Until it is ended.
    running: Mutex<Option<Running>>,
    diagnostics: Arc<Mutex<Diagnostics>>,
    secrets: Secrets,
}

struct Running {
    family: Family,
    /// Closes when the server has exited and its diagnostics are read.
    gone: Receiver<()>,
}

impl Process {
    pub(super) fn start(launch: &Launch) -> io::Result<(Process, ChildStdout, ChildStdin)> {
        let (family, mut child) = launch.start(None, GRACE)?;
        let pipes = child.stdout.take().zip(child.stdin.take()).zip(child.stderr.take());
        let ((stdout, stdin), stderr) = pipes.expect("they are piped");
        let diagnostics = Arc::<Mutex<Diagnostics>>::default();
        let (kept, (present, gone)) = (Arc::clone(&diagnostics), mpsc::channel());
        thread::spawn(move || {
            drain(stderr, |piece| {
                lock(&kept).add(piece);
                true
            });
            _ = child.wait();
            drop(present);
        });
        let running = Mutex::new(Some(Running { family, gone }));
        Ok((Process { running, diagnostics, secrets: launch.secrets.clone() }, stdout, stdin))
    }

    pub(super) fn was_ended(&self) -> bool {
        lock(&self.running).is_none()
    }

    /// Ends the server, and gives `headline` with the last that it said.
    pub(super) fn abandon(&self, headline: &str) -> String {
        let running = lock(&self.running).take();
        if let Some(gone) = running.map(Running::end) {
            _ = gone.recv_timeout(FAREWELL);
        }
        lock(&self.diagnostics).after(headline, &self.secrets)
    }
}

impl Running {
    fn end(self) -> Receiver<()> {
        let Running { family, gone } = self;
        family.terminate();
        _ = gone.recv_timeout(GRACE);
        family.kill();
        gone
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if let Some(running) = lock(&self.running).take() {
            _ = running.gone.recv_timeout(FAREWELL);
            running.end();
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
