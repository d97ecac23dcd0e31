//! What the built-in functions give.

use std::sync::Arc;

use algal_contract::Format;

use super::list::part_of;
use super::select::values_of;
use crate::hir::{Function, Gives};
use crate::types::{Extent, List, Record, Span, Type, Wording};

/// Each branch of records multiplies the records that a `merge` can give.
const MAX_MERGED: usize = 256;

pub(super) fn given_by_reference(gives: Gives, first: &Type) -> Type {
    match gives {
        Gives::Number => Type::NUMBER,
        Gives::Boolean => Type::Boolean,
        Gives::Text => Type::TEXT,
        Gives::Texts => Type::list_of(Type::TEXT),
        Gives::SameItems => first.item().map_or(Type::Error, Type::list_of),
        Gives::List => Type::list_of(Type::Json),
        Gives::Json => Type::Json,
    }
}

/// For arguments that are as many as it takes, of the kinds that it takes, and not null.
pub(super) fn given(function: &Function, arguments: &[Type]) -> Type {
    let item = |list: &Type| list.item().unwrap_or(Type::Error);
    let spans = || arguments.iter().map(Type::span);
    let (first, all) = (&arguments[0], Span::COUNT);
    let count = |number: &Type| number.span().rounded().greatest(Span::point(0.0));
    match (function.name, arguments) {
        ("len", _) => Type::Number(first.length()),
        ("min", _) => Type::Number(spans().fold(first.span(), Span::least)),
        ("max", _) => Type::Number(spans().fold(first.span(), Span::greatest)),
        ("clamp", [_, low, high]) => Type::Number(first.span().greatest(low.span()).least(high.span())),
        ("abs", _) => Type::Number(first.span().absolute()),
        ("floor" | "ceil" | "round", _) => Type::Number(first.span().rounded()),
        ("sum", _) => Type::Number(item(first).span().times(first.length())),
        ("days_between", _) => Type::Number(Span::INTEGER),
        ("digest_of", _) => Type::Text(Wording::Format(Format::Digest)),
        ("add_days", _) => Type::Text(Wording::Format(Format::Date)),
        ("slice", [_, start, end]) if start.span().min >= 0.0 && end.span().min >= 0.0 => {
            Type::sized_text(all.cut(0.0, (end.span().max - start.span().min).max(0.0)))
        }
        ("to_number", _) => Type::NUMBER.or(&Type::Null),
        ("split", _) => Type::sized_list(Type::TEXT, all.cut(1.0, f64::INFINITY)),
        ("keys", _) => unique(Type::TEXT, all),
        ("values", _) => Type::list_of(values_of(first)),
        ("merge", _) => merged(arguments).unwrap_or(Type::Json),
        ("take", [_, most]) => part_of(first, item(first), first.length().least(count(most))),
        ("drop", _) => part_of(first, item(first), first.length().or_fewer()),
        ("reverse" | "sort", _) => part_of(first, item(first), first.length()),
        ("unique", _) => unique(item(first), all.cut(first.length().min.min(1.0), first.length().max)),
        ("concat", _) => Type::sized_list(
            Type::any_of(arguments.iter().map(item)),
            arguments.iter().map(Type::length).fold(Span::point(0.0), Span::plus),
        ),
        ("flat", _) => {
            let inner = item(first).without_null();
            Type::sized_list(item(&inner), first.length().times(inner.length()))
        }
        ("range", _) => unique(Type::Number(all.cut(0.0, (first.span().max - 1.0).max(0.0))), count(first)),
        ("zip", [_, second]) => {
            let pair = Type::tuple(vec![item(first), item(second)], item(first).or(&item(second)));
            Type::sized_list(pair, first.length().least(second.length()))
        }
        _ => given_by_reference(function.gives, first),
    }
}

fn unique(item: Type, length: Span) -> Type {
    Type::List(Arc::new(List { item, length, unique: true, positions: None }))
}

/// Nothing if an argument is not known field by field.
fn merged(arguments: &[Type]) -> Option<Type> {
    let mut results = vec![Record {
        name: None,
        extent: Extent::Closed,
        fields: Vec::new(),
        optional: Vec::new(),
        flags: Vec::new(),
        copies: Vec::new(),
    }];
    for argument in arguments {
        let later: Vec<&Record> =
            argument.alternatives().iter().map(Type::as_record).collect::<Option<_>>()?;
        if results.len() * later.len() > MAX_MERGED {
            return None;
        }
        results =
            results.iter().flat_map(|earlier| later.iter().map(|later| overlaid(earlier, later))).collect();
    }
    Some(Type::any_of(results.into_iter().map(|record| Type::Record(Arc::new(record)))))
}

fn overlaid(earlier: &Record, later: &Record) -> Record {
    let mut both = Record { extent: earlier.extent.max(later.extent), ..earlier.clone() };
    both.flags.retain(|(name, _)| later.field(name).is_none());
    both.flags.extend(later.flags.iter().cloned());
    both.copies.retain(|copy| later.field(&copy.text).is_none() || later.is_optional(&copy.text));
    both.copies.extend(later.copies.iter().cloned());
    for (name, ty) in &later.fields {
        let may_be_absent = later.is_optional(&name.text);
        match both.fields.iter_mut().find(|(known, _)| known.text == name.text) {
            Some((_, known)) if may_be_absent => *known = known.or(ty),
            Some((_, known)) => {
                *known = ty.clone();
                both.optional.retain(|optional| *optional != name.text);
            }
            None => {
                both.fields.push((name.clone(), ty.clone()));
                both.optional.extend(may_be_absent.then(|| name.text.clone()));
            }
        }
    }
    both
}
