//! The one place where a run reaches a model or a tool.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use algal_contract::admit::ToolSignature;
use algal_contract::names::cut_to_units;
use algal_contract::receipt::{self, Effect};
use algal_contract::{Digest, Error, ErrorCode, Reason, Result, Text, Value};

use super::journal::Process;
use super::meter::{Admission, Meter};
use super::patience::Patience;
use super::{Activity, Beside, EffectKind, Executor, Obstacle, Reply, Request, Tool, ToolCall, write};
use crate::Cancel;

/// An answer lies this far down in a receipt: `cells`, the path, `outputs`, the port.
const ANSWER_DEPTH: u16 = 4;

/// Something that only the world outside the run can answer.
#[derive(Clone, Copy)]
pub(crate) enum Call<'a> {
    Model(&'a Request),
    /// The request that compacts a tool log.
    Compaction(&'a Request),
    /// A `tool` cell, with its id.
    ToolCell(&'a ToolCall, &'a str),
    ModelsTool(&'a ToolCall),
}

/// How a live call ended.
pub(crate) struct Attempt {
    pub(crate) effect: Effect,
    pub(crate) is_uncertain: bool,
}

impl<'a> Call<'a> {
    pub(crate) fn request(self) -> Option<&'a Request> {
        if let Call::Model(request) | Call::Compaction(request) = self { Some(request) } else { None }
    }

    pub(crate) fn digest(self) -> Digest {
        match self {
            Call::Model(request) | Call::Compaction(request) => request.digest,
            Call::ToolCell(call, _) | Call::ModelsTool(call) => call.digest,
        }
    }

    pub(crate) fn tool_call(self) -> Option<&'a ToolCall> {
        if let Call::ToolCell(call, _) | Call::ModelsTool(call) = self { Some(call) } else { None }
    }

    pub(crate) fn is_tool(self) -> bool {
        self.tool_call().is_some()
    }

    /// The record of a model request that no executor serves.
    pub(crate) fn unbound(self) -> Effect {
        let reply = Reply::from(Err(Reason::NoExecutor.into()));
        record(self.digest(), "unbound", reply.without_retry())
    }

    pub(super) fn timed_out(self, limit: Duration) -> Reply {
        let subject = match self {
            Call::Model(request) | Call::Compaction(request) => {
                format!("cell \"{}\" effect", request.cell_id)
            }
            Call::ToolCell(_, id) => format!("tool cell \"{id}\""),
            Call::ModelsTool(call) => format!("agent tool {}", call.tool),
        };
        let message = format!("{subject} exceeded maxEffectMs {}", limit.as_millis());
        Reply::error(ErrorCode::BudgetExhausted, message).uncertain()
    }
}

/// The host's executors and tools.
#[derive(Clone, Default)]
pub(crate) struct Services {
    pub(crate) executors: Vec<Arc<dyn Executor>>,
    pub(crate) routes: BTreeMap<Text, Arc<dyn Executor>>,
    pub(crate) tools: BTreeMap<Text, Arc<dyn Tool>>,
    pub(crate) signatures: BTreeMap<Text, Arc<ToolSignature>>,
    pub(crate) process: Option<Arc<Process>>,
    pub(crate) beside: Beside,
    pub(crate) cancel: Option<Cancel>,
    pub(crate) meter: Meter,
    /// Each gets every request of a kind that it serves, whatever the route.
    pub(crate) sole: Vec<Arc<dyn Executor>>,
    pub(crate) suspends_at: Option<fn(Obstacle) -> bool>,
}

impl Services {
    /// Makes a live call. Every one passes through here, and none that replay could answer does.
    ///
    /// A failed call is still a record. An error means that the host broke, and the run has no receipt.
    pub(crate) fn perform(&self, call: Call) -> Result<Attempt> {
        self.perform_admitted(call, None)
    }

    /// The same, for a request that may have been [admitted](Self::admit) already.
    pub(crate) fn perform_admitted(&self, call: Call, admission: Option<Admission>) -> Result<Attempt> {
        let (path, executor) = match call {
            Call::Model(request) | Call::Compaction(request) => match self.route(request) {
                Some(executor) => (&request.path, executor.id().to_owned()),
                None => return Ok(Attempt { effect: call.unbound(), is_uncertain: false }),
            },
            Call::ToolCell(tool_call, _) | Call::ModelsTool(tool_call) => {
                (&tool_call.path, format!("tool:{}", tool_call.tool))
            }
        };
        let process = self.process.as_deref();
        if let Some(effect) = call.request().and_then(|request| self.kept_early(request)) {
            return Ok(Attempt { effect, is_uncertain: false });
        }
        // The approver must keep its question, or a process would wait at one that cannot be shown.
        if self.is_stopping() && !self.is_for_approver(call) {
            let effect = record(call.digest(), &executor, Reply::cancelled());
            return Ok(Attempt { effect, is_uncertain: false });
        }
        let reservations = match admission.or_else(|| Some(self.admit(call.request()?, false))) {
            Some(Admission::Refused(mut error)) => {
                // A process waits until its set-up has been mended.
                error.code = if process.is_some() { ErrorCode::EffectSuspended } else { error.code };
                let effect = record(call.digest(), &executor, Reply::from(Err(error)).without_retry());
                return Ok(Attempt { effect, is_uncertain: false });
            }
            Some(Admission::Granted(reservations)) => reservations,
            None => Vec::new(),
        };
        self.tell(Activity::Started { path, executor: &executor });
        let reply = match call {
            Call::Model(request) | Call::Compaction(request) => {
                self.pay_for(request, reservations, |request| {
                    let model = self.route(request).and_then(|executor| executor.model());
                    self.tell(Activity::Asking { request, executor: &executor, model });
                    self.ask_model(call, request)
                })?
            }
            Call::ToolCell(tool_call, _) | Call::ModelsTool(tool_call) => self.call_tool(call, tool_call)?,
        };
        let (is_uncertain, not_taken) = (reply.uncertain, reply.not_taken);
        let mut effect = record(call.digest(), &executor, reply);
        if let Some(is_chosen) = self.suspends_at {
            let is_lost = is_uncertain
                && call.request().and_then(|it| self.route(it)).is_some_and(|it| it.is_concurrent());
            // A write that may have been made must never look as if it could be sent again.
            let obstacle = Obstacle::of(&effect, not_taken, is_lost)
                .filter(|it| is_chosen(*it) && !effect.is_uncertain_write());
            if let Some((obstacle, error)) = obstacle.zip(effect.result.as_mut().err()) {
                self.tell(Activity::Obstructed { path, executor: &executor, obstacle, error });
                (error.code, effect.retryable) = (ErrorCode::EffectSuspended, false);
            }
        }
        if let Some(process) = process {
            not_taken.into_iter().for_each(|wait| process.journal.postpone(wait));
            // The signal that stops this program may have ended the child that was answering.
            let was_ended = process.stop.is_cancelled() && !call.tool_call().is_some_and(|it| it.is_write);
            let waits = if is_uncertain { was_ended } else { not_taken.is_some() || lacks_set_up(&effect) };
            // A process outlasts an outage, and waits until its set-up has been mended.
            if let Some(error) = effect.result.as_mut().err().filter(|_| waits) {
                (error.code, effect.retryable) = (ErrorCode::EffectSuspended, false);
            }
        }
        self.tell(Activity::Finished { path, effect: &effect });
        Ok(Attempt { effect, is_uncertain })
    }

    /// The answer that an earlier dispatch of the process fetched before its turn.
    pub(crate) fn kept_early(&self, request: &Request) -> Option<Effect> {
        self.process.as_ref()?.journal.early(request.turn())
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.cancel.as_ref().is_some_and(Cancel::is_cancelled)
    }

    /// Whether no further call may start.
    pub(crate) fn is_stopping(&self) -> bool {
        self.is_cancelled() || self.process.as_ref().is_some_and(|process| process.stop.is_cancelled())
    }

    pub(super) fn is_for_approver(&self, call: Call) -> bool {
        let executor = call.request().and_then(|request| self.route(request));
        executor.zip(self.process.as_ref()).is_some_and(|(it, process)| Arc::ptr_eq(it, &process.approver))
    }

    pub(crate) fn tell(&self, activity: Activity) {
        self.beside.observer.iter().for_each(|observer| observer(activity));
    }

    fn ask_model(&self, call: Call, request: &Request) -> Result<Reply> {
        match request.within() {
            None => self.ask_executor(call, request),
            Some(Ok(_)) => self.ask_within(call, request),
            Some(Err(unreadable)) => Ok(Reply::from(Err(unreadable)).without_retry()),
        }
    }

    pub(super) fn ask_executor(&self, call: Call, request: &Request) -> Result<Reply> {
        let executor = self.route(request).expect("only a routed request is sent");
        let patience = Patience { limit: request.timeout, cancel: self.cancel.as_ref() };
        let mut reply = if patience.is_endless() || executor.is_script() {
            executor.execute(request)
        } else if patience.limit.is_none() && executor.heeds_cancel() {
            patience.unless_cancelled(executor.execute(request))
        } else {
            let (executor, request) = (Arc::clone(executor), request.clone());
            patience.wait_for(call, move || executor.execute(&request))?
        };
        // The signal that stops a worker may have ended the child that was answering.
        let is_cut_off = reply.result.as_ref().is_err_and(|error| {
            Reason::of(error) == Some(Reason::Cancelled) || (reply.uncertain && self.is_stopping())
        });
        let may_have_acted =
            !executor.allows_retries() && request.kind != EffectKind::Gate && reply.not_taken.is_none();
        if is_cut_off && may_have_acted {
            reply = Reply { result: Err(Reason::CutOff.into()), ..reply.uncertain() };
        }
        reply.retryable &= executor.allows_retries() || matches!(call, Call::Compaction(_));
        Ok(reply)
    }

    fn call_tool(&self, call: Call, tool_call: &ToolCall) -> Result<Reply> {
        self.tell(Activity::Calling { call: tool_call });
        let name = &tool_call.tool;
        let Some((tool, signature)) = self.tools.get(name).zip(self.signatures.get(name)) else {
            return Ok(Reply::error(
                ErrorCode::EffectUnbound,
                format!("{name}: the host has only its signature"),
            ));
        };
        // Walking away from a write would leave its outcome unknown.
        let cancel = self.cancel.as_ref().filter(|_| !tool_call.is_write);
        let patience = Patience { limit: tool_call.timeout, cancel };
        let mut reply = if patience.is_endless() || tool.is_script() {
            tool.call(tool_call)
        } else {
            let (tool, tool_call) = (Arc::clone(tool), tool_call.clone());
            patience.wait_for(call, move || tool.call(&tool_call))?
        };
        if tool_call.is_write && !tool.is_script() {
            reply = write::settle(tool_call, signature, reply);
        }
        if reply.result.as_ref().is_ok_and(|output| output.as_map().is_none()) {
            reply.result = Err(ToolCall::not_ports(name));
        }
        Ok(reply)
    }
}

impl ToolCall {
    pub(crate) fn not_ports(tool: &str) -> Error {
        Error::new(ErrorCode::ToolFailed, format!("{tool}: output must be a JSON object of ports"))
    }
}

/// Whether there was no executor, credential or tool to make the call. A script that has no answer is not such a
/// case, since that is its one way to play a model that fails.
pub(crate) fn lacks_set_up(effect: &Effect) -> bool {
    effect.executor != "scripted"
        && effect.result.as_ref().is_err_and(|error| error.code == ErrorCode::EffectUnbound)
}

/// Turns a reply into a record that a receipt can hold and that can be read back.
pub(super) fn record(request_digest: Digest, executor: &str, reply: Reply) -> Effect {
    let Reply { result, retryable, mut usage, cached, configuration_digest, wake, .. } = reply;
    if let Some(model) = usage.as_mut().and_then(|usage| usage.model.as_mut()) {
        *model = cut_to_units(model, receipt::MAX_MODEL_UNITS).into();
    }
    let executor = cut_to_units(executor, receipt::MAX_EXECUTOR_UNITS).into();
    let result = result.and_then(check_depth).map_err(cut_message);
    let mut effect =
        Effect { request_digest, executor, result, retryable, usage, cached, configuration_digest, wake };
    if effect.is_suspension() {
        effect.retryable = false;
    } else {
        effect.wake.clear();
    }
    if (effect.usage.is_some() || !effect.wake.is_empty())
        && let Err(fault) = Effect::parse(&effect.to_value())
    {
        let result = Err(Error::new(ErrorCode::Internal, format!("unusable reply: {}", fault.message)));
        return Effect { result, retryable: false, usage: None, wake: Vec::new(), ..effect };
    }
    effect
}

pub(super) fn check_depth(answer: Value) -> Result<Value> {
    const MAX: u16 = receipt::MAX_DEPTH - ANSWER_DEPTH;
    if answer.as_text().is_some() || answer.measures().depth <= MAX {
        return Ok(answer);
    }
    Err(Error::new(ErrorCode::EffectUnparseable, format!("answer nests deeper than {MAX} levels")))
}

fn cut_message(mut error: Error) -> Error {
    error.message.truncate(cut_to_units(&error.message, receipt::MAX_MESSAGE_UNITS).len());
    error
}

/// Whether the call was sent, and what came back shows a fault of the service and none of the request.
pub(crate) fn met_outage(effect: &Effect) -> bool {
    let reason = effect.result.as_ref().err().and_then(Reason::of);
    matches!(
        reason,
        Some(Reason::BrokeOff { .. } | Reason::ReplyNotJson { .. } | Reason::ServerOutOfService { .. })
    )
}
