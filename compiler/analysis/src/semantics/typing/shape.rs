//! Types, as far as an editor looks into them.

use std::fmt;

use algal_compiler::diagnostic::words;
use algal_compiler::origin::Origin;
use algal_compiler::types::{Declared, Symbol, Type, texts};
use algal_contract::Text;

/// A declared or inferred type. It displays as source would spell it.
#[derive(Clone, Debug)]
pub struct Shape {
    ty: Type,
    declared: Option<Declared>,
}

/// A field or a parameter.
#[derive(Clone, Debug)]
pub struct Slot {
    /// Its name, without quotes.
    pub name: Text,
    /// Its type.
    pub shape: Shape,
    /// Whether it may be left out.
    pub optional: bool,
    pub(super) origin: Option<Origin>,
}

impl Slot {
    pub(super) fn new(name: &Symbol, shape: Shape) -> Slot {
        Slot { name: name.text.clone(), shape, optional: false, origin: Some(name.origin) }
    }
}

impl Shape {
    pub(super) fn declared(declared: &Declared) -> Shape {
        Shape { ty: declared.static_type(), declared: Some(declared.clone()) }
    }

    pub(super) fn inferred(ty: &Type) -> Shape {
        Shape { ty: ty.clone(), declared: None }
    }

    /// The type of a condition.
    pub fn boolean() -> Shape {
        Shape::inferred(&Type::Boolean)
    }

    /// Whether this is a type at all, and not what a mistake leaves.
    pub fn is_known(&self) -> bool {
        !self.ty.is_error()
    }

    /// Whether this is a `cap`.
    pub fn is_capability(&self) -> bool {
        matches!(self.ty, Type::Cap(_))
    }

    /// The labels of a choice.
    pub fn labels(&self) -> Vec<Text> {
        let Type::Choice(labels) = &self.ty else { return Vec::new() };
        texts(labels).cloned().collect()
    }

    /// For a decision, the choice that `.probability(…)` takes.
    pub fn verdicts(&self) -> Option<Shape> {
        let Type::Decision { labels, .. } = &self.ty else { return None };
        Some(Shape::inferred(&Type::Choice(labels.clone())))
    }

    /// What `.name` can select, in the order of declaration.
    pub fn fields(&self) -> Vec<Slot> {
        match (&self.declared, &self.ty) {
            (Some(Declared::Record(record)), _) => (record.fields.iter())
                .map(|field| Slot {
                    optional: field.optional,
                    ..Slot::new(&field.name, Shape::declared(&field.ty))
                })
                .collect(),
            (_, Type::Record(record)) => {
                record.fields.iter().map(|(name, ty)| Slot::new(name, Shape::inferred(ty))).collect()
            }
            (_, other) => (other.members().into_iter())
                .map(|(name, ty)| Slot { name, shape: Shape::inferred(&ty), optional: false, origin: None })
                .collect(),
        }
    }

    /// The type of a list's items.
    pub fn item(&self) -> Option<Shape> {
        match &self.declared {
            Some(Declared::List { item, .. }) => Some(Shape::declared(item)),
            _ => self.ty.item().as_ref().map(Shape::inferred),
        }
    }

    /// Whether a value of type `other` is a likely one to write here. This ranks, and proves nothing.
    pub fn resembles(&self, other: &Shape) -> bool {
        let name =
            |record: &algal_compiler::types::Record| record.name.as_ref().map(|name| name.text.clone());
        match (&self.ty, &other.ty) {
            (Type::Text(_), other) => other.is_textual(),
            (Type::Cap(class), Type::Cap(other)) => class == other,
            (Type::Record(record), Type::Record(other)) => {
                name(other).is_none() || name(record) == name(other)
            }
            (Type::Json | Type::Error, _) => false,
            (ty, other) if ty.is_list() => other.is_list(),
            (ty, other) => std::mem::discriminant(ty) == std::mem::discriminant(other),
        }
    }

    /// A literal of this kind, to stand where the author must write a value.
    pub fn placeholder(&self) -> String {
        self.declared.as_ref().unwrap_or(&Declared::Json).placeholder()
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.declared {
            Some(declared) => declared.fmt(formatter),
            None => self.ty.fmt(formatter),
        }
    }
}

/// A field or label as source must spell it: bare if it is a name, and otherwise in quotes.
pub fn spelled_key(text: &str) -> String {
    words::key(text)
}
