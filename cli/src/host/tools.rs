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
use super::{Credentials, Project};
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
    credentials: &Credentials,
    admit: impl Fn() -> Result<std::sync::Arc<Graph>>,
    notify: &Notify,
) -> Result<Runtime> {
    let mut servers: BTreeMap<String, McpServer> = BTreeMap::new();
    for (name, Entry { signature, exec, folder, written }) in registry {
        let real_folder = dunce::canonicalize(&folder)
            .map_err(files::unreadable)
            .map_err(files::about(folder.display()))?;
        let binding = written
            .with("contract", "algal.cli-tool-binding.v1")
            .with("cwd", &*real_folder.to_string_lossy());
        runtime = match exec {
            Exec::Scripted(script) => {
                let path = folder.join(script);
                let outputs = files::read_answers(&path)?;
                let tool = ScriptedTool::new(&outputs).map_err(files::about(path.display()))?;
                let identity = Value::from(binding.with("responses", outputs)).digest();
                runtime.with_tool(&name, signature, tool.with_identity(identity))
            }
            Exec::Command(command) => {
                let (limit, identity) = (signature.max_output_bytes, Value::from(binding).digest());
                let launch = credentials.for_tool(&command, &folder);
                let tool = CommandTool::new(launch, limit, command.timeout_ms, identity, notify.clone());
                runtime.with_tool(&name, signature, tool)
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
                        let launch = credentials.for_tool(settings, &folder);
                        let started =
                            McpServer::start(&key.name, &launch, settings.timeout_ms, notify.clone());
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
pub(super) fn can_call(graph: &Graph, tool: &str) -> bool {
    graph.any_cell(&|cell, node| matches!(cell.kind, CellKind::Spawn) || node.callee(tool).is_some())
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
