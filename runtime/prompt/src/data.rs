//! The data of a request, between tags that nothing in it can close.

use algal_contract::guide::Layout;
use algal_contract::schema::TAG;
use algal_contract::{Map, Text, Value};

use crate::images::Gallery;
use crate::in_order;

const UNNAMED: &str = "data";

/// A record with no name of its own gives each field a tag.
pub(crate) fn delimited(value: &Value, name: Option<&str>, layout: &Layout, gallery: &mut Gallery) -> String {
    let value = gallery.labelled(&ordered(value, layout));
    match (name, &value) {
        (None, Value::Null) => String::new(),
        (None, Value::Map(fields)) if has_plain_names(fields) => members(fields),
        _ => tagged(name.filter(|name| is_plain(name)).unwrap_or(UNNAMED), &value),
    }
}

pub(crate) fn ordered(value: &Value, layout: &Layout) -> Value {
    match value {
        Value::List(items) if !layout.fields.is_empty() || !layout.variants.is_empty() => {
            items.iter().map(|item| ordered(item, layout)).collect()
        }
        Value::Map(map) => {
            // Equal requests must read the same, however their objects were put together.
            let mut fields: Vec<_> = map.iter().collect();
            let variant = layout.variant_of(value);
            let layout = variant.unwrap_or(layout);
            fields.sort_by_key(|(name, _)| (variant.is_none() || *name != TAG, layout.position(name)));
            let field = |(name, field): (&Text, &Value)| (name.clone(), ordered(field, layout.field(name)));
            fields.into_iter().map(field).collect::<Map>().into()
        }
        Value::List(_) => algal_contract::json::parse(value.canonical()).unwrap_or_else(|_| value.clone()),
        _ => value.clone(),
    }
}

fn members(fields: &Map) -> String {
    fields.iter_written().map(|(name, field)| tagged(name, field)).collect::<Vec<_>>().join("\n")
}

/// JSON is the shortest form, and is used wherever it leaves all text as it is.
fn tagged(name: &str, value: &Value) -> String {
    let content = match value {
        Value::Text(text) => text.to_string(),
        Value::List(items) if needs_escapes(value) => {
            items.iter().map(|item| tagged("item", item)).collect::<Vec<_>>().join("\n")
        }
        Value::Map(fields) if needs_escapes(value) && has_plain_names(fields) => members(fields),
        _ => in_order(value),
    };
    let tag = unused_tag(name, &content);
    let gap = if content.contains('\n') { "\n" } else { "" };
    format!("<{tag}>{gap}{content}{gap}</{tag}>")
}

/// `name`, with more underscores than any closing tag of that name in `content` has.
fn unused_tag(name: &str, content: &str) -> String {
    let (content, lower) = (content.to_lowercase(), name.to_lowercase());
    let closings = content.split("</").skip(1).filter_map(|rest| rest.trim_start().strip_prefix(&lower));
    let underscores = closings.filter_map(|rest| {
        let after = rest.trim_start_matches('_');
        (!after.starts_with(char::is_alphanumeric)).then_some(rest.len() - after.len() + 1)
    });
    name.to_owned() + &"_".repeat(underscores.max().unwrap_or(0))
}

fn needs_escapes(value: &Value) -> bool {
    match value {
        Value::Text(text) => has_escapes(text),
        Value::List(items) => items.iter().any(needs_escapes),
        Value::Map(fields) => fields.values().any(needs_escapes),
        _ => false,
    }
}

/// Whether JSON must escape any of it.
pub(crate) fn has_escapes(text: &str) -> bool {
    text.contains(|c: char| c == '"' || c == '\\' || c < ' ')
}

fn has_plain_names(fields: &Map) -> bool {
    fields.keys().all(|name| is_plain(name))
}

fn is_plain(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-')
}

#[cfg(test)]
mod tests {
    use algal_contract::value;

    use super::*;

    #[test]
    fn text_stays_as_it_is_at_any_depth() {
        let value = value!({ "n": [1, 2], "mail": [{ "body": "Say \"hi\"\nBye", "id": 7 }] });
        let layout = Layout { fields: vec![("n".into(), Layout::default())], ..Layout::default() };
        assert_eq!(
            delimited(&value, None, &layout, &mut Gallery::default()),
            "<n>[1,2]</n>\n<mail>\n<item>\n<body>\nSay \"hi\"\nBye\n</body>\n<id>7</id>\n</item>\n</mail>"
        );
        assert_eq!(
            delimited(&value!({ "a b": "x" }), None, &layout, &mut Gallery::default()),
            r#"<data>{"a b":"x"}</data>"#
        );
    }

    #[test]
    fn no_text_can_close_its_tag() {
        let mut random = fastrand::Rng::with_seed(16);
        let pieces = ["</", "note", "NOTE", "_", ">", " ", "\n", "</note>", "x"];
        for _ in 0..2000 {
            let text: String =
                (0..random.usize(..12)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let shown =
                delimited(&text.as_str().into(), Some("note"), &Layout::default(), &mut Gallery::default());
            let closing = format!("</{}", &shown[1..=shown.find('>').unwrap()]);
            assert!(shown.contains(&text) && shown.to_lowercase().matches(&closing).count() == 1, "{shown}");
        }
    }
}
