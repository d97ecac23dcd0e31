//! JSON schemas as types. Whatever the language cannot say of a value, it leaves to the server.

use algal_providers::{McpMember, McpSchema};

use super::text;

const MAX_RECORDS: usize = 16;
/// Equal records take no room, so room alone would not end the walk of a schema that refers to itself.
const MAX_VISITS: usize = 256;
const MAX_FIELDS: usize = 32;
const MAX_LABELS: usize = 16;
const MAX_LABEL_LENGTH: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Input,
    Output,
}

/// The records of a file, each after those that it names.
pub(super) struct Records {
    /// Each name, with the text of its fields.
    declared: Vec<(String, String)>,
    /// How many more there is room for, once each tool has one for its result.
    spare: usize,
    visits: usize,
    /// How much of a description is kept.
    pub(super) characters: usize,
}

impl Records {
    pub(super) fn new(tools: usize, characters: usize) -> Records {
        Records { declared: Vec::new(), spare: MAX_RECORDS.saturating_sub(tools), visits: 0, characters }
    }

    pub(super) fn sources(&self) -> impl Iterator<Item = String> {
        self.declared.iter().map(|(name, fields)| format!("record {name} {{{fields}}}\n"))
    }

    /// The name of a record with these fields, for which room has been set aside.
    pub(super) fn add(&mut self, hint: &str, fields: String) -> String {
        let fields = if fields.contains("///") { format!("\n{fields}") } else { fields.replace('\n', " ") };
        if let Some((name, _)) = self.declared.iter().find(|(_, known)| *known == fields) {
            self.spare += 1;
            return name.clone();
        }
        let name = text::record_name(hint, |name| self.declared.iter().any(|(known, _)| known == name));
        self.declared.push((name.clone(), fields));
        name
    }

    /// A field for a member. `depth` is how many levels of records and lists its type may have.
    pub(super) fn field(&mut self, name: &str, member: McpMember, side: Side, depth: usize) -> String {
        let McpMember { is_required, schema, .. } = member;
        // In a result, null is read as absence. A server that requires a null must be sent one.
        let is_nullable = schema.types().contains(&"null");
        let ty = match side {
            Side::Input if is_required && is_nullable => "json".into(),
            _ => self.type_of(schema, member.name, side, depth),
        };
        let mark = if !is_required || (is_nullable && side == Side::Output) { "?" } else { "" };
        let description = schema.keyword("description").as_str().unwrap_or_default();
        format!("{}{name}: {ty}{mark},\n", text::comment(description, self.characters))
    }

    /// The type of a value that may be null.
    pub(super) fn exact_type(&mut self, schema: McpSchema, hint: &str, side: Side, depth: usize) -> String {
        if schema.allows_null() { "json".into() } else { self.type_of(schema, hint, side, depth) }
    }

    /// The type of a value that is not null.
    fn type_of(&mut self, schema: McpSchema, hint: &str, side: Side, depth: usize) -> String {
        let mut types = schema.types();
        types.retain(|ty| *ty != "null");
        let ty = match types[..] {
            ["string"] => Some(labels(schema).map_or("text".into(), |labels| format!("text in [{labels}]"))),
            ["integer"] => Some("integer".into()),
            ["number"] | ["integer", "number"] => Some("number".into()),
            ["boolean"] => Some("boolean".into()),
            ["array"] if depth == 0 => Some("[json]".into()),
            ["array"] => Some(format!(
                "[{}]",
                self.exact_type(schema.items(), &format!("{hint} item"), side, depth - 1)
            )),
            ["object"] => self.record(schema, hint, side, depth),
            _ => None,
        };
        ty.unwrap_or_else(|| "json".into())
    }

    fn record(&mut self, schema: McpSchema, hint: &str, side: Side, depth: usize) -> Option<String> {
        let members: Vec<_> = members(schema);
        // Names inside a value are not converted.
        let can_be_named = members.iter().all(|member| text::is_field(member.name));
        self.visits += 1;
        if depth == 0
            || self.visits > MAX_VISITS
            || !can_be_named
            || !(1..=MAX_FIELDS).contains(&members.len())
        {
            return None;
        }
        self.spare = self.spare.checked_sub(1)?;
        let fields =
            members.into_iter().map(|member| self.field(member.name, member, side, depth - 1)).collect();
        Some(self.add(schema.keyword("title").as_str().unwrap_or(hint), fields))
    }
}

/// Those that are required come first, in the server's order.
pub(super) fn members(schema: McpSchema) -> Vec<McpMember> {
    let (mut members, required): (Vec<_>, _) = (schema.members().collect(), schema.required());
    members.sort_by_key(|member| required.iter().position(|name| *name == member.name).unwrap_or(usize::MAX));
    members
}

/// The allowed texts, if a type can list them.
pub(super) fn labels(schema: McpSchema) -> Option<String> {
    let values = schema.keyword("enum").as_array()?.iter().filter(|value| !value.is_null());
    let label =
        |value: &serde_json::Value| text::literal(value.as_str().filter(|it| it.len() <= MAX_LABEL_LENGTH)?);
    let labels: Vec<String> = values.map(label).collect::<Option<_>>()?;
    let are_distinct = || labels.iter().enumerate().all(|(at, label)| !labels[..at].contains(label));
    ((1..=MAX_LABELS).contains(&labels.len()) && are_distinct()).then(|| labels.join(", "))
}
