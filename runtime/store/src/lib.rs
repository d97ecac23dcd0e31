//! `algal.store.v2`: one SQLite database, in a folder or in memory.
//!
//! This crate owns the tables, the transactions and the way in from version 1. It does not know the rules of processes
//! or mailboxes, whose code reads and writes their tables through a [`Tx`]. It is internal, and may change in any
//! release; what it stores may not.

mod chain;
#[cfg(feature = "fault-injection")]
mod crash;
mod database;
mod file_lock;
mod folder;
mod images;
mod layout;
mod lease;
mod logbook;
mod migration;
mod objects;
mod privacy;
mod runs;
mod transaction;
mod upkeep;

use algal_runtime::durable::failed;
pub use chain::{Advance, Chain, Link, Ticket};
pub use database::Database;
pub use lease::Lease;
pub use logbook::Logbook;
pub use runs::KeptRun;
pub use rusqlite::params;
pub use transaction::{Address, Json, Tx};
pub use upkeep::Freed;

#[cfg(feature = "fault-injection")]
use crate::crash::{done, step};

#[cfg(not(feature = "fault-injection"))]
fn step() -> std::io::Result<()> {
    Ok(())
}

#[cfg(not(feature = "fault-injection"))]
fn done() {}
