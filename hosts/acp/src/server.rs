//! The protocol's methods. Each that can block has a thread, so that a cancellation or an answer is always heard.

use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex};
use std::thread;

use agent_client_protocol::schema::ProtocolVersion;
use agent_client_protocol::v1::schema::{
    AgentCapabilities, CancelNotification, Implementation, InitializeRequest, InitializeResponse,
    LoadSessionRequest, LoadSessionResponse, Meta, NewSessionRequest, NewSessionResponse, PromptCapabilities,
    PromptRequest, PromptResponse, StopReason,
};
use agent_client_protocol::v1::{ConnectionTo, Responder};
use agent_client_protocol::{Client, Error, ErrorCode, JsonRpcResponse, Result};
use agent_client_protocol::{on_receive_notification, on_receive_request};
use algal::Cancel;
use algal::acp::{MAX_LINE_BYTES, wire};
use futures::StreamExt;
use futures::channel::mpsc::{self, UnboundedSender};
use futures::executor::block_on;

use crate::session::Session;
use crate::transcript::{Ending, Outcome, Transcript};
use crate::{Agent, locked, prompt};

/// As much as a run has on a command's main thread.
const STACK_BYTES: usize = 8 << 20;

struct Server {
    agent: Agent,
    sessions: Mutex<BTreeMap<String, Arc<Mutex<Session>>>>,
    /// The sessions in which a prompt is running.
    running: Mutex<BTreeMap<String, Cancel>>,
    /// Each thread holds a clone, so its channel closes when all are done. It is gone once the input has ended.
    presence: Mutex<Option<UnboundedSender<()>>>,
}

pub(crate) fn serve(
    agent: Agent,
    input: impl Read + Send + 'static,
    output: impl Write + Send + 'static,
) -> algal::Result<()> {
    let (presence, mut absence) = mpsc::unbounded();
    let presence = Mutex::new(Some(presence));
    let server = &Arc::new(Server { agent, sessions: Mutex::default(), running: Mutex::default(), presence });
    // What stands for an overlong line is no JSON, so the library answers it with an error that quotes it.
    let overlong = |_| format!("a line of more than {} MiB", MAX_LINE_BYTES >> 20);
    let (transport, writer) = wire(input, output, move |line| Some(line.unwrap_or_else(overlong)));
    let methods = agent_client_protocol::Agent
        .v1()
        .on_receive_request(
            async |_: InitializeRequest, responder, _| responder.respond(greeting()),
            on_receive_request!(),
        )
        .on_receive_request(
            async |_: NewSessionRequest, responder, editor| server.answer(responder, |it| it.begin(editor)),
            on_receive_request!(),
        )
        .on_receive_request(
            async |request: LoadSessionRequest, responder, editor| {
                server.answer(responder, move |it| it.load(&request.session_id.0, editor))
            },
            on_receive_request!(),
        )
        .on_receive_request(
            async |request: PromptRequest, responder, _| server.prompt(&request, responder),
            on_receive_request!(),
        )
        .on_receive_notification(
            async |notice: CancelNotification, _| {
                if let Some(turn) = locked(&server.running).get(&*notice.session_id.0) {
                    turn.cancel();
                }
                Ok(())
            },
            on_receive_notification!(),
        );
    let ended = block_on(methods.connect_with(transport, async |editor| {
        editor.incoming_closed().await;
        server.wind_down();
        absence.next().await;
        Ok(())
    }));
    // If the connection broke, a write may still be under way.
    server.wind_down();
    block_on(absence.next());
    _ = writer.join();
    ended.map_err(|error| {
        algal::Error::new(algal::ErrorCode::IoFailed, format!("the connection to the editor broke: {error}"))
    })
}

fn greeting() -> InitializeResponse {
    let prompts = PromptCapabilities::new().embedded_context(true);
    InitializeResponse::new(ProtocolVersion::V1)
        .agent_capabilities(AgentCapabilities::new().load_session(true).prompt_capabilities(prompts))
        .agent_info(Implementation::new("algal", env!("CARGO_PKG_VERSION")))
}

impl Server {
    fn begin(&self, editor: ConnectionTo<Client>) -> Result<NewSessionResponse> {
        let transcript = self.agent.host.store().and_then(Transcript::begin).map_err(failure)?;
        let id = transcript.id.clone();
        let session = Session::new(&self.agent, editor, transcript).map_err(failure)?;
        locked(&self.sessions).insert(id.clone(), Arc::new(Mutex::new(session)));
        Ok(NewSessionResponse::new(id))
    }

    fn load(&self, id: &str, editor: ConnectionTo<Client>) -> Result<LoadSessionResponse> {
        if locked(&self.running).contains_key(id) {
            return Err(busy());
        }
        let found = self.agent.host.store().and_then(|store| Transcript::load(store, id)).map_err(failure)?;
        let transcript = found.ok_or_else(|| unknown("the store has no conversation", id))?;
        let session = Session::new(&self.agent, editor, transcript).map_err(failure)?;
        session.replay();
        locked(&self.sessions).insert(id.into(), Arc::new(Mutex::new(session)));
        Ok(LoadSessionResponse::new())
    }

    /// The turn is registered before the next message is read, which may cancel it.
    fn prompt(self: &Arc<Self>, request: &PromptRequest, responder: Responder<PromptResponse>) -> Result<()> {
        let (id, cancel) = (request.session_id.to_string(), Cancel::new());
        let Some(session) = locked(&self.sessions).get(&id).cloned() else {
            return responder.respond_with_error(unknown("no session is open with the id", &id));
        };
        let text = match prompt::text_of(&request.prompt) {
            Ok(text) => text,
            Err(error) => {
                return responder.respond_with_error(Error::new(ErrorCode::INVALID_PARAMS, error.message));
            }
        };
        if locked(&self.running).contains_key(&id) {
            return responder.respond_with_error(busy());
        }
        locked(&self.running).insert(id.clone(), cancel.clone());
        let running = Running(self.clone(), id);
        self.answer(responder, move |server| {
            let ending = locked(&session).take_turn(&server.agent, &text, &cancel);
            drop(running);
            response(ending.map_err(failure)?)
        })
    }

    fn answer<T: JsonRpcResponse>(
        self: &Arc<Self>,
        responder: Responder<T>,
        work: impl FnOnce(&Server) -> Result<T> + Send + 'static,
    ) -> Result<()> {
        let (server, presence) = (self.clone(), locked(&self.presence).clone());
        let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
            let result = panic::catch_unwind(AssertUnwindSafe(|| work(&server)));
            _ = responder.respond_with_result(result.unwrap_or_else(|_| Err(Error::internal_error())));
            drop((server, presence));
        });
        thread.map(drop).map_err(Error::into_internal_error)
    }

    fn wind_down(&self) {
        locked(&self.presence).take();
        locked(&self.running).values().for_each(Cancel::cancel);
    }
}

/// Frees a session for its next prompt.
struct Running(Arc<Server>, String);

impl Drop for Running {
    fn drop(&mut self) {
        locked(&self.0.running).remove(&self.1);
    }
}

fn response(Ending { outcome, was_cancelled, receipt }: Ending) -> Result<PromptResponse> {
    let meta = Meta::from_iter(receipt.map(|address| ("receiptDigest".into(), address.to_string().into())));
    let stop = match outcome {
        // The protocol asks for this even if the run got to its end.
        _ if was_cancelled => StopReason::Cancelled,
        Outcome::Cancelled => StopReason::Cancelled,
        Outcome::Text(_) | Outcome::Json(_) => StopReason::EndTurn,
        Outcome::Failed(reason) => {
            return Err(Error::new(ErrorCode::INTERNAL_ERROR, reason).data(serde_json::Value::from(meta)));
        }
    };
    Ok(PromptResponse::new(stop).meta(meta))
}

fn failure(error: algal::Error) -> Error {
    Error::new(ErrorCode::INTERNAL_ERROR, error.message)
}

fn unknown(words: &str, id: &str) -> Error {
    Error::new(ErrorCode::RESOURCE_NOT_FOUND, format!("{words} `{id:.80}`"))
}

fn busy() -> Error {
    Error::new(ErrorCode::INVALID_REQUEST, "a prompt is still running in this session")
}
