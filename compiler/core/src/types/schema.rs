//! The schema that checks a declared type at run time.

use std::sync::{Arc, LazyLock};

use algal_contract::schema::EXTENDED_VERSION;
use algal_contract::{Format, Map, Text, Value, value};

use super::{Declared, DeclaredField, DeclaredRecord, Range, texts};

/// The most values in an `enum` of the reference's schemas.
const SHARED_ENUM: usize = 32;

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
        self.with_version().with(key, "json").into()
    }

    /// `schema`, and `schemaVersion` if it needs one.
    pub(crate) fn with_version(&self) -> Map {
        let version = self.keywords.max(if self.levels >= 3 { 2 } else { 1 });
        let version = (version > 1).then(|| ("schemaVersion", version.into()));
        [("schema", self.document.clone())].into_iter().chain(version).collect()
    }

    /// The variants are in the order of their labels, so that the order in the source enters no digest.
    pub(super) fn of_union(variants: &[Arc<DeclaredRecord>]) -> Schema {
        let mut sorted: Vec<_> = variants.iter().collect();
        sorted.sort_by_key(|variant| &variant.name.text);
        let mut schema = Builder::new("object");
        schema.levels = sorted.iter().map(|variant| variant.schema().levels).max().unwrap_or(1);
        schema.add(
            "anyOf",
            sorted.iter().map(|it| it.schema().document.clone()).collect::<Value>(),
            EXTENDED_VERSION,
        );
        schema.finish()
    }

    fn or_null(self) -> Schema {
        let (Some(members), Some(Value::Text(kind))) = (self.document.as_map(), self.document.get("type"))
        else {
            return self;
        };
        let mut members = members.with("type", value!([kind, "null"]));
        // Before our own version, `required` refuses a null.
        let mut is_shared = kind != "object";
        if let Some(allowed) = self.document.get("enum").and_then(Value::as_list) {
            is_shared &= allowed.len() < SHARED_ENUM;
            members = members.with("enum", allowed.iter().cloned().chain([Value::Null]).collect::<Value>());
        }
        Schema {
            document: members.into(),
            keywords: if is_shared { self.keywords } else { EXTENDED_VERSION },
            ..self
        }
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
        if !properties.is_empty() || closed {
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
            Declared::Record(record) => return record.schema().clone(),
            Declared::Union(union) => return union.schema.clone(),
            Declared::Optional(inner) => return inner.schema().or_null(),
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
                schema.allow(texts(labels).map(Value::from).collect());
            }
            Declared::Format(format) => {
                schema = Builder::new("string");
                schema.add(
                    "format",
                    format.name(),
                    if *format == Format::Date { EXTENDED_VERSION } else { 3 },
                );
            }
            Declared::Number { integer, range, allowed } => {
                schema = if *integer {
                    Builder { keywords: 3, ..Builder::new("integer") }
                } else {
                    Builder::new("number")
                };
                schema.bounds(*range, "minimum", "maximum", 2);
                if !allowed.is_empty() {
                    schema.allow(allowed.iter().map(|number| number.0.into()).collect());
                }
            }
            Declared::List { item, unique, length } => {
                schema = Builder::new("array");
                schema.bounds(*length, "minItems", "maxItems", EXTENDED_VERSION);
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

    fn allow(&mut self, values: Vec<Value>) {
        let version = if values.len() > SHARED_ENUM { EXTENDED_VERSION } else { 2 };
        self.add("enum", values, version);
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
