//! The executors, routes and tools of an `algal.toml`. Reading them starts nothing.

use std::ops::RangeInclusive;

use algal_contract::Value;
use algal_contract::names::is_id;

use super::item::{Item, Mistake};

const TIMEOUT_MS: RangeInclusive<u64> = 1..=600_000;
const CHAT_KEYS: [&str; 8] = [
    "provider",
    "base_url",
    "model",
    "credential_env",
    "response_format",
    "max_tokens",
    "logprobs",
    "timeout_ms",
];
const COMMAND_KEYS: [&str; 3] = ["command", "credential_env", "timeout_ms"];
const TOOL_KEYS: [&str; 11] = [
    "command",
    "credential_env",
    "scripted",
    "mcp",
    "name",
    "effect",
    "inputs",
    "outputs",
    "cost",
    "max_output_bytes",
    "timeout_ms",
];

/// What answers a project's requests. It serves the commands, and may change in any release.
#[derive(Debug, Default)]
pub struct Host {
    /// In the order of the file.
    pub executors: Vec<(Key, Executor)>,
    /// Each route, and the name of its executor.
    pub routes: Vec<(Key, String)>,
    /// The MCP servers.
    pub servers: Vec<(Key, Command)>,
    /// The tools, by their names in the registry.
    pub tools: Vec<(Key, Tool)>,
}

/// The name of an entry.
#[derive(Debug)]
pub struct Key {
    /// As written.
    pub name: String,
    pub(super) at: usize,
}

/// One of `[executors]`.
#[derive(Debug)]
pub enum Executor {
    /// A chat endpoint.
    Chat(Chat),
    /// A shell command.
    Command(Command),
}

/// A chat endpoint.
#[derive(Debug)]
#[expect(missing_docs, reason = "each is named after its key")]
pub struct Chat {
    pub provider: Option<String>,
    pub base_url: Option<String>,
    pub model: String,
    pub credential_env: Option<String>,
    pub response_format: Option<String>,
    pub max_tokens: Option<u64>,
    pub logprobs: Option<bool>,
    pub timeout_ms: Option<u64>,
}

/// A shell command, to run in the file's folder.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "each is named after its key")]
pub struct Command {
    pub command: String,
    pub credential_env: Vec<String>,
    pub timeout_ms: Option<u64>,
}

/// One of `[tools]`.
#[derive(Debug)]
pub struct Tool {
    /// What answers it.
    pub provider: ToolProvider,
    /// The members of its signature that the file gives, as a registry spells them.
    pub signature: Vec<(&'static str, Value)>,
}

/// What answers a tool.
#[derive(Debug)]
pub enum ToolProvider {
    /// A shell command.
    Command(Command),
    /// A file of answers.
    Scripted(String),
    /// An MCP server, and the tool's name there.
    Mcp(String, String),
}

/// The keys of one entry.
struct Fields<'a> {
    entry: Item<'a>,
    items: Vec<Item<'a>>,
}

impl Host {
    pub(super) const TABLES: [&str; 4] = ["executors", "routes", "mcp", "tools"];

    /// `tables` are those of the file whose keys are among [`Self::TABLES`].
    pub(super) fn read(tables: &[Item]) -> Result<Host, Mistake> {
        let entries =
            |name: &str| tables.iter().find(|table| table.key() == name).map_or(Ok(Vec::new()), Item::table);
        let mut host = Host::default();
        for entry in entries("executors")? {
            host.executors.push((Key::plain(entry)?, executor(entry)?));
        }
        for entry in entries("mcp")? {
            host.servers.push((Key::plain(entry)?, Fields::of(entry, &COMMAND_KEYS)?.command()?));
        }
        for entry in entries("routes")? {
            host.routes.push((Key::of(entry), declared(entry, "executors", &host.executors)?));
        }
        for entry in entries("tools")? {
            host.tools.push((Key::of(entry), tool(entry, &host.servers)?));
        }
        Ok(host)
    }

    /// Every environment variable that a `credential_env` names.
    pub fn credential_variables(&self) -> impl Iterator<Item = &String> {
        let executors = self.executors.iter().flat_map(|(_, executor)| match executor {
            Executor::Chat(chat) => chat.credential_env.as_slice(),
            Executor::Command(command) => &command.credential_env,
        });
        let tools = self.tools.iter().flat_map(|(_, tool)| match &tool.provider {
            ToolProvider::Command(command) => command.credential_env.as_slice(),
            ToolProvider::Scripted(_) | ToolProvider::Mcp(..) => &[],
        });
        executors.chain(tools).chain(self.servers.iter().flat_map(|(_, server)| &server.credential_env))
    }
}

impl Command {
    /// One with no other settings.
    pub fn plain(command: &str) -> Command {
        Command { command: command.into(), credential_env: Vec::new(), timeout_ms: None }
    }
}

impl Key {
    fn of(entry: Item) -> Key {
        Key { name: entry.key().into(), at: entry.key_at() }
    }

    fn plain(entry: Item) -> Result<Key, Mistake> {
        let message =
            || format!("`{}` cannot be a name: use a to z, digits, `-` and `_`, after a letter", entry.key());
        is_id(&entry.key().replace('_', "-")).then(|| Key::of(entry)).ok_or_else(|| entry.bad_key(message()))
    }
}

/// The item's text, which must name one of the `known` entries of `table`.
fn declared<T>(item: Item, table: &str, known: &[(Key, T)]) -> Result<String, Mistake> {
    let name = item.text()?;
    let is_known = known.iter().any(|(key, _)| key.name == name);
    is_known
        .then(|| name.into())
        .ok_or_else(|| item.bad_value(format!("there is no `[{table}.{name}]` in this file")))
}

fn executor(entry: Item) -> Result<Executor, Mistake> {
    let items = entry.table()?;
    if let Some(secret) =
        items.iter().find(|item| ["api_key", "key", "token", "credential"].contains(&item.key()))
    {
        let message =
            "a credential does not belong in this file; name its environment variable with `credential_env`";
        return Err(secret.bad_key(message.into()));
    }
    if items.iter().any(|item| item.key() == "command") {
        return Ok(Executor::Command(Fields::of(entry, &COMMAND_KEYS)?.command()?));
    }
    let fields = Fields::of(entry, &CHAT_KEYS)?;
    Ok(Executor::Chat(Chat {
        provider: fields.one_of("provider", &["openai", "anthropic"])?,
        base_url: fields.text("base_url")?,
        model: fields.text("model")?.ok_or_else(|| fields.lacks("a `model` or a `command`"))?,
        credential_env: fields.text("credential_env")?,
        response_format: fields.one_of("response_format", &["json_schema", "json_object", "prompt"])?,
        max_tokens: fields.count("max_tokens", 1..=1_000_000)?,
        logprobs: fields.get("logprobs").map(|item| item.flag()).transpose()?,
        timeout_ms: fields.count("timeout_ms", TIMEOUT_MS)?,
    }))
}

fn tool(entry: Item, servers: &[(Key, Command)]) -> Result<Tool, Mistake> {
    if entry.table()?.iter().any(|item| item.is_table() && !["inputs", "outputs"].contains(&item.key())) {
        return Err(entry.bad_key(r#"put a tool's name in quotes, as in `[tools."web.search.v1"]`"#.into()));
    }
    let fields = Fields::of(entry, &TOOL_KEYS)?;
    let provider = match (fields.get("command"), fields.text("scripted")?, fields.get("mcp")) {
        (Some(_), None, None) => ToolProvider::Command(fields.command()?),
        (None, Some(file), None) => ToolProvider::Scripted(file),
        (None, None, Some(server)) => {
            let name = fields.text("name")?.unwrap_or_else(|| entry.key().into());
            ToolProvider::Mcp(declared(server, "mcp", servers)?, name)
        }
        _ => return Err(fields.lacks("exactly one of `command`, `scripted` and `mcp`")),
    };
    let of_server = fields.get("timeout_ms").or(fields.get("credential_env"));
    if let (ToolProvider::Mcp(server, _), Some(item)) = (&provider, of_server) {
        return Err(
            item.bad_key(format!("the `{}` of an MCP tool belongs under `[mcp.{server}]`", item.key()))
        );
    }
    let effect = fields.one_of("effect", &["read", "write"])?;
    let mut signature = vec![
        ("effect", effect.ok_or_else(|| fields.lacks(r#"an `effect`, "read" or "write""#))?.into()),
        ("cost", fields.count("cost", 0..=1_000_000)?.unwrap_or(0).into()),
        ("maxOutputBytes", fields.count("max_output_bytes", 1..=262_144)?.unwrap_or(262_144).into()),
    ];
    for side in ["inputs", "outputs"] {
        signature.extend(fields.get(side).map(|ports| ports.json()).transpose()?.map(|ports| (side, ports)));
    }
    Ok(Tool { provider, signature })
}

/// One name, or a list of them. The error quotes none, since it may be the key itself.
fn variables(item: Item) -> Result<Vec<String>, Mistake> {
    let names = item.text().map(|name| vec![(0, name)]).or_else(|_| item.texts()).ok();
    let is_name =
        |name: &str| !name.is_empty() && name.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_');
    let names = names.filter(|names| names.iter().all(|(_, name)| is_name(name)));
    let names =
        names.ok_or_else(|| item.expected("the name of an environment variable, or a list of them"))?;
    Ok(names.into_iter().map(|(_, name)| name.into()).collect())
}

impl<'a> Fields<'a> {
    fn of(entry: Item<'a>, known: &[&str]) -> Result<Fields<'a>, Mistake> {
        let items = entry.table()?;
        match items.iter().find(|item| !known.contains(&item.key())) {
            Some(stranger) => Err(super::unknown_in_table(*stranger, "key", known.iter().copied())),
            None => Ok(Fields { entry, items }),
        }
    }

    fn get(&self, key: &str) -> Option<Item<'a>> {
        self.items.iter().find(|item| item.key() == key).copied()
    }

    fn lacks(&self, what: &str) -> Mistake {
        self.entry.bad_key(format!("`{}` needs {what}", self.entry.key()))
    }

    fn text(&self, key: &str) -> Result<Option<String>, Mistake> {
        let read = |item: Item| match item.text()? {
            "" => Err(item.expected("a string that is not empty")),
            text => Ok(text.into()),
        };
        self.get(key).map(read).transpose()
    }

    fn one_of(&self, key: &str, words: &[&str]) -> Result<Option<String>, Mistake> {
        match self.get(key).filter(|item| !item.text().is_ok_and(|word| words.contains(&word))) {
            Some(wrong) => Err(wrong.expected(&format!("\"{}\"", words.join("\" or \"")))),
            None => self.text(key),
        }
    }

    fn count(&self, key: &str, range: RangeInclusive<u64>) -> Result<Option<u64>, Mistake> {
        let wrong =
            |item: Item| item.expected(&format!("a whole number from {} to {}", range.start(), range.end()));
        let read =
            |item: Item| item.count().ok().filter(|count| range.contains(count)).ok_or_else(|| wrong(item));
        self.get(key).map(read).transpose()
    }

    fn command(&self) -> Result<Command, Mistake> {
        let command = self.text("command")?.ok_or_else(|| self.lacks("a `command`"))?;
        let credential_env = self.get("credential_env").map(variables).transpose()?.unwrap_or_default();
        Ok(Command { command, credential_env, timeout_ms: self.count("timeout_ms", TIMEOUT_MS)? })
    }
}
