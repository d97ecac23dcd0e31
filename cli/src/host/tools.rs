//! The `--tools` registry.

use std::collections::BTreeMap;
use std::path::Path;

use algal_compiler::Tool;
use algal_contract::admit::ToolSignature;
use algal_contract::{Error, ErrorCode, Result, Text, Value, value};
use algal_runtime::{Runtime, ScriptedTool};

use crate::files;
use crate::program::Program;

type Signatures = BTreeMap<Text, ToolSignature>;

struct Entry {
    name: Text,
    signature: ToolSignature,
    exec: Exec,
}

enum Exec {
    /// A file of answers, relative to the registry.
    Scripted(String),
    Command,
}

/// The signature of each tool that the host has, which is all that admitting and verifying need.
pub(super) fn signatures(registry: Option<&Path>) -> Result<Signatures> {
    let mut signatures = mailbox_signatures()?;
    let entries = registry.map(read).transpose()?.unwrap_or_default();
    signatures.extend(entries.into_iter().map(|entry| (entry.name, entry.signature)));
    Ok(signatures)
}

pub(super) fn declare(runtime: Runtime, signatures: Signatures) -> Runtime {
    signatures
        .into_iter()
        .fold(runtime, |runtime, (name, signature)| runtime.with_tool_signature(&name, signature))
}

/// Words `TOOL_UNKNOWN` for someone who has declared the tool in source.
pub(crate) fn explain_unknown_tool(program: &Program, error: Error) -> Error {
    let is_named = |tool: &&Tool| error.message.ends_with(&format!("unknown tool \"{}\"", tool.name));
    let tool = program.tools().iter().find(is_named).filter(|_| error.code == ErrorCode::ToolUnknown);
    let Some((tool, source)) = tool.zip(program.source.as_ref()) else { return error };
    let message = format!(
        "{}: the host has no tool \"{}\", and a declaration does not supply one; \
         name a registry that has it with --tools FILE, or script its answers in a test for `algalc test`",
        source.warnings.place(&tool.location),
        tool.name
    );
    Error::new(error.code, message)
}

/// Adds each tool, ready to be called.
pub(super) fn connect(runtime: Runtime, registry: Option<&Path>) -> Result<Runtime> {
    let mut runtime = declare(runtime, mailbox_signatures()?);
    let Some(registry) = registry else { return Ok(runtime) };
    for Entry { name, signature, exec } in read(registry)? {
        let Exec::Scripted(script) = exec else {
            let error =
                invalid(format!("tool `{name}` is a `cmd:` tool, and only `scripted:` tools can be run"));
            return Err(files::about(registry.display())(error));
        };
        let script = registry.parent().unwrap_or(registry).join(script);
        let tool = files::read(&script, files::LARGE, |outputs| ScriptedTool::new(&outputs))?;
        runtime = runtime.with_tool(&name, signature, tool);
    }
    Ok(runtime)
}

/// Every host knows these two, so receipts that use them verify without a registry.
fn mailbox_signatures() -> Result<Signatures> {
    let send = value!({
        "inputs": { "mailbox": { "type": "cap", "capability": "mailbox-send" }, "message": "json" },
        "outputs": { "id": "text" },
        "effect": "write", "cost": 100, "maxOutputBytes": 256,
    });
    let receive = value!({
        "inputs": { "mailbox": { "type": "cap", "capability": "mailbox-receive" } },
        "outputs": { "id": "text", "message": "json" },
        "effect": "write", "cost": 100, "maxOutputBytes": 262_144,
    });
    let tools = [("mailbox.send.v1", send), ("mailbox.receive.v1", receive)];
    tools
        .into_iter()
        .map(|(name, signature)| Ok((name.into(), ToolSignature::parse(&signature, &name)?)))
        .collect()
}

fn read(registry: &Path) -> Result<Vec<Entry>> {
    files::read(registry, files::LARGE, |document| {
        let entries = files::object(document, "from tool name to {signature, exec}")?;
        entries.iter().map(|(name, fields)| entry(name, fields)).collect()
    })
}

fn entry(name: &Text, fields: &Value) -> Result<Entry> {
    let plain = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit();
    let well_named = name.len() <= 128
        && name.bytes().next().is_some_and(plain)
        && name.bytes().all(|byte| plain(byte) || matches!(byte, b'.' | b'-'));
    if !well_named {
        return Err(invalid(format!("tool name `{name}` must match [a-z0-9][a-z0-9.-]*, in 128 characters")));
    }
    let fields = fields.as_map().filter(|fields| fields.len() == 2);
    let Some((signature, exec)) = fields.and_then(|fields| fields.get("signature").zip(fields.get("exec")))
    else {
        return Err(invalid(format!("tool `{name}` must have exactly the keys `signature` and `exec`")));
    };
    let exec = match exec.as_str().and_then(|exec| exec.split_once(':')) {
        Some(("scripted", script)) => Exec::Scripted(script.into()),
        Some(("cmd", _)) => Exec::Command,
        _ => {
            return Err(invalid(format!(
                "the `exec` of tool `{name}` must start with `scripted:` or `cmd:`"
            )));
        }
    };
    let signature = ToolSignature::parse(signature, &format_args!("{name}.signature"))?;
    Ok(Entry { name: name.clone(), signature, exec })
}

fn invalid(message: String) -> Error {
    Error::new(ErrorCode::ParseFailed, message)
}
