//! The two tools that every host has.

use algal_contract::admit::ToolSignature;
use algal_contract::{Digest, ErrorCode, Value, value};
use algal_runtime::{Reply, Runtime, Tool, ToolCall};

use super::{Mailboxes, RECEIVE, SEND};

const SEND_TOOL: &str = "mailbox.send.v1";

struct MailboxTool {
    name: &'static str,
    mailboxes: Mailboxes,
}

impl Mailboxes {
    /// The tool that waits for a message.
    pub const RECEIVE_TOOL: &str = "mailbox.receive.v1";

    /// The name and signature of each tool.
    pub fn signatures() -> [(&'static str, ToolSignature); 2] {
        let handle = |class: &str| value!({ "type": "cap", "capability": class });
        let signature = |inputs: Value, outputs: Value, most: u32| {
            let document = value!({ "inputs": inputs, "outputs": outputs, "effect": "write", "cost": 100, "maxOutputBytes": most });
            ToolSignature::parse(&document, &"mailbox").expect("the signature is sound")
        };
        let send =
            signature(value!({ "mailbox": handle(SEND), "message": "json" }), value!({ "id": "text" }), 256);
        let receive = signature(
            value!({ "mailbox": handle(RECEIVE) }),
            value!({ "id": "text", "message": "json" }),
            262_144,
        );
        [(SEND_TOOL, send), (Mailboxes::RECEIVE_TOOL, receive)]
    }

    /// Gives a runtime both tools, working on these mailboxes.
    pub fn connect(&self, runtime: Runtime) -> Runtime {
        Mailboxes::signatures().into_iter().fold(runtime, |runtime, (name, signature)| {
            runtime.with_tool(name, signature, MailboxTool { name, mailboxes: self.clone() })
        })
    }
}

impl Tool for MailboxTool {
    fn identity(&self) -> Option<Digest> {
        Some(
            value!({ "contract": "algal.process-tool-binding.v1", "tool": self.name, "driver": "builtin" })
                .digest(),
        )
    }

    fn call(&self, call: &ToolCall) -> Reply {
        let handle = call.inputs.get("mailbox").and_then(Value::as_str).unwrap_or_default();
        let result = match call.inputs.get("message").filter(|_| self.name == SEND_TOOL) {
            Some(message) => {
                self.mailboxes.send(handle, message, call.idempotency_key).map(|id| value!({ "id": id }))
            }
            None => self.mailboxes.receive(handle),
        };
        let code = result.as_ref().err().map(|error| error.code);
        let mut reply = Reply::from(result);
        match code {
            Some(ErrorCode::EffectSuspended) => reply.wake.push(handle.into()),
            // The store broke, perhaps halfway through.
            Some(ErrorCode::IoFailed | ErrorCode::ParseFailed) => reply = reply.uncertain(),
            _ => {}
        }
        reply
    }
}
