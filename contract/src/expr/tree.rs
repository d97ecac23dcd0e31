//! The static check, which turns a JSON program into a tree that is known to be well formed.

use super::constant::{Constant, Constants};
use super::limits::{self, in_byte_order};
use super::ops::{self, Arity, Form, Operator};
use super::{ExprError, ExprErrorCode, Language, Outcome};
use crate::{Text, Value, value};

const MAX_BINDER_BYTES: usize = 64;

pub(super) struct Tree<'a> {
    pub(super) root: Expr<'a>,
    /// What compiling its patterns cost.
    pub(super) pattern_fuel: usize,
}

pub(super) enum Expr<'a> {
    /// A scalar, a binder's name or quoted data.
    Literal(&'a Value),
    /// Fields in byte order.
    Object(Vec<(&'a Text, Expr<'a>)>),
    Call(Application<'a>),
}

/// An operator with as many arguments as it takes.
pub(super) struct Application<'a> {
    pub(super) operator: &'static Operator,
    /// Binders keep their places here, so that positions are those of the error messages.
    pub(super) arguments: Vec<Expr<'a>>,
    /// The names that the last argument sees, outermost first.
    pub(super) binders: Vec<&'a str>,
    /// The last argument, if it must be written out. It is then not among `arguments`.
    pub(super) constant: Option<Box<Constant>>,
}

pub(super) fn read<'a>(
    program: &'a Value,
    language: Language,
    is_given: &dyn Fn(&str) -> bool,
) -> Outcome<Tree<'a>> {
    limits::program_size(program, language)?;
    let mut reader = Reader { language, constants: Constants::default(), is_given, bound: Vec::new() };
    Ok(Tree { root: reader.expression(program, 1)?, pattern_fuel: reader.constants.pattern_fuel })
}

struct Reader<'a, 'n> {
    language: Language,
    constants: Constants<'a>,
    is_given: &'n dyn Fn(&str) -> bool,
    bound: Vec<&'a str>,
}

impl<'a> Reader<'a, '_> {
    fn expression(&mut self, program: &'a Value, depth: usize) -> Outcome<Expr<'a>> {
        limits::program_depth(depth, self.language)?;
        match program {
            Value::List(parts) => self.call(parts, depth).map(Expr::Call),
            Value::Map(fields) => in_byte_order(fields)
                .into_iter()
                .map(|(key, field)| Ok((key, self.expression(field, depth + 1)?)))
                .collect::<Outcome<_>>()
                .map(Expr::Object),
            scalar => Ok(Expr::Literal(scalar)),
        }
    }

    fn call(&mut self, parts: &'a [Value], depth: usize) -> Outcome<Application<'a>> {
        let [Value::Text(name), written @ ..] = parts else {
            return Err(ExprError::new(ExprErrorCode::Parse, value!({ "what": "op head must be a string" })));
        };
        let operator = ops::find(name, self.language)
            .ok_or_else(|| ExprError::new(ExprErrorCode::Op, value!({ "op": name })))?;
        check_arity(operator, written.len())?;
        let binders = binders(operator, written)?;
        if let (Form::Lookup, [Value::Text(name), ..]) = (operator.form, written)
            && !self.bound.contains(&name.as_str())
            && !(self.is_given)(name)
        {
            return Err(ExprError::unbound(name));
        }
        let (written, constant) = match (operator.form, written) {
            (Form::Constant(kind), [others @ .., last]) => {
                (others, Some(Box::new(self.constants.read(operator.name, kind, last)?)))
            }
            _ => (written, None),
        };
        let arguments = match operator.form {
            Form::Quotation => written.iter().map(Expr::Literal).collect(),
            _ => self.arguments(written, &binders, depth + 1)?,
        };
        Ok(Application { operator, arguments, binders, constant })
    }

    fn arguments(
        &mut self,
        written: &'a [Value],
        binders: &[&'a str],
        depth: usize,
    ) -> Outcome<Vec<Expr<'a>>> {
        let outer = self.bound.len();
        let mut arguments = Vec::with_capacity(written.len());
        for (position, argument) in written.iter().enumerate() {
            if position + 1 == written.len() {
                self.bound.extend(binders);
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

fn binders<'a>(operator: &Operator, written: &'a [Value]) -> Outcome<Vec<&'a str>> {
    let Form::Binding(positions) = operator.form else { return Ok(Vec::new()) };
    let binder = |&position: &usize| {
        written[position].as_str().filter(|name| is_identifier(name)).ok_or_else(|| {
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
