//! Whether a value can suit a declared type. Only a mismatch that is sure is reported: schemas catch the rest.

use std::collections::HashSet;
use std::sync::Arc;

use algal_contract::{Text, Value};

use super::{Declared, DeclaredRecord, Number, Record, Symbol, Type, has_label};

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
}

/// Every way in which a value of type `found` is sure not to suit `expected`.
pub(crate) fn fit(found: &Type, expected: &Declared) -> Vec<Misfit> {
    let mut fitting = Fitting::default();
    fitting.value(found, expected);
    fitting.misfits
}

#[derive(Default)]
struct Fitting {
    misfits: Vec<Misfit>,
    /// Pairs of addresses. Types share their parts, so one pair can be met astronomically often.
    compared: HashSet<(usize, usize)>,
}

impl Fitting {
    fn value(&mut self, found: &Type, expected: &Declared) {
        let fault = match (found, expected) {
            (Type::Error, _) | (_, Declared::Error) => None,
            (Type::Cap(class), Declared::Cap(wanted)) if class == wanted => None,
            (Type::Cap(_), _) | (_, Declared::Cap(_)) => Some(Fault::Kind(found.clone())),
            (Type::Json, _) | (_, Declared::Json) => None,
            (Type::Boolean, Declared::Boolean) => None,
            (Type::Record(record), Declared::Record(declared)) => self.record(record, declared),
            (Type::List(item), Declared::List { item: declared, .. }) => {
                self.part(Step::Item(None), item, declared);
                None
            }
            (Type::Tuple(items), Declared::List { item: declared, .. }) => {
                if self.compared.insert((items.as_ptr().addr(), Arc::as_ptr(declared).addr())) {
                    for (index, item) in items.iter().enumerate() {
                        self.part(Step::Item(Some(index)), item, declared);
                    }
                }
                None
            }
            (Type::Choice(labels), Declared::OneOf(allowed)) => {
                let stray = labels.iter().find(|label| !has_label(allowed, &label.text));
                stray.map(|label| Fault::Value((&label.text).into()))
            }
            (Type::Text(Some(text)), Declared::Text(_) | Declared::OneOf(_) | Declared::Format(_)) => {
                (!text_suits(text, expected)).then(|| Fault::Value(text.into()))
            }
            (
                Type::Text(None) | Type::Choice(_),
                Declared::Text(_) | Declared::OneOf(_) | Declared::Format(_),
            ) => None,
            (Type::Number(known), Declared::Number { integer, range, allowed }) => {
                let suits = |number: f64| {
                    (!integer || is_safe_integer(number))
                        && range.contains(number)
                        && (allowed.is_empty() || allowed.contains(&Number(number)))
                };
                known.filter(|number| !suits(*number)).map(|number| Fault::Value(number.into()))
            }
            _ => Some(Fault::Kind(found.clone())),
        };
        self.misfits.extend(fault.map(|fault| Misfit {
            path: Vec::new(),
            expected: expected.clone(),
            fault,
        }));
    }

    fn record(&mut self, record: &Arc<Record>, declared: &Arc<DeclaredRecord>) -> Option<Fault> {
        if !self.compared.insert((Arc::as_ptr(record).addr(), Arc::as_ptr(declared).addr())) {
            return None;
        }
        let mut missing = Vec::new();
        for field in &declared.fields {
            match record.field(&field.name.text) {
                Some((_, ty)) => self.part(Step::Field(field.name.clone()), ty, &field.ty),
                None if field.optional => {}
                None => missing.push(field.name.clone()),
            }
        }
        let names = record.fields.iter().map(|(name, _)| name);
        let unknown: Vec<Symbol> =
            names.filter(|name| record.exact && declared.field(&name.text).is_none()).cloned().collect();
        (!missing.is_empty() || !unknown.is_empty()).then_some(Fault::Fields { missing, unknown })
    }

    fn part(&mut self, step: Step, found: &Type, expected: &Declared) {
        let before = self.misfits.len();
        self.value(found, expected);
        for misfit in &mut self.misfits[before..] {
            misfit.path.insert(0, step.clone());
        }
    }
}

fn text_suits(text: &Text, expected: &Declared) -> bool {
    match expected {
        Declared::Text(length) => length.contains(text.chars().count() as f64),
        Declared::OneOf(allowed) => has_label(allowed, text),
        Declared::Format(format) => format.matches(text),
        Declared::Error
        | Declared::Number { .. }
        | Declared::Boolean
        | Declared::Json
        | Declared::Record(_)
        | Declared::List { .. }
        | Declared::Cap(_) => false,
    }
}

pub(crate) fn is_safe_integer(number: f64) -> bool {
    number.fract() == 0.0 && number.abs() <= MAX_SAFE_INTEGER
}

/// Whether the body of a `fold` can be the next value of its (widened) accumulator.
pub(crate) fn agrees(body: &Type, accumulator: &Type) -> bool {
    agree(body, accumulator, &mut HashSet::new())
}

fn agree(body: &Type, accumulator: &Type, compared: &mut HashSet<(*const Record, *const Record)>) -> bool {
    match (body, accumulator) {
        (Type::Error, _) | (_, Type::Error | Type::Json) => true,
        (_, Type::Text(_)) => body.is_textual(),
        (Type::Json, _) | (Type::Number(_), Type::Number(_)) | (Type::Boolean, Type::Boolean) => true,
        (Type::Record(next), Type::Record(wanted)) => {
            !compared.insert((Arc::as_ptr(next), Arc::as_ptr(wanted)))
                || wanted.fields.iter().all(|(name, wanted)| {
                    next.field(&name.text).is_some_and(|(_, next)| agree(next, wanted, compared))
                })
        }
        _ => body.is_list() && accumulator.is_list(),
    }
}
