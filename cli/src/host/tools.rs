//! Giving a runtime the host's tools: their signatures alone, or ready to be called.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry as Slot;

use algal_compiler::Tool;
use algal_contract::admit::{Graph, ToolSignature};
use algal_contract::manifest::CellKind;
use algal_contract::{Error, ErrorCode, Result, Text, Value};
use algal_process::Mailboxes;
use algal_providers::{CommandTool, McpServer, Notify};
use algal_runtime::{Runtime, ScriptedTool};

use super::registry::{Entry, Exec, Registry};
use super::{Project, progress};
use crate::files;
use crate::program::Program;

pub(crate) type Signatures = BTreeMap<Text, ToolSignature>;

/// The signature of each tool that the host has, which is all that admitting and verifying need.
pub(super) fn signatures(registry: &Registry) -> Signatures {
    let built_in = Mailboxes::signatures().map(|(name, signature)| (name.into(), signature));
    built_in
        .into_iter()
        .chain(registry.iter().map(|(name, entry)| (name.clone(), entry.signature.clone())))
        .collect()
}

pub(super) fn declare(runtime: Runtime, signatures: Signatures) -> Runtime {
    signatures
        .into_iter()
        .fold(runtime, |runtime, (name, signature)| runtime.with_tool_signature(&name, signature))
}

/// Makes each tool ready to be called. An MCP server is started only if the program can use it.
pub(super) fn connect(
    mut runtime: Runtime,
    registry: Registry,
    project: Option<&Project>,
    admit: impl Fn() -> Result<std::sync::Arc<Graph>>,
    notify: &Notify,
) -> Result<Runtime> {
    let mut servers: BTreeMap<String, McpServer> = BTreeMap::new();
    for (name, Entry { signature, exec, folder, written }) in registry {
        let real_folder =
            folder.canonicalize().map_err(files::unreadable).map_err(files::about(folder.display()))?;
        let binding = written
            .with("contract", "algal.cli-tool-binding.v1")
            .with("cwd", &*real_folder.to_string_lossy());
        runtime = match exec {
            Exec::Scripted(script) => {
                let read = |outputs: Value| {
                    Ok(ScriptedTool::new(&outputs)?
                        .with_identity(Value::from(binding.with("responses", outputs)).digest()))
                };
                runtime.with_tool(&name, signature, files::read(&folder.join(script), files::LARGE, read)?)
            }
            Exec::Command(command, timeout) => {
                let (limit, identity) = (signature.max_output_bytes, Value::from(binding).digest());
                runtime.with_tool(
                    &name,
                    signature,
                    CommandTool::new(&command, &folder, limit, timeout, identity, notify.clone()),
                )
            }
            Exec::Mcp(..) if !can_call(&*admit()?, &name) => runtime,
            Exec::Mcp(server, remote) => {
                let project = project.expect("only a project names servers");
                let (key, settings) = project
                    .host()
                    .servers
                    .iter()
                    .find(|(key, _)| key.name == server)
                    .expect("the file was checked");
                let server = match servers.entry(server) {
                    Slot::Occupied(started) => started.into_mut(),
                    Slot::Vacant(slot) => {
                        progress::end_children_on_interrupt();
                        let started = McpServer::start(
                            &key.name,
                            &settings.command,
                            &folder,
                            settings.timeout_ms,
                            notify.clone(),
                        );
                        slot.insert(started.map_err(project.blame(key))?)
                    }
                };
                let identity = Value::from(binding.with("server", &settings.command)).digest();
                let key = project
                    .host()
                    .tools
                    .iter()
                    .map(|(key, _)| key)
                    .find(|key| key.name == name)
                    .unwrap_or(key);
                let tool = server.tool(&remote, &signature, identity).map_err(project.blame(key))?;
                runtime.with_tool(&name, signature, tool)
            }
        };
    }
    Ok(runtime)
}

/// A spawned manifest could name any tool.
fn can_call(graph: &Graph, tool: &str) -> bool {
    graph.cells().any(|(cell, node)| {
        matches!(cell.kind, CellKind::Spawn)
            || node.callee(tool).is_some()
            || node.child.as_ref().is_some_and(|child| can_call(&child.graph, tool))
    })
}

/// Words `TOOL_UNKNOWN` for someone who has declared the tool in source.
pub(crate) fn explain_unknown_tool(program: &Program, error: Error) -> Error {
    let is_named = |tool: &&Tool| error.message.ends_with(&format!("unknown tool \"{}\"", tool.name));
    let tool = program.tools().iter().find(is_named).filter(|_| error.code == ErrorCode::ToolUnknown);
    let Some((tool, source)) = tool.zip(program.source.as_ref()) else { return error };
    let message = format!(
        "{}: the host has no tool \"{}\", and a declaration does not supply one; \
         add it to algal.toml, name a registry that has it with --tools FILE, or script its answers in a test for `algalc test`",
        source.warnings.place(&tool.location),
        tool.name
    );
    Error::new(error.code, message)
}
