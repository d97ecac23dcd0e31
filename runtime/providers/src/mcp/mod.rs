//! Tools of a Model Context Protocol server, over stdio or Streamable HTTP.

mod binding;
mod connection;
mod content;
mod http;
mod images;
mod lines;
mod listing;
mod message;
mod names;
mod outputs;
mod process;
mod schema;
mod tool;

use std::sync::Arc;
use std::time::Duration;

use algal_contract::admit::{ToolEffect, ToolSignature};
use algal_contract::{Digest, Error, ErrorCode, Result};
use binding::Binding;
use connection::Connection;
pub use connection::McpAddress;
pub use listing::McpListing;
pub use names::{mcp_listed, mcp_member, mcp_namesakes, mcp_slug};
pub use schema::{McpMember, McpSchema};
pub use tool::McpTool;

use crate::Notify;
use crate::children::TOOL_TIMEOUT_MS;

/// A connected server. It is ended, or its session is, when the last handle to it or to one of its tools is dropped.
#[derive(Clone)]
pub struct McpServer(Arc<Connection>);

impl McpServer {
    /// Starts or reaches the server, and asks for its tools. The timeout is for that, and then for each call.
    ///
    /// # Errors
    ///
    /// `EFFECT_UNBOUND` if it lacks its program or a credential, and `PARSE_FAILED` for a URL that may not be used.
    /// `TOOL_FAILED` if it does not answer as a server in time.
    pub fn start(
        name: &str,
        address: McpAddress,
        timeout_ms: Option<u64>,
        notify: Notify,
    ) -> Result<McpServer> {
        let limit = Duration::from_millis(timeout_ms.unwrap_or(TOOL_TIMEOUT_MS));
        Ok(McpServer(Arc::new(Connection::open(name, address, limit, notify)?)))
    }

    /// False once it has stopped or was ended for not answering, or its session is in doubt.
    pub fn is_running(&self) -> bool {
        self.0.is_sound()
    }

    /// Its tools, with no credential in what it says of them.
    pub fn listings(&self) -> Vec<McpListing> {
        self.0.tools.iter().map(|tool| tool.redacted(&self.0.secrets)).collect()
    }

    /// As [`tool`](Self::tool), where only a program vouches for the effect, and spells the name as a slug.
    pub fn declared_tool(&self, slug: &str, signature: &ToolSignature, identity: Digest) -> Result<McpTool> {
        let Connection { name, tools, .. } = &*self.0;
        let is_destructive = |remote| tools.iter().any(|tool| tool.name == remote && tool.is_destructive);
        let fault = match mcp_namesakes(slug, tools.iter().map(|tool| &*tool.name))[..] {
            [] => return self.tool(slug, signature, identity),
            [only] if signature.effect == ToolEffect::Read && is_destructive(only) => {
                "it is declared `read`, but the server says that it is destructive".into()
            }
            [only] => return self.tool(only, signature, identity),
            ref several => {
                format!(
                    "it could be {}; say which with `name`, in a table under `[tools]`",
                    mcp_listed(several.iter().copied())
                )
            }
        };
        let message = format!("tool `{slug}` of MCP server `{name}`: {}", self.0.shown(&fault));
        Err(Error::new(ErrorCode::InterfaceMismatch, message))
    }

    /// One of its tools, behind this signature. `identity` is what a journal knows it by.
    ///
    /// # Errors
    ///
    /// `TOOL_UNKNOWN` if the server has no such tool, and `INTERFACE_MISMATCH` if what it publishes about the
    /// tool disagrees with the signature.
    pub fn tool(&self, remote_name: &str, signature: &ToolSignature, identity: Digest) -> Result<McpTool> {
        let Connection { name, tools, secrets, .. } = &*self.0;
        let Some(tool) = tools.iter().find(|tool| tool.name == remote_name) else {
            let known = secrets.redact(&mcp_listed(tools.iter().map(|tool| &*tool.name)));
            let message = format!("MCP server `{name}` has no tool `{remote_name}`; it has {known}");
            return Err(Error::new(ErrorCode::ToolUnknown, message));
        };
        let binding = match (signature.effect, tool.is_read_only) {
            (ToolEffect::Read, Some(false)) => {
                Err("it is declared `read`, but the server says that it is not read-only".into())
            }
            _ => Binding::new(signature, tool),
        };
        let binding = binding.map_err(|reason| {
            let message = format!("tool `{remote_name}` of MCP server `{name}`: {}", secrets.redact(&reason));
            Error::new(ErrorCode::InterfaceMismatch, message)
        })?;
        Ok(McpTool { server: Arc::clone(&self.0), remote_name: remote_name.into(), binding, identity })
    }
}
