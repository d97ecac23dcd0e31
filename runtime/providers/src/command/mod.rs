//! Shell commands as executors and as tools.

mod exchange;
mod protocol;

use std::path::Path;
use std::time::Duration;

use algal_contract::{Digest, Map, Value, value};
use algal_runtime::{EffectKind, Executor, Reply, Request, Tool, ToolCall};
use protocol::Shell;

use crate::Notify;

const EXECUTOR_TIMEOUT_MS: u64 = 120_000;
pub(crate) const TOOL_TIMEOUT_MS: u64 = 30_000;
const MAX_ANSWER_BYTES: usize = 1_048_576;

/// Answers every kind of request by starting `sh -c COMMAND`.
pub struct CommandExecutor {
    id: String,
    subject: String,
    configuration: Digest,
    shell: Shell,
}

impl CommandExecutor {
    /// Without a name, its id is `cmd:` and a digest. Without a folder, it runs in the caller's. The folder is
    /// no part of either digest, so that receipts are the same on every machine.
    pub fn new(
        name: Option<&str>,
        command: &str,
        folder: Option<&Path>,
        timeout_ms: Option<u64>,
        notify: Notify,
    ) -> CommandExecutor {
        let options = Map::of_present([("timeoutMs", timeout_ms.map(Value::from))]);
        let unnamed = format!("cmd:{}", value!({ "command": command, "options": options }).digest());
        let timeout_ms = timeout_ms.unwrap_or(EXECUTOR_TIMEOUT_MS);
        let configuration = value!({ "argv": ["sh", "-c", command], "cwd": null, "kind": "command", "timeoutMs": timeout_ms });
        CommandExecutor {
            id: name.map_or(unnamed, String::from),
            // Never the command itself, which may spell out a credential.
            subject: name.map_or("the executor command".into(), |name| format!("executor {name}")),
            configuration: configuration.digest(),
            shell: Shell {
                script: command.into(),
                folder: folder.map(Path::to_owned),
                max_stdout: MAX_ANSWER_BYTES,
                timeout: Duration::from_millis(timeout_ms),
                notify,
            },
        }
    }
}

impl Executor for CommandExecutor {
    fn id(&self) -> &str {
        &self.id
    }

    fn execute(&self, request: &Request) -> Reply {
        let mut reply = self.shell.ask(&self.subject, &request.document, request.timeout).without_retry();
        reply.configuration_digest = Some(self.configuration);
        reply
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

/// A tool that starts `sh -c COMMAND` for each call.
pub struct CommandTool {
    identity: Digest,
    shell: Shell,
}

impl CommandTool {
    /// `identity` is what a journal knows it by. It does not enter the receipt.
    pub fn new(
        command: &str,
        folder: &Path,
        max_output_bytes: usize,
        timeout_ms: Option<u64>,
        identity: Digest,
        notify: Notify,
    ) -> CommandTool {
        let shell = Shell {
            script: command.into(),
            folder: Some(folder.into()),
            max_stdout: max_output_bytes,
            timeout: Duration::from_millis(timeout_ms.unwrap_or(TOOL_TIMEOUT_MS)),
            notify,
        };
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
        self.shell.ask(&format!("tool {}", call.tool), &request, call.timeout)
    }

    fn identity(&self) -> Option<Digest> {
        Some(self.identity)
    }
}
