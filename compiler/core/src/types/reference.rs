//! The reference compiler's rules, which forget much at each branch, list and optional field.
//!
//! They decide whether a finding is an error or only a lint, and what `--strict` refuses.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::{Extent, Kind, Record, Type};

/// What the reference knows of a declared value.
pub(crate) fn blurred(ty: Type) -> Type {
    if ty.is_optional() {
        Type::Json
    } else if matches!(ty, Type::Either(_)) && ty.is(Kind::Number) {
        Type::NUMBER
    } else {
        ty
    }
}

/// The type of a branch with these two arms, or nothing when only one of them is text.
pub(crate) fn join(a: &Type, b: &Type, effectful: bool) -> Option<Type> {
    Some(match (a, b) {
        (Type::Error, _) | (_, Type::Error) => Type::Error,
        _ if a.is_textual() && b.is_textual() => Type::TEXT,
        _ if a.is_textual() || b.is_textual() => return None,
        (Type::Number(_), Type::Number(_)) => Type::NUMBER,
        (Type::Boolean, Type::Boolean) | (Type::Null, Type::Null) => a.clone(),
        (Type::List(_), Type::List(_)) => Type::list_of(Type::Json),
        (Type::Decision { .. }, Type::Decision { .. }) if effectful && a.includes(b) => a.clone(),
        _ => Type::Json,
    })
}

/// The type of an item of a list literal.
pub(crate) fn item_among(items: &[Type]) -> Type {
    let joined = items.split_first().and_then(|(first, rest)| {
        rest.iter().try_fold(first.clone(), |joined, item| join(&joined, item, false))
    });
    joined.map_or(Type::Json, |joined| widened(&joined))
}

/// The type of a variable that starts with a value of this type and then changes.
pub(crate) fn widened(ty: &Type) -> Type {
    widen(ty, &mut HashMap::new())
}

// Records share their parts, so without `done` a few bindings could make this take for ever.
fn widen(ty: &Type, done: &mut HashMap<*const Record, Type>) -> Type {
    match ty {
        _ if ty.is_textual() => Type::TEXT,
        _ if ty.is(Kind::Number) => Type::NUMBER,
        Type::Error | Type::Boolean | Type::Cap(_) | Type::Text(_) | Type::Choice(_) | Type::Number(_) => {
            ty.clone()
        }
        Type::List(_) => Type::list_of(Type::Json),
        Type::Null | Type::Json | Type::Decision { .. } | Type::Either(_) => Type::Json,
        Type::Record(record) => done.get(&Arc::as_ptr(record)).cloned().unwrap_or_else(|| {
            let fields = record.fields.iter().map(|(name, ty)| {
                (name.clone(), if record.is_optional(&name.text) { Type::Json } else { widen(ty, done) })
            });
            let wide = Record {
                flags: Vec::new(),
                copies: Vec::new(),
                name: None,
                extent: Extent::Open,
                fields: fields.collect(),
                optional: Vec::new(),
            };
            let wide = Type::Record(Arc::new(wide));
            done.insert(Arc::as_ptr(record), wide.clone());
            wide
        }),
    }
}

/// Whether the body of a `fold` can be the next value of its widened accumulator.
pub(crate) fn agrees(body: &Type, accumulator: &Type) -> bool {
    agree(body, accumulator, &mut HashSet::new())
}

fn agree(body: &Type, accumulator: &Type, compared: &mut HashSet<(*const Record, *const Record)>) -> bool {
    match (body, accumulator) {
        (Type::Error, _) | (_, Type::Error | Type::Json) => true,
        (_, Type::Text(_)) => body.is_textual(),
        (Type::Json, _) | (Type::Number(_), Type::Number(_)) | (Type::Boolean, Type::Boolean) => true,
        (Type::Either(_), _) => {
            body.without_null().alternatives().iter().all(|ty| agree(ty, accumulator, compared))
        }
        (Type::Record(next), Type::Record(wanted)) => {
            !compared.insert((Arc::as_ptr(next), Arc::as_ptr(wanted)))
                || wanted.fields.iter().all(|(name, wanted)| {
                    next.read(&name.text).is_some_and(|next| agree(&blurred(next), wanted, compared))
                })
        }
        _ => body.is_list() && accumulator.is_list(),
    }
}
