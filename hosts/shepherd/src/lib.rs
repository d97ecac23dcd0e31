//! A shepherd: an ALGAL process that polls a pull request, and says what it needs next.
//!
//! This crate reads GitHub through `gh`, and `program/` decides. It changes nothing on GitHub, holds no token, knows
//! nothing of flags or terminals, and of the toolchain only the crate `algal`.

mod checks;
mod deliveries;
mod facts;
mod gh;
mod job;
mod observe;
mod request;
mod reviews;
mod rules;
mod tools;

pub use self::facts::{Check, Packet, Reason, Revision};
pub use self::job::{PROGRAM, Shepherd};
pub use self::request::{Repository, Request};
pub use self::tools::equip;
