//! A call as data, so that one machine can find it and another make it.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use algal_contract::admit::ToolEffect;
use algal_contract::receipt::Effect;
use algal_contract::{Digest, Error, ErrorCode, Result, Text, Value};
use serde::{Deserialize, Serialize};

use super::deadline::with_deadline;
use super::journal::{Binding, Ending, Journal, Process};
use super::live::record;
use super::route::{NOBODY, Nobody};
use super::{Call, EffectKind, Refused, Reply, Request, Services, ToolCall};
use crate::{Cancel, Time};

/// Tells a call from every other of its run.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Turn {
    /// The calling cell.
    pub path: Text,
    /// How many effects come before it there.
    pub number: usize,
    /// The digest of its request.
    pub digest: Digest,
}

/// A call that a process needs made.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Errand {
    /// Which it is.
    pub turn: Turn,
    /// Its idempotency key.
    pub key: Digest,
    /// When it expires, if it is an `approve … within`, in milliseconds since 1970.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deadline: Option<i64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    timeout_ms: Option<u64>,
    task: Task,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Task {
    Model {
        request: Value,
        is_compaction: bool,
        may_call_tools: bool,
        attempts_left: usize,
        /// Why the attempt before was refused, and its answer, if it had one. That may be null.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        refused: Option<(String, Vec<Value>)>,
    },
    Tool {
        name: Text,
        inputs: Value,
        is_write: bool,
        is_for_agent: bool,
        /// Where the call is, if a model makes it from inside its own cell.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        by_model_at: Option<Text>,
    },
}

/// What decides which executor gets a request.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Route {
    kind: Text,
    names: [Option<Text>; 2],
}

/// Who makes a call.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Target {
    /// An executor's id, or `tool:` and a name.
    pub executor: Text,
    /// Whether asking twice does no harm.
    pub is_repeatable: bool,
}

/// What came of one try at an errand.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
#[expect(missing_docs, reason = "the variants explain their members")]
pub enum Performed {
    /// An answer, or a failure.
    Ended(Effect),
    /// A failure that stands only if the program handles it. If not, the call is made again, or else must be settled.
    Provisional { effect: Effect, is_repeatable: bool },
    /// Nothing was done, and nobody should try for so long.
    Obstructed { reason: String, wait_ms: u64 },
    /// It may have taken effect.
    Unknown { executor: Text, reason: String },
}

impl Errand {
    pub(crate) fn of(call: Call, path: &Text, number: usize, process: &Process) -> Errand {
        let (task, timeout) = match call {
            Call::Model(request) | Call::Compaction(request) => {
                let Request { document, may_call_tools, attempts_left, refused, .. } = request.clone();
                let refused = refused.map(|it| (it.fault, Vec::from_iter(it.answer)));
                let is_compaction = matches!(call, Call::Compaction(_));
                (
                    Task::Model { request: document, is_compaction, may_call_tools, attempts_left, refused },
                    request.timeout,
                )
            }
            Call::ToolCell(made, _) | Call::ModelsTool(made) => {
                let ToolCall { tool, inputs, is_write, is_for_agent, path, .. } = made.clone();
                let by_model_at = matches!(call, Call::ModelsTool(_)).then_some(path);
                (
                    Task::Tool { name: tool, inputs: inputs.into(), is_write, is_for_agent, by_model_at },
                    made.timeout,
                )
            }
        };
        Errand {
            turn: Turn { path: path.clone(), number, digest: call.digest() },
            key: process.key(call.digest()),
            deadline: None,
            timeout_ms: timeout.map(|it| it.as_millis() as u64),
            task,
        }
    }

    /// The tool's name and inputs, if it is a tool that is called.
    pub fn tool(&self) -> Option<(&Text, &Value)> {
        if let Task::Tool { name, inputs, .. } = &self.task { Some((name, inputs)) } else { None }
    }

    /// Who makes it, if that is a tool. Otherwise only a host can say, from the route.
    pub fn target(&self) -> std::result::Result<Target, Route> {
        match &self.task {
            Task::Tool { name, is_write, .. } => {
                Ok(Target { executor: format!("tool:{name}").into(), is_repeatable: !is_write })
            }
            Task::Model { request, .. } => {
                let name = |field| request.get("route")?.get(field)?.as_text().cloned();
                let kind = request.get("kind").and_then(Value::as_text).cloned().unwrap_or_default();
                Err(Route { kind, names: ["provider", "preset"].map(name) })
            }
        }
    }

    /// The request, if only a person may answer it.
    pub fn question(&self) -> Option<Request> {
        let is_unrouted = |route: Route| route.names.iter().flatten().all(|name| name.is_empty());
        let request = self.request(&Services::default())?;
        (Process::approves(&request) && self.target().is_err_and(is_unrouted)).then_some(request)
    }

    /// How long it waits, if it is an `approve … within`.
    pub fn within(&self) -> Option<Result<Duration>> {
        self.request(&Services::default())?.within()
    }

    /// The record of it, had `executor` given this reply.
    pub fn ending(&self, executor: &str, reply: Reply) -> Effect {
        let effect = record(self.turn.digest, executor, reply);
        match self.request(&Services::default()) {
            Some(request) => with_deadline(effect, Call::Model(&request)),
            None => effect,
        }
    }

    fn cell_id(&self) -> &str {
        self.turn.path.rsplit('/').next().unwrap_or_default()
    }

    fn request(&self, services: &Services) -> Option<Request> {
        let Task::Model { request, may_call_tools, attempts_left, refused, .. } = self.task.clone() else {
            return None;
        };
        Some(Request {
            kind: EffectKind::named(request.get("kind")?.as_str()?)?,
            document: request,
            digest: self.turn.digest,
            cell_id: self.cell_id().into(),
            path: self.turn.path.clone(),
            timeout: self.timeout_ms.map(Duration::from_millis),
            deadline: self.deadline.map(Time),
            cancel: Cancel::new(),
            may_call_tools,
            refused: refused.map(|(fault, mut answer)| Refused { answer: answer.pop(), fault }),
            token_limit: None,
            attempts_left,
            beside: services.beside.clone(),
        })
    }

    fn tool_call(&self, services: &Services) -> Option<ToolCall> {
        let Task::Tool { name, inputs, is_write, is_for_agent, by_model_at } = self.task.clone() else {
            return None;
        };
        Some(ToolCall {
            tool: name,
            inputs: inputs.as_map()?.clone(),
            path: by_model_at.unwrap_or_else(|| self.turn.path.clone()),
            digest: self.turn.digest,
            is_write,
            is_for_agent,
            idempotency_key: self.key,
            timeout: self.timeout_ms.map(Duration::from_millis),
            cancel: Cancel::new(),
            beside: services.beside.clone(),
        })
    }
}

impl Performed {
    /// Nothing was done, for this reason.
    pub fn obstructed(reason: impl Into<String>) -> Performed {
        Performed::Obstructed { reason: reason.into(), wait_ms: 0 }
    }
}

impl Services {
    pub(crate) fn target(&self, Route { kind, names }: &Route) -> Result<Target> {
        let found = EffectKind::named(kind)
            .and_then(|kind| self.executor_for(kind, names.each_ref().map(|it| it.as_deref())));
        let wanted =
            names.iter().flatten().next().map_or("a model".into(), |name| format!("the route `{name}`"));
        let lack = || {
            Error::new(
                ErrorCode::EffectUnbound,
                format!("this needs {wanted}, and no executor was given for it"),
            )
        };
        found
            .map(|it| Target { executor: it.id().into(), is_repeatable: it.is_concurrent() })
            .ok_or_else(lack)
    }

    pub(crate) fn run_errand(&self, errand: &Errand, repeatable: bool) -> Performed {
        let heard = Arc::new(Unjournaled::default());
        let process = Arc::new(Process::unjournaled(Text::default(), heard.clone()));
        let services = Services { process: Some(process.clone()), ..self.clone() };
        let (request, tool_call) = (errand.request(&services), errand.tool_call(&services));
        let call = match (&errand.task, &request, &tool_call) {
            (Task::Model { is_compaction: true, .. }, Some(request), _) => Call::Compaction(request),
            (_, Some(request), _) => Call::Model(request),
            (Task::Tool { by_model_at: Some(_), .. }, _, Some(call)) => Call::ModelsTool(call),
            (.., Some(call)) => Call::ToolCell(call, errand.cell_id()),
            _ => return Performed::obstructed("this host does not know such a call"),
        };
        let Some(binding) = services.binding(&process, call) else {
            return Performed::obstructed(format!(
                "this host lacks the tool `{}`",
                errand.tool().map_or("", |it| it.0)
            ));
        };
        let writes = |call: &ToolCall| {
            services.signatures.get(&call.tool).is_some_and(|it| it.effect == ToolEffect::Write)
        };
        if repeatable
            && binding.executor != NOBODY
            && (!binding.is_read || tool_call.as_ref().is_some_and(writes))
        {
            return Performed::obstructed(format!(
                "{} is not one that may be asked twice here",
                binding.executor
            ));
        }
        let unknown = |reason| Performed::Unknown { executor: binding.executor.clone(), reason };
        let (effect, is_uncertain) = match services.perform(call) {
            Ok(attempt) => (attempt.effect, attempt.is_uncertain),
            // No thread could be started for it.
            Err(fault) => return Performed::obstructed(fault.message),
        };
        let reason = effect.result.as_ref().err().map(|it| it.message.clone()).unwrap_or_default();
        match Ending::of(call, &binding, &effect, is_uncertain) {
            Ending::Known if effect.is_suspension() => {
                Performed::Obstructed { reason, wait_ms: heard.wait_ms() }
            }
            Ending::Known => Performed::Ended(effect),
            Ending::Passing => Performed::Provisional { effect, is_repeatable: true },
            Ending::Unanswered => Performed::Provisional { effect, is_repeatable: binding.is_read },
            Ending::UnknownWrite => unknown(reason),
        }
    }
}

impl Process {
    pub(crate) fn unjournaled(name: Text, journal: Arc<Unjournaled>) -> Process {
        Process { name, journal, approver: Arc::new(Nobody), stop: Cancel::new() }
    }
}

/// Someone else keeps the record. This only hears how long a refusal lasts.
#[derive(Default)]
pub(crate) struct Unjournaled(Mutex<Duration>);

impl Unjournaled {
    fn wait_ms(&self) -> u64 {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).as_millis() as u64
    }
}

impl Journal for Unjournaled {
    fn before(&self, _: &Binding, _: Option<&ToolCall>) -> Result<Option<Effect>> {
        Ok(None)
    }

    fn has_passed_over(&self, _: &Binding) -> bool {
        false
    }

    fn after(&self, _: &Effect, _: Ending) -> Result<()> {
        Ok(())
    }

    fn keep_early(&self, _: Digest, _: &Effect) -> Result<()> {
        Ok(())
    }

    fn early(&self, _: Digest) -> Option<Effect> {
        None
    }

    fn postpone(&self, wait: Duration) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = wait;
    }
}
