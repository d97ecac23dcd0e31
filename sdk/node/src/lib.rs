//! The native half of the Node package: the bridge's objects as JavaScript classes.
//!
//! Values cross as JSON text, and a failure as an `Error` whose message is its JSON. `js/native.ts` declares all of
//! this, and the rest of `js/` makes the package's API of it.

pub mod delivery;
pub mod job;
mod json;
pub mod program;
pub mod project;
