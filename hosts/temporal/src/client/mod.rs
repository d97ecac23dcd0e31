//! What the commands and the activities ask of Temporal.

mod mail;
mod namespace;
mod watching;

use std::fmt::Display;
use std::time::Duration;

use algal::process::Time;
use algal::relay::Relay;
use algal::{Error, ErrorCode, Result};
use futures::{StreamExt, TryStreamExt};
use serde::de::DeserializeOwned;
use temporalio_client::envconfig::LoadClientConfigProfileOptions;
use temporalio_client::errors::{
    WorkflowInteractionError, WorkflowQueryError, WorkflowStartError, WorkflowUpdateError,
};
use temporalio_client::{
    Client, ClientOptions, Connection, NamespacedClient, WorkflowHandle, WorkflowIdReusePolicy,
    WorkflowStartOptions,
};
use temporalio_common::protos::temporal::api::history::v1::history_event::Attributes;
use temporalio_common::protos::temporal::api::history::v1::{History, HistoryEvent};
use tokio::runtime::Handle;
use tokio::task::spawn_blocking;

pub use self::watching::{Look, Patience, Watch};
use crate::process::ProcessWorkflow;
use crate::process::replay::Replayed;
use crate::programs;
use crate::protocol::{Decide, Document, PROCESS, Piece, REPEATED, Settle, Start, WAITS_FOR, unspelled};

#[derive(Clone)]
pub struct Temporal {
    pub client: Client,
    pub queue: String,
}

pub fn failed(cause: impl Display) -> Error {
    Error::new(ErrorCode::IoFailed, format!("Temporal: {cause}"))
}

fn unknown(name: &str) -> Error {
    let message = format!(
        "there is no process `{name}` in this namespace, or it ended longer ago than the namespace keeps one"
    );
    Error::new(ErrorCode::StoreMiss, message)
}

impl Temporal {
    /// By Temporal's own variables and `temporal.toml`.
    pub async fn connect(queue: String) -> Result<Temporal> {
        let (connection, options) =
            ClientOptions::load_from_config(LoadClientConfigProfileOptions::default()).map_err(failed)?;
        let address = connection.target.origin().ascii_serialization();
        let unreached = |cause| {
            failed(format_args!("cannot connect to {address}, which TEMPORAL_ADDRESS can change: {cause}"))
        };
        let connection = Connection::connect(connection).await.map_err(unreached)?;
        Ok(Temporal { client: Client::new(connection, options).map_err(failed)?, queue })
    }

    fn process(&self, name: &str) -> WorkflowHandle<Client, ProcessWorkflow> {
        self.client.get_workflow_handle(name)
    }

    pub async fn start(&self, name: &str, start: Start, task_timeout: Duration) -> Result<()> {
        let options = WorkflowStartOptions::new(&self.queue, name)
            .id_reuse_policy(WorkflowIdReusePolicy::RejectDuplicate);
        match self
            .client
            .start_workflow(ProcessWorkflow::run, start, options.task_timeout(task_timeout).build())
            .await
        {
            Err(WorkflowStartError::AlreadyStarted { .. }) => Err(Error::new(
                ErrorCode::IoFailed,
                format!("the process `{name}` exists, and a name is never used twice"),
            )),
            started => started.map(drop).map_err(failed),
        }
    }

    /// What it was started with. This needs no worker.
    pub async fn start_of(&self, name: &str) -> Result<Start> {
        let first = self.process(name).fetch_history(Default::default()).next().await;
        input(name, first.transpose().map_err(|error| unread(name, error))?.as_ref())
    }

    /// A worker answers this.
    pub async fn read<T: DeserializeOwned>(&self, name: &str, document: Document) -> Result<T> {
        let (handle, mut whole, mut known) = (self.process(name), String::new(), None);
        loop {
            let query =
                handle.query(ProcessWorkflow::read, (document.clone(), whole.len()), Default::default());
            let Piece { text, length, digest } = answered(name, query).await?;
            if known.replace(digest).is_some_and(|it| it != digest) {
                whole.clear();
                continue;
            }
            whole += &text;
            if whole.len() >= length {
                return serde_json::from_str(&whole).map_err(failed);
            }
        }
    }

    /// All of its state, as of its latest workflow task. This needs no worker.
    pub async fn replay(&self, name: &str) -> Result<Replayed> {
        let events = self.process(name).fetch_history(Default::default()).into_events().await;
        let events = events.map_err(|error| unread(name, error))?;
        let start = input(name, events.first())?;
        if !events
            .iter()
            .any(|it| matches!(it.attributes, Some(Attributes::WorkflowTaskCompletedEventAttributes(_))))
        {
            let relay = Relay::new(start.course(name)?, Time::now());
            return Ok(Replayed { relay, program: programs::open(&start.program).1, under_way: Vec::new() });
        }
        let (runtime, history) = (Handle::current(), History { events });
        let replay =
            move || runtime.block_on(Replayed::of(history.into())).map_err(|cause| cause.to_string());
        spawn_blocking(replay).await.map_err(failed)?.map_err(|cause| {
            Error::new(
                ErrorCode::ReceiptMismatch,
                format!("the process `{name}` does not replay on this release: {cause:.500}"),
            )
        })
    }

    /// Whether the decision is new.
    pub async fn decide(&self, name: &str, decide: Decide) -> Result<bool> {
        let (proposal, wanted) = (decide.proposal, decide.signed().what);
        let handle = self.process(name);
        match handle.execute_update(ProcessWorkflow::decide, decide, Default::default()).await {
            Err(WorkflowUpdateError::Failed(refusal)) if refusal.message.ends_with(REPEATED) => Ok(false),
            // A workflow that has closed takes no update, and still knows what was decided.
            Err(WorkflowUpdateError::NotFound(_)) => {
                let is_awaited = self.replay(name).await?.relay.awaits(proposal, wanted, Time::now())?;
                if is_awaited { Err(closed(name)) } else { Ok(false) }
            }
            updated => accepted(name, updated).map(|()| true),
        }
    }

    pub async fn settle(&self, name: &str, settle: Settle) -> Result<()> {
        accepted(
            name,
            self.process(name).execute_update(ProcessWorkflow::settle, settle, Default::default()).await,
        )
    }

    /// The names of those on its task queue that wait for a person, in order. Temporal's index may be a moment behind.
    pub async fn asking(&self) -> Result<Vec<String>> {
        let (queue, waits_for) = (&self.queue, WAITS_FOR.name());
        let mut names = self
            .search(&format!(
                "TaskQueue = '{queue}' AND ExecutionStatus = 'Running' AND {waits_for} = 'person'"
            ))
            .await?;
        names.sort();
        Ok(names)
    }

    async fn search(&self, condition: &str) -> Result<Vec<String>> {
        let found = self
            .client
            .list_workflows(format!("WorkflowType = '{PROCESS}' AND {condition}"), Default::default());
        match found.map_ok(|it| it.id().to_owned()).try_collect().await {
            // No worker has made the attributes yet, so no process has run.
            Err(_) if !self.has_attributes().await? => Ok(Vec::new()),
            found => found.map_err(failed),
        }
    }

    pub fn namespace(&self) -> String {
        self.client.namespace()
    }
}

fn unread(name: &str, error: WorkflowInteractionError) -> Error {
    match error {
        WorkflowInteractionError::NotFound(status) if status.message().starts_with("Namespace") => {
            Error::new(ErrorCode::ParseFailed, format!("Temporal: {}", status.message()))
        }
        WorkflowInteractionError::NotFound(_) => unknown(name),
        WorkflowInteractionError::Rpc(status) => failed(status.message()),
        other => failed(other),
    }
}

/// What a history's first event was given.
fn input(name: &str, first: Option<&HistoryEvent>) -> Result<Start> {
    let Some(Attributes::WorkflowExecutionStartedEventAttributes(started)) =
        first.and_then(|it| it.attributes.as_ref())
    else {
        return Err(unknown(name));
    };
    let payload = started.input.iter().flat_map(|it| &it.payloads).next();
    let stranger = |_| {
        Error::new(
            ErrorCode::ParseFailed,
            format!("the workflow `{name}` is no process that this release can read"),
        )
    };
    serde_json::from_slice(payload.map_or(&[], |it| &it.data)).map_err(stranger)
}

async fn answered<T>(
    name: &str,
    query: impl Future<Output = std::result::Result<T, WorkflowQueryError>>,
) -> Result<T> {
    let unanswered = |cause: &str| failed(format_args!("no worker has answered for `{name}`: {cause}"));
    match query.await {
        Err(WorkflowQueryError::NotFound(_)) => Err(unknown(name)),
        Err(WorkflowQueryError::Rpc(status)) => Err(unanswered(status.message())),
        answer => answer.map_err(failed),
    }
}

fn closed(name: &str) -> Error {
    Error::new(ErrorCode::CapabilityDenied, format!("the process `{name}` has ended, or been abandoned"))
}

fn accepted(name: &str, updated: std::result::Result<Option<String>, WorkflowUpdateError>) -> Result<()> {
    match updated {
        Ok(refusal) => refusal.map_or(Ok(()), |it: String| Err(unspelled(&it))),
        Err(WorkflowUpdateError::Failed(refusal)) => Err(unspelled(&refusal.message)),
        Err(WorkflowUpdateError::NotFound(_)) => Err(closed(name)),
        Err(WorkflowUpdateError::Rpc(status)) => Err(failed(format_args!(
            "{}; `inspect` shows whether it was taken, if a worker is running",
            status.message()
        ))),
        Err(error) => Err(failed(error)),
    }
}
