//! Finds the sub-expression that failed, by walking an expression and its program side by side and evaluating
//! the parts. The walk ends at any form that it does not know.

use algal_compiler::hir::{
    BinaryOp, BindingId, Block, Entry, ExprId, ExprKind, Module, Transform, TransformKind,
};
use algal_contract::expr::{self, RUNTIME_FUEL};
use algal_contract::{ExprError, Map, Text, Value};

/// An expression, its program, and the names in scope.
#[derive(Clone)]
pub(super) struct Node {
    pub(super) expr: ExprId,
    pub(super) program: Value,
    pub(super) names: Map,
}

/// The value that a binder of a list transform had.
pub(super) struct Bound {
    pub(super) binding: BindingId,
    pub(super) value: Value,
    /// The item's place in its list. An accumulator has none.
    pub(super) index: Option<usize>,
}

/// The innermost expression known to fail.
pub(super) struct Fault {
    pub(super) node: Node,
    /// The operands that were evaluated, if the failure is known to be the node's own.
    pub(super) operands: Option<Vec<(Node, Value)>>,
    /// Outermost first.
    pub(super) binders: Vec<Bound>,
}

/// Why the evaluation of a node's parts stopped early.
enum Stop {
    /// This part fails in the recorded way.
    Inside(Node),
    Unsure,
}

struct Walk<'a> {
    module: &'a Module,
    error: &'a ExprError,
    operands: Vec<(Node, Value)>,
    binders: Vec<Bound>,
}

/// The innermost part of `node` that fails with `error`, or else `node` itself.
pub(super) fn fault(module: &Module, mut node: Node, error: &ExprError) -> Fault {
    let mut walk = Walk { module, error, operands: Vec::new(), binders: Vec::new() };
    loop {
        walk.operands.clear();
        let known = walk.binders.len();
        match walk.parts(&node) {
            Err(Stop::Inside(part)) => node = part,
            Ok(()) => return Fault { node, operands: Some(walk.operands), binders: walk.binders },
            Err(Stop::Unsure) => {
                walk.binders.truncate(known);
                return Fault { node, operands: None, binders: walk.binders };
            }
        }
    }
}

impl Node {
    pub(super) fn evaluate(&self) -> Result<Value, ExprError> {
        // An evaluation may not give as large a value as a name may hold.
        match self.read() {
            Some(value) => Ok(value.clone()),
            None => expr::evaluate(&self.program, &self.names, RUNTIME_FUEL).result,
        }
    }

    /// The value of a name, or of a field of one.
    fn read(&self) -> Option<&Value> {
        let [operator, name, keys @ ..] = &self.program.as_list()?[..] else { return None };
        let whole = self.names.get(name.as_str()?).filter(|_| operator.as_str() == Some("get"))?;
        keys.iter().try_fold(whole, |value, key| value.get(key.as_str()?))
    }

    pub(super) fn operator(&self) -> Option<&str> {
        self.program.as_list()?.first()?.as_str()
    }

    /// The node for `expr`, whose program is at this position in the call.
    pub(super) fn part(&self, expr: ExprId, position: usize) -> Option<Node> {
        self.below(expr, &[position])
    }

    /// The same, for a position in a call within a call.
    fn below(&self, expr: ExprId, positions: &[usize]) -> Option<Node> {
        let program = positions.iter().try_fold(&self.program, |call, at| call.as_list()?.get(*at))?;
        Some(self.with(expr, program.clone()))
    }

    /// The name at this position in the call.
    fn word(&self, position: usize) -> Option<&Text> {
        self.program.as_list()?.get(position)?.as_text()
    }

    /// For a selection, the node for `receiver`, from which it selects.
    pub(super) fn receiver(&self, receiver: ExprId) -> Option<Node> {
        match (self.operator()?, self.program.as_list()?.split_last()?) {
            ("get", (_, rest)) => Some(self.with(receiver, rest.iter().cloned().collect())),
            _ => self.part(receiver, 2),
        }
    }

    /// For a selection, the node for `key`.
    fn key(&self, key: ExprId) -> Option<Node> {
        let last = self.program.as_list()?.last()?;
        Some(self.with(key, if self.operator()? == "get" { last } else { last.as_list()?.last()? }.clone()))
    }

    fn with(&self, expr: ExprId, program: Value) -> Node {
        Node { expr, program, names: self.names.clone() }
    }
}

impl Walk<'_> {
    /// Evaluates the parts of a node in the order in which its program does.
    fn parts(&mut self, node: &Node) -> Result<(), Stop> {
        match &self.module[node.expr].kind {
            ExprKind::Not(operand) | ExprKind::Negate(operand) => _ = self.operand(node.part(*operand, 1))?,
            ExprKind::Binary { op, left, right } => {
                if goes_on(*op, &self.operand(node.part(*left, 1))?) {
                    self.operand(node.part(*right, 2))?;
                }
            }
            ExprKind::If { condition, then, otherwise } => match self.operand(node.part(*condition, 1))? {
                Value::Bool(true) => _ = self.operand(node.part(*then, 2))?,
                Value::Bool(false) => _ = self.operand(node.part(*otherwise, 3))?,
                Value::Null | Value::Number(_) | Value::Text(_) | Value::List(_) | Value::Map(_) => {}
            },
            ExprKind::List(items) => {
                for (index, item) in items.iter().enumerate() {
                    self.operand(node.part(*item, index + 1))?;
                }
            }
            ExprKind::Record(entries) => {
                let mut entries: Vec<&Entry> = entries.iter().collect();
                entries.sort_by_key(|entry| &entry.name.text);
                for Entry { name, value, .. } in entries {
                    self.operand(
                        node.program.get(&name.text).map(|program| node.with(*value, program.clone())),
                    )?;
                }
            }
            ExprKind::Field { receiver, .. } => _ = self.operand(node.receiver(*receiver))?,
            ExprKind::Probability { decision, label } => {
                self.operand(node.receiver(*decision).and_then(|table| table.receiver(*decision)))?;
                self.operand(node.key(*label))?;
            }
            ExprKind::Match { subject, arms, .. } => {
                let label = self.operand(node.part(*subject, 2))?;
                self.operand(node.part(node.expr, 3).and_then(|tests| arm(tests, arms, label.as_text()?)))?;
            }
            ExprKind::Transform(transform) => self.transform(node, transform)?,
            ExprKind::Function { arguments, .. } => self.arguments(node, arguments)?,
            ExprKind::Index { receiver, index } if node.operator() == Some("nth") => {
                self.arguments(node, &[*receiver, *index])?;
            }
            ExprKind::Index { receiver, index } => {
                self.operand(node.receiver(*receiver))?;
                self.operand(node.key(*index))?;
            }
            ExprKind::Interpolation(parts) => {
                for (index, part) in parts.iter().enumerate() {
                    self.operand(node.part(*part, index + 1).and_then(|text| self.unconverted(text)))?;
                }
            }
            ExprKind::Block(block) => self.block(node.clone(), block)?,
            ExprKind::Missing
            | ExprKind::Literal(_)
            | ExprKind::Name(_)
            | ExprKind::Effect(_)
            | ExprKind::Apply { .. }
            | ExprKind::Assert { .. } => {
                return Err(Stop::Unsure);
            }
        }
        Ok(())
    }

    fn arguments(&mut self, node: &Node, arguments: &[ExprId]) -> Result<(), Stop> {
        for (index, argument) in arguments.iter().enumerate() {
            match self.operand(node.part(*argument, index + 1)) {
                // It fails in another way, so an earlier one was refused before it was reached.
                Err(Stop::Unsure) if index > 0 => break,
                outcome => _ = outcome?,
            }
        }
        Ok(())
    }

    /// A part of an interpolation, without what turns it into text.
    fn unconverted(&self, text: Node) -> Option<Node> {
        let is_written = matches!(self.module[text.expr].kind, ExprKind::Function { function, .. } if function.operator == "toText");
        match text.operator() {
            Some("toText") if !is_written => text.part(text.expr, 1),
            Some("let") if text.word(1).is_some_and(|name| name == "_source_part") => text.part(text.expr, 2),
            _ => Some(text),
        }
    }

    fn block(&mut self, mut rest: Node, block: &Block) -> Result<(), Stop> {
        for statement in &block.lets {
            let value = self.operand(rest.part(statement.value, 2))?;
            let names = rest.names.with(rest.word(1).ok_or(Stop::Unsure)?.clone(), value);
            rest = Node { names, ..rest.part(block.result, 3).ok_or(Stop::Unsure)? };
        }
        self.operand(Some(rest)).map(drop)
    }

    fn transform(&mut self, node: &Node, transform: &Transform) -> Result<(), Stop> {
        use TransformKind::{All, Any, Filter, Fold, Map, Sort};
        let (list, body): (&[usize], &[usize]) = match transform.kind {
            Map | Filter => (&[1], &[3]),
            Fold { .. } => (&[1], &[5]),
            Any | All => (&[1], &[5, 2]),
            Sort => (&[1, 1, 1], &[1, 1, 5, 2, 1, 1]),
        };
        let Value::List(items) = self.operand(node.below(transform.list, list))? else { return Ok(()) };
        let mut carried = match transform.kind {
            Fold { accumulator, seed } => Some((accumulator, self.operand(node.part(seed, 2))?)),
            Map | Filter | Any | All | Sort => None,
        };
        let outer = self.binders.len();
        for (index, item) in items.iter().enumerate() {
            let mut body = node.below(transform.body, body).ok_or(Stop::Unsure)?;
            let accumulator = carried.clone().map(|(binding, value)| Bound { binding, value, index: None });
            let item = Bound { binding: transform.item, value: item.clone(), index: Some(index) };
            for bound in accumulator.into_iter().chain([item]) {
                body.names =
                    body.names.with(self.module[bound.binding].name.text.clone(), bound.value.clone());
                self.binders.push(bound);
            }
            self.operands.clear();
            let value = self.operand(Some(body))?;
            if matches!(transform.kind, Filter | Any | All) && value.as_bool().is_none() {
                return Ok(());
            }
            carried = carried.map(|(binding, _)| (binding, value));
            self.binders.truncate(outer);
        }
        self.operands.clear();
        Ok(())
    }

    fn operand(&mut self, node: Option<Node>) -> Result<Value, Stop> {
        let node = node.ok_or(Stop::Unsure)?;
        match node.evaluate() {
            Ok(value) => {
                self.operands.push((node, value.clone()));
                Ok(value)
            }
            Err(error) if error == *self.error => Err(Stop::Inside(node)),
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

/// The arm for `label`, in the balanced tree of tests that `match` is lowered to.
fn arm(tests: Node, arms: &[Entry], label: &Text) -> Option<Node> {
    if let [] | [_] = arms {
        return Some(Node { expr: arms.first()?.value, ..tests });
    }
    let (left, right) = arms.split_at(arms.len().div_ceil(2));
    let (arms, position) =
        if left.iter().any(|arm| arm.name.text == *label) { (left, 2) } else { (right, 3) };
    arm(tests.part(tests.expr, position)?, arms, label)
}
