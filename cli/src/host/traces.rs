//! The traces that all the hosts of this process share.

use std::sync::OnceLock;

use algal::{HostBuilder, Traces};

use crate::terminal;

static TRACES: OnceLock<Traces> = OnceLock::new();

/// Only `algal` calls this, so `algalc` links no exporter.
pub(crate) fn start() {
    Traces::from_env().into_iter().for_each(|traces| _ = TRACES.set(traces));
}

pub(super) fn attach(host: HostBuilder) -> HostBuilder {
    TRACES.get().cloned().into_iter().fold(host, HostBuilder::traces)
}

/// Sends what is left, before the process exits.
pub(crate) fn finish() {
    if let Some(Err(loss)) = TRACES.get().map(Traces::finish) {
        terminal::warn(format_args!("traces were not sent: {}", loss.message));
    }
}
