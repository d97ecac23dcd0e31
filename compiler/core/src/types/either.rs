//! Types with alternatives: `T?`, a union, and the value of a branch.

use std::sync::Arc;

use algal_contract::Format;

use super::{Extent, Kind, List, Span, Symbol, Type, Wording, has_label, texts};

/// Past this many, only a run can tell which it is.
const MAX_ALTERNATIVES: usize = 512;
/// Types share their parts, so comparing two to the end could take for ever.
const MAX_COMPARISONS: usize = 4_096;

/// No alternative is `json`, faulty or an `Either`, and at most one is a list or a choice. None at all is the item of `[]`.
#[derive(Debug)]
pub struct Either {
    /// The union whose variants are among them.
    pub name: Option<Symbol>,
    pub(super) alternatives: Vec<Type>,
}

impl Type {
    /// The type of a value that may be of any of these.
    pub(crate) fn any_of(types: impl IntoIterator<Item = Type>) -> Type {
        let (mut alternatives, mut name, mut is_json) = (Vec::new(), None, false);
        for ty in types {
            if ty.is_error() {
                return ty;
            }
            if let Type::Either(either) = &ty {
                name = name.or_else(|| either.name.clone());
            }
            is_json |= matches!(ty, Type::Json) || alternatives.len() > MAX_ALTERNATIVES;
            if !is_json {
                ty.alternatives().iter().for_each(|next| add(&mut alternatives, next));
            }
        }
        if is_json { Type::Json } else { Type::of_alternatives(name, alternatives) }
    }

    pub(super) fn of_alternatives(name: Option<Symbol>, mut alternatives: Vec<Type>) -> Type {
        if alternatives.len() == 1 {
            return alternatives.remove(0);
        }
        Type::Either(Arc::new(Either { name, alternatives }))
    }

    pub(crate) fn or(&self, other: &Type) -> Type {
        Type::any_of([self.clone(), other.clone()])
    }

    /// The types that it may be, which for most is just itself.
    pub fn alternatives(&self) -> &[Type] {
        if let Type::Either(either) = self { &either.alternatives } else { std::slice::from_ref(self) }
    }

    /// It with each alternative changed or left out.
    pub(crate) fn map_alternatives(&self, change: impl FnMut(&Type) -> Option<Type>) -> Type {
        let name = if let Type::Either(either) = self { either.name.clone() } else { None };
        Type::of_alternatives(name, self.alternatives().iter().filter_map(change).collect())
    }

    /// Whether no value has it.
    pub(crate) fn is_never(&self) -> bool {
        self.alternatives().is_empty()
    }

    /// Whether it is a `T?`: null, or something else.
    pub fn is_optional(&self) -> bool {
        matches!(self, Type::Either(_)) && self.holds_null()
    }

    pub(crate) fn holds_null(&self) -> bool {
        self.alternatives().iter().any(|ty| matches!(ty, Type::Null))
    }

    /// The `T` of a `T?`, or else itself.
    pub fn without_null(&self) -> Type {
        if !self.is_optional() {
            return self.clone();
        }
        self.map_alternatives(|ty| (!matches!(ty, Type::Null)).then(|| ty.clone()))
    }

    /// Whether it is sure to have every value of `other`.
    pub(crate) fn includes(&self, other: &Type) -> bool {
        includes(self, other, &mut { MAX_COMPARISONS })
    }

    /// A type that includes this and `next`, and is wide enough that doing so again soon adds nothing.
    pub(crate) fn stretched_to(&self, next: &Type) -> Type {
        stretched(self, next, &mut { MAX_COMPARISONS })
    }

    /// Whether no value of it can equal a value of `other`, by their kinds and labels.
    pub(crate) fn excludes(&self, other: &Type) -> bool {
        let kinds = [Kind::Number, Kind::Boolean, Kind::List, Kind::Record];
        let may_be_equal = |a: &Type, b: &Type| match (a, b) {
            (Type::Null, Type::Null) => true,
            (Type::Choice(labels), Type::Choice(others)) => texts(labels).any(|text| has_label(others, text)),
            (Type::Choice(labels), text) | (text, Type::Choice(labels)) if text.is_textual() => {
                text.known_text().is_none_or(|known| has_label(labels, known))
            }
            (Type::Text(Wording::Known(a)), Type::Text(Wording::Known(b))) => a == b,
            (Type::Text(Wording::Format(Format::Date)), text)
            | (text, Type::Text(Wording::Format(Format::Date)))
                if text.is_textual() =>
            {
                text.known_text().is_none_or(|known| Format::Date.matches(known))
            }
            (Type::Text(_), Type::Text(_)) => true,
            _ => kinds.iter().any(|kind| a.is(*kind) && b.is(*kind)),
        };
        let meets = |a: &Type| other.alternatives().iter().any(|b| may_be_equal(a, b));
        !self.is_dynamic() && !other.is_dynamic() && !self.alternatives().iter().any(meets)
    }
}

fn add(alternatives: &mut Vec<Type>, next: &Type) {
    let Some((index, both)) =
        alternatives.iter().enumerate().find_map(|(index, ty)| Some((index, merged(ty, next)?)))
    else {
        return alternatives.push(next.clone());
    };
    // What has grown may now take in others.
    let mut position = 0;
    alternatives.retain(|ty| {
        position += 1;
        position <= index + 1 || !(both.is(Kind::Text) || both.is(Kind::Number)) || !both.includes(ty)
    });
    alternatives[index] = both;
}

/// One type for two alternatives, if that loses nothing that matters.
fn merged(a: &Type, b: &Type) -> Option<Type> {
    Some(match (a, b) {
        (Type::Null, Type::Null) | (Type::Boolean, Type::Boolean) => a.clone(),
        (Type::Text(Wording::Any), text) | (text, Type::Text(Wording::Any)) if text.is_textual() => {
            Type::TEXT
        }
        (Type::Text(wording), Type::Text(other)) if wording == other => a.clone(),
        (Type::Choice(labels), Type::Choice(others)) => {
            let more = others.iter().filter(|label| !has_label(labels, &label.text));
            Type::Choice(labels.iter().chain(more).cloned().collect())
        }
        (Type::Choice(labels), text) | (text, Type::Choice(labels))
            if text.known_text().is_some_and(|known| has_label(labels, known)) =>
        {
            Type::Choice(labels.clone())
        }
        // Single values stay apart, to suit `number in […]`.
        (Type::Number(span), Type::Number(other))
            if !span.is_point() || !other.is_point() || span.min == other.min =>
        {
            Type::Number(span.hull(*other))
        }
        (Type::List(list), Type::List(other)) if Arc::ptr_eq(list, other) => a.clone(),
        (Type::List(list), Type::List(other)) => Type::List(Arc::new(List {
            item: list.item.or(&other.item),
            length: list.length.hull(other.length),
            unique: [list, other].iter().all(|it| it.unique || it.length.max <= 1.0),
            positions: shared_positions(list, other),
        })),
        (Type::Record(record), Type::Record(other)) if Arc::ptr_eq(record, other) => a.clone(),
        (Type::Decision { .. }, Type::Decision { .. }) if a.includes(b) => a.clone(),
        _ => return None,
    })
}

/// Pairs such as `[name, count]` keep their positions. Nested lists do not, since each level would double the work.
fn shared_positions(list: &List, other: &List) -> Option<Vec<Type>> {
    let (positions, others) = (list.positions.as_ref()?, other.positions.as_ref()?);
    let is_flat = [list, other].iter().all(|it| !it.item.alternatives().iter().any(Type::is_list));
    (is_flat && positions.len() == others.len())
        .then(|| positions.iter().zip(others).map(|(a, b)| a.or(b)).collect())
}

fn includes(wide: &Type, narrow: &Type, left: &mut usize) -> bool {
    let Some(fewer) = left.checked_sub(1) else { return false };
    *left = fewer;
    match (wide, narrow) {
        (Type::Json | Type::Error, _) | (_, Type::Error) => true,
        (_, Type::Either(either)) => either.alternatives.iter().all(|ty| includes(wide, ty, left)),
        (Type::Either(either), _) => either.alternatives.iter().any(|ty| includes(ty, narrow, left)),
        (Type::Null, Type::Null) | (Type::Boolean, Type::Boolean) => true,
        (Type::Text(Wording::Any), _) => narrow.is_textual(),
        (Type::Text(wording), Type::Text(other)) => wording == other,
        (Type::Choice(labels), Type::Choice(others)) => texts(others).all(|text| has_label(labels, text)),
        (Type::Choice(labels), _) => narrow.known_text().is_some_and(|known| has_label(labels, known)),
        (Type::Number(span), Type::Number(other)) => span.covers(*other),
        (Type::Decision { labels, scored }, Type::Decision { labels: others, scored: other_scored }) => {
            scored == other_scored
                && labels.len() == others.len()
                && texts(others).all(|text| has_label(labels, text))
        }
        (Type::List(list), Type::List(other)) => {
            Arc::ptr_eq(list, other)
                || (list.positions.is_none()
                    && (other.unique || other.length.max <= 1.0 || !list.unique)
                    && list.length.covers(other.length)
                    && includes(&list.item, &other.item, left))
        }
        (Type::Record(record), Type::Record(other)) => {
            let mut has = |(name, ty): &(Symbol, Type)| {
                (record.is_optional(&name.text) || !other.is_optional(&name.text))
                    && other.field(&name.text).is_some_and(|(_, own)| includes(ty, own, left))
            };
            Arc::ptr_eq(record, other)
                || (record.fields.len() == other.fields.len()
                    && (record.extent == Extent::Open || other.extent != Extent::Open)
                    && record.flags.iter().all(|flag| other.flags.contains(flag))
                    && other.copies.iter().all(|copy| record.copies.contains(copy))
                    && record.fields.iter().all(&mut has))
        }
        _ => false,
    }
}

fn stretched(known: &Type, next: &Type, left: &mut usize) -> Type {
    if includes(known, next, left) {
        return known.clone();
    }
    if *left == 0 {
        return Type::Json;
    }
    let stretch = |known: &Type, next: &Type, left: &mut usize| match (known, next) {
        (Type::Number(span), Type::Number(other)) => Some(Type::Number(span.stretched_to(*other))),
        (Type::List(list), Type::List(other)) => Some(Type::sized_list(
            stretched(&list.item, &other.item, left),
            Span::COUNT.cut(list.length.min.min(other.length.min), f64::INFINITY),
        )),
        (Type::Record(record), Type::Record(other))
            if record.name.is_none()
                && record.optional == other.optional
                && record.fields.len() == other.fields.len() =>
        {
            let mut field = |(name, ty): &(Symbol, Type)| {
                Some((name.clone(), stretched(ty, &other.field(&name.text)?.1, left)))
            };
            let fields = record.fields.iter().map(&mut field).collect::<Option<_>>()?;
            let extent = record.extent.max(other.extent);
            let flags = record.flags.iter().filter(|flag| other.flags.contains(flag)).cloned().collect();
            let more = other.copies.iter().filter(|copy| !record.copies.contains(copy));
            Some(Type::Record(Arc::new(super::Record {
                copies: record.copies.iter().chain(more).cloned().collect(),
                fields,
                extent,
                flags,
                ..super::Record::clone(record)
            })))
        }
        _ => None,
    };
    let mut alternatives = known.alternatives().to_vec();
    for next in next.alternatives() {
        if alternatives.iter().any(|ty| includes(ty, next, left)) {
            continue;
        }
        match alternatives.iter().enumerate().find_map(|(index, ty)| Some((index, stretch(ty, next, left)?)))
        {
            Some((index, both)) => alternatives[index] = both,
            None => alternatives.push(next.clone()),
        }
    }
    Type::any_of(alternatives)
}
