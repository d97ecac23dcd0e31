//! Pure expressions as programs of the expression language.

use std::mem::{replace, take};

use algal_contract::{Map, Text, Value, value};

use super::port;
use crate::check::{self, Checked, FieldCopy};
use crate::db::{Db, File};
use crate::hir::{
    self, BinaryOp, BindingId, BindingKind, Block, Effect, Entry, ExprId, ExprKind, Function, FunctionId,
    Module, REFERENCE_COUNT, Transform, TransformKind,
};
use crate::interface;
use crate::repr::{self, Repr, Reprs};
use crate::types::{Declared, Kind, Symbol, TAG};

pub const ARM_MARK: &str = "_source_arm";
/// The name for a record literal as it is written, where some of its entries may then be left out.
pub const WRITTEN_RECORD: &str = "_source_record";
const ACCUMULATOR: &str = "_source_acc";
/// No cell holds more expressions than this, or deeper ones, and each call of a function is a copy of its body.
const MAX_COPIED: usize = 32_768;
const MAX_CALL_DEPTH: usize = 24;

/// A module with what has been inferred of it.
#[derive(Clone, Copy)]
pub(crate) struct Source<'db> {
    pub(crate) module: &'db Module,
    pub(crate) reprs: &'db Reprs,
    pub(crate) checked: &'db Checked,
}

impl<'db> Source<'db> {
    pub(crate) fn of(db: &'db dyn Db, file: File) -> Source<'db> {
        Source {
            module: hir::module(db, file),
            reprs: repr::reprs(db, file),
            checked: check::check(db, file),
        }
    }

    /// Whether a value is text, though it may travel as `json`.
    fn is_text(self, id: ExprId) -> bool {
        self.reprs[id].is_textual() || self.checked[id].without_null().is_textual()
    }
}

/// The extended program of a pure expression, if it reads no name from outside itself.
pub(crate) fn closed_program(db: &dyn Db, source: Source, expr: ExprId) -> Option<Value> {
    let mut translation = Translation::new(db, source, None, true);
    let program = translation.program(expr);
    let too_large = || value!(["fail", "with each call counted as a copy of its function, it is too large"]);
    translation.reads.is_empty().then(|| if translation.copies_left == 0 { too_large() } else { program })
}

pub(super) struct Translation<'db> {
    db: &'db dyn Db,
    /// That of the expression, or of the function whose body is being copied.
    source: Source<'db>,
    /// The module whose arms are marked, if any.
    marked: Option<&'db Module>,
    /// `sort over` may use the extended language.
    sorts_by_key: bool,
    pub(super) has_sort: bool,
    /// It holds a form of which a few can fill a cell of the shared language.
    pub(super) may_outgrow: bool,
    /// The outer names in order of first appearance, each with that appearance.
    pub(super) reads: Vec<(BindingId, ExprId)>,
    /// The bindings of pure blocks and the parameters of functions that `source` can see, with their numbers.
    locals: Vec<(BindingId, usize)>,
    local_count: usize,
    pub(super) copies_left: usize,
    call_depth: usize,
}

impl<'db> Translation<'db> {
    pub(super) fn new(
        db: &'db dyn Db,
        source: Source<'db>,
        marked: Option<&'db Module>,
        sorts_by_key: bool,
    ) -> Translation<'db> {
        Translation {
            db,
            source,
            marked,
            sorts_by_key,
            has_sort: false,
            may_outgrow: false,
            reads: Vec::new(),
            locals: Vec::new(),
            local_count: 0,
            copies_left: MAX_COPIED,
            call_depth: 0,
        }
    }

    pub(super) fn program(&mut self, id: ExprId) -> Value {
        let Some(left) = self.copies_left.checked_sub(1) else { return Value::Null };
        self.copies_left = left;
        let program = self.operation(id);
        match self.source.checked.omission(id) {
            Some(shape) => without_nulls(program, shape),
            None => program,
        }
    }

    /// A value that must suit `ty`, where no port checks it.
    fn conformed(&mut self, id: ExprId, ty: &Declared) -> Value {
        let program = self.program(id);
        if !self.source.checked.is_unproven(id) {
            return program;
        }
        value!(["conform", program, ["quote", ty.schema().with_version()]])
    }

    fn operation(&mut self, id: ExprId) -> Value {
        match &self.source.module[id].kind {
            ExprKind::Missing | ExprKind::Effect(_) => Value::Null,
            ExprKind::Literal(literal) => literal.clone(),
            ExprKind::Name(binding) => value!(["get", self.variable(*binding, id)]),
            ExprKind::List(items) => self.apply("list", items),
            ExprKind::Record(entries) => self.record(entries),
            ExprKind::Not(operand) => self.apply("not", &[*operand]),
            ExprKind::Negate(operand) => self.apply("neg", &[*operand]),
            ExprKind::Binary { op, left, right } => match operator(*op, self.source.reprs[id].is_textual()) {
                Some(operator) => self.apply(operator, &[*left, *right]),
                None => {
                    self.may_outgrow = true;
                    let (first, known) = (self.program(*left), value!(["get", "_source_value"]));
                    value!([
                        "let",
                        "_source_value",
                        first,
                        ["if", ["isNull", &known], self.program(*right), &known]
                    ])
                }
            },
            ExprKind::Assert { condition, message } => {
                value!(["if", self.program(*condition), true, ["fail", self.program(*message)]])
            }
            ExprKind::Apply { function, arguments, .. } => self.inlined(*function, arguments),
            ExprKind::Field { receiver, name, .. } => {
                select(self.program(*receiver), name.as_ref().map_or(Value::Null, |name| (&name.text).into()))
            }
            ExprKind::Probability { decision, label } => {
                select(select(self.program(*decision), "probabilities".into()), self.program(*label))
            }
            ExprKind::If { condition, then, otherwise } => {
                value!(["if", self.program(*condition), self.arm(*then), self.arm(*otherwise)])
            }
            ExprKind::Match { subject, arms, .. } => {
                self.may_outgrow |= arms.len() > REFERENCE_COUNT;
                value!(["let", "_source_match", self.label(*subject), self.arms(arms)])
            }
            ExprKind::Interpolation(parts) => std::iter::once("sconcat".into())
                .chain(parts.iter().map(|part| self.as_text(*part)))
                .collect(),
            ExprKind::Index { receiver, index } => {
                if self.source.reprs[*receiver].is_list() || matches!(self.source.reprs[*index], Repr::Number)
                {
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

    fn record(&mut self, entries: &[Entry]) -> Value {
        let written: Map = entries.iter().map(|it| (it.name.text.clone(), self.program(it.value))).collect();
        let checked = self.source.checked;
        let copies: Vec<_> =
            entries.iter().filter_map(|it| Some((&it.name.text, checked.copy(it.value)?))).collect();
        if copies.is_empty() {
            return written.into();
        }
        let names: Value = copies.iter().map(|(name, _)| *name).collect();
        let mut merge =
            vec!["merge".into(), without_nulls(value!(["get", WRITTEN_RECORD]), &value!({ "drop": names }))];
        for (name, FieldCopy { from, field }) in copies {
            let original = value!(["get", "_source_value"]);
            let has_it = value!(["and", ["isMap", &original], ["has", &original, field]]);
            let entry = Map::new().with(name.clone(), value!(["get", WRITTEN_RECORD, name]));
            merge.push(value!(["let", "_source_value", self.program(*from), ["if", has_it, entry, {}]]));
        }
        value!(["let", WRITTEN_RECORD, written, merge])
    }

    fn as_text(&mut self, part: ExprId) -> Value {
        let program = self.program(part);
        match &self.source.reprs[part] {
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
        let on_text = arguments.first().is_some_and(|first| self.source.is_text(*first));
        match (function.name, arguments) {
            ("len", _) if on_text => self.apply("slen", arguments),
            ("contains", _) if on_text => self.apply("scontains", arguments),
            ("matches" | "find_all", [text, pattern]) => {
                value!([
                    function.operator,
                    self.program(*text),
                    self.source.module.known_text(*pattern).unwrap_or_default()
                ])
            }
            ("sum", [list]) => {
                let step = value!(["add", ["get", ACCUMULATOR], ["get", "_source_item"]]);
                value!(["fold", self.program(*list), 0, ACCUMULATOR, "_source_item", step])
            }
            _ => self.apply(function.operator, arguments),
        }
    }

    /// What a `match` goes by: a choice, or the tag of a union.
    pub(super) fn label(&mut self, subject: ExprId) -> Value {
        let program = self.program(subject);
        if self.source.checked[subject].without_null().is(Kind::Record) {
            select(program, TAG.into())
        } else {
            program
        }
    }

    pub(super) fn conditions(&mut self, request: ExprId) -> Value {
        let Some(Effect::Generate { dialogue, .. }) = self.source.module[request].kind.as_effect() else {
            return Value::Null;
        };
        self.apply("list", &dialogue.conditions)
    }

    fn block(&mut self, block: &Block) -> Value {
        let mut bound = Vec::new();
        for statement in &block.lets {
            let value = match &statement.annotation {
                Some(declared) => self.conformed(statement.value, &declared.ty),
                None => self.program(statement.value),
            };
            bound.push((self.local(statement.binding), value));
        }
        with_names(bound, self.program(block.result))
    }

    /// The body of a function, with its parameters bound to these arguments.
    fn inlined(&mut self, id: FunctionId, arguments: &[ExprId]) -> Value {
        let function = interface::function(self.db, id);
        let Some(interface) = &function.interface else { return Value::Null };
        if self.call_depth == MAX_CALL_DEPTH {
            self.copies_left = 0;
        }
        let argument = |(index, (name, ty)): (usize, &(Symbol, Declared))| match arguments.get(index) {
            Some(argument) => self.conformed(*argument, ty),
            None => constant(interface.default(&name.text).unwrap_or(&Value::Null)),
        };
        let values: Vec<Value> = interface.parameters.iter().enumerate().map(argument).collect();
        let outer = (replace(&mut self.source, Source::of(self.db, id.file)), take(&mut self.locals));
        let bound = function
            .parameters
            .iter()
            .zip(values)
            .map(|(it, value)| (self.local(it.binding), value))
            .collect();
        (self.call_depth, self.may_outgrow) = (self.call_depth + 1, true);
        let body = self.conformed(function.body, &function.result.ty);
        self.call_depth -= 1;
        (self.source, self.locals) = outer;
        with_names(bound, body)
    }

    fn local(&mut self, binding: BindingId) -> Text {
        self.local_count += 1;
        self.locals.push((binding, self.local_count));
        local_name(self.local_count)
    }

    fn variable(&mut self, binding: BindingId, at: ExprId) -> Text {
        if self.source.module[binding].kind == BindingKind::Binder {
            return self.source.module[binding].name.text.clone();
        }
        if let Some((_, number)) = self.locals.iter().find(|(local, _)| *local == binding) {
            return local_name(*number);
        }
        let known = self.reads.iter().position(|(read, _)| *read == binding);
        port::numbered(known.unwrap_or_else(|| {
            self.reads.push((binding, at));
            self.reads.len() - 1
        }))
    }

    fn arm(&mut self, arm: ExprId) -> Value {
        let program = self.program(arm);
        if self.marked.is_some_and(|marked| std::ptr::eq(marked, self.source.module)) {
            value!([ARM_MARK, arm.0, program])
        } else {
            program
        }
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
        let module = self.source.module;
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
            TransformKind::Sort if self.sorts_by_key => {
                value!(["sortBy", list, item, self.program(transform.body)])
            }
            // With its position after its key, equal keys keep their order and items are never compared.
            TransformKind::Sort => {
                self.has_sort = true;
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

fn local_name(number: usize) -> Text {
    format!("_source_local_{number}").into()
}

fn with_names(bound: Vec<(Text, Value)>, body: Value) -> Value {
    bound.into_iter().rfold(body, |body, (name, value)| value!(["let", name, value, body]))
}

/// A program that gives this value.
pub(super) fn constant(value: &Value) -> Value {
    if matches!(value, Value::List(_) | Value::Map(_)) { value!(["quote", value]) } else { value.clone() }
}

pub(super) fn without_nulls(program: Value, shape: &Value) -> Value {
    value!(["omitNull", program, ["quote", shape]])
}

fn select(program: Value, key: Value) -> Value {
    match program.as_list() {
        Some(path) if path.first().and_then(Value::as_str) == Some("get") => {
            path.iter().cloned().chain([key]).collect()
        }
        _ => value!(["let", "_source_value", program, ["get", "_source_value", key]]),
    }
}

/// The value of a program that only reads a name, or a field of one. Unlike an evaluation, this has no limit on size.
pub fn selected<'a>(program: &Value, names: &'a Map) -> Option<&'a Value> {
    let [operator, name, keys @ ..] = &program.as_list()?[..] else { return None };
    let whole = names.get(name.as_str()?).filter(|_| operator.as_str() == Some("get"))?;
    keys.iter().try_fold(whole, |value, key| value.get(key.as_str()?))
}

/// `??` has none.
fn operator(op: BinaryOp, gives_text: bool) -> Option<&'static str> {
    Some(match op {
        BinaryOp::OrElse => return None,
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
    })
}
