//! What the commands' own tests cannot reach: providers that are cancelled, or shared by many runs.

mod chat;
#[cfg(unix)]
mod child;
#[cfg(unix)]
mod command;
#[cfg(unix)]
mod mcp;
mod support;
