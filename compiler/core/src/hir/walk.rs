//! The one place that knows which parts each expression has.

use super::{Block, Dialogue, Effect, ExprId, ExprKind, Module, Repeat, Transform, TransformKind};

/// How an expression holds one of its parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Held {
    /// It is computed with, so it must be pure.
    AsOperand,
    /// It is an arm, a block or the value of a `let`, and may be an effect.
    AsValue,
}

// No pattern here ends in `..`, so that a new field is a build error too.
impl ExprKind {
    /// Visits the expressions directly inside this one, in source order.
    pub fn for_each_child(&self, mut visit: impl FnMut(ExprId, Held)) {
        let mut operand = |operand: &ExprId| visit(*operand, Held::AsOperand);
        match self {
            ExprKind::Missing | ExprKind::Literal(_) | ExprKind::Name(_) => {}
            ExprKind::Not(only)
            | ExprKind::Negate(only)
            | ExprKind::Field { receiver: only, name: _, is_guarded: _ } => operand(only),
            ExprKind::Binary { op: _, left, right }
            | ExprKind::Probability { decision: left, label: right }
            | ExprKind::Assert { condition: left, message: right }
            | ExprKind::Index { receiver: left, index: right } => [left, right].into_iter().for_each(operand),
            ExprKind::List(parts)
            | ExprKind::Interpolation(parts)
            | ExprKind::Apply { function: _, name: _, arguments: parts }
            | ExprKind::Function { function: _, arguments: parts } => parts.iter().for_each(operand),
            ExprKind::Record(entries) => entries.iter().for_each(|entry| operand(&entry.value)),
            ExprKind::Transform(Transform { kind, item: _, list, body }) => {
                operand(list);
                match kind {
                    TransformKind::Fold { accumulator: _, seed } => operand(seed),
                    TransformKind::Map
                    | TransformKind::Filter
                    | TransformKind::Any
                    | TransformKind::All
                    | TransformKind::Sort => {}
                }
                operand(body);
            }
            ExprKind::If { condition, then, otherwise } => {
                operand(condition);
                visit(*then, Held::AsValue);
                visit(*otherwise, Held::AsValue);
            }
            ExprKind::Match { subject, arms, ends_in_else: _ } => {
                operand(subject);
                arms.iter().for_each(|arm| visit(arm.value, Held::AsValue));
            }
            ExprKind::Block(Block { lets, result }) => {
                lets.iter().for_each(|statement| visit(statement.value, Held::AsValue));
                visit(*result, Held::AsValue);
            }
            ExprKind::Effect(effect) => effect.for_each_child(visit),
        }
    }
}

impl Effect {
    fn for_each_child(&self, mut visit: impl FnMut(ExprId, Held)) {
        let mut operand = |operand: &ExprId| visit(*operand, Held::AsOperand);
        match self {
            Effect::Decide { question: _, context, form: _, dispatch: _ } => operand(context),
            Effect::Approve { question: _, context, within, dispatch: _ } => {
                operand(context);
                within.iter().for_each(operand);
            }
            Effect::Generate { instruction, context, output: _, dialogue, dispatch: _ } => {
                let Dialogue { labels, history, it: _, conditions, agent: _ } = &**dialogue;
                let history = history.iter().map(|(turns, _)| turns);
                [instruction, context]
                    .into_iter()
                    .chain(history)
                    .chain(labels)
                    .chain(conditions)
                    .for_each(operand);
            }
            Effect::Call { callee: _, arguments, over } => {
                over.iter().for_each(|over| operand(&over.list));
                operand(arguments);
            }
            Effect::Try { body, error: _, fallback } => {
                visit(*body, Held::AsValue);
                visit(*fallback, Held::AsValue);
            }
            Effect::Loop { item: _, over, body } => {
                operand(&over.list);
                visit(*body, Held::AsValue);
            }
            Effect::Repeat(Repeat { state: _, start, annotation: _, until, max_rounds: _, body }) => {
                operand(start);
                operand(until);
                visit(*body, Held::AsValue);
            }
        }
    }
}

impl Module {
    /// Visits `root` and every expression in it, each after its parts.
    pub fn walk(&self, root: ExprId, visit: &mut impl FnMut(ExprId)) {
        self[root].kind.for_each_child(|child, _| self.walk(child, visit));
        visit(root);
    }
}
