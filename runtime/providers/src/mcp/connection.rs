//! A connection to a server, from agreeing on a version to taking leave.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use algal_contract::{Error, ErrorCode, Result};
use algal_options::Headers;
use algal_runtime::Cancel;
use rmcp::model::{
    self, CallToolRequestParams, CallToolResult, ClientConfig, Implementation, ProtocolVersion,
};
use rmcp::service::{
    ClientInitializeError, ClientLifecycleMode, RunningService, serve_client_with_lifecycle,
};
use rmcp::transport::IntoTransport;
use rmcp::{RoleClient, ServiceError};
use tokio::time::timeout;

use super::http::Remote;
use super::lines;
use super::listing::McpListing;
use super::message::{Alarm, Origin};
use super::process::Process;
use crate::background::Background;
use crate::children::SHOWN_BYTES;
use crate::{Launch, Notify, Secrets, headers, web};

type Client = RunningService<RoleClient, ClientConfig>;

/// How long a server at a URL has to hear that its session is over.
const LEAVE_TAKING: Duration = Duration::from_secs(2);

/// How a server is reached.
#[derive(Clone, Copy)]
pub enum McpAddress<'a> {
    /// It is started, and speaks over standard input and output.
    Command(&'a Launch),
    /// It speaks Streamable HTTP.
    Url {
        /// Where it listens.
        url: &'a str,
        /// What goes with each request.
        headers: &'a Headers,
        /// What must not pass from it to a receipt or to the person, with the values in `headers` among them.
        secrets: &'a Secrets,
    },
}

pub(super) struct Connection {
    pub(super) name: String,
    pub(super) tools: Vec<McpListing>,
    pub(super) timeout: Duration,
    pub(super) secrets: Secrets,
    pub(super) notify: Notify,
    alarm: Alarm,
    /// Whether a later run had better connect anew.
    is_doubtful: AtomicBool,
    // Dropped in this order, which closes the server's input before its process is ended.
    client: Option<Arc<Client>>,
    background: Background,
    pub(super) process: Option<Process>,
}

/// Why a call has no result.
pub(super) enum Mishap {
    Cancelled,
    TimedOut,
    Closed,
    /// The server found fault with the arguments.
    Mistaken(String),
    /// It answered with any other error.
    Refused(String),
    Undelivered(String),
    /// The call may have been carried out.
    Unusable(String),
    /// The same, and the service is plainly in trouble.
    Outage(String),
}

/// Why there is no connection.
enum Rebuff {
    /// The server answered, but not as one of that version.
    Version(String),
    Other(String),
}

impl Connection {
    pub(super) fn open(
        name: &str,
        address: McpAddress,
        limit: Duration,
        notify: Notify,
    ) -> Result<Connection> {
        let (secrets, failure) = match address {
            McpAddress::Command(launch) => (&launch.secrets, "did not start"),
            McpAddress::Url { secrets, .. } => (secrets, "cannot be reached"),
        };
        let mut connection = Connection {
            name: name.into(),
            tools: Vec::new(),
            timeout: limit,
            secrets: secrets.clone(),
            notify,
            alarm: Alarm::default(),
            is_doubtful: AtomicBool::new(false),
            client: None,
            background: Background::start()?,
            process: None,
        };
        let lacks = |lack: Error| {
            Error::new(lack.code, format!("MCP server `{name}` cannot start: {}", lack.message))
        };
        // The handshake comes first, since an older server may ignore any other opening, or die of it.
        let mut greeted = connection.greet(address, ClientLifecycleMode::Initialize).map_err(lacks)?;
        if let Err(Rebuff::Version(_)) = greeted {
            let newer = ProtocolVersion::KNOWN_VERSIONS.iter().rev().filter(|it| !it.has_initialize());
            let discover = ClientLifecycleMode::Discover { preferred_versions: newer.cloned().collect() };
            greeted = connection.greet(address, discover).map_err(lacks)?.or(greeted);
        }
        let Err(Rebuff::Version(reason) | Rebuff::Other(reason)) = greeted else { return Ok(connection) };
        if let Some(process) = &connection.process {
            (connection.notify)(&process.abandon(&format!("MCP server {name} {failure}")));
        }
        let reason = connection.shown(&reason);
        Err(Error::new(ErrorCode::ToolFailed, format!("MCP server `{name}` {failure}: {reason}")))
    }

    /// Connects and asks for the tools. The outer error is in the settings.
    fn greet(&mut self, address: McpAddress, mode: ClientLifecycleMode) -> Result<Result<(), Rebuff>> {
        let (alarm, notify) = (self.alarm.clone(), self.notify.clone());
        let greeted =
            match address {
                McpAddress::Command(launch) => {
                    launch.check()?;
                    // Two of one server may not be able to run at once.
                    self.process = None;
                    let (process, stdout, stdin) = match Process::start(launch) {
                        Ok(started) => started,
                        Err(error) => return Ok(Err(Rebuff::Other(error.to_string()))),
                    };
                    self.process = Some(process);
                    self.wait(self.timeout, &Cancel::new(), async move {
                        let pipes = lines::transport((stdout, stdin), alarm, notify);
                        introduce(pipes.map_err(|error| Rebuff::Other(error.to_string()))?, mode).await
                    })
                }
                McpAddress::Url { url, headers, .. } => {
                    let url = web::address(url, !headers.variables().is_empty())?;
                    let (client, (headers, _)) = (web::client(&url)?, headers::resolve(headers)?);
                    let remote = Remote { client, url, headers, alarm };
                    self.wait(self.timeout, &Cancel::new(), async move {
                        introduce(remote.transport(), mode).await
                    })
                }
            };
        Ok(match greeted {
            Ok(greeted) => {
                greeted.map(|(client, tools)| (self.client, self.tools) = (Some(Arc::new(client)), tools))
            }
            Err(Mishap::Unusable(reason)) => Err(Rebuff::Other(reason)),
            Err(_) => Err(Rebuff::Other(format!("no answer in {} ms", self.timeout.as_millis()))),
        })
    }

    /// When a call is given up, the protocol library tells the server.
    pub(super) fn call(
        &self,
        request: CallToolRequestParams,
        limit: Duration,
        cancel: &Cancel,
    ) -> Result<CallToolResult, Mishap> {
        let client = self.client.clone().ok_or(Mishap::Closed)?;
        // The service's own method would send the call again whenever a server asks for more input.
        let answer = self.wait(limit, cancel, async move { client.peer().call_tool(request).await })?;
        let answer = answer.map_err(Mishap::from);
        // A server at a URL that has restarted may refuse its old session in any way.
        let is_odd = answer.as_ref().is_err_and(|mishap| !matches!(mishap, Mishap::Mistaken(_)));
        self.is_doubtful.fetch_or(is_odd && self.process.is_none(), Ordering::Relaxed);
        answer
    }

    fn wait<T: Send + 'static>(
        &self,
        limit: Duration,
        cancel: &Cancel,
        work: impl Future<Output = T> + Send + 'static,
    ) -> Result<T, Mishap> {
        let alarm = self.alarm.clone();
        let ending = self.background.wait(cancel, async move { timeout(limit, alarm.guard(work)).await });
        ending.ok_or(Mishap::Cancelled)?.map_err(|_| Mishap::TimedOut)?.map_err(Mishap::Unusable)
    }

    pub(super) fn was_ended(&self) -> bool {
        self.process.as_ref().is_some_and(Process::was_ended)
    }

    pub(super) fn is_sound(&self) -> bool {
        let is_open = self.client.as_ref().is_some_and(|client| !client.is_transport_closed());
        is_open && !self.was_ended() && !self.is_doubtful.load(Ordering::Relaxed)
    }

    /// A server's words with no credential in them, named or not, and cut short only after that.
    pub(super) fn shown(&self, words: &str) -> String {
        self.secrets.and(&Secrets::in_environment()).redact(words).chars().take(SHOWN_BYTES).collect()
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        if let (Some(client), None) = (self.client.take().and_then(Arc::into_inner), &self.process) {
            _ = self.wait(LEAVE_TAKING, &Cancel::new(), client.cancel());
        }
    }
}

impl From<ServiceError> for Mishap {
    fn from(error: ServiceError) -> Mishap {
        match error {
            ServiceError::McpError(error) => match Origin::of(&error) {
                Origin::Server if error.code == model::ErrorCode::INVALID_PARAMS => {
                    Mishap::Mistaken(error.message.into())
                }
                Origin::Server => Mishap::Refused(error.message.into()),
                Origin::Undelivered => Mishap::Undelivered(error.message.into()),
                Origin::Unknown => Mishap::Unusable(error.message.into()),
                Origin::Outage => Mishap::Outage(error.message.into()),
            },
            ServiceError::TransportClosed | ServiceError::TransportSend(_) => Mishap::Closed,
            error => Mishap::Unusable(error.to_string()),
        }
    }
}

async fn introduce<E: std::error::Error + Send + Sync + 'static, A>(
    transport: impl IntoTransport<RoleClient, E, A>,
    mode: ClientLifecycleMode,
) -> Result<(Client, Vec<McpListing>), Rebuff> {
    let mut config = ClientConfig::default();
    config.client_info = Implementation::new("algal", env!("CARGO_PKG_VERSION"));
    config.protocol_version = ProtocolVersion::LATEST_WITH_INITIALIZE;
    let client = serve_client_with_lifecycle(config, transport, mode).await.map_err(|error| match error {
        ClientInitializeError::JsonRpcError(error) if Origin::of(&error) == Origin::Server => {
            Rebuff::Version(error.message.into())
        }
        ClientInitializeError::JsonRpcError(error) => Rebuff::Other(error.message.into()),
        ClientInitializeError::NoCompatibleProtocolVersion { server_supported, .. } => {
            let versions: Vec<_> = server_supported.iter().map(ProtocolVersion::as_str).collect();
            Rebuff::Other(format!("it speaks only version {} of the protocol", versions.join(" or ")))
        }
        ClientInitializeError::TransportError { .. } | ClientInitializeError::ConnectionClosed(_) => {
            Rebuff::Other("it closed the connection".into())
        }
        error => Rebuff::Other(error.to_string()),
    })?;
    let tools = client.list_all_tools().await.map_err(|error| {
        let reason =
            if let ServiceError::McpError(error) = error { error.message.into() } else { error.to_string() };
        Rebuff::Other(format!("it does not list tools: {reason}"))
    })?;
    Ok((client, tools.into_iter().map(McpListing::new).collect()))
}
