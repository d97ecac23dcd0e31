//! The operators. Each family lists its own: name, argument count, base cost and behaviour.

mod control;
mod extended;
mod lists;
mod logic;
mod maps;
mod numbers;
mod order;
mod text;

use super::call::Call;
use super::constant::ConstantKind;
use super::{Language, Outcome};
use crate::Value;

pub(super) fn find(name: &str, language: Language) -> Option<&'static Operator> {
    match language {
        Language::Shared => shared(name),
        Language::Extended => {
            among([extended::REPLACED], name).or_else(|| shared(name)).or_else(|| added(name))
        }
    }
}

/// An operator whose name only the extended language knows.
pub(super) fn added(name: &str) -> Option<&'static Operator> {
    among(extended::ADDED, name)
}

fn shared(name: &str) -> Option<&'static Operator> {
    let families = [
        control::OPERATORS,
        logic::OPERATORS,
        numbers::OPERATORS,
        lists::OPERATORS,
        text::OPERATORS,
        maps::OPERATORS,
    ];
    among(families, name)
}

fn among<const N: usize>(families: [&'static [Operator]; N], name: &str) -> Option<&'static Operator> {
    families.into_iter().flatten().find(|operator| operator.name == name)
}

/// What an operator does. One that always gives a truth or a number says so, and a parent that wants just that then
/// gets it without a [`Value`] being made, moved and taken apart.
#[derive(Clone, Copy)]
pub(super) enum Apply {
    Any(Giving<Value>),
    /// Gives a value that has been validated: that of one of its arguments.
    Choice(Giving<Value>),
    Truth(Giving<bool>),
    Number(Giving<f64>),
}

pub(super) type Giving<T> = fn(&mut Call<'_, '_>) -> Outcome<T>;

pub(super) struct Operator {
    pub(super) name: &'static str,
    pub(super) arity: Arity,
    pub(super) form: Form,
    /// Whether its value is a new list or map, which has to be measured.
    pub(super) builds: bool,
    base: usize,
    /// Runs once the base cost is paid.
    pub(super) apply: Apply,
}

#[derive(Clone, Copy)]
pub(super) enum Arity {
    Exactly(usize),
    AtLeast(usize),
}

/// How the static check treats the arguments.
#[derive(Clone, Copy)]
pub(super) enum Form {
    /// Each is an expression.
    Plain,
    /// Each is data.
    Quotation,
    /// The first, if it is a literal string, must be a visible name.
    Lookup,
    /// Those at these positions are names, which the last argument sees.
    Binding(&'static [usize]),
    /// The last is written out, and is never evaluated.
    Constant(ConstantKind),
}

impl Operator {
    const fn new(name: &'static str, arity: Arity, base: usize, apply: Giving<Value>) -> Operator {
        Operator::of(name, arity, base, Apply::Any(apply))
    }

    const fn truth(name: &'static str, arity: Arity, base: usize, apply: Giving<bool>) -> Operator {
        Operator::of(name, arity, base, Apply::Truth(apply))
    }

    const fn number(name: &'static str, arity: Arity, base: usize, apply: Giving<f64>) -> Operator {
        Operator::of(name, arity, base, Apply::Number(apply))
    }

    const fn of(name: &'static str, arity: Arity, base: usize, apply: Apply) -> Operator {
        Operator { name, arity, form: Form::Plain, builds: false, base, apply }
    }

    const fn with_form(self, form: Form) -> Operator {
        Operator { form, ..self }
    }

    const fn building(self) -> Operator {
        Operator { builds: true, ..self }
    }

    pub(super) fn base_cost(&self, argument_count: usize) -> usize {
        if let Form::Lookup = self.form { self.base + argument_count } else { self.base }
    }
}
