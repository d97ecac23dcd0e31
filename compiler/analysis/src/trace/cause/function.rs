//! Functions and indexes that refuse their operands for more than their kind.

use algal_compiler::diagnostic::words::counted;
use algal_compiler::hir::ExprKind;
use algal_compiler::types::Kind;
use algal_contract::expr::ExprErrorCode;
use algal_contract::{ExprError, Format, Value};

use super::node::{Node, Operand};
use crate::trace::phrase::phrase;
use crate::trace::{Explanation, Phrase};

#[expect(clippy::wildcard_enum_match_arm, reason = "nothing else calls a function")]
pub(super) fn refusal(node: &Node, operands: &[Operand], error: &ExprError) -> Option<Explanation> {
    let name = match node.kind() {
        ExprKind::Function { function, .. } => function.name,
        ExprKind::Index { .. } => "[]",
        _ => return None,
    };
    let whole = operands.first()?.0.quote();
    let values: Vec<&Value> = operands.iter().map(|(_, value)| value).collect();
    let headline = match (error.code(), name, &values[..]) {
        (ExprErrorCode::Arg, _, _) if let Some(headline) = unusable(name, operands) => headline,
        (ExprErrorCode::Path | ExprErrorCode::Arg, "[]", [Value::List(items), index]) => {
            let has = counted(items.len() as u64, "item");
            let cause =
                Explanation::new(phrase![format!("{whole} has {has}, so there is none at index "), *index]);
            return Some(
                cause.help("an index counts from 0; test `len(…)` first if the list can be shorter"),
            );
        }
        (ExprErrorCode::Type, "len" | "contains", [text @ Value::Text(_), ..])
            if node.operator() == Some(name) =>
        {
            let cause = Explanation::new(phrase![
                format!("{whole} is "),
                *text,
                format!(", but `{name}` takes a `json` value for a list")
            ]);
            return Some(cause.help("say that it is text first: `let name: text = …`"));
        }
        (ExprErrorCode::Type, "sum" | "flat", [Value::List(items)])
        | (ExprErrorCode::Type, "join", [Value::List(items), Value::Text(_)]) => {
            let (kind, fits): (_, fn(&Value) -> bool) = match name {
                "sum" => (Kind::Number, |item| item.as_number().is_some()),
                "flat" => (Kind::List, |item| item.as_list().is_some()),
                _ => (Kind::Text, |item| item.as_text().is_some()),
            };
            let (index, item) = items.iter().enumerate().find(|(_, item)| !fits(item))?;
            let rule =
                format!(" as item {}, but `{name}` needs each item to be {}", index + 1, kind.described());
            phrase![format!("{whole} has "), item, rule]
        }
        (ExprErrorCode::Arg, "clamp", [_, low, high]) => {
            phrase!["the lower bound of `clamp` is ", *low, ", which is above its upper bound ", *high]
        }
        (ExprErrorCode::Arg, "split", _) => "`split` needs a separator that is not empty".into(),
        (ExprErrorCode::Arg, "replace", _) => "`replace` needs a text to look for that is not empty".into(),
        (ExprErrorCode::Arg, "parse_json", _) => {
            let reason = error.details().get("what")?.as_str()?;
            let reason = Phrase::quoting(reason.strip_prefix("invalid JSON: ").unwrap_or(reason));
            let cause = Explanation::new(phrase![format!("`parse_json` cannot read {whole}: "), reason]);
            return Some(cause.help("to go on after a text that is not JSON, put this in a `try`"));
        }
        (ExprErrorCode::Arg, "add_days", [day, days]) => {
            phrase!["adding ", *days, " days to ", *day, " gives a date outside the years 0001 to 9999"]
        }
        _ => return None,
    };
    Some(Explanation::new(headline))
}

/// What a function asks of an argument besides its kind.
#[derive(Clone, Copy)]
enum Need {
    Date,
    Whole,
    WholeFrom(u8),
}

impl Need {
    fn is_met(self, value: &Value) -> bool {
        let whole = value.as_number().filter(|number| number.fract() == 0.0);
        match self {
            Need::Date => value.as_str().is_some_and(|text| Format::Date.matches(text)),
            Need::Whole => whole.is_some(),
            Need::WholeFrom(least) => whole.is_some_and(|number| number >= f64::from(least)),
        }
    }

    fn words(self) -> String {
        match self {
            Need::Date => "a date that exists, as `YYYY-MM-DD`".into(),
            Need::Whole => "a whole number".into(),
            Need::WholeFrom(least) => format!("a whole number from {least} up"),
        }
    }
}

/// The first argument that is of the right kind, and still cannot be used.
fn unusable(name: &str, operands: &[Operand]) -> Option<Phrase> {
    let needs: &[(usize, Need)] = match name {
        "days_between" => &[(0, Need::Date), (1, Need::Date)],
        "add_days" => &[(0, Need::Date), (1, Need::Whole)],
        "slice" => &[(1, Need::Whole), (2, Need::Whole)],
        "chunks" => &[(1, Need::WholeFrom(1))],
        "range" => &[(0, Need::Whole)],
        "take" | "drop" | "[]" => &[(1, Need::WholeFrom(0))],
        _ => &[],
    };
    let user = if name == "[]" { "an index".into() } else { format!("`{name}`") };
    needs.iter().find_map(|(position, need)| {
        let (culprit, value) = operands.get(*position).filter(|(_, value)| !need.is_met(value))?;
        Some(match culprit.is_constant() {
            true => format!("{user} needs {}, not {}", need.words(), culprit.quote()).into(),
            false => phrase![culprit.quote(), " is ", value, format!(", but {user} needs {}", need.words())],
        })
    })
}
