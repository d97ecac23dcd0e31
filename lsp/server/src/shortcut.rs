//! Hands an edit straight to the worker, which saves waking the protocol's thread. It does so only when that thread
//! holds no earlier message, which the edit would overtake.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::task::{Context, Poll};

use serde::Deserialize;
use serde_json::Value;
use tower_lsp_server::ls_types::DidChangeTextDocumentParams;
use tower_lsp_server::ls_types::notification::{DidChangeTextDocument, Notification};
use tower_service::Service;

use crate::worker::Worker;

pub(crate) struct Shortcut {
    worker: Worker,
    /// The calls that went the long way, and have not reached the worker's queue yet.
    on_their_way: Arc<AtomicUsize>,
}

/// The protocol's service, which tells a [`Shortcut`] of each call that has had its turn.
pub(crate) struct Watched<S> {
    service: S,
    on_their_way: Arc<AtomicUsize>,
}

pub(crate) fn around<S>(service: S, worker: Worker) -> (Shortcut, Watched<S>) {
    let on_their_way = Arc::<AtomicUsize>::default();
    (Shortcut { worker, on_their_way: on_their_way.clone() }, Watched { service, on_their_way })
}

impl Shortcut {
    /// False if the message is for the caller to pass to the service.
    pub(crate) fn take(&self, message: &Value) -> bool {
        let Some(method) = message.get("method") else { return false };
        if method == DidChangeTextDocument::METHOD
            && message.get("id").is_none()
            && self.on_their_way.load(Ordering::Acquire) == 0
            && let Ok(params) = DidChangeTextDocumentParams::deserialize(&message["params"])
        {
            self.worker.tell(|workspace| workspace.change(params));
            return true;
        }
        self.on_their_way.fetch_add(1, Ordering::Relaxed);
        false
    }
}

impl<R, S: Service<R, Future: Send + Unpin + 'static>> Service<R> for Watched<S> {
    type Response = S::Response;
    type Error = S::Error;
    type Future = Pin<Box<dyn Future<Output = Result<S::Response, S::Error>> + Send>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.service.poll_ready(context)
    }

    fn call(&mut self, request: R) -> Self::Future {
        let (mut answer, mut on_their_way) = (self.service.call(request), Some(self.on_their_way.clone()));
        Box::pin(poll_fn(move |context| {
            // Each method queues its job before its first `.await`.
            let progress = Pin::new(&mut answer).poll(context);
            on_their_way.take().map(|count| count.fetch_sub(1, Ordering::Release));
            progress
        }))
    }
}
