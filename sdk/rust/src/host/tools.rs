//! Making the host's tools ready to be called.

use std::cell::LazyCell;
use std::sync::Arc;

use algal_contract::admit::Graph;
use algal_contract::manifest::CellKind;
use algal_contract::{Digest, Error, Map, Result, Value};
use algal_runtime::{Reply, Runtime, ScriptedTool, Tool, ToolCall};

use super::credentials::Credentials;
use super::project::locked;
use super::providers::{self, Server};
use super::registry::{Entry, Exec, Registry};
use super::{Host, Project};
use crate::files;

impl Host {
    /// An MCP server is started only if the program, which `admit` gives, can use it.
    pub(super) fn connect_tools(
        &self,
        mut runtime: Runtime,
        registry: Registry,
        project: &Project,
        credentials: &Credentials,
        admit: impl FnOnce() -> Result<Arc<Graph>>,
    ) -> Result<Runtime> {
        let graph = LazyCell::new(admit);
        for (name, entry) in registry {
            let Entry { signature, exec, folder, .. } = &entry;
            let tool: Arc<dyn Tool> = match exec {
                Exec::Given(tool) => tool.clone(),
                Exec::Scripted(script) => {
                    let path = folder.join(script);
                    let outputs = files::read_answers(&path)?;
                    let tool = ScriptedTool::new(&outputs).map_err(files::about(path.display()))?;
                    Arc::new(tool.with_identity(digest(binding(&entry)?.with("responses", outputs))))
                }
                Exec::Command { script, credentials: asked, timeout_ms } => {
                    let (launch, identity) =
                        (credentials.for_tool(script, asked, folder), digest(binding(&entry)?));
                    providers::command_tool(
                        launch,
                        signature.max_output_bytes,
                        *timeout_ms,
                        identity,
                        self.notify(),
                    )
                    .map_err(files::about(format_args!("tool `{name}`")))?
                }
                Exec::Mcp { .. } if !can_call(graph.as_ref().map_err(Error::clone)?, &name) => continue,
                Exec::Mcp { server: key, remote, has_table } => {
                    let settings = &project.options().mcp[key];
                    let address = settings.command.as_deref().or(settings.url.as_deref()).unwrap_or_default();
                    let identity = digest(binding(&entry)?.with("server", address));
                    let server = self.server(project, key, credentials)?;
                    if *has_table {
                        server.tool(remote, signature, identity).map_err(project.blame("tools", &name))?
                    } else {
                        server
                            .declared_tool(remote, signature, identity)
                            .map_err(project.blame("mcp", key))?
                    }
                }
            };
            runtime = runtime.with_tool(&name, entry.signature, SharedTool(tool));
        }
        Ok(runtime)
    }

    /// The same one for every run, for as long as it lasts.
    pub(super) fn server(
        &self,
        project: &Project,
        name: &str,
        credentials: &Credentials,
    ) -> Result<Arc<dyn Server>> {
        let settings = &project.options().mcp[name];
        let script = settings.command.as_deref().unwrap_or_default();
        let launch = credentials.for_tool(script, &settings.credential_env, project.folder());
        let (mut servers, key) = (locked(&project.servers), (name.to_owned(), launch.withheld.clone()));
        if let Some(running) = servers.get(&key).filter(|server| server.is_running()) {
            return Ok(running.clone());
        }
        let started = match &settings.url {
            Some(url) => providers::reach_server(name, url, settings, &launch.secrets, self.notify()),
            None => providers::start_server(name, &launch, settings.timeout_ms, self.notify()),
        };
        let started = started.map_err(project.blame("mcp", name))?;
        servers.insert(key, started.clone());
        Ok(started)
    }
}

/// What a journal knows the tool by, less what depends on its kind.
fn binding(Entry { folder, written, .. }: &Entry) -> Result<Map> {
    let real =
        dunce::canonicalize(folder).map_err(files::unreadable).map_err(files::about(folder.display()))?;
    Ok(written.with("contract", "algal.cli-tool-binding.v1").with("cwd", &*real.to_string_lossy()))
}

fn digest(binding: Map) -> Digest {
    Value::from(binding).digest()
}

/// A spawned manifest could name any tool.
pub(super) fn can_call(graph: &Graph, tool: &str) -> bool {
    graph.any_cell(&|cell, node| matches!(cell.kind, CellKind::Spawn) || node.callee(tool).is_some())
}

/// A runtime wants a tool of its own.
struct SharedTool(Arc<dyn Tool>);

impl Tool for SharedTool {
    fn call(&self, call: &ToolCall) -> Reply {
        self.0.call(call)
    }

    fn check(&self) -> Result<()> {
        self.0.check()
    }

    fn identity(&self) -> Option<Digest> {
        self.0.identity()
    }

    fn is_script(&self) -> bool {
        self.0.is_script()
    }
}
