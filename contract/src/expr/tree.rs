//! The static check, which turns a JSON program into a tree that is known to be well formed.

use super::constant::{Constant, Constants};
use super::limits::{self, in_byte_order};
use super::ops::{self, Arity, Form, Operator};
use super::{ExprError, ExprErrorCode, Language, Outcome, cost};
use crate::{Text, Value, value};

const MAX_BINDER_BYTES: usize = 64;

pub(super) struct Tree {
    pub(super) root: Expr,
    /// What compiling its patterns cost.
    pub(super) pattern_fuel: usize,
}

// With a tag of its own, telling the variants apart is one comparison.
#[repr(u8)]
pub(super) enum Expr {
    /// A scalar, a binder's name or quoted data.
    Literal(Value),
    Read(Read),
    /// Fields in byte order.
    Object(Vec<(Text, Expr)>),
    Call(Application),
}

/// A `get` whose name and keys are all written out, and are too short to cost more for their length.
pub(super) struct Read {
    pub(super) base_cost: usize,
    pub(super) place: Place,
    pub(super) keys: Vec<Text>,
}

/// Where the value of a name is.
#[derive(Clone, Copy)]
pub(super) enum Place {
    Given(usize),
    /// Counted from the outermost binder.
    Bound(usize),
}

impl Place {
    /// The innermost binder of a name hides the others, and the given names.
    pub(super) fn of(name: &str, bound: &[Text], given: &[(Text, usize)]) -> Option<Place> {
        let outside = || given.iter().find(|(it, _)| it == name).map(|(_, place)| Place::Given(*place));
        bound.iter().rposition(|it| it == name).map(Place::Bound).or_else(outside)
    }
}

/// An operator with as many arguments as it takes.
pub(super) struct Application {
    pub(super) operator: &'static Operator,
    pub(super) base_cost: usize,
    /// Binders keep their places here, so that positions are those of the error messages.
    pub(super) arguments: Vec<Expr>,
    /// For a `get`, the binders around it, outermost first.
    pub(super) visible: Box<[Text]>,
    /// The last argument, if it must be written out. It is then not among `arguments`.
    pub(super) constant: Option<Box<Constant>>,
}

pub(super) fn read(program: &Value, language: Language, given: &[(Text, usize)]) -> Outcome<Tree> {
    limits::program_size(program, language)?;
    let mut reader = Reader { language, constants: Constants::default(), given, bound: Vec::new() };
    Ok(Tree { root: reader.expression(program, 1)?, pattern_fuel: reader.constants.pattern_fuel })
}

struct Reader<'a> {
    language: Language,
    constants: Constants<'a>,
    given: &'a [(Text, usize)],
    bound: Vec<Text>,
}

impl<'a> Reader<'a> {
    fn expression(&mut self, program: &'a Value, depth: usize) -> Outcome<Expr> {
        limits::program_depth(depth, self.language)?;
        match program {
            Value::List(parts) => self.call(parts, depth),
            Value::Map(fields) => in_byte_order(fields)
                .into_iter()
                .map(|(key, field)| Ok((key.clone(), self.expression(field, depth + 1)?)))
                .collect::<Outcome<_>>()
                .map(Expr::Object),
            scalar => Ok(Expr::Literal(scalar.clone())),
        }
    }

    fn call(&mut self, parts: &'a [Value], depth: usize) -> Outcome<Expr> {
        let [Value::Text(name), written @ ..] = parts else {
            return Err(ExprError::new(ExprErrorCode::Parse, value!({ "what": "op head must be a string" })));
        };
        let operator = ops::find(name, self.language)
            .ok_or_else(|| ExprError::new(ExprErrorCode::Op, value!({ "op": name })))?;
        check_arity(operator, written.len())?;
        let binders = binders(operator, written)?;
        if let (Form::Lookup, [Value::Text(name), path @ ..]) = (operator.form, written) {
            let place = Place::of(name, &self.bound, self.given).ok_or_else(|| ExprError::unbound(name))?;
            if written.iter().all(|part| part.as_str().is_some_and(|text| cost::blocks(text.len()) == 0)) {
                limits::program_depth(depth + 1, self.language)?;
                let keys = path.iter().filter_map(Value::as_text).cloned().collect();
                return Ok(Expr::Read(Read { base_cost: operator.base_cost(written.len()), place, keys }));
            }
        }
        let (written, constant) = match (operator.form, written) {
            (Form::Constant(kind), [others @ .., last]) => {
                (others, Some(Box::new(self.constants.read(operator.name, kind, last)?)))
            }
            _ => (written, None),
        };
        let arguments = match operator.form {
            Form::Quotation => written.iter().cloned().map(Expr::Literal).collect(),
            _ => self.arguments(written, binders, depth + 1)?,
        };
        let visible = if let Form::Lookup = operator.form { self.bound[..].into() } else { Box::default() };
        let base_cost = operator.base_cost(written.len());
        Ok(Expr::Call(Application { operator, base_cost, arguments, visible, constant }))
    }

    fn arguments(
        &mut self,
        written: &'a [Value],
        mut binders: Vec<Text>,
        depth: usize,
    ) -> Outcome<Vec<Expr>> {
        let outer = self.bound.len();
        let mut arguments = Vec::with_capacity(written.len());
        for (position, argument) in written.iter().enumerate() {
            if position + 1 == written.len() {
                self.bound.append(&mut binders);
            }
            arguments.push(self.expression(argument, depth)?);
        }
        self.bound.truncate(outer);
        Ok(arguments)
    }
}

fn check_arity(operator: &Operator, count: usize) -> Outcome<()> {
    let want = match operator.arity {
        Arity::Exactly(wanted) if count != wanted => format!("{wanted}..{wanted}"),
        Arity::AtLeast(wanted) if count < wanted => format!("{wanted}.."),
        _ => return Ok(()),
    };
    Err(ExprError::new(ExprErrorCode::Arity, value!({ "op": operator.name, "got": count, "want": want })))
}

fn binders(operator: &Operator, written: &[Value]) -> Outcome<Vec<Text>> {
    let Form::Binding(positions) = operator.form else { return Ok(Vec::new()) };
    let binder = |&position: &usize| {
        written[position].as_text().filter(|name| is_identifier(name)).cloned().ok_or_else(|| {
            let what = format!("binder arg {position} must be an identifier <= {MAX_BINDER_BYTES} chars");
            ExprError::explained(ExprErrorCode::Parse, operator.name, what)
        })
    };
    positions.iter().map(binder).collect()
}

fn is_identifier(name: &str) -> bool {
    name.len() <= MAX_BINDER_BYTES
        && name.starts_with(|first: char| !first.is_ascii_digit())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}
