//! Durable processes: runs that wait for days, survive a kill, and leave evidence that verifies anywhere.
//!
//! No machine state is saved. A process is a chain of records in a store, and continuing it is running its manifest
//! again on the recorded answers. This crate does not know about source, terminals, networks or child processes.
//! It is internal, and may change in any release; what it stores may not.

mod approval;
mod approver;
mod backoff;
mod built_in;
mod chain;
mod claim;
mod dispatch;
mod document;
mod due;
mod events;
pub mod evidence;
mod interruption;
mod journal;
mod limit;
mod mailbox;
mod names;
mod outcome;
mod pen;
mod processes;
mod record;
pub mod relay;
mod settlement;
mod standing;
mod upkeep;

pub use algal_runtime::Time;
pub use approval::{Decision, Question};
pub use built_in::BuiltIn;
pub use chain::Verified;
pub use claim::{Claim, Plan};
pub use dispatch::{Dispatch, Stopped};
pub use due::{Due, Seeker};
pub use events::{Attributed, ProcessEvent};
pub use interruption::{Interruption, OpenCall};
pub use limit::Limit;
pub use mailbox::{Mailbox, Mailboxes};
pub use outcome::Moved;
pub use processes::{Processes, Selection};
pub use record::{Record, Snapshot, Status};
pub use settlement::Settlement;
pub use standing::{Standing, Wait};
pub use upkeep::Ended;
