//! Pure expressions as `algal.expr.v1` programs.

use algal_contract::{Map, Text, Value, value};

use super::{Lowering, Wire};
use crate::check::Checked;
use crate::hir::{
    BinaryOp, BindingId, BindingKind, Entry, ExprId, ExprKind, Module, Transform, TransformKind,
};

impl Lowering<'_> {
    /// The program of an expression, and an edge for each name that it reads.
    pub(super) fn pure(&mut self, expr: ExprId) -> (Value, Vec<Wire>) {
        let mut translation = Translation { module: self.module, checked: self.checked, reads: Vec::new() };
        let program = translation.program(expr);
        let reads = translation.reads.into_iter().enumerate();
        (
            program,
            reads.filter_map(|(index, (binding, at))| self.read(binding, at, port_name(index))).collect(),
        )
    }
}

/// The program of a pure expression, if it reads no name from outside itself.
pub(crate) fn closed_program(module: &Module, checked: &Checked, expr: ExprId) -> Option<Value> {
    let mut translation = Translation { module, checked, reads: Vec::new() };
    let program = translation.program(expr);
    translation.reads.is_empty().then_some(program)
}

struct Translation<'db> {
    module: &'db Module,
    checked: &'db Checked,
    /// The outer names in order of first appearance, each with that appearance.
    reads: Vec<(BindingId, ExprId)>,
}

impl Translation<'_> {
    fn program(&mut self, id: ExprId) -> Value {
        match &self.module[id].kind {
            ExprKind::Missing | ExprKind::Effect(_) => Value::Null,
            ExprKind::Literal(literal) => literal.clone(),
            ExprKind::Name(binding) => value!(["get", self.variable(*binding, id)]),
            ExprKind::List(items) => self.apply("list", items),
            ExprKind::Record(entries) => entries
                .iter()
                .map(|entry| (entry.name.text.clone(), self.program(entry.value)))
                .collect::<Map>()
                .into(),
            ExprKind::Not(operand) => self.apply("not", &[*operand]),
            ExprKind::Negate(operand) => self.apply("neg", &[*operand]),
            ExprKind::Binary { op, left, right } => {
                self.apply(operator(*op, self.checked[id].is_textual()), &[*left, *right])
            }
            ExprKind::Field { receiver, name } => {
                select(self.program(*receiver), name.as_ref().map_or(Value::Null, |name| (&name.text).into()))
            }
            ExprKind::Probability { decision, label } => {
                select(select(self.program(*decision), "probabilities".into()), self.program(*label))
            }
            ExprKind::If { condition, then, otherwise } => self.apply("if", &[*condition, *then, *otherwise]),
            ExprKind::Match { subject, arms } => {
                value!(["let", "_source_match", self.program(*subject), self.arms(arms)])
            }
            ExprKind::Transform(transform) => self.transform(transform),
        }
    }

    fn apply(&mut self, operator: &'static str, operands: &[ExprId]) -> Value {
        let operands = operands.iter().map(|operand| self.program(*operand));
        std::iter::once(Text::new_static(operator).into()).chain(operands).collect()
    }

    fn variable(&mut self, binding: BindingId, at: ExprId) -> Text {
        if self.module[binding].kind == BindingKind::Binder {
            return self.module[binding].name.text.clone();
        }
        let known = self.reads.iter().position(|(read, _)| *read == binding);
        port_name(known.unwrap_or_else(|| {
            self.reads.push((binding, at));
            self.reads.len() - 1
        }))
    }

    /// A balanced tree of tests, which keeps 16 arms within the depth limit.
    fn arms(&mut self, arms: &[Entry]) -> Value {
        match arms {
            [] => Value::Null,
            [only] => self.program(only.value),
            _ => {
                let (left, right) = arms.split_at(arms.len().div_ceil(2));
                let labels: Value = left.iter().map(|arm| &arm.name.text).collect();
                value!([
                    "if",
                    ["contains", ["quote", labels], ["get", "_source_match"]],
                    self.arms(left),
                    self.arms(right)
                ])
            }
        }
    }

    fn transform(&mut self, transform: &Transform) -> Value {
        let module = self.module;
        let (list, item) = (self.program(transform.list), &module[transform.item].name.text);
        match transform.kind {
            TransformKind::Map => value!(["map", list, item, self.program(transform.body)]),
            TransformKind::Filter => value!(["filter", list, item, self.program(transform.body)]),
            TransformKind::Fold { accumulator, seed } => {
                value!([
                    "fold",
                    list,
                    self.program(seed),
                    &module[accumulator].name.text,
                    item,
                    self.program(transform.body)
                ])
            }
        }
    }
}

fn port_name(index: usize) -> Text {
    format!("value-{}", index + 1).into()
}

fn select(program: Value, key: Value) -> Value {
    match program.as_list() {
        Some(path) if path.first().and_then(Value::as_str) == Some("get") => {
            path.iter().cloned().chain([key]).collect()
        }
        _ => value!(["let", "_source_value", program, ["get", "_source_value", key]]),
    }
}

fn operator(op: BinaryOp, gives_text: bool) -> &'static str {
    match op {
        BinaryOp::Or => "or",
        BinaryOp::And => "and",
        BinaryOp::Eq => "eq",
        BinaryOp::Ne => "neq",
        BinaryOp::Lt => "lt",
        BinaryOp::Le => "lte",
        BinaryOp::Gt => "gt",
        BinaryOp::Ge => "gte",
        BinaryOp::Add if gives_text => "sconcat",
        BinaryOp::Add => "add",
        BinaryOp::Sub => "sub",
        BinaryOp::Mul => "mul",
        BinaryOp::Div => "div",
        BinaryOp::Rem => "mod",
    }
}
