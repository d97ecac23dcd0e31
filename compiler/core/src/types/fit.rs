//! Whether a value suits a declared type.

use std::collections::HashSet;
use std::sync::Arc;

use algal_contract::{Text, Value};

use super::{
    Declared, DeclaredRecord, DeclaredUnion, Extent, List, Number, Range, Record, Span, Symbol, TAG, Type,
    Wording, has_label, reference, texts,
};

const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

/// The part of a value that does not suit, and why.
#[derive(Debug)]
pub(crate) struct Misfit {
    /// From the whole value down to that part.
    pub(crate) path: Vec<Step>,
    pub(crate) expected: Declared,
    pub(crate) fault: Fault,
}

#[derive(Clone, Debug)]
pub(crate) enum Step {
    /// A field, as the record declares it.
    Field(Symbol),
    /// An item of a literal, or any item of another list.
    Item(Option<usize>),
}

#[derive(Debug)]
pub(crate) enum Fault {
    Kind(Type),
    Value(Value),
    /// The fields that are lacking and, in a literal, those that are not declared.
    Fields {
        missing: Vec<Symbol>,
        unknown: Vec<Symbol>,
    },
    /// A literal list has this many items.
    Length(usize),
    /// It may be null, or absent.
    Null,
    /// It has these fields, which a closed record lacks.
    Wider(Vec<Symbol>),
    /// It is of the right kind, and may still be refused. This says why, as the end of a sentence.
    Doubt(String),
}

impl Fault {
    /// The reference compiler sees no such fault.
    pub(crate) fn is_lint(&self) -> bool {
        matches!(self, Fault::Null | Fault::Wider(_) | Fault::Doubt(_))
    }
}

#[derive(Default)]
pub(crate) struct Fit {
    pub(crate) misfits: Vec<Misfit>,
    /// A part of the value is `json`.
    pub(crate) is_dynamic: bool,
    by_reference: bool,
    /// Pairs of addresses. Types share their parts, so one pair can be met astronomically often.
    compared: HashSet<(usize, usize)>,
}

/// Every way in which a value of type `found` may not suit `expected`; or only those that the reference sees.
pub(crate) fn fit(found: &Type, expected: &Declared, by_reference: bool) -> Fit {
    let mut fit = Fit { by_reference, ..Fit::default() };
    fit.value(found, expected);
    if by_reference {
        fit.misfits.retain(|misfit| !misfit.fault.is_lint());
    }
    fit
}

fn doubt(reason: &str) -> Option<Fault> {
    Some(Fault::Doubt(reason.into()))
}

impl Fit {
    fn value(&mut self, found: &Type, expected: &Declared) {
        let blurred = self.by_reference.then(|| reference::blurred(found.clone()));
        let found = blurred.as_ref().unwrap_or(found);
        let fault = match (found, expected) {
            (Type::Error, _) | (_, Declared::Error) => None,
            (Type::Cap(class), Declared::Cap(wanted)) if class == wanted => None,
            (Type::Cap(_), _) | (_, Declared::Cap(_)) => Some(Fault::Kind(found.clone())),
            (_, Declared::Json)
            | (Type::Null, Declared::Optional(_))
            | (Type::Boolean, Declared::Boolean) => None,
            (_, Declared::Optional(inner)) => return self.value(&found.without_null(), inner),
            (Type::Json, _) => return self.is_dynamic = true,
            (Type::Either(_), _) => self.alternatives(found, expected),
            (Type::Record(record), Declared::Record(declared)) => return self.record(record, declared),
            (Type::Record(record), Declared::Union(union)) => self.variant(record, union),
            (Type::List(list), Declared::List { item, unique, length }) => {
                self.list(list, item, *unique, *length)
            }
            (Type::Choice(labels), Declared::OneOf(allowed)) => {
                texts(labels).find(|label| !has_label(allowed, label)).map(|label| Fault::Value(label.into()))
            }
            (Type::Choice(labels), Declared::Text(_) | Declared::Format(_)) => {
                texts(labels).find(|label| !text_suits(label, expected)).map(|label| may_be(&label.into()))
            }
            (Type::Text(wording), Declared::Text(_) | Declared::OneOf(_) | Declared::Format(_)) => {
                text(wording, expected)
            }
            (Type::Number(span), Declared::Number { integer, range, allowed }) => {
                number(*span, *integer, *range, allowed)
            }
            _ => Some(Fault::Kind(found.clone())),
        };
        self.add(fault, expected);
    }

    fn add(&mut self, fault: Option<Fault>, expected: &Declared) {
        self.misfits.extend(fault.map(|fault| Misfit {
            path: Vec::new(),
            expected: expected.clone(),
            fault,
        }));
    }

    /// Keeps the faults of the worst alternative alone, since the rest mostly repeat them.
    fn alternatives(&mut self, found: &Type, expected: &Declared) -> Option<Fault> {
        let mut worst: Vec<Misfit> = Vec::new();
        let is_grave = |misfits: &[Misfit]| misfits.iter().any(|it| !matches!(it.fault, Fault::Doubt(_)));
        for ty in found.alternatives().iter().filter(|ty| !matches!(ty, Type::Null)) {
            let before = self.misfits.len();
            self.value(ty, expected);
            let mut own = self.misfits.split_off(before);
            // A condition may rule that value out.
            if let ([Misfit { fault, path, .. }], Type::Text(_) | Type::Number(_)) = (&mut own[..], ty)
                && let (Fault::Value(value), []) = (&*fault, &path[..])
            {
                *fault = may_be(value);
            }
            if worst.is_empty() || (is_grave(&own) && !is_grave(&worst)) {
                worst = own;
            }
        }
        self.misfits.append(&mut worst);
        found.holds_null().then_some(Fault::Null)
    }

    fn list(&mut self, list: &Arc<List>, item: &Arc<Declared>, unique: bool, length: Range) -> Option<Fault> {
        if self.compared.insert((Arc::as_ptr(list).addr(), Arc::as_ptr(item).addr())) {
            match &list.positions {
                Some(items) => {
                    (0..).zip(items).for_each(|(index, ty)| self.part(Step::Item(Some(index)), ty, item))
                }
                None => self.part(Step::Item(None), &list.item, item),
            }
        }
        let known: Option<HashSet<&Text>> =
            list.positions.as_ref().and_then(|items| items.iter().map(Type::known_text).collect());
        let is_unique = list.unique
            || list.length.max <= 1.0
            || known.is_some_and(|known| known.len() as f64 == list.length.max);
        match &list.positions {
            Some(items) if !list.length.lies_in(length) => Some(Fault::Length(items.len())),
            _ if !list.length.lies_in(length) => doubt(if length.contains(list.length.min) {
                "it may have too many items"
            } else {
                "it may have too few items"
            }),
            _ if unique && !is_unique => doubt("it may repeat an item"),
            _ => None,
        }
    }

    fn variant(&mut self, record: &Arc<Record>, union: &DeclaredUnion) -> Option<Fault> {
        let Some((_, tag)) = record.field(TAG) else {
            return Some(Fault::Fields { missing: vec![union.tag().name.clone()], unknown: Vec::new() });
        };
        self.part(Step::Field(union.tag().name.clone()), tag, &union.tag().ty);
        let is_known = |ty: &Type| matches!(ty, Type::Choice(_)) || ty.known_text().is_some();
        if tag.alternatives().iter().all(is_known) {
            let label = |variant: &DeclaredRecord| Type::Text(Wording::Known(variant.name.text.clone()));
            for variant in union.variants.iter().filter(|variant| !tag.excludes(&label(variant))) {
                self.record(record, variant);
            }
        }
        None
    }

    fn record(&mut self, record: &Arc<Record>, declared: &Arc<DeclaredRecord>) {
        if !self.compared.insert((Arc::as_ptr(record).addr(), Arc::as_ptr(declared).addr())) {
            return;
        }
        let (mut missing, mut unchecked) = (Vec::new(), None);
        for field in declared.fields.iter().skip(usize::from(declared.is_variant())) {
            let (name, step) = (&field.name.text, Step::Field(field.name.clone()));
            match record.field(name) {
                Some(_) if self.by_reference && record.is_optional(name) => {}
                // A null is left out on the way.
                Some((_, Type::Null)) if field.optional && !self.by_reference => {}
                Some((_, ty)) if field.optional && !self.by_reference => {
                    self.part(step, &ty.without_null(), &field.ty)
                }
                Some(_) if record.is_optional(name) && !field.optional => self.misfits.push(Misfit {
                    path: vec![step],
                    expected: field.ty.clone(),
                    fault: Fault::Null,
                }),
                Some((_, ty)) => self.part(step, ty, &field.ty),
                None if !field.optional => missing.push(field.name.clone()),
                None => unchecked = unchecked.or((field.ty != Declared::Json).then_some(name)),
            }
        }
        let names = record.fields.iter().map(|(name, _)| name);
        let others: Vec<Symbol> =
            names.filter(|name| declared.field(&name.text).is_none()).cloned().collect();
        let is_slip = record.extent == Extent::Written && !others.is_empty();
        let fault = match (record.extent, unchecked) {
            _ if is_slip => Some(Fault::Fields { missing, unknown: others }),
            _ if !missing.is_empty() => Some(Fault::Fields { missing, unknown: Vec::new() }),
            _ if declared.closed && !others.is_empty() => Some(Fault::Wider(others)),
            (Extent::Open, _) if declared.closed => {
                doubt("its record is not `closed`, so it may have other fields")
            }
            (Extent::Open, Some(name)) => {
                doubt(&format!("its record is not `closed`, so it may have a `{name}` of another type"))
            }
            _ => None,
        };
        self.add(fault, &Declared::Record(declared.clone()));
    }

    fn part(&mut self, step: Step, found: &Type, expected: &Declared) {
        let before = self.misfits.len();
        self.value(found, expected);
        for misfit in &mut self.misfits[before..] {
            misfit.path.insert(0, step.clone());
        }
    }
}

fn may_be(value: &Value) -> Fault {
    Fault::Doubt(format!("it may be {value}"))
}

fn text(wording: &Wording, expected: &Declared) -> Option<Fault> {
    let length = match wording {
        Wording::Known(text) => return (!text_suits(text, expected)).then(|| Fault::Value(text.into())),
        Wording::Format(format) if *expected == Declared::Format(*format) => return None,
        Wording::Sized(length) => Span::COUNT.within(*length),
        Wording::Format(_) => Span::COUNT.cut(1.0, f64::INFINITY),
        Wording::Any => Span::COUNT,
    };
    let Declared::Text(allowed) = expected else { return doubt("it may be any text") };
    match allowed.contains(length.min) {
        true if allowed.contains(length.max) => None,
        true => doubt("it may be too long"),
        false => doubt("it may be too short"),
    }
}

fn number(span: Span, integer: bool, range: Range, allowed: &[Number]) -> Option<Fault> {
    let suits = |number: f64| {
        (!integer || is_safe_integer(number))
            && range.contains(number)
            && (allowed.is_empty() || allowed.contains(&Number(number)))
    };
    match span.written() {
        Some(number) => (!suits(number)).then(|| Fault::Value(number.into())),
        None if span.is_point() && span.min.is_finite() => {
            (!suits(span.min)).then(|| may_be(&span.min.into()))
        }
        None if integer && !span.whole => doubt("it may have a fraction"),
        None if !span.lies_in(range) => doubt("it may be out of range"),
        None if allowed.is_empty() => None,
        None => {
            let inside = allowed.iter().filter(|it| span.covers(Span::point(it.0))).count();
            (!span.whole || (inside as f64) <= span.max - span.min)
                .then(|| Fault::Doubt("it may be another number".into()))
        }
    }
}

fn text_suits(text: &Text, expected: &Declared) -> bool {
    matches!(expected, Declared::Text(length) if length.contains(text.chars().count() as f64))
        || matches!(expected, Declared::OneOf(allowed) if has_label(allowed, text))
        || matches!(expected, Declared::Format(format) if format.matches(text))
}

pub(crate) fn is_safe_integer(number: f64) -> bool {
    number.fract() == 0.0 && number.abs() <= MAX_SAFE_INTEGER
}
