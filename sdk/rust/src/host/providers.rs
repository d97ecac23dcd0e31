//! The only place that makes a provider. Each is behind a feature, and all are held as trait objects, so that a
//! binary that never runs a program links none of them.
#![cfg_attr(
    not(all(feature = "acp", feature = "chat", feature = "command", feature = "mcp")),
    expect(unused_variables, reason = "a provider that is left out takes no settings")
)]

use std::sync::Arc;

use algal_contract::admit::ToolSignature;
use algal_contract::{Digest, Result};
use algal_providers::{Launch, Notify};
use algal_runtime::{Executor, Tool};

use super::attended::Attendants;

/// The value of the expression or, without the feature, an error that names it.
macro_rules! with_feature {
    ($feature:literal, $made:expr) => {{
        #[cfg(feature = $feature)]
        return Ok($made);
        #[cfg(not(feature = $feature))]
        return Err(algal_contract::Error::new(
            algal_contract::ErrorCode::EffectUnbound,
            concat!("this needs the feature `", $feature, "` of the crate `algal`"),
        ));
    }};
}

/// An MCP server that has been started.
pub(super) trait Server: Send + Sync {
    fn is_running(&self) -> bool;

    fn tool(&self, name: &str, signature: &ToolSignature, identity: Digest) -> Result<Arc<dyn Tool>>;

    /// One that has no table of its own.
    fn declared_tool(&self, slug: &str, signature: &ToolSignature, identity: Digest)
    -> Result<Arc<dyn Tool>>;

    #[cfg(feature = "mcp")]
    fn listings(&self) -> Vec<algal_providers::McpListing>;
}

pub(super) fn endpoint(
    name: &str,
    options: &algal_options::Executor,
    notify: Notify,
) -> Result<Arc<dyn Executor>> {
    with_feature!("chat", Arc::new(algal_providers::ChatExecutor::new(name, options, notify)?))
}

/// The outer error is a mistake in the options.
pub(super) fn probe(name: &str, options: &algal_options::Executor, notify: Notify) -> Result<Result<String>> {
    with_feature!("chat", algal_providers::ChatExecutor::new(name, options, notify)?.probe())
}

pub(super) fn command_executor(
    name: Option<&str>,
    launch: Launch,
    timeout_ms: Option<u64>,
    notify: Notify,
) -> Result<Arc<dyn Executor>> {
    with_feature!(
        "command",
        Arc::new(algal_providers::CommandExecutor::new(name, launch, timeout_ms, notify))
    )
}

pub(super) fn coding_agent(
    name: &str,
    launch: Launch,
    timeout_ms: Option<u64>,
    attendants: &Attendants,
    notify: Notify,
) -> Result<Arc<dyn Executor>> {
    with_feature!("acp", {
        let permit = attendants.permit.clone();
        Arc::new(algal_providers::acp::AcpExecutor::new(name, launch, timeout_ms, permit, notify))
    })
}

pub(super) fn command_tool(
    launch: Launch,
    max_bytes: usize,
    timeout_ms: Option<u64>,
    identity: Digest,
    notify: Notify,
) -> Result<Arc<dyn Tool>> {
    with_feature!(
        "command",
        Arc::new(algal_providers::CommandTool::new(launch, max_bytes, timeout_ms, identity, notify))
    )
}

pub(super) fn start_server(
    name: &str,
    launch: &Launch,
    timeout_ms: Option<u64>,
    notify: Notify,
) -> Result<Arc<dyn Server>> {
    with_feature!("mcp", {
        let address = algal_providers::McpAddress::Command(launch);
        Arc::new(algal_providers::McpServer::start(name, address, timeout_ms, notify)?)
    })
}

pub(super) fn reach_server(
    name: &str,
    url: &str,
    settings: &algal_options::Server,
    secrets: &algal_providers::Secrets,
    notify: Notify,
) -> Result<Arc<dyn Server>> {
    with_feature!("mcp", {
        let address = algal_providers::McpAddress::Url { url, headers: &settings.headers, secrets };
        Arc::new(algal_providers::McpServer::start(name, address, settings.timeout_ms, notify)?)
    })
}

#[cfg(feature = "mcp")]
impl Server for algal_providers::McpServer {
    fn is_running(&self) -> bool {
        self.is_running()
    }

    fn tool(&self, name: &str, signature: &ToolSignature, identity: Digest) -> Result<Arc<dyn Tool>> {
        Ok(Arc::new(self.tool(name, signature, identity)?))
    }

    fn declared_tool(
        &self,
        slug: &str,
        signature: &ToolSignature,
        identity: Digest,
    ) -> Result<Arc<dyn Tool>> {
        Ok(Arc::new(self.declared_tool(slug, signature, identity)?))
    }

    fn listings(&self) -> Vec<algal_providers::McpListing> {
        self.listings()
    }
}
