//! What the Python and Node packages share, so that each only converts values and calls functions.
//!
//! A [`Project`] loads a [`Program`]. Whatever may wait is a [`Job`], which runs on a thread of its own and sends
//! [`Message`]s to a callback: events, [`Call`]s for the language's own tools and executors, and at last how it ended.
//! Settings go in, and reports come out, as JSON values in the forms of `algal::client`. An unknown setting is an
//! error, and one that is null counts as absent.
//!
//! It knows nothing of any interpreter, and may change in any release.

mod batch;
mod call;
mod failure;
mod finished;
mod functions;
mod job;
mod processes;
mod program;
mod project;
mod running;
mod settings;
mod threads;

pub use call::{Answer, Call};
pub use failure::{Failure, Result};
pub use finished::Finished;
pub use job::{Job, Message, Output};
pub use processes::verify_evidence;
pub use program::Program;
pub use project::Project;
pub use threads::aside;
