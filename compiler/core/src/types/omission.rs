//! The nulls that a value must shed to suit a declared type.
//!
//! Reading an absent field gives null, and an optional field cannot hold that. So a copy of it is made absent again.

use std::collections::BTreeSet;

use algal_contract::{Map, Text, Value};

use super::{Declared, DeclaredField, DeclaredRecord, Symbol, Type};

/// Whether to drop a null from an optional field, which these `json` copies reach.
type Drops<'a> = &'a mut dyn FnMut(&DeclaredField, &[&Symbol]) -> bool;

/// The shape that the operator `omitNull` takes, if `found` may have a null in an optional field of `expected`.
pub(crate) fn omission(found: &Type, expected: &Declared, drops: Drops) -> Option<Value> {
    let members: Vec<(&str, Option<Value>)> = match expected {
        Declared::Optional(inner) => return omission(found, inner, drops),
        Declared::List { item, .. } => {
            vec![("items", omission(&found.without_null().as_list()?.item, item, drops))]
        }
        Declared::Record(record) => return of_record(found, record, drops),
        Declared::Union(union) => {
            let mut shape = |variant: &DeclaredRecord| {
                Some((variant.name.text.clone(), of_record(found, variant, drops)?))
            };
            vec![("variants", filled(union.variants.iter().filter_map(|variant| shape(variant)).collect()))]
        }
        Declared::Error
        | Declared::Text(_)
        | Declared::OneOf(_)
        | Declared::Format(_)
        | Declared::Number { .. }
        | Declared::Boolean
        | Declared::Json
        | Declared::Cap(_) => return None,
    };
    shape(members)
}

fn of_record(found: &Type, declared: &DeclaredRecord, drops: Drops) -> Option<Value> {
    // A value that has passed a declaration holds no such null.
    let records =
        found.alternatives().iter().filter_map(Type::as_record).filter(|record| record.name.is_none());
    let records: Vec<_> = records.collect();
    if records.is_empty() {
        return None;
    }
    let (mut dropped, mut fields): (BTreeSet<&Text>, Vec<(Text, Value)>) = Default::default();
    for field in &declared.fields {
        let name = &field.name.text;
        let types = records.iter().filter_map(|record| Some(record.field(name)?.1.clone()));
        let known = Type::any_of(types.filter(|ty| !ty.is_dynamic()));
        let copies: Vec<_> = records.iter().flat_map(|it| &it.copies).filter(|it| it.text == *name).collect();
        let cannot_stay = field.ty != Declared::Json && known.holds_null();
        if field.optional && (cannot_stay || (!copies.is_empty() && drops(field, &copies))) {
            dropped.insert(name);
        }
        fields.extend(omission(&known, &field.ty, drops).map(|shape| (name.clone(), shape)));
    }
    shape(vec![
        ("drop", (!dropped.is_empty()).then(|| dropped.into_iter().collect())),
        ("fields", filled(fields.into())),
    ])
}

fn shape(members: Vec<(&'static str, Option<Value>)>) -> Option<Value> {
    filled(members.into_iter().filter_map(|(key, member)| Some((key, member?))).collect())
}

fn filled(map: Map) -> Option<Value> {
    (!map.is_empty()).then(|| map.into())
}
