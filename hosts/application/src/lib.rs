//! Applications: one account of what has been observed, what follows from it, and which programs act on it.
//!
//! Each state follows from the one before and a recorded change by a pure function, so checking a history is making it
//! again. Only `live` meets the world. This crate is built on the library and the foundry, and knows nothing of flags
//! or terminals. It serves the commands, and may change in any release; what it stores may not.

pub mod account;
mod adaptation;
mod archive;
mod belief;
mod folder;
mod kernel;
mod live;
pub mod stored;
mod transition;

pub use archive::{Audit, verify};
pub use folder::{FILE_NAME, Policy, check, check_folder, is_application, is_definition};
pub use live::{Application, Candidate, Changed, Operation, Series, Withdrawal};
