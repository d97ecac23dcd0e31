//! The declaration of one tool.

use algal_providers::{McpMember, McpSchema, mcp_member, mcp_slug};

use super::types::{self, Records, Side};
use super::{Choice, text};

const MAX_PARAMETERS: usize = 16;
const MAX_OUTPUTS: usize = 31;

pub(super) struct Declared {
    name: String,
    pub(super) is_write: bool,
    pub(super) source: String,
    /// Each name, with its type unless it may be left out.
    parameters: Vec<(String, Option<String>)>,
    result: String,
}

impl Declared {
    /// The error says why it cannot be declared.
    pub(super) fn new(
        Choice { tool, id, is_write }: &Choice,
        earlier: &[Declared],
        records: &mut Records,
        depth: usize,
        omissions: &mut Vec<String>,
    ) -> Result<Declared, String> {
        let id = text::literal(id).ok_or("its name in algal.toml cannot be written")?;
        let schema = McpSchema::new(&tool.input_schema);
        let (inputs, left) = ports(schema, MAX_PARAMETERS);
        let is_declared = |name: &&str| inputs.iter().any(|(_, member)| member.name == *name);
        if let Some(needed) = schema.required().iter().find(|name| !is_declared(name)) {
            return Err(format!("it requires `{}`, which cannot be a parameter", text::visible(needed)));
        }
        let omit =
            |name| format!("`{}` is declared without `{}`", text::visible(&tool.name), text::visible(name));
        omissions.extend(left.into_iter().map(omit));

        let name = text::value_name(&tool.name, |name| earlier.iter().any(|tool| tool.name == name));
        let mut comment = text::comment(&tool.description, records.characters);
        let mut parameters = Vec::new();
        for (port, member) in inputs {
            comment += &text::comment(&note(&port, &member), records.characters);
            let ty = member
                .is_required
                .then(|| records.exact_type(member.schema, member.name, Side::Input, depth));
            parameters.push((port, ty));
        }

        let schema = tool.output_schema.as_ref().map(McpSchema::new);
        let (outputs, left) = schema.map(|schema| ports(schema, MAX_OUTPUTS)).unwrap_or_default();
        let result = match schema {
            None => records.add("text result", "mcp_text: text".into()),
            Some(_) if outputs.is_empty() || !left.is_empty() => {
                records.add("json result", "mcp_json: json".into())
            }
            Some(_) => {
                let fields =
                    outputs.iter().map(|(port, member)| records.field(port, *member, Side::Output, depth));
                let fields = fields.collect();
                records.add(&format!("{name} result"), fields)
            }
        };
        let effect = if *is_write { "write" } else { "read" };
        let list: Vec<_> = parameters
            .iter()
            .map(|(port, ty)| format!("{port}: {}", ty.as_deref().unwrap_or("json = null")))
            .collect();
        let source = format!("{comment}{effect} tool {name}({}) -> {result} from {id}\n", list.join(", "));
        Ok(Declared { name, is_write: *is_write, source, parameters, result })
    }

    /// A program that calls it with the arguments that it requires, in a file that has these `tools`.
    pub(super) fn program(&self, tools: &[Declared]) -> String {
        let (mut names, mut own, mut arguments) = (Vec::new(), Vec::new(), Vec::new());
        names.extend(tools.iter().map(|tool| tool.name.clone()));
        for (port, ty) in &self.parameters {
            let Some(ty) = ty else {
                arguments.push(format!("{port}: null"));
                continue;
            };
            let local = text::value_name(port, |name| names.iter().any(|taken| taken == name));
            own.push(format!("{local}: {ty}"));
            arguments.push(if local == *port { local.clone() } else { format!("{port}: {local}") });
            names.push(local);
        }
        let (Declared { name, result, .. }, own, arguments) = (self, own.join(", "), arguments.join(", "));
        let body = format!("budget {{ max_agent_calls: 0 }}\nreturn call {name} using {{ {arguments} }}");
        format!("program main({own}) -> {result} {{\n{body}\n}}\n")
    }
}

/// The members that ports can stand for, each with its name in source, and the names of the rest.
fn ports(schema: McpSchema<'_>, most: usize) -> (Vec<(String, McpMember<'_>)>, Vec<&str>) {
    let (mut ports, mut left) = (Vec::new(), Vec::new());
    for member in types::members(schema) {
        let leads_back =
            |port: &String| mcp_member(port, schema.members().map(|it| it.name)) == Some(member.name);
        let slug = mcp_slug(member.name);
        // The second is for a name such as `fooBar` that stands beside `foo_bar`.
        let mut spellings = [slug.clone(), slug.replace('-', "")].into_iter().filter(|_| ports.len() < most);
        let name = spellings.find(leads_back).map(|port| port.replace('-', "_"));
        match name.filter(|name| text::is_field(name)) {
            Some(name) => ports.push((name, member)),
            None => left.push(member.name),
        }
    }
    (ports, left)
}

/// What a parameter's type does not say of it.
fn note(port: &str, member: &McpMember) -> String {
    let description = member.schema.keyword("description").as_str().unwrap_or_default().trim();
    if member.is_required {
        return if description.is_empty() { String::new() } else { format!("- {port}: {description}") };
    }
    let mut types = member.schema.types();
    types.retain(|ty| *ty != "null");
    let kind = types::labels(member.schema)
        .unwrap_or_else(|| if types.is_empty() { "any value".into() } else { types.join(" or ") });
    let colon = if description.is_empty() { "" } else { ": " };
    format!("- {port} ({kind}, or null to leave it out){colon}{description}")
}
