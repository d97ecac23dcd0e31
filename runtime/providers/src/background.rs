//! Waiting for async code from a thread of any kind.

use std::sync::mpsc;
use std::time::Duration;

use algal_contract::{Error, ErrorCode, Result};
use algal_runtime::Cancel;
use tokio::runtime::{Builder, Runtime};

/// A thread that runs futures. Unlike a bare Tokio runtime, it may be used and dropped inside another one.
pub(crate) struct Background(Option<Runtime>);

impl Background {
    pub(crate) fn start() -> Result<Background> {
        let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build();
        let refused = |error| Error::new(ErrorCode::IoFailed, format!("cannot start a thread: {error}"));
        Ok(Background(Some(runtime.map_err(refused)?)))
    }

    /// What `work` gives, or `None` if it was dropped because of `cancel`.
    pub(crate) fn wait<T: Send + 'static>(
        &self,
        cancel: &Cancel,
        work: impl Future<Output = T> + Send + 'static,
    ) -> Option<T> {
        let (sender, result) = mpsc::channel();
        let task = self.0.as_ref()?.spawn(async move { _ = sender.send(work.await) });
        let _armed = cancel.on_cancel(move || task.abort());
        cancel.receive(&result, Duration::MAX)
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        self.0.take().into_iter().for_each(Runtime::shutdown_background);
    }
}
