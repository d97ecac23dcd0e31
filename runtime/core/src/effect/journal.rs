//! What a durable process adds to a run: keys of its own, a journal, and someone to give approvals.

use std::sync::Arc;
use std::time::Duration;

use algal_contract::receipt::Effect;
use algal_contract::{Digest, Result, Text, Value, value};

use super::{Call, EffectKind, Executor, Request, Services, ToolCall, met_outage};
use crate::Cancel;

/// Hears of each call that the checkpoint cannot answer, before it is made and after. An error from it ends the run
/// with no receipt.
pub trait Journal: Send + Sync {
    /// The record of this call, if an earlier try at the same run completed it. Otherwise the call is made. Given a
    /// `tool_call` that only touches the store, it may make that itself, so that the two commit together.
    fn before(&self, binding: &Binding, tool_call: Option<&ToolCall>) -> Result<Option<Effect>>;

    /// Whether an earlier try at the same run went on to other calls without making this one.
    fn has_passed_over(&self, binding: &Binding) -> bool;

    /// The call has ended.
    fn after(&self, effect: &Effect, ending: Ending) -> Result<()>;

    /// Keeps the answer to a request that was sent before its turn, in case this run does not come that far.
    fn keep_early(&self, turn: Digest, effect: &Effect) -> Result<()>;

    /// What an earlier run has kept so.
    fn early(&self, turn: Digest) -> Option<Effect>;

    /// Someone who refused a request has asked not to be tried again for this long.
    fn postpone(&self, wait: Duration);
}

/// How a call ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// With an answer or a failure. So does a chat request that times out, since it may be paid for each time it does.
    Known,
    /// With a failure that will pass, such as a broken connection. The program may handle it.
    Passing,
    /// A read, or a command that stands for a model, gave neither. The program may handle that.
    Unanswered,
    /// A write gave neither, or an executor that can act was cut off.
    UnknownWrite,
}

/// What a journal knows of a call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Binding {
    /// The digest of the request, which makes it the same call when a run is tried again.
    pub request_digest: Digest,
    /// That, made particular to the process.
    pub idempotency_key: Digest,
    /// Who is asked.
    pub executor: Text,
    /// How they are set up.
    pub configuration_digest: Digest,
    /// Whether asking twice does no harm.
    pub is_read: bool,
    /// Whether nothing outside this program will hear of it, so that a kill can leave no trace.
    pub is_local: bool,
}

/// The process that a run belongs to.
pub struct Process {
    /// Its name, which enters every idempotency key.
    pub name: Text,
    /// The journal of this dispatch.
    pub journal: Arc<dyn Journal>,
    /// Answers each approval that has no route, whatever other executors there are. It only ever reads.
    pub approver: Arc<dyn Executor>,
    /// Suspends the run at its next call. Unlike a cancellation, it lets those under way finish.
    pub stop: Cancel,
}

impl Ending {
    pub(crate) fn of(call: Call, binding: &Binding, effect: &Effect, is_uncertain: bool) -> Ending {
        match call.tool_call() {
            None if binding.is_read && met_outage(effect) => Ending::Passing,
            _ if effect.is_cut_off() => Ending::UnknownWrite,
            _ if !is_uncertain || effect.is_suspension() => Ending::Known,
            Some(tool_call) if tool_call.is_write => Ending::UnknownWrite,
            Some(_) if met_outage(effect) => Ending::Passing,
            None if binding.is_read => Ending::Known,
            _ => Ending::Unanswered,
        }
    }
}

impl Binding {
    /// The record of this call, had it ended so.
    pub fn ending(&self, result: Result<Value>) -> Effect {
        super::live::record(self.request_digest, &self.executor, result.into())
    }
}

/// The idempotency key of a request in the process of this name.
pub fn process_key(name: &str, request: Digest) -> Digest {
    value!({ "contract": "algal.process-effect.v1", "process": name, "requestDigest": request }).digest()
}

impl Process {
    pub(crate) fn key(&self, request: Digest) -> Digest {
        process_key(&self.name, request)
    }

    /// Whether this is what `approve` compiles to. A gate with other labels asks something else.
    pub(super) fn approves(request: &Request) -> bool {
        let labels = request.document.get("output").and_then(|output| output.get("labels")?.as_list());
        let count = 2 + usize::from(request.within().is_some());
        let has = |label: &str| {
            labels.is_some_and(|labels| labels.len() == count && labels.contains(&Value::from(label)))
        };
        request.kind == EffectKind::Gate && has("approve") && has("deny")
    }
}

impl Services {
    /// `None` if nobody would be asked.
    pub(crate) fn binding(&self, process: &Process, call: Call) -> Option<Binding> {
        let (executor, identity, is_read, is_script) = match call {
            Call::Model(request) | Call::Compaction(request) => {
                let executor = self.route(request)?;
                let is_read = executor.is_concurrent() || Arc::ptr_eq(executor, &process.approver);
                (executor.id().into(), executor.identity(), is_read, executor.is_script())
            }
            Call::ToolCell(call, _) | Call::ModelsTool(call) => {
                let tool = self.tools.get(&call.tool)?;
                (format!("tool:{}", call.tool).into(), tool.identity(), !call.is_write, tool.is_script())
            }
        };
        let request_digest = call.digest();
        let configuration_digest = identity.unwrap_or_else(|| value!({ "executor": &executor }).digest());
        Some(Binding {
            request_digest,
            idempotency_key: process.key(request_digest),
            executor,
            configuration_digest,
            is_read,
            is_local: is_script || self.is_stopping(),
        })
    }
}
