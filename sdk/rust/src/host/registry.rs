//! The host's tools: those of its options, of a registry file, and of Rust.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use algal_contract::admit::{ToolEffect, ToolSignature};
use algal_contract::{Error, ErrorCode, Map, Result, Text, Value, value};
use algal_options::{Effect, Variables};
use algal_runtime::Tool;

use super::absent::Absent;
use super::{Host, Project, implied, spelled};
use crate::files;
use crate::program::Program;

const MAX_OUTPUT_BYTES: u64 = 262_144;

pub(super) type Registry = BTreeMap<Text, Entry>;

#[derive(Clone)]
pub(super) struct Entry {
    pub(super) signature: ToolSignature,
    pub(super) exec: Exec,
    /// Where its command runs, and its paths start.
    pub(super) folder: PathBuf,
    /// `signature` and `exec` as a registry writes them, by which a journal knows the tool.
    pub(super) written: Map,
}

#[derive(Clone)]
pub(super) enum Exec {
    /// A file of answers.
    Scripted(String),
    Command {
        script: String,
        credentials: Variables,
        timeout_ms: Option<u64>,
    },
    Mcp {
        /// Its name in the options.
        server: String,
        /// The tool's name there or, with no table to give that, its slug.
        remote: String,
        has_table: bool,
    },
    Given(Arc<dyn Tool>),
}

/// What a host is told about a tool in Rust.
#[derive(Clone, Debug)]
pub enum Declaration {
    /// Its ports and its cost too. A program that declares it otherwise is refused.
    Signature(ToolSignature),
    /// Only whether it writes. Its ports are those that each program declares, and it costs nothing.
    Effect(Effect),
    /// The same, but its inputs and outputs go by their names in the source, and an optional output may be null.
    /// Without an effect, it has the one that each program declares.
    Source(Option<Effect>),
}

#[derive(Clone)]
pub(super) struct GivenTool {
    pub(super) name: String,
    pub(super) declaration: Declaration,
    pub(super) tool: Arc<dyn Tool>,
}

impl From<ToolSignature> for Declaration {
    fn from(signature: ToolSignature) -> Declaration {
        Declaration::Signature(signature)
    }
}

impl From<Effect> for Declaration {
    fn from(effect: Effect) -> Declaration {
        Declaration::Effect(effect)
    }
}

impl Host {
    /// A later source hides an earlier one's tool of the same name.
    pub(super) fn registry(&self, project: &Project, program: &Program) -> Result<Registry> {
        let mut registry = Registry::new();
        for (name, declared) in program.declarations() {
            let is_write = declared.effect == ToolEffect::Write;
            let Some(table) = implied::table(project.options(), name, is_write) else { continue };
            registry.extend(configured(name, &table, project, program)?.map(|entry| (name.clone(), entry)));
        }
        for (name, tool) in &project.options().tools {
            let entry = configured(name, tool, project, program).map_err(project.blame("tools", name))?;
            registry.extend(entry.map(|entry| (name.into(), entry)));
        }
        for name in &program.supplied.tools {
            if let Some(entry) = registry.get_mut(name.as_str()) {
                entry.exec = Exec::Given(Absent::for_function(name));
            }
        }
        let granted =
            Vec::from_iter(self.shared.added.granted.iter().filter_map(|tool| tool.given_to(program)));
        for GivenTool { name, declaration, tool } in self.shared.added.tools.iter().chain(&granted) {
            check_name(name)?;
            let with_effect = |effect| {
                let table = algal_options::Tool { effect: Some(effect), ..Default::default() };
                written(name, &table, program).map(|it| ToolSignature::parse(&it, name)).transpose()
            };
            let (signature, tool) = match declaration {
                Declaration::Signature(signature) => (Some(signature.clone()), tool.clone()),
                Declaration::Effect(effect) => (with_effect(*effect)?, tool.clone()),
                Declaration::Source(effect) => {
                    let Some(declared) = program.tools().iter().find(|it| it.name == name) else { continue };
                    let writes = declared.signature.effect == ToolEffect::Write;
                    let effect = effect.unwrap_or(if writes { Effect::Write } else { Effect::Read });
                    (with_effect(effect)?, spelled::as_in_source(tool.clone(), declared, program))
                }
            };
            let (exec, folder) = (Exec::Given(tool), project.folder().into());
            registry.extend(
                signature
                    .map(|signature| (name.into(), Entry { signature, exec, folder, written: Map::new() })),
            );
        }
        registry.extend(self.listed_tools()?.clone());
        self.disarm(&mut registry, program);
        // A cost or a limit that has changed since a process began would keep its receipts from replaying.
        for (name, Entry { signature, .. }) in registry.iter_mut().filter(|_| program.pins_tools) {
            if let Some(recorded) = program.recorded_tools.get(name) {
                (signature.cost, signature.max_output_bytes) = (recorded.cost, recorded.max_output_bytes);
            }
        }
        Ok(registry)
    }
}

/// A JSON map from tool name to `{signature, exec}`.
pub(super) fn read(file: &Path) -> Result<Registry> {
    let folder = file.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
    files::read(file, files::LARGE, |document| {
        let tools = files::object(document, "from tool name to {signature, exec}")?;
        tools.iter().map(|(name, fields)| Ok((name.clone(), listed(name, fields, folder)?))).collect()
    })
}

fn configured(
    name: &str,
    tool: &algal_options::Tool,
    project: &Project,
    program: &Program,
) -> Result<Option<Entry>> {
    check_name(name)?;
    let Some(written) = written(name, tool, program) else { return Ok(None) };
    let (exec, spelled) = match (&tool.command, &tool.scripted, &tool.mcp) {
        (Some(script), ..) => {
            let (credentials, timeout_ms) = (tool.credential_env.clone(), tool.timeout_ms);
            (Exec::Command { script: script.clone(), credentials, timeout_ms }, format!("cmd:{script}"))
        }
        (_, Some(file), _) => (Exec::Scripted(file.clone()), format!("scripted:{file}")),
        (.., Some(server)) => {
            let remote = tool.name.as_deref().unwrap_or(name);
            let has_table = project.options().tools.contains_key(name);
            (
                Exec::Mcp { server: server.clone(), remote: remote.into(), has_table },
                format!("mcp:{server}/{remote}"),
            )
        }
        (None, None, None) => unreachable!("the options were checked"),
    };
    let signature = ToolSignature::parse(&written, &name)?;
    let written = Map::from_iter([("signature", written), ("exec", value!(spelled))]);
    Ok(Some(Entry { signature, exec, folder: project.folder().into(), written }))
}

/// The signature as a registry spells it. `None` if its ports are neither in the table nor declared by this program.
fn written(name: &str, tool: &algal_options::Tool, program: &Program) -> Option<Value> {
    let declared = program.declarations().find(|(own, _)| *own == name).map(|(_, signature)| signature);
    Some(value!({
        "inputs": tool.inputs.clone().or_else(|| Some(declared?.inputs.to_value()))?,
        "outputs": tool.outputs.clone().or_else(|| Some(declared?.outputs.to_value()))?,
        "effect": if tool.effect == Some(Effect::Read) { "read" } else { "write" },
        "cost": tool.cost.unwrap_or(0),
        "maxOutputBytes": tool.max_output_bytes.unwrap_or(MAX_OUTPUT_BYTES),
    }))
}

fn listed(name: &str, fields: &Value, folder: &Path) -> Result<Entry> {
    check_name(name)?;
    let written = fields.as_map().filter(|fields| fields.len() == 2).cloned().unwrap_or_default();
    let Some((signature, exec)) = written.get("signature").zip(written.get("exec")) else {
        return Err(invalid(format!("tool `{name}` must have exactly the keys `signature` and `exec`")));
    };
    let exec = match exec.as_str().and_then(|exec| exec.split_once(':')) {
        Some(("scripted", script)) => Exec::Scripted(script.into()),
        Some(("cmd", script)) => {
            Exec::Command { script: script.into(), credentials: Variables::default(), timeout_ms: None }
        }
        _ => {
            return Err(invalid(format!(
                "the `exec` of tool `{name}` must start with `scripted:` or `cmd:`"
            )));
        }
    };
    let signature = ToolSignature::parse(signature, &format_args!("{name}.signature"))?;
    Ok(Entry { signature, exec, folder: folder.into(), written })
}

fn check_name(name: &str) -> Result<()> {
    let plain = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit();
    let is_sound = name.len() <= 128
        && name.bytes().next().is_some_and(plain)
        && name.bytes().all(|byte| plain(byte) || matches!(byte, b'.' | b'-'));
    let message = || format!("tool name `{name}` must match [a-z0-9][a-z0-9.-]*, in 128 characters");
    is_sound.then_some(()).ok_or_else(|| invalid(message()))
}

fn invalid(message: String) -> Error {
    Error::new(ErrorCode::ParseFailed, message)
}
