//! Text. Costs are in UTF-8 bytes, although `slen` counts UTF-16 code units.

use super::Arity::{AtLeast, Exactly};
use super::Operator;
use crate::expr::call::Call;
use crate::expr::{ExprErrorCode, Outcome, cost};
use crate::{List, Text, Value, names};

pub(super) const OPERATORS: &[Operator] = &[
    Operator::new("slen", Exactly(1), 2, length),
    Operator::new("sconcat", AtLeast(1), 2, concat),
    Operator::new("join", Exactly(2), 2, join),
    Operator::new("upper", Exactly(1), 2, |call| rewrite(call, |text| text.to_ascii_uppercase().into())),
    Operator::new("lower", Exactly(1), 2, |call| rewrite(call, |text| text.to_ascii_lowercase().into())),
    Operator::new("trim", Exactly(1), 2, |call| rewrite(call, |text| text.trim_matches(is_blank).into())),
    Operator::new("split", Exactly(2), 2, split).building(),
    Operator::new("scontains", Exactly(2), 2, |call| search(call, |text, part| text.contains(part))),
    Operator::new("starts", Exactly(2), 2, |call| search(call, |text, part| text.starts_with(part))),
    Operator::new("ends", Exactly(2), 2, |call| search(call, |text, part| text.ends_with(part))),
    Operator::new("toText", Exactly(1), 2, to_text),
];

fn length(call: &mut Call) -> Outcome {
    let text: Text = call.argument(0)?;
    call.surcharge(|| cost::blocks(text.len()))?;
    Ok(names::utf16_len(&text).into())
}

fn concat(call: &mut Call) -> Outcome {
    let pieces = call.all()?;
    assemble(call, &pieces, "")
}

fn join(call: &mut Call) -> Outcome {
    let (list, separator): (List, Text) = call.pair()?;
    call.surcharge(|| list.len())?;
    let pieces = call.cast_all(list.iter().cloned())?;
    assemble(call, &pieces, &separator)
}

fn assemble(call: &mut Call, pieces: &[Text], separator: &str) -> Outcome {
    let separators = separator.len() * pieces.len().saturating_sub(1);
    let bytes = pieces.iter().map(Text::len).sum::<usize>() + separators;
    call.limits().string_bytes.check(bytes)?;
    call.charge_text(bytes)?;
    Ok(pieces.join(separator).into())
}

fn rewrite(call: &mut Call, change: fn(&str) -> Value) -> Outcome {
    let text: Text = call.argument(0)?;
    call.charge_text(text.len())?;
    Ok(change(&text))
}

/// Unlike Rust's ASCII whitespace, this includes the vertical tab.
fn is_blank(character: char) -> bool {
    matches!(character, '\t'..='\r' | ' ')
}

fn split(call: &mut Call) -> Outcome {
    let (text, separator): (Text, Text) = call.pair()?;
    if separator.is_empty() {
        return Err(call.explained_error(ExprErrorCode::Arg, "separator must be non-empty"));
    }
    call.charge_text(text.len())?;
    call.surcharge(|| cost::blocks(separator.len()))?;
    let pieces: Vec<&str> = text.split(separator.as_str()).collect();
    call.limits().list_len.check(pieces.len())?;
    call.charge(pieces.len())?;
    Ok(pieces.into())
}

fn search(call: &mut Call, finds: fn(&str, &str) -> bool) -> Outcome {
    let (text, part): (Text, Text) = call.pair()?;
    call.charge_text(text.len())?;
    Ok(finds(&text, &part).into())
}

fn to_text(call: &mut Call) -> Outcome {
    let value: Value = call.argument(0)?;
    let bytes = value.size();
    call.charge_text(bytes)?;
    call.surcharge(|| value.measures().nodes as usize)?;
    call.limits().string_bytes.check(bytes)?;
    Ok(value.canonical().into())
}
