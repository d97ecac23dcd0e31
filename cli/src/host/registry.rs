//! The host's tools, as `--tools` and `algal.toml` list them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use algal_contract::admit::ToolSignature;
use algal_contract::{Error, ErrorCode, Map, Result, Text, Value, value};
use algal_project::host::{self, ToolProvider};

use super::Project;
use crate::files;
use crate::program::Program;

pub(super) type Registry = BTreeMap<Text, Entry>;

pub(super) struct Entry {
    pub(super) signature: ToolSignature,
    pub(super) exec: Exec,
    /// Where its command runs, and its paths start.
    pub(super) folder: PathBuf,
    /// `signature` and `exec` as a registry writes them, by which a journal knows the tool.
    pub(super) written: Map,
}

pub(super) enum Exec {
    /// A file of answers.
    Scripted(String),
    Command(host::Command),
    /// A server of `algal.toml`, and the tool's name there.
    Mcp(String, String),
}

/// A tool of the `file` hides one of the same name in the project.
pub(super) fn read(file: Option<&Path>, project: Option<&Project>, program: &Program) -> Result<Registry> {
    let mut registry = Registry::new();
    if let Some(project) = project {
        for (key, tool) in &project.host().tools {
            let entry = configured(&key.name, tool, project.folder(), program).map_err(project.blame(key))?;
            registry.extend(entry.map(|entry| (key.name.as_str().into(), entry)));
        }
    }
    let Some(file) = file else { return Ok(registry) };
    let folder = file.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
    files::read(file, files::LARGE, |document| {
        for (name, fields) in files::object(document, "from tool name to {signature, exec}")?.iter() {
            registry.insert(name.clone(), listed(name, fields, folder)?);
        }
        Ok(registry)
    })
}

/// `None` if its ports are neither in the file nor declared by this program.
fn configured(name: &str, tool: &host::Tool, folder: &Path, program: &Program) -> Result<Option<Entry>> {
    check_name(name)?;
    let declared =
        program.tools().iter().find(|declared| declared.name == name).map(|declared| &declared.signature);
    let ports = declared
        .into_iter()
        .flat_map(|it| [("inputs", it.inputs.to_value()), ("outputs", it.outputs.to_value())]);
    let written: Map = ports.chain(tool.signature.iter().cloned()).collect();
    if !written.contains_key("inputs") || !written.contains_key("outputs") {
        return Ok(None);
    }
    let (exec, spelled) = match &tool.provider {
        ToolProvider::Scripted(file) => (Exec::Scripted(file.clone()), format!("scripted:{file}")),
        ToolProvider::Command(it) => (Exec::Command(it.clone()), format!("cmd:{}", it.command)),
        ToolProvider::Mcp(server, remote) => {
            (Exec::Mcp(server.clone(), remote.clone()), format!("mcp:{server}/{remote}"))
        }
    };
    let signature = ToolSignature::parse(&written.clone().into(), &name)?;
    let written = Map::from_iter([("signature", Value::from(written)), ("exec", value!(spelled))]);
    Ok(Some(Entry { signature, exec, folder: folder.into(), written }))
}

fn listed(name: &str, fields: &Value, folder: &Path) -> Result<Entry> {
    check_name(name)?;
    let written = fields.as_map().filter(|fields| fields.len() == 2).cloned().unwrap_or_default();
    let Some((signature, exec)) = written.get("signature").zip(written.get("exec")) else {
        return Err(invalid(format!("tool `{name}` must have exactly the keys `signature` and `exec`")));
    };
    let exec = match exec.as_str().and_then(|exec| exec.split_once(':')) {
        Some(("scripted", script)) => Exec::Scripted(script.into()),
        Some(("cmd", command)) => Exec::Command(host::Command::plain(command)),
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
