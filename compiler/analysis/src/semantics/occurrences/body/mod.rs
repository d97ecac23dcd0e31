//! The words and shapes of expressions.

mod builtin;
mod dialogue;
mod effect;
mod function;

use algal_compiler::check::Checked;
use algal_compiler::db::File;
use algal_compiler::hir::{
    BinaryOp, BindingId, BindingKind, Block, Entry, ExprId, ExprKind, Module, Name, Transform, TransformKind,
};
use algal_compiler::origin::{Loc, Origin};
use algal_compiler::types::{Kind, Type};
use algal_contract::{Text, Value};

use super::file::{Asker, Walker, record_of};
use super::shape::{Parts, Rank, Shape};
use super::{NameKind, Obstacle};

/// The expressions of a file's declarations, or of its tests.
pub(super) struct Body<'a, 'db> {
    walker: &'a mut Walker<'db>,
    file: File,
    module: &'a Module,
    checked: &'a Checked,
    is_test: bool,
    /// The number of the first shape that was made for it.
    first_shape: usize,
    is_read: Vec<bool>,
    /// The word and the shape of each binding.
    pub(super) bindings: Vec<(usize, Shape)>,
    pub(super) exprs: Vec<Shape>,
    pub(super) askers: Vec<Asker>,
}

impl<'a, 'db> Body<'a, 'db> {
    /// The bindings that are declared at `implied` are the language's own.
    pub(super) fn read(
        walker: &'a mut Walker<'db>,
        file: File,
        module: &'a Module,
        checked: &'a Checked,
        implied: Option<Loc>,
    ) -> Self {
        let first_shape = walker.graph.size();
        let bindings = module.bindings.iter().enumerate().map(|(index, binding)| {
            let Name { text, loc } = &binding.name;
            let origin = Origin { file, loc: *loc };
            let word = match binding.kind {
                _ if implied == Some(*loc) => walker.implied(text, origin, NameKind::Binding),
                BindingKind::Assertion => walker.implied(text, origin, NameKind::Binding),
                BindingKind::Parameter => walker.declare(text, origin, NameKind::Parameter),
                BindingKind::Let | BindingKind::Binder | BindingKind::Item => {
                    walker.declare(text, origin, NameKind::Binding)
                }
            };
            walker.graph.words[word].record = record_of(&checked[BindingId(index)]);
            (word, walker.graph.blank())
        });
        let bindings = bindings.collect();
        let (count, unread) = (module.exprs.len(), walker.graph.blank());
        let mut body = Body {
            walker,
            file,
            module,
            checked,
            is_test: implied.is_some(),
            first_shape,
            is_read: vec![false; count],
            bindings,
            exprs: vec![unread; count],
            askers: Vec::new(),
        };
        (0..module.functions.len()).for_each(|index| body.declared_function(index));
        // An expression is numbered after its parts, and the order of unification does not matter.
        (0..count).for_each(|index| body.read_once(ExprId(index)));
        body
    }

    fn read_once(&mut self, id: ExprId) {
        if !std::mem::replace(&mut self.is_read[id.0], true) {
            self.exprs[id.0] = self.expr(id);
        }
    }

    pub(super) fn block(&mut self, block: &Block) -> Shape {
        for statement in &block.lets {
            self.bind(statement.binding, self.of(statement.value));
            if let Some(annotation) = &statement.annotation {
                let declared = self.walker.declared(&annotation.ty);
                self.bind(statement.binding, declared);
            }
        }
        self.of(block.result)
    }

    fn of(&self, expr: ExprId) -> Shape {
        self.exprs[expr.0]
    }

    fn at(&self, loc: Loc) -> Origin {
        Origin { file: self.file, loc }
    }

    fn place(&self, expr: ExprId) -> Origin {
        self.at(self.module[expr].loc)
    }

    /// Whether the value is of this kind when it is not null.
    fn is(&self, expr: ExprId, kind: Kind) -> bool {
        self.checked[expr].without_null().is(kind)
    }

    fn blank(&mut self) -> Shape {
        self.walker.graph.blank()
    }

    fn bind(&mut self, binding: BindingId, shape: Shape) -> Shape {
        self.walker.graph.unify(self.bindings[binding.0].1, shape)
    }

    fn item(&mut self, list: ExprId) -> Shape {
        self.walker.graph.item(self.exprs[list.0])
    }

    /// The shape of a value that may be any of these.
    fn either(&mut self, exprs: impl IntoIterator<Item = ExprId>) -> Shape {
        let shapes = exprs.into_iter().map(|expr| self.exprs[expr.0]);
        shapes.reduce(|a, b| self.walker.graph.unify(a, b)).unwrap_or_else(|| self.blank())
    }

    fn compare(&mut self, a: Shape, b: Shape, at: ExprId) {
        let (both, place) = (self.walker.graph.unify(a, b), self.place(at));
        self.walker.graph.parts(both).compared.get_or_insert(place);
    }

    /// Notes that what `at` gives depends on how these values are spelt.
    fn inspect(&mut self, values: &[ExprId], at: ExprId) {
        for value in values {
            self.walker.graph.pin(self.exprs[value.0], (Obstacle::Spelling, self.place(at)));
        }
    }

    fn text_from(&mut self, pieces: &[ExprId]) -> Shape {
        let pieces = pieces.iter().map(|piece| self.of(*piece)).collect();
        self.walker.graph.shape(Parts { pieces, is_computed: true, ..Parts::default() })
    }

    /// A record whose fields the language names.
    fn built_in(&mut self, at: ExprId, fields: &[(&str, Shape)]) -> Shape {
        let origin = self.place(at);
        let field =
            |(text, shape): &(&str, Shape)| (self.walker.implied(text, origin, NameKind::Field), *shape);
        let fields: Vec<_> = fields.iter().map(field).collect();
        self.walker.graph.record(fields)
    }

    fn key(&mut self, name: &Name, kind: NameKind) -> usize {
        let word = self.walker.mention(&name.text, self.at(name.loc), kind);
        self.walker.graph.words[word].is_key = true;
        word
    }

    fn expr(&mut self, id: ExprId) -> Shape {
        match &self.module[id].kind {
            ExprKind::Literal(Value::Text(text)) => {
                let word = self.walker.mention(text, self.place(id), NameKind::Label);
                self.walker.graph.one_of([word])
            }
            ExprKind::Name(binding) => {
                let (declaration, shape) = self.bindings[binding.0];
                self.walker.refer(self.place(id), declaration);
                shape
            }
            ExprKind::List(items) => {
                let item = self.either(items.iter().copied());
                self.walker.graph.list(item)
            }
            ExprKind::Record(entries) => self.record(entries),
            ExprKind::Binary { op, left, right } => self.binary(id, *op, [*left, *right]),
            ExprKind::Field { receiver, name: Some(name), .. } => {
                self.select(id, *receiver, &name.text, name.loc)
            }
            ExprKind::Probability { decision, label } => {
                let asked = self.built_in(id, &[("value", self.of(*label))]);
                self.walker.graph.unify(self.of(*decision), asked);
                self.blank()
            }
            ExprKind::If { then, otherwise, .. } => self.either([*then, *otherwise]),
            ExprKind::Match { subject, arms, ends_in_else } => {
                let named = &arms[..arms.len() - usize::from(*ends_in_else)];
                let labels: Vec<usize> =
                    named.iter().map(|arm| self.key(&arm.name, NameKind::Label)).collect();
                let mut matched = self.walker.graph.one_of(labels);
                if self.is(*subject, Kind::Record) {
                    matched = self.walker.tagged(matched, self.place(id));
                }
                self.walker.graph.unify(self.of(*subject), matched);
                self.either(arms.iter().map(|arm| arm.value))
            }
            ExprKind::Interpolation(pieces) => self.text_from(pieces),
            ExprKind::Index { receiver, index } => self.index(id, *receiver, *index),
            ExprKind::Function { function, arguments } => self.builtin(id, function, arguments),
            ExprKind::Apply { function, name, arguments } => self.apply(*function, name, arguments),
            ExprKind::Block(block) => self.block(block),
            ExprKind::Transform(transform) => self.transform(id, transform),
            ExprKind::Effect(effect) => self.effect(id, effect),
            ExprKind::Missing
            | ExprKind::Literal(_)
            | ExprKind::Not(_)
            | ExprKind::Assert { .. }
            | ExprKind::Negate(_)
            | ExprKind::Field { name: None, .. } => self.blank(),
        }
    }

    fn record(&mut self, entries: &[Entry]) -> Shape {
        let field = |entry: &Entry| {
            let word = self.key(&entry.name, NameKind::Field);
            self.walker.graph.words[word].record = record_of(&self.checked[entry.value]);
            // What a test writes has to match the program, and declares nothing.
            if !self.is_test {
                self.walker.graph.words[word].rank = Rank::Key;
                self.walker.declarations.insert(self.at(entry.name.loc), word);
            }
            (word, self.of(entry.value))
        };
        let fields: Vec<_> = entries.iter().map(field).collect();
        self.walker.graph.record(fields)
    }

    fn binary(&mut self, id: ExprId, op: BinaryOp, operands: [ExprId; 2]) -> Shape {
        let is_textual = operands.iter().any(|operand| self.is(*operand, Kind::Text));
        match op {
            BinaryOp::Eq | BinaryOp::Ne => self.compare(self.of(operands[0]), self.of(operands[1]), id),
            BinaryOp::OrElse => return self.either(operands),
            BinaryOp::Add if is_textual => return self.text_from(&operands),
            _ if is_textual => self.inspect(&operands, id),
            BinaryOp::Or
            | BinaryOp::And
            | BinaryOp::Lt
            | BinaryOp::Le
            | BinaryOp::Gt
            | BinaryOp::Ge
            | BinaryOp::Add
            | BinaryOp::Sub
            | BinaryOp::Mul
            | BinaryOp::Div
            | BinaryOp::Rem => {}
        }
        self.blank()
    }

    fn select(&mut self, id: ExprId, receiver: ExprId, text: &Text, loc: Loc) -> Shape {
        let word = self.walker.mention(text, self.at(loc), NameKind::Field);
        self.walker.graph.words[word].record = record_of(&self.checked[id]);
        let mut records = self.checked[receiver].alternatives().iter().filter_map(Type::as_record);
        self.walker.graph.words[word].means = records.find_map(|record| Some(record.field(text)?.0.origin));
        self.walker.graph.field(self.of(receiver), word)
    }

    fn index(&mut self, id: ExprId, receiver: ExprId, index: ExprId) -> Shape {
        if self.is(receiver, Kind::Record) || self.is(index, Kind::Text) {
            self.by_key(id, receiver, index)
        } else {
            self.item(receiver)
        }
    }

    fn by_key(&mut self, id: ExprId, receiver: ExprId, key: ExprId) -> Shape {
        if let ExprKind::Literal(Value::Text(text)) = &self.module[key].kind {
            return self.select(id, receiver, text, self.module[key].loc);
        }
        self.inspect(&[key], id);
        self.any_field(id, receiver)
    }

    fn any_field(&mut self, id: ExprId, record: ExprId) -> Shape {
        let (field, keys_pin) = (self.blank(), Some((Obstacle::Dynamic, self.place(id))));
        let reader = self.walker.graph.shape(Parts { any_field: Some(field), keys_pin, ..Parts::default() });
        self.walker.graph.unify(self.of(record), reader);
        field
    }

    fn transform(&mut self, id: ExprId, &Transform { kind, item, list, body }: &Transform) -> Shape {
        let each = self.item(list);
        self.bind(item, each);
        match kind {
            TransformKind::Map => self.walker.graph.list(self.exprs[body.0]),
            TransformKind::Filter => self.of(list),
            TransformKind::Any | TransformKind::All => self.blank(),
            TransformKind::Sort => {
                self.inspect(&[body], id);
                self.of(list)
            }
            TransformKind::Fold { accumulator, seed } => {
                let value = self.either([seed, body]);
                self.bind(accumulator, value)
            }
        }
    }
}
