//! The child's side of a crash: running `crash.algal` until it is killed, and recovering it.

use std::io::{self, Write};
use std::path::PathBuf;

use algal::ToolCall;
use algal::process::Mailboxes;
use algal_contract::admit::ToolSignature;
use algal_contract::{Digest, Map, Value, value};

use super::folder::Folder;
use super::workflow::Workflow;
use crate::commands::{parse_digest, succeed};
use crate::exit::{Exit, Result};
use crate::process;

pub(super) const NAME: &str = "crash";
/// The line by which the child says that it is inside the tool.
pub(super) const STALLED: &str = "stalled\n";
/// One for the send that completes, and one for the tool's own.
pub(super) const MAILBOXES: [&str; 2] = ["prefix", "pending"];
const TOOL: &str = "demo.stall.v1";

#[derive(clap::Args)]
pub(super) struct Args {
    root: PathBuf,
    /// How the tool is declared
    #[arg(value_parser = ["read", "write"])]
    mode: String,
    /// Recover this uncertain head, in place of starting
    #[arg(long, value_name = "DIGEST", value_parser = parse_digest)]
    recover: Option<Digest>,
}

fn signature(mode: &str) -> algal_contract::Result<ToolSignature> {
    let signature = value!({
        "inputs": { "mailbox": { "type": "cap", "capability": "mailbox-send" } }, "outputs": { "id": "text" },
        "effect": mode, "cost": 100, "maxOutputBytes": 256,
    });
    ToolSignature::parse(&signature, &TOOL)
}

impl Args {
    pub(super) fn run(self) -> Result {
        let Args { root, mode, recover } = self;
        let folder = if recover.is_some() { Folder::at(&root)? } else { Folder::create(&root)? };
        let (mailboxes, is_write) = (folder.mailboxes(), mode == "write");
        let stall = move |call: &ToolCall| -> algal_contract::Result<Value> {
            if is_write {
                let handle = call.inputs.get("mailbox").and_then(Value::as_str).unwrap_or_default();
                // With a new key each time, the mailbox would show a repeat instead of absorbing it.
                mailboxes.send(handle, &"never acknowledged".into(), Mailboxes::random()?)?;
            }
            if recover.is_none() {
                wait_to_be_killed();
            }
            Ok(value!({ "id": "recovered" }))
        };
        let host = folder.host().tool(TOOL, signature(&mode)?, stall).build()?;
        let moved = match recover {
            Some(intent) => host.processes().recover(NAME, intent),
            None => {
                let source = include_str!("crash.algal").replace("read tool", &format!("{mode} tool"));
                Workflow { name: NAME, source: &source, mailboxes: MAILBOXES }.create(
                    &folder,
                    &host,
                    Map::new(),
                )?;
                host.processes().tick(NAME)
            }
        };
        succeed(&moved.map_err(process::stopped)?.head().to_value())
    }
}

/// The parent holds standard input open, so a child whose parent has died does not linger.
fn wait_to_be_killed() -> ! {
    _ = io::stdout().write_all(STALLED.as_bytes()).and_then(|()| io::stdout().flush());
    _ = io::copy(&mut io::stdin(), &mut io::sink());
    std::process::exit(Exit::CouldNotRun as i32)
}
