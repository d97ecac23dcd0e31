//! Types as a program writes them, bounds and formats included.

use std::sync::{Arc, OnceLock};

use algal_contract::manifest::limits::LABELS;
use algal_contract::schema::{Format, TAG};
use algal_contract::{Text, Value};

use super::{Extent, Labels, List, Record, Schema, Span, Symbol, Type, Wording};

/// The name of the record that the type `image` is. No declared one can have it.
pub const IMAGE: &str = "image";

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
    Union(Arc<DeclaredUnion>),
    List {
        item: Arc<Declared>,
        unique: bool,
        length: Range,
    },
    /// This or null. A field that may be absent is marked in its record instead.
    Optional(Arc<Declared>),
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
    schema: OnceLock<Schema>,
    ty: Type,
}

#[derive(Debug)]
pub struct DeclaredUnion {
    pub name: Symbol,
    /// Each is a closed record that has its label as its name, and the tag as its first field.
    pub variants: Vec<Arc<DeclaredRecord>>,
    tag: DeclaredField,
    pub(super) schema: Schema,
    ty: Type,
}

#[derive(Debug, PartialEq, Eq)]
pub struct DeclaredField {
    pub name: Symbol,
    pub ty: Declared,
    pub optional: bool,
}

/// The signature of a program, a tool or a function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Interface {
    pub parameters: Vec<(Symbol, Declared)>,
    /// The values of the parameters that may be left out.
    pub defaults: Vec<(Text, Value)>,
    pub result: Declared,
}

impl Interface {
    pub fn parameter(&self, name: &str) -> Option<&(Symbol, Declared)> {
        self.parameters.iter().find(|(parameter, _)| parameter.text == name)
    }

    /// The record of its arguments, in which those with defaults may be absent.
    pub fn arguments(&self, name: Symbol) -> Declared {
        let field = |(name, ty): &(Symbol, Declared)| DeclaredField {
            name: name.clone(),
            ty: ty.clone(),
            optional: self.default(&name.text).is_some(),
        };
        Declared::Record(Arc::new(DeclaredRecord::new(
            name,
            true,
            self.parameters.iter().map(field).collect(),
        )))
    }

    pub fn default(&self, name: &str) -> Option<&Value> {
        self.defaults.iter().find(|(parameter, _)| parameter == name).map(|(_, value)| value)
    }
}

impl DeclaredUnion {
    pub fn new(name: Symbol, variants: Vec<Arc<DeclaredRecord>>) -> DeclaredUnion {
        let labels = variants.iter().map(|variant| variant.name.clone()).collect();
        DeclaredUnion {
            tag: DeclaredField::tag(&name, labels),
            schema: Schema::of_union(&variants),
            ty: Type::of_alternatives(
                Some(name.clone()),
                variants.iter().map(|variant| variant.ty.clone()).collect(),
            ),
            name,
            variants,
        }
    }

    /// The field that all its values have.
    pub fn tag(&self) -> &DeclaredField {
        &self.tag
    }
}

impl PartialEq for DeclaredUnion {
    fn eq(&self, other: &DeclaredUnion) -> bool {
        self.name == other.name && self.variants == other.variants
    }
}

impl Eq for DeclaredUnion {}

impl DeclaredField {
    /// It is written nowhere, so it takes the place of `owner`.
    fn tag(owner: &Symbol, labels: Labels) -> DeclaredField {
        DeclaredField {
            name: Symbol { text: TAG.into(), ..*owner },
            ty: Declared::OneOf(labels),
            optional: false,
        }
    }
}

impl DeclaredRecord {
    pub fn new(name: Symbol, closed: bool, fields: Vec<DeclaredField>) -> DeclaredRecord {
        let record = Record {
            name: Some(name.clone()),
            extent: if closed { Extent::Closed } else { Extent::Open },
            fields: fields.iter().map(|field| (field.name.clone(), field.ty.static_type())).collect(),
            optional: fields
                .iter()
                .filter(|field| field.optional)
                .map(|field| field.name.text.clone())
                .collect(),
            flags: Vec::new(),
            copies: Vec::new(),
        };
        DeclaredRecord { name, closed, fields, schema: OnceLock::new(), ty: Type::Record(Arc::new(record)) }
    }

    pub(super) fn schema(&self) -> &Schema {
        self.schema.get_or_init(|| Schema::of_record(&self.fields, self.closed))
    }

    pub fn variant(label: Symbol, mut fields: Vec<DeclaredField>) -> DeclaredRecord {
        fields.insert(0, DeclaredField::tag(&label, [label.clone()].into()));
        DeclaredRecord::new(label, true, fields)
    }

    /// Whether its first field is the tag of a union, which is written nowhere.
    pub fn is_variant(&self) -> bool {
        self.fields.first().is_some_and(|first| first.name.origin == self.name.origin)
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

    /// Whether it is a text, a number or the like with no list of allowed values, whose schema is a few words.
    pub fn is_simple(&self) -> bool {
        match self {
            Declared::Text(_) | Declared::Format(_) | Declared::Boolean | Declared::Json => true,
            Declared::Number { allowed, .. } => allowed.is_empty(),
            Declared::Optional(inner) => inner.is_simple(),
            Declared::Error
            | Declared::OneOf(_)
            | Declared::Record(_)
            | Declared::Union(_)
            | Declared::List { .. }
            | Declared::Cap(_) => false,
        }
    }

    /// Whether an `image` is anywhere in it.
    pub fn holds_image(&self) -> bool {
        let holds = |record: &DeclaredRecord| {
            record.name.text == IMAGE || record.fields.iter().any(|field| field.ty.holds_image())
        };
        match self {
            Declared::Record(record) => holds(record),
            Declared::Union(union) => union.variants.iter().any(|variant| holds(variant)),
            Declared::List { item: inner, .. } | Declared::Optional(inner) => inner.holds_image(),
            Declared::Error
            | Declared::Text(_)
            | Declared::OneOf(_)
            | Declared::Format(_)
            | Declared::Number { .. }
            | Declared::Boolean
            | Declared::Json
            | Declared::Cap(_) => false,
        }
    }

    /// The type of a value that has passed this declaration.
    pub fn static_type(&self) -> Type {
        match self {
            Declared::Error => Type::Error,
            Declared::Text(length) if *length == Range::default() => Type::TEXT,
            Declared::Text(length) => Type::Text(Wording::Sized(*length)),
            Declared::Format(format) => Type::Text(Wording::Format(*format)),
            Declared::OneOf(labels) => Type::Choice(labels.clone()),
            Declared::Number { integer, range, allowed } if allowed.is_empty() => {
                Type::Number(if *integer { Span::INTEGER } else { Span::ANY }.within(*range))
            }
            Declared::Number { allowed, .. } => Type::of_alternatives(
                None,
                allowed.iter().map(|it| Type::Number(Span::point(it.0))).collect(),
            ),
            Declared::Boolean => Type::Boolean,
            Declared::Json => Type::Json,
            Declared::Cap(class) => Type::Cap(class.clone()),
            Declared::Record(record) => record.ty.clone(),
            Declared::Union(union) => union.ty.clone(),
            Declared::Optional(inner) => inner.static_type().or(&Type::Null),
            Declared::List { item, unique, length } => Type::List(Arc::new(List {
                item: item.static_type(),
                length: Span::COUNT.within(*length),
                unique: *unique,
                positions: None,
            })),
        }
    }

    /// Whether a schema states it. Such a value travels on a `json` port, even when it is text.
    pub fn has_schema(&self) -> bool {
        let is_choice = matches!(self, Declared::OneOf(labels) if labels.len() <= LABELS);
        !is_choice
            && !matches!(self, Declared::Error | Declared::Json | Declared::Cap(_))
            && *self != Declared::TEXT
    }
}

impl Range {
    pub fn contains(self, number: f64) -> bool {
        self.min.is_none_or(|min| number >= min.0) && self.max.is_none_or(|max| number <= max.0)
    }
}
