//! Writing a test as source.

use algal_compiler::Response;
use algal_contract::{Map, Text, Value, value};

const WIDTH: usize = 100;

pub(crate) struct Draft {
    pub(crate) title: String,
    pub(crate) arguments: Vec<Argument>,
    pub(crate) queues: Vec<(Text, Vec<Response>)>,
    /// Stands above the conditions.
    pub(crate) comment: Option<String>,
    /// Each is an expression and the value that it must have.
    pub(crate) conditions: Vec<(&'static str, Value)>,
}

pub(crate) struct Argument {
    pub(crate) name: Text,
    pub(crate) value: Value,
    /// It is written so that the compiler does not know its type.
    pub(crate) is_unchecked: bool,
}

impl Draft {
    /// It starts with a line end, so that it can follow a file that lacks one.
    pub(crate) fn text(&self) -> String {
        let head = format!("test {}", string(&self.title));
        let mut text = format!("\n{head}{} {{\n", self.using(head.len()));
        for (name, responses) in &self.queues {
            text += &answers(name, responses);
        }
        text.extend(self.comment.iter().map(|comment| format!("  // {comment}\n")));
        for (subject, value) in &self.conditions {
            let lead = format!("  expect {subject} == ");
            text += &format!("{lead}{}\n", literal(value, 2, lead.len()));
        }
        text + "}\n"
    }

    fn using(&self, column: usize) -> String {
        let entry = |Argument { name, value, is_unchecked }: &Argument| match is_unchecked {
            true => format!(
                "{name}: {}[\"unchecked\"]",
                literal(&value!({ "unchecked": value }), 2, name.len() + 18)
            ),
            false => format!("{name}: {}", literal(value, 2, name.len() + 5)),
        };
        let entries: Vec<String> = self.arguments.iter().map(entry).collect();
        match format!(" using {{ {} }}", entries.join(", ")) {
            _ if entries.is_empty() => String::new(),
            line if fits(&line, column + 2) => line,
            _ => format!(" using {{\n  {},\n}}", entries.join(",\n  ")),
        }
    }
}

/// One statement if it fits on a line, and otherwise one for each answer.
fn answers(name: &str, responses: &[Response]) -> String {
    let lead = format!("  answer {name} with ");
    let written = responses.iter().map(|response| match response {
        Response::Fail => "fail".to_owned(),
        Response::Wait => "wait".to_owned(),
        Response::Value(value) => literal(value, 2, lead.len()),
    });
    let written: Vec<String> = written.collect();
    match written.join(", ") {
        line if fits(&line, lead.len()) => format!("{lead}{line}\n"),
        _ => written.iter().map(|answer| format!("{lead}{answer}\n")).collect(),
    }
}

fn fits(text: &str, column: usize) -> bool {
    !text.contains('\n') && column + text.chars().count() <= WIDTH
}

/// `value` as an expression that starts at `column`, on a line indented by `indent`.
fn literal(value: &Value, indent: usize, column: usize) -> String {
    let flat = flat(value);
    if fits(&flat, column) {
        return flat;
    }
    let inner = indent + 2;
    let line = |lead: String, part| {
        format!("{:inner$}{lead}{},\n", "", literal(part, inner, inner + lead.len() + 1))
    };
    match value {
        Value::List(items) if !items.is_empty() => {
            format!(
                "[\n{}{:indent$}]",
                items.iter().map(|item| line(String::new(), item)).collect::<String>(),
                ""
            )
        }
        Value::Map(members) if !members.is_empty() => {
            let lines = in_order(members).map(|(name, member)| line(format!("{}: ", key(name)), member));
            format!("{{\n{}{:indent$}}}", lines.collect::<String>(), "")
        }
        _ => flat,
    }
}

/// As they were written, but an agent's call names its tool first.
fn in_order(members: &Map) -> impl Iterator<Item = (&Text, &Value)> {
    let mut all: Vec<_> = members.iter_written().collect();
    if members.contains_key("inputs") {
        all.sort_by_key(|(name, _)| *name != "tool");
    }
    all.into_iter()
}

fn flat(value: &Value) -> String {
    match value {
        Value::Text(text) => string(text),
        Value::List(items) => format!("[{}]", items.iter().map(flat).collect::<Vec<_>>().join(", ")),
        Value::Map(members) if !members.is_empty() => {
            let entries = in_order(members).map(|(name, member)| format!("{}: {}", key(name), flat(member)));
            format!("{{ {} }}", entries.collect::<Vec<_>>().join(", "))
        }
        _ => value.canonical(),
    }
}

/// Characters that could restyle or reorder a terminal or an editor are escaped too.
pub(crate) fn string(text: &str) -> String {
    let escaped = |character| match character {
        '\x7f'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}' => {
            format!("\\u{:04x}", u32::from(character))
        }
        _ => character.to_string(),
    };
    Value::from(text).canonical().chars().map(escaped).collect()
}

fn key(name: &str) -> String {
    let is_name = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && name.len() <= algal_syntax::limits::MAX_NAME_LENGTH
        && !algal_syntax::is_reserved(name);
    if is_name { name.to_owned() } else { string(name) }
}
