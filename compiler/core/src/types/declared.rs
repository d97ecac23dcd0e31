//! Types as a program writes them, bounds and formats included.

use std::sync::Arc;

use algal_contract::Text;
use algal_contract::schema::Format;

use super::{Labels, Record, Schema, Symbol, Type};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Declared {
    /// Faulty, and already reported.
    Error,
    /// Text, with bounds on its length in code points.
    Text(Range),
    /// The allowed texts, sorted.
    OneOf(Labels),
    Format(Format),
    /// `allowed` is sorted, and empty when any number will do.
    Number {
        integer: bool,
        range: Range,
        allowed: Vec<Number>,
    },
    Boolean,
    Json,
    Record(Arc<DeclaredRecord>),
    List {
        item: Arc<Declared>,
        unique: bool,
    },
    /// A capability of this class. Only a parameter can be one.
    Cap(Text),
}

/// A number that is not NaN.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Number(pub f64);

impl Eq for Number {}

/// Inclusive bounds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Range {
    pub min: Option<Number>,
    pub max: Option<Number>,
}

#[derive(Debug)]
pub struct DeclaredRecord {
    pub name: Symbol,
    pub closed: bool,
    pub fields: Vec<DeclaredField>,
    // Both are kept because records nest, and each would be worked out again at every use.
    pub(super) schema: Schema,
    ty: Type,
}

#[derive(Debug, PartialEq, Eq)]
pub struct DeclaredField {
    pub name: Symbol,
    pub ty: Declared,
    pub optional: bool,
}

/// The signature of a program or a tool.
#[derive(Debug, PartialEq, Eq)]
pub struct Interface {
    pub parameters: Vec<(Symbol, Declared)>,
    pub result: Declared,
}

impl Interface {
    pub fn parameter(&self, name: &str) -> Option<&(Symbol, Declared)> {
        self.parameters.iter().find(|(parameter, _)| parameter.text == name)
    }
}

impl DeclaredRecord {
    pub fn new(name: Symbol, closed: bool, fields: Vec<DeclaredField>) -> DeclaredRecord {
        let typed = |field: &DeclaredField| {
            (field.name.clone(), if field.optional { Type::Json } else { field.ty.static_type() })
        };
        let record =
            Record { name: Some(name.clone()), exact: false, fields: fields.iter().map(typed).collect() };
        let schema = Schema::of_record(&fields, closed);
        DeclaredRecord { name, closed, fields, schema, ty: Type::Record(Arc::new(record)) }
    }

    pub fn field(&self, name: &str) -> Option<&DeclaredField> {
        self.fields.iter().find(|field| field.name.text == name)
    }
}

impl PartialEq for DeclaredRecord {
    fn eq(&self, other: &DeclaredRecord) -> bool {
        self.name == other.name && self.closed == other.closed && self.fields == other.fields
    }
}

impl Eq for DeclaredRecord {}

impl Declared {
    /// `text` with no bounds.
    pub const TEXT: Declared = Declared::Text(Range { min: None, max: None });

    /// The type of a value that has passed this declaration.
    pub fn static_type(&self) -> Type {
        match self {
            Declared::Error => Type::Error,
            Declared::Text(_) | Declared::Format(_) => Type::Text(None),
            Declared::OneOf(labels) => Type::Choice(labels.clone()),
            Declared::Number { .. } => Type::Number(None),
            Declared::Boolean => Type::Boolean,
            Declared::Json => Type::Json,
            Declared::Cap(class) => Type::Cap(class.clone()),
            Declared::Record(record) => record.ty.clone(),
            Declared::List { item, .. } => Type::list_of(item.static_type()),
        }
    }

    /// Whether a schema states it. Such a value travels on a `json` port, even when it is text.
    pub fn has_schema(&self) -> bool {
        !matches!(self, Declared::Error | Declared::Json | Declared::OneOf(_) | Declared::Cap(_))
            && *self != Declared::TEXT
    }
}

impl Range {
    pub fn contains(self, number: f64) -> bool {
        self.min.is_none_or(|min| number >= min.0) && self.max.is_none_or(|max| number <= max.0)
    }
}
