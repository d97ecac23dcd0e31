//! What one conversation shows in the editor, and what it asks there.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use agent_client_protocol::Client;
use agent_client_protocol::v1::ConnectionTo;
use agent_client_protocol::v1::schema::{
    ContentChunk, PermissionOption, PermissionOptionKind, RequestPermissionOutcome, RequestPermissionRequest,
    SessionId, SessionNotification, SessionUpdate, ToolCall, ToolCallContent, ToolCallStatus, ToolCallUpdate,
    ToolCallUpdateFields, ToolKind,
};
use algal::{Cancel, Result};

use crate::markdown::{escaped, fenced};
use crate::transcript::{Call, Fate, fresh_id};

#[derive(Clone)]
pub(crate) struct Editor {
    connection: ConnectionTo<Client>,
    session: SessionId,
    reveal: fn(&str) -> String,
    /// Tells the ids of its tool calls from those that the conversation had before it was loaded.
    sitting: String,
    calls: Arc<AtomicU64>,
}

pub(crate) struct Question<'a> {
    pub(crate) title: &'a str,
    /// All that the person must see to decide.
    pub(crate) subject: &'a str,
    /// The one that allows, and those that refuse.
    pub(crate) yes: Option<&'a str>,
    pub(crate) noes: &'a [&'a str],
    pub(crate) patience: Option<Duration>,
}

/// Why no choice was made.
pub(crate) enum Silence {
    Cancelled,
    TooLate,
    /// The editor gave an error, or an option that was not offered.
    Unusable,
}

impl Editor {
    pub(crate) fn new(
        connection: ConnectionTo<Client>,
        session: &str,
        reveal: fn(&str) -> String,
    ) -> Result<Editor> {
        Ok(Editor {
            connection,
            session: SessionId::new(session),
            reveal,
            sitting: fresh_id()?,
            calls: Arc::default(),
        })
    }

    pub(crate) fn next_call_id(&self) -> String {
        format!("{}-{}", self.sitting, self.calls.fetch_add(1, Ordering::Relaxed))
    }

    pub(crate) fn quote_user(&self, text: &str) {
        self.send(SessionUpdate::UserMessageChunk(ContentChunk::new(text.into())));
    }

    pub(crate) fn say(&self, text: &str) {
        self.send(SessionUpdate::AgentMessageChunk(ContentChunk::new(text.into())));
    }

    pub(crate) fn think(&self, text: &str) {
        self.send(SessionUpdate::AgentThoughtChunk(ContentChunk::new(text.into())));
    }

    pub(crate) fn begin_call(&self, call: &Call) {
        let shown = ToolCall::new(call.id.clone(), escaped(&(self.reveal)(&call.tool)))
            .kind(if call.is_write { ToolKind::Other } else { ToolKind::Read })
            .status(ToolCallStatus::InProgress)
            .content(vec![self.block(&call.inputs)]);
        self.send(SessionUpdate::ToolCall(shown));
    }

    pub(crate) fn end_call(&self, call: &Call) {
        let unknown = (call.fate == Fate::Unknown).then(|| "It may or may not have taken effect.".into());
        let blocks =
            [&call.inputs, &call.result].into_iter().filter(|it| !it.is_empty()).map(|it| self.block(it));
        self.finish(
            call.id.clone(),
            matches!(call.fate, Fate::Done | Fate::Allowed),
            blocks.chain(unknown).collect(),
        );
    }

    /// Waits for the person's choice. An editor that withdraws the question has cancelled the turn.
    pub(crate) fn ask<'a>(&self, question: &Question<'a>, cancel: &Cancel) -> Result<&'a str, Silence> {
        let Question { title, subject, yes, noes, patience } = *question;
        let call = ToolCall::new(self.next_call_id(), escaped(&(self.reveal)(title)))
            .content(vec![self.block(subject)]);
        let (id, mut content) = (call.tool_call_id.to_string(), call.content.clone());
        self.send(SessionUpdate::ToolCall(call.clone()));
        let option = |label: &str, kind| PermissionOption::new(label.to_owned(), (self.reveal)(label), kind);
        let options = (yes.map(|label| option(label, PermissionOptionKind::AllowOnce)).into_iter())
            .chain(noes.iter().map(|label| option(label, PermissionOptionKind::RejectOnce)));
        let request = RequestPermissionRequest::new(self.session.clone(), call.into(), options.collect());

        let (sender, answers) = mpsc::channel();
        let waker = sender.clone();
        let _waiting = cancel.on_cancel(move || _ = waker.send(Some(RequestPermissionOutcome::Cancelled)));
        let sent = self.connection.prepare_request(request).on_receiving_result(async move |response| {
            _ = sender.send(response.ok().map(|response| response.outcome));
            Ok(())
        });
        let answer = sent.map_or(Ok(None), |()| answers.recv_timeout(patience.unwrap_or(Duration::MAX)));
        let choice = match answer {
            _ if cancel.is_cancelled() => Err(Silence::Cancelled),
            Ok(Some(RequestPermissionOutcome::Selected(chosen))) => yes
                .iter()
                .chain(noes)
                .copied()
                .find(|it| **it == *chosen.option_id.0)
                .ok_or(Silence::Unusable),
            Ok(Some(RequestPermissionOutcome::Cancelled)) => {
                cancel.cancel();
                Err(Silence::Cancelled)
            }
            Ok(_) => Err(Silence::Unusable),
            Err(_) => {
                content.push("The time to answer has passed.".into());
                Err(Silence::TooLate)
            }
        };
        self.finish(id, yes.is_some() && choice.as_ref().ok() == yes.as_ref(), content);
        choice
    }

    fn finish(&self, id: String, is_done: bool, content: Vec<ToolCallContent>) {
        let status = if is_done { ToolCallStatus::Completed } else { ToolCallStatus::Failed };
        let fields = ToolCallUpdateFields::new().status(status).content(content);
        self.send(SessionUpdate::ToolCallUpdate(ToolCallUpdate::new(id, fields)));
    }

    fn block(&self, text: &str) -> ToolCallContent {
        fenced("", &(self.reveal)(text)).into()
    }

    /// It fails only if the editor has gone, and then the server cancels the run.
    fn send(&self, update: SessionUpdate) {
        _ = self.connection.send_notification(SessionNotification::new(self.session.clone(), update));
    }
}
