//! Cutting a text by code points, lines and words.

use std::iter;

use super::is_white_space;
use crate::Text;
use crate::expr::call::Call;
use crate::expr::cost::DECODED_BLOCK_BYTES;
use crate::expr::ops::Arity::Exactly;
use crate::expr::ops::Operator;
use crate::expr::{ExprErrorCode, Outcome};

pub(super) const OPERATORS: &[Operator] = &[
    Operator::new("slice", Exactly(3), 2, slice),
    Operator::new("lines", Exactly(1), 2, lines).building(),
    Operator::new("chunks", Exactly(2), 2, chunks).building(),
];

fn slice(call: &mut Call) -> Outcome {
    let (text, start, end): (Text, f64, f64) = (call.argument(0)?, call.argument(1)?, call.argument(2)?);
    let (start, end) = (call.whole(start, "start")?, call.whole(end, "end")?);
    call.charge_text(text.len())?;
    let length = text.chars().count() as i64;
    let [start, end] = [start, end].map(|at| if at < 0 { at + length } else { at }.clamp(0, length) as usize);
    let rest = &text[first_points(&text, start).len()..];
    Ok(first_points(rest, end.saturating_sub(start)).into())
}

fn lines(call: &mut Call) -> Outcome {
    let text: Text = call.argument(0)?;
    call.charge_text(text.len())?;
    list_of(call, text.lines())
}

fn chunks(call: &mut Call) -> Outcome {
    let (text, size): (Text, f64) = call.pair()?;
    if call.whole(size, "size")? < 1 {
        return Err(call.explained_error(ExprErrorCode::Arg, "size must be at least 1"));
    }
    call.charge(text.len() / DECODED_BLOCK_BYTES)?;
    let mut rest = text.as_str();
    let next = || {
        let chunk;
        (chunk, rest) = rest.split_at(first_cut(rest, size as usize));
        (!chunk.is_empty()).then_some(chunk)
    };
    list_of(call, iter::from_fn(next))
}

/// What a cut leaves of its window has no line end, and then no word end, so no byte is read in over three windows.
fn first_cut(text: &str, size: usize) -> usize {
    let window = first_points(text, size);
    if window.len() == text.len() {
        return window.len();
    }
    let last = window.rmatch_indices('\n').next().or_else(|| window.rmatch_indices(ends_a_word).next());
    last.map_or(window.len(), |(at, separator)| at + separator.len())
}

/// Not the spaces that forbid a break, nor a carriage return, which belongs with the line feed after it.
fn ends_a_word(character: char) -> bool {
    is_white_space(character) && !matches!(character, '\r' | '\u{a0}' | '\u{2007}' | '\u{202f}')
}

fn first_points(text: &str, count: usize) -> &str {
    let mut rest = text.chars();
    if let Some(last) = count.checked_sub(1) {
        rest.nth(last);
    }
    &text[..text.len() - rest.as_str().len()]
}

fn list_of<'t>(call: &mut Call, pieces: impl Iterator<Item = &'t str>) -> Outcome {
    let pieces: Vec<&str> = pieces.collect();
    call.charge(pieces.len())?;
    Ok(pieces.into())
}
