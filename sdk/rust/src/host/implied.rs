//! Tools that need no table: `SERVER.TOOL` is a tool of the MCP server of that name.

use algal_options::{Effect, Options, Tool};
use algal_process::BuiltIn;

/// The table that a program's declaration stands for, if it names a tool that a server of the options may offer.
pub(super) fn table(options: &Options, name: &str, is_write: bool) -> Option<Tool> {
    let is_built_in = BuiltIn::named(name).is_some();
    let (prefix, slug) =
        name.split_once('.').filter(|_| !is_built_in && !options.tools.contains_key(name))?;
    let underscored = || options.mcp.iter().find(|(server, _)| server.replace('_', "-") == prefix);
    let (server, settings) = options.mcp.get_key_value(prefix).or_else(underscored)?;
    let is_it = |remote: &str| letters(remote) == letters(slug);
    if settings.tools.as_ref().is_some_and(|offered| !offered.iter().any(|remote| is_it(remote))) {
        return None;
    }
    // A program cannot have a write repeated by calling it under another name.
    let is_known_to_write = options.tools.iter().any(|(name, table)| {
        let remote = table.name.as_deref().unwrap_or(name);
        table.mcp.as_ref() == Some(server) && is_it(remote) && table.effect == Some(Effect::Write)
    });
    let effect = if is_write || is_known_to_write { Effect::Write } else { Effect::Read };
    Some(Tool { mcp: Some(server.clone()), name: Some(slug.into()), effect: Some(effect), ..Tool::default() })
}

fn letters(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).map(|letter| letter.to_ascii_lowercase()).collect()
}
