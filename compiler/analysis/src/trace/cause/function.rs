//! Functions and indexes that refuse their operands for more than their kind.

use algal_compiler::diagnostic::words::counted;
use algal_compiler::hir::ExprKind;
use algal_compiler::types::Kind;
use algal_contract::expr::ExprErrorCode;
use algal_contract::{ExprError, Value};

use super::descend::Node;
use crate::trace::Explanation;
use crate::trace::phrase::phrase;
use crate::trace::run::Scene;

#[expect(clippy::wildcard_enum_match_arm, reason = "nothing else calls a function")]
pub(super) fn refusal(
    scene: Scene,
    node: &Node,
    operands: &[(Node, Value)],
    error: &ExprError,
) -> Option<Explanation> {
    let name = match &scene.module[node.expr].kind {
        ExprKind::Function { function, .. } => function.name,
        ExprKind::Index { .. } => "[]",
        _ => return None,
    };
    let whole = scene.quote(operands.first()?.0.expr);
    let values: Vec<&Value> = operands.iter().map(|(_, value)| value).collect();
    let headline = match (error.code(), name, &values[..]) {
        (ExprErrorCode::Path, "[]", [Value::List(items), index]) => {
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
            let rule = format!(" at index {index}, but `{name}` needs each item to be {}", kind.described());
            phrase![format!("{whole} has "), item, rule]
        }
        (ExprErrorCode::Arg, "clamp", [_, low, high]) => {
            phrase!["the lower bound of `clamp` is ", *low, ", which is above its upper bound ", *high]
        }
        (ExprErrorCode::Arg, "split", _) => "`split` needs a separator that is not empty".into(),
        _ => return None,
    };
    Some(Explanation::new(headline))
}
