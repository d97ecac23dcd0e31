//! What a durable process adds to a run: keys of its own, a journal, and someone to give approvals.

use std::sync::Arc;

use algal_contract::receipt::Effect;
use algal_contract::{Digest, Result, Text, Value, value};

use super::{Call, EffectKind, Executor, Request, Services};

/// Hears of each call that the checkpoint cannot answer, before it is made and after.
pub trait Journal: Send + Sync {
    /// The record of this call, if an earlier try at the same run completed it. Otherwise the call is made.
    fn before(&self, binding: &Binding) -> Result<Option<Effect>>;

    /// Whether an earlier try at the same run went on to other calls without making this one.
    fn has_passed_over(&self, binding: &Binding) -> bool;

    /// The call has ended. An error from this or from `before` ends the run with no receipt.
    fn after(&self, effect: &Effect, is_uncertain: bool) -> Result<()>;
}

/// What makes a call the same call when a run is tried again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Binding {
    /// The digest of the request.
    pub request_digest: Digest,
    /// That, made particular to the process.
    pub idempotency_key: Digest,
    /// Who is asked.
    pub executor: Text,
    /// How they are set up.
    pub configuration_digest: Digest,
    /// Whether asking twice does no harm.
    pub is_read: bool,
}

/// The process that a run belongs to.
pub struct Process {
    /// Its name, which enters every idempotency key.
    pub name: Text,
    /// The journal of this dispatch.
    pub journal: Option<Arc<dyn Journal>>,
    /// Answers each approval that has no route, whatever other executors there are. It only ever reads.
    pub approver: Arc<dyn Executor>,
}

impl Process {
    pub(crate) fn key(&self, request: Digest) -> Digest {
        value!({ "contract": "algal.process-effect.v1", "process": &self.name, "requestDigest": request })
            .digest()
    }

    /// Whether this is what `approve` compiles to. A gate with other labels asks something else.
    pub(super) fn approves(request: &Request) -> bool {
        let labels = request.document.get("output").and_then(|output| output.get("labels")?.as_list());
        let has = |label: &str| {
            labels.is_some_and(|labels| labels.len() == 2 && labels.contains(&Value::from(label)))
        };
        request.kind == EffectKind::Gate && has("approve") && has("deny")
    }
}

impl Services {
    /// `None` if nobody would be asked.
    pub(super) fn binding(&self, process: &Process, call: Call) -> Option<Binding> {
        let (executor, identity, is_read) = match call {
            Call::Model(request) | Call::Compaction(request) => {
                let executor = self.route(request)?;
                (executor.id().into(), executor.identity(), Arc::ptr_eq(executor, &process.approver))
            }
            Call::ToolCell(call, _) | Call::ModelsTool(call) => {
                (format!("tool:{}", call.tool).into(), self.tools.get(&call.tool)?.identity(), !call.is_write)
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
        })
    }
}
