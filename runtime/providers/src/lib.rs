//! Executors and tools that reach the world: chat endpoints, shell commands and MCP servers.
//!
//! Only this crate opens connections, starts children and reads credentials. It does not know about source,
//! flags, configuration files or terminals. It serves the commands, and may change in any release.

mod chat;
mod children;
mod command;
mod mcp;
mod secrets;

use std::sync::Arc;

pub use chat::{ChatExecutor, Endpoint, Protocol, ResponseFormat};
pub use children::Launch;
pub use command::{CommandExecutor, CommandTool};
pub use mcp::{McpServer, McpTool};
pub use secrets::Secrets;

/// Tells the person what a receipt must not hold, such as a provider's reason for an error. The text has no
/// credential in it, but is otherwise as it came.
pub type Notify = Arc<dyn Fn(&str) + Send + Sync>;
