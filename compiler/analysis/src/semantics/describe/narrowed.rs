//! Names and fields that a condition has told more of than their declarations do.

use algal_compiler::hir;
use algal_compiler::origin::Origin;
use algal_compiler::types::{Declared, DeclaredRecord, Kind, TAG, Type, texts};

use super::{Description, Reader};

impl Description {
    /// It with the type that `name` has at one place, if that is less than was declared.
    pub(super) fn narrowed(self, name: &str, declared: &Type, here: &Type) -> Description {
        if here.is_error() || here.alternatives().len() >= declared.alternatives().len() {
            return self;
        }
        let lost = here.labels().filter(|left| declared.labels().is_some_and(|all| left.len() < all.len()));
        let now = match lost {
            // Several variants would go by the name of their union.
            Some(left) if here.is(Kind::Record) => {
                texts(&left).map(|label| label.as_str()).collect::<Vec<_>>().join(" | ")
            }
            _ => here.to_string(),
        };
        let narrowed_from = Some(declared.to_string()).filter(|before| *before != now);
        match narrowed_from {
            Some(_) => Description { code: format!("{name}: {now}"), narrowed_from, ..self },
            None => self,
        }
    }
}

impl Reader<'_> {
    /// Where the field `name` of a value is declared and what reading it gives, if there is one such place.
    pub(super) fn declared_field(&self, whole: &Type, name: &str) -> Option<(Origin, Type)> {
        let records = whole.alternatives().iter().filter_map(Type::as_record);
        let mut holders = records.filter(|record| record.field(name).is_some());
        let record = holders.next().filter(|_| name != TAG || whole.labels().is_none())?;
        let (owner, origin) = (record.name.as_ref()?.origin, record.field(name)?.0.origin);
        if holders.any(|other| other.field(name).is_some_and(|(field, _)| field.origin != origin)) {
            return None;
        }
        // The record's own type may be narrowed already.
        let types = hir::module(self.db, owner.file).types.iter().filter_map(|item| item.ty.as_ref());
        let field = types.flat_map(records_in).find(|it| it.name.origin == owner)?.field(name)?;
        let ty = if field.optional { Declared::Optional(field.ty.clone().into()) } else { field.ty.clone() };
        Some((origin, ty.static_type()))
    }
}

fn records_in(declared: &Declared) -> &[std::sync::Arc<DeclaredRecord>] {
    if let Declared::Union(union) = declared {
        return &union.variants;
    }
    if let Declared::Record(record) = declared { std::slice::from_ref(record) } else { &[] }
}
