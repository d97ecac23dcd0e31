//! Reading the schema of an answer, and giving it the order and the comments of its source.

use algal_contract::guide::Layout;
use algal_contract::{Map, Value};

/// The same schema with its fields in their declared order, and described.
pub(crate) fn laid_out(schema: &Value, layout: &Layout) -> Value {
    let Some(mut keywords) = schema.as_map().cloned() else { return schema.clone() };
    if let Some(description) = &layout.description {
        keywords = keywords.with("description", description);
    }
    if let Some(items) = schema.get("items") {
        keywords = keywords.with("items", laid_out(items, &Layout { description: None, ..layout.clone() }));
    }
    // Only the source knows of an optional `json` field.
    let declared = layout.fields.iter().map(|(name, _)| name).filter(|_| allows(schema, "object"));
    let fields = declared.fold(fields(schema), |fields, name| {
        let fields = fields.unwrap_or_default();
        Some(if fields.contains_key(name) { fields } else { fields.with(name.clone(), Map::new()) })
    });
    if let Some(fields) = fields {
        let mut fields: Vec<_> = fields.iter_written().collect();
        // With no source, the list of required fields is the only order that the author gave.
        let listed = |name: &str| names(schema, "required").take_while(|required| *required != name).count();
        fields.sort_by_key(|(name, _)| (layout.position(name), listed(name)));
        let fields =
            fields.into_iter().map(|(name, field)| (name.clone(), laid_out(field, layout.field(name))));
        keywords = keywords.with("properties", fields.collect::<Map>());
    }
    keywords.into()
}

/// Strict modes need a type for every value, and a full list of every object's fields.
pub(crate) fn is_free_form(schema: &Value) -> bool {
    let is_closed = schema.get("additionalProperties").and_then(Value::as_bool) == Some(false);
    let lists_its_fields = fields(schema).is_some_and(|fields| is_closed || !fields.is_empty());
    schema.get("type").is_none() || allows(schema, "object") && !lists_its_fields
}

pub(crate) fn names<'a>(schema: &'a Value, keyword: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    let setting = schema.get(keyword);
    setting.and_then(Value::as_list).into_iter().flatten().chain(setting).filter_map(Value::as_str)
}

/// Whether it names this type.
pub(crate) fn allows(schema: &Value, ty: &str) -> bool {
    names(schema, "type").any(|name| name == ty)
}

/// Whether it names this type, or none.
pub(crate) fn admits(schema: &Value, ty: &str) -> bool {
    schema.get("type").is_none() || allows(schema, ty)
}

pub(crate) fn is_required(schema: &Value, field: &str) -> bool {
    names(schema, "required").any(|name| name == field)
}

/// A record's `json` field is required, but has no schema of its own.
pub(crate) fn fields(schema: &Value) -> Option<Map> {
    let none = names(schema, "required").next().map(|_| Map::new());
    let described = schema.get("properties").and_then(Value::as_map).or(none.as_ref())?;
    let others = names(schema, "required").filter(|name| !described.contains_key(name));
    Some(others.fold(described.clone(), |fields, name| fields.with(name, Map::new())))
}

pub(crate) fn items(schema: &Value) -> Value {
    schema.get("items").cloned().unwrap_or_else(|| Map::new().into())
}

pub(crate) fn description(schema: &Value) -> Option<&str> {
    schema.get("description")?.as_str()
}
