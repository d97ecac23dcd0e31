//! A request to a model, for people.

use algal::Prompt;
use algal_contract::Value;

use crate::terminal::{mask_line, quoted};

/// The messages are shown as text, and the rest of the body as JSON.
pub(crate) fn sent(path: &str, target: &str, headers: &[(String, String)], body: &Value) -> String {
    let mut text = mask_line(&format!("request for {path}: {target}")) + "\n";
    text.extend(headers.iter().map(|(name, value)| line(name, value)));
    for (name, member) in body.as_map().into_iter().flat_map(|members| members.iter_written()) {
        match member.as_list().filter(|_| name == "messages") {
            Some(messages) => text.extend(messages.iter().map(message)),
            None => text += &line(name, &json(member)),
        }
    }
    text
}

pub(crate) fn unsent(Prompt { path, message, schema, .. }: &Prompt) -> String {
    let schema = schema.iter().map(|schema| line("schema", &json(schema))).collect::<String>();
    format!("request for {}, not sent\n  user:\n{}{schema}", mask_line(path), quoted(message))
}

fn message(message: &Value) -> String {
    let (role, content) =
        (message.get("role").and_then(Value::as_str), message.get("content").unwrap_or(message));
    let blocks = content.as_list().map_or(std::slice::from_ref(content), |blocks| &blocks[..]);
    let block = |block: &Value| {
        let mark = if block.get("cache_control").is_some() { ", marked for the cache" } else { "" };
        let text = block.get("text").unwrap_or(block).as_str().map_or_else(|| json(block), String::from);
        format!("  {}{mark}:\n{}", role.unwrap_or_default(), quoted(&text))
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
