//! Reading the schema of an answer, and giving it the order and the comments of its source.

use algal_contract::guide::Layout;
use algal_contract::manifest::limits;
use algal_contract::schema::{TAG, variant_label};
use algal_contract::{Map, Text, Value};

/// More labels than this are listed only once to a model, and never in a message.
pub(crate) const FEW_LABELS: usize = limits::LABELS;

/// The same schema with its fields in their declared order, and described.
pub(crate) fn laid_out(schema: &Value, layout: &Layout) -> Value {
    let Some(mut keywords) = schema.as_map().cloned() else { return schema.clone() };
    // A union and its variants need not say that they are objects, and a strict mode wants to be told.
    if schema.get("type").is_none() && (is_union(schema) || variant_label(schema).is_some()) {
        keywords = keywords.with("type", "object");
    }
    if let Some(description) = &layout.description {
        keywords = keywords.with("description", description);
    }
    if let Some(items) = schema.get("items") {
        keywords = keywords.with("items", laid_out(items, &Layout { description: None, ..layout.clone() }));
    }
    if is_union(schema) {
        return keywords.with("anyOf", variants_laid_out(schema, layout)).into();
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

/// A model that writes `kind` first has chosen its variant before it writes the fields.
fn variants_laid_out(schema: &Value, layout: &Layout) -> Value {
    let mut variants: Vec<_> = variants(schema).collect();
    variants
        .sort_by_key(|(label, _)| layout.variants.iter().take_while(|(other, _)| other != *label).count());
    let variant = |(label, variant): (&Text, &Value)| {
        let mut layout = layout.variant(label).clone();
        layout.fields.insert(0, (TAG.into(), Layout::default()));
        laid_out(variant, &layout)
    };
    variants.into_iter().map(variant).collect()
}

/// Each with its label. Any other `anyOf` is a hint in a schema of version 1.
pub(crate) fn variants(schema: &Value) -> impl Iterator<Item = (&Text, &Value)> {
    let alternatives = schema.get("anyOf").and_then(Value::as_list).into_iter().flatten();
    alternatives.filter_map(|variant| Some((variant_label(variant)?, variant)))
}

pub(crate) fn is_union(schema: &Value) -> bool {
    variants(schema).next().is_some()
}

/// The one variant that a label stands for, in any case.
pub(crate) fn variant_named<'a>(schema: &'a Value, label: &str) -> Option<&'a Value> {
    let label = meant_label(variants(schema).map(|(label, _)| label.as_str()), label)?;
    variants(schema).find(|(other, _)| *other == label).map(|(_, variant)| variant)
}

/// The schema of the variant that an answer says it is, or else the same schema.
pub(crate) fn narrowed<'a>(schema: &'a Value, answer: &Value) -> &'a Value {
    answer.get(TAG).and_then(|kind| variant_named(schema, kind.as_str()?)).unwrap_or(schema)
}

/// The label that is spelt so, or the only one that differs in just case or spacing.
pub(crate) fn meant_label<'a>(labels: impl Iterator<Item = &'a str>, text: &str) -> Option<&'a str> {
    let lower = text.trim().to_lowercase();
    match labels.filter(|label| label.trim().to_lowercase() == lower).collect::<Vec<_>>()[..] {
        [only] => Some(only),
        ref alike => alike.iter().copied().find(|label| *label == text),
    }
}

/// Strict modes need a type for every value, and a full list of every object's fields.
pub(crate) fn is_free_form(schema: &Value) -> bool {
    let is_closed = schema.get("additionalProperties").and_then(Value::as_bool) == Some(false);
    let lists_its_fields = fields(schema).is_some_and(|fields| is_closed || !fields.is_empty());
    !is_union(schema) && (schema.get("type").is_none() || allows(schema, "object") && !lists_its_fields)
}

/// Whether a `null` in this place is a value, and does not stand for a field that is left out.
pub(crate) fn takes_null(schema: &Value) -> bool {
    let is_listed = schema.get("enum").and_then(Value::as_list).is_none_or(|all| all.contains(&Value::Null));
    allows(schema, "null") && is_listed && !is_free_form(schema)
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
