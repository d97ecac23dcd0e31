//! What a host tells of its work. None of it enters a receipt.

use std::sync::Arc;

use algal_runtime::Activity;

/// Something to show, or to log. It comes from whichever thread it happens on.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// A run, or one dispatch of a process, begins.
    Began {
        /// The model calls that were made before it was suspended.
        attempts: u64,
        /// The most that it may make in all.
        budget: u64,
    },
    /// A request or a tool call is going out, has ended, or was answered from elsewhere.
    Call(Activity<'a>),
    /// The run or the dispatch is over, however it ended.
    Ended,
    /// Something for a person, such as a provider's reason for an error. It has no credential in it, but is otherwise
    /// as it came, so it may hold control characters.
    Notice(&'a str),
    /// A likely mistake that stops nothing.
    Warning(&'a str),
}

/// Hears events.
pub type Listener = Arc<dyn Fn(Event) + Send + Sync>;
