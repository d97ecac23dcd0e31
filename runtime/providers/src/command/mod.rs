//! Shell commands as executors and as tools.

mod errand;
mod exchange;
mod images;
mod outlet;
mod protocol;

use algal_contract::{Digest, Map, Result, Value, value};
use algal_runtime::{EffectKind, Executor, Reply, Request, Tool, ToolCall};
pub use errand::{Ending, Errand, Ran};
use protocol::Shell;

use crate::children::TOOL_TIMEOUT_MS;
use crate::{Launch, Notify};

const EXECUTOR_TIMEOUT_MS: u64 = 120_000;
const MAX_ANSWER_BYTES: usize = 1_048_576;

/// Answers every kind of request by starting a shell command.
pub struct CommandExecutor {
    id: String,
    subject: String,
    configuration: Digest,
    shell: Shell,
}

impl CommandExecutor {
    /// Without a name, its id is `cmd:` and a digest. The folder is no part of either digest, so that receipts are
    /// the same on every machine.
    pub fn new(
        name: Option<&str>,
        launch: Launch,
        timeout_ms: Option<u64>,
        notify: Notify,
    ) -> CommandExecutor {
        let command = launch.script.as_str();
        let options = Map::of_present([("timeoutMs", timeout_ms.map(Value::from))]);
        let unnamed = format!("cmd:{}", value!({ "command": command, "options": options }).digest());
        let timeout_ms = timeout_ms.unwrap_or(EXECUTOR_TIMEOUT_MS);
        let configuration = value!({ "argv": ["sh", "-c", command], "cwd": null, "kind": "command", "timeoutMs": timeout_ms });
        CommandExecutor {
            id: name.map_or(unnamed, String::from),
            // Never the command itself, which may spell out a credential.
            subject: name.map_or("the executor command".into(), |name| format!("executor {name}")),
            configuration: configuration.digest(),
            shell: Shell::new(launch, MAX_ANSWER_BYTES, timeout_ms, notify),
        }
    }
}

impl Executor for CommandExecutor {
    fn id(&self) -> &str {
        &self.id
    }

    fn execute(&self, request: &Request) -> Reply {
        let body = &request.document;
        request.tell(algal_runtime::Activity::Sent {
            path: &request.path,
            target: &self.subject,
            headers: &[],
            body,
        });
        let ask = |body: &Value| self.shell.ask(&self.subject, body, request.timeout, &request.cancel, None);
        let mut reply = images::with_files(body, |digest| request.image(digest), ask).without_retry();
        reply.configuration_digest = Some(self.configuration);
        reply
    }

    fn check(&self) -> Result<()> {
        self.shell.check()
    }

    fn serves(&self, _: EffectKind) -> bool {
        true
    }

    fn allows_retries(&self) -> bool {
        false
    }

    fn identity(&self) -> Option<Digest> {
        Some(self.configuration)
    }
}

/// A tool that starts a shell command for each call.
pub struct CommandTool {
    identity: Digest,
    shell: Shell,
}

impl CommandTool {
    /// `identity` is what a journal knows it by. It does not enter the receipt.
    pub fn new(
        launch: Launch,
        max_output_bytes: usize,
        timeout_ms: Option<u64>,
        identity: Digest,
        notify: Notify,
    ) -> CommandTool {
        let shell = Shell::new(launch, max_output_bytes, timeout_ms.unwrap_or(TOOL_TIMEOUT_MS), notify);
        CommandTool { identity, shell }
    }
}

impl Tool for CommandTool {
    fn call(&self, call: &ToolCall) -> Reply {
        let request = value!({
            "idempotencyKey": call.idempotency_key.to_string(),
            "inputs": call.inputs.clone(),
            "requestDigest": call.digest.to_string(),
        });
        let subject = format!("tool {}", call.tool);
        let ask = |body: &Value| self.shell.ask(&subject, body, call.timeout, &call.cancel, Some(call));
        images::with_files(&request, |digest| call.image(digest), ask)
    }

    fn check(&self) -> Result<()> {
        self.shell.check()
    }

    fn identity(&self) -> Option<Digest> {
        Some(self.identity)
    }
}
