//! Serves the programs of a project: over HTTP, with the workbench, and as MCP tools. A worker runs beside them.
//!
//! It is built on the crate `algal` alone, and knows nothing of flags or terminals. It serves the commands, and may
//! change in any release; what it answers is in `docs/server.md`.

mod access;
mod catalog;
mod http;
mod mcp;
mod pages;
mod refusal;
mod server;
mod service;
mod workbench;

pub use access::Tokens;
pub use catalog::{Catalog, Unserved};
pub use http::Door;
pub use pages::{Document, Pages, Shelf};
pub use server::Server;
pub use service::Moved;
