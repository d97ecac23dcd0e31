//! Serves a program to an editor over the Agent Client Protocol. Each prompt is one run, and each conversation is kept
//! in the store.
//!
//! It does not know about flags, terminals, or any crate below the library. It is internal, and may change in any
//! release.

mod approver;
mod compaction;
mod editor;
mod markdown;
mod prompt;
mod server;
mod session;
mod streaming;
mod transcript;
mod watcher;

use std::io::{Read, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};

use algal::{Arguments, Host, Program, Result, RunOptions};

/// A program, and all that its runs need but a prompt.
pub struct Agent {
    /// It must have a store.
    pub host: Host,
    /// It takes a prompt as [`Host::converse`] says.
    pub program: Program,
    /// Those of its other parameters.
    pub arguments: Arguments,
    /// Each run gets its own `cancel` and `on_event`, and streams its text.
    pub options: RunOptions,
    /// Spells out the characters that cannot be seen, in what a person is asked to allow.
    pub reveal: fn(&str) -> String,
}

impl Agent {
    /// Serves one editor until `input` ends. It then cancels the runs under way, and waits until they are stored.
    ///
    /// # Errors
    ///
    /// If the program cannot take a prompt, the store cannot be written to, or the connection breaks.
    pub fn serve(self, input: impl Read + Send + 'static, output: impl Write + Send + 'static) -> Result<()> {
        self.program.line_parameter(&self.arguments)?;
        self.host.check_can_keep()?;
        server::serve(self, input, output)
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
