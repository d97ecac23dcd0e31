//! A server's life: its threads, its worker, and how it stops.

use std::io;
use std::sync::Arc;
use std::thread;

use algal::process::ProcessOptions;
use algal::{Cancel, Error, ErrorCode, Host, Result};

use crate::catalog::Catalog;
use crate::http::{self, Door};
use crate::mcp;
use crate::pages::Pages;
use crate::service::{MOST_DECISIONS, MOST_ERRANDS, Moved, Service};

/// As much as a command's main thread has.
const STACK_BYTES: usize = 8 << 20;

/// All that serving a project needs.
pub struct Server<'a> {
    /// It must have a store.
    pub host: Host,
    /// What is offered.
    pub catalog: Catalog,
    /// For processes. Its `run` is for plain runs too.
    pub options: ProcessOptions,
    /// How many plain runs may be under way at once.
    pub most_runs: u32,
    /// How many processes the worker runs at once.
    pub concurrency: usize,
    /// Whether it runs every process in the store, and not just those that its own callers start.
    pub works_for_all: bool,
    /// Once this is cancelled, no request is taken, and those under way are finished.
    pub stop: Cancel,
    /// Hears of each dispatch that the worker makes.
    pub report: &'a (dyn Fn(Moved) + Sync),
}

impl Server<'_> {
    /// Answers HTTP until it is stopped.
    pub fn serve_http(self, door: Door, pages: impl Pages + 'static) -> Result<()> {
        self.serve(|service| http::serve(door, service, Box::new(pages)))
    }

    /// Speaks MCP on standard input and output, until that closes or it is stopped.
    pub fn serve_mcp(self) -> Result<()> {
        self.serve(mcp::serve_stdio)
    }

    fn serve<F: Future<Output = io::Result<()>>>(self, front: impl FnOnce(Arc<Service>) -> F) -> Result<()> {
        let Server { host, catalog, options, most_runs, concurrency, works_for_all, stop, report } = self;
        let failed = |error: io::Error| Error::new(ErrorCode::IoFailed, format!("cannot serve: {error}"));
        allow_open_files(u64::from(most_runs) + concurrency as u64);
        // A run keeps a thread while it waits. A few more read standard input, and write standard output.
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .max_blocking_threads((most_runs + MOST_DECISIONS + MOST_ERRANDS) as usize + 4)
            .thread_stack_size(STACK_BYTES)
            .enable_all()
            .build()
            .map_err(failed)?;
        let service = Arc::new(Service::new(host, catalog, options, most_runs, works_for_all));
        let told = service.stopping.clone();
        let _link = stop.on_cancel(move || told.cancel());
        let served = thread::scope(|scope| {
            let worker = scope.spawn(|| {
                let worked = service.work(concurrency, &stop, report);
                stop.cancel();
                worked
            });
            let served = runtime.block_on(front(service.clone()));
            stop.cancel();
            runtime.block_on(service.idle());
            worker.join().expect("the worker does not panic").and(served.map_err(failed))
        });
        // A read of standard input cannot be interrupted.
        runtime.shutdown_background();
        served
    }
}

/// Many systems begin a program with room for 1,024 or fewer, and let it ask for more.
#[cfg(unix)]
fn allow_open_files(runs: u64) {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let wanted = (8 * runs + 1_024).min(maximum.unwrap_or(u64::MAX));
    if current.is_some_and(|current| current < wanted) {
        _ = setrlimit(Resource::Nofile, Rlimit { current: Some(wanted), maximum });
    }
}

#[cfg(not(unix))]
fn allow_open_files(_: u64) {}
