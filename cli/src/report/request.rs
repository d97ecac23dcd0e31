//! A request to a model, for people.

use algal::Prompt;
use algal_contract::Value;

use crate::terminal::{mask_line, quoted};

/// The messages are shown as text, and the rest of the body as JSON.
pub(crate) fn sent(path: &str, target: &str, headers: &[(String, String)], body: &Value) -> String {
    let mut text = mask_line(&format!("request for {path}: {target}")) + "\n";
    text.extend(headers.iter().map(|(name, value)| line(name, value)));
    for (name, member) in body.as_map().into_iter().flat_map(|members| members.iter_written()) {
        text += &match (name.as_str(), member.as_list()) {
            ("messages", Some(messages)) => messages.iter().map(message).collect(),
            ("tools", Some(tools)) => tools.iter().map(|tool| line("tool", &json(tool))).collect(),
            ("system", _) => turn("system", member),
            _ => line(name, &json(member)),
        };
    }
    text
}

pub(crate) fn unsent(Prompt { path, messages, schema, .. }: &Prompt) -> String {
    let turns = messages.iter().map(|(role, text)| turn(role, &text.into()));
    let lines: String = turns.chain(schema.iter().map(|schema| line("schema", &json(schema)))).collect();
    format!("request for {}, not sent\n{lines}", mask_line(path))
}

fn message(message: &Value) -> String {
    let role = message.get("role").and_then(Value::as_str).unwrap_or_default();
    turn(role, message.get("tool_calls").or(message.get("content")).unwrap_or(message))
}

fn turn(role: &str, content: &Value) -> String {
    let blocks = content.as_list().map_or(std::slice::from_ref(content), |blocks| &blocks[..]);
    let block = |block: &Value| {
        let mark = if block.get("cache_control").is_some() { ", marked for the cache" } else { "" };
        let text = block.get("text").unwrap_or(block).as_str().map_or_else(|| json(block), String::from);
        format!("  {role}{mark}:\n{}", quoted(&text))
    };
    blocks.iter().map(block).collect()
}

fn line(name: &str, value: &str) -> String {
    format!("  {}\n", mask_line(&format!("{name}: {value}")))
}

/// In the order in which it is sent.
fn json(value: &Value) -> String {
    serde_json::to_string(value).unwrap_or_default()
}
