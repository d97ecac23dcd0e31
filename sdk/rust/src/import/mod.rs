//! Source that declares the tools of an MCP server.

mod text;
mod tool;
mod types;

use algal_compiler::{Compiler, Dialect};
use algal_contract::{Error, ErrorCode, Result};
use algal_project::Root;
use algal_providers::McpListing;

use self::tool::Declared;
use self::types::Records;
use crate::program::Program;

/// The most that one file may declare.
const MAX_TOOLS: usize = 16;
/// How many levels of records and lists, and how many characters of each description, are kept. The first that fits in a file
/// is used.
const DETAILS: [(usize, usize); 5] = [(5, 2000), (5, 300), (2, 300), (1, 100), (0, 0)];

/// What [`Host::import_mcp`](crate::Host::import_mcp) writes. All of it is formatted.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct McpImport {
    /// The records and the tools, to go before a program.
    pub declarations: String,
    /// A file that compiles: the same, and a program that calls one of the tools.
    pub source: String,
    /// Each tool or parameter that could not be declared, and why.
    pub omissions: Vec<String>,
}

/// A tool to declare.
pub(crate) struct Choice<'a> {
    pub(crate) tool: &'a McpListing,
    /// The host's name for it.
    pub(crate) id: String,
    pub(crate) is_write: bool,
}

pub(crate) fn omission(tool: &McpListing, reason: &str) -> String {
    format!("`{}` is left out: {reason}", text::visible(&tool.name))
}

pub(crate) fn write(server: &str, choices: &[Choice], omissions: Vec<String>) -> Result<McpImport> {
    let refuse =
        |fault: String| Err(Error::new(ErrorCode::BudgetExhausted, format!("MCP server `{server}` {fault}")));
    if choices.len() > MAX_TOOLS {
        let names: Vec<_> = choices.iter().map(|choice| text::visible(&choice.tool.name)).collect();
        let (count, names) = (names.len(), names.join(" "));
        return refuse(format!(
            "has {count} tools, and a file can declare {MAX_TOOLS}; name some of them: {names}"
        ));
    }
    let mut fault = String::new();
    for (depth, characters) in DETAILS {
        let (mut records, mut tools, mut omissions) =
            (Records::new(choices.len(), characters), Vec::new(), omissions.clone());
        for choice in choices {
            match Declared::new(choice, &tools, &mut records, depth, &mut omissions) {
                Ok(tool) => tools.push(tool),
                Err(reason) => omissions.push(omission(choice.tool, &reason)),
            }
        }
        // Trying the file out should change nothing.
        let Some(example) = tools.iter().min_by_key(|tool| tool.is_write) else {
            let message =
                [format!("MCP server `{server}` has no tool to declare")].into_iter().chain(omissions);
            return Err(Error::new(ErrorCode::ToolUnknown, message.collect::<Vec<_>>().join("; ")));
        };
        let parts: Vec<String> =
            records.sources().chain(tools.iter().map(|tool| tool.source.clone())).collect();
        match finish(parts.join("\n") + "\n" + &example.program(&tools)) {
            Ok(source) => {
                let end = source.rfind("\nprogram ").unwrap_or(source.len());
                return Ok(McpImport { declarations: source[..end].into(), source, omissions });
            }
            Err(reason) => fault = reason,
        }
    }
    refuse(format!("has tools that do not fit in one file; name fewer ({fault})"))
}

/// The text as it is formatted, if that compiles.
fn finish(draft: String) -> Result<String, String> {
    const FILE: &str = "main.algal";
    let source = algal_fmt::format(&draft).map_err(|error| error.to_string())?;
    let compiler = Compiler::new(vec![(FILE, source.clone())]);
    match Program::compile(Root::new(""), FILE.into(), compiler, Dialect::Extended, None) {
        Ok(_) => Ok(source),
        Err(findings) => Err(findings.diagnostics[0].message.clone()),
    }
}
