//! Types, as far as an editor looks into them.

use std::fmt;

use algal_compiler::origin::Origin;
use algal_compiler::types::{Declared, DeclaredField, Extent, Symbol, TAG, Type, texts};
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
    /// The value of a parameter that is left out, as source. The null of a `T?` goes without saying.
    pub default: Option<String>,
    pub(super) origin: Option<Origin>,
}

impl Slot {
    pub(super) fn new(name: &Symbol, shape: Shape) -> Slot {
        Slot { name: name.text.clone(), shape, optional: false, default: None, origin: Some(name.origin) }
    }

    fn of_field(field: &DeclaredField) -> Slot {
        Slot { optional: field.optional, ..Slot::new(&field.name, Shape::declared(&field.ty)) }
    }

    /// What its declaration has after the colon.
    pub fn written_type(&self) -> String {
        match &self.default {
            Some(default) => format!("{} = {default}", self.shape),
            None if self.optional && !self.shape.is_optional() => format!("{}?", self.shape),
            None => self.shape.to_string(),
        }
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

    /// Whether a model could write a value of it, as it must for the arguments of an agent's tools.
    pub fn is_writable(&self) -> bool {
        !self.is_capability() && !self.declared.as_ref().is_some_and(Declared::holds_image)
    }

    /// Whether this is a `T?`.
    pub fn is_optional(&self) -> bool {
        self.ty.is_optional() || matches!(self.declared, Some(Declared::Optional(_)))
    }

    /// The `T` of a `T?`, or else itself.
    fn present(&self) -> Shape {
        match &self.declared {
            Some(Declared::Optional(inner)) => Shape::declared(inner),
            declared => Shape { ty: self.ty.without_null(), declared: declared.clone() },
        }
    }

    /// The labels of a choice.
    pub fn labels(&self) -> Vec<Text> {
        if self.present().ty.is_textual() { self.arms() } else { Vec::new() }
    }

    /// What a `match` on it has arms for: the labels of a choice, or the variants of a union.
    pub fn arms(&self) -> Vec<Text> {
        self.ty.labels().iter().flat_map(|labels| texts(labels)).cloned().collect()
    }

    /// For a declared union, each variant as a record whose first field is the tag.
    pub fn variants(&self) -> Vec<(Text, Shape)> {
        let Some(Declared::Union(union)) = self.present().declared else { return Vec::new() };
        let variants = union.variants.iter();
        variants.map(|it| (it.name.text.clone(), Shape::declared(&Declared::Record(it.clone())))).collect()
    }

    /// For a decision, the choice that `.probability(…)` takes.
    pub fn verdicts(&self) -> Option<Shape> {
        let Type::Decision { labels, .. } = &self.ty else { return None };
        Some(Shape::inferred(&Type::Choice(labels.clone())))
    }

    /// What each value of it has, null aside, in the order of declaration.
    pub fn fields(&self) -> Vec<Slot> {
        let Shape { ty, declared } = self.present();
        match declared {
            Some(Declared::Record(record)) => record.fields.iter().map(Slot::of_field).collect(),
            _ => ty.members().into_iter().map(|(name, member)| self.member(name, &member)).collect(),
        }
    }

    /// What only some of its alternatives have, which `?.name` can select.
    pub fn rarer_fields(&self) -> Vec<Slot> {
        let present = self.ty.without_null();
        let records = || present.alternatives().iter().map(Type::as_record);
        // An open record might hold anything under that name.
        let is_sure = |name: &Text| {
            records().all(|it| it.is_some_and(|it| it.extent != Extent::Open || it.field(name).is_some()))
        };
        let names = present.member_names().into_iter();
        let slot = |name: Text| {
            let (_, ty) = records().flatten().find_map(|record| record.field(&name))?;
            Some(Slot { optional: true, ..self.member(name, ty) })
        };
        names.filter(|name| present.member(name).is_none() && is_sure(name)).filter_map(slot).collect()
    }

    fn member(&self, name: Text, ty: &Type) -> Slot {
        let mut records = self.ty.alternatives().iter().filter_map(Type::as_record);
        let declared = records.find_map(|record| Some(record.field(&name)?.0.origin));
        // A tag is declared by its variant, whose comment is not about the tag.
        let origin = declared.filter(|_| name != TAG || self.ty.labels().is_none());
        Slot { name, shape: Shape::inferred(ty), optional: false, default: None, origin }
    }

    /// The type of a list's items.
    pub fn item(&self) -> Option<Shape> {
        let Shape { ty, declared } = self.present();
        match declared {
            Some(Declared::List { item, .. }) => Some(Shape::declared(&item)),
            _ => ty.item().as_ref().map(Shape::inferred),
        }
    }

    /// Whether a value of type `other` is a likely one to write here. This ranks, and proves nothing.
    pub(super) fn resembles(&self, other: &Shape) -> bool {
        let name =
            |record: &algal_compiler::types::Record| record.name.as_ref().map(|name| name.text.clone());
        let offered = if self.is_optional() { other.ty.without_null() } else { other.ty.clone() };
        match (&self.ty.without_null(), &offered) {
            (ty @ Type::Either(_), other) if let Some(wanted) = ty.labels() => {
                other.labels().is_some_and(|labels| labels.iter().all(|label| wanted.contains(label)))
            }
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
        match (&self.declared, &self.ty) {
            (Some(declared), _) => declared.placeholder(),
            (None, Type::Choice(labels)) => Declared::OneOf(labels.clone()).placeholder(),
            (None, _) => Declared::Json.placeholder(),
        }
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
