//! Durable processes: runs that wait for days, survive a kill, and leave evidence that verifies anywhere.
//!
//! No machine state is saved. A process is a chain of records in a store, and continuing it is running its manifest
//! again on the recorded answers. This crate does not know about source, terminals, networks or child processes.
//! It is internal, and may change in any release; what it stores may not.

mod approval;
mod chain;
mod dispatch;
mod document;
pub mod evidence;
mod interruption;
mod journal;
mod lock;
mod mailbox;
mod names;
mod processes;
mod record;

pub use approval::{Decision, Question};
pub use chain::Verified;
pub use dispatch::{Dispatch, Stopped};
pub use interruption::Interruption;
pub use mailbox::{Mailbox, Mailboxes};
pub use processes::{Claim, Processes};
pub use record::{Record, Snapshot, Status};
