//! Searching a text for a pattern.

use crate::expr::Outcome;
use crate::expr::call::Call;
use crate::expr::constant::{Constant, ConstantKind};
use crate::expr::ops::Arity::Exactly;
use crate::expr::ops::{Form, Operator};
use crate::expr::pattern::{Found, Pattern};
use crate::{Text, Value};

const FORM: Form = Form::Constant(ConstantKind::Pattern);

pub(super) const OPERATORS: &[Operator] = &[
    Operator::new("matches", Exactly(2), 2, matches).with_form(FORM),
    Operator::new("findAll", Exactly(2), 2, find_all).with_form(FORM).building(),
];

/// Pays for reading the text once, and its end, where a match may start too.
fn operands<'m>(call: &mut Call<'m, '_>) -> Outcome<(Text, &'m Pattern)> {
    let Some(Constant::Pattern(pattern)) = call.constant() else {
        unreachable!("the static check compiled it")
    };
    let text: Text = call.argument(0)?;
    call.charge(pattern.cost.searching(text.len() + 1))?;
    Ok((text, pattern))
}

fn matches(call: &mut Call) -> Outcome {
    let (text, pattern) = operands(call)?;
    Ok(pattern.find(&text, 0).is_some().into())
}

fn find_all(call: &mut Call) -> Outcome {
    let (text, pattern) = operands(call)?;
    let (mut pieces, mut from, mut last_end) = (Vec::<Value>::new(), 0, None);
    while let Some(Found { bytes, overrun }) = pattern.find(&text, from) {
        // The next search reads the overrun again.
        call.charge(1 + pattern.cost.searching(overrun))?;
        from = bytes.end + usize::from(bytes.is_empty());
        // As in the `regex` crate, an empty match may not touch the match before it.
        if last_end.replace(bytes.end) != Some(bytes.end) {
            pieces.push(text[bytes].into());
        }
    }
    Ok(Value::List(pieces.into()))
}
