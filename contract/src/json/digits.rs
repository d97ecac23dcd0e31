//! Whole numbers that a double cannot hold, such as 64-bit ids. Rounded, each would name something else.

use std::borrow::Cow;
use std::iter;
use std::ops::Range;

use super::parse;
use crate::{Error, ErrorCode, Result, Value};

/// No shorter whole number is ever rounded.
const SAFE_DIGITS: usize = 15;
const SHOWN_DIGITS: usize = 40;

/// Like [`parse`], for what a person supplies.
///
/// # Errors
///
/// Also `PARSE_FAILED` for a whole number whose digits would change.
pub fn parse_exact(text: impl AsRef<[u8]>) -> Result<Value> {
    let text = text.as_ref();
    let value = parse(text)?;
    let Some(number) = rounded(text).next().map(|(at, _)| at) else { return Ok(value) };
    let before = String::from_utf8_lossy(&text[..number.start]);
    let (line, start) = before.split('\n').enumerate().last().unwrap_or_default();
    let (line, column) = (line + 1, start.chars().count() + 1);
    let written = String::from_utf8_lossy(&text[number.clone()]);
    let message = format!(
        "the number {written:.SHOWN_DIGITS$} at line {line} column {column} would become {}; \
         put it in double quotes to keep its digits, as text",
        parse(&text[number])?
    );
    Err(Error::new(ErrorCode::ParseFailed, message))
}

/// Like [`parse`], for what a tool or a model answers: a whole number whose digits would change is read as text.
pub fn parse_keeping_digits(text: impl AsRef<[u8]>) -> Result<Value> {
    let text = text.as_ref();
    // First as it stands, so that an error has its true place and quoting mends nothing.
    let value = parse(text)?;
    match quote_rounded(text) {
        Cow::Borrowed(_) => Ok(value),
        Cow::Owned(quoted) => parse(quoted),
    }
}

/// JSON text with each whole number whose digits would change put in quotes.
pub fn quote_rounded(text: &[u8]) -> Cow<'_, [u8]> {
    let (mut quoted, mut copied) = (Vec::new(), 0);
    for (number, digits) in rounded(text) {
        quoted.extend([&text[copied..number.start], b"\"", digits.as_bytes(), b"\""].concat());
        copied = number.end;
    }
    if copied == 0 { Cow::Borrowed(text) } else { Cow::Owned([&quoted, &text[copied..]].concat()) }
}

/// Whether this is a whole number, with every digit written, that would be written back with other digits.
pub fn is_rounded(number: &str) -> bool {
    number.len() > SAFE_DIGITS && in_full(number).is_some_and(|whole| is_rounded_in_full(&whole))
}

/// Without its exponent. `None` if that stands for digits that are not written, as in a measurement such as `6.02e23`.
fn in_full(number: &str) -> Option<Cow<'_, str>> {
    let Some((digits, exponent)) = number.split_once(['e', 'E']) else { return Some(number.into()) };
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let (sign, whole) = whole.split_at(usize::from(whole.starts_with('-')));
    let (all, point) = ([whole, fraction].concat(), whole.len().checked_add_signed(exponent.parse().ok()?)?);
    let (whole, fraction) = all.split_at_checked(point)?;
    Some(format!("{sign}{}.{fraction}", whole.trim_start_matches('0')).into())
}

/// The same for one with no exponent.
pub(crate) fn is_rounded_in_full(number: &str) -> bool {
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let digits = whole.strip_prefix('-').unwrap_or(whole);
    digits.len() > SAFE_DIGITS
        && digits.bytes().all(|byte| byte.is_ascii_digit())
        && fraction.bytes().all(|byte| byte == b'0')
        && whole
            .parse::<f64>()
            .is_ok_and(|double| !double.is_finite() || Value::from(double).canonical() != whole)
}

/// Where each such number stands, and its sign and digits, without any `.0` or exponent.
fn rounded(text: &[u8]) -> impl Iterator<Item = (Range<usize>, String)> {
    numbers(text).filter_map(|at| {
        let number = str::from_utf8(&text[at.clone()]).ok().filter(|number| is_rounded(number))?;
        Some((at, in_full(number)?.split('.').next()?.into()))
    })
}

fn numbers(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let (mut at, mut in_text) = (0, false);
    iter::from_fn(move || {
        loop {
            if in_text {
                at += memchr::memchr2(b'"', b'\\', text.get(at..)?)?;
            }
            let start = at;
            at += 1;
            match text.get(start)? {
                b'\\' if in_text => at += 1,
                b'"' => in_text = !in_text,
                b'-' | b'0'..=b'9' if !in_text => {
                    at += text[at..].iter().take_while(|byte| b"0123456789.eE+-".contains(byte)).count();
                    return Some(start..at);
                }
                _ => {}
            }
        }
    })
}
