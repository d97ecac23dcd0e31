//! The rules that involve more than one key.

use algal_contract::names::is_id;
use indexmap::IndexMap;

use crate::host::{Executor, Server, Tool};
use crate::mistake::{Mistake, suggest};
use crate::values::Variables;

pub(crate) fn tables(
    executors: &IndexMap<String, Executor>,
    routes: &IndexMap<String, String>,
    servers: &IndexMap<String, Server>,
    tools: &IndexMap<String, Tool>,
) -> Result<(), Mistake> {
    for (name, settings) in executors {
        plain_name("executors", name)?;
        executor(name, settings)?;
    }
    for (name, settings) in servers {
        plain_name("mcp", name)?;
        server(name, settings)?;
    }
    for (route, executor) in routes {
        declared(&["routes", route], executor, "executors", executors)?;
    }
    tools.iter().try_for_each(|(name, settings)| tool(name, settings, servers))
}

fn executor(name: &str, settings: &Executor) -> Result<(), Mistake> {
    let Executor {
        base_url,
        model,
        provider,
        credential_env,
        headers,
        response_format,
        max_tokens,
        context_tokens,
        price: _,
        logprobs,
        params,
        max_retries,
        timeout_ms: _,
        command,
        acp,
    } = settings;
    if command.is_some() && acp.is_some() {
        return Err(Mistake::in_key(
            &["executors", name, "acp"],
            "an executor has a `command` or `acp`, and not both",
        ));
    }
    if command.is_none() && acp.is_none() {
        return match (model, &credential_env[..]) {
            (None, _) => Err(lacks("executors", name, "a `model` or a `command`, or `acp`")),
            (_, [] | [_]) => {
                variables("executors", name, credential_env).and(headers.check("executors", name))
            }
            _ => Err(Mistake::in_value(
                &["executors", name, "credential_env"],
                "`credential_env` must be a string",
            )),
        };
    }
    let of_chat = [
        ("base_url", base_url.is_some()),
        ("model", model.is_some()),
        ("provider", provider.is_some()),
        ("headers", !headers.is_empty()),
        ("response_format", response_format.is_some()),
        ("max_tokens", max_tokens.is_some()),
        ("context_tokens", context_tokens.is_some()),
        ("logprobs", logprobs.is_some()),
        ("params", !params.is_empty()),
        ("max_retries", max_retries.is_some()),
    ];
    if let Some((key, _)) = of_chat.into_iter().find(|(_, is_set)| *is_set) {
        let own = if acp.is_some() { "acp" } else { "command" };
        let message = suggest("key", key, [own, "credential_env", "price", "timeout_ms"]);
        return Err(Mistake::in_key(&["executors", name, key], message));
    }
    variables("executors", name, credential_env)
}

fn server(name: &str, server: &Server) -> Result<(), Mistake> {
    let misplaced = |key, advice| Err(Mistake::in_key(&["mcp", name, key], advice));
    match (&server.command, &server.url) {
        (Some(_), None) if !server.headers.is_empty() => {
            misplaced("headers", "`headers` go with a `url`; a command takes `credential_env`")
        }
        (Some(_), None) => variables("mcp", name, &server.credential_env),
        (None, Some(_)) if !server.credential_env.is_empty() => misplaced(
            "credential_env",
            r#"a `url` takes its credential as `headers = { Authorization = "Bearer ${NAME}" }`"#,
        ),
        (None, Some(_)) => server.headers.check("mcp", name),
        _ => Err(lacks("mcp", name, "exactly one of `command` and `url`")),
    }
}

fn tool(name: &str, tool: &Tool, servers: &IndexMap<String, Server>) -> Result<(), Mistake> {
    match (&tool.command, &tool.scripted, &tool.mcp) {
        (Some(_), None, None) => variables("tools", name, &tool.credential_env)?,
        (None, Some(_), None) => {}
        (None, None, Some(server)) => {
            declared(&["tools", name, "mcp"], server, "mcp", servers)?;
            let of_server = [
                ("timeout_ms", tool.timeout_ms.is_some()),
                ("credential_env", !tool.credential_env.is_empty()),
            ];
            if let Some((key, _)) = of_server.into_iter().find(|(_, is_set)| *is_set) {
                let message = format!("the `{key}` of an MCP tool belongs under `[mcp.{server}]`");
                return Err(Mistake::in_key(&["tools", name, key], message));
            }
        }
        _ => return Err(lacks("tools", name, "exactly one of `command`, `scripted` and `mcp`")),
    }
    tool.effect.map(drop).ok_or_else(|| lacks("tools", name, r#"an `effect`, "read" or "write""#))
}

fn plain_name(table: &str, name: &str) -> Result<(), Mistake> {
    if is_id(&name.replace('_', "-")) {
        return Ok(());
    }
    let message = format!("`{name}` cannot be a name: use a to z, digits, `-` and `_`, after a letter");
    Err(Mistake::in_key(&[table, name], message))
}

/// The error quotes no name, since it may be the key itself.
fn variables(table: &str, entry: &str, names: &Variables) -> Result<(), Mistake> {
    let is_name =
        |name: &String| !name.is_empty() && name.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_');
    if names.iter().all(is_name) {
        return Ok(());
    }
    let message = format!("`credential_env` must be {}", Variables::EXPECTED);
    Err(Mistake::in_value(&[table, entry, "credential_env"], message))
}

/// The value at `keys`, which is `name`, must be one of the `known` entries of `table`.
fn declared<T>(keys: &[&str], name: &str, table: &str, known: &IndexMap<String, T>) -> Result<(), Mistake> {
    let unknown = || Mistake::in_value(keys, format!("there is no `[{table}.{name}]` in this file"));
    known.get(name).map(drop).ok_or_else(unknown)
}

fn lacks(table: &str, name: &str, what: &str) -> Mistake {
    Mistake::in_key(&[table, name], format!("`{name}` needs {what}"))
}
