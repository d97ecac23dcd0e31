//! The arguments that must be written out, which the static check reads once for all their uses.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::limits::PATTERN_FUEL;
use super::pattern::{Parsed, Pattern};
use super::shape::Shape;
use super::{ExprError, ExprErrorCode, Outcome};
use crate::field::Field;
use crate::schema::holder::declared_schema;
use crate::{Schema, Value};

/// What an operator's last argument must be.
#[derive(Clone, Copy)]
pub(super) enum ConstantKind {
    Pattern,
    Schema,
    Shape,
}

pub(super) enum Constant {
    Pattern(Arc<Pattern>),
    Schema(Schema),
    Shape(Shape),
}

#[derive(Default)]
pub(super) struct Constants<'a> {
    patterns: BTreeMap<&'a str, Arc<Pattern>>,
    /// What compiling them all costs.
    pub(super) pattern_fuel: usize,
}

impl<'a> Constants<'a> {
    pub(super) fn read(
        &mut self,
        operator: &str,
        kind: ConstantKind,
        written: &'a Value,
    ) -> Outcome<Constant> {
        let refuse = |what: &str| ExprError::explained(ExprErrorCode::Parse, operator, what);
        match kind {
            ConstantKind::Pattern => {
                let text = written.as_str().ok_or_else(|| refuse("arg 1 must be a literal string"))?;
                self.pattern(text, refuse).map(Constant::Pattern)
            }
            ConstantKind::Schema => {
                let holder = quoted(written).ok_or_else(|| refuse("arg 1 must be a quoted schema"))?;
                let schema = declared_schema(Field::root(holder, &"arg 1"));
                schema.map(Constant::Schema).map_err(|error| refuse(&error.message))
            }
            ConstantKind::Shape => {
                let shape = quoted(written).and_then(Shape::read);
                shape.map(Constant::Shape).ok_or_else(|| refuse("arg 1 must be a quoted shape"))
            }
        }
    }

    fn pattern(&mut self, text: &'a str, refuse: impl Fn(&str) -> ExprError) -> Outcome<Arc<Pattern>> {
        if let Some(known) = self.patterns.get(text) {
            return Ok(Arc::clone(known));
        }
        let parsed = Parsed::new(text).map_err(|reason| refuse(&reason))?;
        self.pattern_fuel += parsed.cost.compiling;
        PATTERN_FUEL.check(self.pattern_fuel)?;
        let pattern = Arc::new(parsed.compile().map_err(|reason| refuse(&reason))?);
        self.patterns.insert(text, Arc::clone(&pattern));
        Ok(pattern)
    }
}

fn quoted(written: &Value) -> Option<&Value> {
    let [operator, data] = &written.as_list()?[..] else { return None };
    (operator.as_str() == Some("quote")).then_some(data)
}
