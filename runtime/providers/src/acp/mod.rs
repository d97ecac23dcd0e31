//! Coding agents that speak the Agent Client Protocol: one turn with one, and an executor made of such turns.

mod ending;
mod executor;
mod permission;
mod protocol;
mod turn;
mod wire;

pub use ending::{Said, Stop, Trouble};
pub use executor::{AcpExecutor, Permit};
pub use permission::Permission;
pub use turn::AcpTurn;
pub use wire::{MAX_LINE_BYTES, Overlong, wire};
