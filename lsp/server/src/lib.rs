//! The language server behind `algalc lsp`: the protocol, open buffers over files on disk, and threads.
//!
//! It does not know what source text means. Each feature is a function of `algal-ide`; this crate finds the project
//! to ask, and turns positions into offsets and back. It serves `algalc` alone, and its API may change.

mod application_diagnostics;
mod applications;
mod capabilities;
mod diagnostics;
mod disk;
mod document;
mod editor;
mod features;
#[cfg(feature = "fuzz")]
pub mod fuzz;
mod library;
mod lines;
mod mend;
mod paths;
mod place;
mod project;
mod publish;
mod server;
mod shortcut;
mod transport;
mod view;
mod worker;
mod workspace;

use std::{io, thread};

use tower_lsp_server::LspService;

pub use crate::applications::{Files, Rules as ApplicationRules};
use crate::server::Backend;
use crate::transport::Output;
use crate::worker::Worker;

/// How many requests can wait for the worker while later messages, such as their cancellation, are still read.
const WAITING_REQUESTS: usize = 1024;

/// How a session ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The editor sent `shutdown` first.
    Orderly,
    /// It did not, and the protocol asks for exit status 1.
    Abrupt,
}

/// Serves one editor on standard input and output, until it sends `exit` or closes the input.
pub fn serve(applications: ApplicationRules) -> io::Result<Ending> {
    let runtime = tokio::runtime::Builder::new_current_thread().build()?;
    let (news, outbox) = tokio::sync::mpsc::unbounded_channel();
    let worker = Worker::start(news)?;
    worker.tell(move |workspace| workspace.applications.rules = Some(applications));
    let builder = LspService::build(|client| {
        runtime.spawn(publish::deliver(outbox, client.clone()));
        Backend::new(client, worker.clone())
    });
    let builder = builder.custom_method("algal/receipt", Backend::receipt);
    let builder = builder.custom_method("algal/diagram", Backend::diagram);
    let builder = builder.custom_method("algal/revision", Backend::revision);
    let builder = builder.custom_method("algal/arguments", Backend::arguments);
    #[cfg(debug_assertions)]
    let builder = builder.custom_method("algal/panic", Backend::panic);
    let (service, socket) = builder.finish();
    let (shortcut, service) = shortcut::around(service, worker);

    let (input, relayed) = tokio::io::duplex(usize::MAX);
    let output = Output::default();
    let relay = thread::Builder::new().name("input".into()).spawn({
        let (output, runtime) = (output.clone(), runtime.handle().clone());
        move || transport::relay(relayed, |message| shortcut.take(message), &output, &runtime)
    })?;
    let server = tower_lsp_server::Server::new(input, output, socket).concurrency_level(WAITING_REQUESTS);
    runtime.block_on(server.serve(service));
    Ok(relay.join().unwrap_or(Ending::Abrupt))
}
