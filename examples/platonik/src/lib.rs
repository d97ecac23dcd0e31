//! The engine of Platonik: a line of cells that sort themselves, each by a pure ALGAL program.
//!
//! It knows nothing of flags or terminals, and only [`save`] touches a disk. All that it has of ALGAL comes through the
//! crate `algal`. It serves the binary `platonik`, its tests and its benchmark, and is not a supported API.

pub mod address;
pub mod checker;
pub mod expedition;
pub mod fault;
pub mod genome;
pub mod name;
pub mod notebook;
pub mod observation;
pub mod organism;
pub mod picture;
pub mod save;
mod source;
pub mod trial;
pub mod world;
