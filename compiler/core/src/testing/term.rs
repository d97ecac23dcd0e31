//! The pure expressions of tests, in a form that can be evaluated part by part.
//!
//! Literal data, `==`, `!=`, `&&` and plain selections are worked out here and not in one expression program,
//! whose limits a recorded answer can easily pass.

use algal_contract::expr::{ExprErrorCode, Language};
use algal_contract::{ExprError, Map, Value};

use crate::check::Checked;
use crate::db::{Db, File};
use crate::diagnostic::Location;
use crate::hir::test::Observed;
use crate::hir::{BinaryOp, ExprId, ExprKind, Module};
use crate::lower::{self, Source};
use crate::origin::Origin;
use crate::repr::Reprs;

#[derive(Clone, Debug)]
pub(super) struct Term {
    expr: ExprId,
    pub(super) location: Location,
    pub(super) shape: Shape,
    program: Value,
    /// Its operands, as far as they can be evaluated by themselves.
    pub(super) parts: Vec<Term>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Shape {
    Constant(Value),
    And,
    /// `||` or `!`.
    Connective,
    Equal(bool),
    Ordering,
    /// A name, a field or an item.
    Selection,
    Other,
}

pub(super) struct Terms<'a> {
    pub(super) db: &'a dyn Db,
    pub(super) file: File,
    pub(super) module: &'a Module,
    pub(super) reprs: &'a Reprs,
    pub(super) checked: &'a Checked,
}

impl Terms<'_> {
    /// The value of an expression that reads no name, or the part that has none and why.
    #[expect(clippy::wildcard_enum_match_arm, reason = "anything else is evaluated")]
    pub(super) fn constant(&self, id: ExprId) -> Result<Value, (ExprId, String)> {
        match &self.module[id].kind {
            // What is picked out of a record is taken as it is, which is how a test gives a bad argument.
            ExprKind::List(_) | ExprKind::Record(_) if self.checked.omission(id).is_some() => {}
            ExprKind::Literal(value) => return Ok(value.clone()),
            ExprKind::List(items) => return items.iter().map(|item| self.constant(*item)).collect(),
            ExprKind::Record(entries) => {
                let members = entries.iter().map(|it| Ok((it.name.text.clone(), self.constant(it.value)?)));
                return members.collect::<Result<Map, _>>().map(Value::from);
            }
            ExprKind::Index { receiver, index } => {
                if let ExprKind::Literal(Value::Text(key)) = &self.module[*index].kind
                    && let Some(member) = self.constant(*receiver)?.get(key)
                {
                    return Ok(member.clone());
                }
            }
            _ => {}
        }
        evaluate(&self.program(id), &Map::new()).map_err(|error| (id, reason(&error)))
    }

    fn program(&self, id: ExprId) -> Value {
        lower::closed_program(
            self.db,
            Source { module: self.module, reprs: self.reprs, checked: self.checked },
            id,
        )
        .unwrap_or_default()
    }

    pub(super) fn term(&self, id: ExprId) -> Term {
        let (shape, parts) = match &self.module[id].kind {
            ExprKind::Binary { op, left, right } => {
                let shape = match op {
                    BinaryOp::And => Shape::And,
                    BinaryOp::Or => Shape::Connective,
                    BinaryOp::Eq | BinaryOp::Ne => Shape::Equal(*op == BinaryOp::Eq),
                    BinaryOp::Lt | BinaryOp::Le | BinaryOp::Gt | BinaryOp::Ge => Shape::Ordering,
                    BinaryOp::Add
                    | BinaryOp::Sub
                    | BinaryOp::Mul
                    | BinaryOp::Div
                    | BinaryOp::Rem
                    | BinaryOp::OrElse => Shape::Other,
                };
                (shape, vec![*left, *right])
            }
            ExprKind::Not(operand) => (Shape::Connective, vec![*operand]),
            ExprKind::Name(_) => (Shape::Selection, vec![]),
            ExprKind::Field { receiver, .. } => (Shape::Selection, vec![*receiver]),
            ExprKind::Index { receiver, index } => (Shape::Selection, vec![*receiver, *index]),
            ExprKind::Function { arguments, .. } | ExprKind::Apply { arguments, .. } => {
                (Shape::Other, arguments.clone())
            }
            ExprKind::Transform(transform) => (Shape::Other, vec![transform.list]),
            ExprKind::Missing
            | ExprKind::Literal(_)
            | ExprKind::List(_)
            | ExprKind::Record(_)
            | ExprKind::Negate(_)
            | ExprKind::Probability { .. }
            | ExprKind::If { .. }
            | ExprKind::Match { .. }
            | ExprKind::Interpolation(_)
            | ExprKind::Assert { .. }
            | ExprKind::Block(_)
            | ExprKind::Effect(_) => (self.constant(id).map_or(Shape::Other, Shape::Constant), vec![]),
        };
        let is_whole = matches!(shape, Shape::Constant(_) | Shape::Equal(_));
        Term {
            expr: id,
            location: Origin { file: self.file, loc: self.module[id].loc }.location(self.db),
            program: if is_whole { Value::Null } else { self.program(id) },
            shape,
            parts: parts.into_iter().map(|part| self.term(part)).collect(),
        }
    }
}

impl Term {
    pub(super) fn evaluate(&self, names: &Map) -> Result<Value, ExprError> {
        match (&self.shape, &self.parts[..]) {
            (Shape::Constant(value), _) => Ok(value.clone()),
            (Shape::Equal(equal), [left, right]) => {
                Ok(((left.evaluate(names)? == right.evaluate(names)?) == *equal).into())
            }
            _ => match lower::selected(&self.program, names) {
                Some(value) => Ok(value.clone()),
                None => evaluate(&self.program, names),
            },
        }
    }

    /// The operands of a chain of `&&`, or else just this.
    pub(super) fn conjuncts(&self) -> Vec<&Term> {
        if matches!(self.shape, Shape::And) {
            self.parts.iter().flat_map(Term::conjuncts).collect()
        } else {
            vec![self]
        }
    }

    /// The first part of a condition that is past the limits of an expression program.
    pub(super) fn excess(&self) -> Option<(ExprId, String)> {
        self.conjuncts().into_iter().find_map(Term::own_excess)
    }

    fn own_excess(&self) -> Option<(ExprId, String)> {
        match self.shape {
            Shape::Constant(_) | Shape::Equal(_) => self.parts.iter().find_map(Term::own_excess),
            Shape::And | Shape::Connective | Shape::Ordering | Shape::Selection | Shape::Other => {
                Language::Extended
                    .check(&self.program, &Observed::NAMES)
                    .err()
                    .map(|error| (self.expr, reason(&error)))
            }
        }
    }
}

fn evaluate(program: &Value, names: &Map) -> Result<Value, ExprError> {
    Language::Extended.evaluate(program, names, Language::Extended.runtime_fuel()).result
}

/// Why an evaluation failed, in words.
#[expect(clippy::wildcard_enum_match_arm, reason = "any other error has its own words")]
pub(super) fn reason(error: &ExprError) -> String {
    let details = error.details();
    let detail = |key| details.get(key).map(|it| it.as_str().map_or_else(|| it.canonical(), str::to_owned));
    let said = match error.code() {
        ExprErrorCode::DivZero => Some("it divides by zero".to_owned()),
        ExprErrorCode::Fuel => Some("it needs too much fuel".to_owned()),
        ExprErrorCode::Type
            if matches!(detail("op").as_deref(), Some("len" | "contains"))
                && detail("got").as_deref() == Some("text") =>
        {
            Some(
                "`len` and `contains` take a `json` value for a list; for text, write `\"\\(value)\"`"
                    .to_owned(),
            )
        }
        ExprErrorCode::Type => {
            detail("want").zip(detail("got")).map(|(want, got)| format!("expected {want}, but got {got}"))
        }
        ExprErrorCode::Bounds => {
            detail("what").zip(detail("max")).map(|(what, max)| format!("the limit on {what} is {max}"))
        }
        _ => detail("what").or_else(|| detail("message")),
    };
    said.unwrap_or_else(|| error.to_string())
}
