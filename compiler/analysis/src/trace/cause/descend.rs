//! Finds the sub-expression that failed, by walking an expression and its program side by side and evaluating
//! the parts. The walk goes into the bodies of functions, and ends at any form that it does not know.

use algal_compiler::check::check;
use algal_compiler::hir::{
    Annotation, BinaryOp, BindingId, Block, Entry, ExprId, ExprKind, FunctionId, Name, Transform,
    TransformKind,
};
use algal_compiler::interface;
use algal_contract::schema::TAG;
use algal_contract::{ExprError, Map, Value};

use super::checked::Demand;
use super::misfit::Subject;
use super::node::{Node, Operand};
use super::surroundings::Surrounding;
use crate::trace::run::Scene;

/// The innermost expression known to fail.
pub(super) struct Fault<'a> {
    pub(super) node: Node<'a>,
    pub(super) blame: Blame<'a>,
    /// Outermost first.
    pub(super) surroundings: Vec<Surrounding>,
}

pub(super) enum Blame<'a> {
    /// The failure is the node's own, and these operands were evaluated.
    Own(Vec<Operand<'a>>),
    /// The node gives this value, which its place does not take.
    Misfit(Value, Demand<'a>),
    Unsure,
}

/// Why the evaluation of a node's parts stopped early.
enum Stop<'a> {
    /// This part fails in the recorded way.
    Inside(Box<Node<'a>>),
    /// The check of this part's type does.
    Refused(Box<(Operand<'a>, Demand<'a>)>),
    Unsure,
}

type Walked<'a, T = ()> = Result<T, Stop<'a>>;

#[derive(Default)]
struct Walk<'a> {
    error: Option<ExprError>,
    operands: Vec<Operand<'a>>,
    surroundings: Vec<Surrounding>,
}

/// The innermost part of `node` that fails with `error`, or else `node` itself.
pub(super) fn fault<'a>(mut node: Node<'a>, error: &ExprError) -> Fault<'a> {
    let mut walk = Walk { error: Some(error.clone()), ..Walk::default() };
    let (node, blame) = loop {
        walk.operands.clear();
        let known = walk.surroundings.len();
        match walk.parts(&node) {
            Ok(()) => break (node, Blame::Own(walk.operands)),
            Err(Stop::Inside(part)) => node = *part,
            Err(Stop::Refused(refusal)) => {
                let ((part, value), demand) = *refusal;
                break (part, Blame::Misfit(value, demand));
            }
            Err(Stop::Unsure) => {
                walk.surroundings.truncate(known);
                break (node, Blame::Unsure);
            }
        }
    };
    Fault { node, blame, surroundings: walk.surroundings }
}

/// The operands that were evaluated for a node that gave a value.
pub(super) fn operands<'a>(node: &Node<'a>) -> Vec<Operand<'a>> {
    let mut walk = Walk::default();
    walk.parts(node).map(|()| walk.operands).unwrap_or_default()
}

/// The body of a transform at the first item for which it gives `verdict`.
pub(super) fn first_giving<'a>(
    node: &Node<'a>,
    transform: &Transform,
    verdict: bool,
) -> Option<(Node<'a>, Surrounding)> {
    let mut walk = Walk::default();
    walk.transform(node, transform, |value| value.as_bool() == Some(verdict)).ok()?;
    Some((walk.operands.pop()?.0, walk.surroundings.pop()?))
}

impl<'a> Walk<'a> {
    /// Evaluates the parts of a node in the order in which its program does.
    fn parts(&mut self, node: &Node<'a>) -> Walked<'a> {
        match node.kind() {
            ExprKind::Not(operand) | ExprKind::Negate(operand) => _ = self.operand(node.part(*operand, 1))?,
            ExprKind::Binary { op, left, right } => {
                let (first, second): (&[usize], &[usize]) =
                    if *op == BinaryOp::OrElse { (&[2], &[3, 2]) } else { (&[1], &[2]) };
                if goes_on(*op, &self.operand(node.below(*left, first))?) {
                    self.operand(node.below(*right, second))?;
                }
            }
            ExprKind::If { condition, then, otherwise } => match self.operand(node.part(*condition, 1))? {
                Value::Bool(true) => _ = self.operand(node.part(*then, 2))?,
                Value::Bool(false) => _ = self.operand(node.part(*otherwise, 3))?,
                Value::Null | Value::Number(_) | Value::Text(_) | Value::List(_) | Value::Map(_) => {}
            },
            ExprKind::Assert { condition, message } => {
                if self.operand(node.part(*condition, 1))?.as_bool() == Some(false) {
                    self.operand(node.below(*message, &[3, 1]))?;
                }
            }
            ExprKind::List(items) => {
                for (index, item) in items.iter().enumerate() {
                    self.operand(node.part(*item, index + 1))?;
                }
            }
            ExprKind::Record(entries) => {
                let mut entries: Vec<&Entry> = entries.iter().collect();
                entries.sort_by_key(|entry| &entry.name.text);
                for Entry { name, value, .. } in entries {
                    let program = node.own_program().get(&name.text);
                    self.operand(program.map(|program| node.with(*value, program.clone())))?;
                }
            }
            ExprKind::Field { receiver, .. } => _ = self.operand(node.receiver(*receiver))?,
            ExprKind::Probability { decision, label } => {
                self.operand(node.receiver(*decision).and_then(|table| table.receiver(*decision)))?;
                self.operand(node.key(*label))?;
            }
            ExprKind::Match { subject, arms, .. } => {
                let subject = self.operand(node.part(*subject, 2).and_then(Node::subject))?;
                let label = subject.get(TAG).unwrap_or(&subject).as_text();
                self.operand(node.part(node.expr, 3).and_then(|tests| tests.arm(arms, label)))?;
            }
            ExprKind::Transform(transform) => {
                let tests =
                    matches!(transform.kind, TransformKind::Filter | TransformKind::Any | TransformKind::All);
                self.transform(node, transform, |value| tests && value.as_bool().is_none())?;
            }
            ExprKind::Function { arguments, .. } => self.arguments(node, arguments)?,
            ExprKind::Apply { function, name, arguments } => self.call(node, (*function, name), arguments)?,
            ExprKind::Index { receiver, index } if node.operator() == Some("nth") => {
                self.arguments(node, &[*receiver, *index])?;
            }
            ExprKind::Index { receiver, index } => {
                self.operand(node.receiver(*receiver))?;
                self.operand(node.key(*index))?;
            }
            ExprKind::Interpolation(parts) => {
                for (index, part) in parts.iter().enumerate() {
                    self.operand(node.part(*part, index + 1).and_then(Node::unconverted))?;
                }
            }
            ExprKind::Block(block) => self.block(node.clone(), block)?,
            ExprKind::Missing | ExprKind::Literal(_) | ExprKind::Name(_) | ExprKind::Effect(_) => {
                return Err(Stop::Unsure);
            }
        }
        Ok(())
    }

    fn arguments(&mut self, node: &Node<'a>, arguments: &[ExprId]) -> Walked<'a> {
        for (index, argument) in arguments.iter().enumerate() {
            match self.operand(node.part(*argument, index + 1)) {
                // It fails in another way, so an earlier one was refused before it was reached.
                Err(Stop::Unsure) if index > 0 => break,
                outcome => _ = outcome?,
            }
        }
        Ok(())
    }

    /// A call is a `let` for each parameter, around a copy of the function's body.
    fn call(&mut self, node: &Node<'a>, (id, name): (FunctionId, &Name), written: &[ExprId]) -> Walked<'a> {
        let (function, inside) = (interface::function(node.scene.run.db, id), node.scene.reading(id.file));
        let (mut rest, mut names, mut arguments) = (node.clone(), Map::new(), Vec::new());
        for (index, parameter) in function.parameters.iter().enumerate() {
            let own_name = &inside.module[parameter.binding].name.text;
            let value = match written.get(index) {
                Some(argument) => {
                    let said =
                        (Subject::Argument(own_name.to_string()), format!("given to `{}` here", name.text));
                    self.typed(rest.part(*argument, 2), (inside, &parameter.annotation), said)?
                }
                None => {
                    rest.part(node.expr, 2).and_then(|default| default.evaluate().ok()).ok_or(Stop::Unsure)?
                }
            };
            names = names.with(rest.word(1).ok_or(Stop::Unsure)?.clone(), value.clone());
            arguments.push((own_name.clone(), value));
            rest = rest.part(node.expr, 3).ok_or(Stop::Unsure)?;
        }
        let program = if arguments.is_empty() { node.own_program().clone() } else { rest.program };
        let body = Node { scene: inside, expr: function.body, program, names, language: node.language };
        let given = self.operands.len();
        self.surroundings.push(Surrounding::Call { place: node.place(), name: name.text.clone(), arguments });
        let said =
            (Subject::Other(format!("the result of `{}`", function.name.text)), "returned here".into());
        self.typed(Some(body), (inside, &function.result), said)?;
        self.surroundings.pop();
        self.operands.truncate(given);
        Ok(())
    }

    fn block(&mut self, mut rest: Node<'a>, block: &'a Block) -> Walked<'a> {
        for statement in &block.lets {
            let part = rest.part(statement.value, 2);
            let value = match &statement.annotation {
                Some(annotation) => {
                    let name = rest.scene.module[statement.binding].name.text.to_string();
                    self.typed(part, (rest.scene, annotation), (Subject::Binding(name), "given here".into()))?
                }
                None => self.operand(part)?,
            };
            let names = rest.names.with(rest.word(1).ok_or(Stop::Unsure)?.clone(), value);
            rest = Node { names, ..rest.part(block.result, 3).ok_or(Stop::Unsure)? };
        }
        self.operand(Some(rest)).map(drop)
    }

    /// Goes through the items, and stays at the first for which the body's value `ends` the walk.
    fn transform(
        &mut self,
        node: &Node<'a>,
        transform: &Transform,
        ends: impl Fn(&Value) -> bool,
    ) -> Walked<'a> {
        use TransformKind::{All, Any, Filter, Fold, Map, Sort};
        let name = |binding: BindingId| node.scene.module[binding].name.text.clone();
        let Value::List(items) = self.operand(node.list(transform))? else { return Ok(()) };
        let mut accumulator = match transform.kind {
            Fold { accumulator, seed } => Some((name(accumulator), self.operand(node.part(seed, 2))?)),
            Map | Filter | Any | All | Sort => None,
        };
        let (place, keyword) = (node.place(), transform.kind.keyword());
        for (index, item) in items.iter().enumerate() {
            let mut body = node.body(transform).ok_or(Stop::Unsure)?;
            let item = (name(transform.item), item.clone());
            for (name, value) in accumulator.iter().chain([&item]) {
                body.names = body.names.with(name.clone(), value.clone());
            }
            let place = place.clone();
            self.surroundings.push(Surrounding::Item {
                place,
                keyword,
                index,
                item,
                accumulator: accumulator.clone(),
            });
            self.operands.clear();
            let value = self.operand(Some(body))?;
            if ends(&value) {
                return Ok(());
            }
            accumulator = accumulator.map(|(name, _)| (name, value));
            self.surroundings.pop();
        }
        self.operands.clear();
        Ok(())
    }

    /// An operand with a declared type. Unless the compiler proved that it fits, a `conform` is around it.
    fn typed(
        &mut self,
        node: Option<Node<'a>>,
        (declarer, Annotation { ty, loc }): (Scene, &'a Annotation),
        (subject, label): (Subject, String),
    ) -> Walked<'a, Value> {
        let node = node.ok_or(Stop::Unsure)?;
        let is_tested = check(node.scene.run.db, node.scene.file).is_unproven(node.expr);
        if !is_tested || node.operator() != Some("conform") {
            return self.operand(Some(node));
        }
        let inner = node.part(node.expr, 1).ok_or(Stop::Unsure)?;
        let value = self.operand(Some(inner.clone()))?;
        if self.error.is_none() || node.evaluate().err() != self.error {
            return Ok(value);
        }
        let demand = Demand { ty, declared: declarer.locate(*loc), subject, label };
        Err(Stop::Refused(Box::new(((inner, value), demand))))
    }

    fn operand(&mut self, node: Option<Node<'a>>) -> Walked<'a, Value> {
        let node = node.ok_or(Stop::Unsure)?;
        match node.evaluate() {
            Ok(value) => {
                self.operands.push((node, value.clone()));
                Ok(value)
            }
            Err(error) if Some(&error) == self.error.as_ref() => Err(Stop::Inside(Box::new(node))),
            Err(_) => Err(Stop::Unsure),
        }
    }
}

/// Whether an operator evaluates its right operand after this left one.
fn goes_on(op: BinaryOp, left: &Value) -> bool {
    match op {
        BinaryOp::And => left.as_bool() == Some(true),
        BinaryOp::Or => left.as_bool() == Some(false),
        BinaryOp::OrElse => left.is_null(),
        BinaryOp::Sub | BinaryOp::Div | BinaryOp::Rem => left.as_number().is_some(),
        BinaryOp::Eq
        | BinaryOp::Ne
        | BinaryOp::Lt
        | BinaryOp::Le
        | BinaryOp::Gt
        | BinaryOp::Ge
        | BinaryOp::Add
        | BinaryOp::Mul => true,
    }
}
