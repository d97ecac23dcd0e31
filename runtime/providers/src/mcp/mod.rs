//! Tools of a Model Context Protocol server, over stdio.

mod binding;
mod lines;
mod process;

use std::sync::Arc;
use std::time::Duration;

use algal_contract::admit::ToolSignature;
use algal_contract::{Digest, Error, ErrorCode, Result, Value};
use algal_runtime::{Reply, Tool, ToolCall};
use binding::{Binding, listed, text_of};
use process::Process;
use rmcp::model::{self, CallToolRequestParams, CallToolResult, ClientConfig, Implementation};
use rmcp::service::RunningService;
use rmcp::{RoleClient, ServiceError, ServiceExt};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::runtime::{Builder, Runtime};
use tokio::sync::oneshot;
use tokio::time::timeout;

use crate::children::{SHOWN_BYTES, TOOL_TIMEOUT_MS, time_limit};
use crate::{Launch, Notify};

type Client = RunningService<RoleClient, ClientConfig>;

/// A running server. It is ended when the last handle to it or to one of its tools is dropped.
#[derive(Clone)]
pub struct McpServer(Arc<Connection>);

struct Connection {
    name: String,
    tools: Vec<model::Tool>,
    timeout: Duration,
    notify: Notify,
    // Dropped in this order, which closes the server's input before its process is ended.
    client: Client,
    runtime: Runtime,
    process: Process,
}

impl McpServer {
    /// Starts the server and asks for its tools. The timeout is for that, and then for each call.
    ///
    /// # Errors
    ///
    /// `EFFECT_UNBOUND` if it lacks its program or a credential. `TOOL_FAILED` if it does not start, or does not
    /// answer as a server in time.
    pub fn start(name: &str, launch: &Launch, timeout_ms: Option<u64>, notify: Notify) -> Result<McpServer> {
        launch.check().map_err(|lack| {
            Error::new(lack.code, format!("MCP server `{name}` cannot start: {}", lack.message))
        })?;
        let limit = Duration::from_millis(timeout_ms.unwrap_or(TOOL_TIMEOUT_MS));
        let failed = |reason: String| {
            let reason = launch.secrets.redact(&reason);
            Error::new(ErrorCode::ToolFailed, format!("MCP server `{name}` did not start: {reason}"))
        };
        // With a thread of its own, the connection can tell the server of a cancellation after the call has returned.
        let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build();
        let runtime = runtime.map_err(|it| failed(it.to_string()))?;
        let (process, stdout, stdin) = Process::start(launch).map_err(|it| failed(it.to_string()))?;
        let greeted = runtime.block_on(async { timeout(limit, greet(stdout, stdin, &notify)).await });
        let reason = match greeted {
            Ok(Ok((client, tools))) => {
                let name = name.into();
                let connection = Connection { name, tools, timeout: limit, notify, client, runtime, process };
                return Ok(McpServer(Arc::new(connection)));
            }
            Ok(Err(reason)) => reason,
            Err(_) => format!("no answer in {} ms", limit.as_millis()),
        };
        notify(&process.abandon(&format!("MCP server {name} did not start")));
        Err(failed(reason))
    }

    /// False once it has stopped, or was ended for not answering.
    pub fn is_running(&self) -> bool {
        !self.0.process.was_ended() && !self.0.client.is_transport_closed()
    }

    /// One of its tools, behind this signature. `identity` is what a journal knows it by.
    ///
    /// # Errors
    ///
    /// `TOOL_UNKNOWN` if the server has no such tool, and `INTERFACE_MISMATCH` if what it publishes about the
    /// tool disagrees with the signature.
    pub fn tool(&self, remote_name: &str, signature: &ToolSignature, identity: Digest) -> Result<McpTool> {
        let Connection { name, tools, .. } = &*self.0;
        let Some(tool) = tools.iter().find(|tool| tool.name == remote_name) else {
            let known = listed(tools.iter().map(|tool| &*tool.name));
            let message = format!("MCP server `{name}` has no tool `{remote_name}`; it has {known}");
            return Err(Error::new(ErrorCode::ToolUnknown, message));
        };
        let binding = Binding::new(signature, tool).map_err(|reason| {
            let message = format!("tool `{remote_name}` of MCP server `{name}`: {reason}");
            Error::new(ErrorCode::InterfaceMismatch, message)
        })?;
        Ok(McpTool { server: Arc::clone(&self.0), remote_name: remote_name.into(), binding, identity })
    }
}

async fn greet(
    stdout: std::process::ChildStdout,
    stdin: std::process::ChildStdin,
    notify: &Notify,
) -> std::result::Result<(Client, Vec<model::Tool>), String> {
    let stdout = ChildStdout::from_std(stdout).map(|stdout| lines::vetted(stdout, notify.clone()));
    let pipes = stdout.and_then(|stdout| Ok((stdout, ChildStdin::from_std(stdin)?)));
    let mut config = ClientConfig::default();
    config.client_info = Implementation::new("algal", env!("CARGO_PKG_VERSION"));
    let client =
        config.serve(pipes.map_err(|error| error.to_string())?).await.map_err(|error| match error {
            rmcp::service::ClientInitializeError::TransportError { .. }
            | rmcp::service::ClientInitializeError::ConnectionClosed(_) => "it closed the connection".into(),
            error => error.to_string(),
        })?;
    let tools = client.list_all_tools().await.map_err(|error| format!("it does not list tools: {error}"))?;
    Ok((client, tools))
}

/// A tool of an [`McpServer`], which it keeps running.
pub struct McpTool {
    server: Arc<Connection>,
    remote_name: String,
    binding: Binding,
    identity: Digest,
}

impl Tool for McpTool {
    fn call(&self, call: &ToolCall) -> Reply {
        let Connection { name, notify, client, runtime, process, .. } = &*self.server;
        if process.was_ended() {
            return failure(call, "the MCP server is no longer running").without_retry();
        }
        let Ok(arguments) = self.binding.arguments(&call.inputs) else {
            return failure(call, "the inputs nest too deeply for MCP");
        };
        let request = CallToolRequestParams::new(self.remote_name.clone()).with_arguments(arguments);
        let limit = time_limit(self.server.timeout, call.timeout);
        let answer = async { timeout(limit, client.call_tool(request)).await };
        let Some(ending) = runtime.block_on(unless_cancelled(call, answer)) else {
            return Reply::cancelled();
        };
        match ending {
            Ok(Ok(result)) => self.reply(call, &result),
            Ok(Err(ServiceError::McpError(error))) => self.refusal(call, &error.message),
            Ok(Err(ServiceError::TransportClosed | ServiceError::TransportSend(_))) => {
                notify(
                    &process.abandon(&format!("MCP server {name} stopped during a call to {}", call.tool)),
                );
                failure(call, "the MCP server stopped; external completion uncertain").uncertain()
            }
            Ok(Err(error)) => {
                notify(&process.secrets.redact(&format!("tool {}: {error}", call.tool)));
                failure(call, "unusable MCP reply; external completion uncertain").uncertain()
            }
            Err(_) => {
                notify(
                    &process.abandon(&format!("MCP server {name} was ended after {} ms", limit.as_millis())),
                );
                Reply::error(ErrorCode::BudgetExhausted, "command cancelled or timed out").uncertain()
            }
        }
    }

    fn identity(&self) -> Option<Digest> {
        Some(self.identity)
    }
}

impl McpTool {
    fn reply(&self, call: &ToolCall, result: &CallToolResult) -> Reply {
        if result.is_error == Some(true) {
            return self.refusal(call, text_of(result).as_deref().unwrap_or("no reason given"));
        }
        let unusable = match self.binding.outputs(result).map(Value::from) {
            Some(outputs) if self.server.process.secrets.are_in(&outputs) => {
                "the MCP result holds a credential"
            }
            Some(outputs) => return Reply::answer(outputs),
            None => "the MCP result lacks the declared outputs",
        };
        // The server reported no error, so a write may well have been made.
        if call.is_write { failure(call, unusable).uncertain() } else { failure(call, unusable) }
    }

    fn refusal(&self, call: &ToolCall, reason: &str) -> Reply {
        let reason: String = self.server.process.secrets.redact(reason).chars().take(SHOWN_BYTES).collect();
        (self.server.notify)(&format!("tool {} failed: {reason}", call.tool));
        failure(call, "the MCP server reported an error; diagnostics withheld")
    }
}

/// Drops the future of a cancelled read, at which the protocol library tells the server. A write is left to end.
async fn unless_cancelled<T>(call: &ToolCall, answer: impl Future<Output = T>) -> Option<T> {
    let (wake, cancelled) = oneshot::channel();
    let _waiting = call.cancel.on_cancel(move || _ = wake.send(()));
    tokio::select! {
        biased;
        answer = answer => Some(answer),
        _ = cancelled, if !call.is_write => None,
    }
}

fn failure(call: &ToolCall, what: &str) -> Reply {
    Reply::error(ErrorCode::ToolFailed, format!("{}: {what}", call.tool))
}
