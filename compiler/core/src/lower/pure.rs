//! Pure expressions as `algal.expr.v1` programs.

use algal_contract::{Map, Text, Value, value};

use super::{Lowering, Wire, port};
use crate::hir::{
    BinaryOp, BindingId, BindingKind, Block, Entry, ExprId, ExprKind, Function, Module, Transform,
    TransformKind,
};
use crate::repr::{Repr, Reprs};

pub const ARM_MARK: &str = "_source_arm";
const ACCUMULATOR: &str = "_source_acc";

impl Lowering<'_> {
    /// The program of an expression, and an edge for each name that it reads.
    pub(super) fn pure(&mut self, expr: ExprId) -> (Value, Vec<Wire>) {
        let mut translation = Translation {
            module: self.module,
            reprs: self.reprs,
            marks_arms: self.marks_arms,
            reads: Vec::new(),
            locals: Vec::new(),
        };
        let program = translation.program(expr);
        let reads = translation.reads.into_iter().enumerate();
        (
            program,
            reads
                .filter_map(|(index, (binding, at))| self.read(binding, at, port::numbered(index)))
                .collect(),
        )
    }
}

/// The program of a pure expression, if it reads no name from outside itself.
pub(crate) fn closed_program(module: &Module, reprs: &Reprs, expr: ExprId) -> Option<Value> {
    let mut translation =
        Translation { module, reprs, marks_arms: false, reads: Vec::new(), locals: Vec::new() };
    let program = translation.program(expr);
    translation.reads.is_empty().then_some(program)
}

struct Translation<'db> {
    module: &'db Module,
    reprs: &'db Reprs,
    marks_arms: bool,
    /// The outer names in order of first appearance, each with that appearance.
    reads: Vec<(BindingId, ExprId)>,
    /// The bindings of its pure blocks.
    locals: Vec<BindingId>,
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
                self.apply(operator(*op, self.reprs[id].is_textual()), &[*left, *right])
            }
            ExprKind::Field { receiver, name } => {
                select(self.program(*receiver), name.as_ref().map_or(Value::Null, |name| (&name.text).into()))
            }
            ExprKind::Probability { decision, label } => {
                select(select(self.program(*decision), "probabilities".into()), self.program(*label))
            }
            ExprKind::If { condition, then, otherwise } => {
                value!(["if", self.program(*condition), self.arm(*then), self.arm(*otherwise)])
            }
            ExprKind::Match { subject, arms, .. } => {
                value!(["let", "_source_match", self.program(*subject), self.arms(arms)])
            }
            ExprKind::Interpolation(parts) => std::iter::once("sconcat".into())
                .chain(parts.iter().map(|part| self.as_text(*part)))
                .collect(),
            ExprKind::Index { receiver, index } => {
                if self.reprs[*receiver].is_list() || matches!(self.reprs[*index], Repr::Number) {
                    return self.apply("nth", &[*receiver, *index]);
                }
                select(self.program(*receiver), self.program(*index))
            }
            ExprKind::Function { function, arguments } => self.function(function, arguments),
            ExprKind::Block(block) => self.block(block),
            ExprKind::Transform(transform) => self.transform(transform),
        }
    }

    fn apply(&mut self, operator: &'static str, operands: &[ExprId]) -> Value {
        let operands = operands.iter().map(|operand| self.program(*operand));
        std::iter::once(Text::new_static(operator).into()).chain(operands).collect()
    }

    fn as_text(&mut self, part: ExprId) -> Value {
        let program = self.program(part);
        match &self.reprs[part] {
            ty if ty.is_textual() => program,
            // `toText` would put a text in quotes.
            Repr::Json => {
                let part = value!(["get", "_source_part"]);
                value!(["let", "_source_part", program, ["if", ["isText", &part], &part, ["toText", &part]]])
            }
            Repr::Null
            | Repr::Boolean
            | Repr::Number
            | Repr::Text
            | Repr::Choice(_)
            | Repr::Cap(_)
            | Repr::Decision { .. }
            | Repr::Record { .. }
            | Repr::Tuple(_)
            | Repr::List(_) => value!(["toText", program]),
        }
    }

    fn function(&mut self, function: &Function, arguments: &[ExprId]) -> Value {
        let on_text = arguments.first().is_some_and(|first| self.reprs[*first].is_textual());
        match (function.name, arguments) {
            ("len", _) if on_text => self.apply("slen", arguments),
            ("contains", _) if on_text => self.apply("scontains", arguments),
            ("sum", [list]) => {
                let step = value!(["add", ["get", ACCUMULATOR], ["get", "_source_item"]]);
                value!(["fold", self.program(*list), 0, ACCUMULATOR, "_source_item", step])
            }
            _ => self.apply(function.operator, arguments),
        }
    }

    fn block(&mut self, block: &Block) -> Value {
        let mut bound = Vec::new();
        for statement in &block.lets {
            let value = self.program(statement.value);
            bound.push((local_name(self.locals.len()), value));
            self.locals.push(statement.binding);
        }
        let result = self.program(block.result);
        bound.into_iter().rfold(result, |body, (name, value)| value!(["let", name, value, body]))
    }

    fn variable(&mut self, binding: BindingId, at: ExprId) -> Text {
        if self.module[binding].kind == BindingKind::Binder {
            return self.module[binding].name.text.clone();
        }
        if let Some(index) = self.locals.iter().position(|local| *local == binding) {
            return local_name(index);
        }
        let known = self.reads.iter().position(|(read, _)| *read == binding);
        port::numbered(known.unwrap_or_else(|| {
            self.reads.push((binding, at));
            self.reads.len() - 1
        }))
    }

    fn arm(&mut self, arm: ExprId) -> Value {
        let program = self.program(arm);
        if self.marks_arms { value!([ARM_MARK, arm.0, program]) } else { program }
    }

    /// A balanced tree of tests, which keeps 16 arms within the depth limit.
    fn arms(&mut self, arms: &[Entry]) -> Value {
        match arms {
            [] => Value::Null,
            [only] => self.arm(only.value),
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
            TransformKind::Any => {
                value!([
                    "fold",
                    list,
                    false,
                    ACCUMULATOR,
                    item,
                    ["or", ["get", ACCUMULATOR], self.program(transform.body)]
                ])
            }
            TransformKind::All => {
                value!([
                    "fold",
                    list,
                    true,
                    ACCUMULATOR,
                    item,
                    ["and", ["get", ACCUMULATOR], self.program(transform.body)]
                ])
            }
            // With its position after its key, equal keys keep their order and items are never compared.
            TransformKind::Sort => {
                let entry = value!([
                    "list",
                    self.program(transform.body),
                    ["len", ["get", ACCUMULATOR]],
                    ["get", item]
                ]);
                let entries = value!([
                    "fold",
                    list,
                    ["list"],
                    ACCUMULATOR,
                    item,
                    ["concat", ["get", ACCUMULATOR], ["list", entry]]
                ]);
                value!(["map", ["sort", entries], "_source_item", ["get", "_source_item", 2]])
            }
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

fn local_name(index: usize) -> Text {
    format!("_source_local_{}", index + 1).into()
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
