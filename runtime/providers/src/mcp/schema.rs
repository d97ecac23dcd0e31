//! Reading the JSON schemas that servers publish, as far as they are plain.

use algal_contract::schema::TAG;
use serde_json::Value as Json;

/// References may form a cycle.
const MAX_STEPS: usize = 64;

/// A schema, or a part of one. Where it is not plain, it allows anything.
#[derive(Clone, Copy)]
pub struct McpSchema<'a> {
    root: &'a Json,
    node: &'a Json,
}

/// A property of an object.
#[derive(Clone, Copy)]
pub struct McpMember<'a> {
    /// What the server calls it.
    pub name: &'a str,
    /// Whether it must be there.
    pub is_required: bool,
    /// What it holds.
    pub schema: McpSchema<'a>,
}

impl<'a> McpSchema<'a> {
    /// A whole schema.
    pub fn new(root: &'a Json) -> McpSchema<'a> {
        McpSchema { root, node: root }
    }

    /// The JSON types that it names, `integer` and `null` among them. None stands for any.
    pub fn types(self) -> Vec<&'a str> {
        let mut types = Vec::new();
        for choice in self.choices() {
            match &choice["type"] {
                Json::String(ty) => types.push(ty.as_str()),
                Json::Array(several) => types.extend(several.iter().filter_map(Json::as_str)),
                _ => return Vec::new(),
            }
        }
        types.sort_unstable();
        types.dedup();
        types
    }

    /// Whether `null` is among its values, as it is where it names no type.
    pub fn allows_null(self) -> bool {
        let types = self.types();
        types.is_empty() || types.contains(&"null")
    }

    /// The properties of an object.
    pub fn members(self) -> impl Iterator<Item = McpMember<'a>> + Clone {
        let properties = self.keyword("properties").as_object().into_iter().flatten();
        let required = self.required();
        properties.map(move |(name, node)| McpMember {
            name,
            is_required: required.contains(&name.as_str()),
            schema: McpSchema { node, ..self },
        })
    }

    /// What an object holds under this name.
    pub(super) fn member(self, name: &str) -> McpSchema<'a> {
        McpSchema { node: &self.keyword("properties")[name], ..self }
    }

    /// The names that an object must have, which need not be among its properties.
    pub fn required(self) -> Vec<&'a str> {
        self.keyword("required").as_array().into_iter().flatten().filter_map(Json::as_str).collect()
    }

    /// What a list holds.
    pub fn items(self) -> McpSchema<'a> {
        // Where the first items have schemas of their own, this one is only for the rest.
        let node = if self.keyword("prefixItems").is_null() { self.keyword("items") } else { &Json::Null };
        McpSchema { node, ..self }
    }

    /// A keyword of its own, or else of what it stands for apart from `null`. It is null if there is none.
    pub fn keyword(self, keyword: &str) -> &'a Json {
        let mut choices = self.choices().into_iter().filter(|choice| choice["type"] != "null");
        match (self.node.get(keyword), choices.next(), choices.next()) {
            (Some(own), ..) => own,
            (None, Some(only), None) => &only[keyword],
            _ => &Json::Null,
        }
    }

    /// The schemas of which a value must meet one, with references followed.
    fn choices(self) -> Vec<&'a Json> {
        let (mut choices, mut open) = (Vec::new(), vec![self.node]);
        for _ in 0..MAX_STEPS {
            let Some(node) = open.pop() else { return choices };
            let several = node.get("anyOf").or(node.get("oneOf")).and_then(Json::as_array);
            match (node["$ref"].as_str(), several, node["allOf"].as_array().map(Vec::as_slice)) {
                _ if node.get("type").is_some() => choices.push(node),
                (Some(reference), ..) => {
                    let target = reference.strip_prefix('#').and_then(|path| self.root.pointer(path));
                    open.push(target.unwrap_or(&Json::Null));
                }
                (_, Some(several), _) => open.extend(several),
                (.., Some([only])) => open.push(only),
                _ => choices.push(node),
            }
        }
        vec![&Json::Null]
    }

    /// The alternative that is meant for objects of this `kind`, or else itself.
    fn variant(self, kind: Option<&Json>) -> McpSchema<'a> {
        let Some(kind) = kind else { return self };
        let within = |node: &'a Json| node.get("anyOf").or(node.get("oneOf")).and_then(Json::as_array);
        let choices = self.choices();
        // `choices` stops at a schema that names its type, as a union of ours does.
        let inner = choices.iter().filter_map(|choice| within(choice)).flatten();
        let mut alternatives = choices.iter().copied().chain(inner).map(|node| McpSchema { node, ..self });
        let is_meant = |alternative: &McpSchema| {
            let tag = &alternative.keyword("properties")[TAG];
            tag.get("const") == Some(kind)
                || tag["enum"].as_array().is_some_and(|labels| labels.contains(kind))
        };
        alternatives.find(is_meant).unwrap_or(self)
    }

    /// Takes out each `null` that stands for a member that may be left out, and may not be null.
    pub(super) fn drop_nulls(self, value: &mut Json) {
        match value {
            Json::Array(items) => {
                let schema = self.items();
                items.iter_mut().for_each(|item| schema.drop_nulls(item));
            }
            Json::Object(object) => {
                for McpMember { name, is_required, schema } in self.variant(object.get(TAG)).members() {
                    match object.get_mut(name) {
                        Some(Json::Null) if !is_required && !schema.allows_null() => _ = object.remove(name),
                        Some(member) => schema.drop_nulls(member),
                        None => {}
                    }
                }
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn nulls_are_dropped_by_the_rules_of_a_values_own_variant() {
        let variant = |tag: Json, note: Json| json!({ "type": "object", "properties": { "kind": tag, "note": { "type": note } } });
        let (a, b) = (
            variant(json!({ "const": "a" }), json!("string")),
            variant(json!({ "enum": ["b"] }), json!(["string", "null"])),
        );
        let ours = json!({ "type": "array", "items": { "type": "object", "anyOf": [a, b] } });
        let pydantics = json!({ "type": "array", "items": { "oneOf": [{ "$ref": "#/$defs/A" }, b] }, "$defs": { "A": a } });
        for schema in [ours, pydantics] {
            let mut value = json!([{ "kind": "a", "note": null }, { "kind": "b", "note": null }]);
            McpSchema::new(&schema).drop_nulls(&mut value);
            assert_eq!(value, json!([{ "kind": "a" }, { "kind": "b", "note": null }]));
        }
    }
}
