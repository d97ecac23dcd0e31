//! The thread that owns the workspace. It takes edits and requests in the order of their arrival, so every answer
//! is about the text that the editor had when it asked, and it checks documents whenever nothing is waiting.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};
use std::{io, mem, thread};

use tokio::sync::mpsc::UnboundedSender;
use tokio::sync::oneshot;
use tower_lsp_server::jsonrpc::{Error, Result};

use crate::publish::{Board, News};
use crate::workspace::Workspace;
use crate::{application_diagnostics, diagnostics};

/// As much as the command line has, so that no file compiles there and overflows here.
const STACK_BYTES: usize = 16 << 20;
/// How often to look at the disk unasked: not every editor watches files, and none watches all of them.
const POLL: Duration = Duration::from_millis(500);

type Job = Box<dyn FnOnce(&mut Workspace) + Send>;

#[derive(Clone)]
pub(crate) struct Worker(Sender<Job>);

impl Worker {
    pub(crate) fn start(news: UnboundedSender<News>) -> io::Result<Worker> {
        let (sender, jobs) = mpsc::channel();
        let thread = thread::Builder::new().name("analysis".into()).stack_size(STACK_BYTES);
        thread.spawn(move || work(&mut Workspace::new(Board::new(news)), &jobs))?;
        Ok(Worker(sender))
    }

    pub(crate) fn tell(&self, job: impl FnOnce(&mut Workspace) + Send + 'static) {
        _ = self.0.send(Box::new(job));
    }

    /// The job is queued before the first `.await`, which keeps its turn. If the request is cancelled before that
    /// turn comes, it never runs.
    pub(crate) async fn ask<P: Send + 'static, T: Send + 'static>(
        &self,
        handler: fn(&mut Workspace, P) -> Result<T>,
        params: P,
    ) -> Result<T> {
        let (reply, answer) = oneshot::channel();
        self.tell(move |workspace| {
            if !reply.is_closed() {
                let answer = guard(workspace, |workspace| handler(workspace, params));
                let fault =
                    |message: String| Err(Error { message: message.into(), ..Error::internal_error() });
                _ = reply.send(answer.unwrap_or_else(fault));
            }
        });
        answer.await.unwrap_or_else(|_| Err(Error::internal_error()))
    }
}

fn work(workspace: &mut Workspace, jobs: &Receiver<Job>) {
    let mut next_poll = Instant::now() + POLL;
    loop {
        if let Ok(job) = jobs.try_recv() {
            _ = guard(workspace, job);
        } else if let Some(name) = workspace.unchecked.pop_front() {
            _ = guard(workspace, |workspace| diagnostics::update(workspace, &name));
        } else if mem::take(&mut workspace.has_stale_hints) {
            workspace.board.refresh_hints(&workspace.editor);
        } else if mem::take(&mut workspace.applications.is_due) {
            _ = guard(workspace, application_diagnostics::update);
        } else if let Some(patience) = next_poll.checked_duration_since(Instant::now()) {
            match jobs.recv_timeout(patience) {
                Ok(job) => _ = guard(workspace, job),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
        } else {
            _ = guard(workspace, Workspace::catch_up);
            // An edit to source waits for this, so that typing there is never slowed.
            workspace.applications.is_due = true;
            next_poll = Instant::now() + POLL;
        }
    }
}

/// Turns a panic into a message. Analysis only reads the workspace, so one that panics leaves it sound.
fn guard<T>(
    workspace: &mut Workspace,
    job: impl FnOnce(&mut Workspace) -> T,
) -> std::result::Result<T, String> {
    panic::catch_unwind(AssertUnwindSafe(|| job(workspace))).map_err(|payload| {
        let message = format!("this is a bug in algalc: {}", cause(&*payload));
        workspace.board.tell(News::Fault(message.clone()));
        message
    })
}

fn cause(payload: &(dyn Any + Send)) -> &str {
    let owned = payload.downcast_ref::<String>().map(String::as_str);
    owned.or(payload.downcast_ref::<&str>().copied()).unwrap_or("it panicked")
}
