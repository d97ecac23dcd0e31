//! A checked repair: a coding agent works on a checkout of its own, and an ALGAL process judges its patch.
//!
//! This crate gathers the facts, and `program/` decides. It knows nothing of flags or terminals, and of the toolchain
//! only the crate `algal`.

mod agent;
mod checkout;
mod checks;
mod entries;
mod excerpt;
mod git;
mod job;
mod packet;
mod patch;
mod permissions;
mod protection;
mod request;
mod setup;
mod tools;
mod twins;

pub use self::job::{PROGRAM, Repair};
pub use self::packet::{Check, Launch, Packet, Patch, Reason};
pub use self::request::{Agent, Limits, Request, argument_list};
pub use self::tools::equip;
