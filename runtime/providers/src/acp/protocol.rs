//! The client's side of one prompt: `initialize`, `session/new` and `session/prompt`, told as events.

use std::io;
use std::path::PathBuf;
use std::process::{ChildStdin, ChildStdout, ExitStatus};
use std::sync::mpsc::SyncSender;

use agent_client_protocol::schema::ProtocolVersion;
use agent_client_protocol::v1::schema::{
    CancelNotification, Implementation, InitializeRequest, NewSessionRequest, PromptRequest,
    RequestPermissionRequest, RequestPermissionResponse, SessionId, SessionNotification, StopReason,
};
use agent_client_protocol::v1::{ConnectionTo, Responder};
use agent_client_protocol::{
    Agent, Client, Error, ErrorCode, is_connection_terminated, is_incoming_transport_closed,
    on_receive_notification, on_receive_request,
};

use super::ending::Stop;
use super::wire::{Overlong, wire};

pub(super) enum Event {
    /// The agent has opened a session, and gets nothing more until it is prompted.
    Opened(Session),
    Update(Box<SessionNotification>),
    Asked(Box<RequestPermissionRequest>, Responder<RequestPermissionResponse>),
    Stopped(Stop),
    Failed(Failure),
    Overlong,
    Stderr(Vec<u8>),
    Exited(io::Result<ExitStatus>),
    /// Only wakes the watcher, which looks at the token itself.
    Cancelled,
}

pub(super) enum Failure {
    /// It closed a pipe.
    HungUp,
    WantsLogin,
    /// What it answered.
    Refused(String),
}

/// Dropping it closes the agent's input.
pub(super) struct Session {
    connection: ConnectionTo<Agent>,
    pub(super) id: SessionId,
    events: SyncSender<Event>,
    _open: futures::channel::oneshot::Sender<()>,
}

impl Session {
    pub(super) fn prompt(&self, text: &str) -> Result<(), Error> {
        // An agent takes a prompt that starts with a slash for one of its own commands.
        let text = if text.trim_start().starts_with('/') { &format!("Your task:\n{text}") } else { text };
        let (request, events) = (PromptRequest::new(self.id.clone(), vec![text.into()]), self.events.clone());
        self.connection.prepare_request(request).on_receiving_result(async move |result| {
            _ = events.send(match result {
                Ok(response) => Event::Stopped(stop(response.stop_reason)),
                Err(error) => Event::Failed(failure("session/prompt", &error)),
            });
            Ok(())
        })
    }

    pub(super) fn cancel(&self) {
        _ = self.connection.send_notification(CancelNotification::new(self.id.clone()));
    }
}

/// Speaks to the agent until the session is dropped, or the agent has gone.
pub(super) fn converse(output: ChildStdout, input: ChildStdin, folder: PathBuf, events: SyncSender<Event>) {
    let (alarms, updates, questions) = (events.clone(), events.clone(), events.clone());
    let (transport, _) = wire(output, input, move |line| match line {
        // Some agents print a banner.
        Ok(line) => line.starts_with('{').then_some(line),
        Err(Overlong) => {
            _ = alarms.send(Event::Overlong);
            None
        }
    });
    let client = Client
        .v1()
        .on_receive_notification(
            async move |notification: SessionNotification, _| {
                _ = updates.send(Event::Update(Box::new(notification)));
                Ok(())
            },
            on_receive_notification!(),
        )
        .on_receive_request(
            async move |request: RequestPermissionRequest, responder, _| {
                _ = questions.send(Event::Asked(Box::new(request), responder));
                Ok(())
            },
            on_receive_request!(),
        );
    let ended = futures::executor::block_on(client.connect_with(transport, async |connection| {
        let (_open, closed) = futures::channel::oneshot::channel();
        _ = events.send(match open(&connection, folder).await {
            Ok(id) => Event::Opened(Session { connection, id, events: events.clone(), _open }),
            Err(failure) => {
                drop(_open);
                Event::Failed(failure)
            }
        });
        _ = closed.await;
        Ok(())
    }));
    if ended.is_err() {
        _ = events.send(Event::Failed(Failure::HungUp));
    }
}

/// It offers no files and no terminal, so the agent uses its own.
async fn open(connection: &ConnectionTo<Agent>, folder: PathBuf) -> Result<SessionId, Failure> {
    let greeting = InitializeRequest::new(ProtocolVersion::V1)
        .client_info(Implementation::new("algal", env!("CARGO_PKG_VERSION")));
    let agent =
        connection.send_request(greeting).block_task().await.map_err(|it| failure("initialize", &it))?;
    if agent.protocol_version != ProtocolVersion::V1 {
        let version = agent.protocol_version;
        return Err(Failure::Refused(format!("speaks version {version} of the protocol, and not version 1")));
    }
    let opened = connection.send_request(NewSessionRequest::new(folder)).block_task().await;
    opened.map(|session| session.session_id).map_err(|error| failure("session/new", &error))
}

fn failure(method: &str, error: &Error) -> Failure {
    if is_incoming_transport_closed(error) || is_connection_terminated(error) {
        return Failure::HungUp;
    }
    if error.code == ErrorCode::AUTH_REQUIRED {
        return Failure::WantsLogin;
    }
    let detail = error.data.as_ref().map(|data| format!(" {data}")).unwrap_or_default();
    Failure::Refused(format!("answered `{method}` with an error: {}{detail}", error.message))
}

fn stop(reason: StopReason) -> Stop {
    match reason {
        StopReason::EndTurn => Stop::EndTurn,
        StopReason::MaxTokens => Stop::MaxTokens,
        StopReason::MaxTurnRequests => Stop::MaxTurnRequests,
        StopReason::Refusal => Stop::Refusal,
        _ => Stop::Cancelled,
    }
}
