//! The operators. Each family lists its own: name, argument count, base cost and behaviour.

mod control;
mod lists;
mod logic;
mod maps;
mod numbers;
mod order;
mod text;

use super::Outcome;
use super::call::Call;

pub(super) fn find(name: &str) -> Option<&'static Operator> {
    let families = [
        control::OPERATORS,
        logic::OPERATORS,
        numbers::OPERATORS,
        lists::OPERATORS,
        text::OPERATORS,
        maps::OPERATORS,
    ];
    families.into_iter().flatten().find(|operator| operator.name == name)
}

type Apply = fn(&mut Call<'_, '_>) -> Outcome;

pub(super) struct Operator {
    pub(super) name: &'static str,
    pub(super) arity: Arity,
    pub(super) form: Form,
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
}

impl Operator {
    const fn new(name: &'static str, arity: Arity, base: usize, apply: Apply) -> Operator {
        Operator { name, arity, form: Form::Plain, base, apply }
    }

    const fn with_form(self, form: Form) -> Operator {
        Operator { form, ..self }
    }

    pub(super) fn base_cost(&self, argument_count: usize) -> usize {
        if let Form::Lookup = self.form { self.base + argument_count } else { self.base }
    }
}
