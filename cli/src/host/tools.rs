//! The `--tools` registry.

use std::path::Path;

use algal_contract::admit::ToolSignature;
use algal_contract::{Error, ErrorCode, Result, Text, Value, value};
use algal_runtime::{Runtime, ScriptedTool};

use crate::files;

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

/// Adds each tool's signature, which is all that admitting and verifying need.
pub(super) fn declare(runtime: Runtime, registry: Option<&Path>) -> Result<Runtime> {
    let mut runtime = with_mailbox_signatures(runtime)?;
    for Entry { name, signature, .. } in registry.map(read).transpose()?.unwrap_or_default() {
        runtime = runtime.with_tool_signature(&name, signature);
    }
    Ok(runtime)
}

/// Adds each tool, ready to be called.
pub(super) fn connect(runtime: Runtime, registry: Option<&Path>) -> Result<Runtime> {
    let mut runtime = with_mailbox_signatures(runtime)?;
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
fn with_mailbox_signatures(runtime: Runtime) -> Result<Runtime> {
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
    [("mailbox.send.v1", send), ("mailbox.receive.v1", receive)].iter().try_fold(
        runtime,
        |runtime, (name, signature)| {
            Ok(runtime.with_tool_signature(name, ToolSignature::parse(signature, name)?))
        },
    )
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
