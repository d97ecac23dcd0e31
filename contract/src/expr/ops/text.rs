//! Text. Costs are in UTF-8 bytes, although `slen` counts UTF-16 code units.

use super::Arity::{AtLeast, Exactly};
use super::Operator;
use crate::expr::call::Call;
use crate::expr::limits::{LIST_LEN, STRING_BYTES};
use crate::expr::{ExprErrorCode, Outcome};
use crate::{List, Text, Value, names};

pub(super) const OPERATORS: &[Operator] = &[
    Operator::new("slen", Exactly(1), 2, |call| Ok(names::utf16_len(&call.argument::<Text>(0)?).into())),
    Operator::new("sconcat", AtLeast(1), 2, concat),
    Operator::new("join", Exactly(2), 2, join),
    Operator::new("upper", Exactly(1), 2, |call| rewrite(call, |text| text.to_ascii_uppercase().into())),
    Operator::new("lower", Exactly(1), 2, |call| rewrite(call, |text| text.to_ascii_lowercase().into())),
    Operator::new("trim", Exactly(1), 2, |call| rewrite(call, |text| text.trim_matches(is_blank).into())),
    Operator::new("split", Exactly(2), 2, split),
    Operator::new("scontains", Exactly(2), 2, |call| search(call, |text, part| text.contains(part))),
    Operator::new("starts", Exactly(2), 2, |call| search(call, |text, part| text.starts_with(part))),
    Operator::new("ends", Exactly(2), 2, |call| search(call, |text, part| text.ends_with(part))),
    Operator::new("toText", Exactly(1), 2, to_text),
];

fn concat(call: &mut Call) -> Outcome {
    let pieces = call.all()?;
    assemble(call, &pieces, "")
}

fn join(call: &mut Call) -> Outcome {
    let (list, separator): (List, Text) = call.pair()?;
    let pieces = call.cast_all(list.iter().cloned())?;
    assemble(call, &pieces, &separator)
}

fn assemble(call: &mut Call, pieces: &[Text], separator: &str) -> Outcome {
    let separators = separator.len() * pieces.len().saturating_sub(1);
    let bytes = pieces.iter().map(Text::len).sum::<usize>() + separators;
    STRING_BYTES.check(bytes)?;
    call.charge(bytes)?;
    Ok(pieces.join(separator).into())
}

fn rewrite(call: &mut Call, change: fn(&str) -> Value) -> Outcome {
    let text: Text = call.argument(0)?;
    call.charge(text.len())?;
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
    call.charge(text.len())?;
    let pieces: Vec<&str> = text.split(separator.as_str()).collect();
    LIST_LEN.check(pieces.len())?;
    call.charge(pieces.len())?;
    Ok(pieces.into())
}

fn search(call: &mut Call, finds: fn(&str, &str) -> bool) -> Outcome {
    let (text, part): (Text, Text) = call.pair()?;
    call.charge(text.len())?;
    Ok(finds(&text, &part).into())
}

fn to_text(call: &mut Call) -> Outcome {
    let value: Value = call.argument(0)?;
    let bytes = value.size();
    call.charge(bytes)?;
    STRING_BYTES.check(bytes)?;
    Ok(value.canonical().into())
}
