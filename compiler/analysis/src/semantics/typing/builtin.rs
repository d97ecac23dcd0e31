//! What the language itself offers: functions and budget keys.

use std::ops::RangeInclusive;

use algal_compiler::hir::{self, Budget, BudgetKey, FUNCTIONS, Function, Gives};
use algal_compiler::types::Kind;

use super::Typing;

/// A built-in function.
#[derive(Clone, Debug)]
pub struct Builtin {
    /// Its name.
    pub name: &'static str,
    /// The name and the type of each parameter.
    pub parameters: Vec<(&'static str, &'static str)>,
    /// Whether the last parameter can be given more than once.
    pub variadic: bool,
    /// The type of its result.
    pub result: &'static str,
    /// What it gives, in Markdown.
    pub doc: &'static str,
}

/// Every built-in function.
pub fn builtins() -> impl Iterator<Item = Builtin> {
    FUNCTIONS.iter().map(|function| Builtin {
        name: function.name,
        parameters: function.parameters.iter().map(|(name, kind)| (*name, taken(function, *kind))).collect(),
        variadic: function.variadic,
        result: given(function),
        doc: function.doc,
    })
}

fn taken(function: &Function, kind: Kind) -> &'static str {
    match kind {
        Kind::Text if matches!(function.name, "days_between" | "add_days") => "date",
        Kind::Number => "number",
        Kind::Boolean => "boolean",
        Kind::Text => "text",
        Kind::List => "list",
        Kind::Record => "record",
        Kind::ListOrText => "list or text",
        Kind::Any => "any",
    }
}

fn given(function: &Function) -> &'static str {
    match function.gives {
        // `Gives` tells how a value travels, and the checker knows more of these.
        _ if function.name == "to_number" => "number?",
        _ if function.name == "digest_of" => "digest",
        _ if function.name == "add_days" => "date",
        _ if function.name == "days_between" => "integer",
        _ if function.name == "range" => "[integer]",
        _ if function.name == "merge" => "record",
        Gives::Number => "number",
        Gives::Boolean => "boolean",
        Gives::Text => "text",
        Gives::Texts => "[text]",
        Gives::SameItems | Gives::List => "list",
        Gives::Json => "json",
    }
}

/// A key of the `budget`.
#[derive(Clone, Debug)]
pub struct Limit {
    /// The key.
    pub name: &'static str,
    /// The values it takes.
    pub range: RangeInclusive<u64>,
    /// Its value when it is left out.
    pub default: u64,
    /// What it limits, in Markdown.
    pub doc: &'static str,
}

impl Typing<'_> {
    /// Every key of the program's `budget`.
    pub fn limits(&self) -> Vec<Limit> {
        let program = hir::module(self.db, self.file).program.as_ref();
        let usual = Budget::default();
        let budget = program.map_or(&usual, |program| &program.budget);
        let limit = |key: BudgetKey| Limit {
            name: key.name(),
            range: key.range(),
            default: budget.default_of(key),
            doc: key.meaning(),
        };
        BudgetKey::ALL.map(limit).into()
    }
}
