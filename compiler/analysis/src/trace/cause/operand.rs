//! What is said of an operand: its value, what that was made from, and why it is null.

use algal_compiler::hir::ExprKind;
use algal_contract::{Text, Value};

use super::descend;
use super::misfit::instead;
use super::node::Node;
use crate::trace::phrase::phrase;
use crate::trace::{Explanation, Phrase};

impl Explanation {
    pub(super) fn operand(self, node: &Node, value: &Value) -> Explanation {
        self.remark(node.place(), phrase!["this is ", value]).notes(why_null(node))
    }
}

/// The names and fields that a computed value is made from, with their values.
#[expect(clippy::wildcard_enum_match_arm, reason = "any other operand is searched")]
pub(super) fn terms(node: &Node) -> Vec<Phrase> {
    let operands = match node.kind() {
        ExprKind::Binary { .. }
        | ExprKind::Negate(_)
        | ExprKind::Function { .. }
        | ExprKind::Apply { .. } => descend::operands(node),
        ExprKind::Transform(transform) => {
            let list = node.list(transform);
            list.and_then(|list| list.evaluate().ok().map(|value| (list, value))).into_iter().collect()
        }
        _ => Vec::new(),
    };
    let terms = operands.iter().flat_map(|(operand, value)| match operand.kind() {
        ExprKind::Name(_) | ExprKind::Field { .. } | ExprKind::Index { .. } => {
            vec![phrase![operand.quote(), " is ", value]]
        }
        _ => terms(operand),
    });
    terms.collect()
}

/// Reading a field that is not there gives null, and fails only where that is used.
#[expect(clippy::wildcard_enum_match_arm, reason = "no other value has fields")]
pub(super) fn why_null(node: &Node) -> Option<Phrase> {
    let ExprKind::Field { receiver, name: Some(name), .. } = node.kind() else { return None };
    let receiver = node.receiver(*receiver)?;
    let (owner, name) = (receiver.quote(), &name.text);
    match receiver.evaluate().ok()? {
        Value::Map(map) if map.contains_key(name) => None,
        Value::Map(map) => {
            let absent = format!("{owner} has no field `{name}`, so reading it gives null");
            Some(match instead(name, &map.keys().collect::<Vec<&Text>>()) {
                Some(near) => phrase![absent, "; it does have ", near],
                None => absent.into(),
            })
        }
        other => why_null(&receiver).or_else(|| {
            Some(phrase![
                format!("{owner} is "),
                &other,
                format!(", not a record, so reading `{name}` gives null")
            ])
        }),
    }
}
