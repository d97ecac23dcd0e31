//! Declared types, the static types of expressions, and how they relate.
//!
//! A [`Type`] is what the checker knows, and serves messages and editors.

mod declared;
mod display;
mod either;
mod fit;
mod kind;
mod omission;
pub(crate) mod reference;
mod schema;
mod span;

use std::sync::Arc;

use algal_contract::{Format, Text};

pub use algal_contract::schema::TAG;
pub use declared::{Declared, DeclaredField, DeclaredRecord, DeclaredUnion, IMAGE, Interface, Number, Range};
pub use either::Either;
pub(crate) use fit::{Fault, Fit, Misfit, Step, fit, is_safe_integer};
pub use kind::Kind;
pub(crate) use omission::omission;
pub use schema::Schema;
pub(crate) use schema::any_schema;
pub use span::Span;

use crate::origin::Origin;

/// What is known of an expression's value before it runs.
#[derive(Clone, Debug)]
pub enum Type {
    /// The type of something faulty. It suits everything, so that one mistake gives one message.
    Error,
    Text(Wording),
    Choice(Labels),
    Number(Span),
    Boolean,
    Null,
    /// Checked at run time.
    Json,
    Decision {
        labels: Labels,
        scored: bool,
    },
    Record(Arc<Record>),
    List(Arc<List>),
    /// One of several types: a `T?`, a union, or the value of a branch.
    Either(Arc<Either>),
    Cap(Text),
}

/// What is known of a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Wording {
    Any,
    Known(Text),
    /// Its length in code points.
    Sized(Range),
    Format(Format),
}

/// A label, field or parameter, and where it was declared.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol {
    pub text: Text,
    pub origin: Origin,
}

pub type Labels = Arc<[Symbol]>;

#[derive(Clone, Debug)]
pub struct Record {
    /// The declaration, if it has one. For a variant, that is its label.
    pub name: Option<Symbol>,
    pub extent: Extent,
    pub fields: Vec<(Symbol, Type)>,
    /// The fields that may be absent.
    pub optional: Vec<Text>,
    /// The fields that are written as `true` or `false`, by which a condition can tell it from other records.
    pub flags: Vec<(Text, bool)>,
    /// The `json` fields that were written as a copy of one that may be absent. Their type cannot show that null.
    pub copies: Vec<Symbol>,
}

/// Whether a record holds fields beyond those that are known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Extent {
    /// It does not, and each was written out, so one that nobody wants is a slip.
    Written,
    Closed,
    Open,
}

#[derive(Clone, Debug)]
pub struct List {
    pub item: Type,
    pub length: Span,
    pub unique: bool,
    /// For a literal or a pair, the type at each position.
    pub positions: Option<Vec<Type>>,
}

impl Record {
    pub fn field(&self, name: &str) -> Option<&(Symbol, Type)> {
        self.fields.iter().find(|(field, _)| field.text == name)
    }

    pub fn is_optional(&self, name: &str) -> bool {
        self.optional.iter().any(|optional| optional == name)
    }

    /// What selecting a field gives, which is null if it is absent.
    pub fn read(&self, name: &str) -> Option<Type> {
        let (_, ty) = self.field(name)?;
        Some(if self.is_optional(name) { ty.or(&Type::Null) } else { ty.clone() })
    }
}

impl Type {
    pub const TEXT: Type = Type::Text(Wording::Any);
    pub const NUMBER: Type = Type::Number(Span::ANY);

    pub(crate) fn list_of(item: Type) -> Type {
        Type::sized_list(item, Span::COUNT)
    }

    pub(crate) fn sized_list(item: Type, length: Span) -> Type {
        Type::List(Arc::new(List { item, length, unique: false, positions: None }))
    }

    /// A list with these items, all of which are of the type `item`.
    pub(crate) fn tuple(positions: Vec<Type>, item: Type) -> Type {
        let length = Span::point(positions.len() as f64);
        Type::List(Arc::new(List { item, length, unique: false, positions: Some(positions) }))
    }

    pub(crate) fn exact_record(fields: Vec<(Symbol, Type)>) -> Type {
        Type::written_record(fields, Vec::new(), Vec::new())
    }

    pub(crate) fn written_record(
        fields: Vec<(Symbol, Type)>,
        flags: Vec<(Text, bool)>,
        copies: Vec<Symbol>,
    ) -> Type {
        Type::Record(Arc::new(Record {
            name: None,
            extent: Extent::Written,
            fields,
            optional: Vec::new(),
            flags,
            copies,
        }))
    }

    /// A text of so many code points.
    pub(crate) fn sized_text(length: Span) -> Type {
        let min = (length.min > 0.0).then_some(Number(length.min));
        let range = Range { min, max: (length.max < Span::COUNT.max).then_some(Number(length.max)) };
        Declared::Text(range).static_type()
    }

    pub fn is_error(&self) -> bool {
        matches!(self, Type::Error)
    }

    /// Whether each of its values, of which there are some, is of that kind.
    pub fn is(&self, kind: Kind) -> bool {
        let is_one = |ty: &Type| match kind {
            Kind::Number => matches!(ty, Type::Number(_)),
            Kind::Boolean => matches!(ty, Type::Boolean),
            Kind::Text => matches!(ty, Type::Text(_) | Type::Choice(_)),
            Kind::List => matches!(ty, Type::List(_)),
            Kind::Record => matches!(ty, Type::Record(_) | Type::Decision { .. }),
            Kind::ListOrText => self.is(Kind::List) || self.is(Kind::Text),
            Kind::Any => true,
        };
        !self.is_never() && self.alternatives().iter().all(is_one)
    }

    pub fn is_textual(&self) -> bool {
        self.is(Kind::Text)
    }

    pub fn is_list(&self) -> bool {
        self.is(Kind::List)
    }

    /// Whether nothing can be said against any use of it.
    pub(crate) fn is_dynamic(&self) -> bool {
        matches!(self, Type::Json | Type::Error) || self.is_never()
    }

    /// Whether a value of this type is, or may turn out to be, of that kind.
    pub(crate) fn can_be(&self, kind: Kind) -> bool {
        self.is_dynamic() || self.is(kind)
    }

    pub fn as_list(&self) -> Option<&List> {
        if let Type::List(list) = self { Some(list) } else { None }
    }

    pub fn as_record(&self) -> Option<&Record> {
        if let Type::Record(record) = self { Some(record) } else { None }
    }

    pub fn known_text(&self) -> Option<&Text> {
        if let Type::Text(Wording::Known(text)) = self { Some(text) } else { None }
    }

    /// The value of a number that is written out.
    pub(crate) fn known_number(&self) -> Option<f64> {
        if let Type::Number(span) = self { span.written() } else { None }
    }

    /// Where its numbers lie.
    pub(crate) fn span(&self) -> Span {
        let spans = self.alternatives().iter().filter(|ty| !matches!(ty, Type::Null));
        let spans = spans.map(|ty| if let Type::Number(span) = ty { span.computed() } else { Span::ANY });
        spans.reduce(Span::hull).unwrap_or(Span::ANY)
    }

    /// The type of an item of this list, or nothing if it cannot be a list.
    pub fn item(&self) -> Option<Type> {
        if self.is_dynamic() {
            return Some(self.clone());
        }
        Some(self.as_list()?.item.clone())
    }

    /// How many items this list has.
    pub(crate) fn length(&self) -> Span {
        self.as_list().map_or(Span::COUNT, |list| list.length)
    }

    /// The labels that a `match` on it has arms for: those of a choice, or the variants of a union.
    pub fn labels(&self) -> Option<Labels> {
        let tag = |ty: &Type| match ty.as_record().filter(|it| it.name.is_some())?.field(TAG)? {
            (name, Type::Choice(labels)) if labels.len() == 1 && name.origin == labels[0].origin => {
                Some(labels[0].clone())
            }
            _ => None,
        };
        let present = self.without_null();
        if let Type::Choice(labels) = present {
            return Some(labels);
        }
        let mut tags: Vec<Symbol> = Vec::new();
        for variant in present.alternatives() {
            let label = tag(variant)?;
            if !has_label(&tags, &label.text) {
                tags.push(label);
            }
        }
        (!tags.is_empty()).then(|| tags.into())
    }

    /// What selecting `name` gives, if every value of this type has that member.
    pub fn member(&self, name: &str) -> Option<Type> {
        let number = Type::Number(Span::between(0.0, 1.0));
        match (self, name) {
            (Type::Record(record), _) => record.read(name),
            (Type::Decision { scored: true, .. }, "score") => Some(Type::NUMBER),
            (Type::Decision { labels, scored: false }, "value") => Some(Type::Choice(labels.clone())),
            (Type::Decision { .. }, "confidence") => Some(number),
            (Type::Decision { labels, .. }, "probabilities") => {
                Some(Type::exact_record(labels.iter().map(|label| (label.clone(), number.clone())).collect()))
            }
            (Type::Either(_), _) => {
                let members = self.alternatives().iter().map(|ty| ty.member(name));
                Some(Type::any_of(members.collect::<Option<Vec<_>>>()?))
            }
            _ => None,
        }
    }

    /// The names that at least one of its alternatives has as a member.
    pub fn member_names(&self) -> Vec<Text> {
        let mut names: Vec<Text> = Vec::new();
        for ty in self.alternatives() {
            let own = if let Type::Decision { scored, .. } = ty {
                [if *scored { "score" } else { "value" }, "confidence", "probabilities"]
                    .map(Text::from)
                    .into()
            } else {
                ty.as_record()
                    .iter()
                    .flat_map(|it| &it.fields)
                    .map(|(name, _)| name.text.clone())
                    .collect::<Vec<_>>()
            };
            for name in own {
                if !names.contains(&name) {
                    names.push(name);
                }
            }
        }
        names
    }

    /// What `.name` can select from a value of this type that is not null.
    pub fn members(&self) -> Vec<(Text, Type)> {
        let present = self.without_null();
        let typed = |name: Text| Some((name.clone(), present.member(&name)?));
        present.member_names().into_iter().filter_map(typed).collect()
    }
}

pub(crate) fn has_label(labels: &[Symbol], text: &str) -> bool {
    labels.iter().any(|label| label.text == text)
}

pub fn texts(labels: &[Symbol]) -> impl Iterator<Item = &Text> + Clone {
    labels.iter().map(|label| &label.text)
}
