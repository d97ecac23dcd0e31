//! Asking an MCP server for its tools, and choosing the name and the effect under which each is declared.

use algal_contract::{Error, ErrorCode, Result};
use algal_options::{Effect, Options};
use algal_providers::{McpListing, mcp_listed, mcp_namesakes, mcp_slug};

use super::credentials::Credentials;
use super::{Host, implied};
use crate::import::{self, Choice, McpImport};

/// The longest name that source can give a tool.
const MAX_ID: usize = 64;

impl Host {
    /// Writes source that declares the `tools` of an MCP server in the options, or all of them if none is named.
    ///
    /// It starts or reaches the server, and calls no tool.
    ///
    /// # Errors
    ///
    /// If there is no such server or tool, the server does not answer, or the tools are too many for one file.
    pub fn import_mcp(&self, server: &str, tools: &[String]) -> Result<McpImport> {
        let options = self.options();
        if !options.mcp.contains_key(server) {
            let known = mcp_listed(options.mcp.keys().map(String::as_str));
            return Err(unknown(format!("algal.toml has no `[mcp.{server}]`; it has {known}")));
        }
        let credentials = Credentials::in_variables(options.credential_variables());
        let listings = self.server(&self.shared.own, server, &credentials)?.listings();
        let names = || listings.iter().map(|tool| &*tool.name);
        let mut wanted = Vec::new();
        for name in tools {
            let found = mcp_namesakes(name, names());
            if found.is_empty() {
                return Err(unknown(format!(
                    "MCP server `{server}` has no tool `{name}`; it has {}",
                    mcp_listed(names())
                )));
            }
            wanted.extend(found);
        }
        let (mut choices, mut omissions) = (Vec::new(), Vec::new());
        for tool in listings.iter().filter(|tool| tools.is_empty() || wanted.contains(&&*tool.name)) {
            match choose(options, server, tool, &listings) {
                Ok(choice) => choices.push(choice),
                Err(reason) => omissions.push(import::omission(tool, reason)),
            }
        }
        import::write(server, &choices, omissions)
    }
}

/// The error says why no program could call it.
fn choose<'a>(
    options: &Options,
    server: &str,
    tool: &'a McpListing,
    all: &[McpListing],
) -> Result<Choice<'a>, &'static str> {
    let is_for_it = |name: &str, table: &algal_options::Tool| {
        table.mcp.as_deref() == Some(server) && table.name.as_deref().unwrap_or(name) == tool.name
    };
    // One that sets the ports might disagree with those that are written here.
    let table = options
        .tools
        .iter()
        .find(|(name, it)| is_for_it(name, it) && it.inputs.is_none() && it.outputs.is_none());
    if let Some((name, table)) = table {
        return Ok(Choice { tool, id: name.clone(), is_write: table.effect == Some(Effect::Write) });
    }
    let slug = mcp_slug(&tool.name);
    let id = format!("{}.{slug}", server.replace('_', "-"));
    let namesakes = mcp_namesakes(&slug, all.iter().map(|tool| &*tool.name));
    if slug.is_empty() || id.len() > MAX_ID || namesakes != [&tool.name] {
        return Err("its name needs a table under `[tools]`");
    }
    // Only the server's word makes a tool safe to repeat.
    match implied::table(options, &id, tool.is_read_only != Some(true)) {
        Some(table) if table.mcp.as_deref() == Some(server) => {
            Ok(Choice { tool, id, is_write: table.effect == Some(Effect::Write) })
        }
        _ => Err("algal.toml does not offer it"),
    }
}

fn unknown(message: String) -> Error {
    Error::new(ErrorCode::ToolUnknown, message)
}
