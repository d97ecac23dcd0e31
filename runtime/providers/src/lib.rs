//! Executors and tools that reach the world: chat endpoints, shell commands, MCP servers and coding agents.
//!
//! Only this crate opens connections, starts children and reads credentials. It does not know about source,
//! flags, where options come from, or terminals. It is internal, and may change in any release.
//!
//! The features `acp`, `chat`, `command` and `mcp`, all on by default, each add one kind of provider. `traces` adds
//! the exporter of spans.

#[cfg(feature = "acp")]
pub mod acp;
#[cfg(any(feature = "chat", feature = "mcp", feature = "traces"))]
mod background;
#[cfg(feature = "chat")]
mod chat;
#[cfg(any(feature = "acp", feature = "command", feature = "mcp"))]
#[cfg_attr(
    all(feature = "acp", not(any(feature = "command", feature = "mcp"))),
    expect(dead_code, reason = "an agent is no tool")
)]
mod children;
#[cfg(feature = "traces")]
mod collector;
#[cfg(feature = "command")]
mod command;
#[cfg(any(feature = "chat", feature = "mcp"))]
mod headers;
mod launch;
#[cfg(feature = "mcp")]
mod mcp;
#[cfg_attr(
    not(any(feature = "acp", feature = "chat", feature = "command", feature = "mcp")),
    expect(dead_code, reason = "only a provider reads the secrets")
)]
mod secrets;
#[cfg(any(feature = "acp", feature = "chat"))]
mod showing;
#[cfg(any(feature = "chat", feature = "mcp", feature = "traces"))]
mod web;

use std::sync::Arc;

#[cfg(feature = "chat")]
pub use chat::ChatExecutor;
#[cfg(feature = "traces")]
pub use collector::Collector;
#[cfg(feature = "command")]
pub use command::{CommandExecutor, CommandTool, Ending, Errand, Ran};
pub use launch::Launch;
#[cfg(feature = "mcp")]
pub use mcp::{
    McpAddress, McpListing, McpMember, McpSchema, McpServer, McpTool, mcp_listed, mcp_member, mcp_namesakes,
    mcp_slug,
};
pub use secrets::Secrets;

/// Tells the person what a receipt must not hold, such as a provider's reason for an error. The text has no
/// credential in it, but is otherwise as it came.
pub type Notify = Arc<dyn Fn(&str) + Send + Sync>;
