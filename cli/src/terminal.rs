//! Standard output and standard error, and keeping users' text from controlling them.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use algal_contract::{Error, ErrorCode, Receipt, Value};

use crate::exit::Result;

/// How a command writes its answer.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    Json,
    Text,
}

/// Prints one line of canonical JSON.
pub(crate) fn print_json(value: &Value) -> Result<()> {
    print(&json_line(value))
}

/// The same for a receipt, which is large.
pub(crate) fn print_receipt(receipt: &Receipt) -> Result<()> {
    let mut printed = Ok(());
    receipt.write(|piece| printed = std::mem::replace(&mut printed, Ok(())).and_then(|()| print(piece)));
    printed.and_then(|()| print("\n"))
}

/// Prints lines for people.
pub(crate) fn print_text(text: &str) -> Result<()> {
    print(&for_people(text))
}

/// Prints a file's text: exactly, so that it can be saved, unless a terminal would obey it.
pub(crate) fn print_source(text: &str) -> Result<()> {
    if io::stdout().is_terminal() { print_text(text) } else { print(text) }
}

/// Prints text that is already masked, keeping colour codes only where the terminal and `NO_COLOR` allow them.
pub(crate) fn print_styled(text: &str) -> Result<()> {
    write_out(anstream::stdout(), text)
}

/// Tells the user something on standard error.
pub(crate) fn note(text: impl Display) {
    eprint(&for_people(&text.to_string()));
}

/// Points out a likely mistake that does not stop the command.
pub(crate) fn warn(text: impl Display) {
    note(format_args!("warning: {}", mask_line(&text.to_string())));
}

/// Writes to standard error, keeping colour codes only where the terminal and `NO_COLOR` allow them.
pub(crate) fn eprint_styled(text: &str) {
    _ = anstream::stderr().write_all(text.as_bytes());
}

pub(crate) fn eprint_json(value: &Value) {
    eprint(&json_line(value));
}

/// There is nowhere to report that this failed.
fn eprint(text: &str) {
    _ = io::stderr().write_all(text.as_bytes());
}

pub(crate) fn json_line(value: &Value) -> String {
    value.canonical() + "\n"
}

fn for_people(text: &str) -> String {
    mask(text.strip_suffix('\n').unwrap_or(text)) + "\n"
}

fn print(text: &str) -> Result<()> {
    write_out(io::stdout().lock(), text)
}

fn write_out(mut stdout: impl Write, text: &str) -> Result<()> {
    printed(stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()))
}

/// What became of a write to standard output.
pub(crate) fn printed(written: io::Result<()>) -> Result<()> {
    match written {
        // A reader such as `head` may leave early, which changes nothing about the answer.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::new(ErrorCode::IoFailed, format!("cannot write to standard output: {error}")).into())
        }
        _ => Ok(()),
    }
}

/// Replaces each character that could move the cursor, restyle or reorder text with one visible character.
/// Tabs, LF and CRLF stay.
pub(crate) fn mask(text: &str) -> String {
    let masked = text.char_indices().map(|(at, character)| match character {
        '\t' | '\n' => character,
        '\r' if text[at..].starts_with("\r\n") => character,
        _ => visible(character),
    });
    masked.collect()
}

/// Like [`mask`], for text that must also stay on its line.
pub(crate) fn mask_line(text: &str) -> String {
    text.chars().map(visible).collect()
}

fn visible(character: char) -> char {
    const CONTROL_PICTURES: u32 = 0x2400;
    match character {
        '\0'..='\x1f' => char::from_u32(CONTROL_PICTURES + u32::from(character)),
        '\x7f'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => None,
        _ => Some(character),
    }
    .unwrap_or(char::REPLACEMENT_CHARACTER)
}

/// `1 file`, `2 files`.
pub(crate) fn count(number: impl Display, noun: &str) -> String {
    let number = number.to_string();
    format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
}
