//! The schema that checks a declared type at run time.

use std::sync::LazyLock;

use algal_contract::{Map, Text, Value, value};

use super::{Declared, DeclaredField, Range, texts};

#[derive(Clone, Debug)]
pub struct Schema {
    pub document: Value,
    pub levels: u32,
    /// The oldest schema version that has all of its keywords.
    keywords: u32,
}

/// The schema that every value passes. `{}` would mean an object.
pub(crate) fn any_schema() -> Value {
    static ANY: LazyLock<Value> =
        LazyLock::new(|| value!({ "type": ["null", "boolean", "object", "array", "number", "string"] }));
    ANY.clone()
}

impl Schema {
    /// `schema`, and `schemaVersion` if it needs one, added to a port or an output contract.
    pub(crate) fn attach(&self, key: &'static str) -> Value {
        let mut members =
            vec![(Text::new_static(key), "json".into()), ("schema".into(), self.document.clone())];
        let version = self.keywords.max(if self.levels >= 3 { 2 } else { 1 });
        if version > 1 {
            members.push(("schemaVersion".into(), version.into()));
        }
        Map::from(members).into()
    }

    pub(super) fn of_record(fields: &[DeclaredField], closed: bool) -> Schema {
        let mut schema = Builder::new("object");
        let mut required: Vec<&Text> =
            fields.iter().filter(|field| !field.optional).map(|field| &field.name.text).collect();
        required.sort();
        if !required.is_empty() {
            schema.add("required", required, 1);
        }
        let stated = fields.iter().filter(|field| closed || field.ty != Declared::Json);
        let properties: Map =
            stated.map(|field| (field.name.text.clone(), schema.child(&field.ty))).collect();
        if !properties.is_empty() {
            schema.add("properties", properties, 1);
        }
        if closed {
            schema.add("additionalProperties", false, 3);
        }
        schema.finish()
    }
}

impl Declared {
    pub fn schema(&self) -> Schema {
        let mut schema;
        match self {
            Declared::Record(record) => return record.schema.clone(),
            Declared::Error | Declared::Json | Declared::Cap(_) => {
                return Schema { document: any_schema(), levels: 1, keywords: 1 };
            }
            Declared::Boolean => schema = Builder::new("boolean"),
            Declared::Text(length) => {
                schema = Builder::new("string");
                schema.bounds(*length, "minLength", "maxLength", 3);
            }
            Declared::OneOf(labels) => {
                schema = Builder::new("string");
                schema.add("enum", texts(labels).collect::<Value>(), 2);
            }
            Declared::Format(format) => {
                schema = Builder::new("string");
                schema.add("format", format.name(), 3);
            }
            Declared::Number { integer, range, allowed } => {
                schema = if *integer {
                    Builder { keywords: 3, ..Builder::new("integer") }
                } else {
                    Builder::new("number")
                };
                schema.bounds(*range, "minimum", "maximum", 2);
                if !allowed.is_empty() {
                    schema.add("enum", allowed.iter().map(|number| number.0).collect::<Value>(), 2);
                }
            }
            Declared::List { item, unique } => {
                schema = Builder::new("array");
                if **item != Declared::Json {
                    let items = schema.child(item);
                    schema.add("items", items, 2);
                }
                if *unique {
                    schema.add("uniqueItems", true, 3);
                }
            }
        }
        schema.finish()
    }
}

struct Builder {
    kind: &'static str,
    members: Vec<(Text, Value)>,
    levels: u32,
    keywords: u32,
}

impl Builder {
    fn new(kind: &'static str) -> Builder {
        Builder { kind, members: Vec::with_capacity(3), levels: 1, keywords: 1 }
    }

    fn add(&mut self, keyword: &'static str, value: impl Into<Value>, since_version: u32) {
        self.members.push((Text::new_static(keyword), value.into()));
        self.keywords = self.keywords.max(since_version);
    }

    fn bounds(&mut self, range: Range, min: &'static str, max: &'static str, since_version: u32) {
        for (keyword, bound) in [(max, range.max), (min, range.min)] {
            if let Some(bound) = bound {
                self.add(keyword, bound.0, since_version);
            }
        }
    }

    fn child(&mut self, ty: &Declared) -> Value {
        let child = ty.schema();
        self.levels = self.levels.max(child.levels + 1);
        self.keywords = self.keywords.max(child.keywords);
        child.document
    }

    fn finish(mut self) -> Schema {
        // It sorts after most keywords, and a map that is given in order needs no sorting.
        self.add("type", Text::new_static(self.kind), 1);
        Schema { document: Map::from(self.members).into(), levels: self.levels, keywords: self.keywords }
    }
}
