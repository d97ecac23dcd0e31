//! The tools that need no set-up: two for mailboxes, and two for time.

use std::time::Duration;

use algal_contract::admit::ToolSignature;
use algal_contract::duration::parse_duration;
use algal_contract::{Digest, Error, ErrorCode, Result, Value, value};
use algal_runtime::{Reply, Runtime, Time, Tool, ToolCall};

use crate::mailbox::{Mailboxes, RECEIVE, SEND};

/// A tool that every host has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BuiltIn {
    /// Puts a message in a mailbox.
    Send,
    /// Takes one, or waits for one.
    Receive,
    /// Reads the clock.
    Now,
    /// Waits for a time, and then reads the clock.
    Sleep,
}

/// One as a plain run has it. In a process, the journal makes these calls itself.
struct Connected(BuiltIn, Option<Mailboxes>);

impl BuiltIn {
    /// Every one.
    pub const ALL: [BuiltIn; 4] = [BuiltIn::Send, BuiltIn::Receive, BuiltIn::Now, BuiltIn::Sleep];

    /// What programs call it.
    pub fn name(self) -> &'static str {
        match self {
            BuiltIn::Send => "mailbox.send.v1",
            BuiltIn::Receive => "mailbox.receive.v1",
            BuiltIn::Now => "time.now.v1",
            BuiltIn::Sleep => "time.sleep.v1",
        }
    }

    /// The one of this name.
    pub fn named(name: &str) -> Option<BuiltIn> {
        BuiltIn::ALL.into_iter().find(|tool| tool.name() == name)
    }

    /// Whether it works on a store.
    pub fn is_for_mail(self) -> bool {
        matches!(self, BuiltIn::Send | BuiltIn::Receive)
    }

    /// Its ports, effect and cost.
    pub fn signature(self) -> ToolSignature {
        let handle = |class: &str| value!({ "type": "cap", "capability": class });
        let time = || value!({ "utc": "text", "unix-ms": "json" });
        let (inputs, outputs, most) = match self {
            BuiltIn::Send => {
                (value!({ "mailbox": handle(SEND), "message": "json" }), value!({ "id": "text" }), 256)
            }
            BuiltIn::Receive => {
                (value!({ "mailbox": handle(RECEIVE) }), value!({ "id": "text", "message": "json" }), 262_144)
            }
            BuiltIn::Now => (value!({}), time(), 256),
            BuiltIn::Sleep => (value!({ "duration": "text" }), time(), 256),
        };
        let effect = if self.is_for_mail() { "write" } else { "read" };
        let document = value!({ "inputs": inputs, "outputs": outputs, "effect": effect, "cost": 100, "maxOutputBytes": most });
        ToolSignature::parse(&document, &self.name()).expect("the signature is sound")
    }

    /// Gives a runtime all of them or, with no mailboxes, those for time.
    pub fn connect(runtime: Runtime, mailboxes: Option<&Mailboxes>) -> Runtime {
        let tools = BuiltIn::ALL.into_iter().filter(|tool| mailboxes.is_some() || !tool.is_for_mail());
        tools.fold(runtime, |runtime, tool| {
            runtime.with_tool(tool.name(), tool.signature(), Connected(tool, mailboxes.cloned()))
        })
    }

    pub(crate) fn identity(self) -> Digest {
        value!({ "contract": "algal.process-tool-binding.v1", "tool": self.name(), "driver": "builtin" })
            .digest()
    }
}

pub(crate) fn handle_of(call: &ToolCall) -> &str {
    call.inputs.get("mailbox").and_then(Value::as_str).unwrap_or_default()
}

pub(crate) fn message_of(call: &ToolCall) -> Value {
    call.inputs.get("message").cloned().unwrap_or_default()
}

/// When a sleep that began now would end.
pub(crate) fn end_of(call: &ToolCall) -> Result<Time> {
    Ok(Time::now().after(length_of_sleep(call.inputs.get("duration"))?))
}

pub(crate) fn length_of_sleep(written: Option<&Value>) -> Result<Duration> {
    let refusal = |error: Error| {
        Error::new(ErrorCode::ToolFailed, format!("{}: {}", BuiltIn::Sleep.name(), error.message))
    };
    parse_duration(written.and_then(Value::as_str).unwrap_or_default()).map_err(refusal)
}

pub(crate) fn clock() -> Value {
    reading(Time::now())
}

pub(crate) fn reading(now: Time) -> Value {
    value!({ "utc": now.to_string(), "unix-ms": now.0 })
}

/// Whether the store broke, as against refusing.
pub(crate) fn is_fault(error: &Error) -> bool {
    matches!(error.code, ErrorCode::IoFailed | ErrorCode::ParseFailed)
}

impl Tool for Connected {
    fn identity(&self) -> Option<Digest> {
        Some(self.0.identity())
    }

    fn call(&self, call: &ToolCall) -> Reply {
        let mailboxes = || self.1.as_ref().expect("it is connected only with mailboxes");
        let mut reply = Reply::from(match self.0 {
            BuiltIn::Send => mailboxes()
                .send(handle_of(call), &message_of(call), call.idempotency_key)
                .map(|id| value!({ "id": id })),
            BuiltIn::Receive => mailboxes().receive(handle_of(call)),
            BuiltIn::Now => Ok(clock()),
            BuiltIn::Sleep => {
                end_of(call).and_then(|end| call.cancel.sleep(Time::now().until(end))).map(|()| clock())
            }
        });
        match &reply.result {
            Err(error) if is_fault(error) => reply = reply.uncertain(),
            Err(error) if error.code == ErrorCode::EffectSuspended && self.0.is_for_mail() => {
                reply.wake.push(handle_of(call).into());
            }
            _ => {}
        }
        reply
    }
}
